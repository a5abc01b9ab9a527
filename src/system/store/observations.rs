//! What the latest runs of `prove` saw in this work tree.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::facts::prove::Observations;
use crate::system::git::Place;
use crate::system::state;

/// Enough to survive a stash, or a look at another branch.
const MOST_KEPT: usize = 5;

#[derive(Default, Serialize, Deserialize)]
struct Kept {
    newest_first: Vec<Observations>,
}

fn file(place: &Place) -> PathBuf {
    place.state_dir().join("prove.json")
}

/// Newest first.
pub fn load(place: &Place, warnings: &mut Vec<String>) -> Vec<Observations> {
    state::load::<Kept>(&file(place), warnings).newest_first
}

pub fn record(place: &Place, seen: Observations, warnings: &mut Vec<String>) {
    state::update(&file(place), warnings, |Kept { newest_first }| {
        newest_first.insert(0, seen);
        newest_first.truncate(MOST_KEPT);
    });
}
