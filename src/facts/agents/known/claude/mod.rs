//! Claude Code.

mod transcript;

use std::path::PathBuf;

use serde_json::Value;

use crate::base::json::Fields;
use crate::facts::agents::descriptor::{
    Descriptor, Entry, Finder, Headless, HookFile, Hooks, Meaning, Said, Setup, Shell, Switch, UserFolder,
    only_model,
};
use crate::facts::agents::history::{self, History, Start};
use crate::facts::agents::{payload, reply};
use crate::facts::transcript::call::CallResult;

pub static AGENT: Descriptor = Descriptor {
    name: "claude",
    project_folder: Some(".claude"),
    user_folder: UserFolder {
        in_home: ".claude",
        moved_by: Some(("CLAUDE_CONFIG_DIR", "")),
        instructions: &["CLAUDE.md", "rules/**/*.md"],
    },
    shell: Shell {
        id_variable: Some("CLAUDE_CODE_SESSION_ID"),
        mark_variable: Some("CLAUDECODE"),
        ..Shell::USUAL
    },
    setup: Setup {
        files: &[("settings.json", HookFile::Settings(Entry::Grouped))],
        is_shared: true,
        switch: Some(Switch {
            key: "disableAllHooks",
            is_off: |value| value == true,
            files: &["settings.local.json", "settings.json"],
        }),
        ..Setup::USUAL
    },
    hooks: Hooks {
        events: &[
            ("UserPromptSubmit", Meaning::Prompt),
            ("PreToolUse", Meaning::BeforeTool),
            ("PostToolUse", Meaning::AfterTool),
            ("PostToolUseFailure", Meaning::AfterTool),
            ("Stop", Meaning::Stop),
            ("SessionEnd", Meaning::End),
        ],
        result,
        deny: |event, reason| reply::nested(event, reply::denial(reason)),
        adds_context_to_prompt: true,
        add_context: |event, text| reply::nested(event, reply::context(text)),
        can_block_a_result: true,
        ..Hooks::USUAL
    },
    format: Some(transcript::FORMAT),
    finder: Some(Finder { latest, running }),
    headless: Some(Headless {
        arguments: &[
            "-p", "--output-format", "json", "--safe-mode", "--tools", "Read,Grep,Glob", "--permission-mode",
            "dontAsk", "--no-session-persistence", "--setting-sources", "user",
        ],
        file: None,
        environment: &[],
        read: said,
    }),
};

/// Without an error, the hook is called only for a command that exited 0, or that has not exited yet.
fn result(payload: &Value) -> CallResult {
    let (response, error) = (&payload["tool_response"], payload::error(payload));
    if !error.is_null() {
        return transcript::result(&error.text(), true);
    }
    if !response.is_object() {
        return transcript::result(&response.text(), false);
    }
    if response["answers"].is_object() {
        return CallResult::of(response.to_string(), None);
    }
    // A file that was read, or the blocks of an MCP tool or a sub-agent.
    let content =
        if response["file"].is_object() { &response["file"]["content"] } else { &response["content"] };
    if content.is_array() || response["file"].is_object() {
        return CallResult::of(content.text(), None);
    }
    let job = if response["task"].is_object() { &response["task"] } else { response };
    let mut result = payload::result_of_streams(job);
    result.job = response.any(&["backgroundTaskId", "taskId"]).as_str().map(str::to_owned);
    result.is_running = job["status"] == "running";
    result.output_file = response["persistedOutputPath"].as_str().map(str::to_owned);
    let is_poll = !response.any(&["task", "status"]).is_null();
    if !is_poll && result.job.is_none() && response["interrupted"] != true {
        result.exit_code.get_or_insert(0);
    }
    result
}

fn latest(history: &dyn History) -> Option<PathBuf> {
    let slug = history::dashed(history.root());
    let mut projects = history.children(&history.path("projects"));
    projects.retain(|project| history::name_of(project).starts_with(&slug));
    history::newest_begun_here(
        history,
        projects.iter().flat_map(|project| history.children(project)).collect(),
        start,
    )
}

fn running(history: &dyn History, id: &str) -> Option<PathBuf> {
    let among = |projects: Vec<PathBuf>| {
        let files = projects.iter().map(|project| project.join(format!("{id}.jsonl")));
        history::newest_begun_here(history, files.collect(), start)
    };
    let projects = history.path("projects");
    among(vec![projects.join(history::dashed(history.root()))]).or_else(|| among(history.children(&projects)))
}

fn start(record: &Value) -> Option<Start<'_>> {
    Some(Start { folder: record["cwd"].as_str()?, is_sub_agent: record["isSidechain"] == true })
}

fn said(event: &Value) -> Said<'_> {
    if event["is_error"] == true {
        return Said::Failure(&event["result"]);
    }
    Said::Answer { text: &event["result"], model: only_model(&event["modelUsage"]) }
}
