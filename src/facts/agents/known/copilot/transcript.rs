//! Copilot CLI's event log. Sub-agents share it: their tool calls count, their words do not.

use crate::base::json::Fields;
use crate::facts::agents::descriptor::{Format, Translator};
use crate::facts::transcript::call::{CallResult, Request, code_after, word_after};
use crate::facts::transcript::records::Record;
use crate::facts::transcript::timeline::Timeline;

pub const FORMAT: Format = Format {
    is_own: |record| {
        matches!(
            record.kind(),
            "session.start" | "user.message" | "assistant.message" | "tool.execution_start"
        )
    },
    translator: || Box::new(Reader),
};

struct Reader;

impl Translator for Reader {
    fn take(&mut self, record: Record, timeline: &mut Timeline) {
        let data = &record.data;
        let is_main_agent = record.agent_id.is_null() && data["parentToolCallId"].is_null();
        match record.kind() {
            "session.start" => timeline.started_in(data["context"].any(&["gitRoot", "cwd"])),
            "user.message" if is_main_agent && matches!(data.str("source"), "" | "user") => {
                timeline.user(data.str("content"));
            }
            "assistant.message" if is_main_agent => timeline.assistant(data.str("content")),
            "tool.execution_start" => {
                timeline.open(data.str("toolCallId"), Request::new(data.str("toolName"), &data["arguments"]));
            }
            "tool.execution_complete" => {
                let failed = data["success"] == false;
                let mut outcome =
                    result(if failed { data["error"].str("message") } else { data["result"].str("content") });
                outcome.exit_code = data["shellExecution"]["exitCode"].exit_code().or(outcome.exit_code);
                outcome.failed = failed;
                outcome.denied = matches!(data["error"].str("code"), "denied" | "rejected");
                timeline.close(data.str("toolCallId"), outcome);
            }
            _ => {}
        }
    }
}

/// Reads a tool's result, which for a command ends in a line such as `<shellId: 0 completed with exit code 3>`.
pub fn result(text: &str) -> CallResult {
    let is_status = |at: &usize| {
        let line = text[*at..].lines().next().unwrap_or_default();
        line.ends_with('>') && (line.contains("exit code ") || line.contains("still running"))
    };
    let line_starts =
        text.rmatch_indices("\n<").map(|(at, _)| at + 1).chain(text.starts_with('<').then_some(0));
    let Some(at) = line_starts.take(8).find(is_status) else { return CallResult::of(text, None) };
    let (output, status) = text.split_at(at);
    let exit_code = code_after(status, "exit code ");
    let job = word_after(status, "Id: ").filter(|_| exit_code.is_none()).map(str::to_owned);
    CallResult { job, ..CallResult::of(output, exit_code) }
}
