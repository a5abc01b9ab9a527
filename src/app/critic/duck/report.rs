//! The report of a duck loop so far.

use serde::Serialize;

use super::issue::{Issue, Weight};
use super::ledger::{Decision, Ledger, Ruling};
use super::request::{Checkpoint, Depth, Lane, Request, Route};
use super::stopping::Standing;
use crate::app::critic::family::Independence;
use crate::app::critic::word;
use crate::base::text::{self, count, printable};

/// Enough to see why the critic keeps failing.
const MOST_DISCARDS_SHOWN: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Verdict {
    Pass,
    PassWithNotes,
    NeedsChanges,
    Blocked,
}

#[derive(Serialize)]
pub struct Report {
    version: u32,
    route: Option<Route>,
    /// A skipped review has none.
    pub verdict: Option<Verdict>,
    rounds: usize,
    stop_reason: String,
    another_round_allowed: bool,
    blockers_per_round: Vec<usize>,
    discarded: Vec<String>,
    pub(super) critic: Option<String>,
    independence: Independence,
    pub(super) goal: String,
    checkpoint: Checkpoint,
    depth: Depth,
    lanes: Vec<Lane>,
    blocking: Vec<Issue>,
    non_blocking: Vec<Issue>,
    suggestions: Vec<Issue>,
    rejected: Vec<Decision>,
    accepted: Vec<Decision>,
    critic_notes: Vec<String>,
    /// The paths for which this call left a receipt.
    pub(super) receipt: Vec<String>,
    pub(super) notes: Vec<String>,
    next_actions: Vec<&'static str>,
}

impl Report {
    pub(super) fn of(request: &Request, ledger: &Ledger) -> Report {
        let (last, standing) = (ledger.rounds.last(), ledger.standing());
        let open = |weight| ledger.open_issues().filter(|issue| issue.severity == weight).cloned().collect();
        let ruled = |ruling| ledger.settled().filter(|decision| decision.ruling == ruling).cloned().collect();
        let accepted: Vec<Decision> = ruled(Ruling::Accepted);
        let has_notes = !accepted.is_empty() || last.is_some_and(|round| !round.issues.is_empty());
        let abandoned = Some(ledger.abandoned_rounds).filter(|rounds| *rounds > 0);
        Report {
            version: 1,
            route: last.map(|round| round.reviewer.route),
            verdict: standing.map(|standing| match standing {
                Standing::Clear if has_notes => Verdict::PassWithNotes,
                Standing::Clear => Verdict::Pass,
                _ => Verdict::NeedsChanges,
            }),
            rounds: ledger.rounds.len(),
            stop_reason: standing.map(Standing::reason).unwrap_or_default().to_owned(),
            another_round_allowed: !standing.is_some_and(Standing::is_exhausted),
            blockers_per_round: ledger.rounds.iter().map(|round| round.tally.blockers).collect(),
            discarded: ledger.discarded.clone(),
            critic: last.map(|round| round.reviewer.critic.clone()),
            independence: last.map(|round| round.reviewer.independence).unwrap_or_default(),
            goal: text::excerpt(&request.goal, 500),
            checkpoint: request.checkpoint(),
            depth: request.depth,
            lanes: request.lanes(),
            blocking: open(Weight::Blocking),
            non_blocking: open(Weight::NonBlocking),
            suggestions: open(Weight::Suggestion),
            rejected: ruled(Ruling::Rejected),
            accepted,
            critic_notes: last.map(|round| round.remarks.clone()).unwrap_or_default(),
            receipt: Vec::new(),
            notes: Vec::from_iter(
                abandoned.map(|rounds| format!("restarted after {}", count(rounds, "round"))),
            ),
            next_actions: next_actions(ledger),
        }
    }

    pub(super) fn skipped(request: &Request, reason: &str) -> Report {
        Report {
            stop_reason: format!("skipped: {}", text::excerpt(reason, 500)),
            next_actions: vec!["Say that the work had 0 rounds of review, and why. There is no receipt."],
            ..Report::of(request, &Ledger::default())
        }
    }

