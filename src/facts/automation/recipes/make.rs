//! Makefiles and justfiles.

use std::collections::HashMap;

use super::{Reason, Recipe, RecipeSource, Step, UNKNOWN, fill_in};
use crate::facts::shell::Strictness;

/// Variables are filled in only up to this size, since each may hold others.
const MAX_VALUE_BYTES: usize = 4096;

struct Variables<'a> {
    values: HashMap<&'a str, String>,
    source: RecipeSource,
}

impl Variables<'_> {
    fn expand(&self, text: &str) -> String {
        let value = |name: &str| self.values.get(name).filter(|value| value.len() < MAX_VALUE_BYTES).cloned();
        if self.source == RecipeSource::Just {
            return fill_in(text, "{{", "}}", |name| {
                value(name).map_or(UNKNOWN.to_owned(), |value| value.replace(['"', '\''], ""))
            });
        }
        let expand_part = |part: &str| {
            let fill = |name: &str| value(name).unwrap_or_else(|| UNKNOWN.to_owned());
            fill_in(&fill_in(part, "$(", ")", fill), "${", "}", fill)
        };
        text.split("$$").map(expand_part).collect::<Vec<_>>().join("$")
    }
}

/// Lines with their continuations joined, and their numbers.
fn logical_lines(text: &str) -> Vec<(String, usize)> {
    let mut lines: Vec<(String, usize)> = Vec::new();
    for (line, number) in text.lines().zip(1..) {
        match lines.last_mut() {
            Some((last, _)) if last.ends_with('\\') => {
                last.pop();
                *last += line;
            }
            _ => lines.push((line.to_owned(), number)),
        }
    }
    lines
}

fn assignment(line: &str) -> Option<(&str, &str)> {
    let (name, value) =
        line.trim_start_matches("export ").split_once('=').filter(|_| !line.starts_with(['\t', '#']))?;
    let name = name.trim_end_matches([':', '?', '+', '!']).trim();
    (!name.contains([' ', ':'])).then(|| (name, value.split(" #").next().unwrap_or(value).trim()))
}

pub fn recipes(text: &str, source: RecipeSource) -> Vec<Recipe> {
    let program = if source == RecipeSource::Just { "just" } else { "make" };
    let lines = logical_lines(text);
    let mut variables = Variables { values: HashMap::from([("MAKE", "make".to_owned())]), source };
    for (line, _) in &lines {
        if let Some((name, value)) = assignment(line) {
            let earlier =
                variables.values.get(name).filter(|_| line.contains("+=")).cloned().unwrap_or_default();
            variables.values.insert(name, format!("{earlier} {}", variables.expand(value)).trim().to_owned());
        }
    }
    let is_shell =
        |line: &str| ["SHELL", ".SHELLFLAGS", "set shell"].iter().any(|start| line.starts_with(start));
    let options: Vec<_> = lines
        .iter()
        .filter(|(line, _)| is_shell(line))
        .flat_map(|(line, _)| line.split([' ', '"', '\'', '=']))
        .collect();
    let strictness = Strictness::default().with(&options);
    let ignored = lines.iter().find_map(|(line, _)| line.strip_prefix(".IGNORE:"));

    let mut recipes: Vec<Recipe> = Vec::new();
    let is_body = |line: &str| {
        line.starts_with(['\t', ' ', '#'])
            || line.is_empty()
            || ["ifeq", "ifneq", "ifdef", "ifndef", "else", "endif"].iter().any(|word| line.starts_with(word))
    };
    for rule in lines.chunk_by(|_, (next, _)| is_body(next)) {
        let (header, line) = &rule[0];
        // A call such as `$(warning missing: …)` is no rule.
        if header.starts_with("$(") {
            continue;
        }
        let header = variables.expand(header.split('#').next().unwrap_or(header));
        let Some((targets, rest)) = header.split_once(':').filter(|(_, rest)| !rest.contains('=')) else {
            continue;
        };
        let (needs, inline) = rest.split_once(';').unwrap_or((rest, ""));
        let needs = needs
            .split([' ', '\t', ':', '(', ')'])
            .filter(|need| need.starts_with(char::is_alphabetic) && !need.contains(['.', '/']));
        let mut steps: Vec<_> = needs.map(|need| Step::new(format!("{program} {need}"), *line)).collect();
        let body = rule[1..].iter().filter(|(text, _)| {
            text.starts_with('\t') || (source == RecipeSource::Just && text.starts_with(' '))
        });
        let body = [(inline, *line)]
            .into_iter()
            .chain(body.map(|(text, line)| (text.as_str(), *line)))
            .filter(|(text, _)| !text.trim().is_empty());
        let mut commands: Vec<_> = body
            .map(|(text, line)| Step { strictness, ..command(variables.expand(text).trim(), line) })
            .collect();
        let is_one_script = commands.first().is_some_and(|first| {
            first.script.starts_with("#!") || (text.contains(".ONESHELL") && first.why_ignored.is_none())
        });
        if is_one_script {
            let script = commands.iter().map(|step| step.script.as_str()).collect::<Vec<_>>().join("\n");
            commands = vec![Step { script, ..commands.swap_remove(0) }];
        }
        steps.append(&mut commands);
        let names = targets.split_whitespace().take(if source == RecipeSource::Just { 1 } else { 16 });
        for name in names
            .filter(|name| !name.starts_with('.') && !name.contains('%'))
            .map(|name| name.trim_start_matches('@'))
        {
            let is_ignored = ignored
                .is_some_and(|names| names.trim().is_empty() || names.split(' ').any(|word| word == name));
            let why_ignored = is_ignored.then(|| Reason::quoting("{} covers it", ".IGNORE"));
            let steps = steps.iter().map(|step| Step {
                why_ignored: step.why_ignored.clone().or(why_ignored.clone()),
                ..step.clone()
            });
            match recipes.iter_mut().rev().take(200).find(|recipe| recipe.name == name) {
                Some(recipe) => recipe.steps.extend(steps),
                None => recipes.push(Recipe { name: name.to_owned(), steps: steps.collect() }),
            }
        }
    }
    // The first recipe is the one that `make` alone runs.
    if let Some(goal) = variables.values.get(".DEFAULT_GOAL") {
        recipes.sort_by_key(|recipe| recipe.name != *goal);
    }
    recipes
}

/// One line of a recipe. Make, just and tox all ignore the failure of a line that starts with `-`.
pub fn command(text: &str, line: usize) -> Step {
    let script = text.trim_start_matches(['@', '-', '+', ' ']);
    let is_ignored = text[..text.len() - script.len()].contains('-');
    Step {
        why_ignored: is_ignored.then(|| Reason::quoting("a leading {} ignores its failure", "-")),
        ..Step::new(script.to_owned(), line)
    }
}
