//! The duet: an author drafts, a critic scores, and a verifier signs off once they agree.

mod acceptance;
mod journal;
mod report;

use anyhow::{Context, Result, ensure};

pub use journal::Journal;
pub use report::{Report, error_report};

use super::caller::progress;
use super::product::{Role, WorkProduct};
use super::prompt::{DOCUMENT_LIMIT, Document, Prompt};
use super::{Caller, Model, short_hash, word};
use crate::base::text;

pub const THRESHOLD: u32 = 95;
pub const CAP: u32 = 8;

pub struct Duet {
    pub spec: String,
    pub documents: Vec<Document>,
    pub author: Model,
    pub critic: Model,
    pub verifier: Model,
    pub threshold: u32,
    pub cap: u32,
}

/// A candidate with its author's score, and the critique of it.
struct Iteration {
    draft: WorkProduct,
    critique: WorkProduct,
    /// The first critique repeated the one before, and this is the second.
    redone: bool,
}

struct Run<'a> {
    duet: &'a Duet,
    caller: &'a Caller<'a>,
    journal: Journal,
    iterations: Vec<Iteration>,
    discarded: Vec<String>,
}

impl Duet {
    /// A duet of the models in the caller's settings, with the usual threshold and cap.
    pub fn new(caller: &Caller, spec: String, documents: Vec<Document>) -> Result<Duet> {
        ensure!(!spec.trim().is_empty(), "the spec is empty; say what is to be written");
        let settings = caller.settings;
        let author = settings.author.clone();
        let author = author.context("no author is named; pass --author MODEL or set HARSH_CRITIC_AUTHOR")?;
        let critic = settings.critic_for(&caller.folder, Some(&author))?;
        let verifier = settings.verifier.clone().unwrap_or_else(|| critic.clone());
        Ok(Duet { spec, documents, author, critic, verifier, threshold: THRESHOLD, cap: CAP })
    }

    /// The cap is not part of a run's name, so a run that reached it can be resumed with a higher one.
    pub fn journal(&self, caller: &Caller, resume: bool) -> Result<Journal> {
        let models = [self.author.spelling(), self.critic.spelling()];
        let documents = self.documents.iter().map(|document| &document.content);
        let name = text::digest([&self.spec].into_iter().chain(&models).chain(documents));
        Journal::open(&super::state_dir(&caller.folder)?.join(format!("duet/{}.json", &name[..16])), resume)
    }

    pub fn run(&self, caller: &Caller, journal: Journal) -> Result<Report> {
        let result = self.converse(caller, journal);
        let outcome = result
            .as_ref()
            .map_or("error", |report| if report.accepted { "accepted" } else { "not accepted" });
        let warning = super::log_run(&caller.folder, "duet", outcome);
        result.map(|mut report| {
            report.notes.extend(warning);
            report
        })
    }

    fn converse(&self, caller: &Caller, journal: Journal) -> Result<Report> {
        ensure!((1..=100).contains(&self.threshold), "the threshold must be from 1 to 100");
        ensure!(self.cap > 0, "the cap must be at least 1");
        let mut run = Run { duet: self, caller, journal, iterations: Vec::new(), discarded: Vec::new() };
        while run.iterations.len() < self.cap as usize {
            run.iterate()?;
            let (author, critic) = run.scores();
            let Iteration { draft, critique, .. } = &run.iterations[author.len() - 1];
            if let Some(gate) = acceptance::accepted(&author, &critic, critique, self.threshold) {
                let verification = run.review(Role::Verifier, &draft.clone(), "verification")?;
                return Ok(Report::of(run, Some((gate, verification))));
            }
        }
        Ok(Report::of(run, None))
    }
}

impl Run<'_> {
    /// The author's and the critic's, oldest first.
    fn scores(&self) -> (Vec<u32>, Vec<u32>) {
        self.iterations.iter().map(|iteration| (iteration.draft.score(), iteration.critique.score())).unzip()
    }

    fn iterate(&mut self) -> Result<()> {
        let number = self.iterations.len() + 1;
        let draft = self.draft(&format!("draft {number}"))?;
        let mut critique = self.review(Role::Critic, &draft, &format!("critique {number}"))?;
        let redone = self.iterations.last().is_some_and(|last| critique.repeats(&last.critique));
        if redone {
            critique = self.review(Role::Critic, &draft, &format!("critique {number}, again"))?;
        }
        self.iterations.push(Iteration { draft, critique, redone });
        Ok(())
    }

    fn draft(&mut self, step: &str) -> Result<WorkProduct> {
        let limit = self.caller.settings.work_limit();
        let mut prompt = Prompt::duet(Role::CounterDrafter, &self.duet.spec, &self.duet.documents);
        if let Some(Iteration { draft, critique, .. }) = self.iterations.last() {
            prompt.quote("Your last candidate", draft.draft(), limit);
            prompt.quote("The critique of it", &describe(critique), DOCUMENT_LIMIT);
        }
        let prompt = prompt.expecting(Role::CounterDrafter, "new");
        self.ask(&self.duet.author, step, &prompt, |product| {
            // A reviewer would see only its start, and approve the rest unread.
            ensure!(product.draft().chars().count() <= limit, "the draft is over {limit} characters long");
            product.for_duet(Role::CounterDrafter, None)
        })
    }

    /// A reviewer sees the spec and the candidate, and nothing of the scores or the earlier rounds.
    fn review(&mut self, role: Role, draft: &WorkProduct, step: &str) -> Result<WorkProduct> {
        let model = if role == Role::Verifier { &self.duet.verifier } else { &self.duet.critic };
        let mut prompt = Prompt::duet(role, &self.duet.spec, &self.duet.documents);
        prompt.quote("Candidate", draft.draft(), self.caller.settings.work_limit());
        let prompt = prompt.expecting(role, &draft.candidate_id);
        let step = format!("{step} of candidate {}", draft.candidate_id);
        self.ask(model, &step, &prompt, |product| product.for_duet(role, Some(&draft.candidate_id)))
    }

    fn ask(
        &mut self,
        model: &Model,
        step: &str,
        prompt: &Prompt,
        check: impl Fn(WorkProduct) -> Result<WorkProduct>,
    ) -> Result<WorkProduct> {
        self.journal.answer(format!("{step} by {}", short_hash(&model.spelling())), || {
            let _shown = progress(&format!("{step}: waiting for {model}"));
            let answer = self
                .caller
                .ask(model, prompt, &mut self.discarded, |reply| check(WorkProduct::read(&reply.text)?));
            answer.with_context(|| format!("{model} gave no usable {step}"))
        })
    }
}

fn describe(critique: &WorkProduct) -> String {
    let rationale = critique.score_of_candidate.as_ref().map_or("", |score| &score.rationale);
    let mut lines = vec![format!("Score {}. {rationale}", critique.score())];
    lines.extend(critique.items().map(|item| {
        format!("- {} ({}): {} Fix: {}", item.id, word(item.severity), item.finding, item.suggested_fix)
    }));
    lines.push(critique.notes.clone());
    lines.extend(critique.counter_draft.iter().map(|draft| format!("The critic's own version:\n{draft}")));
    lines.join("\n")
}
