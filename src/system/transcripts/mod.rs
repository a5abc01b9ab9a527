//! Transcript files: finding them, and streaming them.

pub mod ahead;
pub mod find;
pub mod tail;
#[cfg(test)]
mod tests;

use std::fs::File;
use std::io;
use std::path::Path;

use anyhow::{Context, Result};

use crate::facts::agents::{Source, read_transcript};
use crate::model::Event;
pub use ahead::read_ahead;
pub use find::{latest, of_this_shell};

/// Streams the conversation at `path`, or on stdin for `-`.
pub fn read(path: &Path, on_event: &mut dyn FnMut(Event)) -> Result<Source> {
    if path == Path::new("-") {
        return read_transcript(io::stdin().lock(), on_event).context("cannot review the standard input");
    }
    let failed = || format!("cannot review {}", path.display());
    read_transcript(File::open(path).with_context(failed)?, on_event).with_context(failed)
}
