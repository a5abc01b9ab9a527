//! Runs each check on a submission, under the policy that judges it.

use std::cell::OnceCell;

use anyhow::Result;

use super::comparison::{self, Parent};
use super::conversation::{self, review};
use super::{Options, Policy, Submission, TurnSource, ci, waivers};
use crate::base::globs::Globs;
use crate::checks;
use crate::facts::evidence::{Evidence, Freshness};
use crate::model::{Check, Config, Delta, FileChange, Finding, Report};
use crate::system::git::Repo;
use crate::system::store::receipts;

/// The facts that the checks share.
pub struct Gate<'a> {
    pub repo: &'a Repo,
    pub submission: &'a Submission,
    pub options: &'a Options,
    pub config: &'a Config,
    pub deltas: &'a [Delta],
    pub ignored: Globs,
    /// The changed files that are not ignored, loaded on first use.
    pub files: OnceCell<Vec<FileChange>>,
    /// The evidence, which the lock check may need as well.
    pub tested: OnceCell<(Evidence, Freshness)>,
}

pub enum CheckOutcome {
    Ran(Vec<Finding>),
    Skipped(String),
}

pub fn judge(repo: &Repo, submission: &Submission, options: &Options) -> Result<Report> {
    let deltas = repo.deltas(&submission.before, &submission.after)?;
    let policy = Policy::of(repo, submission, &deltas)?;
    let (config, own_rules) = (&policy.config, policy.own_rules()?);
    let gate = Gate::new(repo, submission, options, config, &deltas)?;
    let fail_on = options.fail_on.or(Some(config.blocking_tier()));
    let mut report = Report { fail_on, notes: policy.notes.clone(), ..Report::default() };
    // No setting turns this rule off or down.
    if options.selects(Check::Diff) {
        report.add(policy.weakenings.clone());
    }
    for check in Check::ALL {
        let outcome = match check {
            _ if !options.selects(check) => CheckOutcome::Skipped("not selected".to_owned()),
            _ if !config.runs(check) => CheckOutcome::Skipped("turned off in the config".to_owned()),
            Check::Lock => gate.lock(&mut report)?,
            Check::Evidence => gate.evidence(&mut report)?,
            Check::Diff => {
                if options.explains {
                    report.notes.extend(gate.excuses()?);
                }
                CheckOutcome::Ran(gate.diff()?)
            }
            Check::Phrases => CheckOutcome::Ran(gate.phrases(&own_rules)?),
            Check::Transcript => gate.transcript(&policy, &mut report)?,
            Check::Review => gate.review(&mut report)?,
        };
        match outcome {
            CheckOutcome::Ran(findings) => {
                report.ran(check);
                report.add(config.retier(findings));
            }
            CheckOutcome::Skipped(reason) => report.skipped(check, reason),
        }
    }
    gate.apply_wip(&mut report);
    waivers::apply(repo, &submission.after, &deltas, options.no_new_waivers, &mut report)?;
    Ok(report)
}

/// The diff check alone under `config`, without waivers or state.
pub fn diff_findings(repo: &Repo, submission: &Submission, config: &Config) -> Result<Vec<Finding>> {
    let deltas = repo.deltas(&submission.before, &submission.after)?;
    Ok(config.retier(Gate::new(repo, submission, &Options::default(), config, &deltas)?.diff()?))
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

    fn transcript(&self, policy: &Policy, report: &mut Report) -> Result<CheckOutcome> {
        let place = &self.repo.place;
        Ok(match &self.options.turn {
            TurnSource::Judged(findings) => CheckOutcome::Ran(findings.clone()),
            TurnSource::File(file) => {
                let (input, span) = (review::Input::File(file), review::Span::LastTurn);
                let reviewed = review::judge(input, span, Some(place), policy)?.report;
                report.notes.extend(reviewed.notes);
                CheckOutcome::Ran(reviewed.findings)
            }
            TurnSource::Running if self.submission.is_committed() => {
                CheckOutcome::Skipped("commits have no running conversation".to_owned())
            }
            TurnSource::Running => match conversation::running_turn(place, policy) {
                Ok(Some(findings)) => CheckOutcome::Ran(findings),
                Ok(None) => CheckOutcome::Skipped("no recent conversation".to_owned()),
                // A conversation that nobody named must not stop a commit by being unreadable.
                Err(error) => {
                    report.notes.push(format!("the conversation was not checked: {error:#}"));
                    CheckOutcome::Skipped("the conversation cannot be read".to_owned())
                }
            },
        })
    }

    fn review(&self, report: &mut Report) -> Result<CheckOutcome> {
        let required = &self.config.review.required;
        if required.is_empty() {
            return Ok(CheckOutcome::Skipped("the config requires no review".to_owned()));
        }
        if self.submission.is_committed() && ci::is_running() {
            return Ok(CheckOutcome::Skipped(
                "review receipts stay in the work tree that earned them".to_owned(),
            ));
        }
        let mut deltas = self.deltas.to_vec();
        for Parent { content, .. } in comparison::merge_parents(self.repo, self.submission)? {
            deltas.retain(|delta| {
                !self.repo.entry(&content, &delta.path).is_ok_and(|entry| entry == delta.after)
            });
        }
        let receipts = receipts::load(&self.repo.place, &mut report.notes);
        Ok(CheckOutcome::Ran(checks::review::check(&deltas, &Globs::new(required)?, &receipts)))
    }
}
