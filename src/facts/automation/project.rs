//! The tests and linters that a recipe really runs, through the tasks and scripts that it calls.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::check_run::{CheckKind, CheckRun, check_kind};
use super::masking::{self, Masking};
use super::recipes::{Recipe, RecipeSource, Step};
use crate::base::paths::folder;
use crate::base::words::is_among;
use crate::facts::runners::{Invocation, Purpose};
use crate::facts::shell::{Command, Script, resolve};
use crate::model::{Change, Content, FileChange};

/// The project's automation on one side of the change. Unchanged files are read on demand.
pub struct Project<'a> {
    change: &'a Change<'a>,
    side: fn(&FileChange) -> &Content,
    files: RefCell<HashMap<String, Rc<[Recipe]>>>,
    /// The runs of each recipe, by its file, its name and the folder that it runs in.
    followed: RefCell<HashMap<[String; 3], Vec<CheckRun>>>,
}

const MAX_CALL_DEPTH: usize = 8;

/// Task runners, and the files in which they look for their tasks.
const TASK_FILES: &[(&[&str], &[&str])] = &[
    (&["npm", "pnpm", "yarn", "bun", "run-s", "run-p", "npm-run-all"], &["package.json"]),
    (&["composer"], &["composer.json"]),
    (&["deno"], &["deno.json"]),
    (&["make"], &["Makefile", "makefile", "GNUmakefile"]),
    (&["just"], &["justfile", "Justfile"]),
    (&["task"], &["Taskfile.yml", "Taskfile.yaml"]),
    (&["poe"], &["pyproject.toml"]),
];

/// Words that send a task runner to other files than those.
const ELSEWHERE: &[&str] = &[
    "-w", "-F", "-r", "-f", "--workspace", "--workspaces", "--filter", "--recursive", "workspace",
    "workspaces",
];

impl<'a> Project<'a> {
    pub fn new(change: &'a Change<'a>, side: fn(&FileChange) -> &Content) -> Self {
        Project { change, side, files: RefCell::default(), followed: RefCell::default() }
    }

    pub fn recipes(&self, path: &str) -> Rc<[Recipe]> {
        let read = || {
            let source = RecipeSource::of(path)?;
            Some(match self.change.files.iter().find(|file| file.path == path) {
                Some(file) => source.recipes(path, (self.side)(file).text()?),
                None => source.recipes(path, &self.change.tree.text(path)?),
            })
        };
        Rc::clone(
            self.files
                .borrow_mut()
                .entry(path.to_owned())
                .or_insert_with(|| read().unwrap_or_default().into()),
        )
    }

    /// The name and the runs of each recipe in a file.
    pub fn runs(&self, path: &str) -> Vec<(String, Vec<CheckRun>)> {
        let is_at_root =
            RecipeSource::of(path).is_some_and(|source| source.is_ci() || source == RecipeSource::Shell);
        let dir = if is_at_root { "" } else { folder(path) };
        self.recipes(path)
            .iter()
            .map(|recipe| (recipe.name.clone(), self.follow(path, recipe, dir, 0)))
            .collect()
    }

    fn follow(&self, path: &str, recipe: &Recipe, dir: &str, depth: usize) -> Vec<CheckRun> {
        let key = [path, &recipe.name, dir].map(str::to_owned);
        if let Some(runs) = self.followed.borrow().get(&key) {
            return runs.clone();
        }
        // A recipe that calls itself finds nothing more.
        self.followed.borrow_mut().insert(key.clone(), Vec::new());
        let mut runs: Vec<CheckRun> = recipe
            .steps
            .iter()
            .flat_map(|step| self.step(path, &recipe.name, step, &resolve(dir, &step.dir), depth))
            .collect();
        // CI may run a task in several jobs. Elsewhere, repeats would only multiply.
        if !RecipeSource::of(path).is_some_and(RecipeSource::is_ci) {
            let mut seen = HashSet::new();
            runs.retain(|run| seen.insert((run.command.text(), run.dir.clone(), run.is_live())));
        }
        self.followed.borrow_mut().insert(key, runs.clone());
        runs
    }

