//! The format in which `qa` records a run.

use std::collections::{BTreeMap, HashSet};
use std::sync::OnceLock;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Known;
use crate::base::text;
use crate::facts::runners::NameIndex;
use crate::facts::runners::breadth::{self, Breadth};
use crate::facts::runners::{self, Purpose};
use crate::model::Snapshot;
use crate::model::config::EvidencePolicy;

pub const TOOL: &str = "harsh-critic";
pub const VERSION: u32 = 1;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    pub started_at: String,
    /// Absent while the commands run, so a run that is killed leaves no pass behind.
    pub finished_at: Option<String>,
    pub runs: Vec<Run>,
    /// What was tested.
    pub content: Snapshot,
    /// Whether `content` tells which files are executable.
    pub has_modes: bool,
    /// A hash of all the tested code, for clones that have the file but not the tree that `content` names.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub content_digest: Option<String>,
    pub changed_during_run: Vec<String>,
    /// Files that the run itself wrote, which are nobody's unfinished work.
    pub outputs: Vec<String>,
    /// The previous passing run of each command.
    pub previous: BTreeMap<String, Counts>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Counts {
    pub passed: u64,
    pub skipped: u64,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub skipped_tests: Vec<String>,
}

/// How many of another run's tests a run had.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Share {
    pub had: u64,
    pub of: u64,
    /// What newly failed in the other run, and is not seen to pass in this one.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub left_failing: Vec<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Run {
    pub command: String,
    /// Of the passed, failed and skipped names. Each is made when a name is first looked up.
    #[serde(skip)]
    pub indexes: [OnceLock<NameIndex>; 3],
    /// Where it ran, unless that is the repository's root.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub folder: Option<String>,
    /// Absent if the command did not end by itself.
    pub exit_code: Option<i32>,
    pub duration_ms: u64,
    /// It may be kept in later records, which have their own times.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub finished_at: Option<Timestamp>,
    pub result: Result,
    pub reason: String,
    pub runner: Option<String>,
    pub passed: u64,
    pub failed: u64,
    pub skipped: u64,
    pub passed_tests: Vec<String>,
    pub failed_tests: Vec<String>,
    pub skipped_tests: Vec<String>,
    /// What failed beside the tests, such as a coverage floor.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub faults: Vec<String>,
    /// How to make it go on, if a failure kept other tests from running.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub go_on_hint: Option<String>,
    /// The configured commands whose tests it ran, which its words alone may not show.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub stands_for: Vec<String>,
    /// Its share of the latest run of each configured command that it stands in for.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub shares: BTreeMap<String, Share>,
    /// An agent ran it, and its hooks saw the result.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub watched: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Result {
    Passed,
    /// Also a run of zero tests, and a command that does nothing.
    #[default]
    Failed,
    /// A build, a linter or a type checker succeeded, which says nothing about tests.
    Checked,
    /// The command succeeded, and its output matches no known runner.
    Succeeded,
}

impl Run {
    pub fn counts(&self) -> Counts {
        Counts { passed: self.passed, skipped: self.skipped, skipped_tests: self.skipped_tests.clone() }
    }

    pub fn failures(&self) -> impl Iterator<Item = &String> {
        self.failed_tests.iter().chain(&self.faults)
    }

    /// Whether it failed for the reasons that it names, and for no other. Only then can they be known.
    pub fn names_its_failures(&self) -> bool {
        const ENDED_BY_SIGNAL: std::ops::RangeInclusive<i32> = 129..=143;
        // A run without a pass says nothing, unless it is all that the config asks for.
        let is_all = !self.stands_for.is_empty() && self.go_on_hint.is_none() && self.faults.is_empty();
        let has_passes = self.passed > 0 || self.counts_packages() || is_all;
        self.result == Result::Failed
            && self.exit_code.is_some_and(|code| !ENDED_BY_SIGNAL.contains(&code))
            && has_passes
            && self.failures().next().is_some()
            && self.failed_tests.len() as u64 >= self.failed
    }

