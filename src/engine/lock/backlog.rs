//! Gathers the task lists that a change touches.

use std::collections::HashSet;

use anyhow::{Result, anyhow};

use super::files::{self, LockFiles};
use crate::base::paths;
use crate::checks::lock::Proof;
use crate::checks::lock::backlog::{self, Facts, Step};
use crate::engine::gate::Gate;
use crate::engine::{Submission, comparison};
use crate::facts::lock::{Lock, task_lists};
use crate::facts::prose::tasks;
use crate::model::survey::NotChecked;
use crate::model::{Check, Finding, Report, RuleId, Snapshot, own_files, path_kind};

impl Gate<'_> {
    /// `None` if the change touches no task list, and all can be read.
    pub(super) fn backlogs(&self, report: &mut Report) -> Result<Option<Vec<Finding>>> {
        if self.config.lock.files.is_empty() {
            return Ok(None);
        }
        let named = LockFiles::new(self.config)?;
        let Submission { before, after, .. } = self.submission;
        let (whole, parts) = (self.step(&named, before, after, true)?, self.parts(&named)?);
        let mut findings = self.unreadable(&named, report)?;
        findings.extend(self.false_claim(&named, &whole)?);
        if whole.before.is_empty() && whole.after.is_empty() && parts.is_empty() {
            return Ok(Some(findings).filter(|findings| !findings.is_empty()));
        }
        let (proof, untested) = if backlog::has_ticks(&whole, &parts) {
            let untested = self.untested(&mut report.notes)?.filter(|_| self.config.runs(Check::Evidence));
            (self.proof(&mut report.notes)?, untested)
        } else {
            (Proof::Witnessed, None)
        };
        let facts = Facts {
            whole: &whole,
            parts: &parts,
            proof,
            untested,
            require_verify: self.config.lock.require_verify,
        };
        let (mut own, requirements) = backlog::check(&facts);
        // A merge answers only for what it does to both sides.
        for parent in comparison::merge_parents(self.repo, self.submission)?.iter().skip(1) {
            let step = self.step(&named, &parent.content, after, false)?;
            let (theirs, _) = backlog::check(&Facts { whole: &step, ..facts });
            own.retain(|finding| theirs.iter().any(|other| other.id == finding.id));
        }
        report.requirements.extend(requirements);
        report.notes.extend(whole.after.into_iter().flat_map(|list| list.notes));
        Ok(Some([findings, own].concat()))
    }

    /// The lists that differ. Unless it `insists`, one that cannot be read is left out on both sides.
    fn step(&self, named: &LockFiles, before: &Snapshot, after: &Snapshot, insists: bool) -> Result<Step> {
        let deltas = self.repo.deltas(before, after)?;
        let gone = deltas.iter().filter(|delta| delta.after.is_none() && named.names(&delta.path));
        let gone: HashSet<&str> = gone.map(|delta| paths::file_name(&delta.path)).collect();
        let mut step = Step::default();
        for delta in deltas.iter().filter(|delta| delta.path != own_files::LOCK) {
            let is_named = named.names(&delta.path);
            let is_archive = delta.before.is_none()
                && task_lists::is_archived(&delta.path)
                && gone.contains(paths::file_name(&delta.path));
            if !is_named && !is_archive {
                continue;
            }
            let new = match files::read_in(self.repo, after, &delta.path) {
                Err(_) if !insists || !is_named => continue,
                new => new.map_err(|error| anyhow!("{error:#}; mend it, or take it out of `lock.files`"))?,
            };
            // One that was broken must not stop the commit that mends it, but git has to have it.
            self.repo.content(&delta.path, delta.before.as_ref())?;
            let old = files::read_in(self.repo, before, &delta.path).unwrap_or_default();
            if !old.iter().chain(&new).any(Lock::is_strict) {
                step.before.extend(old);
                step.after.extend(new);
            }
        }
        Ok(step)
    }

    /// What each commit does to the lists, and then the work that is not committed.
    fn parts(&self, named: &LockFiles) -> Result<Vec<Step>> {
        let (history, after) = (self.submission.history(), &self.submission.after);
        let mut parts = Vec::new();
        for commit in history.iter().rev() {
            if let [parent] = &commit.parents[..] {
                parts.push(self.step(
                    named,
                    &self.repo.snapshot(parent)?,
                    &self.repo.snapshot(&commit.id)?,
                    false,
                )?);
            }
        }
        if let Some(tip) = history.first() {
            parts.push(self.step(named, &self.repo.snapshot(&tip.id)?, after, false)?);
        }
        parts.retain(|step| !step.before.is_empty() || !step.after.is_empty());
        Ok(parts)
    }

    /// A list that the change does not touch is still named if it could never be judged.
    fn unreadable(&self, named: &LockFiles, report: &mut Report) -> Result<Vec<Finding>> {
        let mut findings = Vec::new();
        let all = named.list(self.repo, &self.submission.after)?;
        // Any text reads as Markdown, and a project may have hundreds.
        for path in all.iter().filter(|path| !path_kind::is_checklist(path) || named.spells(path)) {
            let cause = match files::read_in(self.repo, &self.submission.after, path) {
                Err(error) => format!("{error:#}"),
                Ok(Some(list)) if list.items.is_empty() && !list.is_strict() && !list.notes.is_empty() => {
                    list.notes.join("; ")
                }
                Ok(_) => continue,
            };
            let finding =
                Finding::new(RuleId::FileNotAnalysed, format!("A task list was not checked: {cause}."));
            findings.push(finding.in_file(path).fix("Mend the file, or take it out of `lock.files`."));
        }
        let unmatched =
            self.config.lock.files.iter().filter(|it| named.spells(it) && !it.contains(['*', '?', '[', '{']));
        let unmatched = unmatched
            .filter(|it| !all.iter().any(|path| path.contains(it.as_str())) && *it != own_files::LOCK);
        report.survey.not_checked.extend(unmatched.map(|pattern| NotChecked {
            what: pattern.clone(),
            why: "`lock.files` names it, and git has no such file".to_owned(),
        }));
        Ok(findings)
    }

    /// An agent's claim may be about a list that an earlier turn on this branch touched.
    fn false_claim(&self, named: &LockFiles, whole: &Step) -> Result<Option<Finding>> {
        let Some(claim) = &self.options.all_done else {
            // Below its subject, a commit message may speak of anything.
            let tip =
                self.submission.history().first().filter(|_| !whole.after.is_empty()).map(|tip| &tip.message);
            let claim = self
                .options
                .message
                .as_ref()
                .or(tip)
                .and_then(|it| tasks::claim_of_all_done(it.lines().next()?, false));
            return Ok(claim.and_then(|claim| backlog::check_claim(&whole.after, &claim)));
        };
        if !whole.after.is_empty() {
            return Ok(backlog::check_claim(&whole.after, claim));
        }
        let start = self
            .repo
            .start_of_branch()
            .map_or_else(|| self.repo.head(), |start| self.repo.snapshot(&start))?;
        Ok(backlog::check_claim(&self.step(named, &start, &self.submission.after, false)?.after, claim))
    }
}
