//! Codex.

mod transcript;

use std::path::PathBuf;

use serde_json::Value;

use crate::base::json::Fields;
use crate::facts::agents::descriptor::{
    Descriptor, Entry, Finder, Headless, HookFile, Hooks, LoggedExitCode, Meaning, Said, Setup, Shell,
    Switch, TemporaryFile, UserFolder,
};
use crate::facts::agents::history::{self, History, Start};
use crate::facts::agents::reply;

pub static AGENT: Descriptor = Descriptor {
    name: "codex",
    project_folder: Some(".codex"),
    user_folder: UserFolder {
        in_home: ".codex",
        moved_by: Some(("CODEX_HOME", "")),
        instructions: &["AGENTS.md"],
    },
    shell: Shell { id_variable: Some("CODEX_THREAD_ID"), ..Shell::USUAL },
    setup: Setup {
        files: &[("hooks.json", HookFile::Settings(Entry::Grouped))],
        switch: Some(Switch {
            key: "features.hooks",
            is_off: |value| value == false,
            files: &["config.toml"],
        }),
        caveats: [
            Some("Codex skips hooks until you approve them: start it, trust this folder and open /hooks"),
            Some("Codex skips hooks until you approve them: start it and open /hooks"),
        ],
        ..Setup::USUAL
    },
    hooks: Hooks {
        events: &[
            ("UserPromptSubmit", Meaning::Prompt),
            ("PreToolUse", Meaning::BeforeTool),
            ("PostToolUse", Meaning::AfterTool),
            ("Stop", Meaning::Stop),
        ],
        result: |payload| transcript::result(&payload["tool_response"]),
        logged_exit_code: Some(LoggedExitCode {
            call_id: |payload| (payload["tool_name"] == "Bash").then(|| payload.str("tool_use_id")),
            in_record: transcript::exit_code_in,
        }),
        deny: |event, reason| reply::nested(event, reply::denial(reason)),
        adds_context_to_prompt: true,
        add_context: |event, text| reply::nested(event, reply::context(text)),
        can_block_a_result: true,
        ..Hooks::USUAL
    },
    format: Some(transcript::FORMAT),
    finder: Some(Finder {
        latest: |history| history::newest_begun_here(history, rollouts(history).collect(), start),
        running,
    }),
    headless: Some(Headless {
        arguments: &[
            "exec", "--json", "--sandbox", "read-only", "--ephemeral", "--disable", "hooks",
            "--skip-git-repo-check", "-o",
        ],
        file: Some(TemporaryFile::Answer),
        environment: &[],
        read: said,
    }),
};

/// From the latest day back.
fn rollouts(history: &dyn History) -> impl Iterator<Item = PathBuf> {
    let children = |folder: PathBuf| history.children(&folder);
    children(history.path("sessions")).into_iter().flat_map(children).flat_map(children).flat_map(children)
}

fn running(history: &dyn History, id: &str) -> Option<PathBuf> {
    let file = rollouts(history).find(|file| history::name_of(file).contains(id))?;
    history::newest_begun_here(history, vec![file], start)
}

fn start(record: &Value) -> Option<Start<'_>> {
    let meta = &record["payload"];
    Some(Start { folder: meta["cwd"].as_str()?, is_sub_agent: !meta.str("parent_thread_id").is_empty() })
}

fn said(event: &Value) -> Said<'_> {
    match event.str("type") {
        "turn.failed" => Said::Failure(&event["error"]),
        _ if event["item"]["type"] == "agent_message" => {
            Said::Answer { text: &event["item"]["text"], model: None }
        }
        _ => Said::Nothing,
    }
}
