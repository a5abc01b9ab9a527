//! Test and lint runs that the change removes, masks or narrows, and that nothing else takes over.

use std::cell::OnceCell;

use super::recipes::{Recipe, Source};
use super::runs::{Kind, Project, Run};
use super::{finding, is_within, patterns};
use crate::change::{Change, Content, FileChange};
use crate::finding::{Finding, Tier};
use crate::paths;
use crate::shell::{is_among, resolve};
use crate::syntax::roles;

/// Something that people or services start, with what it runs on each side.
struct Entry<'a> {
    /// The file and the task, or `None` for all of CI.
    task: Option<(&'a str, String)>,
    is_deleted: bool,
    before: Vec<Run>,
    after: Vec<Run>,
}

pub struct Comparison<'a> {
    change: &'a Change<'a>,
    after: Project<'a>,
    entries: Vec<Entry<'a>>,
    /// The live runs that the change brings, wherever they are.
    gained: Vec<Run>,
    ci: OnceCell<Vec<Run>>,
}

fn is_ci(path: &str) -> bool {
    Source::of(path).is_some_and(Source::is_ci) && !roles::is_incidental(path)
}

fn all_runs<'a>(project: &Project, paths: impl Iterator<Item = &'a str>) -> Vec<Run> {
    paths
        .flat_map(|path| {
            project.recipes(path).iter().flat_map(|recipe| project.runs(path, recipe)).collect::<Vec<_>>()
        })
        .collect()
}

/// The same check, whatever its other options.
fn is_same(a: &Run, b: &Run) -> bool {
    let (x, y) = (&a.invocation, &b.invocation);
    (a.kind, &a.dir, x.tool, &x.selection, &x.exclusions)
        == (b.kind, &b.dir, y.tool, &y.selection, &y.exclusions)
        && match a.kind {
            Kind::Opaque => a.command.words == b.command.words,
            _ => x.tool.is_some() || (&x.tasks, &x.script) == (&y.tasks, &y.script),
        }
}

/// The runs of `these` that are left once each of `those` has cancelled one, the most alike first.
fn surplus<'r>(these: &'r [Run], those: &[Run], is_live: bool) -> Vec<&'r Run> {
    let mut left: Vec<&Run> = these.iter().filter(|run| run.is_live() == is_live).collect();
    let mut others: Vec<&Run> = those.iter().filter(|run| run.is_live() == is_live).collect();
    for is_exact in [true, false] {
        others.retain(|other| {
            let twin = left.iter().position(|run| {
                is_same(run, other) && (!is_exact || run.command.words == other.command.words)
            });
            twin.map(|at| left.remove(at)).is_none()
        });
    }
    left
}

/// Whether `other` could be running tests of the same project as `run`.
fn is_akin(run: &Run, other: &Run) -> bool {
    let is_unknown = |dir: &str| dir.contains('$');
    let (mine, theirs) = (run.extensions(), other.extensions());
    other.kind == Kind::Test
        && (mine == theirs || mine.is_empty() || theirs.is_empty())
        && (is_within(&run.dir, &other.dir)
            || is_within(&other.dir, &run.dir)
            || is_unknown(&run.dir)
            || is_unknown(&other.dir))
}

/// Whether `other` runs every test that `run` does.
fn covers(other: &Run, run: &Run) -> bool {
    let (wide, narrow) = (&other.invocation, &run.invocation);
    let is_browser = |run: &Run| is_among(run.program(), "playwright cypress");
    let holds = |path: &String| {
        wide.selection.iter().any(|folder| is_within(&resolve("", path), &resolve("", folder)))
    };
    is_akin(run, other)
        && is_browser(run) == is_browser(other)
        && (wide.selection.is_empty() || (!narrow.selection.is_empty() && narrow.selection.iter().all(holds)))
        && wide.exclusions.iter().all(|exclusion| narrow.exclusions.contains(exclusion))
}

