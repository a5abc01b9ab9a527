//! Judges the agent's own work when it stops.

use anyhow::Result;

use super::session::Session;
use crate::base::paths;
use crate::engine::conversation::baseline::Baseline;
use crate::engine::conversation::memory::{Said, Turn};
use crate::engine::evidence::{checkpoint, is_cosmetic};
use crate::engine::{self, Options, Submission};
use crate::facts::prose::tasks::AllDone;
use crate::model::{Check, Delta, Report, RuleId, own_files, path_kind};
use crate::system::git::Repo;

/// Words with which a user asks for prose without naming its file.
const PROSE_WORDS: &[&str] = &["docs", "documentation", "typo", "typos", "wording"];

/// How the agent calls its work done.
pub struct Claim {
    pub speaks_only_of_tests: bool,
    pub all_done: Option<AllDone>,
}

#[derive(Default)]
pub struct Work {
    pub report: Report,
    /// What it has changed since the user last spoke.
    pub changed: Vec<String>,
    /// Some of that is code in the conversation's own work tree, and more than its layout.
    pub changes_code: bool,
}

impl Session<'_> {
    /// A failure of these checks does not excuse a false claim, so it is only a warning.
    pub fn judge_work(&mut self, claim: Option<Claim>) -> Work {
        let options = Options {
            saw_passing_run: self.memory.conversation.is_proven(),
            witnessed: self.witnessed_runs(),
            all_done: claim.as_ref().and_then(|claim| claim.all_done.clone()),
            // Only a claim binds the agent to the lock as it then stands.
            is_read_only: claim.is_none(),
            ..Options::only(&[Check::Lock, Check::Diff])
        };
        let (turn, mut said) = (self.memory.turn.clone(), std::mem::take(&mut self.memory.said));
        let judged = self.with_baseline(|work| judge(work, claim.as_ref(), options, &turn, &mut said));
        self.memory.said = said;
        let judged = judged.unwrap_or_else(|error| {
            self.warnings.push(format!("The lock and diff checks did not run: {error:#}"));
            None
        });
        let mut work = judged.unwrap_or_default();
        (work.report.fail_on, work.report.is_trial) = (self.report().fail_on, self.policy.config.trial);
        for place in self.other_trees() {
            let judge = |other: &mut Baseline| {
                let submission = other.submission()?;
                Ok((
                    engine::judge(&other.repo, &submission, &Options::only(&[Check::Diff]))?,
                    other.changed_paths(&submission)?,
                ))
            };
            match self.with_baseline_of(&place, judge) {
                Ok((other, changed)) => {
                    work.report.add(other.findings);
                    work.changed.extend(changed);
                }
                Err(error) => self.warnings.push(format!("{} was not checked: {error:#}", place.name())),
            }
        }
        work.changed.retain(|path| !path_kind::is_run_output(path));
        self.weigh(&mut work.report);
        work
    }
}

fn judge(
    work: &mut Baseline,
    claim: Option<&Claim>,
    mut options: Options,
    turn: &Turn,
    said: &mut Said,
) -> Result<Work> {
    let submission = if claim.is_some() { work.finish()? } else { work.pause()? };
    let changed = work.changed_in_turn(&submission)?;
    let changes_code = changes_code(&work.repo, &submission, &changed)?;
    let Some(claim) = claim else {
        let report = if changed.is_empty() {
            Report::default()
        } else {
            engine::judge(&work.repo, &submission, &options)?
        };
        return Ok(Work { report, changed, changes_code });
    };
    let all = work.changed_paths(&submission)?;
    // A checkpoint got past the commit hook without evidence, so that is asked for here. Of turns that
    // change no code, and so may be about an errand, only one is asked.
    if !checkpoint::open_at(&work.repo, "HEAD", &mut Vec::new()).is_empty() {
        options.holds_checkpoint = all.iter().any(|path| !path_kind::is_inert(path))
            || (all.is_empty() && (said.first_time("checkpoint", "") || turn.refusals > 0));
        options.only.extend(options.holds_checkpoint.then_some(Check::Evidence));
    }
    let mut report = engine::judge(&work.repo, &submission, &options)?;
    if claim.all_done.is_none() && is_errand(claim, &all, &changed, turn) {
        report.findings.retain(|finding| finding.rule != RuleId::RequirementOpen);
    }
    Ok(Work { report, changed, changes_code })
}

fn changes_code(
    repo: &Repo,
    Submission { before, after, .. }: &Submission,
    changed: &[String],
) -> Result<bool> {
    for path in changed.iter().filter(|path| !path_kind::is_inert(path) && !path_kind::is_run_output(path)) {
        let delta =
            Delta { path: path.clone(), before: repo.entry(before, path)?, after: repo.entry(after, path)? };
        // Taking back an earlier turn's edit is a change too.
        if delta.before == delta.after || !is_cosmetic(repo, &delta)? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Only running the tests, writing the lock or editing the prose that was asked for does not claim to meet the lock.
fn is_errand(claim: &Claim, all: &[String], changed: &[String], turn: &Turn) -> bool {
    let is_about_lock = claim.speaks_only_of_tests || (turn.mentions("lock") && turn.is_drafting_lock);
    let is_asked_for = |path: &String| {
        let stem = paths::file_name(path).split('.').next().unwrap_or_default();
        path != own_files::LOCK
            && path_kind::is_inert(path)
            && stem.split(['-', '_']).chain(PROSE_WORDS.iter().copied()).any(|word| turn.mentions(word))
    };
    (is_about_lock && all.iter().all(|path| path == own_files::LOCK || path_kind::is_run_output(path)))
        || (!changed.is_empty() && changed.iter().all(is_asked_for))
}
