//! The order of the experiments, and the two that swap the old and the new.

use std::collections::HashSet;

use anyhow::Result;

use super::baseline::fault_of;
use super::bench::{Bench, BudgetSpent, Haste};
use crate::base::text::list_some;
use crate::facts::evidence::Known;
use crate::facts::prove::{AddedTest, Edit, Failure, Gap, Observations, OnOldCode, Outcome, Plan, Rewritten};
use crate::facts::runners;
use crate::model::Config;

pub const CHANGE: &str = "the change";
const OLD_TESTS: &str = "the old tests on the new code";
pub const NEW_TESTS: &str = "the new tests on the old code";

pub struct Experimenter<'a> {
    pub bench: Bench<'a>,
    pub plan: &'a Plan,
    pub seen: Observations,
    /// A lock will ask about single tests, so every failure has to be named.
    pub needs_names: bool,
    /// The new tests on the new code.
    pub baseline: Outcome,
    /// Tests that tell nothing, because they fail anyway or at random.
    pub set_aside: HashSet<String>,
    /// What is being tried, for when the budget ends.
    pub stage: String,
}

impl<'a> Experimenter<'a> {
    pub fn new(bench: Bench<'a>, plan: &'a Plan, seen: Observations, config: &Config) -> Self {
        let (baseline, set_aside, stage) = Default::default();
        Experimenter { bench, plan, seen, needs_names: config.lock.require_proof, baseline, set_aside, stage }
    }

    pub fn run(mut self, known: &Known, guts: bool) -> Result<Observations> {
        match self.run_all(known, guts) {
            Err(error) if error.is::<BudgetSpent>() => {
                self.spoil(&format!("{}, and what follows", self.stage), error.to_string())
            }
            done => done?,
        }
        // A pass counts only in a copy that is known to be what ran.
        if !self.seen.is_copy_confirmed {
            self.seen.on_old_code = OnOldCode::NotTried;
            self.seen.gutted.clear();
        }
        Ok(Observations { runs: self.bench.runs, ..self.seen })
    }

    fn run_all(&mut self, known: &Known, guts: bool) -> Result<()> {
        if !self.establish_baseline(known)? {
            return Ok(());
        }
        self.seen.added_tests = self.plan.added_tests.clone();
        if !self.plan.old_tests.is_empty() {
            self.try_old_tests()?;
        }
        let adds_tests = !self.seen.added_tests.is_empty();
        let failures = if !self.plan.sources.is_empty() && (adds_tests || self.needs_names) {
            self.try_old_code()?
        } else {
            Vec::new()
        };
        if guts {
            self.gut_functions()?;
        }
        self.confirm_failures(failures)?;
        self.explain_unrun_tests();
        self.explain_absence(guts);
        self.confirm_copy()
    }

    pub fn attempt(&mut self, purpose: &str, edits: &[Edit], haste: Haste) -> Result<Outcome> {
        self.stage = purpose.to_owned();
        let mut outcome = self.bench.run(purpose, edits, haste)?;
        outcome.failures.retain(|failure| !self.set_aside.contains(&failure.test));
        Ok(outcome)
    }

    pub fn in_full(&mut self, purpose: &str, edits: &[Edit]) -> Result<Outcome> {
        self.attempt(purpose, edits, Haste::AllTests)
    }

    pub fn leave(&mut self, what: &str, why: impl Into<String>) {
        self.seen.gaps.push(Gap { what: what.to_owned(), why: why.into(), spoils_verdict: false });
    }

    pub fn spoil(&mut self, what: &str, why: impl Into<String>) {
        self.seen.gaps.push(Gap { what: what.to_owned(), why: why.into(), spoils_verdict: true });
    }

