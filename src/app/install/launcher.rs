//! Shell lines that find the program on anyone's machine, and let a teammate who lacks it carry on.

use std::env;
use std::path::{Path, PathBuf};

use super::Hook;
use crate::facts::agents::Agent;
use crate::system::environment;
use crate::system::files::is_executable;

/// Where a project keeps a version that it has pinned. That comes before the user's own.
const PROJECT_FOLDERS: [&str; 3] = ["node_modules/.bin", ".venv/bin", "venv/bin"];
/// Where installers put it. Graphical clients often lack these on their PATH.
const HOME_FOLDERS: [&str; 2] = [".local/bin", ".cargo/bin"];
pub const NOTICE: &str = "harsh-critic is not installed, so nothing was checked.";

/// A value for PATH, to go between double quotes. Each of `projects` is empty or ends with a slash.
pub fn search_path(projects: &[&str]) -> String {
    let pinned =
        projects.iter().flat_map(|project| PROJECT_FOLDERS.map(|folder| format!("{project}{folder}")));
    let own = HOME_FOLDERS.map(|folder| format!("$HOME/{folder}"));
    pinned.chain(["$PATH".to_owned()]).chain(own).collect::<Vec<_>>().join(":")
}

/// For a hook manager, which runs it at the work tree's root. `message` spells the message's file.
pub fn for_git(hook: Hook, projects: &[&str], message: &str) -> String {
    let argument = if hook == Hook::CommitMsg { format!(" {message}") } else { String::new() };
    format!(
        "PATH=\"{}\"; if command -v harsh-critic >/dev/null; then harsh-critic {}{argument}; \
         else echo \"{NOTICE}\" >&2; fi",
        search_path(projects),
        hook.command()
    )
}

/// What stands before the program's name in an agent's settings. An agent may be in any folder. The user's own
/// settings apply to strangers' repositories too, so they never look in the project.
pub fn agent_prefix(is_global: bool) -> String {
    match is_global {
        true => format!("PATH=\"{}\" ", search_path(&[])),
        false => {
            format!("r=$(git rev-parse --show-toplevel 2>/dev/null); PATH=\"{}\" ", search_path(&["$r/"]))
        }
    }
}

pub fn agent_call(agent: Agent, is_global: bool) -> String {
    format!("harsh-critic hook {agent}{}", if is_global { " --global" } else { "" })
}

/// The program that these lines would start, in the project at `root` or outside any.
pub fn find(root: Option<&Path>) -> Option<PathBuf> {
    let pinned = root.into_iter().flat_map(|root| PROJECT_FOLDERS.map(|folder| root.join(folder)));
    let own = environment::home().into_iter().flat_map(|home| HOME_FOLDERS.map(|folder| home.join(folder)));
    let name = format!("harsh-critic{}", env::consts::EXE_SUFFIX);
    let folders = pinned.chain(environment::program_folders()).chain(own);
    folders.map(|folder| folder.join(&name)).find(|file| is_executable(file))
}
