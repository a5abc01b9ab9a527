//! The `install` and `uninstall` commands.

use std::path::PathBuf;

use anyhow::Result;

use super::{Exit, say};
use crate::app::install::agents::{self, Scope};
use crate::app::install::{Hook, Hooks, doctor};
use crate::facts::agents::Agent;
use crate::system::files::{self, Access};
use crate::system::git::Repo;

/// Install the git hook, or wire the gate into a coding agent
#[derive(clap::Args)]
#[command(after_help = "Examples:
  harsh-critic install
  harsh-critic install --hook commit-msg --hook pre-push
  harsh-critic install --agent claude")]
pub struct Install {
    #[command(flatten)]
    targets: Targets,
}

/// Undo `install`: without options, every git and agent hook of this repository
#[derive(clap::Args)]
#[command(after_help = "Examples:
  harsh-critic uninstall
  harsh-critic uninstall --agent claude --global")]
pub struct Uninstall {
    #[command(flatten)]
    targets: Targets,
}

#[derive(clap::Args)]
struct Targets {
    /// A git hook
    #[arg(long, value_name = "HOOK", value_delimiter = ',')]
    hook: Vec<Hook>,
    /// A coding agent
    #[arg(long, value_name = "NAME", value_delimiter = ',', ignore_case = true)]
    agent: Vec<Agent>,
    /// Use the user's own agent settings instead of the project's
    #[arg(long, conflicts_with = "hook")]
    global: bool,
}

impl Targets {
    fn repo(&self) -> Result<Option<Repo>> {
        (!self.global).then(Repo::current).transpose()
    }
}

fn scope(repo: Option<&Repo>) -> Scope<'_> {
    repo.map_or(Scope::Global, |repo| Scope::Project(repo.root()))
}

/// An agent without project settings is wired for every project, so a bare `uninstall` undoes that only
/// in the repository that has this mark.
fn shared_mark(repo: Option<&Repo>, agent: Agent) -> Option<PathBuf> {
    agent.project_folder.is_none().then_some(repo?.place.state_dir().join(format!("installed-{agent}")))
}

pub fn install(Install { mut targets }: Install) -> Result<Exit> {
    anyhow::ensure!(
        !targets.global || !targets.agent.is_empty(),
        "--global is for agents; name one with --agent"
    );
    let repo = targets.repo()?;
    for agent in &targets.agent {
        say(agents::install(*agent, scope(repo.as_ref()))?);
    }
    for mark in targets.agent.iter().filter_map(|agent| shared_mark(repo.as_ref(), *agent)) {
        files::write(&mark, "", Access::Private)?;
    }
    if !targets.agent.is_empty() {
        let unreachable =
            targets.agent.iter().find_map(|it| doctor::reachable(*it, scope(repo.as_ref())).err());
        say(unreachable.map(|error| format!("Warning: {error}. Add its folder to PATH.")));
    }
    // An agent's commits are gated by the git hook.
    if targets.hook.is_empty() {
        targets.hook.push(Hook::PreCommit);
    }
    if let Some(hooks) = repo.as_ref().map(Hooks::of).transpose()? {
        for hook in targets.hook {
            let installed = hooks.install(hook)?;
            say(installed.said);
            say(installed.activation.map(|command| format!("Then run `{command}`.")));
        }
    }
    Ok(Exit::Pass)
}

pub fn uninstall(Uninstall { mut targets }: Uninstall) -> Result<Exit> {
    let repo = targets.repo()?;
    if targets.hook.is_empty() && targets.agent.is_empty() {
        (targets.hook, targets.agent) = (Hook::ALL.to_vec(), Agent::all().collect());
        targets.agent.retain(|agent| shared_mark(repo.as_ref(), *agent).is_none_or(|mark| mark.exists()));
    }
    for mark in targets.agent.iter().filter_map(|agent| shared_mark(repo.as_ref(), *agent)) {
        files::remove(&mark)?;
    }
    let mut undone = Vec::new();
    if let Some(hooks) = repo.as_ref().map(Hooks::of).transpose()? {
        undone.extend(targets.hook.iter().map(|hook| hooks.uninstall(*hook)));
    }
    undone.extend(targets.agent.iter().map(|agent| agents::uninstall(*agent, scope(repo.as_ref()))));
    // One file that cannot be parsed does not keep the others installed.
    let lines: Vec<String> = undone.iter().flatten().flatten().cloned().collect();
    say(if lines.is_empty() { vec!["Nothing was removed.".to_owned()] } else { lines });
    undone.into_iter().collect::<Result<Vec<_>>>().map(|_| Exit::Pass)
}
