//! How a tool call ended. No two agents say it alike, and "success" seldom means exit 0.

use std::path::Path;

use serde_json::Value;

use crate::base::json::Fields;
use crate::facts::agents::Agent;
use crate::facts::transcript::call::Outcome;
use crate::facts::transcript::formats::gemini;
use crate::facts::transcript::formats::{claude, codex, copilot, hermes, opencode};
use crate::system::transcripts::tail;

pub fn outcome(caller: Agent, payload: &Value) -> Outcome {
    let response = &payload["tool_response"];
    let error = payload.any(&["error", "error_message"]);
    match caller {
        Agent::Claude if !error.is_null() => claude::outcome(&error.text(), true),
        Agent::Claude => of_claude(response),
        Agent::Codex => {
            let mut outcome = codex::outcome(response);
            if outcome.exit_code.is_none() && payload["tool_name"] == "Bash" {
                let transcript = Path::new(payload.str("transcript_path"));
                outcome.exit_code = tail::codex_exit_code(transcript, payload.str("tool_use_id"));
            }
            outcome
        }
        Agent::Gemini => Outcome {
            failed: !response["error"].is_null(),
            ..gemini::outcome(&response["llmContent"].text())
        },
        Agent::Copilot => {
            let result = payload.any(&["toolResult", "tool_result"]);
            let kind = result.any(&["resultType", "result_type"]);
            let text = if error.is_null() {
                result.any(&["textResultForLlm", "text_result_for_llm"])
            } else {
                error
            };
            let outcome = copilot::outcome(&text.text());
            let failed = !error.is_null() || kind == "failure";
            let denied = kind == "denied" || kind == "rejected" || (failed && outcome.exit_code.is_none());
            Outcome { failed, denied, ..outcome }
        }
        Agent::Cursor if !error.is_null() => Outcome {
            failed: true,
            denied: payload["failure_type"] == "permission_denied",
            ..Outcome::of(error.text(), Some(1))
        },
        Agent::Cursor => of_streams(&payload["tool_output"].unquoted()),
        Agent::Opencode => opencode::outcome(&payload["output"]),
        Agent::Hermes => {
            let mut outcome = hermes::outcome(&payload["extra"]["result"]);
            outcome.denied |= payload["extra"]["status"] == "blocked";
            outcome
        }
    }
}

/// Claude Code calls this hook only for a command that exited 0, or that has not exited yet.
fn of_claude(response: &Value) -> Outcome {
    if response.is_string() {
        return claude::outcome(&response.text(), false);
    }
    let mut outcome = of_streams(if response["task"].is_object() { &response["task"] } else { response });
    outcome.job = response["backgroundTaskId"].as_str().map(str::to_owned);
    let answers = response["answers"].as_object().into_iter().flatten();
    outcome.exchange = claude::exchange(
        answers.filter_map(|(question, answer)| Some((question.as_str(), answer.as_str()?))),
    );
    let is_poll = !response.any(&["task", "status"]).is_null();
    if !is_poll && outcome.job.is_none() && response["interrupted"] != true {
        outcome.exit_code.get_or_insert(0);
    }
    outcome
}

fn of_streams(result: &Value) -> Outcome {
    let streams = [
        result.as_str().unwrap_or_default(),
        result.str("output"),
        result.str("stdout"),
        result.str("stderr"),
    ];
    let printed: Vec<_> = streams.into_iter().filter(|stream| !stream.is_empty()).collect();
    Outcome::of(printed.join("\n"), result.any(&["exitCode", "exit_code"]).exit_code())
}
