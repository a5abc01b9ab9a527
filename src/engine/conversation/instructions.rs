//! Finds the files from which an agent takes standing instructions.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::base::markdown;
use crate::base::paths::slashed;
use crate::checks::conversation::Instructions;
use crate::facts::agents::Agent;
use crate::model::path_kind::INSTRUCTION_FILES;
use crate::system::git::{Place, Repo};
use crate::system::{environment, files};

/// As deep as Claude Code follows imports.
const MAX_IMPORT_DEPTH: usize = 5;
const MAX_FILES: usize = 100;

#[derive(Default)]
pub struct Found {
    pub files: Vec<Instructions>,
    pub notes: Vec<String>,
    /// The last file that could not be read. The others hold all the same.
    pub error: Option<anyhow::Error>,
    seen: HashSet<PathBuf>,
}

/// The project's files, then those of the user of `agent`, each with what it imports.
pub fn find(root: &Path, agent: Option<Agent>) -> Found {
    let mut found = Found::default();
    found.read_all(root, INSTRUCTION_FILES, root);
    if let Some((agent, folder)) = agent.and_then(|agent| Some((agent, environment::agent_folder(agent)?))) {
        found.read_all(&folder, agent.user_folder.instructions, root);
    }
    found
}

/// Whether a person has put `file` there, as against the agent just now.
pub fn is_settled(root: &Path, file: &Instructions) -> bool {
    let is_committed = || -> Result<bool> {
        let repo = Repo::at(root)?;
        let committed = repo.text(&repo.head()?, &file.name, &mut Vec::new())?;
        Ok(committed.is_some_and(|text| text.lines().eq(file.text.lines())))
    };
    // Outside a repository there is nothing to compare with, and no hook to skip.
    Place::find(root).is_none() || is_committed().unwrap_or(false)
}

impl Found {
    fn read_all(&mut self, folder: &Path, patterns: &[&str], root: &Path) {
        for pattern in patterns {
            let names = match pattern.split_once("/**") {
                None => vec![(*pattern).to_owned()],
                Some((inside, _)) if !folder.join(inside).is_dir() => continue,
                Some(_) => files::matching(folder, &[(*pattern).to_owned()]).unwrap_or_default(),
            };
            names.iter().for_each(|name| self.read(&folder.join(name), root, 0));
        }
    }

    fn read(&mut self, path: &Path, root: &Path, depth: usize) {
        let Ok(real) = path.canonicalize() else { return };
        if self.files.len() >= MAX_FILES || !self.seen.insert(real.clone()) {
            return;
        }
        let name = shown(&real, root);
        let text = match files::read_handwritten(path, &name, &mut self.notes) {
            Ok(Some(text)) if holds_everywhere(&text) => text,
            Ok(_) => return,
            Err(error) => return self.error = Some(error),
        };
        let imported: Vec<_> = imports(&text, path).filter(|_| depth < MAX_IMPORT_DEPTH).collect();
        self.files.push(Instructions { name, text });
        imported.iter().for_each(|file| self.read(file, root, depth + 1));
    }
}

fn shown(path: &Path, root: &Path) -> String {
    let in_home = || Some(Path::new("~").join(path.strip_prefix(environment::home()?).ok()?));
    slashed(&path.strip_prefix(root).ok().map(Path::to_owned).or_else(in_home).unwrap_or(path.to_owned()))
}

/// The documents that `text` names as `@path`, outside code.
fn imports(text: &str, from: &Path) -> impl Iterator<Item = PathBuf> {
    let outside_spans = markdown::spoken_lines(text).flat_map(|(_, line)| line.split('`').step_by(2));
    let names = outside_spans.flat_map(str::split_whitespace).filter_map(|word| word.strip_prefix('@'));
    let place = move |name: &str| match name.strip_prefix("~/") {
        Some(inside) => Some(environment::home()?.join(inside)),
        None => Some(from.parent()?.join(name)),
    };
    let is_document = |path: &PathBuf| {
        path.extension().is_none_or(|it| it == "md" || it == "mdc" || it == "txt") && path.is_file()
    };
    names.map(|name| name.trim_end_matches(['.', ',', ';', ':', ')'])).filter_map(place).filter(is_document)
}

/// A rule file's front matter may keep it to some paths, or to when the agent asks for it.
fn holds_everywhere(text: &str) -> bool {
    let mut lines = text.lines().map(str::trim_end);
    if lines.next() != Some("---") {
        return true;
    }
    let front: Vec<_> =
        lines.take_while(|line| *line != "---").filter_map(|line| line.split_once(':')).collect();
    let value =
        |key| front.iter().find(|(name, _)| *name == key).map(|(_, it)| it.trim_matches([' ', '"', '\'']));
    match (value("alwaysApply"), value("trigger")) {
        (Some(always), _) => always == "true",
        (_, Some(trigger)) => trigger == "always_on",
        _ => ["paths", "globs", "applyTo"].into_iter().filter_map(value).all(|it| it == "**" || it == "**/*"),
    }
}
