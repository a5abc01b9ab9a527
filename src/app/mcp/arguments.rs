//! The arguments of the tools. Doc comments here are what the client's model reads.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::app::critic::duck;
use crate::app::critic::prompt::Document;

#[derive(Deserialize, JsonSchema)]
pub struct Nothing {}

#[derive(Deserialize, JsonSchema)]
pub struct StartTurn {
    /// critic, verifier, counter_drafter or roster_proposer.
    pub role: String,
    /// What the candidate has to achieve.
    pub spec: String,
    /// The text to review or to improve on.
    pub candidate: Option<String>,
    /// What happened in earlier rounds. A verifier is never shown it.
    pub history_note: Option<String>,
    /// A name for the turn. It always starts fresh, even under a name that is in use.
    pub session_id: Option<String>,
    /// Sources to send now.
    pub documents: Option<Vec<Document>>,
    /// Sources that the model may ask for with request_document.
    pub available_documents: Option<Vec<Offer>>,
}

#[derive(Deserialize, JsonSchema)]
pub struct Offer {
    pub name: String,
    pub description: Option<String>,
    pub source: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub struct ResumeTurn {
    pub session_id: String,
    /// The id in the request that this answers.
    pub tool_use_id: String,
    /// A command's output. For a document, its text, or JSON with `found` and `content` or `reason`.
    pub tool_result: String,
}

#[derive(Deserialize, JsonSchema)]
pub struct CloseSession {
    pub session_id: String,
}

#[derive(Deserialize, JsonSchema)]
pub struct RunDuet {
    /// What is to be written.
    pub spec: String,
    /// The score that both sides and the verifier must give; 95 if absent or 0.
    pub threshold: Option<u32>,
    /// The most candidates to draft; 8 if absent or 0.
    pub iteration_cap: Option<u32>,
    /// Sources that every model is given.
    pub documents: Option<Vec<Document>>,
}

#[derive(Deserialize, JsonSchema)]
pub struct Status {
    /// A folder of the repository; the server's own if absent.
    pub directory: Option<PathBuf>,
    /// Start from the merge-base with this revision; the default branch if absent.
    pub base: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub struct Prove {
    /// A folder of the repository; the server's own if absent.
    pub directory: Option<PathBuf>,
    /// Start from the merge-base with this revision; the default branch if absent.
    pub base: Option<String>,
    /// The time for everything; 60 if absent.
    pub budget_seconds: Option<u32>,
    /// Also gut each new function.
    #[serde(default)]
    pub gut: bool,
    /// The change is meant to alter no behaviour, so an old test that fails blocks.
    #[serde(default)]
    pub same_behaviour: bool,
}

#[derive(Deserialize, JsonSchema)]
pub struct Gate {
    /// A folder of the repository; the server's own if absent.
    pub directory: Option<PathBuf>,
    /// Judge the commits from the merge-base with this revision to HEAD, instead of what is staged.
    pub base: Option<String>,
    /// Run only these of lock, evidence, diff, phrases, transcript and review.
    #[serde(default)]
    #[schemars(with = "Vec<String>")]
    pub only: Vec<crate::model::Check>,
    /// Leave these checks out.
    #[serde(default)]
    #[schemars(with = "Vec<String>")]
    pub skip: Vec<crate::model::Check>,
}

#[derive(Deserialize, JsonSchema)]
pub struct Review {
    /// A folder of the repository; the server's own if absent.
    pub directory: Option<PathBuf>,
    /// Plain text, or a conversation in any format that the gate reads.
    pub text: Option<String>,
    /// A file that holds either. Without this or `text`, the repository's latest conversation.
    pub path: Option<PathBuf>,
    /// Judge only this many of the latest tool calls.
    pub last: Option<usize>,
}

#[derive(Deserialize, JsonSchema)]
pub struct Duck {
    /// A folder of the repository; the server's own if absent.
    pub directory: Option<PathBuf>,
    #[serde(flatten)]
    pub request: duck::Request,
    /// Another critic than the server's, such as "codex" or "openai:MODEL". `command:` is refused.
    pub critic: Option<String>,
    /// A reviewer's answer to the packet. No model is called then.
    pub reply: Option<String>,
}
