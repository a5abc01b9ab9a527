//! OpenCode, whose hooks are a plugin.

mod transcript;

use serde_json::Value;

use crate::base::json::Fields;
use crate::facts::agents::descriptor::{
    Descriptor, Headless, HookFile, Hooks, Meaning, Said, Setup, Shell, UserFolder,
};

use crate::facts::agents::{Moment, payload};

const PLUGIN: &str = include_str!("../../../../../hooks/opencode/harsh-critic.js");
const CAVEAT: &str = "a stop is refused in the app and under `serve`; plain `opencode run` exits first";

pub static AGENT: Descriptor = Descriptor {
    name: "opencode",
    project_folder: Some(".opencode"),
    user_folder: UserFolder {
        in_home: ".config/opencode",
        moved_by: Some(("XDG_CONFIG_HOME", "opencode")),
        instructions: &["AGENTS.md"],
    },
    shell: Shell { mark_variable: Some("OPENCODE"), ..Shell::USUAL },
    setup: Setup {
        files: &[("plugins/harsh-critic.js", HookFile::Plugin(PLUGIN))],
        caveats: [Some(CAVEAT); 2],
        ..Setup::USUAL
    },
    hooks: Hooks {
        events: &[
            ("chat.message", Meaning::Own),
            ("tool.execute.before", Meaning::BeforeTool),
            ("tool.execute.after", Meaning::AfterTool),
            ("session.created", Meaning::Own),
            ("session.idle", Meaning::Stop),
        ],
        own_moment,
        conversation,
        tool,
        result: |payload| transcript::result(&payload["output"]),
        ..Hooks::USUAL
    },
    format: Some(transcript::FORMAT),
    finder: None,
    headless: Some(Headless {
        arguments: &["run", "--pure", "--format", "json"],
        file: None,
        environment: &[
            ("OPENCODE_PERMISSION", r#"{"*":"deny","read":"allow","grep":"allow","glob":"allow"}"#),
            ("OPENCODE_DISABLE_PROJECT_CONFIG", "1"),
        ],
        read: said,
    }),
};

fn own_moment(event: &str, payload: &Value) -> Option<Moment> {
    let session = &payload["event"]["properties"]["info"];
    match event {
        "chat.message" => Some(Moment::Prompt(transcript::prompt(&payload["output"]["parts"]))),
        "session.created" if session["parentID"].is_string() => {
            Some(Moment::Spawn(session["id"].text().into()))
        }
        _ => None,
    }
}

fn conversation(payload: &Value) -> Option<&str> {
    let properties = &payload["event"]["properties"];
    let places = [&payload["input"]["sessionID"], &properties["info"]["parentID"], &properties["sessionID"]];
    payload::usual_conversation(payload).or_else(|| places.into_iter().find_map(Value::as_str))
}

fn tool(payload: &Value) -> (&str, &Value) {
    let (usual, input, output) = (payload::usual_tool(payload), &payload["input"], &payload["output"]);
    if !usual.0.is_empty() {
        return usual;
    }
    (input.str("tool"), if output["args"].is_null() { &input["args"] } else { &output["args"] })
}

fn said(event: &Value) -> Said<'_> {
    match event.str("type") {
        "error" => Said::Failure(&event["error"]),
        "text" => Said::Answer { text: &event["part"]["text"], model: None },
        _ => Said::Nothing,
    }
}
