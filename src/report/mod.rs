//! The outcome of a judging command, and the formats that show it.

use serde::Serialize;

use crate::finding::{Finding, Tier};
use crate::rules::Check;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
    Sarif,
    Github,
}

#[derive(Clone, Debug, Default)]
pub struct Report {
    /// Worst first.
    pub findings: Vec<Finding>,
    pub checks: Vec<CheckStatus>,
    /// The lowest tier that blocks; EXTREME if unset.
    pub fail_on: Option<Tier>,
    /// Things worth knowing that do not affect the verdict.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct CheckStatus {
    pub name: Check,
    pub status: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}
