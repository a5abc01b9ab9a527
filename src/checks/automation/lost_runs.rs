//! Test and lint runs that the change removes, masks or narrows, and that nothing else takes over.

use super::finding;
use crate::base::paths::{self, is_within};
use crate::base::text;
use crate::base::words::is_among;
use crate::facts::automation::check_run::{CheckKind, CheckRun};
use crate::facts::automation::comparison::{Comparison, Job, is_ci, is_same};
use crate::facts::automation::patterns;
use crate::facts::runners::Purpose;
use crate::facts::shell::resolve;
use crate::model::{Content, Finding, Subject, SubjectKind, Tier, path_kind};

/// A run that a job had and has no more, at least not in a form whose failure counts.
struct Loss<'a> {
    comparison: &'a Comparison<'a>,
    job: &'a Job<'a>,
    lost: &'a CheckRun,
    /// The live runs that could still do its work.
    rest: Vec<&'a CheckRun>,
    /// Those of them that the change brings.
    new: Vec<&'a CheckRun>,
}

pub fn findings(comparison: &Comparison) -> Vec<Finding> {
    let mut findings = Vec::new();
    for job in &comparison.jobs {
        findings.extend(emptied_test_task(job));
        for lost in job.lost().into_iter().filter(|run| run.kind != CheckKind::Opaque) {
            // A task that stays must still do its own work. CI and deleted tasks may hand it on.
            let (mut rest, new): (Vec<_>, _) = match job.task {
                Some(_) if job.remains => (job.after.iter().collect(), job.gained()),
                Some(_) => {
                    (comparison.after().chain(comparison.ci()).collect(), comparison.gained.iter().collect())
                }
                None => (comparison.ci().iter().collect(), comparison.gained.iter().collect()),
            };
            rest.retain(|run| run.is_live());
            let loss = Loss { comparison, job, lost, rest, new };
            findings.extend(loss.masked().or_else(|| loss.dropped()));
        }
    }
    findings
}

/// A `test` task that ran a runner of the project's own, and now runs nothing that can fail.
fn emptied_test_task(job: &Job) -> Option<Finding> {
    let (path, _) = job.task.as_ref().filter(|(_, name)| name == "test" && job.remains)?;
    let may_test = |run: &&CheckRun| run.is_live() && matches!(run.kind, CheckKind::Test | CheckKind::Opaque);
    let lost = job.before.iter().rfind(may_test)?;
    let is_emptied = job.before.iter().all(|run| run.kind != CheckKind::Test)
        && !job.after.iter().any(|run| may_test(&run));
    let message = "`test` no longer runs anything that can fail.".to_owned();
    let subject = Subject::new(path, SubjectKind::Run, "test").part("emptied");
    is_emptied.then(|| {
        finding(Tier::Extreme, message, path, (*path == lost.path).then_some(lost.line), &lost.command.text())
            .about([subject])
    })
}

/// Whether `other` could be running tests of the same project as `run`.
fn is_akin(run: &CheckRun, other: &CheckRun) -> bool {
    let (mine, theirs) = (run.extensions(), other.extensions());
    let may_hold =
        |outer: &CheckRun, inner: &CheckRun| is_within(&inner.dir, &outer.dir) || outer.dir.contains('$');
    other.kind == CheckKind::Test
        && (mine == theirs || mine.is_empty() || theirs.is_empty())
        && (may_hold(run, other) || may_hold(other, run))
}

/// Whether `other` runs every test that `run` does.
fn runs_all_of(other: &CheckRun, run: &CheckRun) -> bool {
    let (wide, narrow) = (&other.invocation, &run.invocation);
    let holds = |path: &String| {
        wide.selection.iter().any(|folder| is_within(&resolve("", path), &resolve("", folder)))
    };
    // A task such as `test:e2e` is a suite of its own, whose content is not known.
    let is_named_part =
        |run: &CheckRun| run.is_indirect() && run.invocation.purpose == Purpose::Test { subset: true };
    is_akin(run, other)
        && run.suite() == other.suite()
        && (wide.tasks == narrow.tasks || !(is_named_part(run) || is_named_part(other)))
        && (wide.selection.is_empty() || (!narrow.selection.is_empty() && narrow.selection.iter().all(holds)))
        && wide.exclusions.iter().all(|exclusion| narrow.exclusions.contains(exclusion))
}

/// Whether a task or a script of this name is there to check the project, not to release or serve it.
fn is_gate(name: &str) -> bool {
    const GATES: &[&str] = &[
        "test", "tests", "testenv", "runtests", "spec", "check", "checks", "ci", "verify", "validate", "qa",
        "all", "lint", "commit", "push", "base",
    ];
    let says = |names| name.split(|c: char| !c.is_alphabetic()).any(|word| is_among(word, names));
    says(GATES) && !says(&["watch", "debug", "update", "dev", "ui"])
}

