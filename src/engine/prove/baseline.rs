//! The run of the change as it is, with which the experiments are compared.

use std::collections::HashSet;

use anyhow::Result;

use super::experiments::{CHANGE, Experimenter, names};
use crate::facts::evidence::{Known, RunResult};
use crate::facts::prove::{Failure, Outcome};
use crate::facts::runners;

impl Experimenter<'_> {
    /// Whether there is a run to compare the others with.
    pub fn establish_baseline(&mut self, known: &Known) -> Result<bool> {
        self.baseline = self.in_full("the tests as they are", &[])?;
        if let Some(why) = fault_of(&self.baseline) {
            self.spoil(CHANGE, why);
            return Ok(false);
        }
        let new: HashSet<String> =
            self.baseline.runs.iter().flat_map(|run| known.new_failures(run)).cloned().collect();
        let (mut failures, excused): (Vec<_>, Vec<_>) =
            self.baseline.failures.iter().cloned().partition(|it| new.contains(&it.test));
        if !excused.is_empty() {
            self.leave(&names(&excused), "known to fail");
        }
        if !failures.is_empty() {
            let again = self.in_full("the tests as they are, again", &[])?;
            self.drop_unstable(&mut failures, |test| again.fails(test));
        }
        let mut is_usable = true;
        if !failures.is_empty() {
            let (base, all) = (self.in_full("the base", &self.plan.base)?, names(&failures));
            let first = failures[0].explanation.gist();
            failures.retain(|failure| !base.fails(&failure.test));
            is_usable = failures.is_empty() && self.baseline.passed() > 0;
            let remedy = if is_usable {
                "it is red on the base too, which `harsh-critic qa --baseline` can accept"
            } else {
                "make the tests pass first"
            };
            self.spoil(
                if is_usable { &all } else { CHANGE },
                format!("the baseline is red in the copy ({all}: {first}); {remedy}"),
            );
            let is_old = |failure: &Failure| {
                base.passed_tests().any(|it| runners::title(it) == runners::title(&failure.test))
            };
            failures.retain(|it| {
                self.plan.old_tests.is_empty() && is_old(it) && !it.is_by_name(&self.plan.lost_words)
            });
            self.note_rewritten(&failures);
        }
        self.set_aside.extend(self.baseline.failures.iter().map(|failure| failure.test.clone()));
        Ok(is_usable)
    }
}

/// Why a run that should pass is of no use.
pub fn fault_of(outcome: &Outcome) -> Option<String> {
    let complaint = outcome.complaint.as_ref().map(|line| format!(" ({line})")).unwrap_or_default();
    if outcome.has_timed_out {
        Some("the tests timed out".to_owned())
    } else if outcome.is_unbuilt {
        Some(format!("the baseline is red: the copy does not build{complaint}"))
    } else if let Some(run) = outcome.unexplained() {
        Some(format!("the baseline is red in the copy: {}{complaint}", run.describe()))
    } else {
        let has_results =
            outcome.runs.iter().any(|run| run.runner.is_some() && run.result != RunResult::Succeeded);
        (!has_results).then(|| "the command prints no test names or results that can be read; have it print TAP or write JUnit XML".to_owned())
    }
}
