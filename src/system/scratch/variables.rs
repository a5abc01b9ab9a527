//! The environment in which tests run on the copy and write nowhere else.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;

use super::Room;
use super::room::remove;
use crate::system::environment;

/// Where toolchains and downloaded packages are, below the real home folder.
const INSTALLED: &[(&str, &str)] = &[
    ("RUSTUP_HOME", ".rustup"),
    ("CARGO_HOME", ".cargo"),
    ("GOPATH", "go"),
    ("GOENV", ".config/go/env"),
    ("PYTHONUSERBASE", ".local"),
    ("PYENV_ROOT", ".pyenv"),
    ("UV_PYTHON_INSTALL_DIR", ".local/share/uv/python"),
    ("COREPACK_HOME", ".cache/node/corepack"),
    ("VOLTA_HOME", ".volta"),
    ("ASDF_DATA_DIR", ".asdf"),
    ("MISE_DATA_DIR", ".local/share/mise"),
    ("PLAYWRIGHT_BROWSERS_PATH", ".cache/ms-playwright"),
];
/// A build cache that is shared with the work tree makes the work tree's own tests fail afterwards.
const BUILD_CACHES: &[(&str, &str)] =
    &[("CARGO_TARGET_DIR", "cargo"), ("CARGO_BUILD_BUILD_DIR", "cargo"), ("GOCACHE", "go")];
const FIXED: &[(&str, &str)] = &[
    // Runners then neither watch nor write the snapshots that are missing.
    ("CI", "1"),
    ("NO_COLOR", "1"),
    ("PYTHONDONTWRITEBYTECODE", "1"),
];
const DROPPED: &[&str] =
    &["GIT_", "XDG_", "PYTHONPYCACHEPREFIX", "INSTA_UPDATE", "GITHUB_", "NODE_TEST_CONTEXT"];

/// `text` with the work tree's path replaced by the copy's.
pub fn moved(text: &str, original: &Path, root: &Path) -> String {
    let (original, root) = (original.to_string_lossy(), root.to_string_lossy());
    let is_in_name = |c: char| c.is_alphanumeric() || "._-".contains(c);
    let (mut result, mut done) = (String::new(), 0);
    for (at, found) in text.match_indices(&*original) {
        if !text[at + found.len()..].starts_with(is_in_name) && !text[..at].ends_with(is_in_name) {
            result.extend([&text[done..at], &root]);
            done = at + found.len();
        }
    }
    result + &text[done..]
}

/// Gives the command an empty home and temporary folder. `source_roots` are Python's, from the copy's root.
pub fn isolate(command: &mut Command, room: &Room, original: &Path, source_roots: &[String]) -> Result<()> {
    for (name, value) in environment::all() {
        let is_dropped = DROPPED.iter().any(|start| name.starts_with(start))
            && !name.starts_with("GIT_AUTHOR_")
            && !name.starts_with("GIT_COMMITTER_");
        match name.as_str() {
            _ if is_dropped => command.env_remove(name),
            // Caches such as these are not copied.
            _ if INSTALLED.iter().any(|(installed, _)| *installed == name) => command,
            _ => command.env(name, moved(&value, original, &room.root)),
        };
    }
    let installed = INSTALLED.iter().filter(|(name, _)| !environment::has(name));
    let installed = installed.filter_map(|(name, folder)| Some((name, environment::home()?.join(folder))));
    command.envs(installed.filter(|(_, folder)| folder.exists()));
    command
        .envs(BUILD_CACHES.iter().map(|(name, folder)| (name, room.cache(folder))))
        .envs(FIXED.iter().copied());
    for (names, folder) in [(&["HOME", "USERPROFILE"][..], "home"), (&["TMPDIR", "TEMP", "TMP"], "tmp")] {
        let folder = room.passing(folder);
        remove(&folder);
        fs::create_dir_all(&folder)?;
        command.envs(names.iter().map(|name| (name, &folder)));
    }
    // An editable install outside the work tree leads to the original, and `uv run` would point it at the copy.
    let inherited = environment::variable("PYTHONPATH").map(|it| moved(&it, original, &room.root));
    let roots = source_roots.iter().map(|folder| room.root.join(folder).to_string_lossy().into_owned());
    let search_path = Vec::from_iter(roots.chain(inherited)).join(if cfg!(windows) { ";" } else { ":" });
    command.envs((!search_path.is_empty()).then_some(("PYTHONPATH", search_path)));
    let has_environment = original.join(".venv").exists()
        || ["UV_PROJECT_ENVIRONMENT", "VIRTUAL_ENV"].iter().any(|it| environment::has(it));
    command.envs(has_environment.then_some(("UV_NO_SYNC", "1")));
    Ok(())
}
