//! Commands that are listed in a manifest, or passed to a call in a program.

use super::{ERREXIT, Reason, Recipe, Step, UNKNOWN, fill_in, make};
use crate::base::words::is_among;
use crate::facts::automation::formats::{Entry, Format};

fn add(recipes: &mut Vec<Recipe>, name: &str, step: Step) {
    match recipes.last_mut().filter(|recipe| recipe.name == name) {
        Some(recipe) => recipe.steps.push(step),
        None => recipes.push(Recipe { name: name.to_owned(), steps: vec![step] }),
    }
}

/// Package scripts, tox environments, and the tasks of Poe, PDM, Hatch and mise.
pub fn listed(path: &str, text: &str) -> Vec<Recipe> {
    let entries = Format::of(path).unwrap_or(Format::Toml).entries(text);
    let mut recipes = Vec::new();
    for group in entries.chunk_by(|a, b| a.keys == b.keys) {
        let keys: Vec<&str> = group[0].keys.iter().map(String::as_str).collect();
        match keys[..] {
            [section, "commands"] if section.starts_with("testenv") => {
                let is_ignored = entries.iter().any(|entry| {
                    entry.keys == [section, "ignore_outcome"] && entry.value.eq_ignore_ascii_case("true")
                });
                for entry in group {
                    let mut step = make::command(&tox_command(&entry.value), entry.line);
                    step.why_ignored = step
                        .why_ignored
                        .or(is_ignored.then(|| Reason::quoting("it has {}", "ignore_outcome = true")));
                    add(&mut recipes, section, step);
                }
            }
            // In TOML, tox lists a command word by word.
            [.., section, "commands"] if keys.contains(&"tox") || path.ends_with("tox.toml") => {
                for words in group.chunk_by(|a, b| a.line == b.line || b.value.starts_with('-')) {
                    add(&mut recipes, section, Step::new(tox_command(&joined(words)), words[0].line));
                }
            }
            ["project", ..] | ["tool", "poetry", ..] => {}
            [.., "scripts" | "tasks", name]
            | [.., "scripts" | "tasks", name, "cmd" | "shell" | "run" | "command"] => {
                for entry in group {
                    let script = match entry.value.strip_prefix('@') {
                        Some(call) if call.starts_with("php ") => call.to_owned(),
                        Some(call) => format!("composer {call}"),
                        None => entry.value.clone(),
                    };
                    add(&mut recipes, name, Step::new(script, entry.line));
                }
            }
            _ => {}
        }
    }
    recipes
}

fn tox_command(text: &str) -> String {
    // A command may start with the environments that it applies to, as in `py312: pytest`.
    let text = text
        .split_once(": ")
        .filter(|(factors, _)| !factors.contains(' '))
        .map_or(text, |(_, command)| command);
    fill_in(text, "{", "}", |name| match name.strip_prefix("posargs") {
        Some(default) => default.trim_start_matches(':').to_owned(),
        None if is_among(name, &["envpython", "env_python"]) => "python".to_owned(),
        None => UNKNOWN.to_owned(),
    })
}

fn joined(words: &[Entry]) -> String {
    shlex::try_join(words.iter().map(|entry| entry.value.as_str())).unwrap_or_default()
}

pub fn nox(text: &str) -> Vec<Recipe> {
    let mut recipes = Vec::new();
    let mut line = 0;
    for function in text.split("\ndef ") {
        let name = function.split('(').next().unwrap_or_default();
        recipes.push(Recipe { name: name.to_owned(), steps: Vec::new() });
        for (at, _) in function.match_indices(".run(").take(100) {
            let start = line + function[..at].matches('\n').count() + 1;
            let is_comment = function[..at].rsplit('\n').next().is_some_and(|before| before.contains('#'));
            let call = function[at..].split_inclusive(")\n").next().unwrap_or_default();
            let (words, options): (Vec<_>, Vec<_>) =
                Format::Code.entries(call).into_iter().partition(|entry| entry.keys == ["run"]);
            let accepts_failure = options
                .iter()
                .any(|entry| entry.keys.contains(&"success_codes".to_owned()) && entry.value == "1");
            let script = if words.is_empty() { UNKNOWN.to_owned() } else { joined(&words) };
            let why_ignored =
                accepts_failure.then(|| Reason::quoting("{} accepts its failure", "success_codes"));
            if !is_comment {
                add(&mut recipes, name, Step { why_ignored, ..Step::new(script, start) });
            }
        }
        line += function.matches('\n').count() + 1;
    }
    recipes
}

pub fn jenkins(text: &str) -> Vec<Step> {
    let entries = Format::Code.entries(text);
    let mut steps = Vec::new();
    for entry in &entries {
        let has = |entry: &Entry, name: &str| entry.keys.iter().any(|key| key == name);
        if !entry.keys.iter().rev().take(2).any(|key| is_among(key, &["sh", "bat", "pwsh", "powershell"]))
            || entry.value == "true"
        {
            continue;
        }
        let stage = |entry: &Entry| {
            entry.keys.iter().rposition(|key| key == "stage").and_then(|at| entry.keys.get(at + 1).cloned())
        };
        let is_never = |other: &Entry| {
            other.value == "false"
                && has(other, "when")
                && other.keys.last().is_some_and(|key| is_among(key, &["expression", "return"]))
                && stage(other) == stage(entry)
        };
        let is_status_dropped = text
            .lines()
            .nth(entry.line - 1)
            .is_some_and(|line| line.trim_start().starts_with("sh") && line.contains("returnStatus: true"));
        let why_ignored = if has(entry, "warnError")
            || (has(entry, "catchError") && text.contains("buildResult: 'SUCCESS'"))
            || is_status_dropped
        {
            Some("its failure is caught")
        } else {
            entries.iter().any(is_never).then_some("its stage never runs")
        };
        steps.push(Step {
            strictness: ERREXIT,
            why_ignored: why_ignored.map(Reason::plain),
            ..Step::new(entry.value.clone(), entry.line)
        });
    }
    steps
}
