//! The task lists of spec-driven tools, read as locks.

mod bmad;
mod json;

use anyhow::{Result, bail};

use super::{Item, Lock, Priority, State, line, parse};
use crate::base::globs::Globs;
use crate::base::paths;
use crate::model::{Tree, path_kind};

/// Each tool, and where it keeps its lists. A bare name may lie anywhere.
const KNOWN: &[(&str, &str)] = &[
    ("spec-kit", "specs/*/tasks.md"),
    ("Kiro", ".kiro/specs/*/tasks.md"),
    ("OpenSpec", "openspec/changes/*/tasks.md"),
    ("Task Master", ".taskmaster/tasks/tasks.json"),
    ("Task Master", "tasks/tasks.json"),
    ("Ralph", "prd.json"),
    ("a long-running agent", "feature_list.json"),
    ("BMAD", "sprint-status.yaml"),
];

/// The tools whose lists the project has and that can be read, each with a pattern for `lock.files`.
pub fn found_in(tree: &dyn Tree) -> Vec<(&'static str, String)> {
    let mut found = Vec::new();
    for (tool, pattern) in KNOWN {
        let globs = Globs::new(&[pattern]).unwrap_or_default();
        let is_list = |path: &&String| {
            let has_tasks = |text: String| read(path, &text).is_ok_and(|list| !list.items.is_empty());
            globs.matches(path)
                && !is_archived(path)
                && !path_kind::is_fixture(path)
                && tree.text(path).is_some_and(has_tasks)
        };
        let mut lists = tree.paths().iter().filter(is_list);
        if pattern.contains('/') {
            found.extend(lists.next().map(|_| (*tool, (*pattern).to_owned())));
        } else {
            // A name alone would also take its namesakes, which may be anything.
            let has_namesakes = tree.paths().iter().filter(|path| globs.matches(path)).count() > 1;
            let anchored = |path: &String| {
                if has_namesakes && !path.contains('/') { format!("/{path}") } else { path.clone() }
            };
            found.extend(lists.map(|path| (*tool, anchored(path))));
        }
    }
    found
}

/// A tool's list is a backlog, whatever tags its tasks happen to hold.
pub fn may_be_strict(path: &str) -> bool {
    path_kind::is_checklist(path) && paths::file_name(path) != "tasks.md"
}

/// Where tools move the lists that are finished.
pub fn is_archived(path: &str) -> bool {
    path.split('/').any(|folder| folder == "archive")
}

pub fn read(path: &str, text: &str) -> Result<Lock> {
    let items = match paths::extension(path).as_str() {
        _ if path_kind::is_checklist(path) => return Ok(parse(path, text)),
        "json" | "jsonc" => json::items(text),
        "yaml" | "yml" => bmad::items(text),
        _ => Err("only Markdown, JSON and BMAD's YAML are read as task lists".to_owned()),
    };
    match items {
        Ok(items) => Ok(Lock { path: path.to_owned(), items, ..Lock::default() }),
        Err(cause) => bail!("{path} cannot be read: {cause}"),
    }
}

/// An unknown status is open.
fn state_of(status: &str) -> State {
    match status.trim().to_lowercase().as_str() {
        // An agent that holds its work to be finished hands it in for review.
        "done" | "completed" | "complete" | "passed" | "passing" | "implemented" | "verified" | "review" => {
            State::Done
        }
        "cancelled" | "canceled" | "skipped" | "dropped" | "wontfix" => State::StruckOut,
        "deferred" => State::Deferred,
        _ => State::Open,
    }
}

fn item(line: usize, mut text: String, state: State, section: &str) -> Item {
    let verify = line::take_verify(&mut text);
    Item {
        line,
        text,
        priority: Priority::Required,
        state,
        is_struck: false,
        verify,
        section: section.to_owned(),
    }
}
