//! Cursor, whose transcripts are in Claude Code's format.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::base::json::Fields;
use crate::facts::agents::descriptor::{
    Descriptor, Entry, FinalWords, Finder, HookFile, Hooks, Meaning, Setup, Shell, UserFolder,
};
use crate::facts::agents::history::{self, History};
use crate::facts::agents::{Moment, payload};
use crate::facts::transcript::call::{self, CallResult, Request};

const CAVEAT: &str = "untried: these hooks follow Cursor's documentation, and need a trusted workspace";

pub static AGENT: Descriptor = Descriptor {
    name: "cursor",
    project_folder: Some(".cursor"),
    user_folder: UserFolder { in_home: ".cursor", moved_by: None, instructions: &[] },
    shell: Shell { mark_variable: Some("CURSOR_AGENT"), ..Shell::USUAL },
    setup: Setup {
        files: &[("hooks.json", HookFile::Settings(Entry::Plain))],
        caveats: [Some(CAVEAT); 2],
        ..Setup::USUAL
    },
    hooks: Hooks {
        events: &[
            ("beforeSubmitPrompt", Meaning::Prompt),
            ("preToolUse", Meaning::BeforeTool),
            ("postToolUse", Meaning::AfterTool),
            ("postToolUseFailure", Meaning::AfterTool),
            ("afterAgentResponse", Meaning::Own),
            ("stop", Meaning::Stop),
        ],
        own_moment,
        signature: &["cursor_version", "conversation_id"],
        result,
        final_words: FinalWords::InEarlierEvent,
        deny: |_, reason| json!({"permission": "deny", "agent_message": reason, "user_message": reason}),
        add_context: |_, text| json!({"additional_context": text}),
        has_unnamed_sub_agents: true,
        refuse_stop: |_, reason| json!({"followup_message": reason}),
        notice_key: "user_message",
        ..Hooks::USUAL
    },
    format: None,
    finder: Some(Finder { latest, running: |_, _| None }),
    headless: None,
};

fn own_moment(event: &str, payload: &Value) -> Option<Moment> {
    Some(match event {
        "beforeShellExecution" => Moment::BeforeTool(Request::of(vec![call::shell(payload.str("command"))])),
        "afterFileEdit" => Moment::AfterTool(Request::new("edit", payload), CallResult::default()),
        "afterAgentResponse" => Moment::Answer(payload["text"].text().into()),
        "stop" if matches!(payload.str("status"), "aborted" | "error") => Moment::End,
        _ => return None,
    })
}

fn result(payload: &Value) -> CallResult {
    match payload::error(payload) {
        Value::Null => payload::result_of_streams(&payload["tool_output"].unquoted()),
        error => CallResult {
            failed: true,
            denied: payload["failure_type"] == "permission_denied",
            ..CallResult::of(error.text(), Some(1))
        },
    }
}

fn latest(history: &dyn History) -> Option<PathBuf> {
    let project = history.path("projects").join(history::dashed(history.root()).trim_start_matches('-'));
    let mut files = history.children(&project.join("agent-transcripts"));
    files.extend(files.clone().iter().flat_map(|folder| history.children(folder)));
    history.newest_first(files).into_iter().next()
}
