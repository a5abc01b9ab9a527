//! The engine. Every entry point comes here: it gathers facts, calls the checks and fills a report.

mod changes;
pub mod ci;
mod comparison;
pub mod conversation;
pub mod evidence;
mod gate;
mod intent;
mod lock;
mod options;
mod policy;
pub mod prove;
pub mod push;
pub mod qa;
pub mod status;
mod submission;
mod survey;
mod waivers;

pub use gate::{diff_findings, judge};
pub use options::{Options, TurnSource};
pub use policy::Policy;
pub use submission::{Stage, Submission};

use crate::model::Report;
use crate::system::git::Place;
use crate::system::store::log::{self, Origin};
use crate::system::store::recent_findings;

/// The last step of every verdict: it is logged, and `allow` can find its ids.
pub fn conclude(report: &mut Report, place: Option<&Place>, origin: &Origin) {
    if let Some(place) = place.filter(|_| !report.ignores_waivers) {
        recent_findings::remember(place, report);
    }
    log::record(origin, report);
    if report.is_of_experiments_alone {
        report.notes.extend(log::record_run(origin, "prove", report.verdict()));
    }
}