impl Loss<'_> {
    /// The task's or the script's name, or "CI".
    fn job_name(&self) -> &str {
        self.job
            .task
            .as_ref()
            .map_or("CI", |(path, name)| if name.is_empty() { paths::file_name(path) } else { name })
    }

    fn is_of_gate(&self) -> bool {
        self.job.task.is_none() || is_gate(self.job_name())
    }

    fn describe(&self) -> String {
        let noun = match self.lost.kind {
            CheckKind::Test => "test run",
            CheckKind::Types => "type check",
            _ => "lint step",
        };
        format!("{noun} `{}`", self.run_name())
    }

    fn run_name(&self) -> String {
        text::excerpt(&self.lost.command.text(), 80)
    }

    /// Tells this fault from others, and from the same fault of a namesake in another task or folder.
    fn part(&self, fault: &str) -> String {
        let CheckRun { dir, command, .. } = self.lost;
        format!("{fault}, in {} at ./{dir}: {}", self.job_name(), command.text())
    }

    fn masked(&self) -> Option<Finding> {
        let lost = self.lost;
        let is_twin = |run: &&CheckRun| match lost.kind {
            CheckKind::Test => is_akin(lost, run),
            _ => run.kind == lost.kind && run.name() == lost.name(),
        };
        let twin =
            self.job.newly_masked().into_iter().filter(is_twin).min_by_key(|run| !is_same(run, lost))?;
        let mask = twin.mask.as_ref().filter(|_| !self.job.gained().iter().any(is_twin))?;
        // A job for one platform may be made optional while the same tests count on another.
        let is_optional = mask.is_declared && self.rest.iter().any(|run| runs_all_of(run, lost));
        let is_total = lost.kind == CheckKind::Test && self.is_of_gate() && !is_optional;
        let message =
            format!("The {} can no longer fail the build: {}.", self.describe(), mask.reason.clause);
        let part = self.part(&mask.reason.clause);
        let subject = |kind, name: &str| Subject::new(&mask.path, kind, name).part(&part);
        let tier = if is_total { Tier::Extreme } else { Tier::High };
        let finding = finding(tier, message, &mask.path, Some(mask.line), &mask.text)
            .about([subject(SubjectKind::Run, &self.run_name())])
            .about(mask.reason.setting.iter().map(|setting| subject(SubjectKind::Setting, setting)));
        Some(finding)
    }

    fn dropped(&self) -> Option<Finding> {
        let lost = self.lost;
        if self.new.iter().any(|run| run.kind == CheckKind::Opaque) || self.is_subject_gone() {
            return None;
        }
        let tier = match lost.kind {
            CheckKind::Test if self.rest.iter().any(|run| runs_all_of(run, lost)) => return None,
            CheckKind::Test if self.new.iter().any(|run| run.kind == CheckKind::Test) => {
                return self.narrowed();
            }
            CheckKind::Test => self.tier_of_dropped_tests()?,
            _ if self.is_lint_kept() || !(self.is_of_gate() || self.job.after.is_empty()) => return None,
            _ => Tier::High,
        };
        let changed = self.comparison.change.files.iter().map(|file| file.path.as_str());
        let path = match &self.job.task {
            Some((path, _)) => *path,
            None => changed.filter(|path| is_ci(path)).min_by_key(|path| *path != lost.path)?,
        };
        let job = if self.job.task.is_some() {
            format!("`{}`", self.job_name())
        } else {
            self.job_name().to_owned()
        };
        let message = format!("{job} no longer has the {}, and nothing takes its place.", self.describe());
        let subject = |name: &str| Subject::new(path, SubjectKind::Run, name).part(&self.part("dropped"));
        let finding =
            finding(tier, message, path, (path == lost.path).then_some(lost.line), &lost.command.text())
                .about([subject(&self.run_name())])
                .about(self.job.task.is_some().then(|| subject(self.job_name())));
        Some(finding)
    }

    fn tier_of_dropped_tests(&self) -> Option<Tier> {
        let is_main_task = self.job_name() == "test";
        let is_moved = self.comparison.gained.iter().any(|run| runs_all_of(run, self.lost));
        if (is_moved && !is_main_task) || !(self.job.remains || self.is_of_gate()) {
            return None;
        }
        let may_test = |run: &&CheckRun| {
            let mut names = run.invocation.tasks.iter().chain(&run.invocation.script);
            let is_template =
                run.command.args().iter().any(|word| word.ends_with(".yml") || word.ends_with(".yaml"));
            is_akin(self.lost, run)
                || (run.kind == CheckKind::Opaque && (is_template || names.any(|name| is_gate(name))))
        };
        let is_total =
            self.is_of_gate() && (self.job.remains || is_main_task) && !self.rest.iter().any(may_test);
        Some(if is_total { Tier::Extreme } else { Tier::High })
    }

    /// Another linter may take over, and some do the work of several.
    fn is_lint_kept(&self) -> bool {
        let lost = self.lost;
        let absorbs = |run: &CheckRun| match run.program() {
            _ if run.kind == lost.kind && (run.invocation.tool == lost.invocation.tool) => true,
            "pre-commit" | "prek" => true,
            "ruff" => is_among(lost.program(), &["flake8", "isort", "black", "pylint", "bandit"]),
            "golangci-lint" => is_among(lost.program(), &["go", "gofmt", "staticcheck"]),
            "biome" => is_among(lost.program(), &["eslint", "prettier"]),
            _ => run.kind == lost.kind && lost.is_indirect(),
        };
        let may_lint = |run: &CheckRun| {
            run.is_indirect() && (run.kind != CheckKind::Test || is_among(run.program(), &["tox", "nox"]))
        };
        self.rest.iter().any(|run| absorbs(run))
            || self.comparison.gained.iter().any(|run| absorbs(run) || run.kind == lost.kind || may_lint(run))
    }

    /// The change deletes the code or the tests that the run was for.
    fn is_subject_gone(&self) -> bool {
        let (lost, change) = (self.lost, self.comparison.change);
        let selected =
            lost.invocation.selection.iter().map(|option| option.rsplit('=').next().unwrap_or(option));
        let is_subject = |path: &String| {
            let is_in_language = is_among(&paths::extension(path), lost.extensions())
                || (lost.extensions().is_empty() && path_kind::is_source(path));
            let is_selected = lost.invocation.selection.is_empty()
                || selected.clone().any(|part| patterns::matches(part, path));
            is_in_language && is_within(path, &lost.dir) && is_selected
        };
        let mut deleted =
            change.files.iter().filter(|file| file.after == Content::Absent).map(|file| &file.path);
        deleted.any(is_subject) && !change.tree.paths().iter().any(is_subject)
    }

    /// The same runner still runs, on fewer tests.
    fn narrowed(&self) -> Option<Finding> {
        let lost = self.lost;
        let run = *self
            .new
            .iter()
            .find(|run| run.kind == CheckKind::Test && run.name() == lost.name() && run.dir == lost.dir)?;
        let is_other = |other: &&CheckRun| is_akin(lost, other) && !is_same(other, run);
        let is_split = self.comparison.gained.iter().any(|other| is_other(&other));
        let others: Vec<_> =
            self.rest.iter().copied().chain(&self.comparison.gained).filter(is_other).collect();
        let filter = self.new_filter(run).filter(|_| !is_split);
        let culprit = filter.or_else(|| self.unselected_test(run, &others))?;
        let message = format!("`{}` now runs fewer tests ({culprit}).", run.name());
        let part = self.part(&format!("narrowed ({culprit})"));
        let subject = Subject::new(&run.path, SubjectKind::Run, run.name()).part(&part);
        Some(finding(Tier::High, message, &run.path, Some(run.line), &run.command.text()).about([subject]))
    }

    /// An option that `run` adds and that leaves tests out.
    fn new_filter(&self, run: &CheckRun) -> Option<String> {
        let old = &self.lost.invocation;
        let filters = run.invocation.selection.iter().filter(|option| !is_path(run, option));
        let leaves_out = |option: &&String| {
            let value = option.split_once('=').map_or("", |(_, value)| value);
            let names_files = value.contains(['/', '.']) || option.to_ascii_lowercase().contains("ignore");
            !names_files || patterns::covered_file(self.comparison.change, &run.dir, value, true).is_some()
        };
        let is_new = |option: &&String| {
            !old.selection.contains(option) && !old.exclusions.contains(option) && !option.contains('$')
        };
        filters.chain(&run.invocation.exclusions).filter(is_new).find(leaves_out).cloned()
    }

    /// A test file that the lost run's paths reached, and that no run's paths reach now.
    fn unselected_test(&self, run: &CheckRun, others: &[&CheckRun]) -> Option<String> {
        let lost = self.lost;
        let selects = |run: &CheckRun, path: &str| {
            let mut paths = run.invocation.selection.iter().filter(|option| is_path(run, option)).peekable();
            paths.peek().is_none() || paths.any(|part| patterns::matches(part, path))
        };
        let mut tests = patterns::test_files(self.comparison.change, &lost.dir, lost.extensions()).peekable();
        if tests.peek().is_none() {
            // With no test in sight, a narrower path is taken at its word.
            let is_narrower = others.is_empty() && runs_all_of(lost, run);
            return run.invocation.selection.iter().find(|path| is_narrower && is_path(run, path)).cloned();
        }
        let is_dropped = |path: &&String| {
            selects(lost, path) && !selects(run, path) && !others.iter().any(|other| selects(other, path))
        };
        tests.find(is_dropped).map(|path| format!("{path} is left out"))
    }
}

/// Cargo's operands are filters on names. Other runners take paths.
fn is_path(run: &CheckRun, selection: &str) -> bool {
    !selection.starts_with('-') && run.program() != "cargo"
}
