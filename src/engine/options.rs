//! How a caller wants a submission judged.

use std::path::PathBuf;

use super::conversation::JudgedTurn;
use crate::facts::evidence::Run;
use crate::facts::prose::tasks::AllDone;
use crate::model::{Check, Tier};

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The checks to run; empty means all.
    pub only: Vec<Check>,
    pub skip: Vec<Check>,
    pub fail_on: Option<Tier>,
    /// Open requirements, and evidence that is missing or red, only warn.
    pub wip: bool,
    /// The content holds a `--wip` commit that no run has made good.
    pub holds_checkpoint: bool,
    pub no_new_waivers: bool,
    /// The notes say why each removal was excused.
    pub explains: bool,
    pub turn: TurnSource,
    /// The message of a commit that is about to be made, where that is known.
    pub message: Option<String>,
    /// The commit replaces HEAD. Without this, the command that started the hook is asked.
    pub amends: bool,
    /// The commits are the checked-out branch's, on their way to a remote.
    pub pushes_head: bool,
    /// The files have had their turn, in the hook before.
    pub judges_message_alone: bool,
    /// The caller saw the tests pass after the last edit, or takes that on trust.
    pub saw_passing_run: bool,
    /// The runs that it saw since that edit, whose names prove `verify:` items.
    pub witnessed: Vec<Run>,
    /// The agent says that every task is done.
    pub all_done: Option<AllDone>,
    /// The report gets its survey.
    pub surveys: bool,
    /// No private state is written.
    pub is_read_only: bool,
}

impl Options {
    pub fn only(checks: &[Check]) -> Options {
        Options { only: checks.to_vec(), ..Options::default() }
    }

    pub(super) fn selects(&self, check: Check) -> bool {
        (self.only.is_empty() || self.only.contains(&check)) && !self.skip.contains(&check)
    }
}

/// Where the transcript check gets the turn that is making the commit.
#[derive(Clone, Debug, Default)]
pub enum TurnSource {
    /// From the agent whose shell started this process, if one did.
    #[default]
    Running,
    File(PathBuf),
    /// The caller follows the conversation, and has judged it.
    Judged(JudgedTurn),
}
