//! The duck loop: each call is one round, and the caller revises between calls.

mod dispatch;
mod fingerprint;
mod issue;
mod ledger;
pub mod material;
mod packet;
mod report;
mod request;
mod stopping;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

pub use report::{Report, Verdict};
pub use request::Request;

use super::family::Identity;
use super::{Caller, Failure, short_hash, word};
use crate::base::text;
use crate::model::Receipt;
use crate::system::files;
use crate::system::git::{Place, Repo};
use crate::system::state;
use crate::system::store::receipts;
use dispatch::Answer;
use fingerprint::Fingerprint;
use ledger::{Ledger, Ruling};
use material::Material;
use packet::Packet;
use request::{Checkpoint, Route};
use stopping::Standing;

pub enum Outcome {
    /// The prompt, for the caller to take to a critic.
    Packet(String),
    Report(Box<Report>),
}

/// One call of the loop.
pub struct Duck<'a> {
    pub request: &'a Request,
    pub caller: &'a Caller<'a>,
    /// The answer to a packet, in place of a model call.
    pub reply: Option<&'a str>,
    /// The caller named a critic for this very call, so it wants a round even if nothing has changed.
    pub insists: bool,
    /// Set the rounds so far aside. This is a person's decision, so MCP does not offer it.
    pub restart: bool,
}

