//! Runs the test commands on one version of the copy at a time, within the budget.

use std::collections::BTreeSet;
use std::fmt;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};

use crate::base::globs::Globs;
use crate::base::{json, paths, text};
use crate::engine::Submission;
use crate::engine::qa::reports::Watch;
use crate::engine::qa::{self, Job, result};
use crate::facts::code::rewriting::{self, Signal};
use crate::facts::evidence::Run;
use crate::facts::prove::{Edit, Outcome, Plan, Version, is_source_of_product};
use crate::facts::runners::explanations;
use crate::model::Config;
use crate::system::git::Repo;
use crate::system::process::{self, Captured, Ending, Interrupted};
use crate::system::scratch::{self, Copy, Room};
use crate::system::{environment, files};

/// Without `--budget`: this many first runs' time, or a minute if that is more. All experiments fit into it.
const BUDGET_IN_RUNS: u32 = 20;
const LEAST_BUDGET: Duration = Duration::from_secs(60);
/// A run that takes this many times as long as the first is caught in a loop.
const PATIENCE_IN_RUNS: u32 = 5;
const LEAST_PATIENCE: Duration = Duration::from_secs(10);
const MOST_NEIGHBOURS: usize = 50;

#[derive(Debug)]
pub struct BudgetSpent;

impl fmt::Display for BudgetSpent {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("the budget is spent; allow more with --budget")
    }
}

impl std::error::Error for BudgetSpent {}

#[derive(Clone, Copy, PartialEq)]
pub enum Haste {
    AllTests,
    /// Runners that can be told to will stop at the first failure.
    FirstFailure,
}

pub struct Bench<'a> {
    repo: &'a Repo,
    config: &'a Config,
    submission: &'a Submission,
    jobs: Vec<Job>,
    signal: Signal,
    python_roots: Vec<String>,
    copy: Copy,
    room: Room,
    deadline: Option<Instant>,
    patience: Duration,
    pub runs: u32,
    on_run: &'a dyn Fn(&str),
}

