//! uv's workspaces.

use std::collections::BTreeSet;

use super::{Member, Workspace, is_picked, is_test_file, member_folders, strings, toml_at};
use crate::base::{paths, text};
use crate::facts::runners::Invocation;
use crate::facts::shell::Command;
use crate::model::Tree;

const MANIFEST: &str = "pyproject.toml";

pub fn read(tree: &dyn Tree) -> Option<Workspace> {
    let root = toml_at(tree, "", MANIFEST)?;
    let workspace = root.pointer("/tool/uv/workspace")?;
    let folders =
        member_folders(tree, MANIFEST, &strings(&workspace["members"]), &strings(&workspace["exclude"]));
    let member = |folder: &&str| {
        let manifest = toml_at(tree, folder, MANIFEST)?;
        let project = &manifest["project"];
        let groups = [&project["optional-dependencies"], &manifest["dependency-groups"]];
        let groups =
            groups.into_iter().filter_map(|table| table.as_object()).flat_map(|table| table.values());
        let needs = groups.chain([&project["dependencies"]]).flat_map(strings);
        let places =
            if folder.is_empty() { root_test_places(tree, &folders) } else { BTreeSet::from([*folder]) };
        let places: Vec<_> = places.into_iter().map(text::shell_word).collect();
        Some(Member {
            folder: (*folder).to_owned(),
            name: package_name(project["name"].as_str().unwrap_or_default()),
            needs: needs.map(|requirement| package_name(&requirement)).collect(),
            // pytest is often a development dependency of the root alone.
            command: Some(format!("uv run --all-packages pytest -v {}", places.join(" "))),
        })
    };
    Some(Workspace {
        members: folders.iter().filter_map(member).collect(),
        shared: &[MANIFEST, "uv.lock"],
        holds_tests: |_, path| holds_tests(path),
        tests,
        // Members' test files often share names, which one run of pytest refuses.
        whole: None,
    })
}

fn tests(tree: &dyn Tree, command: &Command, invocation: &Invocation, member: &Member) -> bool {
    let is_steered =
        |file: &&str| tree.text(file).is_some_and(|it| it.contains("testpaths") || it.contains("--ignore"));
    let takes_all = || {
        command.dir.is_empty()
            && command.args().iter().all(|word| word.starts_with('-') || word == ".")
            && invocation.selection.is_empty()
            && ![MANIFEST, "pytest.ini", "setup.cfg", "tox.ini"].iter().any(is_steered)
    };
    command.program() == "pytest"
        && ((!member.folder.is_empty() && is_picked(command, invocation, member, &[])) || takes_all())
}

fn holds_tests(path: &str) -> bool {
    path.ends_with(".py") && is_test_file(path)
}

/// Without paths, pytest would collect the other members' tests too.
fn root_test_places<'a>(tree: &'a dyn Tree, members: &[&str]) -> BTreeSet<&'a str> {
    let is_own =
        |path: &&String| holds_tests(path) && !members.iter().any(|member| paths::is_under(path, member));
    tree.paths().iter().filter(is_own).filter_map(|path| path.split('/').next()).collect()
}

/// The name at the start of a requirement, as Python's packaging compares it.
fn package_name(requirement: &str) -> String {
    let name = requirement.trim().split(|c: char| !c.is_alphanumeric() && !"-_.".contains(c)).next();
    name.unwrap_or_default().to_lowercase().replace(['_', '.'], "-")
}
