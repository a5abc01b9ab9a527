//! What the experiments showed, as private state keeps it. Verdicts are drawn from it when it is read.

use serde::{Deserialize, Serialize};

use super::AddedTest;
use crate::model::Snapshot;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Observations {
    pub base: Snapshot,
    pub content: Snapshot,
    pub commands: Vec<String>,
    /// A digest of the settings that chose and prepared the commands.
    pub settings: String,
    /// The caller declared that the change alters no behaviour.
    pub same_behaviour: bool,
    pub runs: u32,
    pub seconds: u64,
    /// A change to the copy's source was seen to change a run.
    pub is_copy_confirmed: bool,
    pub rewritten: Vec<Rewritten>,
    pub added_tests: Vec<AddedTest>,
    pub on_old_code: OnOldCode,
    pub gutted: Vec<Gutted>,
    /// The tests that failed on the old code, or with a new function gutted.
    pub seen_failing: Vec<String>,
    pub gaps: Vec<Gap>,
}

/// A test that passed on the base, and fails on the new code.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Rewritten {
    /// As its runner names it.
    pub test: String,
    pub path: Option<String>,
    pub line: Option<usize>,
    /// What the runner says of the two values.
    pub failure: String,
    /// What the diff does to the test's values.
    pub edit: Option<String>,
}

/// How the added tests fared on the old code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum OnOldCode {
    #[default]
    NotTried,
    Failed,
    Passed,
    /// They could not run there: a name was missing, the build broke, or they skipped.
    Absent,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Gutted {
    pub name: String,
    pub path: String,
    pub line: usize,
    /// What it did when it was gutted, such as "returns `None`".
    pub effect: String,
    pub is_named_by_added_test: bool,
    pub survival: Survival,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Survival {
    Noticed,
    NoticedByOldTestsAlone,
    /// Tests run it, and pass.
    Unchecked,
    NeverRun,
}

/// Something that was not judged.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Gap {
    pub what: String,
    pub why: String,
    /// The fault is the run's, so that there is no verdict. Otherwise it is a limit of the method.
    pub spoils_verdict: bool,
}

impl Observations {
    pub fn is_spoiled(&self) -> bool {
        self.gaps.iter().any(|gap| gap.spoils_verdict)
    }
}
