//! Finds what `prove` saw of the change under judgement, and runs nothing.

use anyhow::Result;

use crate::base::text;
use crate::checks::lock::Discernment;
use crate::checks::prove::{self as check, Facts, Step};
use crate::engine::evidence::Inert;
use crate::engine::gate::{CheckOutcome, Gate};
use crate::engine::{Submission, status};
use crate::facts::code;
use crate::facts::evidence::is_same_command;
use crate::facts::prove::Observations;
use crate::facts::runners::{self, Purpose};
use crate::model::{Config, Delta, Finding, Report, RuleId, Snapshot, path_kind};
use crate::system::store::observations;

/// Observations that were made under other settings do not count.
pub(super) fn settings(config: &Config) -> String {
    let proof = config.lock.require_proof.to_string();
    text::digest(config.evidence.all_commands().chain(&config.prove.setup).chain([&proof]))
}

impl Gate<'_> {
    /// The newest that are of this base, content and settings.
    pub(in crate::engine) fn observations(&self, notes: &mut Vec<String>) -> Result<Option<&Observations>> {
        if self.observations.get().is_none() {
            let mut kept = observations::load(&self.repo.place, notes).into_iter();
            // Git may have pruned what an old one names.
            let fitting = kept.find(|seen| self.is_about_this_change(seen).unwrap_or(false));
            self.observations.get_or_init(|| fitting);
        }
        Ok(self.observations.get().and_then(Option::as_ref))
    }

    fn is_about_this_change(&self, seen: &Observations) -> Result<bool> {
        let (repo, inert) = (self.repo, Inert::new(self.config)?);
        let differs = |one: &Snapshot, other: &Snapshot| {
            // A stray file that was lying in the work tree is no part of either.
            let is_stray = |delta: &Delta| {
                let is_untracked = delta.after.is_none() && one.changes.contains_key(&delta.path);
                delta.is_leftover()
                    || (is_untracked
                        && !code::is_source(&delta.path)
                        && matches!(repo.entry(&seen.base, &delta.path), Ok(None)))
            };
            inert.notices_any(repo, repo.deltas(one, other)?.iter().filter(|delta| !is_stray(delta)))
        };
        if seen.settings != settings(self.config) || differs(&seen.content, &self.submission.after)? {
            return Ok(false);
        }
        if !differs(&seen.base, &self.submission.before)? {
            return Ok(true);
        }
        // The next commit is a part of its branch, which is what a bare `prove` judges.
        let branch = if self.submission.history().is_empty() { status::branch(repo, None)?.0 } else { None };
        Ok(branch.is_some_and(|branch| branch.before == seen.base))
    }

    pub(in crate::engine) fn experiments(&self, report: &mut Report) -> Result<CheckOutcome> {
        let Some(seen) = self.observations(&mut report.notes)? else {
            return Ok(CheckOutcome::Skipped("`prove` has not run on this change".to_owned()));
        };
        let mut findings = self.judge_observations(seen, report)?;
        // What the branch's earlier commits did is not this one's fault.
        let is_touched = |path: &String| self.deltas.iter().any(|delta| delta.path == *path);
        findings.retain(|finding| finding.path.as_ref().is_none_or(is_touched));
        if self.options.judges_message_alone {
            findings.retain(|finding| finding.rule == RuleId::ExpectationRewritten && !seen.same_behaviour);
        }
        Ok(if seen.is_spoiled() && findings.is_empty() {
            CheckOutcome::Skipped("`prove` could not judge this change".to_owned())
        } else {
            CheckOutcome::Ran(findings)
        })
    }

    pub(super) fn judge_observations(
        &self,
        seen: &Observations,
        report: &mut Report,
    ) -> Result<Vec<Finding>> {
        let locks = self.locks_in(&seen.base)?;
        let announced: Vec<String> =
            locks.iter().flat_map(|lock| &lock.items).flat_map(|item| item.verify.clone()).collect();
        let (findings, experiments) =
            check::check(&Facts { seen, steps: &self.steps()?, announced: &announced });
        if !self.options.judges_message_alone {
            let gaps = experiments.not_judged.iter();
            report.notes.extend(gaps.map(|gap| format!("Not judged by `prove`: {}: {}", gap.what, gap.why)));
        }
        report.experiments = Some(experiments);
        Ok(findings)
    }

    /// Each commit under judgement, and the work that follows them.
    fn steps(&self) -> Result<Vec<Step>> {
        let Submission { before, after, .. } = self.submission;
        let step = |message: Option<String>, before: &Snapshot, after: &Snapshot| {
            let paths = self.repo.deltas(before, after)?.into_iter().map(|delta| delta.path).collect();
            anyhow::Ok(Step { message, paths })
        };
        let history = self.submission.history();
        let newest = history.first().map(|commit| self.repo.snapshot(&commit.id)).transpose()?;
        let mut steps = vec![step(self.options.message.clone(), newest.as_ref().unwrap_or(before), after)?];
        for commit in history {
            if let [parent] = &commit.parents[..] {
                let message = Some(commit.message.clone());
                steps.push(step(message, &self.repo.snapshot(parent)?, &self.repo.snapshot(&commit.id)?)?);
            }
        }
        steps.retain(|step| step.paths.iter().any(|path| !path_kind::is_inert(path)));
        Ok(steps)
    }

    /// `None` unless the config asks for it.
    pub(in crate::engine) fn discernment(&self, notes: &mut Vec<String>) -> Result<Option<Discernment>> {
        if !self.config.lock.require_proof {
            return Ok(None);
        }
        let is_trusted = |command: &String| {
            let mut configured = self.config.evidence.all_commands().peekable();
            configured.peek().is_none()
                || configured.any(|it| is_same_command(&text::redact(it), command))
                || matches!(runners::purpose(command), Purpose::Test { .. })
        };
        let seen_failing = match self.observations(notes)? {
            None => Err("`prove` has not run on this change".to_owned()),
            Some(seen) if !seen.commands.iter().all(is_trusted) => {
                Err("`prove` was given a command that is neither configured nor a known test runner"
                    .to_owned())
            }
            Some(seen) => match seen.gaps.iter().find(|gap| gap.spoils_verdict) {
                Some(gap) if seen.seen_failing.is_empty() => Err(gap.why.clone()),
                _ => Ok(seen.seen_failing.clone()),
            },
        };
        let base = self.submission.history().first().and_then(|_| self.submission.base_commit(self.repo));
        let base = base.map(|id| format!(" --base {id:.10}")).unwrap_or_default();
        Ok(Some(Discernment { seen_failing, command: format!("harsh-critic prove{base}") }))
    }
}
