//! What a duck loop remembers between calls.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::issue::{self, Issue, Weight};
use super::material::{Material, Seen};
use super::request::Route;
use super::stopping::{Standing, Tally};
use crate::app::critic::family::Independence;
use crate::base::text;

#[derive(Default, Serialize, Deserialize)]
pub struct Ledger {
    pub rounds: Vec<Round>,
    pub decisions: Vec<Decision>,
    /// The work as the last round saw it.
    pub seen: BTreeMap<String, Seen>,
    /// The digest of the work in a packet that awaits its reply.
    pub packet: Option<String>,
    /// Hashes of the replies handed in, by which their files are told from the work.
    #[serde(default)]
    pub replies: BTreeSet<String>,
    /// Dispatches that counted as no round, each with its cause.
    pub discarded: Vec<String>,
    /// Rounds that `--restart` set aside.
    pub abandoned_rounds: usize,
}

/// Who reviewed.
#[derive(Clone, Serialize, Deserialize)]
pub struct Reviewer {
    pub route: Route,
    pub critic: String,
    pub independence: Independence,
}

#[derive(Serialize, Deserialize)]
pub struct Round {
    pub reviewer: Reviewer,
    /// The digest of what was reviewed.
    pub work: String,
    pub issues: Vec<Issue>,
    pub remarks: Vec<String>,
    pub tally: Tally,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Ruling {
    Rejected,
    Accepted,
    /// Only a claim, which the next round tests.
    Fixed,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Decision {
    #[serde(flatten)]
    pub issue: Issue,
    pub ruling: Ruling,
    pub reason: String,
}

impl Ledger {
    pub fn standing(&self) -> Option<Standing> {
        Standing::after(&self.rounds.iter().map(|round| round.tally).collect::<Vec<_>>())
    }

    /// Newest first.
    fn known_issues(&self) -> Vec<&Issue> {
        let raised = self.rounds.iter().rev().flat_map(|round| &round.issues);
        raised.chain(self.decisions.iter().map(|decision| &decision.issue)).collect()
    }

    /// What the producer has rejected or accepted.
    pub fn settled(&self) -> impl Iterator<Item = &Decision> {
        self.decisions.iter().filter(|decision| decision.ruling != Ruling::Fixed)
    }

    /// A decision about a note does not hold if the note comes back as a blocker.
    fn is_open(&self, issue: &Issue) -> bool {
        !self.settled().any(|Decision { issue: settled, .. }| {
            settled.id == issue.id
                && (settled.severity == Weight::Blocking || issue.severity != Weight::Blocking)
        })
    }

    pub fn open_issues(&self) -> impl Iterator<Item = &Issue> {
        self.rounds.last().into_iter().flat_map(|round| &round.issues).filter(|issue| self.is_open(issue))
    }

    /// Takes `ID=REASON`, where the id is ours, or the critic's own if that is unambiguous.
    pub fn decide(&mut self, ruling: Ruling, statement: &str) -> Result<()> {
        let parts = statement.split_once('=').filter(|(_, reason)| !reason.trim().is_empty());
        let (id, reason) =
            parts.with_context(|| format!("`{statement}` gives no reason; write ID=REASON"))?;
        let labelled: Vec<_> = self.open_issues().filter(|issue| issue.critic_id == id).collect();
        let by_label = labelled.first().copied().filter(|_| labelled.len() == 1);
        let issue = self.known_issues().into_iter().find(|issue| issue.id == id).or(by_label);
        let issue = issue.cloned().with_context(|| {
            format!(
                "`{id}` names no finding of this loop; use an id from the last report, with the same --goal"
            )
        })?;
        ensure!(
            ruling != Ruling::Accepted || issue.severity != Weight::Blocking,
            "`{id}` is a blocker, so it cannot be accepted; fix it, or use --reject if it is wrong"
        );
        self.decisions.retain(|earlier| earlier.issue.id != issue.id);
        self.decisions.push(Decision { issue, ruling, reason: text::excerpt(reason, 2000) });
        Ok(())
    }

    /// Begins a new loop after a pass. What the producer has settled stays settled.
    pub fn begin_again(&mut self) {
        let decisions = self.settled().cloned().collect();
        *self = Ledger { decisions, replies: self.replies.clone(), ..Ledger::default() };
    }

    pub fn add_round(
        &mut self,
        reviewer: Reviewer,
        work: &Material,
        found: Vec<Issue>,
        remarks: Vec<String>,
    ) {
        let earlier = self.known_issues();
        let issues = issue::merge(found, &earlier);
        let blockers: Vec<_> =
            issues.iter().filter(|issue| issue.severity == Weight::Blocking && self.is_open(issue)).collect();
        let digest = work.digest();
        let is_revised = self.rounds.last().is_some_and(|last| last.work != digest);
        let recurs = blockers.iter().any(|blocker| earlier.iter().any(|old| blocker.resembles(old)));
        let tally = Tally { blockers: blockers.len(), all_new: is_revised && !recurs };
        self.rounds.push(Round { reviewer, work: digest, issues, remarks, tally });
        self.decisions.retain(|decision| decision.ruling != Ruling::Fixed);
        self.seen = work.seen();
        self.packet = None;
    }
}
