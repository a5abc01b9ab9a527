//! The commits that `--wip` let through untested or red, until a run shows that they are made good.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::model::Entry;
use crate::system::git::Place;
use crate::system::state;

const MOST_KEPT: usize = 20;

/// The hook runs before the commit has an id, and a rebase would change that anyway.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Checkpoint {
    pub parent: Option<String>,
    pub branch: Option<String>,
    /// Some of the code that it saved.
    pub files: BTreeMap<String, Option<Entry>>,
    /// For a few of those files, digests of lines that it added, which outlast a merge with other edits.
    pub lines: BTreeMap<String, Vec<String>>,
}

#[derive(Default, Serialize, Deserialize)]
struct Checkpoints {
    checkpoints: Vec<Checkpoint>,
}

fn file(place: &Place) -> PathBuf {
    place.shared_state_dir().join("checkpoints.json")
}

pub fn load(place: &Place, warnings: &mut Vec<String>) -> Vec<Checkpoint> {
    state::load::<Checkpoints>(&file(place), warnings).checkpoints
}

pub fn add(place: &Place, checkpoint: Checkpoint, warnings: &mut Vec<String>) {
    state::update(&file(place), warnings, |Checkpoints { checkpoints }| {
        checkpoints.retain(|earlier| *earlier != checkpoint);
        checkpoints.push(checkpoint);
        checkpoints.drain(..checkpoints.len().saturating_sub(MOST_KEPT));
    });
}

pub fn remove(place: &Place, settled: &[Checkpoint], warnings: &mut Vec<String>) {
    state::update(&file(place), warnings, |Checkpoints { checkpoints }| {
        checkpoints.retain(|checkpoint| !settled.contains(checkpoint));
    });
}
