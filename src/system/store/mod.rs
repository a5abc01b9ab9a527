//! What the gate keeps between runs.

pub mod base_failures;
pub mod checkpoints;
pub mod evidence;
pub mod ignored_warnings;
pub mod log;
pub mod observations;
pub mod policy_stamp;
pub mod receipts;
pub mod recent_findings;
pub mod unmet_requirements;
pub mod witnessed_runs;
