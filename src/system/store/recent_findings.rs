//! The latest findings of this work tree, so that `allow` can find an id that only `git commit -a` or a hook saw.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::model::{Finding, Report};
use crate::system::git::Place;
use crate::system::state;

const MAX_KEPT: usize = 500;

#[derive(Default, Serialize, Deserialize)]
struct Recent {
    findings: Vec<Finding>,
    /// All that the last run to be blocked had.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    last_blocked: Vec<Finding>,
}

fn file(place: &Place) -> PathBuf {
    place.state_dir().join("findings.json")
}

pub fn findings(place: &Place) -> Vec<Finding> {
    state::load::<Recent>(&file(place), &mut Vec::new()).findings
}

pub fn of_last_blocked_run(place: &Place) -> Vec<Finding> {
    state::load::<Recent>(&file(place), &mut Vec::new()).last_blocked
}

pub fn remember(place: &Place, report: &mut Report) {
    let is_blocked = report.has_blockers();
    let Report { findings, notes, .. } = report;
    if findings.is_empty() {
        return;
    }
    state::update(&file(place), notes, |recent: &mut Recent| {
        let latest = &findings[..findings.len().min(MAX_KEPT)];
        recent.findings.retain(|old| latest.iter().all(|new| new.id != old.id));
        recent.findings.splice(..0, latest.iter().cloned());
        recent.findings.truncate(MAX_KEPT);
        if is_blocked {
            recent.last_blocked.clone_from(findings);
        }
    });
}
