//! The result of a duet. Its JSON keeps the field names that the duet skill reads.

use std::cmp::Reverse;

use serde::Serialize;
use serde_json::{Value, json};

use super::acceptance::Gate;
use super::{Iteration, Run};
use crate::app::critic::family::{Identity, Independence};
use crate::app::critic::product::{Item, WorkProduct};
use crate::app::critic::{Failure, printable_lines, word};
use crate::base::text::{count, printable};

#[derive(Serialize)]
pub struct Report {
    version: u32,
    status: &'static str,
    pub accepted: bool,
    consensus_accepted: bool,
    verifier_passed: bool,
    escalated: bool,
    /// "strict", "stable", or empty without consensus.
    gate: String,
    reason: String,
    iterations: usize,
    iteration_cap: u32,
    threshold: u32,
    #[serde(rename = "opus_scores")]
    author_scores: Vec<u32>,
    #[serde(rename = "gpt_scores")]
    critic_scores: Vec<u32>,
    verifier: Verification,
    candidate_id: String,
    final_candidate: String,
    open_blockers: Vec<Item>,
    suggested_improvements: Vec<Item>,
    models: Models,
    independence: Independence,
    documents_attached: usize,
    transcript: Vec<Value>,
    discarded: Vec<String>,
    pub notes: Vec<String>,
}

#[derive(Serialize)]
struct Verification {
    verdict: &'static str,
    value: Option<u32>,
    rationale: String,
    blocking_findings: Vec<String>,
}

#[derive(Serialize)]
struct Models {
    #[serde(rename = "opus")]
    author: String,
    #[serde(rename = "gpt")]
    critic: String,
    verifier: String,
}

impl Verification {
    fn of(review: Option<&WorkProduct>, threshold: u32) -> Verification {
        let score = review.and_then(|review| review.score_of_candidate.as_ref());
        let blockers = review.iter().flat_map(|review| review.blockers());
        let blocking_findings: Vec<_> = blockers.map(|item| item.finding.clone()).collect();
        Verification {
            verdict: match score {
                None => "NOT_RUN",
                Some(score) if score.value >= threshold && blocking_findings.is_empty() => "PASS",
                Some(_) => "FAIL",
            },
            value: score.map(|score| score.value),
            rationale: score.map(|score| score.rationale.clone()).unwrap_or_default(),
            blocking_findings,
        }
    }
}

impl Report {
    /// `agreement` is the gate that the last candidate passed, and the verifier's review of it.
    pub(super) fn of(run: Run, agreement: Option<(Gate, WorkProduct)>) -> Report {
        let duet = run.duet;
        let (gate, verification) = agreement.unzip();
        let chosen = if gate.is_some() { run.iterations.last() } else { best(&run.iterations) };
        let chosen = chosen.expect("a run has an iteration");
        let mut items: Vec<Item> = chosen
            .critique
            .items()
            .chain(verification.iter().flat_map(WorkProduct::items))
            .cloned()
            .collect();
        items.sort_by(|a, b| (a.severity, &a.id).cmp(&(b.severity, &b.id)));
        items.dedup();
        let (open_blockers, suggested_improvements) =
            items.into_iter().partition(|item| item.severity.blocks());
        let verifier = Verification::of(verification.as_ref(), duet.threshold);
        let accepted = verifier.verdict == "PASS";
        let (author_scores, critic_scores) = run.scores();
        Report {
            version: 1,
            status: "ok",
            accepted,
            consensus_accepted: gate.is_some(),
            verifier_passed: accepted,
            escalated: gate.is_none(),
            gate: gate.map(word).unwrap_or_default(),
            reason: match gate.map(word) {
                Some(gate) if accepted => {
                    format!("both sides agreed by the {gate} gate, and the verifier passed it")
                }
                Some(gate) => format!("both sides agreed by the {gate} gate, but verification failed"),
                None => format!("no agreement within the cap of {}", count(duet.cap as usize, "iteration")),
            },
            iterations: run.iterations.len(),
            iteration_cap: duet.cap,
            threshold: duet.threshold,
            author_scores,
            critic_scores,
            candidate_id: chosen.draft.candidate_id.clone(),
            final_candidate: chosen.draft.draft().to_owned(),
            open_blockers,
            suggested_improvements,
            models: Models {
                author: duet.author.to_string(),
                critic: duet.critic.to_string(),
                verifier: duet.verifier.to_string(),
            },
            independence: if duet.author == duet.critic {
                Independence::SelfReview
            } else {
                Identity::of(&duet.author, None).independence_of(&Identity::of(&duet.critic, None))
            },
            documents_attached: duet.documents.len(),
            transcript: transcript(&run.iterations, &verifier),
            verifier,
            discarded: run.discarded,
            notes: run.journal.warnings,
        }
    }

