//! Reads a conversation in any agent's format. The first record that only one format has decides which.

use std::io::Read;

use anyhow::{Context, Result};
use serde_json::Value;

use super::Agent;
use super::descriptor::{Format, Translator};
use crate::base::decode;
use crate::base::json::Fields;
use crate::base::text;
use crate::facts::transcript::call;
use crate::facts::transcript::records::{self, Record};
use crate::facts::transcript::timeline::Timeline;
use crate::model::event::Details;
use crate::model::{Event, ToolCall};

/// What a file turned out to hold.
pub enum Source {
    /// Its events went to the callback. `notes` say what could not be read.
    Conversation { id: Option<String>, notes: Vec<String> },
    /// Text without speakers.
    Text { text: String, notes: Vec<String> },
}

pub fn read_transcript(input: impl Read, on_event: &mut dyn FnMut(Event)) -> Result<Source> {
    let mut reader = Reader { timeline: Timeline::new(on_event), translator: None, id: None };
    let skipped = match records::split(input, &mut |record| reader.take(record))? {
        records::Input::Text(bytes) => {
            let mut notes = Vec::new();
            return Ok(Source::Text { text: decode::handwritten("the text", &bytes, &mut notes)?, notes });
        }
        records::Input::Records { skipped } => skipped,
    };
    reader.finish(skipped).context(
        "it is JSON, but in no conversation format that is understood; give a transcript of Claude Code, \
         Codex, Gemini CLI, Copilot CLI or Cursor, an export of OpenCode or Hermes, or one event a line",
    )
}

struct Reader<'a> {
    timeline: Timeline<'a>,
    translator: Option<Box<dyn Translator>>,
    id: Option<String>,
}

impl Reader<'_> {
    fn take(&mut self, record: Record) {
        self.timeline.started_in(&record.cwd);
        if self.translator.is_none() {
            self.timeline.started_in(&record.info["directory"]);
            let mut formats = Agent::all().filter_map(|agent| agent.0.format.as_ref()).chain([&OWN_FORMAT]);
            self.translator =
                formats.find(|format| (format.is_own)(&record)).map(|format| (format.translator)());
        }
        if self.id.is_none() {
            self.id = record.conversation_id().map(str::to_owned);
        }
        if let Some(translator) = &mut self.translator {
            translator.take(record, &mut self.timeline);
        }
    }

    /// Nothing if no record was understood.
    fn finish(mut self, skipped: usize) -> Option<Source> {
        let mut notes = Vec::from_iter(self.translator?.finish(&mut self.timeline));
        self.timeline.flush();
        if skipped > 0 {
            notes.push(format!("skipped {} as torn, damaged or too long", text::count(skipped, "record")));
        }
        Some(Source::Conversation { id: self.id, notes })
    }
}

/// One event a line.
static OWN_FORMAT: Format = Format {
    is_own: |record| match record.role() {
        "user" | "assistant" => record.text.is_string(),
        "tool" => record.name.is_string() && record.tool_call_id.is_null(),
        _ => false,
    },
    translator: || Box::new(Events),
};

struct Events;

impl Translator for Events {
    fn take(&mut self, record: Record, timeline: &mut Timeline) {
        let string = |value: &Value| value.as_str().map(str::to_owned);
        let said = if record.text.is_null() { &record.content } else { &record.text };
        match record.role() {
            "user" => timeline.user(&said.text()),
            "assistant" => timeline.assistant(&said.text()),
            "tool" => timeline.push(Event::Tool(ToolCall {
                name: string(&record.name).unwrap_or_default(),
                command: string(&record.command),
                folder: string(&record.folder).unwrap_or_default(),
                path: string(&record.path),
                content: string(said),
                output: string(&record.output),
                exit_code: record.exit_code.exit_code(),
                denied: record.denied == true,
                details: Details {
                    is_running: call::says_running(&record.output.text()),
                    ..Details::default()
                },
            })),
            _ => {}
        }
    }
}
