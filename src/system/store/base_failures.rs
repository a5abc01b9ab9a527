//! What `qa` has seen fail on commits themselves, without any change.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::facts::evidence::FailureSet;
use crate::system::git::Place;
use crate::system::state;

const MOST_SETS: usize = 64;
const MOST_COMMITS: usize = 200;

#[derive(Serialize, Deserialize)]
pub struct Sighting {
    pub failures: FailureSet,
    /// Oldest first.
    pub commits: Vec<String>,
    /// When the oldest of them was committed, which bounds the search for one.
    pub since: i64,
}

#[derive(Default, Serialize, Deserialize)]
struct Sightings {
    /// Newest first.
    sightings: Vec<Sighting>,
}

fn file(place: &Place) -> PathBuf {
    place.shared_state_dir().join("base-failures.json")
}

pub fn load(place: &Place, warnings: &mut Vec<String>) -> Vec<Sighting> {
    state::load::<Sightings>(&file(place), warnings).sightings
}

/// The latest run of a command on a commit counts. The commit comes with its time.
pub fn note(place: &Place, (commit, at): (&str, i64), failures: FailureSet, warnings: &mut Vec<String>) {
    state::update(&file(place), warnings, |Sightings { sightings }| {
        for earlier in sightings.iter_mut().filter(|it| it.failures.is_for(&failures.command)) {
            earlier.commits.retain(|id| id != commit);
        }
        let same = sightings.iter().position(|it| it.failures == failures);
        let (mut commits, since) = match same.map(|place| sightings.remove(place)) {
            Some(Sighting { commits, since, .. }) => (commits, since.min(at)),
            None => (Vec::new(), at),
        };
        commits.push(commit.to_owned());
        // The oldest is the likeliest to outlast a rebase.
        if commits.len() > MOST_COMMITS {
            commits.remove(1);
        }
        sightings.retain(|it| !it.commits.is_empty());
        sightings.insert(0, Sighting { failures, commits, since });
        sightings.truncate(MOST_SETS);
    });
}
