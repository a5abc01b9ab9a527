//! Conversations, from each agent's own format to [`Event`]s.

mod ahead;
pub mod call;
mod event;
mod find;
pub mod formats;
pub mod json;
mod records;
pub mod speech;
pub mod tail;
#[cfg(test)]
mod tests;
mod timeline;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result};

pub use ahead::read_ahead;
pub use event::{Event, ToolCall, ToolKind};
pub use find::{latest, of_this_shell};
use formats::Reader;

/// What a file turned out to hold.
pub enum Source {
    /// Its events went to the callback. `notes` say what could not be read.
    Conversation { id: Option<String>, notes: Vec<String> },
    /// Text without speakers.
    Text(String),
}

/// Streams the conversation at `path`, or on stdin for `-`.
pub fn read(path: &Path, on_event: &mut dyn FnMut(Event)) -> Result<Source> {
    if path == Path::new("-") {
        return read_from(io::stdin().lock(), on_event).context("cannot review the standard input");
    }
    let failed = || format!("cannot review {}", path.display());
    read_from(File::open(path).with_context(failed)?, on_event).with_context(failed)
}

pub fn read_from(input: impl Read, on_event: &mut dyn FnMut(Event)) -> Result<Source> {
    let mut reader = Reader::new(on_event);
    let skipped = match records::split(input, &mut |record| reader.take(record))? {
        records::Input::Text(text) => return Ok(Source::Text(text)),
        records::Input::Records { skipped } => skipped,
    };
    reader.finish(skipped).context(
        "it is JSON, but in no conversation format that is understood; give a transcript of Claude Code, \
         Codex, Gemini CLI, Copilot CLI or Cursor, an export of OpenCode or Hermes, or one event a line",
    )
}