    pub(super) fn blocked(self, route: Route, cause: &str) -> Report {
        Report {
            route: Some(route),
            verdict: Some(Verdict::Blocked),
            stop_reason: format!("this call counts as no round: {cause}"),
            critic: None,
            independence: Independence::Unknown,
            next_actions: vec![
                "The work was not reviewed. Deal with the cause above, and run this again.",
                "Or name another --critic, or take --packet to a reviewer and return with --reply FILE.",
            ],
            ..self
        }
    }

    pub(super) fn without_a_round(mut self) -> Report {
        self.notes
            .push("no critic was asked in this call; the findings are those of the last round".to_owned());
        self
    }

    pub fn to_text(&self) -> String {
        let mut lines = vec![
            format!("Route Used: {}", word(self.route)),
            format!("Verdict: {}", word(self.verdict)),
            format!("Rounds: {} ({})", count(self.rounds, "round"), self.stop_reason),
        ];
        if self.rounds > 0 {
            lines.push(format!("Blockers per round: {:?}", self.blockers_per_round));
        }
        let independence = word(self.independence);
        lines.extend(
            self.critic.iter().map(|critic| format!("Critic Model: {critic} (independence: {independence})")),
        );
        let lanes = self.lanes.iter().map(word).collect::<Vec<_>>().join(", ");
        lines.push(format!("Checkpoint: {} ({}; {lanes})", word(self.checkpoint), word(self.depth)));
        let issues = |issues: &[Issue]| issues.iter().flat_map(describe).collect();
        let decisions =
            self.rejected.iter().chain(&self.accepted).flat_map(|Decision { issue, ruling, reason }| {
                [heading(issue), format!("  {}: {reason}", word(ruling))]
            });
        let receipt = Some(text::list_some(&self.receipt, 8)).filter(|paths| !paths.is_empty());
        let sections: [(_, Vec<String>); 9] = [
            ("Blocking Issues", issues(&self.blocking)),
            ("Non-blocking Issues", issues(&self.non_blocking)),
            ("Suggestions", issues(&self.suggestions)),
            ("Rejected/Accepted Notes", decisions.collect()),
            ("Critic's Remarks (no part of the verdict)", self.critic_notes.clone()),
            (
                "Discarded Dispatches",
                self.discarded[self.discarded.len().saturating_sub(MOST_DISCARDS_SHOWN)..].to_vec(),
            ),
            ("Receipt", Vec::from_iter(receipt)),
            ("Notes", self.notes.clone()),
            ("Next Actions", self.next_actions.iter().map(ToString::to_string).collect()),
        ];
        for (title, entries) in sections.into_iter().filter(|(_, entries)| !entries.is_empty()) {
            lines.extend([String::new(), format!("{title}:")]);
            lines.extend(entries.iter().map(|entry| format!("  {entry}")));
        }
        lines.iter().map(|line| printable(line)).collect::<Vec<_>>().join("\n")
    }
}

fn heading(issue: &Issue) -> String {
    format!("{} ({}) {}", issue.id, issue.critic_id, issue.finding)
}

fn describe(issue: &Issue) -> Vec<String> {
    let fix = Some(&issue.suggested_fix).filter(|fix| !fix.is_empty()).map(|fix| format!("  Fix: {fix}"));
    [heading(issue)].into_iter().chain(fix).collect()
}

fn next_actions(ledger: &Ledger) -> Vec<&'static str> {
    match ledger.standing() {
        None => Vec::new(),
        Some(Standing::Clear) if ledger.open_issues().next().is_none() => vec!["Go on with the work."],
        Some(Standing::Clear) => {
            vec!["Fix the notes that are cheap, and record why the others stay with --accept ID=REASON."]
        }
        Some(Standing::Revise | Standing::Converging) => vec![
            "Fix each blocker, then run this again with the same --goal.",
            "If a finding is wrong, add --reject ID=REASON with your evidence.",
        ],
        Some(Standing::Stalled | Standing::OutOfRounds) => vec![
            "Stop revising, and show the open blockers to the user.",
            "If they decide to go on, --restart begins a new loop.",
        ],
    }
}
