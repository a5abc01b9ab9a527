//! The outcome of a judging command.

use std::cmp::Reverse;
use std::collections::HashSet;

use crate::model::RuleId;
use crate::model::survey::{Experiments, Survey};
use crate::model::{Check, Config, Finding, Tier};

#[derive(Clone, Debug, Default)]
pub struct Report {
    /// Worst first.
    pub findings: Vec<Finding>,
    pub waived: Vec<Waived>,
    pub checks: Vec<CheckStatus>,
    /// The lowest tier that blocks; EXTREME if unset.
    pub fail_on: Option<Tier>,
    /// Nothing blocks, whatever its tier.
    pub is_trial: bool,
    /// The same for two runs that put the same questions to changes of the same commit.
    pub scope: Option<String>,
    /// Things worth knowing that do not affect the verdict.
    pub notes: Vec<String>,
    /// There is no change here that a waiver could be part of.
    pub ignores_waivers: bool,
    /// Waivers that the change adds, used or not.
    pub new_waivers: Vec<NewWaiver>,
    pub requirements: Vec<Requirement>,
    /// The items of the locks that never block.
    pub wishes: Vec<Requirement>,
    /// One line for each recorded test run.
    pub test_runs: Vec<String>,
    /// Gathered on request.
    pub survey: Survey,
    /// Present if `prove` has run on this change.
    pub experiments: Option<Experiments>,
    /// The experiments are all that it judges, so what they left unjudged is no pass.
    pub is_of_experiments_alone: bool,
}

#[derive(Clone, Debug)]
pub struct Waived {
    pub finding: Finding,
    /// The ids of the waivers. Commits that are judged as one can need several for one finding.
    pub waivers: Vec<String>,
    pub reason: String,
    /// The change under judgement adds one of them.
    pub new: bool,
}

#[derive(Clone, Debug)]
pub struct NewWaiver {
    pub id: String,
    pub rule: RuleId,
    pub reason: String,
    /// The file that holds it.
    pub path: String,
}

/// A required item of a lock, and what stands behind its tick.
#[derive(Clone, Debug)]
pub struct Requirement {
    pub path: String,
    pub line: usize,
    pub text: String,
    pub standing: Standing,
    /// A sentence on what stands behind it.
    pub proof: String,
    /// The tests that it names.
    pub tests: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    /// Ticked, without the run that the tick needs.
    Unproven,
    Open,
    Ticked,
    /// Its tests have passed on this content.
    Proven,
}

impl Requirement {
    pub fn is_done(&self) -> bool {
        self.standing >= Standing::Ticked
    }
}

impl Standing {
    pub fn name(self) -> &'static str {
        match self {
            Standing::Unproven => "unproven",
            Standing::Open => "open",
            Standing::Ticked => "ticked",
            Standing::Proven => "proven",
        }
    }
}

#[derive(Clone, Debug)]
pub struct CheckStatus {
    pub name: Check,
    /// Why it did not run.
    pub skipped: Option<String>,
}

impl Report {
    /// An empty report under this policy. `fail_on` overrules its tier.
    pub fn under(config: &Config, fail_on: Option<Tier>) -> Report {
        Report {
            fail_on: fail_on.or(Some(config.blocking_tier())),
            is_trial: config.trial,
            ..Report::default()
        }
    }

    /// Adds findings, keeping the worst first and each violation once.
    pub fn add(&mut self, findings: impl IntoIterator<Item = Finding>) {
        self.findings.extend(findings);
        self.findings.sort_by_key(|finding| Reverse(finding.tier));
        let mut seen = HashSet::new();
        self.findings.retain(|finding| seen.insert((finding.id.clone(), finding.line)));
    }

    pub fn ran(&mut self, name: Check) {
        self.checks.push(CheckStatus { name, skipped: None });
    }

    pub fn skipped(&mut self, name: Check, reason: impl Into<String>) {
        self.checks.push(CheckStatus { name, skipped: Some(reason.into()) });
    }

    pub fn blocks(&self) -> bool {
        self.findings.iter().any(|finding| self.is_blocking(finding))
    }

    pub fn is_blocking(&self, finding: &Finding) -> bool {
        !self.is_trial && self.would_block(finding)
    }

    /// The findings that block, or would outside a trial.
    pub fn blockers(&self) -> impl Iterator<Item = &Finding> + Clone {
        self.findings.iter().filter(|finding| self.would_block(finding))
    }

    pub fn has_blockers(&self) -> bool {
        self.blockers().next().is_some()
    }

    pub fn would_block(&self, finding: &Finding) -> bool {
        finding.tier >= self.fail_on.unwrap_or(Tier::Extreme)
    }

    pub fn verdict(&self) -> &'static str {
        match self.own_experiments() {
            _ if self.blocks() => "block",
            Some(it) if it.is_spoiled => "not-judged",
            _ if !self.findings.is_empty() => "warn",
            Some(it) if !it.not_judged.is_empty() => "partial",
            _ => "pass",
        }
    }

    pub fn own_experiments(&self) -> Option<&Experiments> {
        self.experiments.as_ref().filter(|_| self.is_of_experiments_alone)
    }
}
