//! How one experiment ended, and whether each failure was about behaviour.

use std::collections::HashSet;

use crate::base::words::{holds_any, identifiers};
use crate::facts::evidence::{Run, RunResult};
use crate::facts::runners::explanations::{self, Explanation};

/// A compiler's refusal, in Cargo, Go and TypeScript.
const BROKEN_BUILDS: &[&str] = &["error: could not compile", "[build failed]", "[setup failed]", "error TS"];
/// These are about a name, if the line holds one that the other side of the change lacks.
const NAME_ERRORS: &[&str] = &[
    "AttributeError", "NameError", "NoMethodError", "does not have the attribute", "is not a function",
    "is not defined", "is not a constructor", "does not exist", "undefined method", "undefined function",
    "uninitialized constant",
];
/// These are always about a name, or about the form of a call, which other languages' compilers check.
const INTERFACE_ERRORS: &[&str] = &[
    "ImportError",
    "ModuleNotFoundError",
    "Cannot find module",
    "does not provide an export",
    "unexpected keyword argument",
    "required positional argument",
    "required keyword-only argument",
    "positional argument but",
    "positional arguments but",
];

#[derive(Debug, Default)]
pub struct Outcome {
    /// One for each command.
    pub runs: Vec<Run>,
    pub failures: Vec<Failure>,
    /// The build or the set-up command failed.
    pub is_unbuilt: bool,
    pub has_timed_out: bool,
    /// It printed the signal of a canary or an alarm.
    pub has_signal: bool,
    /// The first line that tells of an error.
    pub complaint: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Failure {
    pub test: String,
    pub explanation: Explanation,
}

impl Failure {
    /// Whether the test did not get as far as behaviour. `missing` are the words that this side's code lacks.
    pub fn is_by_name(&self, missing: &HashSet<String>) -> bool {
        let lacks_name = |line: &String| {
            holds_any(line, INTERFACE_ERRORS)
                || (holds_any(line, NAME_ERRORS)
                    && !line.contains("NoneType")
                    && missing_name(line).is_some_and(|name| missing.contains(name)))
        };
        self.explanation.is_of_whole_file || self.explanation.lines.iter().any(lacks_name)
    }
}

/// The name that an error's message is about.
fn missing_name(line: &str) -> Option<&str> {
    let ends = [" is not ", " does not exist", ". Did you mean", " for "];
    identifiers(&line[..ends.iter().filter_map(|end| line.find(end)).min().unwrap_or(line.len())]).last()
}

impl Outcome {
    pub fn add(&mut self, mut run: Run, output: &str) {
        // Every experiment lowers the coverage, and that says nothing of the tests.
        let misses_floor = !run.faults.is_empty() && run.faults.iter().all(|fault| fault.contains("overage"));
        if misses_floor && run.failed == 0 && run.failed_tests.is_empty() {
            run.result = RunResult::Passed;
        }
        let is_red = run.result == RunResult::Failed;
        let explained = run.failed_tests.iter().zip(explanations::of(&run.failed_tests, output));
        // Go names a test again for each of its cases that failed.
        let parents: HashSet<&str> =
            run.failed_tests.iter().filter_map(|it| Some(it.rsplit_once('/')?.0)).collect();
        let failures = explained.filter(|(test, it)| it.is_of_whole_file || !parents.contains(test.as_str()));
        self.failures.extend(failures.map(|(test, explanation)| Failure { test: test.clone(), explanation }));
        self.is_unbuilt |= is_red && holds_any(output, BROKEN_BUILDS);
        if is_red && self.complaint.is_none() {
            self.complaint = explanations::first_complaint(output);
        }
        self.runs.push(run);
    }

    pub fn passed(&self) -> u64 {
        self.runs.iter().map(|run| run.passed).sum()
    }

    pub fn total(&self) -> u64 {
        self.runs.iter().map(|run| run.passed + run.failed + run.skipped).sum()
    }

    pub fn passed_tests(&self) -> impl Iterator<Item = &String> {
        self.runs.iter().flat_map(|run| &run.passed_tests)
    }

    /// A run that failed, and names no test that did.
    pub fn unexplained(&self) -> Option<&Run> {
        self.runs.iter().find(|run| run.result == RunResult::Failed && run.failed_tests.is_empty())
    }

    /// A compiler, a linter or the set-up command stopped it before any test.
    pub fn has_not_started(&self) -> bool {
        let is_crash = |run: &Run| run.exit_code > Some(128);
        self.is_unbuilt || self.unexplained().is_some_and(|run| run.runner.is_none() && !is_crash(run))
    }

    pub fn fails(&self, test: &str) -> bool {
        self.failures.iter().any(|failure| failure.test == test)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_name_that_the_change_makes_missing_excuses_a_failure() {
        let missing = HashSet::from(["a".to_owned(), "strip".to_owned()]);
        for (line, expected) in [
            ("E   AttributeError: module 'm' has no attribute 'a'. Did you mean: 'b'?", true),
            ("TypeError: (0 , shop.a) is not a function", true),
            ("NameError: name 'a' is not defined", true),
            ("TypeError: shop.total is not a function", false),
            ("AttributeError: 'a' object has no attribute 'upper'", false),
            ("AttributeError: 'NoneType' object has no attribute 'strip'", false),
        ] {
            let explanation = Explanation { is_of_whole_file: false, lines: vec![line.to_owned()] };
            assert_eq!(Failure { test: String::new(), explanation }.is_by_name(&missing), expected, "{line}");
        }
    }
}
