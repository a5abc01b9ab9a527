//! Cargo's workspaces.

use serde_json::Value;

use super::{Member, Workspace, in_folder, is_picked, member_folders, strings, toml_at};
use crate::base::{paths, text};
use crate::facts::runners::Invocation;
use crate::facts::runners::known::cargo::is_rust_with_tests;
use crate::facts::shell::Command;
use crate::model::Tree;

const MANIFEST: &str = "Cargo.toml";

pub fn read(tree: &dyn Tree) -> Option<Workspace> {
    let root = toml_at(tree, "", MANIFEST)?;
    let workspace = root.get("workspace")?;
    let (mut listed, excluded) = (strings(&workspace["members"]), strings(&workspace["exclude"]));
    // What a member names by its path is a member too.
    for folder in member_folders(tree, MANIFEST, &listed, &excluded) {
        let manifest = toml_at(tree, folder, MANIFEST).unwrap_or_default();
        let needs = dependencies(&manifest).chain(dependencies(&manifest["workspace"]));
        listed.extend(
            needs.filter_map(|(_, need)| paths::beside(&in_folder(folder, MANIFEST), need["path"].as_str()?)),
        );
    }
    let real_name = |(key, need): (&String, &Value)| {
        need["package"]
            .as_str()
            .or(workspace["dependencies"][key]["package"].as_str())
            .unwrap_or(key)
            .to_owned()
    };
    let member = |folder| {
        let manifest = toml_at(tree, folder, MANIFEST)?;
        let name = manifest["package"]["name"].as_str()?;
        Some(Member {
            folder: str::to_owned(folder),
            name: name.to_owned(),
            needs: dependencies(&manifest).map(real_name).collect(),
            command: Some(format!("cargo test -p {} --no-fail-fast", text::shell_word(name))),
        })
    };
    Some(Workspace {
        members: member_folders(tree, MANIFEST, &listed, &excluded).into_iter().filter_map(member).collect(),
        shared: &[MANIFEST, "Cargo.lock"],
        holds_tests: is_rust_with_tests,
        tests,
        whole: Some("cargo test --workspace --no-fail-fast".to_owned()),
    })
}

fn tests(tree: &dyn Tree, command: &Command, invocation: &Invocation, member: &Member) -> bool {
    // Where the root is no package, Cargo takes every member by default.
    let is_virtual =
        |root: Value| root["package"].is_null() && root["workspace"]["default-members"].is_null();
    let takes_all = || {
        command.dir.is_empty()
            && invocation.selection.is_empty()
            && toml_at(tree, "", MANIFEST).is_some_and(is_virtual)
    };
    command.program() == "cargo"
        && (is_picked(command, invocation, member, &["-p", "--package"]) || takes_all())
}

fn dependencies(manifest: &Value) -> impl Iterator<Item = (&String, &Value)> {
    let targets = manifest["target"].as_object().into_iter().flat_map(|targets| targets.values());
    let tables = [manifest].into_iter().chain(targets).flat_map(|owner| {
        ["dependencies", "dev-dependencies", "build-dependencies"].map(|key| owner[key].as_object())
    });
    tables.flatten().flatten()
}