    fn counts_packages(&self) -> bool {
        self.passed_tests.is_empty() && self.runner.as_deref().is_some_and(runners::counts_packages)
    }

    /// By their names where both list them, and otherwise by their number.
    pub fn share_of(&self, other: &Run, known: &Known) -> Option<Share> {
        let counts_tests = |run: &Run| run.passed > 0 && !run.counts_packages();
        let own: HashSet<&str> = self.passed_tests.iter().map(|name| runners::title(name)).collect();
        let has = |name: &&String| own.contains(runners::title(name));
        let had = if self.runner == other.runner && self.names_its_passes() && other.names_its_passes() {
            self.passed.min(other.passed_tests.iter().filter(has).count() as u64)
        } else {
            Some(self.passed).filter(|_| counts_tests(self) && counts_tests(other))?
        };
        let has_all = self.passed + self.failed >= other.passed + other.failed;
        let left_failing =
            known.new_failures(other).into_iter().filter(|name| !has_all && !has(name)).cloned().collect();
        Some(Share { had, of: other.passed, left_failing })
    }

    /// How much of the configured `command` this run does.
    pub fn breadth(&self, command: &str) -> Breadth {
        if self.is_of(command) || self.stands_for.iter().any(|it| *it == text::redact(command)) {
            Breadth::Covers
        } else {
            breadth::of(&self.name(), &text::redact(command))
        }
    }

    pub fn covers(&self, command: &str) -> bool {
        self.breadth(command) == Breadth::Covers
    }

    /// A part of the command's tests may, and in a project without suites any test run.
    pub fn may_stand_in_for(&self, command: &str, policy: &EvidencePolicy) -> bool {
        self.breadth(command) != Breadth::Unrelated
            || (policy.suites.is_empty() && self.result != Result::Checked)
    }

    /// Whether nothing on its command line picks tests, and some ran.
    pub fn is_whole_suite(&self) -> bool {
        match runners::purpose(&self.command) {
            Purpose::Test { subset } => !subset && (self.result != Result::Failed || self.failed > 0),
            _ => self.result == Result::Passed || self.failed > 0,
        }
    }

    pub fn describe(&self) -> String {
        format!("`{}`: {}", self.name(), self.outcome())
    }

    pub fn outcome(&self) -> String {
        let Run { passed, skipped, reason, .. } = self;
        match self.result {
            Result::Passed if *skipped > 0 => format!("{passed} passed, {skipped} skipped"),
            Result::Passed if *passed > 0 => format!("{passed} passed"),
            Result::Passed => "passed".to_owned(),
            Result::Succeeded => "succeeded, with no test results in its output".to_owned(),
            Result::Failed if self.names_its_failures() => format!("{reason}, {passed} passed"),
            Result::Failed | Result::Checked => reason.clone(),
        }
    }

    pub fn names_its_passes(&self) -> bool {
        self.passed > 0 && self.passed_tests.len() as u64 >= self.passed
    }

    /// Whether this is a run of `command` from the root.
    pub fn is_of(&self, command: &str) -> bool {
        self.folder.is_none() && is_same_command(&self.command, &text::redact(command))
    }

    /// What the previous counts are filed under.
    pub fn name(&self) -> String {
        self.folder
            .as_ref()
            .map_or_else(|| self.command.clone(), |folder| format!("cd {folder} && {}", self.command))
    }
}

/// Quoting, and the flags that only print more or go on after a failure, make no difference.
pub fn is_same_command(one: &str, other: &str) -> bool {
    words(one) == words(other)
}

fn words(command: &str) -> Vec<String> {
    const VERBOSE: &[&str] =
        &["-v", "-vv", "--verbose", "--reporter=verbose", "--reporters=default", "--no-fail-fast", "--"];
    match shlex::split(command).as_deref() {
        Some([shell, flag, script]) if ["sh", "bash"].contains(&shell.as_str()) && flag == "-c" => {
            words(script)
        }
        Some(all) => all.iter().filter(|word| !VERBOSE.contains(&word.as_str())).cloned().collect(),
        None => vec![command.to_owned()],
    }
}

