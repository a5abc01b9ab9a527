//! Claude Code's transcripts, and Cursor's, which have the same blocks but no results.

use crate::base::json::Fields;
use crate::facts::agents::descriptor::{Format, Translator};
use crate::facts::transcript::call::{CallResult, Request, code_after, says_running, word_after};
use crate::facts::transcript::records::Record;
use crate::facts::transcript::speech;
use crate::facts::transcript::timeline::Timeline;
use crate::model::Event;

pub const FORMAT: Format = Format {
    is_own: |record| {
        let is_message =
            matches!((record.kind(), record.role()), ("user" | "assistant", _) | ("", "user" | "assistant"));
        is_message && !record.message["content"].is_null()
    },
    translator: || Box::new(Reader::default()),
};

#[derive(Default)]
struct Reader {
    /// Whether the file is a sub-agent's own, going by its first message.
    is_sidechain: Option<bool>,
}

impl Translator for Reader {
    fn take(&mut self, record: Record, timeline: &mut Timeline) {
        let speaker = if record.kind.is_null() { record.role() } else { record.kind() };
        if speaker == "attachment" && record.attachment["type"] == "queued_command" {
            // Typed while the agent was working.
            return timeline.user(&record.attachment["prompt"].text());
        }
        if !matches!(speaker, "user" | "assistant") {
            return;
        }
        let is_sidechain = record.is_sidechain == true;
        let is_spoken = is_sidechain == *self.is_sidechain.get_or_insert(is_sidechain)
            && [&record.is_meta, &record.is_compact_summary, &record.is_api_error]
                .iter()
                .all(|flag| **flag != true);
        let content = &record.message["content"];
        if is_spoken && speaker == "assistant" {
            timeline.assistant(&content.text());
        }
        for block in content.items() {
            match (block.str("type"), record.kind.is_null()) {
                ("tool_use", true) => {
                    timeline.call(Request::new(block.str("name"), &block["input"]), CallResult::default())
                }
                ("tool_use", false) => {
                    timeline.open(block.str("id"), Request::new(block.str("name"), &block["input"]))
                }
                ("tool_result", _) => {
                    let mut outcome = result(&block["content"].text(), block["is_error"] == true);
                    outcome.denied |= !record.denial.is_null();
                    timeline.close(block.str("tool_use_id"), outcome);
                }
                _ => {}
            }
        }
        if is_spoken && speaker == "user" {
            timeline.user(&content.text());
        }
    }
}

/// Reads a tool's result as the model sees it.
pub fn result(text: &str, is_error: bool) -> CallResult {
    const REFUSALS: [&str; 8] = [
        "The user doesn't want to",
        "PreToolUse:",
        "Hook PreToolUse",
        "Permission ",
        "<tool_use_error>",
        "This command requires approval",
        "Claude requested permissions",
        "[Request interrupted",
    ];
    let text = text.strip_prefix("Error: ").filter(|rest| rest.starts_with("Exit code ")).unwrap_or(text);
    if is_error && text.starts_with("Exit code ") {
        let (status, output) = text.split_once('\n').unwrap_or((text, ""));
        return CallResult::of(output, code_after(status, "Exit code "));
    }
    let head = &text[..text.floor_char_boundary(400)];
    if is_error {
        let denied = REFUSALS.iter().any(|refusal| head.starts_with(refusal));
        let reply = text.split_once("the user said:\n").filter(|_| head.starts_with(REFUSALS[0]));
        let typed =
            reply.and_then(|(_, words)| speech::typed(words)).filter(|words| !words.starts_with("The user "));
        let exchange = Vec::from_iter(typed.map(|text| Event::User { text }));
        // Older releases give a failed command's output without its code.
        return CallResult { denied, failed: true, exchange, ..CallResult::of(text, Some(1)) };
    }
    let is_monitor = head.starts_with("Monitor started");
    let is_running = is_monitor || says_running(text);
    let job = word_after(head, if is_monitor { "(task " } else { "ID: " }).filter(|_| is_running);
    let is_poll = head.starts_with('<') && head.contains("<status>");
    let exit_code = if is_poll || is_running { code_after(head, "<exit_code>") } else { Some(0) };
    let saved = head.split_once("Full output saved to: ").filter(|_| head.starts_with("<persisted-output>"));
    CallResult {
        job: job.map(str::to_owned),
        is_running,
        output_file: saved.and_then(|(_, rest)| rest.lines().next()).map(str::to_owned),
        ..CallResult::of(text, exit_code)
    }
}
