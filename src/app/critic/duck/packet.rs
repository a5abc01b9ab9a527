//! The packet: everything that the critic is told in one round.

use std::collections::BTreeSet;

use anyhow::Result;

use super::issue::Issue;
use super::ledger::{Ledger, Ruling};
use super::material::{Material, Piece, unified_diff};
use super::request::{Lane, Request};
use crate::app::critic::product::Role;
use crate::app::critic::prompt::{self, BRIEF_LIMIT, DOCUMENT_LIMIT, Prompt};
use crate::app::critic::word;
use crate::base::text;
use crate::engine::{self, Options, Submission};
use crate::model::{Check, Content, own_files};
use crate::system::files;
use crate::system::git::Repo;

/// Past this the headings alone would crowd out the work.
const MOST_PIECES: usize = 400;

pub struct Packet {
    body: Prompt,
    candidate_id: String,
    /// The paths that the critic does not see in full.
    pub cut: BTreeSet<String>,
}

impl Packet {
    pub fn new(
        request: &Request,
        work: &Material,
        ledger: &Ledger,
        repo: Option<&Repo>,
        limit: usize,
    ) -> Packet {
        let mut body = Prompt::new(include_str!("../prompts/duck.md"));
        let (checkpoint, depth) = (request.checkpoint(), request.depth);
        body.instruct(&format!("Round {}.", ledger.rounds.len() + 1));
        body.instruct(&format!("Checkpoint: {}. {}", word(checkpoint), checkpoint.brief()));
        body.instruct(&format!("Depth: {}. {}", word(depth), depth.brief()));
        body.tell("Goal", &request.goal, BRIEF_LIMIT);
        body.tell(
            "The producer's assumptions, constraints and questions",
            &request.context.join("\n"),
            BRIEF_LIMIT,
        );
        if let Some((repo, submission)) = repo.zip(work.submission.as_ref())
            && let Err(error) = add_facts(&mut body, repo, submission)
        {
            body.quote("Why the gate could not judge", &format!("{error:#}"), BRIEF_LIMIT);
        }
        add_history(&mut body, work, ledger);
        let cut = add_work(&mut body, work, limit);
        Packet { body, candidate_id: work.candidate_id(), cut }
    }

    pub fn for_lanes(&self, lanes: &[Lane]) -> Prompt {
        let mut prompt = self.body.clone();
        for lane in lanes {
            prompt.instruct(&format!("Your lane: {}. {}", word(lane), lane.brief()));
        }
        prompt.expecting(Role::Critic, &self.candidate_id)
    }
}

/// Adds a list of material, unless it is empty.
fn add_list(body: &mut Prompt, heading: &str, lines: impl Iterator<Item = String>) {
    let lines: Vec<_> = lines.map(|line| format!("- {line}")).collect();
    if !lines.is_empty() {
        body.quote(heading, &lines.join("\n"), BRIEF_LIMIT);
    }
}

fn add_facts(body: &mut Prompt, repo: &Repo, submission: &Submission) -> Result<()> {
    if let Some(lock) = repo.text(&submission.after, own_files::LOCK, &mut Vec::new())? {
        body.quote("Acceptance criteria", &lock, BRIEF_LIMIT);
    }
    // Conversations are never sent, and this review is the one that `review-missing` would ask for.
    let options = Options { skip: vec![Check::Transcript, Check::Review], ..Options::default() };
    let report = engine::judge(repo, submission, &options)?;
    let others = report.requirements.iter().filter(|item| item.path != own_files::LOCK);
    let others = others.map(|item| format!("[{}] {}", if item.is_done() { "x" } else { " " }, item.text));
    add_list(body, "Acceptance criteria from task lists", others);
    add_list(body, "Evidence: recorded test runs", report.test_runs.iter().cloned());
    if report.test_runs.is_empty()
        && let Some(claimed) = files::read_text(&repo.file(own_files::EVIDENCE))?
    {
        body.quote("Evidence: self-reported, not recorded", &claimed, BRIEF_LIMIT);
    }
    let findings = report.findings.iter().map(|finding| {
        let place = finding.location().unwrap_or_default();
        format!("{} {} {place}: {} {}", finding.tier.name(), finding.rule, finding.message, finding.evidence)
    });
    add_list(body, "The gate's findings", findings);
    Ok(())
}

