//! Wires the hooks and the skill into an agent's settings, and takes them out again.

pub mod plugin_list;
mod settings;
mod switches;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use crate::base::text;
use crate::facts::agents::Agent;
use crate::facts::agents::descriptor::HookFile;
use crate::system::environment;
use crate::system::files::{self, Access};
pub use settings::values as json_values;
pub use switches::turned_off;

const SKILL: &str = include_str!("../../../../hooks/skill/SKILL.md");
/// Each file that is ours alone says this, so that nobody else's is replaced or removed.
const OWNERSHIP: &str = "Installed by `harsh-critic install`";

#[derive(Clone, Copy)]
pub enum Scope<'a> {
    /// The work tree with this root.
    Project(&'a Path),
    Global,
}

impl Scope<'_> {
    fn is_global(self) -> bool {
        matches!(self, Scope::Global)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Absent,
    /// Some hooks are missing or out of date.
    Partial,
    /// The entries are those of an earlier release, which fail where the program is missing.
    Unguarded,
    Installed,
}

/// One file of an installation.
struct Part {
    path: PathBuf,
    kind: Kind,
}

#[derive(Clone, Copy)]
enum Kind {
    Hooks(HookFile),
    Skill,
}

/// Installs, and returns what to tell the user. Nothing is written unless every file can be.
pub fn install(agent: Agent, scope: Scope) -> Result<Vec<String>> {
    let mut lines = Vec::new();
    let mut writes = Vec::new();
    for part in parts(agent, scope)? {
        let old = files::read_to_edit(&part.path)?;
        if matches!(part.kind, Kind::Skill) && old.as_ref().is_some_and(|old| !old.contains(OWNERSHIP)) {
            lines.push(format!("{agent}: kept your own skill in {}", shown(&part.path, scope)));
            continue;
        }
        let new = part.with_hooks(agent, scope, old.as_deref())?;
        if old.as_ref() != Some(&new) {
            writes.push((part, new));
        }
    }
    if writes.is_empty() {
        lines.push(format!("{agent}: already installed"));
    }
    for (part, new) in writes {
        files::write(&part.path, new, Access::Shared)?;
        lines.push(format!("{agent}: wrote {}", shown(&part.path, scope)));
    }
    lines.extend(
        agent.setup.caveats[usize::from(scope.is_global())].map(|caveat| format!("{agent}: {caveat}")),
    );
    Ok(lines)
}

/// Takes out what `install` put in, and returns what to tell the user.
pub fn uninstall(agent: Agent, scope: Scope) -> Result<Vec<String>> {
    let mut lines = Vec::new();
    for part in parts(agent, scope)? {
        let Some(old) = files::read_to_edit(&part.path)?.filter(|old| old.contains("harsh-critic")) else {
            continue;
        };
        match part.without_hooks(agent, &old)? {
            Some(new) if new == old => {}
            Some(new) => {
                files::write(&part.path, new, Access::Shared)?;
                lines.push(format!("{agent}: took the hooks out of {}", shown(&part.path, scope)));
            }
            None => {
                files::remove(&part.path)?;
                remove_emptied_folders(&part.path, scope);
                lines.push(format!("{agent}: removed {}", shown(&part.path, scope)));
            }
        }
    }
    Ok(lines)
}

pub fn status(agent: Agent, scope: Scope) -> Result<Status> {
    let (mut has_some, mut has_all, mut is_unguarded) = (false, true, false);
    for part in parts(agent, scope)?.iter().filter(|part| !matches!(part.kind, Kind::Skill)) {
        let Some(old) = files::read_to_edit(&part.path)?.filter(|old| old.contains("harsh-critic")) else {
            has_all = false;
            continue;
        };
        has_some |= part.without_hooks(agent, &old)?.is_none_or(|new| new != old);
        let guarded = match part.kind {
            Kind::Hooks(HookFile::Settings(form)) => settings::guard(agent, form, scope.is_global(), &old)?,
            _ => old.clone(),
        };
        is_unguarded |= guarded != old && !scope.is_global();
        has_all &= part.with_hooks(agent, scope, Some(&old)).is_ok_and(|new| new == guarded);
    }
    Ok(match (has_some, has_all) {
        (false, _) => Status::Absent,
        (true, false) => Status::Partial,
        (true, true) if is_unguarded => Status::Unguarded,
        (true, true) => Status::Installed,
    })
}

