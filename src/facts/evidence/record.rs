//! The format in which `qa` records a run.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::base::text;
use crate::facts::runners;
use crate::model::Snapshot;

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
    /// A hash of all the tested code, for clones that have the file but not the tree that `content` names.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub content_digest: Option<String>,
    pub changed_during_run: Vec<String>,
    /// Files that the run itself wrote, which are nobody's unfinished work.
    pub outputs: Vec<String>,
    /// The previous passing run of each command.
    pub previous: BTreeMap<String, Counts>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Counts {
    pub passed: u64,
    pub skipped: u64,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Run {
    pub command: String,
    /// Where it ran, unless that is the repository's root.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub folder: Option<String>,
    /// Absent if the command did not end by itself.
    pub exit_code: Option<i32>,
    pub duration_ms: u64,
    pub result: Result,
    pub reason: String,
    pub runner: Option<String>,
    pub passed: u64,
    pub failed: u64,
    pub skipped: u64,
    pub passed_tests: Vec<String>,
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
        Counts { passed: self.passed, skipped: self.skipped }
    }

    pub fn describe(&self) -> String {
        let (command, Run { passed, skipped, reason, .. }) = (self.name(), self);
        match self.result {
            Result::Passed if *skipped > 0 => format!("`{command}`: {passed} passed, {skipped} skipped"),
            Result::Passed if *passed > 0 => format!("`{command}`: {passed} passed"),
            Result::Passed => format!("`{command}`: passed"),
            Result::Succeeded => format!("`{command}`: succeeded, with no test results in its output"),
            Result::Failed | Result::Checked => format!("`{command}`: {reason}"),
        }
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

/// Quoting, and the flags that only print more, make no difference.
pub fn is_same_command(one: &str, other: &str) -> bool {
    words(one) == words(other)
}

fn words(command: &str) -> Vec<String> {
    const VERBOSE: [&str; 5] = ["-v", "-vv", "--verbose", "--reporter=verbose", "--"];
    match shlex::split(command).as_deref() {
        Some([shell, flag, script]) if ["sh", "bash"].contains(&shell.as_str()) && flag == "-c" => {
            words(script)
        }
        Some(all) => all.iter().filter(|word| !VERBOSE.contains(&word.as_str())).cloned().collect(),
        None => vec![command.to_owned()],
    }
}

impl Record {
    /// Why the record is not a pass.
    pub fn failure(&self) -> Option<String> {
        if self.finished_at.is_none() {
            return Some("The run was interrupted, or is still going.".to_owned());
        }
        if let Some(run) = self.runs.iter().find(|run| run.result == Result::Failed) {
            return Some(format!("{}.", run.describe()));
        }
        let only_checks = self.runs.iter().all(|run| run.result == Result::Checked);
        only_checks
            .then(|| format!("No tests ran. {}.", self.runs.first().map(Run::describe).unwrap_or_default()))
    }

    pub fn shows_passing(&self, test: &str) -> bool {
        // The names were redacted when they were stored.
        let redacted = text::redact(test);
        let is_wanted = |name| {
            runners::names_test(test, name) || (redacted != test && runners::names_test(&redacted, name))
        };
        self.runs.iter().flat_map(|run| &run.passed_tests).map(String::as_str).any(is_wanted)
    }

    /// The file's text. Its checksum shows a hand edit; it has no key, so it stops no forger.
    pub fn seal(&self) -> serde_json::Result<String> {
        let passes = self.failure().is_none();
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
