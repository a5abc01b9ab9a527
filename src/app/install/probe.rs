//! Proves a hook by having git run it. The gate then judges nothing: it says that it was reached, and refuses.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use super::managers::{Kind, Manager};
use super::{Hook, Hooks, configured};
use crate::base::json::Fields;
use crate::base::{paths, yaml};
use crate::system::environment;
use crate::system::files::{self, Access};
use crate::system::process::{self, Captured, Ending, Interrupted};

/// Names the folder in which the gate leaves its answer. Managers may hide what a hook prints.
const VARIABLE: &str = "HARSH_CRITIC_PROBE";
/// Enough for pre-commit to build the program.
const PATIENCE: Duration = Duration::from_secs(15 * 60);
const VERSION: &str = concat!("harsh-critic ", env!("CARGO_PKG_VERSION"));

/// Answers the probe, if this process is part of one, and says whether it is.
pub fn answer(hook: Hook) -> Result<bool> {
    let Some(folder) = environment::path(VARIABLE) else { return Ok(false) };
    ensure!(folder.is_dir(), "{VARIABLE} is for `harsh-critic doctor` to set; unset it");
    files::write(&folder.join(hook.command()), VERSION, Access::Private).map(|()| true)
}

/// The version of the program that the hook reaches.
pub fn run(hooks: &Hooks, hook: Hook, manager: Option<&Manager>) -> Result<String> {
    let scratch = tempfile::tempdir().context("cannot make a temporary folder; check TMPDIR")?;
    let command = prepare(hooks, hook, manager, scratch.path())?;
    let mut output = Captured::default();
    let status = match process::run(command, Vec::new(), PATIENCE, |stream, bytes| output.add(stream, bytes))?
    {
        Ending::Exited(status) => status,
        Ending::TimedOut => bail!("it did not end within {} minutes", PATIENCE.as_secs() / 60),
        Ending::Interrupted => bail!(Interrupted),
    };
    let output = output.text();
    let said: Vec<&str> = output.lines().filter(|line| !line.trim().is_empty()).collect();
    let last_words = said[said.len().saturating_sub(3)..].join(" ");
    match files::read_text(&scratch.path().join(hook.command()))? {
        Some(_) if status == 0 => bail!("it runs the gate, and then ignores the gate's refusal"),
        Some(version) => Ok(version),
        // The first version of our hook answers by itself.
        None if hooks.is_first_version(hook) && said.contains(&VERSION) => Ok(VERSION.to_owned()),
        None if said.is_empty() => bail!("it ends without running the gate"),
        None => bail!("it ends without running the gate, and says: {last_words}"),
    }
}

fn prepare(hooks: &Hooks, hook: Hook, manager: Option<&Manager>, scratch: &Path) -> Result<Command> {
    let (git, index) = (&hooks.repo.git, scratch.join("index"));
    stage(hooks, manager, &index);
    let mut command = git.command();
    command.env(VARIABLE, scratch).env("GIT_INDEX_FILE", index).env_remove("GIT_LITERAL_PATHSPECS");
    let is_under_prek = manager.is_some_and(|it| it.kind == Kind::PreCommit);
    for other in
        configured::hooks(git, hook).iter().filter(|it| !(it.is_gate || (is_under_prek && it.is_prek())))
    {
        command.arg("-c").arg(format!("hook.{}.enabled=false", other.name));
    }
    command.envs(manager.into_iter().flat_map(skipping_others));
    command.args(["hook", "run"]);
    let head = hooks.repo.commit_id("HEAD").unwrap_or_default();
    // pre-commit runs nothing for a push without refs. Other hooks get none, so that they upload nothing.
    if hook == Hook::PrePush && is_under_prek {
        let refs = scratch.join("refs");
        files::write(&refs, format!("HEAD {head} refs/heads/probe {head}\n"), Access::Private)?;
        command.arg("--to-stdin").arg(refs);
    }
    command.args([hook.name(), "--"]);
    match hook {
        Hook::PreCommit => {}
        Hook::CommitMsg => {
            // A form that linters of messages accept.
            files::write(&scratch.join("message"), "chore: check the hook\n", Access::Private)?;
            command.arg(scratch.join("message"));
        }
        Hook::PrePush => drop(command.args([".", "."])),
    }
    Ok(command)
}

/// Fills an index of the probe's own, so that no formatter gets the user's work. It stages one deletion, which
/// is the commit that hooks most like to skip. A step that fails, as in an empty repository, leaves less staged.
fn stage(hooks: &Hooks, manager: Option<&Manager>, index: &Path) {
    let git = |args: &[&str]| drop(hooks.repo.git.command().env("GIT_INDEX_FILE", index).args(args).output());
    git(&["read-tree", "HEAD"]);
    let committed = hooks.repo.git.ask(&["ls-tree", "-r", "-z", "--name-only", "HEAD"]).unwrap_or_default();
    git(&["update-index", "--force-remove", "--", committed.split('\0').next().unwrap_or_default()]);
    // pre-commit would set aside what is not staged, and refuses an unstaged config.
    if let Some(manager) = manager.filter(|it| it.kind == Kind::PreCommit || committed.is_empty()) {
        git(&["add", "--update"]);
        git(&["add", "--force", "--", &manager.file]);
    }
}

/// The variables that tell the manager to leave out its other entries.
fn skipping_others(manager: &Manager) -> Vec<(&'static str, String)> {
    let variables: &[&str] = match manager.kind {
        Kind::PreCommit => &["SKIP", "PREK_SKIP"],
        Kind::Lefthook => &["LEFTHOOK_EXCLUDE"],
        _ => &[],
    };
    let config = match paths::extension(&manager.file).as_str() {
        "toml" => toml::from_str(&manager.text).ok(),
        "json" | "jsonc" => super::agents::json_values(&manager.text),
        _ => yaml::parse(&manager.text).map(|node| node.to_json()),
    };
    let others = other_entries(&config.unwrap_or_default());
    // What the user's environment skips is skipped at a commit too.
    let list = |name: &str| others.iter().cloned().chain(environment::variable(name)).collect::<Vec<_>>();
    let is_heeded = |name: &&&str| **name != "PREK_SKIP" || environment::has(name);
    variables.iter().filter(is_heeded).map(|name| (*name, list(name).join(","))).collect()
}

fn other_entries(config: &Value) -> Vec<String> {
    let is_other = |entry: &Value| !entry.to_string().contains("harsh-critic");
    let mut names = Vec::new();
    for key in ["commands", "scripts"] {
        let entries = config[key].as_object().into_iter().flatten();
        names.extend(entries.filter(|(_, entry)| is_other(entry)).map(|(name, _)| name.clone()));
    }
    for entry in config["hooks"].items().iter().chain(config["jobs"].items()).filter(|it| is_other(it)) {
        names.push(entry.any(&["id", "name", "run", "script"]).text().into_owned());
    }
    let inner = config.as_object().into_iter().flat_map(|fields| fields.values()).chain(config.items());
    names.into_iter().chain(inner.flat_map(other_entries)).filter(|name| !name.is_empty()).collect()
}
