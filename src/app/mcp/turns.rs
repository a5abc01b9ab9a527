//! Single turns of a duet whose author is the client. A turn that asks for a tool is saved until it is answered.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Tools;
use super::arguments::{Offer, ResumeTurn, StartTurn};
use crate::app::critic::product::{Role, WorkProduct};
use crate::app::critic::prompt::{self, BRIEF_LIMIT, Prompt};
use crate::app::critic::tools::{self, Exchange, MOST_REQUESTS, ToolRequest};
use crate::app::critic::{self, Caller, Failure};
use crate::base::text;
use crate::system::files;
use crate::system::state;

/// Clients give up on a call after about three minutes, so we must answer before.
const TIME_PER_CALL: Duration = Duration::from_secs(150);
const RESULT_LIMIT: usize = 60_000;
const KEPT_FOR: Duration = Duration::from_secs(7 * 24 * 60 * 60);

#[derive(Serialize, Deserialize)]
struct Turn {
    role: Role,
    /// The hash of the candidate, if there is one.
    candidate_id: Option<String>,
    /// The model sees only the start of the candidate.
    is_cut: bool,
    prompt: Prompt,
    /// The model's message with the request that is waiting.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    message: Option<Value>,
}

/// A turn, and the request at which it stopped.
#[derive(Default, Serialize, Deserialize)]
struct Session {
    waiting: Option<(Turn, ToolRequest)>,
}

enum Step {
    Final(WorkProduct),
    Request(ToolRequest, Option<Value>),
}

pub fn start(tools: &Tools, given: StartTurn) -> Result<Value> {
    let id = given.session_id.clone().filter(|id| !id.is_empty()).map_or_else(super::random_name, Ok)?;
    let outcome = session_file(&id).and_then(|file| {
        let turn = Turn::new(given, tools.settings.work_limit())?;
        let _only_call = files::lock(&file.with_extension("lock"))?;
        forget_old_sessions(&file);
        files::remove(&file)?;
        turn.advance(tools, &file)
    });
    envelope(&id, outcome)
}

pub fn resume(tools: &Tools, given: ResumeTurn) -> Result<Value> {
    let outcome = session_file(&given.session_id).and_then(|file| {
        let unknown = || format!("unknown session: {}; start the turn again", given.session_id);
        ensure!(file.exists(), unknown());
        let _only_call = files::lock(&file.with_extension("lock"))?;
        let (mut turn, request) = state::load::<Session>(&file, &mut Vec::new()).waiting.with_context(unknown)?;
        if request.tool_use_id != given.tool_use_id {
            let mismatch = json!({"error": "tool_use_id mismatch", "expected": request.tool_use_id, "got": given.tool_use_id});
            return Ok(("error", mismatch));
        }
        let result = prepare_result(&request, &given.tool_result);
        turn.prompt.exchanges.get_or_insert_default().push(Exchange { request, result, message: turn.message.take() });
        turn.advance(tools, &file)
    });
    envelope(&given.session_id, outcome)
}

pub fn close(id: &str) -> Result<Value> {
    files::remove(&session_file(id)?)?;
    Ok(json!({"ok": true, "session_id": id}))
}

impl Turn {
    fn new(given: StartTurn, limit: usize) -> Result<Turn> {
        let role: Role = serde_json::from_value(json!(given.role)).map_err(|_| {
            anyhow!(
                "unknown role: {:?}; use critic, verifier, counter_drafter or roster_proposer",
                given.role
            )
        })?;
        let candidate = given.candidate.filter(|candidate| !candidate.trim().is_empty());
        ensure!(!given.spec.trim().is_empty(), "the spec is empty");
        let mut prompt = Prompt::duet(role, &given.spec, &given.documents.unwrap_or_default());
        if role != Role::Verifier {
            prompt.tell("Earlier rounds", &given.history_note.unwrap_or_default(), BRIEF_LIMIT);
        }
        let is_cut = candidate.as_ref().is_some_and(|candidate| !prompt.quote("Candidate", candidate, limit));
        prompt.instruct(tools::INSTRUCTIONS);
        if let Some(offers) = given.available_documents.filter(|offers| !offers.is_empty()) {
            let describe = |Offer { name, description, source }| {
                [Some(name), description, source].into_iter().flatten().collect::<Vec<_>>().join(" | ")
            };
            let catalogue: Vec<_> = offers.into_iter().map(describe).collect();
            prompt.quote("Documents that you may request", &catalogue.join("\n"), BRIEF_LIMIT);
        }
        prompt.exchanges = Some(Vec::new());
        let candidate_id = candidate.as_deref().map(critic::short_hash);
        Ok(Turn {
            role,
            is_cut,
            prompt: prompt.expecting(role, candidate_id.as_deref().unwrap_or("new")),
            candidate_id,
            message: None,
        })
    }

