//! Conversations, from each agent's own format to [`Event`]s.

pub mod call;
pub mod formats;
mod records;
pub mod speech;
mod timeline;

use std::io::Read;

use anyhow::{Context, Result};

use formats::Reader;

use crate::model::Event;

/// What a file turned out to hold.
pub enum Source {
    /// Its events went to the callback. `notes` say what could not be read.
    Conversation { id: Option<String>, notes: Vec<String> },
    /// Text without speakers.
    Text(String),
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
