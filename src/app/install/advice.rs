//! What to add to a hook manager's file, in that file's format.

use serde_json::{Value, json};

use super::managers::{Kind, Manager};
use super::{Hook, launcher};
use crate::base::{json, paths, text};

/// `situation` completes a sentence that begins with the manager's name.
pub fn for_manager(manager: &Manager, hook: Hook, situation: &str) -> Vec<String> {
    let (entry, placing) = match manager.kind {
        Kind::Husky | Kind::Script => in_script(manager, hook),
        Kind::Lefthook => for_lefthook(manager, hook),
        Kind::PreCommit => for_pre_commit(manager, hook),
        Kind::SimpleGitHooks => for_simple_git_hooks(manager, hook),
    };
    let intro = format!("{} {situation}. Add this to {}:", manager.name(), manager.file);
    let lines = [intro, String::new()].into_iter().chain(entry.lines().map(str::to_owned));
    lines.chain([String::new()]).chain(placing).collect()
}

/// The lines to add, and a sentence on where, unless the end of the file will do.
type Entry = (String, Option<String>);

fn line(manager: &Manager, hook: Hook, message: &str) -> String {
    // Any other folder's name would need quoting inside quotes.
    let own = Some(manager.project()).filter(|it| !it.is_empty() && text::shell_word(it) == *it);
    launcher::for_git(hook, &Vec::from_iter(own.into_iter().chain([""])), message)
}

fn in_script(manager: &Manager, hook: Hook) -> Entry {
    let mut entry = format!("({}) || exit", line(manager, hook, "\"$1\""));
    // husky stops at the first failure. Elsewhere the last line's status is the hook's.
    if manager.kind == Kind::Script {
        entry.insert_str(0, "[ $? = 0 ] || exit 1 # The line above still decides.\n");
    }
    let first = manager.text.lines().next().unwrap_or_default();
    let ends_early = |line: &str| line.starts_with("exit") || line.starts_with("exec ");
    let placing = if first.starts_with("#!") && !first.split_whitespace().any(|word| word.ends_with("sh")) {
        Some(
            "That file is no shell script, so have it run the last line with `sh -c`, and fail if that does.",
        )
    } else {
        manager
            .text
            .lines()
            .any(ends_early)
            .then_some("Put it above the `exit` or `exec` that ends the script.")
    };
    (entry, placing.map(str::to_owned))
}

fn for_lefthook(manager: &Manager, hook: Hook) -> Entry {
    let mut fields = json!({"run": line(manager, hook, "{1}")});
    if hook == Hook::PrePush {
        // lefthook skips a push that only deletes, unless the command is given a file that exists.
        fields = json!({
            "run": format!("{} # {{files}}", line(manager, hook, "")),
            "files": format!("echo {}", text::shell_word(&manager.file)),
            "use_stdin": true,
        });
    }
    let name = hook.name();
    let entry = match paths::extension(&manager.file).as_str() {
        "toml" => return (format!("[{name}.commands.harsh-critic]\n{}", toml_fields(&fields)), None),
        "json" | "jsonc" => members(&json!({name: {"commands": {"harsh-critic": fields}}})),
        _ => format!("{name}:\n  commands:\n    harsh-critic:\n{}", yaml_fields(&fields, "      ")),
    };
    let placing = format!("The file has `{name}` already, so put `harsh-critic` among its `commands`.");
    let has_hook = manager.text.lines().any(|line| line.trim_start_matches([' ', '"']).starts_with(name));
    (entry, has_hook.then_some(placing))
}

fn for_pre_commit(manager: &Manager, hook: Hook) -> Entry {
    let id = if hook == Hook::PreCommit {
        "harsh-critic".to_owned()
    } else {
        format!("harsh-critic-{}", hook.name())
    };
    let fields = json!({
        "id": id,
        "name": "harsh-critic",
        "entry": format!("sh -c '{}' sh", line(manager, hook, "\"$1\"")),
        "language": "system",
        "stages": [hook.name()],
        "pass_filenames": hook == Hook::CommitMsg,
        "always_run": true,
        "verbose": true,
    });
    if manager.file.ends_with(".toml") {
        return (format!("[[repos]]\nrepo = \"local\"\n[[repos.hooks]]\n{}", toml_fields(&fields)), None);
    }
    let listed = manager.text.lines().find_map(|line| {
        let (indent, item) = line.split_once('-')?;
        (indent.trim().is_empty() && item.trim_start().starts_with("repo:")).then_some(indent)
    });
    let indent = listed.unwrap_or("  ");
    let hook_lines = yaml_fields(&fields, &format!("{indent}      ")).replacen("  id:", "- id:", 1);
    let last_key = manager.text.lines().rfind(|line| line.starts_with(char::is_alphabetic));
    let placing = match (listed, last_key) {
        (Some(_), Some(key)) if key.starts_with("repos:") => None,
        (Some(_), _) => Some("Put it in the list of `repos`.".to_owned()),
        (None, _) => Some("Put it below `repos:`, in place of any `[]`.".to_owned()),
    };
    (format!("{indent}- repo: local\n{indent}  hooks:\n{hook_lines}"), placing)
}

/// It has one command for each hook, so ours joins what is there.
fn for_simple_git_hooks(manager: &Manager, hook: Hook) -> Entry {
    let (name, ours) = (hook.name(), format!("({})", line(manager, hook, "\"$1\"")));
    let Ok(file) = json::parse::<Value>(manager.text.as_bytes()) else {
        let placing =
            format!("If `{name}` has a command already, put that first and join the two with `&&`.");
        return (format!("{},", members(&json!({name: ours}))), Some(placing));
    };
    let is_manifest = paths::file_name(&manager.file) == "package.json";
    let present = if is_manifest { &file["simple-git-hooks"][name] } else { &file[name] }.as_str();
    let command = present.map_or_else(|| ours.clone(), |present| format!("{present} && {ours}"));
    let place = if is_manifest { "inside `simple-git-hooks`" } else { "at the top level" };
    let instead =
        if present.is_some() { format!(", in place of the present `{name}`") } else { String::new() };
    (members(&json!({name: command})), Some(format!("Put it {place}{instead}.")))
}

/// An object's members, without its braces.
fn members(object: &Value) -> String {
    format!("{object:#}").trim_start_matches("{\n").trim_end_matches("\n}").to_owned()
}

fn pairs(fields: &Value) -> impl Iterator<Item = (&String, &Value)> {
    fields.as_object().into_iter().flatten()
}

fn toml_fields(fields: &Value) -> String {
    let field = |(key, value): (&String, &Value)| match value.as_str() {
        Some(words) => format!("{key} = {}\n", toml::Value::from(words)),
        None => format!("{key} = {value}\n"),
    };
    pairs(fields).map(field).collect()
}

fn yaml_fields(fields: &Value, indent: &str) -> String {
    let field = |(key, value): (&String, &Value)| match value.as_str() {
        Some(words) if words.contains(' ') => format!("{indent}{key}: |-\n{indent}  {words}\n"),
        Some(word) => format!("{indent}{key}: {word}\n"),
        None => format!("{indent}{key}: {value}\n"),
    };
    pairs(fields).map(field).collect()
}
