//! For each branch, the warnings that agents were given and stopped on all the same.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::model::survey::Ignored;
use crate::system::git::Place;
use crate::system::state;

const MOST_BRANCHES: usize = 20;
const MOST_PER_BRANCH: usize = 30;

#[derive(Default, Serialize, Deserialize)]
struct Stored {
    /// The latest first.
    branches: Vec<(Option<String>, Vec<Ignored>)>,
}

fn file(place: &Place) -> PathBuf {
    place.state_dir().join("ignored.json")
}

/// `None` if no agent's hooks have seen it stop on this branch.
pub fn of_branch(place: &Place) -> Option<Vec<Ignored>> {
    let stored: Stored = state::load(&file(place), &mut Vec::new());
    stored.branches.into_iter().find(|(branch, _)| *branch == place.branch()).map(|(_, ignored)| ignored)
}

pub fn add(place: &Place, mut new: Vec<Ignored>, warnings: &mut Vec<String>) {
    state::update(&file(place), warnings, |Stored { branches }| {
        let at = branches.iter().position(|(branch, _)| *branch == place.branch());
        let mut old = at.map(|at| branches.remove(at).1).unwrap_or_default();
        old.retain(|old| new.iter().all(|it| it.finding.id != old.finding.id));
        new.extend(old);
        new.truncate(MOST_PER_BRANCH);
        branches.insert(0, (place.branch(), new));
        branches.truncate(MOST_BRANCHES);
    });
}
