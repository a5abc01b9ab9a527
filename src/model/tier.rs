//! How bad a finding is.

use serde::{Deserialize, Serialize};

/// Only `Extreme` blocks by default.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, clap::ValueEnum,
)]
#[serde(rename_all = "UPPERCASE")]
pub enum Tier {
    Medium,
    High,
    Extreme,
}

impl Tier {
    pub const WORST_FIRST: [Tier; 3] = [Tier::Extreme, Tier::High, Tier::Medium];

    pub fn name(self) -> &'static str {
        match self {
            Tier::Extreme => "EXTREME",
            Tier::High => "HIGH",
            Tier::Medium => "MEDIUM",
        }
    }
}
