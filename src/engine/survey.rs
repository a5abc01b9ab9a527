//! Adds to a report what is worth knowing beside the verdict.

use std::collections::HashSet;

use anyhow::Result;

use super::gate::Gate;
use crate::base::text::{count, list_some};
use crate::facts::prove::is_source_of_product;
use crate::model::survey::{NotChecked, Survey};
use crate::model::{Check, Report, RuleId, path_kind};
use crate::system::store::ignored_warnings;

impl Gate<'_> {
    pub(super) fn survey(&self, report: &mut Report) -> Result<()> {
        let mut survey = std::mem::take(&mut report.survey);
        if self.options.selects(Check::Evidence) {
            self.survey_runs(&mut survey, &mut report.notes)?;
        }
        let all = || report.findings.iter().chain(report.waived.iter().map(|used| &used.finding));
        let reported: HashSet<_> = all().flat_map(|finding| finding.losses()).collect();
        survey.facts = self
            .facts
            .get()
            .into_iter()
            .flatten()
            .filter(|it| !reported.contains(&it.subject))
            .cloned()
            .collect();
        survey.facts.extend(report.experiments.iter().flat_map(|it| it.facts.clone()));
        let was_watched = self.add_ignored(&mut survey, report);
        self.add_not_checked(&mut survey, report, was_watched);
        report.survey = survey;
        Ok(())
    }

    /// Returns whether agent hooks have judged this work.
    fn add_ignored(&self, survey: &mut Survey, report: &Report) -> bool {
        let Some(stops) = ignored_warnings::of_branch(&self.repo.place) else { return false };
        let began = self
            .submission
            .base_commit(self.repo)
            .filter(|_| !stops.is_empty())
            .and_then(|it| self.repo.committed_at(&it));
        survey.ignored = stops;
        // What the other checks find can be looked for again. What was said cannot be unsaid.
        survey.ignored.retain(|it| match it.finding.rule.built_in().map(|rule| rule.check) {
            Some(Check::Diff | Check::Lock | Check::Evidence) => {
                report.findings.iter().any(|now| now.id == it.finding.id)
            }
            _ => Some(it.at.as_second()) >= began,
        });
        true
    }

    fn add_not_checked(&self, survey: &mut Survey, report: &Report, was_watched: bool) {
        let mut add =
            |what: String, why: &str| survey.not_checked.push(NotChecked { what, why: why.to_owned() });
        for (check, reason) in report.checks.iter().filter_map(|it| Some((it.name, it.skipped.as_ref()?))) {
            match check {
                _ if !self.options.selects(check) || !self.config.runs(check) => {
                    add(format!("The {} check", check.name()), reason)
                }
                Check::Transcript if !was_watched => add("What the agent said".to_owned(), reason),
                Check::Review if !self.config.review.required.is_empty() => {
                    add("The second opinion".to_owned(), reason)
                }
                // There was nothing for it to judge.
                _ => {}
            }
        }
        let changes = |is_kind: fn(&str) -> bool| self.deltas.iter().any(|delta| is_kind(&delta.path));
        if report.checks.iter().all(|it| it.name != Check::Prove)
            && changes(path_kind::is_test_code)
            && changes(is_source_of_product)
        {
            add(
                "Whether the tests notice the change".to_owned(),
                "`harsh-critic prove` has not run on this content",
            );
        }
        let ignored: Vec<&str> =
            self.deltas.iter().map(|it| it.path.as_str()).filter(|it| self.ignored.matches(it)).collect();
        if !ignored.is_empty() {
            add(list_some(&ignored, 5), "the config's `ignore` leaves it out");
        }
        let off: Vec<&String> =
            self.config.rules.iter().filter(|(_, level)| level.tier().is_none()).map(|(id, _)| id).collect();
        if !off.is_empty() {
            add(format!("{}: {}", count(off.len(), "rule"), list_some(&off, 5)), "turned off in the config");
        }
        for finding in report.findings.iter().filter(|it| it.rule == RuleId::FileNotAnalysed) {
            if finding.subjects.is_empty() {
                add(finding.path.clone().unwrap_or_default(), &finding.message);
            }
            finding
                .subjects
                .iter()
                .for_each(|it| add(it.path.clone(), it.part.as_deref().unwrap_or_default()));
        }
    }
}
