//! Guts each new function, and sees whether a test notices.

use anyhow::Result;

use super::bench::Haste;
use super::canary::stale_build_advice;
use super::experiments::Experimenter;
use crate::base::text::list_some;
use crate::facts::prove::{Gutted, NewFunction, OnOldCode, Outcome, Survival, Version};

fn has_failed(outcome: &Outcome) -> bool {
    outcome.has_timed_out || !outcome.failures.is_empty() || outcome.unexplained().is_some()
}

impl Experimenter<'_> {
    pub fn gut_functions(&mut self) -> Result<()> {
        for function in &self.plan.functions {
            let Some(survival) = self.gut(function)? else { continue };
            self.seen.is_copy_confirmed |= survival != Survival::NeverRun;
            self.seen.gutted.push(Gutted {
                name: function.name.clone(),
                path: function.path.clone(),
                line: function.line,
                effect: function.gutted.as_ref().map_or("", |(_, effect)| effect).to_owned(),
                is_named_by_added_test: self
                    .seen
                    .added_tests
                    .iter()
                    .any(|test| test.words.contains(&function.name)),
                survival,
            });
        }
        if !self.plan.functions_left.is_empty() {
            self.leave(&list_some(&self.plan.functions_left, 5), "only six new functions are gutted");
        }
        Ok(())
    }

    pub fn has_noticed_gutting(&self) -> bool {
        self.seen.gutted.iter().any(|function| function.survival == Survival::Noticed)
    }

    /// `None` if that could not be told.
    fn gut(&mut self, function: &NewFunction) -> Result<Option<Survival>> {
        let NewFunction { name, path, gutted, with_alarm, .. } = function;
        let edit = |text: &String| [(path.clone(), Version::Text(text.clone()))];
        let asks_who =
            self.needs_names || (self.seen.on_old_code == OnOldCode::Passed && !self.has_noticed_gutting());
        let haste =
            if asks_who || !self.set_aside.is_empty() { Haste::AllTests } else { Haste::FirstFailure };
        let mut has_survived = false;
        if let Some((text, _)) = gutted {
            let outcome = self.attempt(&format!("`{name}` gutted"), &edit(text), haste)?;
            if has_failed(&outcome) && !outcome.has_not_started() {
                return Ok(Some(self.noticed(outcome, asks_who)));
            }
            has_survived = !outcome.has_not_started();
        }
        let outcome = self.attempt(&format!("whether tests run `{name}`"), &edit(with_alarm), haste)?;
        let is_run = outcome.has_signal || has_failed(&outcome);
        if (outcome.has_not_started() && !outcome.has_signal) || (is_run && !has_survived) {
            self.seen.is_copy_confirmed |= outcome.has_signal;
            self.leave(
                &format!("`{name}` in {path}"),
                "the tests do not start when it is gutted, as happens if its result has no default value",
            );
            return Ok(None);
        }
        if let Some(package) = self.bench.stale_build(path, &self.plan.test_files) {
            self.leave(&format!("`{name}` in {path}"), stale_build_advice(&package));
            return Ok(None);
        }
        Ok(Some(if is_run { Survival::Unchecked } else { Survival::NeverRun }))
    }

    fn noticed(&mut self, outcome: Outcome, asks_who: bool) -> Survival {
        let is_added = |test: &str| self.seen.added_tests.iter().any(|added| added.is(test));
        let is_by_old_tests = asks_who
            && !outcome.failures.is_empty()
            && outcome.failures.iter().all(|it| !is_added(&it.test) && !it.explanation.is_of_whole_file);
        self.seen.seen_failing.extend(outcome.failures.into_iter().map(|failure| failure.test));
        if is_by_old_tests { Survival::NoticedByOldTestsAlone } else { Survival::Noticed }
    }
}