    /// A failure leaves the saved turn as it was, so the same answer can be sent again.
    fn advance(self, tools: &Tools, file: &Path) -> Result<(&'static str, Value)> {
        let deadline = Some(Instant::now() + TIME_PER_CALL);
        let caller = Caller { deadline, ..Caller::new(&tools.settings, &tools.folder) };
        let asked = self.prompt.exchanges.as_ref().map_or(0, Vec::len);
        let step = caller.ask(&tools.critic()?, &self.prompt, &mut Vec::new(), |reply| {
            let Some(request) = reply.request.or_else(|| ToolRequest::written_in(&reply.text)) else {
                let product = WorkProduct::read(&reply.text)?;
                return Ok(Step::Final(product.for_duet(self.role, self.candidate_id.as_deref())?));
            };
            ensure!(
                asked < MOST_REQUESTS,
                "a turn has {MOST_REQUESTS} requests, and must then give its answer"
            );
            let is_offered = tools::definitions().iter().any(|(name, ..)| *name == request.tool_name);
            ensure!(is_offered, "there is no tool `{}`", request.tool_name);
            Ok(Step::Request(request, reply.message))
        });
        match step? {
            Step::Final(mut product) => {
                if self.is_cut {
                    product
                        .notes
                        .insert_str(0, "[truncated: the model saw only the start of the candidate] ");
                }
                files::remove(file)?;
                Ok(("final", json!(product)))
            }
            Step::Request(mut request, message) => {
                if request.tool_use_id.is_empty() {
                    request.tool_use_id = format!("call_{}", super::random_name()?);
                }
                let payload = json!(request);
                state::save(file, &Session { waiting: Some((Turn { message, ..self }, request)) })?;
                Ok(("tool_request", payload))
            }
        }
    }
}

/// A document's text is redacted and cut inside its JSON, where escapes cannot hide a secret.
fn prepare_result(request: &ToolRequest, result: &str) -> String {
    if request.tool_name != tools::REQUEST_DOCUMENT {
        return prompt::fence(result, RESULT_LIMIT).0;
    }
    let parsed = serde_json::from_str::<Value>(result).ok().filter(|answer| answer["found"].is_boolean());
    let mut answer = parsed.unwrap_or_else(|| json!({"found": true, "content": result}));
    let content = answer["content"].take();
    let about = answer.to_string();
    if about.len() > BRIEF_LIMIT || text::redact(&about) != about {
        answer = json!({"found": answer["found"], "details": prompt::fence(&about, BRIEF_LIMIT).0});
    }
    if !content.is_null() {
        let content = content.as_str().map_or_else(|| content.to_string(), str::to_owned);
        answer["content"] = prompt::fence(&content, RESULT_LIMIT).0.into();
    }
    answer.to_string()
}

/// The duet skill reads failures from the payload, so they are no errors of the protocol.
fn envelope(id: &str, outcome: Result<(&'static str, Value)>) -> Result<Value> {
    let (status, payload) = match outcome {
        Ok(answered) => answered,
        Err(error) => {
            let cause = text::redact(&format!("{error:#}")).into_owned();
            let payload = match error.downcast_ref() {
                Some(Failure::Interrupted) => return Err(error),
                Some(Failure::Timeout(_)) => {
                    json!({"error": "gpt_timeout", "retriable": true, "hint": cause})
                }
                Some(Failure::Incomplete(_)) => {
                    json!({"error": "gpt_incomplete", "retriable": true, "hint": cause})
                }
                _ => json!({"error": cause, "retriable": false}),
            };
            ("error", payload)
        }
    };
    Ok(json!({"status": status, "payload": payload, "session_id": id}))
}

fn session_file(id: &str) -> Result<PathBuf> {
    let is_plain = (1..=200).contains(&id.len()) && !id.contains(['/', '\\']);
    ensure!(is_plain, "a session_id has 1 to 200 bytes and no slash; leave it out to be given one");
    Ok(critic::own_dir()?.join(format!("turns/{}.json", critic::short_hash(id))))
}

/// Clients seldom close what they abandon.
fn forget_old_sessions(beside: &Path) {
    let entries = beside.parent().and_then(|folder| fs::read_dir(folder).ok());
    for entry in entries.into_iter().flatten().flatten() {
        let age =
            entry.metadata().and_then(|about| about.modified()).ok().and_then(|time| time.elapsed().ok());
        if age.is_some_and(|age| age > KEPT_FOR) {
            let _ = fs::remove_file(entry.path());
        }
    }
}
