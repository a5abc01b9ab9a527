//! Finds edits of the config after which a bare `qa` runs fewer tests.

use super::Trees;
use crate::facts::evidence::{Suites, is_same_command};
use crate::facts::runners::breadth::{self, Breadth};
use crate::facts::runners::{Purpose, purpose, workspace};
use crate::model::config::EvidencePolicy;
use crate::model::path_kind;

/// Each completes "The config …".
pub fn narrowings(old: &EvidencePolicy, new: &EvidencePolicy, trees: Trees) -> Vec<String> {
    let mut found = Vec::new();
    // The first required commands take the place of the default one.
    let required = new.commands.iter().filter(|it| old.commands.is_empty() && purpose(it) > Purpose::Build);
    let required = Vec::from_iter(required.map(String::as_str)).join(" && ");
    let successor = Some(&required).filter(|it| !it.is_empty()).or(new.default_command.as_ref());
    match (&old.default_command, successor) {
        (Some(old), Some(new)) if breadth::is_narrowed(old, new) => {
            found.push(format!("narrows the test command from `{old}` to `{new}`"));
        }
        (Some(old), None) if new.suites.is_empty() && new.commands.is_empty() => {
            found.push(format!("drops the test command `{old}`"));
        }
        _ => {}
    }
    if old.suites != new.suites || (!new.suites.is_empty() && old.default_command != new.default_command) {
        found.extend(lost_for_some_path(old, new, trees));
    }
    found
}

/// The commands that a change to some file needed, and needs no longer.
fn lost_for_some_path(
    old: &EvidencePolicy,
    new: &EvidencePolicy,
    Trees { before, after: tree }: Trees,
) -> Vec<String> {
    let (Ok(old_suites), Ok(new_suites)) = (Suites::new(old), Suites::new(new)) else { return Vec::new() };
    // A path without a suite may get one if it is new, or if that is the project's own structure.
    let is_as_init_writes = new.suites == workspace::suites(tree);
    let may_get_suite = |path: &String| {
        !old_suites.claims(path) && (is_as_init_writes || before.paths().binary_search(path).is_err())
    };
    let (mut judged, mut lost) = (Vec::new(), Vec::new());
    for path in tree.paths().iter().filter(|path| !path_kind::is_inert(path) && !may_get_suite(path)) {
        let needs = [&old_suites, &new_suites].map(|suites| suites.for_paths([path.as_str()]).commands());
        if judged.contains(&needs) {
            continue;
        }
        let [then, now] = &needs;
        for command in then.iter().filter(|command| !is_kept(command, now, old)) {
            if lost.iter().all(|(other, _)| other != command) {
                lost.push((*command, path));
            }
        }
        judged.push(needs);
    }
    // The suite of a package that is gone has nothing left to test.
    let has_own_files = |command: &String| {
        let mut own = tree.paths().iter().filter(|path| path_kind::is_source(path));
        own.any(|path| old_suites.for_paths([path.as_str()]).commands() == [command])
    };
    lost.retain(|(command, _)| {
        new.all_commands().any(|kept| is_same_command(kept, command)) || has_own_files(command)
    });
    lost.into_iter()
        .map(|(command, path)| format!("no longer asks for `{command}` when {path} changes"))
        .collect()
}

/// Whether a command among `now` does its work, or is a new one that replaces it without being narrower.
fn is_kept(command: &str, now: &[&String], old: &EvidencePolicy) -> bool {
    now.iter().any(|other| {
        let is_new = !old.all_commands().any(|known| is_same_command(known, other));
        is_same_command(other, command)
            || breadth::of(other, command) == Breadth::Covers
            || (is_new && !breadth::is_narrowed(command, other))
    })
}
