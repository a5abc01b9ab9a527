//! Gemini CLI.

mod transcript;

use std::path::PathBuf;

use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::base::json::Fields;
use crate::facts::agents::descriptor::{
    Descriptor, Entry, FinalWords, Finder, Headless, HookFile, Hooks, Meaning, Said, Setup, Shell, Switch,
    TemporaryFile, UserFolder, only_model,
};
use crate::facts::agents::history::{self, History};
use crate::facts::agents::reply;
use crate::facts::transcript::call::CallResult;

pub static AGENT: Descriptor = Descriptor {
    name: "gemini",
    project_folder: Some(".gemini"),
    user_folder: UserFolder {
        in_home: ".gemini",
        moved_by: Some(("GEMINI_CLI_HOME", ".gemini")),
        instructions: &["GEMINI.md"],
    },
    shell: Shell { id_variable: None, mark_variable: Some("GEMINI_CLI"), runs_git_hooks: false },
    setup: Setup {
        files: &[("settings.json", HookFile::Settings(Entry::Grouped))],
        switch: Some(Switch {
            key: "hooksConfig.enabled",
            is_off: |value| value == false,
            files: &["settings.json"],
        }),
        caveats: [Some("Gemini runs a project's hooks only once you trust the folder"), None],
        ..Setup::USUAL
    },
    hooks: Hooks {
        events: &[
            ("BeforeAgent", Meaning::Prompt),
            ("BeforeTool", Meaning::BeforeTool),
            ("AfterTool", Meaning::AfterTool),
            ("AfterAgent", Meaning::Stop),
            ("SessionEnd", Meaning::End),
        ],
        result,
        final_words: FinalWords::SincePrompt,
        adds_context_to_prompt: true,
        add_context: |event, text| reply::nested(event, reply::context(text)),
        can_block_a_result: true,
        ..Hooks::USUAL
    },
    format: Some(transcript::FORMAT),
    finder: Some(Finder { latest, running: |history, _| latest(history) }),
    headless: Some(Headless {
        arguments: &[
            "-p", "Answer the request above.", "--output-format", "json", "--approval-mode", "default",
            "--policy",
        ],
        file: Some(TemporaryFile::Policy(include_str!("read-only.toml"))),
        environment: &[],
        read: said,
    }),
};

fn result(payload: &Value) -> CallResult {
    let response = &payload["tool_response"];
    CallResult { failed: !response["error"].is_null(), ..transcript::result(&response["llmContent"].text()) }
}

fn latest(history: &dyn History) -> Option<PathBuf> {
    let hash = Sha256::digest(history.root().as_os_str().as_encoded_bytes());
    let hash: String = hash.iter().map(|byte| format!("{byte:02x}")).collect();
    let newest = |files| history.newest_first(files).into_iter().next();
    let latest_if_ours = |project: PathBuf| {
        let chat = newest(history.children(&project.join("chats")))?;
        let is_ours = match history.text(&project.join(".project_root")) {
            Some(folder) => history.is_in_work_tree(folder.trim().as_ref()),
            None => {
                history::name_of(&project) == hash
                    || history.first_records(&chat).any(|record| record["projectHash"] == *hash)
            }
        };
        is_ours.then_some(chat)
    };
    newest(history.children(&history.path("tmp")).into_iter().filter_map(latest_if_ours).collect())
}

fn said(event: &Value) -> Said<'_> {
    if event["error"].is_object() {
        return Said::Failure(&event["error"]);
    }
    Said::Answer { text: &event["response"], model: only_model(&event["stats"]["models"]) }
}