fn add_history(body: &mut Prompt, work: &Material, ledger: &Ledger) {
    if ledger.rounds.is_empty() && ledger.decisions.is_empty() {
        return;
    }
    let describe = |issue: &Issue| format!("{} ({}): {}", issue.id, word(issue.severity), issue.finding);
    body.instruct(include_str!("../prompts/later-round.md"));
    add_list(body, "Open findings of the last round", ledger.open_issues().map(describe));
    let mut listed: BTreeSet<_> = ledger.open_issues().map(|issue| &issue.id).collect();
    listed.extend(ledger.settled().map(|decision| &decision.issue.id));
    let older = ledger.rounds.iter().flat_map(|round| &round.issues).filter(|issue| listed.insert(&issue.id));
    add_list(body, "Older findings, which must not come back", older.map(describe));
    for ruling in [Ruling::Fixed, Ruling::Rejected, Ruling::Accepted] {
        let decisions = ledger.decisions.iter().filter(|decision| decision.ruling == ruling);
        let lines = decisions
            .map(|decision| format!("{}\n  Producer: {}", describe(&decision.issue), decision.reason));
        add_list(body, &format!("Findings that the producer has marked {}", word(ruling)), lines);
    }
    if !ledger.rounds.is_empty() {
        body.quote("What changed since the last round", &revision(work, ledger), DOCUMENT_LIMIT / 2);
    }
}

fn revision(work: &Material, ledger: &Ledger) -> String {
    let now = work.seen();
    let gone = ledger.seen.keys().filter(|path| !now.contains_key(*path));
    let mut changes: Vec<_> = gone.map(|path| format!("{path} is no longer part of the work.")).collect();
    for (path, seen) in &now {
        changes.push(match ledger.seen.get(path) {
            None => format!("{path} has become part of the work."),
            Some(old) if old.digest == seen.digest => continue,
            Some(old) => match old.text.as_ref().zip(seen.text.as_ref()) {
                Some((before, after)) => unified_diff(path, before, after),
                None => format!("{path} changed."),
            },
        });
    }
    if changes.is_empty() { "Nothing changed.".to_owned() } else { changes.join("\n") }
}

/// Adds the pieces within `limit` characters in all, and returns the paths that did not fit.
fn add_work(body: &mut Prompt, work: &Material, limit: usize) -> BTreeSet<String> {
    let (shown, omitted) = work.pieces.split_at(work.pieces.len().min(MOST_PIECES));
    let mut cut: BTreeSet<_> = omitted.iter().map(|piece| piece.change.path.clone()).collect();
    let renderings: Vec<_> = shown.iter().map(render).collect();
    let sizes: Vec<_> = renderings.iter().map(|rendering| rendering.chars().count()).collect();
    for ((piece, rendering), share) in shown.iter().zip(&renderings).zip(prompt::share(&sizes, limit, limit))
    {
        let change = &piece.change;
        let status = match (&change.before, &change.after) {
            _ if piece.is_named => "",
            (Content::Absent, _) => " (new)",
            (_, Content::Absent) => " (deleted)",
            _ => " (changed)",
        };
        let is_whole = body.quote(&format!("Work: {}{status}", change.path), rendering, share);
        if !is_whole || change.after == Content::TooLarge {
            cut.insert(change.path.clone());
        }
    }
    if !omitted.is_empty() {
        body.instruct(&format!("[truncated: {} left out]", text::count(omitted.len(), "more file")));
    }
    cut
}

fn render(piece: &Piece) -> String {
    let change = &piece.change;
    let Some(after) = piece.shown(&change.after) else {
        return match change.after {
            Content::TooLarge => "[truncated: the file is too large to show]",
            Content::Opaque => "[left out: a binary file, a link or a submodule]",
            _ => "[left out: files of this kind hold secrets]",
        }
        .to_owned();
    };
    let before = piece.shown(&change.before).unwrap_or_default();
    let diff = || unified_diff(&change.path, &before, &after);
    match piece.is_named {
        true if before.is_empty() || before == after => after,
        true => format!("{after}\n[The file ends here. Its pending change follows.]\n{}", diff()),
        false if before == after => {
            "[left out: no text changed, apart from secrets or its encoding]".to_owned()
        }
        false => diff(),
    }
}
