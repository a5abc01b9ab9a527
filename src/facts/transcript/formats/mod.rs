//! One translator for each agent's records. The first record that only one of them writes picks it.

pub mod claude;
pub mod codex;
pub mod copilot;
pub mod gemini;
pub mod hermes;
pub mod opencode;

use serde_json::Value;

use super::Source;
use super::records::Record;
use super::timeline::Timeline;
use crate::base::json::Fields;
use crate::base::text;
use crate::model::{Event, ToolCall};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Format {
    /// Cursor's too.
    Claude,
    Codex,
    Copilot,
    Gemini,
    Hermes,
    OpenCode,
    /// Our own: one event a line.
    Events,
}

impl Format {
    fn of(record: &Record) -> Option<Self> {
        let has_message = !record.message["content"].is_null();
        Some(match (record.kind(), record.role()) {
            ("user" | "assistant", _) | ("", "user" | "assistant") if has_message => Format::Claude,
            ("session_meta" | "response_item" | "event_msg", _) if record.payload.is_object() => {
                Format::Codex
            }
            ("thread.started" | "item.completed", _) | ("message", "user") => Format::Codex,
            ("session.start" | "user.message" | "assistant.message" | "tool.execution_start", _) => {
                Format::Copilot
            }
            ("user" | "gemini", _) if !record.content.is_null() => Format::Gemini,
            _ if record.project_hash.is_string() => Format::Gemini,
            _ if record.parts.is_array() && record.info["role"].is_string() => Format::OpenCode,
            (_, "user" | "assistant") if record.text.is_string() => Format::Events,
            (_, "tool") if record.name.is_string() && record.tool_call_id.is_null() => Format::Events,
            ("", "user" | "assistant") if !record.content.is_null() || record.tool_calls.is_array() => {
                Format::Hermes
            }
            _ => return None,
        })
    }
}

pub struct Reader<'a> {
    timeline: Timeline<'a>,
    format: Option<Format>,
    id: Option<String>,
    claude: claude::Reader,
    codex: codex::Reader,
    gemini: gemini::Reader,
    hermes: hermes::Reader,
}

impl<'a> Reader<'a> {
    pub fn new(on_event: &'a mut dyn FnMut(Event)) -> Self {
        Reader {
            timeline: Timeline::new(on_event),
            format: None,
            id: None,
            claude: claude::Reader::default(),
            codex: codex::Reader::default(),
            gemini: gemini::Reader::default(),
            hermes: hermes::Reader::default(),
        }
    }

    pub fn take(&mut self, record: Record) {
        let timeline = &mut self.timeline;
        timeline.started_in(&record.cwd);
        if self.format.is_none() {
            timeline.started_in(&record.info["directory"]);
            self.format = Format::of(&record);
        }
        if self.id.is_none() {
            let Record { camel_session_id, session_id, payload, data, info, .. } = &record;
            let meta = if record.kind() == "session_meta" { payload } else { info };
            let places = [camel_session_id, session_id, &data["sessionId"], &meta["id"]];
            self.id = places.into_iter().find_map(Value::as_str).map(str::to_owned);
        }
        match self.format {
            Some(Format::Claude) => self.claude.take(&record, timeline),
            Some(Format::Codex) => self.codex.take(record, timeline),
            Some(Format::Copilot) => copilot::take(&record, timeline),
            Some(Format::Gemini) => self.gemini.take(record, timeline),
            Some(Format::Hermes) => self.hermes.take(&record, timeline),
            Some(Format::OpenCode) => opencode::take(&record, timeline),
            Some(Format::Events) => take_event(&record, timeline),
            None => {}
        }
    }

    /// Nothing if no record was understood.
    pub fn finish(mut self, skipped: usize) -> Option<Source> {
        self.codex.flush(&mut self.timeline);
        self.gemini.flush(&mut self.timeline);
        self.timeline.flush();
        let mut notes = Vec::from_iter((self.hermes.left_out > 0).then(|| {
            let messages = text::count(self.hermes.left_out, "message");
            format!("read the export's first session and left out {messages} of others; export one with --session-id")
        }));
        if skipped > 0 {
            notes.push(format!("skipped {} as torn, damaged or too long", text::count(skipped, "record")));
        }
        self.format.map(|_| Source::Conversation { id: self.id, notes })
    }
}

fn take_event(record: &Record, timeline: &mut Timeline) {
    let string = |value: &Value| value.as_str().map(str::to_owned);
    let said = if record.text.is_null() { &record.content } else { &record.text };
    match record.role() {
        "user" => timeline.user(&said.text()),
        "assistant" => timeline.assistant(&said.text()),
        "tool" => timeline.push(Event::Tool(ToolCall {
            name: string(&record.name).unwrap_or_default(),
            command: string(&record.command),
            folder: String::new(),
            path: string(&record.path),
            content: string(said),
            output: string(&record.output),
            exit_code: record.exit_code.exit_code(),
            denied: record.denied == true,
        })),
        _ => {}
    }
}
