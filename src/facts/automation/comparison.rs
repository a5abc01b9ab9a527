//! What CI, and each changed task or script, runs before and after the change.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use super::check_run::{CheckKind, CheckRun};
use super::project::Project;
use super::recipes::RecipeSource;
use crate::model::{Change, FileChange, path_kind};

/// Something that people or services start, with what it runs on each side.
#[derive(Default)]
pub struct Job<'a> {
    /// The file and the task, or `None` for all of CI.
    pub task: Option<(&'a str, String)>,
    pub remains: bool,
    pub before: Vec<CheckRun>,
    pub after: Vec<CheckRun>,
}

pub struct Comparison<'a> {
    pub change: &'a Change<'a>,
    pub jobs: Vec<Job<'a>>,
    /// The live runs that the change brings, wherever they are.
    pub gained: Vec<CheckRun>,
    project: Project<'a>,
    ci: OnceCell<Vec<CheckRun>>,
}

pub fn is_ci(path: &str) -> bool {
    RecipeSource::of(path).is_some_and(RecipeSource::is_ci) && !path_kind::is_incidental(path)
}

fn ci_runs<'a>(project: &Project, paths: impl Iterator<Item = &'a str>) -> Vec<CheckRun> {
    paths.filter(|path| is_ci(path)).flat_map(|path| project.runs(path)).flat_map(|(_, runs)| runs).collect()
}

/// The same check, whatever its other options.
pub fn is_same(a: &CheckRun, b: &CheckRun) -> bool {
    let (x, y) = (&a.invocation, &b.invocation);
    (a.kind, &a.dir, x.tool, &x.selection, &x.exclusions)
        == (b.kind, &b.dir, y.tool, &y.selection, &y.exclusions)
        && match a.kind {
            CheckKind::Opaque => a.command.words == b.command.words,
            _ => x.tool.is_some() || (&x.tasks, &x.script) == (&y.tasks, &y.script),
        }
}

/// The runs of `these` that are left once each of `those` has cancelled one, the most alike first.
fn surplus<'r>(these: &'r [CheckRun], those: &[CheckRun], is_live: bool) -> Vec<&'r CheckRun> {
    let mut left: Vec<&CheckRun> = these.iter().filter(|run| run.is_live() == is_live).collect();
    let mut others: Vec<&CheckRun> = those.iter().filter(|run| run.is_live() == is_live).collect();
    for is_exact in [true, false] {
        others.retain(|other| {
            let is_twin = |run: &&CheckRun| {
                (!is_exact || run.command.words == other.command.words) && is_same(run, other)
            };
            left.iter().position(is_twin).map(|at| left.remove(at)).is_none()
        });
    }
    left
}

impl Job<'_> {
    pub fn lost(&self) -> Vec<&CheckRun> {
        surplus(&self.before, &self.after, true)
    }

    pub fn gained(&self) -> Vec<&CheckRun> {
        surplus(&self.after, &self.before, true)
    }

    pub fn newly_masked(&self) -> Vec<&CheckRun> {
        surplus(&self.after, &self.before, false)
    }
}

impl<'a> Comparison<'a> {
    pub fn new(change: &'a Change<'a>, files: &[&'a FileChange]) -> Self {
        let (old, new) =
            (Project::new(change, |file| &file.before), Project::new(change, |file| &file.after));
        let mut paths: Vec<&str> = files.iter().map(|file| file.path.as_str()).collect();
        paths.retain(|path| old.recipes(path) != new.recipes(path));
        let [before, after] = [&old, &new].map(|project| ci_runs(project, paths.iter().copied()));
        let mut jobs = vec![Job { task: None, remains: true, before, after }];
        for path in paths.into_iter().filter(|path| !is_ci(path)) {
            let mut tasks: BTreeMap<String, Job> = BTreeMap::new();
            for (name, runs) in old.runs(path) {
                tasks.entry(name).or_default().before.extend(runs);
            }
            for (name, runs) in new.runs(path) {
                let job = tasks.entry(name).or_default();
                job.after.extend(runs);
                job.remains = true;
            }
            jobs.extend(tasks.into_iter().map(|(name, job)| Job { task: Some((path, name)), ..job }));
        }
        let gained = jobs.iter().flat_map(Job::gained).cloned().collect();
        Comparison { change, jobs, gained, project: new, ci: OnceCell::new() }
    }

    /// Every run that the changed files had.
    pub fn before(&self) -> impl Iterator<Item = &CheckRun> {
        self.jobs.iter().flat_map(|job| &job.before)
    }

    pub fn after(&self) -> impl Iterator<Item = &CheckRun> {
        self.jobs.iter().flat_map(|job| &job.after)
    }

    /// All that CI runs after the change, in unchanged files too.
    pub fn ci(&self) -> &[CheckRun] {
        self.ci.get_or_init(|| ci_runs(&self.project, self.change.tree.paths().iter().map(String::as_str)))
    }

    /// Whether the change adds a run that names `word`, as when excluded tests get a job of their own.
    pub fn gains_run_of(&self, word: &str) -> bool {
        let names = |text: &str| text.contains(word) && !text.contains("not ") && !text.contains('!');
        let in_task =
            |job: &Job| job.task.as_ref().is_some_and(|(_, name)| names(name)) && !job.gained().is_empty();
        let in_run = |run: &CheckRun| {
            let texts = run.invocation.selection.iter().chain(&run.invocation.tasks).chain([&run.dir]);
            texts.map(String::as_str).chain(run.suite()).any(names)
        };
        self.gained.iter().any(in_run) || self.jobs.iter().any(in_task)
    }
}
