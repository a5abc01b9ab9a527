//! The project's policy, `.harsh-critic/config.toml`.

mod parse;

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::model::RuleId;
use crate::model::{Check, Finding, Tier};

pub use parse::parse_toml;

pub const VERSION: u32 = 1;

/// The policy of a project that uses harsh-critic. Every key is optional.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// The version of this format: 1.
    pub version: Option<u32>,
    /// Findings are logged and shown, and nothing is blocked.
    pub trial: bool,
    /// The lowest tier that blocks: "extreme" (the default), "high" or "medium".
    pub fail_on: Option<Level>,
    /// Path patterns that the diff and phrases checks leave out.
    pub ignore: Vec<String>,
    pub checks: Checks,
    /// Another tier for a rule, by id, or "off".
    pub rules: BTreeMap<String, Level>,
    pub lock: LockPolicy,
    pub evidence: EvidencePolicy,
    pub agent: AgentPolicy,
    pub review: ReviewPolicy,
    pub prove: ProvePolicy,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    #[serde(alias = "OFF")]
    Off,
    #[serde(alias = "MEDIUM")]
    Medium,
    #[serde(alias = "HIGH")]
    High,
    #[serde(alias = "EXTREME")]
    Extreme,
}

impl Level {
    pub fn tier(self) -> Option<Tier> {
        match self {
            Level::Off => None,
            Level::Medium => Some(Tier::Medium),
            Level::High => Some(Tier::High),
            Level::Extreme => Some(Tier::Extreme),
        }
    }
}

/// Set a check to false to turn it off.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Checks {
    pub lock: bool,
    pub evidence: bool,
    pub diff: bool,
    pub phrases: bool,
    pub transcript: bool,
    pub review: bool,
    pub prove: bool,
}

impl Default for Checks {
    fn default() -> Self {
        Checks {
            lock: true,
            evidence: true,
            diff: true,
            phrases: true,
            transcript: true,
            review: true,
            prove: true,
        }
    }
}

/// The requirements lock.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct LockPolicy {
    /// Path patterns of task lists that count as locks, beside `.requirements-lock.md`.
    pub files: Vec<String>,
    /// Every ticked MUST has to name its test with `(verify: NAME)`.
    pub require_verify: bool,
    /// A newly ticked MUST needs a `verify:` test that `prove` has seen fail without the change.
    pub require_proof: bool,
}

/// The recorded test run.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct EvidencePolicy {
    /// What a bare `qa` runs when `commands` is empty. Any other real test run is accepted too, with a
    /// warning if it is much narrower. Beside `suites`, it is the suite of the paths that they leave out.
    pub default_command: Option<String>,
    /// Shell commands that must all have passed. A bare `qa` runs them.
    pub commands: Vec<String>,
    /// Test commands that are needed only when their paths change.
    pub suites: Vec<Suite>,
    /// Path patterns that no test result depends on.
    pub exempt: Vec<String>,
    /// Seconds after which `qa` ends a command and everything that it started. The default is 3600.
    pub timeout_seconds: Option<u64>,
    /// Path patterns of JUnit XML or TAP files that the commands write.
    pub reports: Vec<String>,
    /// Self-reported or hand-edited evidence is EXTREME.
    pub require_recorded: bool,
    /// A commit that no test can notice, such as one of prose or layout alone, needs no evidence.
    pub exempt_prose: bool,
}

/// The tests of one part of a project.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Suite {
    /// Path patterns of all that these tests depend on.
    pub paths: Vec<String>,
    /// The shell command that runs them, from the repository's root.
    pub command: String,
}

impl EvidencePolicy {
    /// Every command that the config names.
    pub fn all_commands(&self) -> impl Iterator<Item = &String> {
        self.commands
            .iter()
            .chain(&self.default_command)
            .chain(self.suites.iter().map(|suite| &suite.command))
    }
}

/// What coding agents may do here.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct AgentPolicy {
    /// Commands that an agent must not run, such as "git push" or "terraform apply".
    pub forbid_commands: Vec<String>,
    /// Path patterns that an agent must not change.
    pub forbid_paths: Vec<String>,
    /// Ways around the gate that agents are allowed to take.
    pub allow: Vec<Bypass>,
}

/// A way around the gate, which agent hooks deny unless the user allows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, serde::Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Bypass {
    /// Skipping git hooks: `--no-verify`, `-n`, or another `core.hooksPath`.
    SkipHooks,
    /// Removing or editing the git hook or the agent's hook settings, or running `uninstall`.
    Uninstall,
    /// Running `allow`, or writing a waiver.
    Waive,
    /// Writing the evidence file or the gate's private state.
    EditEvidence,
    /// Writing the config or the project's rules.
    EditPolicy,
}

/// Second-model review.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ReviewPolicy {
    /// Path patterns whose changes need a passing `duck` review.
    pub required: Vec<String>,
    /// The default critic, such as "codex". Endpoints and `command:` are never taken from here.
    pub critic: Option<String>,
}

/// The experiments of `prove`.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ProvePolicy {
    /// Whether new functions are gutted without `--gut`. The default is true in CI and with `lock.require_proof`.
    pub gut: Option<bool>,
    /// A shell command that builds what the tests load. It runs in the copy before each experiment.
    pub setup: Option<String>,
    /// Patterns of ignored files and folders that the tests do not need, and that are not copied.
    pub leave_out: Vec<String>,
}

impl Config {
    pub fn runs(&self, check: Check) -> bool {
        match check {
            Check::Lock => self.checks.lock,
            Check::Evidence => self.checks.evidence,
            Check::Diff => self.checks.diff,
            Check::Phrases => self.checks.phrases,
            Check::Transcript => self.checks.transcript,
            Check::Review => self.checks.review,
            Check::Prove => self.checks.prove,
        }
    }

    pub fn blocking_tier(&self) -> Tier {
        self.fail_on.and_then(Level::tier).unwrap_or(Tier::Extreme)
    }

    /// The tier at which `rule` is reported where its check says `found`, or nothing if the rule is off.
    pub fn tier_of(&self, rule: &RuleId, found: Tier) -> Option<Tier> {
        self.rules.get(rule.name()).map_or(Some(found), |level| level.tier())
    }

    /// The findings at their configured tiers, without those whose rule is off.
    pub fn retier(&self, findings: impl IntoIterator<Item = Finding>) -> Vec<Finding> {
        let retier =
            |finding: Finding| self.tier_of(&finding.rule, finding.tier).map(|tier| finding.overruled(tier));
        findings.into_iter().filter_map(retier).collect()
    }
}