fn parts(agent: Agent, scope: Scope) -> Result<Vec<Part>> {
    let locate = |name: &str| match (scope, agent.project_folder) {
        (Scope::Project(root), Some(folder)) => {
            let path = files::inside(root, Path::new(&folder).join(name))?;
            let real = path.canonicalize().unwrap_or_else(|_| path.clone());
            if path.is_symlink() && !real.starts_with(root.canonicalize()?) {
                bail!(
                    "{} is a link that leads out of the project; replace it, or use --global",
                    path.display()
                );
            }
            Ok(real)
        }
        _ => {
            let path =
                environment::agent_folder(agent).context("there is no home folder; set HOME")?.join(name);
            // People keep their settings as links into a dotfiles repository.
            Ok(path.canonicalize().unwrap_or(path))
        }
    };
    let hooks = agent.setup.files.iter().map(|(name, file)| (*name, Kind::Hooks(*file)));
    hooks
        .chain([("skills/harsh-critic/SKILL.md", Kind::Skill)])
        .map(|(name, kind)| Ok(Part { path: locate(name)?, kind }))
        .collect()
}

impl Part {
    fn with_hooks(&self, agent: Agent, scope: Scope, old: Option<&str>) -> Result<String> {
        match self.kind {
            Kind::Hooks(HookFile::Settings(form)) => {
                let is_global = scope.is_global();
                settings::add(agent, form, is_global, old.unwrap_or_default())
                    .and_then(|added| settings::guard(agent, form, is_global, &added))
            }
            Kind::Hooks(HookFile::PluginList) => plugin_list::enable(old.unwrap_or_default()),
            Kind::Skill => Ok(SKILL.to_owned()),
            Kind::Hooks(HookFile::Plugin(text)) if old.is_none_or(|old| old.contains(OWNERSHIP)) => {
                Ok(text.to_owned())
            }
            Kind::Hooks(HookFile::Plugin(_)) => {
                Err(anyhow::anyhow!("it is another plugin of the same name; move it away"))
            }
        }
        .with_context(|| self.left_alone())
    }

    /// `None` if nothing else is in the file.
    fn without_hooks(&self, agent: Agent, old: &str) -> Result<Option<String>> {
        match self.kind {
            Kind::Hooks(HookFile::Settings(_)) => settings::remove(agent, old),
            Kind::Hooks(HookFile::PluginList) => plugin_list::disable(old),
            Kind::Hooks(HookFile::Plugin(_)) | Kind::Skill => {
                Ok((!old.contains(OWNERSHIP)).then(|| old.to_owned()))
            }
        }
        .with_context(|| self.left_alone())
    }

    fn left_alone(&self) -> String {
        format!("{} was left as it is", self.path.display())
    }
}

fn remove_emptied_folders(file: &Path, scope: Scope) {
    let top = match scope {
        Scope::Project(root) => Some(root),
        Scope::Global => None,
    };
    let home = environment::home();
    for folder in
        file.ancestors().skip(1).take_while(|folder| ![top, home.as_deref()].contains(&Some(folder)))
    {
        // Python leaves this beside a plugin that it has loaded.
        if folder.ends_with("harsh-critic") {
            let _ = fs::remove_dir_all(folder.join("__pycache__"));
        }
        if fs::remove_dir(folder).is_err() {
            break;
        }
    }
}

fn shown(path: &Path, scope: Scope) -> String {
    let short = match scope {
        Scope::Project(root) => path.strip_prefix(root).unwrap_or(path),
        Scope::Global => path,
    };
    text::printable(&short.to_string_lossy()).into_owned()
}