    fn step(&self, path: &str, task: &str, step: &Step, dir: &str, depth: usize) -> Vec<CheckRun> {
        let script = Script::parse(&step.script);
        let mut runs = Vec::new();
        for (index, command) in script.commands.iter().enumerate() {
            let invocation = Invocation::of(command);
            let line = step.line + command.line - 1;
            let dir = resolve(dir, &command.dir);
            // A test task whose commands are all unknown is taken at its name.
            let is_blind = |runs: &Vec<CheckRun>| {
                let has = |kind| runs.iter().any(|run| run.kind == kind);
                matches!(invocation.purpose, Purpose::Test { .. })
                    && has(CheckKind::Opaque)
                    && !has(CheckKind::Test)
            };
            let called = self.called(command, &invocation, &dir, depth).filter(|runs| !is_blind(runs));
            let mut found = called.unwrap_or_else(|| {
                let kind = check_kind(command, &invocation, path);
                let run = |kind| CheckRun {
                    kind,
                    command: command.clone(),
                    invocation,
                    dir,
                    path: path.to_owned(),
                    line,
                    mask: None,
                };
                kind.map(run).into_iter().collect()
            });
            if found.iter().any(|run| run.kind != CheckKind::Opaque || task == "test")
                && let Some(reason) =
                    step.why_ignored.clone().or_else(|| masking::reason(&script, index, step))
            {
                let text = step.script.lines().nth(command.line - 1).unwrap_or_default().trim().to_owned();
                let mask = Masking {
                    reason,
                    is_declared: step.why_ignored.is_some(),
                    text,
                    path: path.to_owned(),
                    line,
                };
                found.iter_mut().filter(|run| run.is_live()).for_each(|run| run.mask = Some(mask.clone()));
            }
            runs.append(&mut found);
        }
        if !script.is_complete {
            let command = Command { words: vec![step.script.clone()], ..Command::default() };
            let (invocation, dir, path) = (Invocation::of(&command), dir.to_owned(), path.to_owned());
            runs.push(CheckRun {
                kind: CheckKind::Opaque,
                command,
                invocation,
                dir,
                path,
                line: step.line,
                mask: None,
            });
        }
        runs
    }

    /// The runs of the script or the tasks that `command` calls, if the project defines them all.
    fn called(
        &self,
        command: &Command,
        invocation: &Invocation,
        dir: &str,
        depth: usize,
    ) -> Option<Vec<CheckRun>> {
        if depth >= MAX_CALL_DEPTH {
            return None;
        }
        if let Some(script) = &invocation.script {
            let path = resolve(dir, script);
            let recipes = self.recipes(&path);
            return Some(self.follow(
                &path,
                recipes.first().filter(|recipe| recipe.name.is_empty())?,
                dir,
                depth + 1,
            ));
        }
        let is_elsewhere = |word: &String| is_among(word.split('=').next().unwrap_or(word), ELSEWHERE);
        if command.args().iter().any(is_elsewhere) {
            return None;
        }
        let (_, names) = TASK_FILES.iter().find(|(programs, _)| is_among(command.program(), programs))?;
        let moved =
            command.args().windows(2).find(|pair| is_among(&pair[0], &["-C", "--prefix", "--dir", "--cwd"]));
        let dir = moved.map_or(dir.to_owned(), |pair| resolve(dir, &pair[1]));
        let (path, recipes) = names
            .iter()
            .map(|name| resolve(&dir, name))
            .map(|path| (path.clone(), self.recipes(&path)))
            .find(|(_, recipes)| !recipes.is_empty())?;
        let default = recipes
            .first()
            .filter(|_| invocation.tasks.is_empty() && command.program() == "make")
            .map(|recipe| &recipe.name);
        let mut runs = Vec::new();
        for task in invocation.tasks.first().or(default).map(|_| invocation.tasks.iter().chain(default))? {
            let is_called = |recipe: &&Recipe| match task.strip_suffix('*') {
                Some(start) => recipe.name.starts_with(start),
                None => {
                    recipe.name == *task
                        || (names == &["package.json"] && recipe.name.strip_prefix("pre") == Some(task))
                }
            };
            recipes.iter().find(is_called)?;
            runs.extend(
                recipes
                    .iter()
                    .filter(is_called)
                    .flat_map(|recipe| self.follow(&path, recipe, &dir, depth + 1)),
            );
        }
        // Arguments after a package script's name go to its last command.
        if let Some(last) = runs.last_mut().filter(|_| !invocation.forwarded.is_empty()) {
            last.command.words.extend(invocation.forwarded.iter().cloned());
            last.invocation = Invocation::of(&last.command);
            runs.pop_if(|last| last.invocation.purpose == Purpose::NoOp);
        }
        Some(runs)
    }
}