    pub fn to_text(&self) -> String {
        let trajectory = |scores: &[u32]| scores.iter().map(u32::to_string).collect::<Vec<_>>().join(", ");
        let Models { author, critic, verifier } = &self.models;
        let Verification { verdict, value, rationale, .. } = &self.verifier;
        let scored = value.map_or_else(String::new, |value| format!(", {value} ({verifier}) {rationale}"));
        let mut lines = vec![
            format!("Result: {}: {}", if self.accepted { "ACCEPTED" } else { "NOT ACCEPTED" }, self.reason),
            format!(
                "Iterations: {} of {}, threshold {}",
                self.iterations, self.iteration_cap, self.threshold
            ),
            format!("Author scores: {} ({author})", trajectory(&self.author_scores)),
            format!(
                "Critic scores: {} ({critic}; {})",
                trajectory(&self.critic_scores),
                word(self.independence)
            ),
            format!("Verifier: {verdict}{scored}"),
        ];
        lines.extend(self.discarded.iter().map(|cause| format!("Discarded: {cause}")));
        for (heading, items) in
            [("Open blockers", &self.open_blockers), ("Suggestions", &self.suggested_improvements)]
        {
            if !items.is_empty() {
                lines.extend([String::new(), format!("{heading}:")]);
            }
            for item in items {
                lines.push(format!("  [{}] {}: {}", word(item.severity), item.id, item.finding));
                lines.push(format!("    Fix: {}", item.suggested_fix));
            }
        }
        let which = if self.accepted { "Final" } else { "Best" };
        lines.extend([String::new(), format!("{which} candidate ({}):", self.candidate_id)]);
        let head: Vec<_> = lines.iter().map(|line| printable(line)).collect();
        format!("{}\n{}", head.join("\n"), printable_lines(&self.final_candidate))
    }
}

/// What stands in for a report when the run could not finish.
pub fn error_report(error: &anyhow::Error) -> Value {
    let retriable = matches!(error.downcast_ref(), Some(Failure::Timeout(_) | Failure::Incomplete(_)));
    json!({"version": 1, "status": "error", "accepted": false, "error": format!("{error:#}"), "retriable": retriable})
}

/// The fewest blockers, then the critic's score, then the latest.
fn best(iterations: &[Iteration]) -> Option<&Iteration> {
    iterations
        .iter()
        .max_by_key(|Iteration { critique, .. }| (Reverse(critique.blockers().count()), critique.score()))
}

fn transcript(iterations: &[Iteration], verifier: &Verification) -> Vec<Value> {
    let mut steps = Vec::new();
    for (number, Iteration { draft, critique, redone }) in (1..).zip(iterations) {
        let id = &draft.candidate_id;
        let step = if number == 1 { "opus_draft" } else { "opus_revise" };
        steps.push(json!({"step": step, "iter": number, "candidate_id": id, "self_score": draft.score()}));
        steps.push(json!({
            "step": "gpt_critique", "iter": number, "candidate_id": id,
            "gpt_score": critique.score(), "num_items": critique.items().count(), "redone": redone,
        }));
    }
    steps.extend(
        verifier.value.map(|score| json!({"step": "verify", "score": score, "verdict": verifier.verdict})),
    );
    steps
}
