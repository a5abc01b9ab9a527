//! The workspaces of npm, Yarn, Bun and pnpm.

use serde_json::Value;

use super::{Member, Workspace, in_folder, is_picked, member_folders, strings};
use crate::base::paths;
use crate::base::words::is_among;
use crate::base::yaml;
use crate::facts::runners::breadth::has_all_members;
use crate::facts::runners::known::javascript::EXTENSIONS;
use crate::facts::runners::known::npm::{manager, package_command};
use crate::facts::runners::{Invocation, Purpose};
use crate::facts::shell::{self, Command};
use crate::model::{Tree, path_kind};

const MANIFEST: &str = "package.json";
const NEEDS: &[&str] = &["dependencies", "devDependencies", "peerDependencies", "optionalDependencies"];

pub fn read(tree: &dyn Tree) -> Option<Workspace> {
    let manifest =
        |folder: &str| serde_json::from_str::<Value>(&tree.text(&in_folder(folder, MANIFEST))?).ok();
    let patterns = match tree.text("pnpm-workspace.yaml") {
        Some(text) => pnpm_packages(&text)?,
        None => manifest("")
            .map(|root| strings(root["workspaces"].get("packages").unwrap_or(&root["workspaces"])))?,
    };
    let excluded: Vec<String> =
        patterns.iter().filter_map(|it| it.strip_prefix('!')).map(str::to_owned).collect();
    // The root's `pretest` builds what the packages import from each other.
    let prepare = manifest("").filter(|root| root["scripts"]["pretest"].is_string());
    let prepare = prepare.map_or(String::new(), |_| format!("{} run pretest && ", manager(tree, "")));
    let member = |folder: &str| {
        let manifest = manifest(folder)?;
        let needs =
            NEEDS.iter().filter_map(|key| manifest[key].as_object()).flat_map(|table| table.keys().cloned());
        let own = package_command(tree, &in_folder(folder, "")).filter(|_| !folder.is_empty());
        Some(Member {
            folder: folder.to_owned(),
            name: manifest["name"].as_str().unwrap_or_default().to_owned(),
            needs: needs.collect(),
            // Without a script of its own, it is the root's that runs its tests.
            command: own.map(|own| format!("{prepare}{own}")).or_else(|| package_command(tree, "")),
        })
    };
    let whole = match manager(tree, "") {
        _ if root_tests_all(tree) => package_command(tree, ""),
        "npm" => Some(format!("{prepare}npm test --workspaces --if-present")),
        "pnpm" => Some(format!("{prepare}pnpm -r --no-bail test")),
        _ => None,
    };
    Some(Workspace {
        whole,
        tests,
        members: member_folders(tree, MANIFEST, &patterns, &excluded)
            .into_iter()
            .filter_map(member)
            .collect(),
        shared: &[
            MANIFEST, "package-lock.json", "pnpm-lock.yaml", "pnpm-workspace.yaml", "yarn.lock", "bun.lock",
        ],
        holds_tests: |_, path| path_kind::is_test_code(path) && is_among(&paths::extension(path), EXTENSIONS),
    })
}

fn tests(tree: &dyn Tree, command: &Command, invocation: &Invocation, member: &Member) -> bool {
    let is_root = command.dir.is_empty() && invocation.selection.is_empty();
    let has_own_script =
        || !member.folder.is_empty() && package_command(tree, &in_folder(&member.folder, "")).is_some();
    invocation.tasks == ["test"]
        && matches!(command.program(), "npm" | "pnpm" | "yarn")
        && has_own_script()
        && (is_picked(command, invocation, member, &["-w", "--workspace", "-F", "--filter"])
            || (is_root && root_tests_all(tree)))
}

/// Whether the root's test script only runs that of every member.
fn root_tests_all(tree: &dyn Tree) -> bool {
    let root: Value =
        tree.text(MANIFEST).and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default();
    shell::parse(root["scripts"]["test"].as_str().unwrap_or_default()).iter().any(|command| {
        let invocation = Invocation::of(command);
        invocation.tasks == ["test"]
            && invocation.purpose == Purpose::Test { subset: false }
            && (has_all_members(command) || command.program() == "turbo")
    })
}

fn pnpm_packages(text: &str) -> Option<Vec<String>> {
    let root = yaml::parse(text)?;
    Some(root.items().first()?.get("packages")?.items().iter().map(|item| item.text().to_owned()).collect())
}