impl Duck<'_> {
    pub fn run(&self) -> Result<Outcome> {
        let request = self.request;
        if let Some(reason) = &request.skip {
            ensure!(!reason.trim().is_empty(), "skipping a review needs a reason");
            let mut report = Report::skipped(request, reason);
            report.notes.extend(super::log_run(&self.caller.folder, "duck", "skipped"));
            return Ok(report.into());
        }
        let goal = request.goal.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase();
        ensure!(!goal.is_empty(), "the goal is empty; say what the work is for");
        let name = short_hash(&format!("{} {goal}", word(request.checkpoint())));
        let file = super::state_dir(&self.caller.folder)?.join(format!("duck/{name}.json"));
        let _only_call = files::lock(&file.with_extension("lock"))?;
        let mut warnings = Vec::new();
        let mut ledger: Ledger = state::load(&file, &mut warnings);
        let mut outcome = self.advance(&mut ledger, &mut warnings)?;
        state::save(&file, &ledger)?;
        if let Outcome::Report(report) = &mut outcome {
            report.notes.extend(warnings);
        }
        Ok(outcome)
    }

    fn advance(&self, ledger: &mut Ledger, warnings: &mut Vec<String>) -> Result<Outcome> {
        let Duck { request, caller, .. } = *self;
        let repo = Place::find(&caller.folder).map(|place| Repo::at(&place.root)).transpose()?;
        let repo = repo.as_ref();
        ledger.replies.extend(self.reply.map(short_hash));
        let work = Material::gather(request, &caller.folder, repo, &ledger.replies)?;
        if !self.prepare(ledger, &work)? {
            return Ok(Report::of(request, ledger).without_a_round().into());
        }
        let packet = Packet::new(request, &work, ledger, repo, caller.settings.work_limit());
        if request.packet {
            ledger.packet = Some(work.digest());
            return Ok(Outcome::Packet(packet.for_lanes(&request.lanes()).text));
        }
        let (answer, route) = match self.reply {
            Some(reply) => {
                (self.take_reply(reply, &work, ledger), request.route.unwrap_or(Route::ManualCriticPacket))
            }
            None => (self.consult(&packet, repo, ledger)?, Route::FallbackSeparateModel),
        };
        let Answer { reviewer, issues, remarks } = match answer {
            Ok(answer) => answer,
            Err(cause) => {
                warnings.extend(super::log_run(&caller.folder, "duck", &word(Verdict::Blocked)));
                return Ok(Report::of(request, ledger).blocked(route, &cause.to_string()).into());
            }
        };
        ledger.add_round(reviewer, &work, issues, remarks);
        let mut report = Report::of(request, ledger);
        warnings.extend(super::log_run(&caller.folder, "duck", &word(report.verdict)));
        if !packet.cut.is_empty() {
            let cut = text::list_some(&Vec::from_iter(&packet.cut), 5);
            warnings.push(format!(
                "truncated, so not fully reviewed and given no receipt: {cut}. Name fewer files, or raise \
                 `max_work_chars` in your own config"
            ));
        }
        if let Some(repo) = repo {
            let passed = ledger.standing() == Some(Standing::Clear);
            let mut receipt = receipt(&report, &work, &packet);
            // The critic was told not to expect finished code.
            if matches!(request.checkpoint(), Checkpoint::Plan | Checkpoint::MidImplementation) {
                receipt.files.retain(|path, _| request::is_prose(path));
            }
            report.receipt = receipt.files.keys().filter(|_| passed).cloned().collect();
            receipts::record(&repo.place, receipt, passed, warnings);
        }
        Ok(report.into())
    }

    /// Records the producer's decisions, and says whether a round is to follow.
    fn prepare(&self, ledger: &mut Ledger, work: &Material) -> Result<bool> {
        let is_exhausted = ledger.standing().is_some_and(Standing::is_exhausted);
        let is_other_work = work.pieces.iter().all(|piece| !ledger.seen.contains_key(&piece.change.path));
        let starts_over = self.restart || (is_exhausted && is_other_work);
        if is_exhausted && !starts_over {
            return Ok(false);
        }
        let Request { reject, accept, fixed, .. } = self.request;
        for (ruling, statements) in
            [(Ruling::Rejected, reject), (Ruling::Accepted, accept), (Ruling::Fixed, fixed)]
        {
            statements.iter().try_for_each(|statement| ledger.decide(ruling, statement))?;
        }
        if starts_over {
            let abandoned_rounds = ledger.abandoned_rounds + ledger.rounds.len();
            ledger.begin_again();
            ledger.abandoned_rounds = abandoned_rounds;
        }
        if ledger.standing() == Some(Standing::Clear) {
            let wants_round = self.insists || self.request.packet || self.reply.is_some();
            let is_unchanged = ledger.rounds.last().is_some_and(|round| round.work == work.digest());
            let settles_notes = !reject.is_empty() || !accept.is_empty();
            if settles_notes && is_unchanged && !wants_round {
                return Ok(false);
            }
            ledger.begin_again();
        }
        Ok(true)
    }

    fn take_reply(&self, reply: &str, work: &Material, ledger: &mut Ledger) -> Result<Answer, Failure> {
        let answer = match &ledger.packet {
            Some(digest) if *digest != work.digest() => {
                Err("the work has changed since the packet was printed".to_owned())
            }
            _ => dispatch::handed_in(self.request, reply, &work.candidate_id())
                .map_err(|error| text::excerpt(&format!("{error:#}"), 400)),
        };
        answer.inspect_err(|cause| ledger.discarded.push(cause.clone())).map_err(Failure::Unusable)
    }

    /// The outer error is ours. The inner one is the critic's, and makes the verdict BLOCKED.
    fn consult(
        &self,
        packet: &Packet,
        repo: Option<&Repo>,
        ledger: &mut Ledger,
    ) -> Result<Result<Answer, Failure>> {
        let Duck { request, caller, .. } = *self;
        let critics =
            caller.settings.critics(&caller.folder, &Identity::of_producer(request.producer.as_deref()))?;
        let before = Fingerprint::take(request, &caller.folder, repo)?;
        let answer = dispatch::from_models(caller, &critics, request, packet, &mut ledger.discarded);
        if let Err(Failure::Interrupted) = answer {
            return Err(Failure::Interrupted.into());
        }
        let touched = before.differences(&Fingerprint::take(request, &caller.folder, repo)?);
        if touched.is_empty() {
            return Ok(answer);
        }
        let cause = format!(
            "the round is void, because the work tree changed during it: {}",
            text::list_some(&touched, 5)
        );
        ledger.discarded.push(cause.clone());
        Ok(Err(Failure::Unusable(cause)))
    }
}

fn receipt(report: &Report, work: &Material, packet: &Packet) -> Receipt {
    let read = work.pieces.iter().filter(|piece| !packet.cut.contains(&piece.change.path));
    Receipt {
        at: jiff::Timestamp::now(),
        goal: report.goal.clone(),
        critic: report.critic.clone().unwrap_or_default(),
        files: read.filter_map(|piece| Some((piece.change.path.clone(), piece.tracked.clone()?))).collect(),
    }
}

impl Outcome {
    pub fn to_json(&self) -> Value {
        match self {
            Outcome::Packet(packet) => json!({"version": 1, "packet": packet}),
            Outcome::Report(report) => json!(report),
        }
    }
}

impl From<Report> for Outcome {
    fn from(report: Report) -> Outcome {
        Outcome::Report(Box::new(report))
    }
}
