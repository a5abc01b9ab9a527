//! Codex's rollouts. Most things are logged twice: as a model's item and as an event.

use serde_json::{Value, json};

use crate::base::json::Fields;
use crate::facts::agents::descriptor::{Format, Translator};
use crate::facts::transcript::call::{self, CallResult, Request, code_after, word_after};
use crate::facts::transcript::records::Record;
use crate::facts::transcript::timeline::Timeline;

pub const FORMAT: Format = Format {
    is_own: |record| match record.kind() {
        "session_meta" | "response_item" | "event_msg" => record.payload.is_object(),
        "thread.started" | "item.completed" => true,
        "message" => record.role() == "user",
        _ => false,
    },
    translator: || Box::new(Reader::default()),
};

#[derive(Default)]
struct Reader {
    /// Events hold only what was typed, so once one is seen the model's copies are passed over.
    has_prompt_events: bool,
    /// The model's copies of user messages, in case no event follows.
    held_prompts: Vec<String>,
    /// The latest message, if nothing has happened since.
    last_said: String,
    /// Between turns, Codex logs the commands that it kills.
    is_between_turns: bool,
}

impl Translator for Reader {
    fn take(&mut self, record: Record, timeline: &mut Timeline) {
        match record.kind() {
            "session_meta" => timeline.started_in(&record.payload["cwd"]),
            "event_msg" => self.event(&record.payload, timeline),
            "response_item" => self.model_item(&record.payload, timeline),
            // The output of `codex exec --json`.
            "item.completed" => self.event(&record.item, timeline),
            // The first releases wrote the model's items bare.
            "message" | "function_call" | "function_call_output" => {
                let Record { kind, role, content, name, arguments, call_id, output, .. } = record;
                let item = json!({"type": kind, "role": role, "content": content, "name": name,
                    "arguments": arguments, "call_id": call_id, "output": output});
                self.model_item(&item, timeline);
            }
            _ => {}
        }
    }

    fn finish(&mut self, timeline: &mut Timeline) -> Option<String> {
        self.flush(timeline);
        None
    }
}

impl Reader {
    fn flush(&mut self, timeline: &mut Timeline) {
        self.held_prompts.drain(..).for_each(|prompt| timeline.user(&prompt));
    }

    fn event(&mut self, event: &Value, timeline: &mut Timeline) {
        let said = || event.any(&["message", "text", "content"]).text();
        match event.str("type") {
            "item_completed" => self.event(&event["item"], timeline),
            "task_started" => self.is_between_turns = false,
            "task_complete" | "turn_aborted" => self.is_between_turns = true,
            "UserMessage" | "user_message" => {
                self.has_prompt_events = true;
                self.is_between_turns = false;
                self.held_prompts.clear();
                if self.is_new(&said()) {
                    timeline.user(&said());
                }
            }
            "AgentMessage" | "agent_message" => self.assistant(&said(), timeline),
            "CommandExecution" | "command_execution" | "exec_command_end" => {
                let Some(command) = call::command_line(&event["command"]) else { return };
                if event["source"] != "user_shell" && !self.is_between_turns {
                    self.finished(event, Request::of(vec![call::shell(&command)]), timeline);
                }
            }
            "FileChange" | "file_change" | "patch_apply_end" => {
                self.finished(event, changed_files(&event["changes"]), timeline);
            }
            "McpToolCall" | "mcp_tool_call" => {
                let name = format!("mcp__{}__{}", event.str("server"), event.str("tool"));
                self.finished(event, Request::new(&name, &event["arguments"]), timeline);
            }
            _ => {}
        }
    }

    fn finished(&mut self, event: &Value, request: Request, timeline: &mut Timeline) {
        let output = event.any(&["aggregated_output", "stdout"]).text();
        let outcome = CallResult {
            denied: event["status"] == "declined",
            failed: event["status"] == "failed" || event["success"] == false,
            ..CallResult::of(output, event["exit_code"].exit_code())
        };
        self.last_said.clear();
        match event.any(&["call_id", "id"]).as_str().filter(|id| timeline.is_open(id)) {
            Some(id) => timeline.close(id, outcome),
            None => timeline.call(request, outcome),
        }
    }