impl Record {
    /// The runs that failed, unless all that failed in them is known.
    pub fn failing_runs(&self, known: &Known) -> impl Iterator<Item = &Run> {
        self.runs.iter().filter(|run| run.result == Result::Failed && !known.excuses(run))
    }

    /// Why the record is not a pass.
    pub fn failure(&self, known: &Known) -> Option<String> {
        if self.finished_at.is_none() {
            return Some("The run was interrupted, or is still going.".to_owned());
        }
        if let Some(run) = self.failing_runs(known).next() {
            let new = known.new_failures(run);
            let label = if new.len() < run.failures().count() { "New failures" } else { "Failed" };
            let names = if new.is_empty() {
                String::new()
            } else {
                format!(" {label}: {}.", text::list_some(&new, 5))
            };
            return Some(format!("{}.{names}", run.describe()));
        }
        let only_checks = !self.runs.is_empty() && self.runs.iter().all(|run| run.result == Result::Checked);
        only_checks
            .then(|| format!("No tests ran. {}.", self.runs.first().map(Run::describe).unwrap_or_default()))
    }

    /// A test with several cases passes only if none of them fails.
    pub fn shows_passing(&self, test: &str) -> bool {
        self.names(test, |run| (&run.passed_tests, &run.indexes[0])) && !self.shows_failing(test)
    }

    pub fn shows_failing(&self, test: &str) -> bool {
        self.names(test, |run| (&run.failed_tests, &run.indexes[1]))
    }

    pub fn shows_skipped(&self, test: &str) -> bool {
        self.names(test, |run| (&run.skipped_tests, &run.indexes[2]))
    }

    fn names(&self, test: &str, list: fn(&Run) -> (&Vec<String>, &OnceLock<NameIndex>)) -> bool {
        // The names were redacted when they were stored.
        let redacted = text::redact(test);
        self.runs.iter().map(list).any(|(names, index)| {
            let index = index.get_or_init(|| NameIndex::of(names));
            let is_reported = |wanted: &str| {
                index
                    .candidates(wanted)
                    .filter_map(|at| names.get(at))
                    .any(|name| runners::names_test(wanted, name))
            };
            is_reported(test) || (redacted != test && is_reported(&redacted))
        })
    }

    /// Drops the later half of the longest list of names that passed or were skipped. False if there is none.
    pub fn shed_names(&mut self) -> bool {
        let lists = self.runs.iter_mut().flat_map(|run| [&mut run.passed_tests, &mut run.skipped_tests]);
        let lists = lists.chain(self.previous.values_mut().map(|counts| &mut counts.skipped_tests));
        let longest = lists.filter(|names| !names.is_empty()).max_by_key(|names| names.len());
        longest.map(|names| names.truncate(names.len() / 2)).is_some()
    }

    /// The file's text. Its checksum shows a hand edit; it has no key, so it stops no forger.
    pub fn seal(&self) -> serde_json::Result<String> {
        let passes = self.failure(&Known::default()).is_none();
        let mut value = serde_json::json!({"tool": TOOL, "version": VERSION, "status": if passes { "pass" } else { "fail" }});
        if let (Some(all), Value::Object(fields)) = (value.as_object_mut(), serde_json::to_value(self)?) {
            all.extend(fields);
        }
        value["checksum"] = checksum(value.clone()).into();
        Ok(format!("{value:#}\n"))
    }

    pub fn unseal(value: &Value) -> Option<Record> {
        let mut value = value.clone();
        let stated = value.as_object_mut()?.remove("checksum")?;
        let record = Record::deserialize(&value).ok()?;
        (stated == checksum(value)).then_some(record)
    }
}

/// A formatter may change spacing, line endings and the order of keys.
fn checksum(mut value: Value) -> String {
    value.sort_all_objects();
    text::digest([value.to_string()])
}
