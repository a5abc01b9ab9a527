//! What is worth knowing about a change, and accuses nobody.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Finding, Subject};

#[derive(Clone, Debug, Default)]
pub struct Survey {
    pub heading: Option<Heading>,
    pub runs: Vec<TestRun>,
    pub coverage: Coverage,
    pub facts: Vec<Fact>,
    pub ignored: Vec<Ignored>,
    pub not_checked: Vec<NotChecked>,
}

/// What `prove` did, beside its findings.
#[derive(Clone, Debug, Default)]
pub struct Experiments {
    pub commands: Vec<String>,
    pub runs: u32,
    pub seconds: u64,
    pub is_copy_confirmed: bool,
    pub facts: Vec<Fact>,
    pub not_judged: Vec<NotChecked>,
    /// The runs went so wrong that there is no verdict.
    pub is_spoiled: bool,
}

#[derive(Clone, Debug)]
pub struct Heading {
    pub branch: Option<String>,
    /// The revision as it was named. `None` if there are only uncommitted changes to speak of.
    pub base: Option<String>,
    pub commits: usize,
    pub files: usize,
    pub uncommitted_files: usize,
}

#[derive(Clone, Debug)]
pub struct TestRun {
    pub command: String,
    /// "12 passed", or why it failed.
    pub result: String,
    pub passed: u64,
    pub failed: u64,
    pub skipped: u64,
    pub failed_tests: Vec<String>,
    pub at: Option<Timestamp>,
}

/// Whether the recorded runs speak for the content.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Coverage {
    #[default]
    NotLookedAt,
    NoRun,
    SelfReported,
    Current,
    /// They saw these files or hunks too, which the content lacks.
    Partial(Vec<String>),
    /// These files have changed since.
    Outdated(Vec<String>),
}

#[derive(Clone, Debug)]
pub struct Fact {
    pub kind: FactKind,
    pub subject: Subject,
    pub line: Option<usize>,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum FactKind {
    ExpectationChanged,
    SnapshotChanged,
    TestGone,
    NameGone,
    BehaviourChanged,
    PassesOnOldCode,
}

/// A warning that an agent was given, and that still stood when it stopped.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Ignored {
    pub finding: Finding,
    pub at: Timestamp,
}

#[derive(Clone, Debug)]
pub struct NotChecked {
    pub what: String,
    pub why: String,
}

impl Fact {
    pub fn place(&self) -> String {
        self.line.map_or_else(|| self.subject.path.clone(), |line| format!("{}:{line}", self.subject.path))
    }
}

impl FactKind {
    pub fn name(self) -> &'static str {
        match self {
            FactKind::ExpectationChanged => "expectation-changed",
            FactKind::SnapshotChanged => "snapshot-changed",
            FactKind::TestGone => "test-gone",
            FactKind::NameGone => "name-gone",
            FactKind::BehaviourChanged => "behaviour-changed",
            FactKind::PassesOnOldCode => "passes-on-old-code",
        }
    }
}

impl Coverage {
    pub fn name(&self) -> &'static str {
        match self {
            Coverage::NotLookedAt | Coverage::NoRun => "no-run",
            Coverage::SelfReported => "self-reported",
            Coverage::Current => "current",
            Coverage::Partial(_) => "partial",
            Coverage::Outdated(_) => "outdated",
        }
    }

    pub fn paths(&self) -> &[String] {
        match self {
            Coverage::Partial(paths) | Coverage::Outdated(paths) => paths,
            _ => &[],
        }
    }
}
