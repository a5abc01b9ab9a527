//! Whether anything outside the project can use what a file offers.

use super::tokens::has;
use super::{ItemRef, Outline, Role, is_named_in};
use crate::base::paths;
use crate::base::words::{self, is_among, starts_with_any};
use crate::model::Tree;

const MANIFESTS: &[&str] = &["pyproject.toml", "setup.py", "package.json", "Cargo.toml", "go.mod", "Gemfile"];
/// Programs that people run by convention, with no file to say so.
const ENTRY_STEMS: &[&str] = &[
    "main", "__main__", "index", "app", "cli", "server", "run", "manage", "handler", "middleware",
    "extension",
];

/// The file's name up to its first dot.
pub fn stem(path: &str) -> &str {
    paths::file_name(path).split('.').next().unwrap_or_default()
}

/// The folder and the text of the closest file called `name` at or above `path`.
pub fn nearest<'a>(path: &'a str, name: &str, project: &dyn Tree) -> Option<(&'a str, String)> {
    let mut folders = path.rmatch_indices('/').map(|(at, _)| &path[..=at]).chain([""]);
    folders.find_map(|folder| Some((folder, project.text(&format!("{folder}{name}"))?)))
}

fn has_manifest(project: &dyn Tree) -> bool {
    MANIFESTS.iter().any(|name| project.text(name).is_some())
}

/// In a top folder for what is put aside, which is no package of the project.
pub fn is_set_aside(file: &Outline, project: &dyn Tree) -> bool {
    const FOLDERS: &[&str] =
        &["archive", "archived", "attic", "backup", "backups", "scratch", "temp", "tmp", "old"];
    let language = file.tree.language;
    file.path.split_once('/').is_some_and(|(top, _)| {
        words::of_name(top).first().is_some_and(|word| is_among(word, FOLDERS))
            && !language.folders_are_packages
            && language.package_file.is_none_or(|name| project.text(&format!("{top}/{name}")).is_none())
            && has_manifest(project)
    })
}

/// A program of one file that lies beside the project's packages, and is not one of them.
pub fn is_loose_script(file: &Outline, project: &dyn Tree) -> bool {
    let language = file.tree.language;
    let is_guard = |text: &str| language.script_guard == Some(text);
    let in_package = |name| paths::beside(file.path, name).is_some_and(|path| project.text(&path).is_some());
    let is_declared =
        |name: &&str| project.text(name).is_some_and(|text| is_named_in(&text, stem(file.path)));

    file.item(0).own_tokens().any(|token| is_guard(token.text))
        && !is_among(stem(file.path), ENTRY_STEMS)
        && !file.path.split('/').any(|folder| is_among(folder, &["src", "lib", "bin"]))
        && !language.package_file.is_some_and(in_package)
        && has_manifest(project)
        && !MANIFESTS.iter().any(is_declared)
}

/// Whether a framework or the language may call it without naming it.
pub fn may_be_called_unnamed(item: ItemRef) -> bool {
    /// How the methods of standard interfaces start.
    const PROTOCOLS: &[&str] =
        &["Marshal", "Unmarshal", "Serve", "String", "Error", "Unwrap", "toJSON", "toString"];
    let is_decorated = |it: ItemRef| it.annotations().any(|it| it.starts_with(&["@"]));
    let is_heir = |owner: ItemRef| {
        owner.role != Role::File && (is_decorated(owner) || has(owner.header(), &["extends", "implements"]))
    };
    is_decorated(item)
        || is_among(item.name(), &["main", "init"])
        || (item.role == Role::Function && item.annotations().next().is_some())
        || (!item.scope.is_empty() && starts_with_any(item.name(), PROTOCOLS))
        || item.owner().is_some_and(is_heir)
}

/// No other module may import a program, or a package below `internal`.
pub(super) fn is_closed_go(file: &Outline, project: &dyn Tree) -> bool {
    let is_program = file.tree.tokens.get(1).is_some_and(|package| package.is("main"));
    (is_program || file.path.split('/').any(|folder| folder == "internal"))
        && nearest(file.path, "go.mod", project).is_some()
}

/// A crate without a library.
pub(super) fn is_closed_rust(file: &Outline, project: &dyn Tree) -> bool {
    nearest(file.path, "Cargo.toml", project).is_some_and(|(folder, manifest)| {
        let has_file = |name| project.text(&format!("{folder}src/{name}")).is_some();
        !manifest.contains("[lib]") && !has_file("lib.rs") && has_file("main.rs")
    })
}

/// A package that is private or offers only commands, apart from the files that are loaded by their place.
pub(super) fn is_closed_javascript(file: &Outline, project: &dyn Tree) -> bool {
    const LOADED_FOLDERS: &[&str] = &[
        "pages", "app", "routes", "api", "functions", "plugins", "commands", "handlers", "public", "static",
    ];
    let is_default =
        |token: &&super::tokens::Token| token.is("export") && file.tree.followed_by(token, &["default"]);
    let is_closed = |(folder, text): (&str, String)| {
        let Ok(manifest) = serde_json::from_str::<serde_json::Value>(&text) else { return false };
        let has_key = |key: &&str| manifest.get(key).is_some();
        let is_program = has_key(&"bin") && !["main", "module", "exports", "types"].iter().any(has_key);
        (manifest["private"] == true || is_program)
            && !text.contains(&format!("/{}.", stem(file.path)))
            && !file.path[folder.len()..].split('/').any(|folder| is_among(folder, LOADED_FOLDERS))
    };
    !is_among(stem(file.path), ENTRY_STEMS)
        && !file.tree.tokens.iter().any(|token| is_default(&token))
        && nearest(file.path, "package.json", project).is_some_and(is_closed)
}
