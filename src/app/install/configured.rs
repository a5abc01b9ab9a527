//! Hooks that git's config defines, as it can since git 2.54.

use super::Hook;
use crate::system::git::Git;

pub struct Configured {
    pub name: String,
    pub command: String,
    pub is_gate: bool,
}

impl Configured {
    /// prek registers itself here where git allows it.
    pub fn is_prek(&self) -> bool {
        self.command.contains("hook-impl")
    }
}

/// Those that git will run. An older git knows of none.
pub fn hooks(git: &Git, hook: Hook) -> Vec<Configured> {
    let listed = git.ask(&["hook", "list", hook.name()]).unwrap_or_default();
    // The list also has a line for the hook file, and marks what is disabled. Neither is a name with a command.
    let describe = |name: &str| {
        let command = git.ask(&["config", "--get", &format!("hook.{name}.command")])?;
        Some(Configured { name: name.to_owned(), is_gate: hook.is_called_in(&command), command })
    };
    listed.lines().filter_map(describe).collect()
}

/// The name of the one that runs the gate.
pub fn gate(git: &Git, hook: Hook) -> Option<String> {
    hooks(git, hook).into_iter().find(|it| it.is_gate).map(|it| it.name)
}
