//! Derives a suite for each package of a workspace, from its manifests.

mod cargo;
mod go;
mod npm;
mod uv;

use std::collections::BTreeSet;

use super::{Invocation, Purpose};
use crate::base::globs::Globs;
use crate::base::paths;
use crate::facts::shell::{self, Command};
use crate::model::config::Suite;
use crate::model::{Tree, path_kind};

struct Workspace {
    members: Vec<Member>,
    /// Files at the root on which every member depends, if they exist.
    shared: &'static [&'static str],
    /// Whether the file holds tests of this kind.
    holds_tests: fn(&dyn Tree, &str) -> bool,
    /// Whether the command, which leaves out no tests by option, runs all those of the member.
    tests: fn(&dyn Tree, &Command, &Invocation, &Member) -> bool,
    /// What tests every member, those without a suite included.
    whole: Option<String>,
}

struct Member {
    /// Empty for the root.
    folder: String,
    name: String,
    /// The names of its dependencies, local or not.
    needs: Vec<String>,
    /// What runs its tests, if it has any.
    command: Option<String>,
}

fn workspaces(tree: &dyn Tree) -> impl Iterator<Item = Workspace> {
    let read = [npm::read(tree), cargo::read(tree), go::read(tree), uv::read(tree)];
    read.into_iter().flatten().filter(|it| it.members.iter().any(|member| !member.folder.is_empty()))
}

/// The command for all of a project that is one workspace.
pub fn whole_command(tree: &dyn Tree) -> Option<String> {
    let [only] = workspaces(tree).collect::<Vec<_>>().try_into().ok()?;
    let Workspace { whole, .. } = only;
    whole
}

/// The commands of the derived suites whose tests the command line runs, however it names their packages.
pub fn suites_run_by(line: &str, tree: &dyn Tree) -> Vec<String> {
    let mut commands = Vec::new();
    for workspace in workspaces(tree) {
        for command in shell::parse(line) {
            let invocation = Invocation::of(&command);
            if matches!(invocation.purpose, Purpose::Test { .. }) && invocation.exclusions.is_empty() {
                let members =
                    workspace.members.iter().filter(|it| (workspace.tests)(tree, &command, &invocation, it));
                commands.extend(members.filter_map(|member| member.command.clone()));
            }
        }
    }
    commands
}

/// Advice for each way in which suites that were once derived have fallen behind the manifests.
pub fn outdated(configured: &[Suite], tree: &dyn Tree) -> Vec<String> {
    let derived = if configured.is_empty() { Vec::new() } else { suites(tree) };
    let twin = |suite: &Suite| configured.iter().find(|it| it.command == suite.command);
    let advice = |suite: &Suite| match twin(suite) {
        Some(own) => {
            let missing =
                suite.paths.iter().find(|path| !own.paths.contains(path) && path.ends_with("/**"))?;
            Some(format!("the suite `{}` depends on `{missing}`; add that to its `paths`", suite.command))
        }
        None => Some(format!("no suite runs `{}`; add one with the paths {:?}", suite.command, suite.paths)),
    };
    let was_derived = derived.iter().any(|suite| twin(suite).is_some());
    derived.iter().filter(|_| was_derived).filter_map(advice).collect()
}

/// Nothing unless the project is a workspace.
pub fn suites(tree: &dyn Tree) -> Vec<Suite> {
    let mut suites: Vec<Suite> = Vec::new();
    for workspace in workspaces(tree) {
        for suite in workspace.members.iter().filter_map(|member| workspace.suite(member, tree)) {
            match suites.iter_mut().find(|earlier| earlier.command == suite.command) {
                Some(earlier) => {
                    let paths: BTreeSet<String> = earlier.paths.drain(..).chain(suite.paths).collect();
                    earlier.paths.extend(paths);
                }
                None => suites.push(suite),
            }
        }
    }
    suites
}

/// Whether the project has tests that lie in none of the suites' paths.
pub fn has_tests_outside(suites: &[Suite], tree: &dyn Tree) -> bool {
    let claimed =
        Globs::new(&Vec::from_iter(suites.iter().flat_map(|suite| &suite.paths))).unwrap_or_default();
    tree.paths().iter().any(|path| is_test_file(path) && !claimed.matches(path))
}

fn is_test_file(path: &str) -> bool {
    path_kind::may_hold_tests(path) && path_kind::is_named_as_test(path)
}

