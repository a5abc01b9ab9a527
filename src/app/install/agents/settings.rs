//! Adds hooks to a JSON settings file, keeping its other content, comments and layout.

use anyhow::{Context, Result, anyhow};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject, CstRootNode};
use jsonc_parser::json;
use serde_json::Value;

use crate::app::install::launcher;
use crate::base::json::Fields;
use crate::facts::agents::Agent;
use crate::facts::agents::descriptor::{Entry, Meaning};

const BYTE_ORDER_MARK: &str = "\u{feff}";

/// Some agents deny a call, or the prompt, when its hook fails. So this succeeds without the program, and says
/// so to the user at each prompt.
fn in_posix_shell(agent: Agent, meaning: Meaning, is_global: bool) -> String {
    let mut answer = serde_json::json!({});
    if matches!(meaning, Meaning::Prompt) {
        answer[agent.hooks.notice_key] = launcher::NOTICE.into();
    }
    format!(
        "{}{} || echo '{answer}'",
        launcher::agent_prefix(is_global),
        launcher::agent_call(agent, is_global)
    )
}

/// This works in a POSIX shell as well.
fn in_powershell(agent: Agent, is_global: bool) -> String {
    format!("{}; exit 0", launcher::agent_call(agent, is_global))
}

/// The keys of a hook that hold commands, each with ours.
fn commands(agent: Agent, form: Entry, meaning: Meaning, is_global: bool) -> Vec<(&'static str, String)> {
    let (posix, powershell) = (in_posix_shell(agent, meaning, is_global), in_powershell(agent, is_global));
    match form {
        Entry::PerShell => vec![("bash", posix), ("powershell", powershell)],
        _ => vec![("command", if cfg!(windows) { powershell } else { posix })],
    }
}

fn entry(form: Entry, commands: Vec<(&str, String)>) -> CstInputValue {
    let typed = (form != Entry::Plain).then(|| ("type", "command".to_owned()));
    let fields = typed.into_iter().chain(commands).map(|(key, value)| (key.to_owned(), value.into()));
    let hook = CstInputValue::Object(fields.collect());
    if form == Entry::Grouped { json!({"hooks": [hook]}) } else { hook }
}

/// Also true of an entry in which the user has spelled out the program's path.
fn is_ours(agent: Agent, hook: &Value) -> bool {
    let command = hook.any(&["command", "bash"]).text();
    let unprefixed =
        [false, true].into_iter().find_map(|it| command.strip_prefix(&launcher::agent_prefix(it)));
    unprefixed.unwrap_or(&command).split_once(&format!(" hook {agent}")).is_some_and(|(program, _)| {
        crate::facts::shell::program_name(program.trim_matches(['"', '\''])) == "harsh-critic"
    })
}

/// Replaces the bare calls that earlier releases wrote. Anything that the user has respelled stays.
pub fn guard(agent: Agent, form: Entry, is_global: bool, old: &str) -> Result<String> {
    let (root, settings) = parse(old)?;
    let bare = launcher::agent_call(agent, is_global);
    for (event, meaning) in agent.hooks.events {
        let list = settings.object_value("hooks").and_then(|hooks| hooks.array_value(event));
        let entries: Vec<CstObject> = list.iter().flat_map(objects).collect();
        let grouped =
            entries.iter().filter_map(|entry| entry.array_value("hooks")).flat_map(|it| objects(&it));
        for hook in grouped.chain(entries.clone()) {
            for (key, command) in commands(agent, form, *meaning, is_global) {
                let present = hook.to_serde_value().unwrap_or_default();
                if let Some(field) =
                    hook.get(key).filter(|_| present.str(key).trim_end_matches(" || true") == bare)
                {
                    field.set_value(command.into());
                }
            }
        }
    }
    Ok(render(&root, old))
}

fn objects(list: &CstArray) -> Vec<CstObject> {
    list.elements().iter().filter_map(CstNode::as_object).collect()
}

pub fn add(agent: Agent, form: Entry, is_global: bool, old: &str) -> Result<String> {
    let (root, settings) = parse(old)?;
    if form != Entry::Grouped && settings.get("version").is_none() {
        settings.append("version", json!(1));
    }
    let hooks =
        settings.object_value_or_create("hooks").context("its `hooks` is not an object; correct it")?;
    for (event, meaning) in agent.hooks.events {
        let list = hooks.array_value_or_create(event);
        let list = list.with_context(|| format!("its `hooks.{event}` is not a list; correct it"))?;
        let entries = list.to_serde_value().unwrap_or_default();
        let mut present =
            entries.items().iter().flat_map(|entry| entry["hooks"].items().iter().chain([entry]));
        if !present.any(|hook| is_ours(agent, hook)) {
            list.append(entry(form, commands(agent, form, *meaning, is_global)));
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
