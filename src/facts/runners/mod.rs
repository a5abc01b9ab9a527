//! The one reader of test commands and their output, which serves `qa`, transcripts and CI files.
//!
//! `known` describes each runner. The other modules read commands, lines and projects by those descriptions.

pub mod breadth;
mod descriptor;
pub mod explanations;
pub mod failures;
mod figures;
mod invocation;
mod known;
mod lines;
mod marks;
mod names;
mod noisy;
mod outcome;
mod output;
mod purpose;
mod report;
mod tally;
mod task_call;
pub mod test_command;
mod tools;
mod trouble;
pub mod workspace;

pub use invocation::Invocation;
pub use known::{counts_packages, extensions_tested_by, usual_reports};
pub use names::{NameIndex, is_case_of, names_hint, names_test, title};
pub use outcome::{RunOutcome, RunVerdict, outcome, outcome_by_name, purpose};
pub use purpose::{Purpose, StaticCheck};
pub use report::{begins_as_junit, read_report};

/// What a run says of its tests.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Summary {
    pub runner: &'static str,
    /// Without `-v`, `go test` reports packages, and each counts as one.
    pub passed: u64,
    pub failed: u64,
    pub skipped: u64,
    pub passed_names: Vec<String>,
    pub failed_names: Vec<String>,
    pub skipped_names: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Status {
    Passed,
    Failed,
    Skipped,
}

impl Summary {
    pub fn add(&mut self, other: Summary) {
        if self.runner.is_empty() || self.passed + self.failed == 0 {
            self.runner = other.runner;
        }
        self.passed += other.passed;
        self.failed += other.failed;
        self.skipped += other.skipped;
        self.passed_names.extend(other.passed_names);
        self.failed_names.extend(other.failed_names);
        self.skipped_names.extend(other.skipped_names);
    }

    fn count(&mut self, status: Status) {
        match status {
            Status::Passed => self.passed += 1,
            Status::Failed => self.failed += 1,
            Status::Skipped => self.skipped += 1,
        }
    }

    fn name(&mut self, status: Status, name: String) {
        match status {
            _ if name.is_empty() => {}
            Status::Passed => self.passed_names.push(name),
            Status::Failed => self.failed_names.push(name),
            Status::Skipped => self.skipped_names.push(name),
        }
    }
}

pub fn read_output(output: &str) -> Option<Summary> {
    output::read(output).summary
}

#[cfg(test)]
mod tests;
