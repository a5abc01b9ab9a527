//! Copilot CLI.

mod transcript;

use std::path::PathBuf;

use serde_json::Value;

use crate::base::json::Fields;
use crate::facts::agents::descriptor::{
    Descriptor, Entry, FinalWords, Finder, Headless, HookFile, Hooks, Meaning, Said, Setup, Shell, UserFolder,
};
use crate::facts::agents::history::{self, History, Start};
use crate::facts::agents::{Moment, payload, reply};
use crate::facts::transcript::call::CallResult;

pub static AGENT: Descriptor = Descriptor {
    name: "copilot",
    project_folder: Some(".github"),
    user_folder: UserFolder {
        in_home: ".copilot",
        moved_by: Some(("COPILOT_HOME", "")),
        instructions: &["copilot-instructions.md"],
    },
    shell: Shell { id_variable: Some("COPILOT_AGENT_SESSION_ID"), ..Shell::USUAL },
    setup: Setup {
        files: &[("hooks/harsh-critic.json", HookFile::Settings(Entry::PerShell))],
        caveats: [
            Some("Copilot runs a project's hooks only once you trust the folder (headless: --trust-folder)"),
            None,
        ],
        ..Setup::USUAL
    },
    hooks: Hooks {
        events: &[
            ("userPromptSubmitted", Meaning::Prompt),
            ("preToolUse", Meaning::BeforeTool),
            ("postToolUse", Meaning::AfterTool),
            ("postToolUseFailure", Meaning::AfterTool),
            ("subagentStart", Meaning::Own),
            ("agentStop", Meaning::Stop),
            ("sessionEnd", Meaning::End),
        ],
        own_moment,
        unnamed_event,
        signature: &["timestamp", "tool_result", "sessionId"],
        result,
        final_words: FinalWords::InLateTranscript,
        deny: |event, reason| flat_and_nested(event, reply::denial(reason)),
        add_context: |event, text| flat_and_nested(event, reply::context(text)),
        refuse_stop: |event, reason| flat_and_nested(event, reply::block(reason)),
        ..Hooks::USUAL
    },
    format: Some(transcript::FORMAT),
    finder: Some(Finder {
        latest: |history| newest_of(history, history.children(&history.path(SESSIONS))),
        running: |history, id| newest_of(history, vec![history.path(SESSIONS).join(id)]),
    }),
    headless: Some(Headless {
        arguments: &[
            "--output-format", "json", "--available-tools", "view,grep,glob", "--deny-tool", "shell",
            "--deny-tool", "write",
        ],
        file: None,
        environment: &[],
        read: said,
    }),
};

const SESSIONS: &str = "session-state";

fn own_moment(event: &str, payload: &Value) -> Option<Moment> {
    matches!(event, "subagentStart" | "SubagentStart")
        .then(|| Moment::Spawn(payload.any(&["agentId", "agent_id"]).text().into()))
}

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

fn result(payload: &Value) -> CallResult {
    let (given, error) = (payload.any(&["toolResult", "tool_result"]), payload::error(payload));
    let kind = given.any(&["resultType", "result_type"]);
    let told = given.any(&["textResultForLlm", "text_result_for_llm"]);
    // The editor gives `tool_response`.
    let text = [error, told].into_iter().find(|text| !text.is_null()).unwrap_or(&payload["tool_response"]);
    let result = transcript::result(&text.text());
    let failed = !error.is_null() || kind == "failure";
    let denied = kind == "denied" || kind == "rejected" || (failed && result.exit_code.is_none());
    CallResult { failed, denied, ..result }
}

/// When Copilot names the event it is speaking Claude Code's protocol, and its editor reads only that.
fn flat_and_nested(event: &str, mut fields: Value) -> Value {
    if !event.is_empty() {
        fields["hookSpecificOutput"] = reply::nested(event, fields.clone())["hookSpecificOutput"].take();
    }
    fields
}

fn newest_of(history: &dyn History, sessions: Vec<PathBuf>) -> Option<PathBuf> {
    let logs = sessions.iter().map(|session| session.join("events.jsonl"));
    history::newest_begun_here(history, logs.collect(), |record| {
        Some(Start { folder: record["data"]["context"]["cwd"].as_str()?, is_sub_agent: false })
    })
}

fn said(event: &Value) -> Said<'_> {
    let data = &event["data"];
    match event.str("type") {
        "session.error" => Said::Failure(&data["message"]),
        "assistant.message" => Said::Answer { text: &data["content"], model: data["model"].as_str() },
        _ => Said::Nothing,
    }
}
