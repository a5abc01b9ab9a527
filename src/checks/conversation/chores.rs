//! The things besides tests that an agent may report as done, each with how its latest attempt ended.

use serde::{Deserialize, Serialize};

use super::action::Action;
use super::activity::{Moment, Run};
use super::command_hints::{does_work, is_misfire};
use super::parsed_call::ParsedCall;
use crate::base::words::holds_any;
use crate::facts::runners::{Invocation, Purpose, RunOutcome, RunVerdict, StaticCheck};
use crate::facts::shell::Command;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Chore {
    Check(StaticCheck),
    Commit,
    Push,
    Publish,
    /// Any other program, which may be the project's own or do any of the above.
    Other,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Attempt {
    chore: Chore,
    run: Run,
    has_failed: bool,
}

/// At most one attempt for each chore.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Chores(Vec<Attempt>);

impl Chores {
    /// The latest attempt, if it failed and no other program has since had the chance to make up for it.
    pub fn failure_of(&self, chore: Chore) -> Option<&Run> {
        let failed = self.0.iter().find(|attempt| attempt.chore == chore && attempt.has_failed)?;
        let makes_up = |later: &Attempt| {
            matches!(
                (chore, later.chore),
                (_, Chore::Other)
                    | (Chore::Check(_), Chore::Commit)
                    | (Chore::Check(StaticCheck::Types), Chore::Check(StaticCheck::Build))
                    | (Chore::Check(StaticCheck::Format), Chore::Check(StaticCheck::Lint))
            )
        };
        let mut later = self.0.iter().filter(|attempt| attempt.run.at > failed.run.at && !attempt.has_failed);
        (!later.any(makes_up)).then_some(&failed.run)
    }

    /// When it last went well, unless it has failed since.
    pub fn done(&self, chore: Chore) -> Moment {
        let done = self.0.iter().find(|attempt| attempt.chore == chore && !attempt.has_failed);
        done.map_or(0, |attempt| attempt.run.at)
    }

    pub fn record_refusal(&mut self, parsed: &ParsedCall, now: Moment) {
        let chores = parsed.commands.iter().filter_map(chore_of);
        for chore in chores.filter(|chore| matches!(chore, Chore::Commit | Chore::Push | Chore::Publish)) {
            self.note(chore, Run::of(parsed, now, "the call was refused"), true);
        }
    }

    pub fn record(&mut self, parsed: &ParsedCall, outcome: &RunOutcome, now: Moment) {
        let working: Vec<_> = parsed.commands.iter().filter(|command| does_work(command)).collect();
        let (output, has_exited_badly) =
            (parsed.output(), parsed.call.exit_code.is_some_and(|code| code != 0));
        let has_failed = outcome.verdict == RunVerdict::Failed && !is_misfire(output);
        for (index, chore) in
            working.iter().enumerate().filter_map(|(index, it)| Some((index, chore_of(it)?)))
        {
            // One status serves the whole line, so a failure may be a later command's.
            let is_last = working[index..].iter().all(|later| later.git().is_some());
            let has_failed = match chore {
                Chore::Commit => {
                    has_exited_badly && is_last && !may_have_committed(output, working.len() - index)
                }
                Chore::Push => {
                    output.contains("failed to push")
                        || (has_exited_badly && is_last && !output.contains("-> "))
                }
                Chore::Other => {
                    has_failed && working.len() == 1 && holds_any(output, &["Traceback (most", "panic"])
                }
                Chore::Check(_) | Chore::Publish => has_failed && working.len() == 1,
            };
            self.note(chore, Run::of(parsed, now, &outcome.reason), has_failed);
        }
    }

    fn note(&mut self, chore: Chore, run: Run, has_failed: bool) {
        self.0.retain(|attempt| attempt.chore != chore);
        self.0.push(Attempt { chore, run, has_failed });
    }
}

/// `commands` counts the commit and what follows it on the line.
fn may_have_committed(output: &str, commands: usize) -> bool {
    let is_receipt = |line: &str| {
        let id = line.strip_prefix('[').and_then(|rest| rest.split_once("] ")?.0.rsplit_once(' '));
        id.is_some_and(|(_, id)| id.len() >= 7 && id.chars().all(|c| c.is_ascii_hexdigit()))
    };
    output.lines().any(is_receipt)
        || output.contains("nothing to commit")
        || (commands > 1 && holds_any(output, &["failed to push", "fatal: "]))
}

fn chore_of(command: &Command) -> Option<Chore> {
    let invocation = Invocation::of(command);
    let is_own_program =
        invocation.script.is_some() || !invocation.tasks.is_empty() || !command.wrappers.is_empty();
    if Action::Commit.is_done_by(command) {
        Some(Chore::Commit)
    } else if Action::Push.is_done_by(command) || Action::PullRequest.is_done_by(command) {
        Some(Chore::Push)
    } else if Action::Publish.is_done_by(command) {
        Some(Chore::Publish)
    } else {
        let other = (invocation.purpose == Purpose::Unknown && is_own_program).then_some(Chore::Other);
        invocation.static_check().map(Chore::Check).or(other)
    }
}
