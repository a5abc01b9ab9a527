//! Adds hooks to a JSON settings file, keeping its other content, comments and layout.

use anyhow::{Context, Result, anyhow};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstNode, CstObject, CstRootNode};
use jsonc_parser::json;
use serde_json::Value;

use crate::base::json::Fields;
use crate::facts::agents::Agent;
use crate::facts::agents::descriptor::Entry;

const BYTE_ORDER_MARK: &str = "\u{feff}";

/// The program is named without a path, so that the settings work on every machine.
fn entry(agent: Agent, form: Entry, is_global: bool) -> CstInputValue {
    let command = format!("harsh-critic hook {agent}{}", if is_global { " --global" } else { "" });
    match form {
        // The hook would fail for a teammate without the program.
        Entry::PerShell => {
            json!({"type": "command", "bash": (format!("{command} || true")), "powershell": command})
        }
        Entry::Plain => json!({"command": command}),
        Entry::Grouped => json!({"hooks": [{"type": "command", "command": command}]}),
    }
}

/// Also true of an entry in which the user has spelled out the program's path.
fn is_ours(agent: Agent, hook: &Value) -> bool {
    let command = hook.any(&["command", "bash"]).text();
    command.split_once(&format!(" hook {agent}")).is_some_and(|(program, _)| {
        crate::facts::shell::program_name(program.trim_matches(['"', '\''])) == "harsh-critic"
    })
}

pub fn add(agent: Agent, form: Entry, is_global: bool, old: &str) -> Result<String> {
    let (root, settings) = parse(old)?;
    if form != Entry::Grouped && settings.get("version").is_none() {
        settings.append("version", json!(1));
    }
    let hooks =
        settings.object_value_or_create("hooks").context("its `hooks` is not an object; correct it")?;
    for (event, _) in agent.hooks.events {
        let list = hooks.array_value_or_create(event);
        let list = list.with_context(|| format!("its `hooks.{event}` is not a list; correct it"))?;
        let entries = list.to_serde_value().unwrap_or_default();
        let mut present =
            entries.items().iter().flat_map(|entry| entry["hooks"].items().iter().chain([entry]));
        if !present.any(|hook| is_ours(agent, hook)) {
            list.append(entry(agent, form, is_global));
        }
    }
    Ok(render(&root, old))
}

/// `None` if nothing else is in the file.
pub fn remove(agent: Agent, old: &str) -> Result<Option<String>> {
    let (root, settings) = parse(old)?;
    let Some(hooks) = settings.get("hooks") else { return Ok(Some(old.to_owned())) };
    let events = hooks.object_value().map(|events| events.properties()).unwrap_or_default();
    let mut emptied = 0;
    for event in &events {
        if event.value().is_some_and(|list| empties(agent, &list)) {
            event.clone().remove();
            emptied += 1;
        }
    }
    if emptied == 0 || emptied < events.len() {
        return Ok(Some(render(&root, old)));
    }
    hooks.remove();
    let new = render(&root, old);
    let rest: String = new.split_whitespace().collect();
    Ok((rest != "{}" && rest != r#"{"version":1}"#).then_some(new))
}

/// Takes our hooks out of a list, and says whether that left it empty.
fn empties(agent: Agent, list: &CstNode) -> bool {
    let entries = list.as_array().map(|list| list.elements()).unwrap_or_default();
    let mut kept = entries.len();
    for entry in &entries {
        let group = entry.as_object().and_then(|entry| entry.get("hooks")?.value());
        if is_ours(agent, &entry.to_serde_value().unwrap_or_default())
            || group.is_some_and(|group| empties(agent, &group))
        {
            entry.clone().remove();
            kept -= 1;
        }
    }
    kept == 0 && !entries.is_empty()
}

pub fn values(text: &str) -> Option<Value> {
    parse(text).ok()?.0.to_serde_value()
}

/// Comments and trailing commas pass, since several agents take them. Other slips are the user's to mend.
fn parse(text: &str) -> Result<(CstRootNode, CstObject)> {
    let options = ParseOptions {
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        ..ParseOptions::default()
    };
    let text = if text.trim().is_empty() { "{}\n" } else { text.trim_start_matches(BYTE_ORDER_MARK) };
    let root = CstRootNode::parse(text, &options)
        .map_err(|error| anyhow!("it is not valid JSON ({error}); correct it"))?;
    let settings = root.object_value_or_create().context("it does not hold a JSON object; correct it")?;
    Ok((root, settings))
}

fn render(root: &CstRootNode, old: &str) -> String {
    format!("{}{root}", if old.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK } else { "" })
}