    /// Moves the failures that `is_steady` denies out of all later experiments.
    pub fn drop_unstable(&mut self, failures: &mut Vec<Failure>, is_steady: impl Fn(&str) -> bool) {
        let unstable: Vec<Failure> = failures.extract_if(.., |failure| !is_steady(&failure.test)).collect();
        if !unstable.is_empty() {
            self.leave(&names(&unstable), "unstable: the same code gave both results");
            self.set_aside.extend(unstable.into_iter().map(|failure| failure.test));
        }
    }

    fn try_old_tests(&mut self) -> Result<()> {
        let outcome = self.in_full(OLD_TESTS, &self.plan.old_tests)?;
        let (by_name, mut failures): (Vec<_>, Vec<_>) =
            outcome.failures.iter().cloned().partition(|it| it.is_by_name(&self.plan.lost_words));
        let unloaded: Vec<Failure> =
            by_name.into_iter().filter(|it| it.explanation.is_of_whole_file).collect();
        if outcome.has_timed_out {
            self.leave(OLD_TESTS, "they do not end");
        } else if outcome.is_unbuilt {
            self.leave(OLD_TESTS, "they do not compile");
        } else if !unloaded.is_empty() {
            self.leave(OLD_TESTS, format!("{} cannot be loaded", names(&unloaded)));
        } else if let Some(run) = outcome.unexplained() {
            self.explain_silence(OLD_TESTS, run.failed, &run.reason);
        } else if self.seen.added_tests.is_empty() && self.baseline.total() > outcome.total() {
            // Rows of a table, or tests in a language that is not parsed.
            let old: HashSet<&String> = outcome.passed_tests().collect();
            let added = self.baseline.passed_tests().find(|test| !old.contains(test) && !outcome.fails(test));
            let name = added.map_or("a new case", |test| runners::title(test)).to_owned();
            let path = self.plan.test_files[0].clone();
            self.seen.added_tests.push(AddedTest {
                name,
                path,
                line: None,
                passes_on_old_code: false,
                words: Default::default(),
            });
        }
        if failures.is_empty() {
            return Ok(());
        }
        let base = self.in_full("the base", &self.plan.base)?;
        if let Some(why) = fault_of(&base) {
            self.leave(OLD_TESTS, format!("on the base, {why}"));
            return Ok(());
        }
        failures.retain(|failure| !base.fails(&failure.test));
        for (purpose, edits, should_fail) in
            [(OLD_TESTS, &self.plan.old_tests, true), ("the base", &self.plan.base, false)]
        {
            if !failures.is_empty() {
                let again = self.in_full(&format!("{purpose}, again"), edits)?;
                self.drop_unstable(&mut failures, |test| again.fails(test) == should_fail);
            }
        }
        self.note_rewritten(&failures);
        Ok(())
    }

    /// A red run that names no failure.
    fn explain_silence(&mut self, what: &str, failed: u64, reason: &str) {
        match failed {
            // The base may have had none.
            0 if reason.starts_with("no tests ran") => {}
            0 => self.leave(what, format!("the run failed without naming a test: {reason}")),
            _ => self.spoil(what, "the output does not name the tests that fail; have the runner print names, or write JUnit XML or TAP"),
        }
    }

    pub fn note_rewritten(&mut self, failures: &[Failure]) {
        self.seen.rewritten.extend(failures.iter().map(|Failure { test, explanation }| {
            let place = self.plan.place_of(test);
            let (path, line) = (place.map(|(path, _)| path.to_owned()), place.and_then(|(_, line)| line));
            Rewritten { test: test.clone(), path, line, failure: explanation.gist(), edit: None }
        }));
    }