impl<'a> Comparison<'a> {
    pub fn new(change: &'a Change<'a>, files: &[&'a FileChange]) -> Self {
        let (before, after) =
            (Project::new(change, |file| &file.before), Project::new(change, |file| &file.after));
        let mut paths: Vec<&str> = files.iter().map(|file| file.path.as_str()).collect();
        paths.retain(|path| before.recipes(path) != after.recipes(path));
        let ci_paths = || paths.iter().copied().filter(|path| is_ci(path));
        let mut entries = vec![Entry {
            task: None,
            is_deleted: false,
            before: all_runs(&before, ci_paths()),
            after: all_runs(&after, ci_paths()),
        }];
        for path in paths.iter().copied().filter(|path| !is_ci(path)) {
            let (old, new) = (before.recipes(path), after.recipes(path));
            let named =
                |recipes: &'_ [Recipe], name: &str| recipes.iter().position(|recipe| recipe.name == name);
            for name in old
                .iter()
                .chain(new.iter().filter(|recipe| named(&old, &recipe.name).is_none()))
                .map(|recipe| &recipe.name)
            {
                let runs = |project: &Project, recipes: &[Recipe]| {
                    named(recipes, name).map(|at| project.runs(path, &recipes[at])).unwrap_or_default()
                };
                let task = Some((path, name.clone()));
                entries.push(Entry {
                    task,
                    is_deleted: named(&new, name).is_none(),
                    before: runs(&before, &old),
                    after: runs(&after, &new),
                });
            }
        }
        let gained =
            entries.iter().flat_map(|entry| surplus(&entry.after, &entry.before, true)).cloned().collect();
        Comparison { change, after, entries, gained, ci: OnceCell::new() }
    }

    /// Every run that the changed files had.
    pub fn before(&self) -> impl Iterator<Item = &Run> {
        self.entries.iter().flat_map(|entry| &entry.before)
    }

    pub fn after(&self) -> impl Iterator<Item = &Run> {
        self.entries.iter().flat_map(|entry| &entry.after)
    }

    /// Whether the change adds a run that names `word`, as when excluded tests get a job of their own.
    pub fn gains_run_of(&self, word: &str) -> bool {
        self.gained.iter().any(|run| {
            let Run { invocation, command, .. } = run;
            let named = invocation
                .selection
                .iter()
                .chain(&invocation.tasks)
                .map(String::as_str)
                .chain([command.program(), &run.dir]);
            let is_negated = |text: &str| text.contains("not ") || text.contains('!');
            named
                .chain(command.args().iter().map(String::as_str).filter(|word| word.contains("conf")))
                .any(|text| text.contains(word) && !is_negated(text))
        })
    }

    /// All that CI runs after the change, in unchanged files too.
    fn ci(&self) -> &[Run] {
        self.ci.get_or_init(|| {
            all_runs(
                &self.after,
                self.change.tree.paths().iter().map(String::as_str).filter(|path| is_ci(path)),
            )
        })
    }

    pub fn findings(&self) -> Vec<Finding> {
        let mut findings = Vec::new();
        for entry in &self.entries {
            let lost =
                surplus(&entry.before, &entry.after, true).into_iter().filter(|run| run.kind != Kind::Opaque);
            findings.extend(lost.filter_map(|run| self.judge(entry, run)));
        }
        findings
    }

    fn judge(&self, entry: &Entry, lost: &Run) -> Option<Finding> {
        let mut rest: Vec<&Run> = match entry.task {
            None => self.ci().iter().collect(),
            Some(_) if entry.is_deleted => self.after().chain(self.ci()).collect(),
            Some(_) => entry.after.iter().collect(),
        };
        rest.retain(|run| run.is_live());
        let gained = surplus(&entry.after, &entry.before, true);
        let is_twin = |run: &Run| {
            if lost.kind == Kind::Test {
                is_akin(lost, run)
            } else {
                run.kind == lost.kind && run.program() == lost.program()
            }
        };
        let masked = surplus(&entry.after, &entry.before, false)
            .into_iter()
            .filter(|run| is_twin(run))
            .min_by_key(|run| !is_same(run, lost));
        let noun = match lost.kind {
            Kind::Test => "test run",
            Kind::Types => "type check",
            _ => "lint step",
        };
        if let Some(mask) =
            masked.and_then(|run| run.mask.as_ref()).filter(|_| !gained.iter().any(|run| is_twin(run)))
        {
            // The same tests on another platform, or in a release job, still guard the project.
            let is_total = lost.kind == Kind::Test
                && !rest.iter().any(|run| {
                    is_same(run, lost) && run.command.words == lost.command.words && run.path == lost.path
                });
            let message = format!(
                "The {noun} `{}` can no longer fail the build: {}.",
                lost.command.text(),
                mask.reason
            );
            return Some(finding(
                if is_total && entry.is_gate() { Tier::Extreme } else { Tier::High },
                message,
                &mask.path,
                Some(mask.line),
                &mask.text,
            ));
        }
        let replacements = if entry.is_deleted || entry.task.is_none() {
            self.gained.iter().collect()
        } else {
            gained.clone()
        };
        if replacements.iter().any(|run| run.kind == Kind::Opaque) || self.is_subject_gone(lost) {
            return None;
        }
        let tier = if lost.kind == Kind::Test {
            if rest.iter().any(|run| covers(run, lost)) {
                return None;
            }
            let successors: Vec<_> = replacements.into_iter().filter(|run| run.kind == Kind::Test).collect();
            if !successors.is_empty() {
                return self.narrowing(lost, &successors, &rest);
            }
            let is_moved = self.gained.iter().any(|run| covers(run, lost));
            let is_test_task = entry.task.as_ref().is_some_and(|(_, name)| name == "test");
            match rest.iter().any(|run| is_akin(lost, run) || (run.kind == Kind::Opaque && entry.is_deleted))
            {
                _ if is_moved && !is_test_task => return None,
                false if entry.is_gate() && (!entry.is_deleted || is_test_task) => Tier::Extreme,
                _ if entry.is_deleted && lost.invocation.selection.is_empty() && !entry.is_gate() => {
                    return None;
                }
                _ => Tier::High,
            }
        } else if self.is_lint_kept(lost, &rest) || !(entry.is_gate() || entry.after.is_empty()) {
            return None;
        } else {
            Tier::High
        };
        let (place, path) = match &entry.task {
            None => (
                "CI".to_owned(),
                self.change
                    .files
                    .iter()
                    .map(|file| file.path.as_str())
                    .filter(|path| is_ci(path))
                    .min_by_key(|path| *path != lost.path)?,
            ),
            Some((path, name)) => {
                (format!("`{}`", if name.is_empty() { paths::file_name(path) } else { name }), *path)
            }
        };
        let text = lost.command.text();
        Some(finding(
            tier,
            format!("{place} no longer has the {noun} `{text}`, and nothing takes its place."),
            path,
            (path == lost.path).then_some(lost.line),
            &text,
        ))
    }

    /// Another linter may take over, and some do the work of several.
    fn is_lint_kept(&self, lost: &Run, rest: &[&Run]) -> bool {
        let absorbs = |run: &Run| match run.program() {
            "pre-commit" | "prek" => true,
            "ruff" => is_among(lost.program(), "flake8 isort black pylint bandit"),
            "golangci-lint" => is_among(lost.program(), "go gofmt staticcheck"),
            "biome" => is_among(lost.program(), "eslint prettier"),
            _ => run.kind == lost.kind && (run.invocation.tool == lost.invocation.tool || lost.is_indirect()),
        };
        let replaces = |run: &Run| {
            absorbs(run)
                || run.kind == lost.kind
                || (run.is_indirect() && run.kind != Kind::Test)
                || is_among(run.program(), "tox nox")
        };
        rest.iter().any(|run| absorbs(run)) || self.gained.iter().any(replaces)
    }

    /// The change deletes the code or the tests that the run was for.
    fn is_subject_gone(&self, lost: &Run) -> bool {
        let selected = lost.invocation.selection.iter().map(|path| path.rsplit('=').next().unwrap_or(path));
        let is_subject = |path: &str| {
            let is_kind = if lost.extensions().is_empty() {
                paths::is_source(path)
            } else {
                is_among(&paths::extension(path), lost.extensions())
            };
            is_kind
                && is_within(path, &lost.dir)
                && (lost.invocation.selection.is_empty()
                    || selected.clone().any(|part| patterns::matches(part, path)))
        };
        let deleted =
            || self.change.files.iter().filter(|file| file.after == Content::Absent).map(|file| &file.path);
        lost.invocation.script.as_ref().is_some_and(|script| {
            deleted().any(|path| *path == resolve(&lost.dir, script)) && Source::of(script).is_none()
        }) || (deleted().any(|path| is_subject(path))
            && !self.change.tree.paths().iter().any(|path| is_subject(path)))
    }

    /// The tests still run, but fewer of them.
    fn narrowing(&self, lost: &Run, successors: &[&Run], rest: &[&Run]) -> Option<Finding> {
        let run = successors
            .iter()
            .find(|run| run.invocation.tool == lost.invocation.tool && run.dir == lost.dir)?;
        let others = || {
            rest.iter()
                .copied()
                .chain(&self.gained)
                .filter(|other| is_akin(lost, other) && !is_same(other, run))
        };
        let is_new = |option: &&String| {
            !lost.invocation.selection.contains(option)
                && !lost.invocation.exclusions.contains(option)
                && !option.contains('$')
        };
        let is_split = others().any(|other| self.gained.iter().any(|new| is_same(new, other)));
        let is_left_out = |option: &&String| {
            let value = option.split_once('=').map_or("", |(_, value)| value);
            let is_path = value.contains(['/', '.']) || option.contains("gnore");
            !is_split && (!is_path || patterns::covered(self.change, &run.dir, value, true).is_some())
        };
        let filters = run
            .invocation
            .selection
            .iter()
            .filter(|option| option.starts_with('-') || run.program() == "cargo");
        let culprit = filters
            .chain(&run.invocation.exclusions)
            .filter(is_new)
            .find(is_left_out)
            .cloned()
            .or_else(|| {
                let selects = |run: &Run, path: &str| {
                    let mut paths =
                        run.invocation.selection.iter().filter(|option| !option.starts_with('-')).peekable();
                    paths.peek().is_none() || paths.any(|part| patterns::matches(part, path))
                };

                let mut tests = patterns::tests(self.change, &lost.dir, lost.extensions()).peekable();
                // With no test in sight, a first selection is taken at its word.
                let blind =
                    run.invocation.selection.first().filter(|_| {
                        tests.peek().is_none() && lost.invocation.selection.is_empty() && !is_split
                    });
                let dropped = tests.find(|path| {
                    selects(lost, path) && !selects(run, path) && !others().any(|other| selects(other, path))
                });
                dropped.map(|path| format!("{path} is left out")).or(blind.cloned())
            })?;
        let message = format!("`{}` now runs fewer tests ({culprit}).", run.name());
        Some(finding(Tier::High, message, &run.path, Some(run.line), &run.command.text()))
    }
}

impl Entry<'_> {
    /// Whether it is there to check the project, unlike a task that releases or serves it.
    fn is_gate(&self) -> bool {
        const WORDS: &str = "test tests testenv runtests spec check checks ci verify validate qa all lint pre commit push run base";
        let Some((path, name)) = &self.task else { return true };
        let name = if name.is_empty() { paths::file_name(path) } else { name };
        let mut words = name.split(|c: char| !c.is_alphabetic());
        words.clone().any(|word| is_among(word, WORDS))
            && !words.any(|word| is_among(word, "watch debug update dev ui"))
    }
}
