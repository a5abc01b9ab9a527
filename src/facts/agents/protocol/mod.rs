//! Each agent's hook protocol. Adapters only translate: payloads to a [`Hook`], and a [`Reply`] to JSON.

mod reply;
mod results;

use std::path::PathBuf;

use serde_json::Value;

use super::Agent;
use crate::base::json::Fields;
use crate::facts::transcript::call::{self, Outcome, Request};
use crate::facts::transcript::formats::opencode;
pub use reply::{Reply, Verdict};

/// One hook call.
pub struct Hook {
    /// Who is calling, which need not be the agent whose settings named the hook.
    pub caller: Agent,
    /// The event's name in the payload, if it has one.
    event: String,
    pub conversation: String,
    pub folder: Option<PathBuf>,
    /// Where the tool was asked to run, if not in `folder`.
    pub tool_folder: String,
    pub transcript: Option<PathBuf>,
    pub moment: Moment,
}

pub enum Moment {
    /// A user-role message, which may be injected text or our own feedback.
    Prompt(String),
    BeforeTool(Request),
    AfterTool(Request, Outcome),
    /// The agent's answer, where that comes apart from the stop.
    Answer(String),
    /// The agent wants to stop, with these last words if the payload has them.
    Stop(Option<String>),
    /// The turn is over, and there is no way to refuse that.
    End,
    /// A sub-agent will call under this conversation id.
    Spawn(String),
    Other,
}

impl Hook {
    pub fn parse(named: Agent, payload: &Value) -> Hook {
        // Cursor and Copilot also run the hooks in Claude Code's settings.
        let caller = match named {
            Agent::Claude if !payload.any(&["cursor_version", "conversation_id"]).is_null() => Agent::Cursor,
            Agent::Claude if !payload.any(&["timestamp", "tool_result", "sessionId"]).is_null() => {
                Agent::Copilot
            }
            named => named,
        };
        let path = |value: &Value| value.as_str().filter(|path| !path.is_empty()).map(PathBuf::from);
        let event = payload.any(&["hook_event_name", "hookEventName"]).text().into_owned();
        let properties = &payload["event"]["properties"];
        let conversation = [
            payload.any(&["conversation_id", "session_id", "sessionId"]),
            &payload["input"]["sessionID"],
            &properties["info"]["parentID"],
            &properties["sessionID"],
        ];
        let workspace = &payload["workspace_roots"][0];
        Hook {
            caller,
            conversation: conversation.into_iter().find_map(Value::as_str).unwrap_or("unnamed").to_owned(),
            folder: path(&payload["cwd"]).or_else(|| path(workspace)),
            tool_folder: tool_input(payload)
                .any(&["workdir", "dir_path", "directory", "working_directory"])
                .text()
                .into(),
            transcript: path(payload.any(&["transcript_path", "transcriptPath"])),
            moment: moment(caller, if event.is_empty() { unnamed_event(payload) } else { &event }, payload),
            event,
        }
    }
}

/// Copilot's own payloads do not name their event.
fn unnamed_event(payload: &Value) -> &'static str {
    let has = |key: &str| payload.get(key).is_some();
    match () {
        _ if has("toolName") && (has("toolResult") || has("error")) => "postToolUse",
        _ if has("toolName") => "preToolUse",
        _ if has("prompt") => "userPromptSubmitted",
        _ if has("agentName") && has("stopReason") => "subagentStop",
        _ if has("agentName") => "subagentStart",
        _ if has("stopReason") => "agentStop",
        _ if has("reason") => "sessionEnd",
        _ => "",
    }
}

fn moment(caller: Agent, event: &str, payload: &Value) -> Moment {
    let text = |value: &Value| value.text().into_owned();
    let extra = &payload["extra"];
    match event {
        // A sub-agent's task is written by its parent.
        "UserPromptSubmit" if !payload["agent_id"].is_null() => Moment::Other,
        "UserPromptSubmit" | "BeforeAgent" | "userPromptSubmitted" | "beforeSubmitPrompt" => {
            Moment::Prompt(text(&payload["prompt"]))
        }
        "pre_llm_call" => Moment::Prompt(text(&extra["user_message"])),
        "chat.message" => Moment::Prompt(opencode::prompt(&payload["output"]["parts"])),

        "PreToolUse" | "BeforeTool" | "preToolUse" | "pre_tool_call" | "tool.execute.before" => {
            Moment::BeforeTool(request(payload))
        }
        "beforeShellExecution" => Moment::BeforeTool(Request::of(vec![call::shell(payload.str("command"))])),

        "PostToolUse" | "PostToolUseFailure" | "AfterTool" | "postToolUse" | "postToolUseFailure"
        | "post_tool_call" | "tool.execute.after" => {
            Moment::AfterTool(request(payload), results::outcome(caller, payload))
        }
        "afterFileEdit" => Moment::AfterTool(Request::new("edit", payload), Outcome::default()),

        "afterAgentResponse" => Moment::Answer(text(&payload["text"])),
        "stop" if matches!(payload.str("status"), "aborted" | "error") => Moment::End,
        "Stop" | "AfterAgent" | "agentStop" | "stop" | "session.idle" | "pre_verify" => {
            let words =
                [payload.any(&["last_assistant_message", "prompt_response"]), &extra["final_response"]];
            Moment::Stop(words.into_iter().find_map(Value::as_str).map(str::to_owned))
        }
        "SessionEnd" | "sessionEnd" | "post_llm_call" | "on_session_end" => Moment::End,

        "subagentStart" | "SubagentStart" if caller == Agent::Copilot => {
            Moment::Spawn(text(payload.any(&["agentId", "agent_id"])))
        }
        "subagent_start" => Moment::Spawn(text(&extra["child_session_id"])),
        "session.created" if payload["event"]["properties"]["info"]["parentID"].is_string() => {
            Moment::Spawn(text(&payload["event"]["properties"]["info"]["id"]))
        }
        _ => Moment::Other,
    }
}

fn tool_input(payload: &Value) -> &Value {
    let places =
        [payload.any(&["tool_input", "toolArgs"]), &payload["output"]["args"], &payload["input"]["args"]];
    places.into_iter().find(|input| !input.is_null()).unwrap_or(&Value::Null)
}

fn request(payload: &Value) -> Request {
    let name = payload.any(&["tool_name", "toolName"]).as_str().unwrap_or(payload["input"].str("tool"));
    Request::new(name, tool_input(payload))
}