impl Workspace {
    /// A runner that finds no tests fails, so a member without any has no suite.
    fn suite(&self, member: &Member, tree: &dyn Tree) -> Option<Suite> {
        let command = member.command.clone()?;
        self.own_files(member, tree).find(|path| (self.holds_tests)(tree, path))?;
        let mut reached = vec![member];
        let mut next = 0;
        while let Some(from) = reached.get(next).copied() {
            let is_new = |it: &&Member| {
                from.needs.contains(&it.name) && reached.iter().all(|known| known.folder != it.folder)
            };
            let new: Vec<&Member> = self.members.iter().filter(is_new).collect();
            reached.extend(new);
            next += 1;
        }
        let mut paths: Vec<String> =
            reached.into_iter().flat_map(|member| self.patterns(member, tree)).collect();
        let shared = self.shared.iter().filter(|file| tree.paths().iter().any(|path| path == *file));
        paths.extend(shared.map(|file| format!("/{file}")));
        Some(Suite { paths, command })
    }

    /// Those in its folder, and in no member's below it.
    fn own_files<'a>(&'a self, member: &'a Member, tree: &'a dyn Tree) -> impl Iterator<Item = &'a String> {
        let inner: Vec<&Member> = self
            .members
            .iter()
            .filter(|it| it.folder != member.folder && paths::is_within(&it.folder, &member.folder))
            .collect();
        let is_own = move |path: &&String| {
            paths::is_within(path, &member.folder)
                && !inner.iter().any(|it| paths::is_under(path, &it.folder))
        };
        tree.paths().iter().filter(is_own)
    }

    /// The root's folder holds the other members, so its patterns go around them.
    fn patterns(&self, member: &Member, tree: &dyn Tree) -> BTreeSet<String> {
        if !member.folder.is_empty() {
            return BTreeSet::from([format!("{}/**", globset::escape(&member.folder))]);
        }
        let around_members = |path: &String| {
            let mut folders = path.match_indices('/').map(|(slash, _)| &path[..slash]);
            let folder =
                folders.find(|folder| !self.members.iter().any(|it| paths::is_under(&it.folder, folder)));
            folder.map_or_else(
                || format!("/{}", globset::escape(path)),
                |it| format!("{}/**", globset::escape(it)),
            )
        };
        self.own_files(member, tree).filter(|path| path_kind::is_source(path)).map(around_members).collect()
    }
}

/// The root, if it has this manifest, and the folders that have one and that the patterns name.
fn member_folders<'a>(
    tree: &'a dyn Tree,
    manifest: &str,
    listed: &[String],
    excluded: &[String],
) -> Vec<&'a str> {
    let globs = |patterns: &[String]| {
        let manifests = patterns
            .iter()
            .map(|it| format!("/{}/{manifest}", it.trim_start_matches("./").trim_end_matches('/')));
        Globs::new(&manifests.collect::<Vec<_>>()).unwrap_or_default()
    };
    let (listed, excluded) = (globs(listed), globs(excluded));
    let is_member = |path: &&String| {
        *path == manifest
            || (paths::file_name(path) == manifest && listed.matches(path) && !excluded.matches(path))
    };
    tree.paths().iter().filter(is_member).map(|path| paths::folder(path)).collect()
}

/// Whether the command is in the member's folder and picks nothing, or picks only members and this among them.
fn is_picked(command: &Command, invocation: &Invocation, member: &Member, options: &[&str]) -> bool {
    let picks = invocation.selection.iter().map(|pick| {
        let value =
            pick.split_once('=').map_or(options.is_empty().then_some(pick.as_str()), |(option, value)| {
                options.contains(&option).then_some(value)
            })?;
        Some(value == member.name || shell::resolve(&command.dir, value) == member.folder)
    });
    let picks: Option<Vec<bool>> = picks.collect();
    picks.is_some_and(|picks| picks.contains(&true) || (picks.is_empty() && command.dir == member.folder))
}

fn in_folder(folder: &str, file: &str) -> String {
    if folder.is_empty() { file.to_owned() } else { format!("{folder}/{file}") }
}

fn toml_at(tree: &dyn Tree, folder: &str, file: &str) -> Option<serde_json::Value> {
    toml::from_str(&tree.text(&in_folder(folder, file))?).ok()
}

fn strings(list: &serde_json::Value) -> Vec<String> {
    list.as_array().into_iter().flatten().filter_map(|item| item.as_str().map(str::to_owned)).collect()
}
