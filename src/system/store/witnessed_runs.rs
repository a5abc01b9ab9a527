//! The latest passing runs of one conversation, with their test names, which are too many for its memory.

use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::facts::evidence::Run;
use crate::system::state;

const MOST_KEPT: usize = 8;

#[derive(Default, Serialize, Deserialize)]
struct Stored {
    /// Each with its moment in the conversation, oldest first.
    runs: Vec<(u64, Run)>,
}

/// Those from before `last_edit` are of no more use. The caller holds the conversation's lock.
pub fn add(file: &Path, at: u64, run: Run, last_edit: u64) -> Result<()> {
    let Stored { mut runs } = state::load(file, &mut Vec::new());
    runs.retain(|(earlier, other)| *earlier > last_edit && other.command != run.command);
    runs.push((at, run));
    runs.drain(..runs.len().saturating_sub(MOST_KEPT));
    state::save(file, &Stored { runs })
}

pub fn since(file: &Path, last_edit: u64) -> Vec<Run> {
    let Stored { runs } = state::load(file, &mut Vec::new());
    runs.into_iter().filter(|(at, _)| *at > last_edit).map(|(_, run)| run).collect()
}