impl<'a> Bench<'a> {
    pub fn new(
        repo: &'a Repo,
        config: &'a Config,
        submission: &'a Submission,
        plan: &Plan,
        (jobs, signal): (Vec<Job>, Signal),
        deadline: Option<Instant>,
        on_run: &'a dyn Fn(&str),
    ) -> Result<Bench<'a>> {
        let room = Room::open(repo.root())?;
        let own = repo.list(&submission.after, "")?;
        let copy = Copy::plan(repo.root(), &room.root, own.keys(), &Globs::new(&config.prove.leave_out)?)?;
        let patience =
            Duration::from_secs(config.evidence.timeout_seconds.unwrap_or(qa::DEFAULT_TIMEOUT_SECONDS));
        let python_roots = python_roots(repo, &plan.sources);
        Ok(Bench {
            repo,
            config,
            submission,
            jobs,
            signal,
            python_roots,
            copy,
            room,
            deadline,
            patience,
            runs: 0,
            on_run,
        })
    }

    /// Fails with [`BudgetSpent`] when the time is up.
    pub fn run(&mut self, purpose: &str, edits: &[Edit], haste: Haste) -> Result<Outcome> {
        (self.on_run)(purpose);
        if !self.copy.restore(self.deadline.unwrap_or_else(|| Instant::now() + self.patience))? {
            bail!(BudgetSpent);
        }
        // Removals go first, as a file may have become a folder.
        let mut versions = edits.iter().map(|edit| self.content_of(edit)).collect::<Result<Vec<_>>>()?;
        versions.sort_by_key(|(_, content, _)| content.is_some());
        for (path, content, is_executable) in versions {
            self.copy.put(path, content.as_deref(), is_executable)?;
        }
        let started = Instant::now();
        let outcome = self.run_commands(haste)?;
        if self.runs == 0 {
            self.patience = LEAST_PATIENCE.max(started.elapsed() * PATIENCE_IN_RUNS);
            self.deadline
                .get_or_insert(Instant::now() + LEAST_BUDGET.max(started.elapsed() * BUDGET_IN_RUNS));
        }
        self.runs += 1;
        Ok(outcome)
    }

    fn content_of<'e>(&self, (path, version): &'e Edit) -> Result<(&'e str, Option<Vec<u8>>, bool)> {
        let Submission { before, after, .. } = self.submission;
        let (content, side) = match version {
            Version::Base => (self.repo.bytes(before, path)?, before),
            Version::Text(text) => (Some(text.clone().into_bytes()), after),
        };
        Ok((path, content, self.repo.entry(side, path)?.is_some_and(|entry| entry.is_executable)))
    }

    fn run_commands(&self, haste: Haste) -> Result<Outcome> {
        let mut outcome = Outcome::default();
        let setup = self.config.prove.setup.as_ref().map(|line| Job::script(line, self.repo.root()));
        for (job, is_setup) in
            setup.iter().map(|job| (job, true)).chain(self.jobs.iter().map(|job| (job, false)))
        {
            let (line, subfolder) = (&job.line, qa::subfolder(self.repo.root(), &job.folder));
            let folder = self.room.root.join(subfolder.as_deref().unwrap_or_default());
            let reports = Watch::start(&self.room.root, &folder, line, &self.config.evidence.reports);
            let (code, output) = self.execute(job, &folder, haste)?;
            outcome.has_signal |= output.contains(&self.signal.0);
            match code {
                None => return Ok(Outcome { has_timed_out: true, ..outcome }),
                Some(0) if is_setup => {}
                Some(_) if is_setup => {
                    let cause = explanations::first_complaint(&output).unwrap_or_default();
                    return Ok(Outcome {
                        is_unbuilt: true,
                        complaint: Some(format!("`prove.setup` failed. {cause}")),
                        ..outcome
                    });
                }
                Some(_) => {
                    let mut run =
                        Run { command: text::redact(line).into_owned(), folder: subfolder, ..Run::default() };
                    result::fill_in(&mut run, line, &output, code, reports.finish());
                    outcome.add(run, &output);
                }
            }
        }
        Ok(outcome)
    }

    /// The exit status, unless the command ran out of patience, and the output with the copy's path taken out.
    fn execute(&self, job: &Job, folder: &Path, haste: Haste) -> Result<(Option<i32>, String)> {
        let (original, root) = (self.repo.root(), &self.room.root);
        let mut line = scratch::moved(&job.line, original, root);
        if haste == Haste::AllTests && !line.contains("--no-fail-fast") {
            line = line.replace("cargo test", "cargo test --no-fail-fast");
        }
        let mut command = (job.shell)(&line);
        command.current_dir(folder);
        scratch::isolate(&mut command, &self.room, original, &self.python_roots)?;
        command.env("PWD", folder);
        // These make the runner name every result, and reuse none.
        let options = [
            ("PYTEST_ADDOPTS", "-rfEp --continue-on-collection-errors", ["--maxfail=0", "-x"]),
            ("GOFLAGS", "-v -count=1", ["", "-failfast"]),
        ];
        for (name, always, by_haste) in options {
            let own = environment::variable(name).unwrap_or_default();
            command.env(name, format!("{own} {always} {}", by_haste[haste as usize]).trim());
        }
        let left = self.deadline.map_or(Duration::MAX, |it| it.saturating_duration_since(Instant::now()));
        let mut captured = Captured::default();
        let code =
            match process::run_tethered(command, Vec::new(), left.min(self.patience), |stream, bytes| {
                captured.add(stream, bytes)
            })? {
                Ending::Exited(code) => Some(code),
                Ending::TimedOut if left <= self.patience => bail!(BudgetSpent),
                Ending::TimedOut => None,
                Ending::Interrupted => bail!(Interrupted),
            };
        Ok((code, captured.text().replace(&format!("{}/", root.display()), "")))
    }

    /// What makes each of these files fail as it loads.
    pub fn canaries(&self, paths: &[String]) -> Result<Vec<Edit>> {
        let mut edits = Vec::new();
        for path in paths {
            let content = self.repo.content(path, self.repo.entry(&self.submission.after, path)?.as_ref())?;
            let with_canary = content.text().map(|source| rewriting::with_canary(path, source, &self.signal));
            edits.extend(with_canary.map(|text| (path.clone(), Version::Text(text))));
        }
        Ok(edits)
    }

    /// The other source files that are nearest to `path`, and in its language.
    pub fn neighbours(&self, path: &str) -> Result<Vec<String>> {
        let mut others: Vec<String> = self.repo.list(&self.submission.after, "")?.into_keys().collect();
        others.retain(|other| {
            other != path && is_source_of_product(other) && paths::extension(other) == paths::extension(path)
        });
        others.sort_by_cached_key(|other| {
            usize::MAX - other.split('/').zip(path.split('/')).take_while(|(a, b)| a == b).count()
        });
        others.truncate(MOST_NEIGHBOURS);
        Ok(others)
    }

    /// The package of this source, if one of these tests gets it through a `dist` that no run builds anew.
    pub fn stale_build(&self, source: &str, tests: &[String]) -> Option<String> {
        let package_of = |path: &str| {
            Path::new(path).ancestors().skip(1).map(paths::slashed).find_map(|folder| {
                let manifest = files::read(&self.repo.file(&folder).join("package.json")).ok()??;
                Some((folder, json::parse::<serde_json::Value>(&manifest).ok()?))
            })
        };
        let (package, manifest) = package_of(source).filter(|_| self.config.prove.setup.is_none())?;
        let name = manifest["name"].as_str().filter(|_| self.repo.file(&package).join("dist").is_dir())?;
        let mut users = tests.iter().filter_map(|test| package_of(test));
        let lists = ["dependencies", "devDependencies", "peerDependencies"];
        users.any(|(_, user)| lists.iter().any(|list| user[list].get(name).is_some())).then_some(package)
    }
}

/// The folders from which the changed Python modules are imported.
fn python_roots(repo: &Repo, sources: &[String]) -> Vec<String> {
    let has = |folder: &Path, file: &str| repo.root().join(folder).join(file).exists();
    let root_of = |source: &String| {
        let mut folders = Path::new(source).ancestors().skip(1);
        let is_root = |folder: &&Path| {
            (folder.ends_with("src") && !has(folder, "__init__.py"))
                || has(folder, "pyproject.toml")
                || has(folder, "setup.py")
        };
        let top_package = folders.clone().take_while(|folder| has(folder, "__init__.py")).last();
        let is_namespaced = |folder: &&Path| folder.ancestors().skip(1).any(|above| above.ends_with("src"));
        top_package
            .and_then(Path::parent)
            .filter(|it| !is_namespaced(it))
            .or_else(|| folders.find(is_root))
            .map(paths::slashed)
    };
    let roots: BTreeSet<String> =
        sources.iter().filter(|path| path.ends_with(".py")).filter_map(root_of).collect();
    roots.into_iter().collect()
}
