//! The gate. Every entry point comes here: it gathers facts, calls the checks and fills a report.

mod comparison;
mod evidence;
mod lock;
mod policy;
pub mod recent;
mod subject;

use std::cell::OnceCell;
use std::path::PathBuf;

use anyhow::Result;

use crate::change::{Change, FileChange};
use crate::checks;
use crate::config::Config;
use crate::evidence::Evidence;
use crate::evidence::freshness::Freshness;
use crate::finding::{Finding, Tier};
use crate::git::{Delta, Repo, Snapshot};
use crate::globs::Globs;
use crate::report::Report;
use crate::rules::Check;
use policy::Policy;
pub use subject::{Stage, Subject};

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The checks to run; empty means all.
    pub only: Vec<Check>,
    pub skip: Vec<Check>,
    pub fail_on: Option<Tier>,
    /// Open requirements only warn.
    pub wip: bool,
    pub no_new_waivers: bool,
    /// A conversation to judge instead of the running one.
    pub transcript: Option<PathBuf>,
    /// The message of the commit being made.
    pub message: Option<String>,
    /// The caller saw the tests pass after the last edit, which then proves `verify:` items.
    pub saw_passing_run: bool,
}

impl Options {
    pub fn only(checks: &[Check]) -> Options {
        Options { only: checks.to_vec(), ..Options::default() }
    }

    fn selects(&self, check: Check) -> bool {
        (self.only.is_empty() || self.only.contains(&check)) && !self.skip.contains(&check)
    }
}

/// The facts that the checks share.
struct Gate<'a> {
    repo: &'a Repo,
    subject: &'a Subject,
    options: &'a Options,
    config: &'a Config,
    deltas: &'a [Delta],
    ignored: Globs,
    /// The changed files that are not ignored, loaded on first use.
    files: OnceCell<Vec<FileChange>>,
    /// The evidence, which the lock check may need as well.
    tested: OnceCell<(Evidence, Freshness)>,
}

/// What became of one check.
enum Outcome {
    Ran(Vec<Finding>),
    Skipped(String),
}

pub fn judge(repo: &Repo, subject: &Subject, options: &Options) -> Result<Report> {
    let deltas = repo.deltas(&subject.before, &subject.after)?;
    let Policy { config, weakenings } = Policy::of(repo, subject, &deltas)?;
    let gate = Gate::new(repo, subject, options, &config, &deltas)?;
    let mut report =
        Report { fail_on: options.fail_on.or(Some(config.blocking_tier())), ..Report::default() };
    // No setting turns this rule off or down.
    if options.selects(Check::Diff) {
        report.add(weakenings);
    }
    for check in Check::ALL {
        let outcome = if !options.selects(check) {
            Outcome::Skipped("not selected".to_owned())
        } else if !config.runs(check) {
            Outcome::Skipped("turned off in the config".to_owned())
        } else {
            gate.run(check, &mut report)?
        };
        match outcome {
            Outcome::Ran(findings) => {
                report.ran(check);
                report.add(findings.into_iter().filter_map(|finding| config.retier(finding)));
            }
            Outcome::Skipped(reason) => report.skipped(check, reason),
        }
    }
    gate.apply_wip(&mut report);
    policy::apply_waivers(repo, subject, &deltas, options.no_new_waivers, &mut report)?;
    Ok(report)
}

/// The diff check alone under `config`, without waivers or state.
pub fn diff_findings(repo: &Repo, subject: &Subject, config: &Config) -> Result<Vec<Finding>> {
    let deltas = repo.deltas(&subject.before, &subject.after)?;
    let findings = Gate::new(repo, subject, &Options::default(), config, &deltas)?.diff()?;
    Ok(findings.into_iter().filter_map(|finding| config.retier(finding)).collect())
}

impl<'a> Gate<'a> {
    fn new(
        repo: &'a Repo,
        subject: &'a Subject,
        options: &'a Options,
        config: &'a Config,
        deltas: &'a [Delta],
    ) -> Result<Self> {
        let ignored = Globs::new(&config.ignore)?;
        Ok(Gate {
            repo,
            subject,
            options,
            config,
            deltas,
            ignored,
            files: OnceCell::new(),
            tested: OnceCell::new(),
        })
    }

    fn diff(&self) -> Result<Vec<Finding>> {
        self.on_change(checks::diff::check)
    }

    fn run(&self, check: Check, report: &mut Report) -> Result<Outcome> {
        match check {
            Check::Lock => self.lock(report),
            Check::Evidence => self.evidence(report),
            Check::Diff => self.diff().map(Outcome::Ran),
            _ => Ok(Outcome::Skipped("not built yet".to_owned())),
        }
    }

    /// Runs a check of the changed files' content.
    fn on_change(&self, check: impl Fn(&Change) -> Vec<Finding>) -> Result<Vec<Finding>> {
        comparison::findings(self.repo, self.subject, |before, after| {
            let tree = &self.repo.tree(after);
            if self.subject.merging().is_empty() {
                Ok(check(&Change { files: self.files()?, tree }))
            } else {
                Ok(check(&Change { files: &self.load_between(before, after)?, tree }))
            }
        })
    }

    fn files(&self) -> Result<&[FileChange]> {
        if let Some(files) = self.files.get() {
            return Ok(files);
        }
        let files = self.load(self.deltas.to_vec())?;
        Ok(self.files.get_or_init(|| files))
    }

    fn load_between(&self, before: &Snapshot, after: &Snapshot) -> Result<Vec<FileChange>> {
        self.load(self.repo.deltas(before, after)?)
    }

    fn load(&self, mut deltas: Vec<Delta>) -> Result<Vec<FileChange>> {
        deltas.retain(|delta| !self.ignored.matches(&delta.path));
        self.repo.load(&deltas)
    }
}
