//! Puts the git hooks in place, and takes them away again.

mod advice;
pub mod agents;
mod configured;
pub mod doctor;
pub mod launcher;
mod managers;
pub mod probe;
pub mod project;
mod shim;
mod test_commands;

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, bail};

use crate::base::{path_text, paths, text};
use crate::system::files::{self, Access};
use crate::system::git::Repo;
use managers::{Kind, Manager};
use shim::Parts;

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

    /// Whether a line of this script or config names that command.
    fn is_called_in(self, text: &str) -> bool {
        let calls =
            |line: &str| line.replace('-', "_").contains(self.command()) && line.contains("harsh-critic");
        text.lines().any(|line| !line.trim_start().starts_with('#') && calls(line))
    }
}

/// What an installation did, and what it leaves to the user.
#[derive(Default)]
pub struct Installed {
    pub said: Vec<String>,
    /// A hook that it wrote into the work tree.
    pub written: Option<String>,
    /// The manager's file that the user is asked to edit.
    pub to_edit: Option<String>,
    /// The command that puts that edit into effect, if one is needed.
    pub activation: Option<String>,
}

/// The folder in which git looks for this repository's hooks.
pub struct Hooks<'a> {
    repo: &'a Repo,
    pub folder: PathBuf,
    /// The folder that git would use without `core.hooksPath`.
    pub default_folder: PathBuf,
    tracked: OnceCell<Vec<String>>,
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
            tracked: OnceCell::new(),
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

    fn is_first_version(&self, hook: Hook) -> bool {
        Parts::of(&script(&self.file(hook))).is_some_and(|parts| parts.is_first_version())
    }

    /// The hook's path from the root, if its folder is part of the work tree, be that through a link.
    fn in_work_tree(&self, hook: Hook) -> Option<String> {
        let real = |folder: &Path| folder.canonicalize().unwrap_or_else(|_| folder.to_owned());
        let (folder, place) = (real(&self.folder), &self.repo.place);
        let inside = folder.strip_prefix(real(&place.root)).ok()?;
        (!folder.starts_with(real(place.common_dir()))).then(|| paths::slashed(&inside.join(hook.name())))
    }

    fn tracked_files(&self) -> &[String] {
        self.tracked.get_or_init(|| {
            let listed = self.repo.git.ask(&["ls-files", "-z"]).unwrap_or_default();
            listed.split_terminator('\0').map(str::to_owned).collect()
        })
    }

    fn is_tracked(&self, path: &str) -> bool {
        self.tracked_files().iter().any(|tracked| tracked == path)
    }

    /// Whether the user's own git config sends every repository to this folder.
    fn is_global(&self) -> bool {
        let scoped = self.repo.git.ask(&["config", "--show-scope", "--get", "core.hooksPath"]);
        scoped.is_some_and(|line| line.starts_with("global") || line.starts_with("system"))
            && !self.folder.starts_with(self.repo.root())
    }

    pub fn install(&self, hook: Hook) -> Result<Installed> {
        if let Some(name) = configured::gate(&self.repo.git, hook).filter(|_| !self.is_installed(hook)) {
            let said = vec![format!("Git's config already runs harsh-critic, as `hook.{name}`.")];
            return Ok(Installed { said, ..Installed::default() });
        }
        if let Some(manager) = Manager::owning(self, hook) {
            let situation = match manager.kind {
                Kind::Script => "is tracked, so it was left as it is",
                _ => "manages this repository's hooks, so nothing was overwritten",
            };
            let mut installed = advised(&manager, hook, situation);
            // It copies its commands into the hook, where the others read their file each time.
            if manager.kind == Kind::SimpleGitHooks && !hook.is_called_in(&script(&self.file(hook))) {
                installed.activation = manager.activation(hook);
            }
            return Ok(installed);
        }
        let said = self.write_shim(hook)?;
        let situation = "is configured here, and may replace that hook when it is set up";
        let installed = Manager::configured(self, hook).map(|manager| advised(&manager, hook, situation));
        let installed = installed.unwrap_or_default();
        Ok(Installed { said: [said, installed.said].concat(), written: self.in_work_tree(hook), ..installed })
    }

    fn write_shim(&self, hook: Hook) -> Result<Vec<String>> {
        if self.folder.exists() && !self.folder.is_dir() {
            bail!(
                "core.hooksPath is {}, which turns hooks off; run `git config --unset core.hooksPath`",
                self.folder.display()
            );
        }
        let (file, kept, section) = (self.file(hook), self.kept_file(hook), self.section(hook)?);
        let mut said = vec![format!("Installed {}", file.display())];
        let old = script(&file);
        let (new, displaces) = match Parts::of(&old) {
            Some(parts) => {
                said.extend(self.save_edits(hook, &parts)?);
                (parts.with(&section), false)
            }
            None if old.contains(&call_of_kept(hook)) => {
                (old.replacen(&call_of_kept(hook), &section, 1), false)
            }
            None => ([shim::FIRST_LINE, &section].concat(), file.symlink_metadata().is_ok()),
        };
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
        files::write(&file, new, Access::Executable)
            .inspect_err(|_| drop(displaces.then(|| fs::rename(&kept, &file))))?;
        Ok(said)
    }

    fn section(&self, hook: Hook) -> Result<String> {
        let binary = env::current_exe().context("cannot tell where this program is")?;
        let binary = binary.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
        if self.folder == self.default_folder && self.in_work_tree(hook).is_none() {
            return Ok(shim::section(hook, Some(&binary), false));
        }
        self.repo.git.run(&["config", "--local", BINARY_KEY, &binary])?;
        Ok(shim::section(hook, None, self.is_global()))
    }

    /// Lines inside our section cannot be told from ours, so the file is copied before that is replaced.
    fn save_edits(&self, hook: Hook, parts: &Parts) -> Result<Option<String>> {
        if !parts.is_edited() {
            return Ok(None);
        }
        let old = files::read(&self.file(hook))?.unwrap_or_default();
        let copy = self.folder.join(format!("{}.edited-{}", hook.name(), &text::digest([&old])[..6]));
        files::write(&copy, old, Access::Shared)?;
        Ok(Some(format!(
            "The gate's section had been edited. The old file is {}; add what you need of it to the hook's end.",
            copy.display()
        )))
    }

    pub fn uninstall(&self, hook: Hook) -> Result<Vec<String>> {
        let (file, kept) = (self.file(hook), self.kept_file(hook));
        let manager = Manager::owning(self, hook).or_else(|| Manager::configured(self, hook));
        let listed = manager.filter(|manager| manager.lists_gate(hook));
        let mut said = Vec::from_iter(
            listed.map(|it| format!("Remove the harsh-critic lines from {} yourself.", it.file)),
        );
        said.extend(
            configured::gate(&self.repo.git, hook)
                .map(|name| format!("Remove `hook.{name}` from git's config yourself.")),
        );
        let old = script(&file);
        let Some(parts) = Parts::of(&old) else { return Ok(said) };
        said.extend(self.save_edits(hook, &parts)?);
        let has_kept = kept.symlink_metadata().is_ok();
        said.push(if parts.has_others_lines() {
            let rest = parts.with(&if has_kept { call_of_kept(hook) } else { String::new() });
            files::write(&file, rest, Access::Executable)?;
            format!("Took the gate out of {}, and kept the other lines", file.display())
        } else if has_kept {
            fs::rename(&kept, &file).with_context(|| format!("cannot restore {}", file.display()))?;
            format!("Restored your own {}", file.display())
        } else {
            files::remove(&file)?;
            format!("Removed {}", file.display())
        });
        if !Hook::ALL.into_iter().any(|hook| self.is_installed(hook)) {
            // There is no such section when the hook named the program itself.
            let _ = self.repo.git.run(&["config", "--local", "--remove-section", "harsh-critic"]);
        }
        Ok(said)
    }
}

fn advised(manager: &Manager, hook: Hook, situation: &str) -> Installed {
    if manager.lists_gate(hook) {
        let said = vec![format!("{} already lists harsh-critic, in {}.", manager.name(), manager.file)];
        return Installed { said, ..Installed::default() };
    }
    let said = advice::for_manager(manager, hook, situation);
    Installed { said, to_edit: Some(manager.file.clone()), ..Installed::default() }
}

/// Takes our section's place where both the hook before it and other tools' lines have to go on running.
fn call_of_kept(hook: Hook) -> String {
    format!("\"${{0%/*}}/{}.before-harsh-critic\" \"$@\" || exit\n", hook.name())
}

/// Empty if there is no such file, or it is no script.
fn script(file: &Path) -> String {
    files::read_text(file).ok().flatten().unwrap_or_default()
}

fn is_shim(file: &Path) -> bool {
    Parts::of(&script(file)).is_some()
}
