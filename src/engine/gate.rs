//! Runs each check on a submission, under the policy that judges it.

use std::cell::OnceCell;

use anyhow::Result;

use super::comparison::{self, Parent};
use super::conversation::JudgedTurn;
use super::conversation::{self, review};
use super::evidence::Tested;
use super::{Options, Policy, Submission, TurnSource, waivers};
use crate::base::globs::Globs;
use crate::base::text;
use crate::checks;
use crate::facts::evidence::Record;
use crate::facts::prove::Observations;
use crate::model::survey::Fact;
use crate::model::{Check, Config, Delta, FileChange, Finding, Report};
use crate::system::environment;
use crate::system::git::Repo;
use crate::system::store::receipts;

/// The facts that the checks share.
pub struct Gate<'a> {
    pub repo: &'a Repo,
    pub submission: &'a Submission,
    pub options: &'a Options,
    pub policy: &'a Policy,
    pub config: &'a Config,
    pub deltas: &'a [Delta],
    pub ignored: Globs,
    /// The changed files that are not ignored, loaded on first use.
    pub files: OnceCell<Vec<FileChange>>,
    /// What the diff check noticed on its way, if a survey is wanted.
    pub facts: OnceCell<Vec<Fact>>,
    /// The evidence, which the lock check may need as well.
    pub tested: OnceCell<Tested>,
    /// The evidence together with the runs that hooks saw.
    pub witnessed: OnceCell<Record>,
    /// What `prove` saw, if it has run on this change.
    pub observations: OnceCell<Option<Observations>>,
    turn: OnceCell<Result<JudgedTurn, &'static str>>,
}

pub enum CheckOutcome {
    Ran(Vec<Finding>),
    Skipped(String),
}

pub fn judge(repo: &Repo, submission: &Submission, options: &Options) -> Result<Report> {
    let deltas = repo.deltas(&submission.before, &submission.after)?;
    let policy = Policy::of(repo, submission, &deltas)?;
    let (config, own_rules) = (&policy.config, policy.own_rules()?);
    let gate = Gate::new(repo, submission, options, &policy, &deltas)?;
    let scope = Some(scope(repo, submission, options));
    let mut report = Report { scope, notes: policy.notes.clone(), ..Report::under(config, options.fail_on) };
    // No setting turns this rule off or down.
    if options.selects(Check::Diff) && !options.judges_message_alone {
        report.add(policy.weakenings.clone());
    }
    for check in Check::ALL {
        // Most changes never meet `prove`, and their reports need not say so.
        if check == Check::Prove
            && (!options.selects(check) || gate.observations(&mut report.notes)?.is_none())
        {
            continue;
        }
        let outcome = match check {
            _ if !options.selects(check) => CheckOutcome::Skipped("not selected".to_owned()),
            _ if !config.runs(check) => CheckOutcome::Skipped("turned off in the config".to_owned()),
            Check::Lock => gate.lock(&mut report)?,
            Check::Evidence => gate.evidence(&mut report)?,
            Check::Diff => {
                if options.explains {
                    report.notes.extend(gate.excuses()?);
                }
                CheckOutcome::Ran(gate.weigh_by_intent(gate.diff()?, &mut report.notes)?)
            }
            Check::Phrases => CheckOutcome::Ran(gate.phrases(&own_rules)?),
            Check::Transcript => gate.transcript(&mut report)?,
            Check::Review => gate.review(&mut report)?,
            Check::Prove => gate.experiments(&mut report)?,
        };
        match outcome {
            CheckOutcome::Ran(findings) => {
                report.ran(check);
                report.add(config.retier(findings));
            }
            CheckOutcome::Skipped(reason) => report.skipped(check, reason),
        }
    }
    gate.apply_wip(&mut report)?;
    waivers::apply(repo, &submission.after, &deltas, options.no_new_waivers, &mut report)?;
    if options.surveys {
        gate.survey(&mut report)?;
    }
    Ok(report)
}

fn scope(repo: &Repo, submission: &Submission, options: &Options) -> String {
    let questions = (Check::ALL.map(|check| options.selects(check)), options.judges_message_alone);
    let work = (repo.place.branch(), &submission.before.tree, submission.is_committed());
    // Only compared with its like, so its spelling is free to change.
    text::digest([format!("{questions:?} {work:?}")])[..12].to_owned()
}

/// The diff check alone under `policy`, without waivers or state.
pub fn diff_findings(repo: &Repo, submission: &Submission, policy: &Policy) -> Result<Vec<Finding>> {
    let deltas = repo.deltas(&submission.before, &submission.after)?;
    Ok(policy.config.retier(Gate::new(repo, submission, &Options::default(), policy, &deltas)?.diff()?))
}

impl<'a> Gate<'a> {
    pub(super) fn new(
        repo: &'a Repo,
        submission: &'a Submission,
        options: &'a Options,
        policy: &'a Policy,
        deltas: &'a [Delta],
    ) -> Result<Self> {
        let config = &policy.config;
        let ignored = Globs::new(&config.ignore)?;
        Ok(Gate {
            repo,
            submission,
            options,
            policy,
            config,
            deltas,
            ignored,
            turn: OnceCell::new(),
            files: OnceCell::new(),
            tested: OnceCell::new(),
            witnessed: OnceCell::new(),
            facts: OnceCell::new(),
            observations: OnceCell::new(),
        })
    }

    fn transcript(&self, report: &mut Report) -> Result<CheckOutcome> {
        Ok(match self.turn(&mut report.notes)? {
            Ok(turn) => CheckOutcome::Ran(turn.findings.clone()),
            Err(reason) => CheckOutcome::Skipped((*reason).to_owned()),
        })
    }

    /// The turn that is making this commit, or why there is none.
    pub(super) fn turn(&self, notes: &mut Vec<String>) -> Result<&Result<JudgedTurn, &'static str>> {
        if let Some(turn) = self.turn.get() {
            return Ok(turn);
        }
        let place = &self.repo.place;
        let turn = match &self.options.turn {
            TurnSource::Judged(turn) => Ok(turn.clone()),
            TurnSource::File(file) => {
                let (input, span) = (review::Input::File(file), review::Span::LastTurn);
                let review::Reviewed { report, removals, .. } =
                    review::judge(input, span, Some(place), self.policy)?;
                notes.extend(report.notes);
                Ok(JudgedTurn { findings: report.findings, removals })
            }
            TurnSource::Running if self.submission.is_committed() => {
                Err("commits have no running conversation")
            }
            TurnSource::Running => match conversation::running_turn(place, self.policy) {
                Ok(turn) => turn.ok_or("no recent conversation"),
                // A conversation that nobody named must not stop a commit by being unreadable.
                Err(error) => {
                    notes.push(format!("the conversation was not checked: {error:#}"));
                    Err("the conversation cannot be read")
                }
            },
        };
        Ok(self.turn.get_or_init(|| turn))
    }

    fn review(&self, report: &mut Report) -> Result<CheckOutcome> {
        let required = &self.config.review.required;
        if required.is_empty() {
            return Ok(CheckOutcome::Skipped("the config requires no review".to_owned()));
        }
        if self.submission.is_committed() && environment::is_ci() {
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
