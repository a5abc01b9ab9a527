//! OpenCode's exports: messages made of parts.

use serde_json::Value;

use crate::base::json::Fields;
use crate::facts::agents::descriptor::{Format, Translator};
use crate::facts::transcript::call::{CallResult, Request};
use crate::facts::transcript::records::Record;
use crate::facts::transcript::timeline::Timeline;
use crate::model::event::FEEDBACK_TAG;

pub const FORMAT: Format = Format {
    is_own: |record| record.parts.is_array() && record.info["role"].is_string(),
    translator: || Box::new(Reader),
};

struct Reader;

impl Translator for Reader {
    fn take(&mut self, record: Record, timeline: &mut Timeline) {
        if record.info["role"] == "user" {
            return timeline.user(&prompt(&record.parts));
        }
        for part in record.parts.items() {
            match part.str("type") {
                "text" if record.info["summary"] != true && part["synthetic"] != true => {
                    timeline.assistant(part.str("text"));
                }
                "tool" => timeline
                    .call(Request::new(part.str("tool"), &part["state"]["input"]), result(&part["state"])),
                _ => {}
            }
        }
    }
}

/// The typed parts of a user's message.
pub fn prompt(parts: &Value) -> String {
    let is_typed =
        |part: &&Value| part["type"] == "text" && part["synthetic"] != true && part["ignored"] != true;
    let texts: Vec<_> = parts.items().iter().filter(is_typed).map(|part| part.str("text")).collect();
    let text = texts.join("\n");
    // `opencode run` quotes its argument, which would make the whole prompt read as a quotation.
    let quoted = text.trim_end().strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    match quoted.filter(|inner| !inner.replace("\\\"", "").contains('"')) {
        Some(inner) => inner.replace("\\\"", "\""),
        None => text,
    }
}

/// Reads a tool part's state, or what `tool.execute.after` is given.
pub fn result(state: &Value) -> CallResult {
    if let Some(error) = state["error"].as_str() {
        // A command that ran and failed is `completed`, so this one was stopped before it started.
        return CallResult {
            failed: true,
            denied: !error.contains("aborted"),
            ..CallResult::of(error, None)
        };
    }
    let Some(output) = state["output"].as_str() else { return CallResult::default() };
    let own_output = output.split(&format!("\n{FEEDBACK_TAG}")).next().unwrap_or(output);
    CallResult::of(own_output, state["metadata"]["exit"].exit_code())
}
