//! Hermes's exports, whose messages follow OpenAI's chat format.

use serde_json::Value;

use crate::base::json::Fields;
use crate::base::text;
use crate::facts::agents::descriptor::{Format, Translator};
use crate::facts::transcript::call::{self, CallResult, Request};
use crate::facts::transcript::records::Record;
use crate::facts::transcript::timeline::Timeline;

pub const FORMAT: Format = Format {
    is_own: |record| {
        let is_message = matches!((record.kind(), record.role()), ("", "user" | "assistant"));
        is_message && !record.text.is_string() && (!record.content.is_null() || record.tool_calls.is_array())
    },
    translator: || Box::new(Reader::default()),
};

#[derive(Default)]
struct Reader {
    /// An export may hold many sessions. One's prohibitions must not bind the next, so the first is read.
    session: Option<Value>,
    left_out: usize,
}

impl Translator for Reader {
    fn take(&mut self, record: Record, timeline: &mut Timeline) {
        if record.role.is_null() {
            return;
        }
        if *self.session.get_or_insert_with(|| record.session_id.clone()) != record.session_id {
            self.left_out += 1;
            return;
        }
        let text = record.content.text();
        match record.role() {
            "user" => timeline.user(&text),
            "assistant" if text.starts_with("[CONTEXT COMPACTION") => {}
            "assistant" => timeline.assistant(&text),
            "tool" => timeline.close(&record.tool_call_id.text(), result(&record.content)),
            _ => {}
        }
        for call in record.tool_calls.items() {
            let function = &call["function"];
            timeline.open(call.str("id"), Request::new(function.str("name"), &function["arguments"]));
        }
    }

    fn finish(&mut self, _: &mut Timeline) -> Option<String> {
        let messages = text::count(self.left_out, "message");
        (self.left_out > 0).then(|| format!("read the export's first session and left out {messages} of others; export one with --session-id"))
    }
}

/// Reads a tool's result, a JSON object in a string.
pub fn result(result: &Value) -> CallResult {
    let fields = result.unquoted();
    let failed = !fields.str("error").is_empty() || fields["success"] == false;
    let is_detached = fields.str("output").starts_with("Background process started");
    let output =
        fields.any(&["output", "output_preview", "error"]).as_str().map_or_else(|| result.text(), Into::into);
    let exit_code = fields["exit_code"].exit_code().filter(|_| !is_detached);
    CallResult {
        failed,
        denied: (failed && exit_code.is_none() && fields["output"].is_null())
            || fields["status"] == "blocked",
        job: is_detached.then(|| call::job_id(&fields["session_id"])),
        ..CallResult::of(output, exit_code)
    }
}