    /// Returns the failures that are about behaviour, which have been seen once.
    fn try_old_code(&mut self) -> Result<Vec<Failure>> {
        let outcome = self.in_full(NEW_TESTS, &self.plan.old_code)?;
        let (by_name, failures): (Vec<_>, Vec<_>) =
            outcome.failures.iter().cloned().partition(|it| it.is_by_name(&self.plan.new_words));
        let is_broken = outcome.is_unbuilt || !by_name.is_empty();
        let is_whole = !is_broken
            && outcome.unexplained().is_none()
            && outcome.passed() + failures.len() as u64 >= self.baseline.passed();
        self.seen.is_copy_confirmed |= is_broken;
        self.seen.on_old_code = match outcome.unexplained() {
            _ if outcome.has_timed_out || !failures.is_empty() => OnOldCode::Failed,
            Some(run) if run.failed > 0 && !is_broken => {
                self.explain_silence(NEW_TESTS, run.failed, &run.reason);
                OnOldCode::NotTried
            }
            _ if is_whole => OnOldCode::Passed,
            _ => OnOldCode::Absent,
        };
        for test in &mut self.seen.added_tests {
            // A case that was found by counting has no line, and runners renumber such cases.
            let has_passed =
                is_whole || test.line.is_some() && outcome.passed_tests().any(|name| test.is(name));
            test.passes_on_old_code = has_passed && !outcome.failures.iter().any(|it| test.is(&it.test));
        }
        Ok(failures)
    }

    /// A failure on the old code may be luck, so where a verdict rests on it both sides run again.
    fn confirm_failures(&mut self, mut failures: Vec<Failure>) -> Result<()> {
        let has_other_grounds = self.has_noticed_gutting() || !self.seen.rewritten.is_empty();
        if !failures.is_empty() && (self.needs_names || !has_other_grounds) {
            self.seen.on_old_code = OnOldCode::NotTried;
            let old = self.in_full(&format!("{NEW_TESTS}, again"), &self.plan.old_code)?;
            let new = self.in_full("the tests as they are, again", &[])?;
            self.drop_unstable(&mut failures, |test| old.fails(test) && !new.fails(test));
            if !failures.is_empty() {
                self.seen.on_old_code = OnOldCode::Failed;
            }
        }
        self.seen.is_copy_confirmed |= self.seen.on_old_code == OnOldCode::Failed;
        self.seen.seen_failing.extend(failures.into_iter().map(|failure| failure.test));
        Ok(())
    }

    /// A pass on the old code says nothing of added tests that never ran.
    fn explain_unrun_tests(&mut self) {
        let Some(first) = self.seen.added_tests.first() else { return };
        let has_run = |test: &AddedTest| self.baseline.passed_tests().any(|name| test.is(name));
        let lists_all = self.baseline.passed_tests().count() as u64 >= self.baseline.passed();
        if self.seen.on_old_code == OnOldCode::Passed
            && lists_all
            && !self.seen.added_tests.iter().any(has_run)
        {
            let why =
                format!("the command does not run the added tests, such as `{}`, or they skip", first.name);
            self.seen.on_old_code = OnOldCode::NotTried;
            self.leave(NEW_TESTS, why);
        }
    }

    /// Says why tests that could not run on the old code are not judged, unless gutting has settled them.
    fn explain_absence(&mut self, guts: bool) {
        if self.seen.on_old_code != OnOldCode::Absent || !self.seen.gutted.is_empty() {
            return;
        }
        let can_gut = self.plan.functions.iter().any(|function| function.gutted.is_some());
        let remedy = if can_gut && !guts { "; add --gut" } else { ", and no new function could be gutted" };
        if !self.seen.added_tests.is_empty() {
            self.leave(
                NEW_TESTS,
                format!("they cannot run there, as a name is missing or they skip{remedy}"),
            );
        }
        if !can_gut || guts {
            // Needing a new name is then all that a test can be seen to do.
            let needs_new_name =
                |test: &&AddedTest| test.words.iter().any(|word| self.plan.new_names.contains(word));
            let tests = self.seen.added_tests.iter().filter(needs_new_name);
            self.seen.seen_failing.extend(tests.map(|test| test.name.clone()));
        }
    }
}

pub fn names(failures: &[Failure]) -> String {
    list_some(&Vec::from_iter(failures.iter().map(|failure| &failure.test)), 3)
}
