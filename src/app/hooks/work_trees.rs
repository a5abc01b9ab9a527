//! Where a tool call takes place: its folder, its files, and the work trees that hold them.

use std::path::Path;

use anyhow::Result;

use super::session::Session;
use crate::base::paths::slashed;
use crate::base::words::is_among;
use crate::facts::shell::{self, Command, Effect};
use crate::facts::transcript::call::Request;
use crate::model::event::Checkout;
use crate::model::{ToolCall, ToolKind};
use crate::system::environment;
use crate::system::git::Place;

const MAX_WORK_TREES: usize = 16;

/// Each path is from the root of its work tree.
#[derive(Default)]
pub struct ChangedFiles {
    pub here: Vec<String>,
    /// In a linked work tree, or in another root of the editor's workspace.
    pub elsewhere: Vec<(Place, String)>,
}

impl Session<'_> {
    /// Where the tool's command starts.
    pub fn tool_folder(&self) -> String {
        self.absolute(&self.folder, &self.hook.tool_folder)
    }

    /// The agent may know its folder by another name, such as through a link.
    pub fn absolute(&self, from: &str, path: &str) -> String {
        let named_folder = self.hook.folder.as_ref().filter(|folder| folder.is_absolute());
        match named_folder.and_then(|folder| Path::new(path).strip_prefix(folder).ok()) {
            Some(inside) => shell::resolve(&self.folder, &slashed(inside)),
            None if Path::new(path).is_absolute() => shell::resolve("", &slashed(Path::new(path))),
            None => shell::resolve(from, &slashed(Path::new(path))),
        }
    }

    /// The path from the root, if it is inside the work tree.
    pub fn inside(&self, absolute: &str) -> Option<String> {
        let inside = Path::new(absolute).strip_prefix(slashed(&self.root)).ok()?;
        Some(slashed(inside))
    }

    /// The request with paths inside the work tree spelled from its root, and others in full.
    pub fn localised(&self, request: &Request) -> Request {
        let mut request = request.clone();
        for path in request.calls.iter_mut().filter_map(|call| call.path.as_mut()) {
            let absolute = self.absolute(&self.folder, path);
            *path = self.inside(&absolute).unwrap_or(absolute);
        }
        for call in request.calls.iter_mut().filter(|call| call.command.is_some()) {
            let folder = self.tool_folder();
            call.folder = self.inside(&folder).unwrap_or(folder);
            call.details.checkouts = self.checkouts(call);
        }
        request
    }

    /// What is checked out where the call commits or pushes.
    fn checkouts(&self, call: &ToolCall) -> Vec<Checkout> {
        let commands = commands_of(call);
        let gits = commands
            .iter()
            .filter_map(Command::git)
            .filter(|git| is_among(git.subcommand, &["commit", "push"]));
        let checkout = |git: shell::Git| {
            let in_home =
                git.dir.strip_prefix("~/").and_then(|inside| Some(environment::home()?.join(inside)));
            let place =
                Place::find(&in_home.unwrap_or_else(|| self.absolute(&self.tool_folder(), &git.dir).into()))?;
            let dir = shell::resolve(&call.folder, &git.dir);
            Some(Checkout { dir, branch: place.branch(), is_own: self.is_same_repository(&place) })
        };
        gits.filter_map(checkout).collect()
    }

    fn is_same_repository(&self, other: &Place) -> bool {
        self.place.as_ref().is_some_and(|own| own.common_dir() == other.common_dir())
    }

    /// The files that a call is known to write or remove. `commands` are its parsed shell commands.
    pub fn changed_files(&self, call: &ToolCall, commands: &[Command]) -> ChangedFiles {
        let touches = commands.iter().flat_map(Command::touches).filter(|touch| touch.effect != Effect::Mode);
        let touched = touches.map(|touch| self.absolute(&self.tool_folder(), &touch.path));
        let edited = call.path.iter().filter(|_| call.kind() == ToolKind::Edit);
        let edited = edited.map(|path| self.absolute(&slashed(&self.root), path));
        let mut changed = ChangedFiles::default();
        for file in touched.chain(edited).filter(|_| !call.denied) {
            match self.other_tree_of(&file) {
                Some(in_other) => changed.elsewhere.push(in_other),
                None => changed.here.extend(self.inside(&file)),
            }
        }
        changed
    }

    /// Those in this work tree.
    pub fn changed_paths(&self, call: &ToolCall) -> Vec<String> {
        self.changed_files(call, &commands_of(call)).here
    }

    fn other_tree_of(&self, file: &str) -> Option<(Place, String)> {
        let folder = Path::new(file).ancestors().skip(1).find(|folder| folder.is_dir())?;
        let place = Place::find(folder).filter(|place| place.root != self.root)?;
        let is_open = || self.hook.workspace.iter().any(|root| Place::find(root).as_ref() == Some(&place));
        let real = folder.canonicalize().ok()?.join(Path::new(file).strip_prefix(folder).ok()?);
        let path = slashed(real.strip_prefix(&place.root).ok()?);
        (self.is_same_repository(&place) || is_open()).then_some((place, path))
    }

    /// Gives a work tree its baseline at the turn's first edit there, unless the turn began in it.
    pub fn enter(&mut self, place: &Place, edited: &[String]) -> Result<()> {
        let trees = &mut self.memory.turn.work_trees;
        if trees.is_empty() {
            trees.push(self.root.clone());
        }
        if trees.contains(&place.root) || trees.len() >= MAX_WORK_TREES {
            return Ok(());
        }
        trees.push(place.root.clone());
        self.with_baseline_of(place, |work| work.begin_anew(edited))
    }

    /// The work trees besides this one that the turn has changed or began in.
    pub fn other_trees(&self) -> Vec<Place> {
        let others = self.memory.turn.work_trees.iter().filter(|root| **root != self.root);
        others.filter_map(|root| Place::find(root).filter(|place| place.root == *root)).collect()
    }
}

pub fn commands_of(call: &ToolCall) -> Vec<Command> {
    call.command.as_deref().map(shell::parse).unwrap_or_default()
}
