//! Gets the critic's answer to a packet: from a model for each lane, or from a reply that was handed in.

use std::thread;

use anyhow::{Result, ensure};

use super::issue::Issue;
use super::ledger::Reviewer;
use super::packet::Packet;
use super::request::{Lane, Request, Route};
use crate::app::critic::caller::progress;
use crate::app::critic::family::{Identity, Independence};
use crate::app::critic::product::WorkProduct;
use crate::app::critic::prompt::Prompt;
use crate::app::critic::settings::NO_CRITIC;
use crate::app::critic::{Caller, Failure, Model};
use crate::base::text;
use crate::system::process::Cancellation;

pub struct Answer {
    pub reviewer: Reviewer,
    pub issues: Vec<Issue>,
    pub remarks: Vec<String>,
}

impl Answer {
    fn new(reviewer: Reviewer, product: &WorkProduct, lane: Lane) -> Answer {
        let remarks = Some(text::excerpt(&product.notes, 4000)).filter(|notes| !notes.is_empty());
        let issues = product.items().map(|item| Issue::new(item, lane)).collect();
        Answer { reviewer, issues, remarks: Vec::from_iter(remarks) }
    }

    /// A round is only as independent as its least independent lane.
    fn join(mut self, other: Answer) -> Answer {
        if !self.reviewer.critic.contains(&other.reviewer.critic) {
            self.reviewer.critic = format!("{}, {}", self.reviewer.critic, other.reviewer.critic);
        }
        self.reviewer.independence = self.reviewer.independence.max(other.reviewer.independence);
        self.issues.extend(other.issues);
        self.remarks.extend(
            other.remarks.into_iter().filter(|remark| !self.remarks.contains(remark)).collect::<Vec<_>>(),
        );
        self
    }
}

/// We did not see who wrote the reply, so nothing is claimed about them.
pub fn handed_in(request: &Request, reply: &str, candidate_id: &str) -> Result<Answer> {
    let product = WorkProduct::read(reply)?.with_findings()?;
    let named = &product.candidate_id;
    let is_ours = named.len() == candidate_id.len() && named.bytes().all(|byte| byte.is_ascii_hexdigit());
    ensure!(
        !is_ours || named == candidate_id,
        "the reply answers another packet; print a new one with --packet"
    );
    let reviewer = Reviewer {
        route: request.route.unwrap_or(Route::ManualCriticPacket),
        critic: "unverified: the caller supplied the reply and named its route".to_owned(),
        independence: Independence::Unknown,
    };
    Ok(Answer::new(reviewer, &product, request.lanes()[0]))
}

/// Every lane must answer: one that is missing might have held the blocker.
pub fn from_models(
    caller: &Caller,
    critics: &[Model],
    request: &Request,
    packet: &Packet,
    discarded: &mut Vec<String>,
) -> Result<Answer, Failure> {
    let first = critics.first().ok_or_else(|| Failure::Unavailable(NO_CRITIC.to_owned()))?;
    let lanes = request.lanes();
    let _shown = progress(&format!("waiting for {first} to review {}", text::count(lanes.len(), "lane")));
    let producer = Identity::of_producer(request.producer.as_deref());
    let cancellation = Cancellation::current();
    let review = |lane| {
        let (prompt, mut discarded) = (packet.for_lanes(&[lane]), Vec::new());
        let answer = cancellation
            .clone()
            .govern(|| review_lane(caller, critics, &producer, lane, &prompt, &mut discarded));
        (answer, discarded)
    };
    let (answers, discards): (Vec<_>, Vec<_>) = thread::scope(|scope| {
        let running: Vec<_> = lanes.iter().map(|&lane| scope.spawn(move || review(lane))).collect();
        running.into_iter().map(|lane| lane.join().expect("a lane does not panic")).unzip()
    });
    discarded.extend(discards.concat());
    let answers = answers.into_iter().collect::<Result<Vec<_>, _>>()?;
    Ok(answers.into_iter().reduce(Answer::join).expect("there is a lane"))
}

/// The answer of the first critic that gives a usable one.
fn review_lane(
    caller: &Caller,
    critics: &[Model],
    producer: &Identity,
    lane: Lane,
    prompt: &Prompt,
    discarded: &mut Vec<String>,
) -> Result<Answer, Failure> {
    for critic in critics {
        let answer = caller.ask(critic, prompt, discarded, |reply| {
            let answered = reply.model.as_deref().filter(|name| Some(*name) != critic.name());
            let reviewer = Reviewer {
                route: Route::FallbackSeparateModel,
                critic: answered.map_or_else(|| critic.to_string(), |name| format!("{critic} ({name})")),
                independence: producer.independence_of(&Identity::of(critic, reply.model.as_deref())),
            };
            Ok(Answer::new(reviewer, &WorkProduct::read(&reply.text)?.with_findings()?, lane))
        });
        if matches!(answer, Ok(_) | Err(Failure::Interrupted)) {
            return answer;
        }
    }
    Err(Failure::Unusable("no critic gave a usable reply".to_owned()))
}
