//! The `install` and `uninstall` commands.

use anyhow::Result;

use super::{Exit, say};
use crate::git::Repo;
use crate::install::{Hook, Hooks};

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

/// Undo `install`: without options, every hook of this repository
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
}

pub fn install(Install { mut targets }: Install) -> Result<Exit> {
    if targets.hook.is_empty() {
        targets.hook.push(Hook::PreCommit);
    }
    let repo = Repo::current()?;
    for hook in targets.hook {
        say(Hooks::of(&repo)?.install(hook)?);
    }
    Ok(Exit::Pass)
}

pub fn uninstall(Uninstall { mut targets }: Uninstall) -> Result<Exit> {
    if targets.hook.is_empty() {
        targets.hook.extend(Hook::ALL);
    }
    let repo = Repo::current()?;
    for hook in targets.hook {
        say(Hooks::of(&repo)?.uninstall(hook)?);
    }
    Ok(Exit::Pass)
}
