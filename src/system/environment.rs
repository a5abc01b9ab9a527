//! The environment variables, and the folders that they name.

use std::env;
use std::path::PathBuf;

pub fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

/// Whether the variable is set to something other than a "no".
pub fn is_set(name: &str) -> bool {
    variable(name)
        .is_some_and(|value| !["0", "false", "no", "off"].contains(&value.to_ascii_lowercase().as_str()))
}

/// The user's own folder, which holds the log, personal rules and the personal config.
pub fn own_folder() -> Option<PathBuf> {
    let moved = env::var_os("HARSH_CRITIC_HOME").filter(|folder| !folder.is_empty());
    moved.map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".drewgent")))
}