    fn model_item(&mut self, item: &Value, timeline: &mut Timeline) {
        match (item.str("type"), item.str("role")) {
            ("message", "user") if !self.has_prompt_events => {
                self.held_prompts.push(item["content"].text().into_owned());
                self.last_said.clear();
            }
            ("message", "assistant") => self.assistant(&item["content"].text(), timeline),
            ("function_call" | "custom_tool_call" | "local_shell_call", _) => {
                self.flush(timeline);
                self.last_said.clear();
                let input = item.any(&["arguments", "input", "action"]);
                timeline
                    .open(item.str("call_id"), Request::new(item["name"].as_str().unwrap_or("shell"), input));
            }
            ("function_call_output" | "custom_tool_call_output", _)
                if timeline.is_open(item.str("call_id")) =>
            {
                // In code mode `exec` runs a script, and each tool that the script called has had its own event.
                timeline.drop_if_named(item.str("call_id"), "exec");
                timeline.close(item.str("call_id"), result(&item["output"]));
            }
            _ => {}
        }
    }

    fn assistant(&mut self, text: &str, timeline: &mut Timeline) {
        self.flush(timeline);
        if self.is_new(text) {
            timeline.assistant(text);
        }
    }

    fn is_new(&mut self, text: &str) -> bool {
        let is_new = self.last_said != text;
        text.clone_into(&mut self.last_said);
        is_new
    }
}

fn changed_files(changes: &Value) -> Request {
    let added = |change: &Value| match change["type"].as_str() {
        Some("add") => change.str("content").to_owned(),
        _ => change
            .str("unified_diff")
            .split_inclusive('\n')
            .filter_map(|line| line.strip_prefix('+'))
            .collect(),
    };
    let by_path = changes.as_object().into_iter().flatten().map(|(path, change)| (path.as_str(), change));
    let listed = changes.items().iter().map(|change| (change.str("path"), change));
    Request::of(by_path.chain(listed).map(|(path, change)| call::patched_file(path, added(change))).collect())
}

/// Reads a tool's result as the model sees it: a few lines of status, then `Output:`.
pub fn result(result: &Value) -> CallResult {
    const STATUS_OPENINGS: [&str; 4] = ["Chunk ID: ", "Exit code: ", "Wall time", "Command: "];
    const REFUSALS: [&str; 4] =
        ["blocked by PreToolUse hook", "rejected by user", "aborted by user", "rejected: "];
    let wrapped = result.unquoted();
    if let Some(exit_code) = wrapped["metadata"]["exit_code"].exit_code() {
        return CallResult::of(wrapped.str("output"), Some(exit_code));
    }
    let text = if result["content"].is_string() { result["content"].text() } else { result.text() };
    let has_status = STATUS_OPENINGS.iter().any(|opening| text.starts_with(opening));
    let Some((status, output)) = text.split_once("\nOutput:").filter(|_| has_status) else {
        let head = &text[..text.floor_char_boundary(80)];
        let denied = REFUSALS.iter().any(|refusal| head.contains(refusal));
        let failed = head.starts_with("apply_patch verification failed");
        return CallResult { denied, failed, ..CallResult::of(text, None) };
    };
    let exit_code = code_after(status, "exited with code ").or_else(|| code_after(status, "Exit code: "));
    let job = word_after(status, "running with session ID ").map(str::to_owned);
    CallResult { job, ..CallResult::of(output.strip_prefix('\n').unwrap_or(output), exit_code) }
}

/// The exit code of a call, if this is the record of its end.
pub fn exit_code_in(record: &Value, call_id: &str) -> Option<i32> {
    let payload = &record["payload"];
    let item = if payload["item"].is_object() { &payload["item"] } else { payload };
    let is_the_call = item.any(&["call_id", "id"]) == call_id;
    item["exit_code"].exit_code().or_else(|| result(&item["output"]).exit_code).filter(|_| is_the_call)
}
