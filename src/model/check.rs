//! The groups into which rules fall.

use serde::{Deserialize, Serialize};

/// A group of rules that `--only`, `--skip` and the config switch together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Check {
    Lock,
    Evidence,
    Diff,
    Phrases,
    Transcript,
    Review,
    Prove,
}

impl Check {
    pub const ALL: [Check; 7] = [
        Check::Lock,
        Check::Evidence,
        Check::Diff,
        Check::Phrases,
        Check::Transcript,
        Check::Review,
        Check::Prove,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Check::Lock => "lock",
            Check::Evidence => "evidence",
            Check::Diff => "diff",
            Check::Phrases => "phrases",
            Check::Transcript => "transcript",
            Check::Review => "review",
            Check::Prove => "prove",
        }
    }
}
