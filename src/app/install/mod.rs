//! Puts the git hooks in place, and takes them away again.

pub mod agents;
pub mod doctor;
mod managers;
pub mod project;
mod test_commands;

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, bail};

use crate::base::{path_text, text};
use crate::system::files::{self, Access};
use crate::system::git::Repo;
use managers::Manager;

const SHIM: &str = include_str!("../../../hooks/git-hook.sh");
const SIGNATURE: &str = "# harsh-critic git hook, version";
const BINARY_KEY: &str = "harsh-critic.binary";

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Hook {
    /// The gate
    PreCommit,
    /// Checks the commit message
    CommitMsg,
    /// Checks the commits being pushed
    PrePush,
}

impl Hook {
    pub const ALL: [Hook; 3] = [Hook::PreCommit, Hook::CommitMsg, Hook::PrePush];

    pub fn name(self) -> &'static str {
        match self {
            Hook::PreCommit => "pre-commit",
            Hook::CommitMsg => "commit-msg",
            Hook::PrePush => "pre-push",
        }
    }

    /// The command of ours that it runs.
    pub fn command(self) -> &'static str {
        match self {
            Hook::PreCommit => "before_commit",
            Hook::CommitMsg => "commit_msg",
            Hook::PrePush => "before_push",
        }
    }
}

/// The folder in which git looks for this repository's hooks.
pub struct Hooks<'a> {
    repo: &'a Repo,
    pub folder: PathBuf,
    /// The folder that git would use without `core.hooksPath`.
    pub default_folder: PathBuf,
}

impl<'a> Hooks<'a> {
    pub fn of(repo: &'a Repo) -> Result<Self> {
        let ask = |flags: &[&str]| {
            let path = repo
                .git
                .ask(&[&["rev-parse"], flags].concat())
                .context("git cannot say where its hooks are")?;
            anyhow::Ok(repo.root().join(path_text::to_path(&path)))
        };
        Ok(Hooks {
            repo,
            folder: ask(&["--git-path", "hooks"])?,
            default_folder: ask(&["--git-common-dir"])?.join("hooks"),
        })
    }

    pub fn file(&self, hook: Hook) -> PathBuf {
        self.folder.join(hook.name())
    }

    fn kept_file(&self, hook: Hook) -> PathBuf {
        self.folder.join(format!("{}.before-harsh-critic", hook.name()))
    }

    pub fn is_installed(&self, hook: Hook) -> bool {
        is_shim(&self.file(hook))
    }

    /// Whether the user's own git config sends every repository to this folder.
    fn is_global(&self) -> bool {
        let scoped = self.repo.git.ask(&["config", "--show-scope", "--get", "core.hooksPath"]);
        scoped.is_some_and(|line| line.starts_with("global") || line.starts_with("system"))
            && !self.folder.starts_with(self.repo.root())
    }

    /// Returns what to tell the user.
    pub fn install(&self, hook: Hook) -> Result<Vec<String>> {
        if let Some(manager) = Manager::owning(self, hook) {
            return Ok(manager.advice(
                self.repo.root(),
                hook,
                "manages this repository's hooks, so nothing was overwritten",
            ));
        }
        if self.folder.exists() && !self.folder.is_dir() {
            bail!(
                "core.hooksPath is {}, which turns hooks off; run `git config --unset core.hooksPath`",
                self.folder.display()
            );
        }
        let (file, kept) = (self.file(hook), self.kept_file(hook));
        let shim = self.shim(hook)?;
        let mut said = Vec::new();
        let displaces = file.symlink_metadata().is_ok() && !is_shim(&file);
        if displaces {
            if kept.symlink_metadata().is_ok() {
                bail!(
                    "both {} and {} hold someone's hook; merge or remove one, then install again",
                    file.display(),
                    kept.display()
                );
            }
            fs::rename(&file, &kept).with_context(|| format!("cannot move {}", file.display()))?;
            said.push(format!("Your existing hook still runs first, as {}", kept.display()));
        }
        files::write(&file, shim, Access::Executable)
            .inspect_err(|_| drop(displaces.then(|| fs::rename(&kept, &file))))?;
        said.insert(0, format!("Installed {}", file.display()));
        if let Some(manager) = Manager::configured_in(self.repo.root()) {
            said.extend(manager.advice(
                self.repo.root(),
                hook,
                "is configured here, and may replace that hook when it is set up",
            ));
        }
        Ok(said)
    }

    fn shim(&self, hook: Hook) -> Result<String> {
        let binary = env::current_exe().context("cannot tell where this program is")?;
        let binary = binary.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
        let shim = SHIM.replacen("hook=pre-commit", &format!("hook={}", hook.name()), 1);
        if self.folder == self.default_folder {
            return Ok(shim.replacen("binary=''", &format!("binary={}", text::shell_word(&binary)), 1));
        }
        self.repo.git.run(&["config", "--local", BINARY_KEY, &binary])?;
        Ok(if self.is_global() { shim.replacen("opt_in=''", "opt_in=yes", 1) } else { shim })
    }

    pub fn uninstall(&self, hook: Hook) -> Result<Vec<String>> {
        let (file, kept) = (self.file(hook), self.kept_file(hook));
        if !is_shim(&file) {
            let is_wired = |manager: &Manager| manager.runs_us(self.repo.root(), hook);
            let advise = |manager: Manager| {
                format!(
                    "Remove the harsh-critic lines from {} yourself.",
                    manager.file(self.repo.root(), hook)
                )
            };
            return Ok(Manager::owning(self, hook).filter(is_wired).map(advise).into_iter().collect());
        }
        let said = if kept.symlink_metadata().is_ok() {
            fs::rename(&kept, &file).with_context(|| format!("cannot restore {}", file.display()))?;
            format!("Restored your own {}", file.display())
        } else {
            files::remove(&file)?;
            format!("Removed {}", file.display())
        };
        if !Hook::ALL.into_iter().any(|hook| self.is_installed(hook)) {
            // There is no such section when the hook named the program itself.
            let _ = self.repo.git.run(&["config", "--local", "--remove-section", "harsh-critic"]);
        }
        Ok(vec![said])
    }

    /// Has git run the hook, which then only asks the program for its version.
    pub fn probe(&self, hook: Hook) -> Result<String> {
        let mut command = self.repo.git.command();
        let output = command.args(["hook", "run", hook.name()]).env("HARSH_CRITIC_PROBE", "1").output()?;
        let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).trim().to_owned();
        if !output.status.success() || !said.starts_with("harsh-critic ") {
            bail!("{}", if said.is_empty() { "it ends without running the gate" } else { &said });
        }
        Ok(said)
    }
}

pub fn is_shim(file: &Path) -> bool {
    files::read_text(file).ok().flatten().is_some_and(|text| text.contains(SIGNATURE))
}
