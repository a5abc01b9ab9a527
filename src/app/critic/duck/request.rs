//! What the producer asks of a round. The command line and the MCP tool share it.

use std::path::PathBuf;

use clap::ValueEnum;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Request {
    /// What the work is for. With the checkpoint it names the loop, so keep it the same between rounds
    #[arg(
        long,
        value_name = "TEXT",
        required_unless_present = "skip",
        default_value = "",
        hide_default_value = true
    )]
    pub goal: String,
    /// A plan, files or folders to review [default: the pending change, untracked files included]
    #[arg(value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// The text of a plan that is in no file
    #[arg(long, value_name = "TEXT")]
    pub plan: Option<String>,
    /// Review only what is staged
    #[arg(long, conflicts_with = "files")]
    pub staged: bool,
    /// Review the commits since the merge-base with this revision too
    #[arg(long, value_name = "REV")]
    pub base: Option<String>,
    /// The moment of the review [default: plan for prose files, otherwise post-change]
    #[arg(long, value_enum)]
    pub checkpoint: Option<Checkpoint>,
    /// How hard the critic looks
    #[arg(long, value_enum, default_value_t)]
    pub depth: Depth,
    /// What to concentrate on; several lanes run in parallel [default: general-critic]
    #[arg(long = "lane", alias = "lanes", value_name = "LANE", value_enum, value_delimiter = ',')]
    pub lanes: Vec<Lane>,
    /// An assumption, a constraint or a question for the critic (repeatable)
    #[arg(long, visible_alias = "question", value_name = "TEXT")]
    pub context: Vec<String>,
    /// The agent or model that did the work [default: the agent that runs this command]
    #[arg(long, value_name = "MODEL", env = "HARSH_CRITIC_PRODUCER", hide_env_values = true)]
    pub producer: Option<String>,
    /// Overrule an earlier finding, as ID=REASON (repeatable). The critic reads the reason in this round
    #[arg(long, value_name = "ID=REASON")]
    pub reject: Vec<String>,
    /// Leave a non-blocking note as it is, as ID=REASON (repeatable)
    #[arg(long, value_name = "ID=REASON")]
    pub accept: Vec<String>,
    /// Tell the critic how a finding was fixed, as ID=HOW (repeatable)
    #[arg(long, value_name = "ID=HOW")]
    pub fixed: Vec<String>,
    /// Print the prompt for a manual or native Rubber Duck review, and call no model
    #[arg(long, conflicts_with_all = ["reply", "skip"])]
    pub packet: bool,
    /// Who gave the reply to the packet [default: manual-critic-packet]
    #[arg(long, value_enum, requires = "reply")]
    pub route: Option<Route>,
    /// Review nothing, for this reason: 0 rounds and no receipt
    #[arg(long, value_name = "REASON", conflicts_with = "reply")]
    pub skip: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Route {
    NativeRubberDuck,
    FallbackCustomAgent,
    FallbackSubagent,
    FallbackSeparateModel,
    ManualCriticPacket,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Checkpoint {
    Plan,
    MidImplementation,
    Tests,
    RetryAfterFailure,
    HardToReverseDecision,
    PostChange,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Depth {
    Quick,
    #[default]
    Standard,
    Deep,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, ValueEnum, Serialize, Deserialize, JsonSchema,
)]
pub enum Lane {
    #[value(name = "general-critic", alias = "general")]
    #[serde(rename = "general-critic")]
    General,
    #[value(name = "architecture-critic", alias = "architecture")]
    #[serde(rename = "architecture-critic")]
    Architecture,
    #[value(name = "implementation-critic", alias = "implementation")]
    #[serde(rename = "implementation-critic")]
    Implementation,
    #[value(name = "security-critic", alias = "security")]
    #[serde(rename = "security-critic")]
    Security,
    #[value(name = "test-critic", alias = "test")]
    #[serde(rename = "test-critic")]
    Test,
}

pub(super) fn is_prose(path: &str) -> bool {
    let name = crate::base::paths::file_name(path);
    crate::model::path_kind::is_prose(name) || name.ends_with(".txt")
}

impl Request {
    pub(super) fn checkpoint(&self) -> Checkpoint {
        let is_plan = (self.plan.is_some() || !self.files.is_empty())
            && self.files.iter().all(|file| is_prose(&file.to_string_lossy()));
        self.checkpoint.unwrap_or(if is_plan { Checkpoint::Plan } else { Checkpoint::PostChange })
    }

    pub(super) fn lanes(&self) -> Vec<Lane> {
        let mut lanes = if self.lanes.is_empty() { vec![Lane::General] } else { self.lanes.clone() };
        lanes.sort();
        lanes.dedup();
        lanes
    }
}

impl Checkpoint {
    pub(super) fn brief(self) -> &'static str {
        match self {
            Checkpoint::Plan => "Nothing is built yet. Would following this plan reach the goal?",
            Checkpoint::MidImplementation => "The work is unfinished by design. Is it heading the right way?",
            Checkpoint::Tests => "Would these tests fail if the behaviour were wrong?",
            Checkpoint::RetryAfterFailure => "An earlier attempt failed. Does this one deal with the cause?",
            Checkpoint::HardToReverseDecision => "This will be costly to undo. What would make it a mistake?",
            Checkpoint::PostChange => "The work is said to be finished. Is it?",
        }
    }
}

impl Depth {
    pub(super) fn brief(self) -> &'static str {
        match self {
            Depth::Quick => "Read once, and report at most the five findings that matter most.",
            Depth::Standard => "Read all of it with care, and follow up what looks doubtful.",
            Depth::Deep => "Trace every path, its callers and its failures, and challenge each assumption.",
        }
    }
}

impl Lane {
    pub(super) fn brief(self) -> &'static str {
        match self {
            Lane::General => "Consider anything that keeps the work from its goal.",
            Lane::Architecture => {
                "Concentrate on boundaries, coupling, data flow and the cost of later change."
            }
            Lane::Implementation => "Concentrate on logic, edge cases, error handling and concurrency.",
            Lane::Security => "Concentrate on untrusted input, access control, secrets and unsafe defaults.",
            Lane::Test => "Concentrate on what is untested, and on tests that cannot fail.",
        }
    }
}
