//! Translates the payload of a hook call, in any agent's protocol, to a [`Hook`].

use std::path::PathBuf;

use serde_json::Value;

use super::Agent;
use super::descriptor::Meaning;
use crate::base::json::Fields;
use crate::facts::transcript::call::{CallResult, Request};

/// One hook call.
pub struct Hook {
    /// Who is calling, which need not be the agent whose settings named the hook.
    pub caller: Agent,
    /// The event's name in the payload, if it has one.
    pub(super) event: String,
    pub conversation: String,
    pub folder: Option<PathBuf>,
    /// The folders that an editor has open side by side.
    pub workspace: Vec<PathBuf>,
    /// Where the tool was asked to run, if not in `folder`.
    pub tool_folder: String,
    pub transcript: Option<PathBuf>,
    pub moment: Moment,
}

pub enum Moment {
    /// A user-role message, which may be injected text or our own feedback.
    Prompt(String),
    BeforeTool(Request),
    AfterTool(Request, CallResult),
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
    /// `named` is the agent whose settings made the call.
    pub fn parse(named: Agent, payload: &Value) -> Hook {
        // The later an agent is listed, the more telling is its signature.
        let guest = Agent::all()
            .rfind(|agent| named.setup.is_shared && !payload.any(agent.hooks.signature).is_null());
        let caller = guest.unwrap_or(named);
        let path = |value: &Value| value.as_str().filter(|path| !path.is_empty()).map(PathBuf::from);
        let event = payload.any(&["hook_event_name", "hookEventName"]).text().into_owned();
        let (_, input) = (caller.hooks.tool)(payload);
        Hook {
            caller,
            conversation: (caller.hooks.conversation)(payload).unwrap_or("unnamed").to_owned(),
            folder: path(&payload["cwd"]).or_else(|| path(&payload["workspace_roots"][0])),
            workspace: payload["workspace_roots"].items().iter().filter_map(path).collect(),
            tool_folder: input.any(&["workdir", "dir_path", "directory", "working_directory"]).text().into(),
            transcript: path(payload.any(&["transcript_path", "transcriptPath"])),
            moment: moment(
                caller,
                if event.is_empty() { (caller.hooks.unnamed_event)(payload) } else { &event },
                payload,
            ),
            event,
        }
    }
}

fn moment(caller: Agent, event: &str, payload: &Value) -> Moment {
    if let Some(moment) = (caller.hooks.own_moment)(event, payload) {
        return moment;
    }
    let request = || {
        let (name, input) = (caller.hooks.tool)(payload);
        Request::new(name, input)
    };
    // Agents take up each other's names for events.
    let mut events = Agent::all().flat_map(|agent| agent.0.hooks.events);
    match events.find(|(name, _)| *name == event).map(|(_, meaning)| meaning) {
        // A sub-agent's task is written by its parent.
        Some(Meaning::Prompt) if payload["agent_id"].is_null() => {
            Moment::Prompt(payload["prompt"].text().into())
        }
        Some(Meaning::BeforeTool) => Moment::BeforeTool(request()),
        Some(Meaning::AfterTool) => Moment::AfterTool(request(), (caller.hooks.result)(payload)),
        Some(Meaning::Stop) => Moment::Stop(
            payload.any(&["last_assistant_message", "prompt_response"]).as_str().map(str::to_owned),
        ),
        Some(Meaning::End) => Moment::End,
        Some(Meaning::Prompt | Meaning::Own) | None => Moment::Other,
    }
}

pub fn usual_conversation(payload: &Value) -> Option<&str> {
    payload.any(&["conversation_id", "session_id", "sessionId"]).as_str()
}

pub fn usual_tool(payload: &Value) -> (&str, &Value) {
    (
        payload.any(&["tool_name", "toolName"]).as_str().unwrap_or_default(),
        payload.any(&["tool_input", "toolArgs"]),
    )
}

/// Why the call failed, or null.
pub fn error(payload: &Value) -> &Value {
    payload.any(&["error", "error_message"])
}

pub fn result_of_streams(result: &Value) -> CallResult {
    let streams = [
        result.as_str().unwrap_or_default(),
        result.str("output"),
        result.str("stdout"),
        result.str("stderr"),
    ];
    let printed: Vec<_> = streams.into_iter().filter(|stream| !stream.is_empty()).collect();
    CallResult::of(printed.join("\n"), result.any(&["exitCode", "exit_code"]).exit_code())
}
