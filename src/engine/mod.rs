//! The gate. Every entry point comes here: it gathers facts, calls the checks and fills a report.

pub mod ci;
mod comparison;
pub mod conversation;
mod evidence;
pub mod freshness;
mod lock;
mod policy;
pub mod qa;
mod submission;
mod waivers;

use std::cell::OnceCell;
use std::path::PathBuf;

use anyhow::Result;

use crate::base::globs::Globs;
use crate::checks;
use crate::facts::evidence::{Evidence, Freshness};
use crate::facts::prose::OwnRules;
use crate::model::{Change, Check, Config, Delta, FileChange, Finding, Report, Snapshot, Tier};
use crate::system::git::Repo;
use crate::system::store::receipts;
use comparison::Parent;
use conversation::review;
use policy::Policy;

pub use submission::{Stage, Submission};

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
    /// A commit message, which the phrases check then judges instead of the files.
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
    submission: &'a Submission,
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

pub fn judge(repo: &Repo, submission: &Submission, options: &Options) -> Result<Report> {
    let deltas = repo.deltas(&submission.before, &submission.after)?;
    let Policy { config, own_rules, weakenings } = Policy::of(repo, submission, &deltas)?;
    let gate = Gate::new(repo, submission, options, &config, &deltas)?;
    let mut report =
        Report { fail_on: options.fail_on.or(Some(config.blocking_tier())), ..Report::default() };
    // No setting turns this rule off or down.
    if options.selects(Check::Diff) {
        report.add(weakenings);
    }
    for check in Check::ALL {
        let outcome = match check {
            _ if !options.selects(check) => Outcome::Skipped("not selected".to_owned()),
            _ if !config.runs(check) => Outcome::Skipped("turned off in the config".to_owned()),
            Check::Lock => gate.lock(&mut report)?,
            Check::Evidence => gate.evidence(&mut report)?,
            Check::Diff => Outcome::Ran(gate.diff()?),
            Check::Phrases => Outcome::Ran(gate.phrases(&own_rules)?),
            Check::Transcript => gate.transcript(&mut report)?,
            Check::Review => gate.review(&mut report)?,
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
    waivers::apply(repo, submission, &deltas, options.no_new_waivers, &mut report)?;
    Ok(report)
}

/// The diff check alone under `config`, without waivers or state.
pub fn diff_findings(repo: &Repo, submission: &Submission, config: &Config) -> Result<Vec<Finding>> {
    let deltas = repo.deltas(&submission.before, &submission.after)?;
    let findings = Gate::new(repo, submission, &Options::default(), config, &deltas)?.diff()?;
    Ok(findings.into_iter().filter_map(|finding| config.retier(finding)).collect())
}

impl<'a> Gate<'a> {
    fn new(
        repo: &'a Repo,
        submission: &'a Submission,
        options: &'a Options,
        config: &'a Config,
        deltas: &'a [Delta],
    ) -> Result<Self> {
        let ignored = Globs::new(&config.ignore)?;
        Ok(Gate {
            repo,
            submission,
            options,
            config,
            deltas,
            ignored,
            files: OnceCell::new(),
            tested: OnceCell::new(),
        })
    }

    fn diff(&self) -> Result<Vec<Finding>> {
        self.on_change(|change| [checks::diff::check(change), checks::automation::check(change)].concat())
    }

    fn phrases(&self, own_rules: &OwnRules) -> Result<Vec<Finding>> {
        if let Some(message) = &self.options.message {
            return Ok(checks::phrases::check(&[], std::slice::from_ref(message), own_rules));
        }
        let messages: Vec<String> =
            self.submission.history().iter().map(|commit| commit.message.clone()).collect();
        self.on_change(|change| checks::phrases::check(change.files, &messages, own_rules))
    }

    fn transcript(&self, report: &mut Report) -> Result<Outcome> {
        let (place, config) = (&self.repo.place, self.config);
        if let Some(file) = &self.options.transcript {
            let request = review::Request {
                input: review::Input::File(file),
                place: Some(place),
                config,
                span: review::Span::LastTurn,
            };
            let reviewed = review::judge(&request)?.report;
            report.notes.extend(reviewed.notes);
            return Ok(Outcome::Ran(reviewed.findings));
        }
        if self.submission.is_committed() {
            return Ok(Outcome::Skipped("commits have no running conversation".to_owned()));
        }
        // A conversation that nobody named must not stop a commit by being unreadable.
        Ok(match conversation::running_turn(place, config) {
            Ok(Some(findings)) => Outcome::Ran(findings),
            Ok(None) => Outcome::Skipped("no recent conversation".to_owned()),
            Err(error) => {
                report.notes.push(format!("the conversation was not checked: {error:#}"));
                Outcome::Skipped("the conversation cannot be read".to_owned())
            }
        })
    }

    fn review(&self, report: &mut Report) -> Result<Outcome> {
        let required = &self.config.review.required;
        if required.is_empty() {
            return Ok(Outcome::Skipped("the config requires no review".to_owned()));
        }
        if self.submission.is_committed() && ci::is_running() {
            return Ok(Outcome::Skipped("review receipts stay in the work tree that earned them".to_owned()));
        }
        let mut deltas = self.deltas.to_vec();
        for Parent { content, .. } in comparison::merge_parents(self.repo, self.submission)? {
            deltas.retain(|delta| {
                !self.repo.entry(&content, &delta.path).is_ok_and(|entry| entry == delta.after)
            });
        }
        let receipts = receipts::load(&self.repo.place, &mut report.notes);
        Ok(Outcome::Ran(checks::review::check(&deltas, &Globs::new(required)?, &receipts)))
    }

    /// Runs a check of the changed files' content.
    fn on_change(&self, check: impl Fn(&Change) -> Vec<Finding>) -> Result<Vec<Finding>> {
        comparison::findings(self.repo, self.submission, |before, after| {
            let tree = &self.repo.tree(after);
            if self.submission.merging().is_empty() {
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
