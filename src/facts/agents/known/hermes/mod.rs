//! Hermes, whose hooks are a plugin.

mod transcript;

use serde_json::Value;

use crate::base::json::Fields;
use crate::facts::agents::Moment;
use crate::facts::agents::descriptor::{
    Descriptor, HookFile, Hooks, Meaning, Setup, Shell, Switch, UserFolder,
};

use crate::facts::transcript::call::CallResult;

const PLUGIN: &str = include_str!("../../../../../hooks/hermes/__init__.py");
const MANIFEST: &str = include_str!("../../../../../hooks/hermes/plugin.yaml");
const CAVEAT: &str = "Hermes has no project settings, so the plugin is now approved for all your projects";

pub static AGENT: Descriptor = Descriptor {
    name: "hermes",
    project_folder: None,
    user_folder: UserFolder { in_home: ".hermes", moved_by: Some(("HERMES_HOME", "")), instructions: &[] },
    shell: Shell { id_variable: Some("HERMES_SESSION_ID"), ..Shell::USUAL },
    setup: Setup {
        files: &[
            ("plugins/harsh-critic/__init__.py", HookFile::Plugin(PLUGIN)),
            ("plugins/harsh-critic/plugin.yaml", HookFile::Plugin(MANIFEST)),
            ("config.yaml", HookFile::PluginList),
        ],
        switch: Some(Switch {
            key: "plugins.disabled",
            is_off: |disabled| disabled.items().iter().any(|name| name == "harsh-critic"),
            files: &["config.yaml"],
        }),
        caveats: [Some(CAVEAT); 2],
        ..Setup::USUAL
    },
    hooks: Hooks {
        events: &[
            ("pre_llm_call", Meaning::Own),
            ("pre_tool_call", Meaning::BeforeTool),
            ("post_tool_call", Meaning::AfterTool),
            ("subagent_start", Meaning::Own),
            ("pre_verify", Meaning::Own),
            ("post_llm_call", Meaning::End),
            ("on_session_end", Meaning::End),
        ],
        own_moment,
        result,
        ..Hooks::USUAL
    },
    format: Some(transcript::FORMAT),
    finder: None,
    headless: None,
};

fn own_moment(event: &str, payload: &Value) -> Option<Moment> {
    let extra = &payload["extra"];
    match event {
        "pre_llm_call" => Some(Moment::Prompt(extra["user_message"].text().into())),
        "pre_verify" => Some(Moment::Stop(extra["final_response"].as_str().map(str::to_owned))),
        "subagent_start" => Some(Moment::Spawn(extra["child_session_id"].text().into())),
        _ => None,
    }
}

fn result(payload: &Value) -> CallResult {
    let mut result = transcript::result(&payload["extra"]["result"]);
    result.denied |= payload["extra"]["status"] == "blocked";
    result
}
