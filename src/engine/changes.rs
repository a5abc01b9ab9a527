//! Gathers the changed files for the checks that read their content.

use std::collections::{BTreeSet, HashSet};

use anyhow::Result;

use super::Submission;
use super::comparison;
use super::gate::Gate;
use crate::checks;
use crate::facts::attributes::{self, Attributes};
use crate::facts::prose::OwnRules;
use crate::model::Excused;
use crate::model::{Change, Delta, FileChange, Finding, RuleId, Snapshot};

impl Gate<'_> {
    pub(super) fn diff(&self) -> Result<Vec<Finding>> {
        if self.options.judges_message_alone {
            return self.on_change(
                &self.submission.before,
                &self.submission.after,
                checks::diff::check_message,
            );
        }
        comparison::findings(self.repo, self.submission, |before, after| {
            let (code, automation) = self.on_change(before, after, |change| {
                let (code, facts) = checks::diff::check_and_survey(change, self.options.surveys);
                self.facts.get_or_init(|| facts);
                (code, checks::automation::check(change))
            })?;
            Ok([self.in_own_files(before, code)?, automation].concat())
        })
    }

    /// A line for each loss that the diff check lets through, or only warns of.
    pub(super) fn excuses(&self) -> Result<Vec<String>> {
        let Submission { before, after, .. } = self.submission;
        let (mut excused, found) = self.on_change(before, after, |change| {
            (checks::diff::excuses(change), checks::diff::check(change))
        })?;
        let own: HashSet<_> =
            self.in_own_files(before, found.clone())?.into_iter().map(|finding| finding.id).collect();
        excused.extend(
            found
                .into_iter()
                .filter(|finding| !own.contains(&finding.id))
                .flat_map(checks::diff::excused_as_foreign),
        );
        let describe = |Excused { subject, excuse, reason }| {
            format!("excused `{}` in {} ({excuse}): {reason}", subject.name, subject.path)
        };
        Ok(excused.into_iter().map(describe).collect())
    }

    pub(super) fn phrases(&self, own_rules: &OwnRules) -> Result<Vec<Finding>> {
        let mut findings = Vec::new();
        if !self.options.judges_message_alone {
            findings = comparison::findings(self.repo, self.submission, |before, after| {
                let found = self.on_change(before, after, |change| {
                    checks::phrases::check(change.files, &[], own_rules)
                })?;
                self.in_own_files(before, found)
            })?;
        }
        let committed = self.submission.history().iter().map(|commit| commit.message.clone());
        let messages: Vec<_> = committed.chain(self.options.message.clone()).collect();
        findings.extend(checks::phrases::check(&[], &messages, own_rules));
        Ok(findings)
    }

    /// Newest first. A merge's own message says nothing of the work.
    fn messages(&self) -> Vec<String> {
        let committed = self.submission.history().iter().filter(|commit| commit.parents.len() < 2);
        self.options.message.iter().chain(committed.map(|commit| &commit.message)).cloned().collect()
    }

    /// The diff check on any two snapshots.
    pub(super) fn diff_between(&self, before: &Snapshot, after: &Snapshot) -> Result<Vec<Finding>> {
        let files = &self.load(self.repo.deltas(before, after)?)?;
        self.repo.query(after, |tree| checks::diff::check(&Change { files, tree, messages: &[] }))
    }

    fn on_change<T>(
        &self,
        before: &Snapshot,
        after: &Snapshot,
        check: impl FnOnce(&Change) -> T,
    ) -> Result<T> {
        let of_one_parent;
        let files = if self.submission.merging().is_empty() {
            self.files()?
        } else {
            of_one_parent = self.load(self.repo.deltas(before, after)?)?;
            &of_one_parent
        };
        self.repo.query(after, |tree| check(&Change { files, tree, messages: &self.messages() }))
    }

    /// Drops the findings in files that were called generated or vendored before the change.
    fn in_own_files(&self, before: &Snapshot, mut findings: Vec<Finding>) -> Result<Vec<Finding>> {
        let paths = findings.iter().filter_map(|finding| finding.path.as_deref());
        let by_depth: BTreeSet<_> = paths.flat_map(|path| attributes::files_for(path).enumerate()).collect();
        let mut attributes = Attributes::default();
        for (_, file) in by_depth {
            if let Some(text) = self.repo.content(&file, self.repo.entry(before, &file)?.as_ref())?.text() {
                attributes.add(&file, text)?;
            }
        }
        // That one finding speaks for many files.
        findings.retain(|finding| {
            finding.rule == RuleId::FileNotAnalysed
                || !finding.path.as_ref().is_some_and(|path| attributes.is_foreign(path))
        });
        Ok(findings)
    }

    fn files(&self) -> Result<&[FileChange]> {
        if let Some(files) = self.files.get() {
            return Ok(files);
        }
        let files = self.load(self.deltas.to_vec())?;
        Ok(self.files.get_or_init(|| files))
    }

    fn load(&self, mut deltas: Vec<Delta>) -> Result<Vec<FileChange>> {
        deltas.retain(|delta| delta.changes_content() && !self.ignored.matches(&delta.path));
        self.repo.load(&deltas)
    }
}
