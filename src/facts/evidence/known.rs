//! Failures that were there before a change, and so are not its doing.

use std::collections::HashMap;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::{Run, RunResult, is_same_command};
use crate::facts::runners;
use crate::model::{config, own_files};

const VERSION: u32 = 1;
const HEADING: &str =
    "# Tests that a person has accepted as failing. `harsh-critic qa --baseline` brings this up to date.\n";

/// The tests that fail under one command. A name stands once for each test of that name.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FailureSet {
    pub command: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    pub tests: Vec<String>,
}

impl FailureSet {
    pub fn of(run: &Run) -> FailureSet {
        let mut tests: Vec<String> = run.failures().cloned().collect();
        tests.sort();
        FailureSet { command: run.name(), reason: None, tests }
    }

    pub fn is_for(&self, command: &str) -> bool {
        is_same_command(&self.command, command)
    }

    /// Those of its tests that the run shows to fail no longer.
    pub fn mended_in(&self, run: &Run) -> impl Iterator<Item = &String> {
        let is_complete = (run.result == RunResult::Passed || run.names_its_failures())
            && run.go_on_hint.is_none()
            && run.covers(&self.command);
        let is_skipped = |test: &str| run.skipped_tests.iter().any(|name| runners::names_test(name, test));
        self.tests
            .iter()
            .filter(move |test| is_complete && !run.failures().any(|it| it == *test) && !is_skipped(test))
    }
}

/// The tracked list of what people have accepted.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct AcceptedFailures {
    version: u32,
    pub accepted: Vec<FailureSet>,
}

impl From<Vec<FailureSet>> for AcceptedFailures {
    fn from(accepted: Vec<FailureSet>) -> Self {
        AcceptedFailures { version: VERSION, accepted }
    }
}

impl AcceptedFailures {
    pub fn parse(source: &str) -> Result<AcceptedFailures> {
        let path = own_files::KNOWN_FAILURES;
        let list: AcceptedFailures = config::parse_toml(path, source)?;
        ensure!(list.version <= VERSION, "{path} has format version {}; upgrade harsh-critic", list.version);
        Ok(list)
    }

    pub fn to_toml(&self) -> Result<String> {
        let accepted: Vec<_> = self.accepted.iter().filter(|set| !set.tests.is_empty()).cloned().collect();
        Ok(format!("{HEADING}{}", toml::to_string_pretty(&AcceptedFailures::from(accepted))?))
    }

    /// The tests that it lists and `earlier` does not.
    pub fn added_since(&self, earlier: &AcceptedFailures) -> Vec<&String> {
        let added = self.accepted.iter().flat_map(|set| {
            beyond(set.tests.iter(), earlier.accepted.iter().filter(|old| old.is_for(&set.command)))
        });
        added.collect()
    }
}

/// All that is known when one change is judged.
#[derive(Debug, Default)]
pub struct Known {
    pub accepted: Vec<FailureSet>,
    /// What `qa` saw fail on the change's base.
    pub seen: Vec<FailureSet>,
    /// The commands of the configured suites, whose tests may share names and nothing else.
    pub suites: Vec<String>,
    /// The commit on which a run would show that a failure is old, unless a stash leads there.
    pub base_to_test: Option<String>,
}

impl Known {
    /// Whether the run failed only in known ways.
    pub fn excuses(&self, run: &Run) -> bool {
        run.names_its_failures() && self.new_failures(run).is_empty()
    }

    pub fn new_failures<'a>(&self, run: &'a Run) -> Vec<&'a String> {
        let is_of_suite = |set: &FailureSet| self.suites.iter().any(|suite| set.is_for(suite));
        let applies = |set: &&FailureSet| {
            !is_of_suite(set) || run.breadth(&set.command) != runners::breadth::Breadth::Unrelated
        };
        beyond(run.failures(), self.accepted.iter().chain(&self.seen).filter(applies))
    }
}

/// The tests that are left when each name in the sets has accounted for one.
fn beyond<'a, 'b>(
    tests: impl Iterator<Item = &'a String>,
    sets: impl Iterator<Item = &'b FailureSet>,
) -> Vec<&'a String> {
    let mut most: HashMap<&str, usize> = HashMap::new();
    for set in sets {
        let mut counts: HashMap<&str, usize> = HashMap::new();
        for test in &set.tests {
            let count = counts.entry(test).or_default();
            *count += 1;
            most.entry(test).and_modify(|most| *most = (*most).max(*count)).or_insert(*count);
        }
    }
    let mut is_accounted_for =
        |test: &str| most.get_mut(test).filter(|left| **left > 0).map(|left| *left -= 1).is_some();
    tests.filter(|test| !is_accounted_for(test)).collect()
}
