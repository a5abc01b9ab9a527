//! Gemini CLI's chats. A message is written again each time it grows, and the last copy wins.
//!
//! `$patch` records are passed over: they shorten what the model sees, and do not change what happened.

use std::collections::VecDeque;

use crate::base::json::Fields;
use crate::facts::agents::descriptor::{Format, Translator};
use crate::facts::transcript::call::{CallResult, Request, code_after};
use crate::facts::transcript::records::Record;
use crate::facts::transcript::timeline::Timeline;

pub const FORMAT: Format = Format {
    is_own: |record| {
        (matches!(record.kind(), "user" | "gemini") && !record.content.is_null())
            || record.project_hash.is_string()
    },
    translator: || Box::new(Reader::default()),
};

/// How far back a new copy or a rewind can reach.
const MAX_HELD_MESSAGES: usize = 64;

#[derive(Default)]
struct Reader {
    held: VecDeque<Record>,
}

impl Translator for Reader {
    fn take(&mut self, record: Record, timeline: &mut Timeline) {
        let position =
            |id: &serde_json::Value| self.held.iter().rposition(|held| !id.is_null() && held.id == *id);
        if !record.rewind_to.is_null() {
            self.held.truncate(position(&record.rewind_to).unwrap_or(0));
        } else if let Some(at) = position(&record.id) {
            self.held[at] = record;
        } else if record.kind() == "gemini" || (record.kind() == "user" && !record.content.text().is_empty())
        {
            self.held.push_back(record);
        }
        let surplus = self.held.len().saturating_sub(MAX_HELD_MESSAGES);
        self.held.drain(..surplus).for_each(|message| translate(&message, timeline));
    }

    fn finish(&mut self, timeline: &mut Timeline) -> Option<String> {
        self.held.drain(..).for_each(|message| translate(&message, timeline));
        None
    }
}

fn translate(message: &Record, timeline: &mut Timeline) {
    if message.kind() == "user" {
        let typed =
            if message.display_content.is_null() { &message.content } else { &message.display_content };
        return timeline.user(&typed.text());
    }
    timeline.assistant(&message.content.text());
    for call in message.tool_calls.items() {
        let response = &call["result"][0]["functionResponse"]["response"];
        let text = response.any(&["output", "error"]).as_str().or(call["resultDisplay"].as_str());
        let mut outcome = text.map(result).unwrap_or_default();
        // A hook that objects to a result does not undo the call.
        outcome.failed =
            call["status"] == "error" && !text.is_some_and(|text| text.starts_with("Tool result blocked"));
        outcome.denied |= call["status"] == "cancelled"
            && !text.is_some_and(|text| text.contains("before it could complete"));
        timeline.call(Request::new(call.str("name"), &call["args"]), outcome);
    }
}

/// Reads a tool's result. A command's is `Output: …` and then lines of status, without `Exit Code` for 0.
pub fn result(text: &str) -> CallResult {
    const STATUS: [&str; 5] =
        ["Error: ", "Exit Code: ", "Signal: ", "Background PIDs: ", "Process Group PGID: "];
    const REFUSALS: [&str; 4] =
        ["Tool execution blocked", "Tool execution denied", "Tool execution for", "Command rejected"];
    let text = text.rsplit_once("<hook_context>").map_or(text, |(result, _)| result).trim();
    let text = text.trim_start_matches("<untrusted_context>").trim_end_matches("</untrusted_context>").trim();
    // Older releases start with the command and its folder.
    let older = || text.strip_prefix("Command: ")?.split_once("\nOutput: ").map(|(_, output)| output);
    let Some(mut output) = text.strip_prefix("Output: ").or_else(older) else {
        let denied = REFUSALS.iter().any(|refusal| text.starts_with(refusal));
        return CallResult { denied, ..CallResult::of(text, None) };
    };
    let mut exit_code = Some(0);
    for label in STATUS.iter().rev() {
        let Some((before, line)) = output.rsplit_once('\n').filter(|(_, line)| line.starts_with(label))
        else {
            continue;
        };
        match *label {
            // This may as well be the command's own last line.
            "Error: " if line != "Error: (none)" => break,
            "Exit Code: " => exit_code = code_after(line, label),
            "Signal: " if !matches!(line, "Signal: (none)" | "Signal: 0") => exit_code = None,
            _ => {}
        }
        output = before;
    }
    CallResult::of(output, exit_code)
}
