//! An installed coding agent as a model: headless, and allowed only to read.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

use serde_json::Value;

use super::{Reply, program};
use crate::app::critic::model::Agent;
use crate::app::critic::prompt::Prompt;
use crate::app::critic::{Caller, Failure};
use crate::base::text;

const ANSWER_FILE: &str = "answer.txt";

/// A relative folder on PATH would let the repository supply the program.
pub fn find_program(agent: Agent) -> Option<PathBuf> {
    let extensions: &[&str] = if cfg!(windows) { &["exe", "cmd"] } else { &[""] };
    env::split_paths(&env::var_os("PATH")?)
        .filter(|folder| folder.is_absolute())
        .flat_map(|folder| extensions.iter().map(move |end| folder.join(agent.name()).with_extension(end)))
        .find(|program| program.is_file())
}

pub fn send(caller: &Caller, agent: Agent, model: Option<&str>, prompt: &Prompt) -> Result<Reply, Failure> {
    let missing = || format!("`{}` is not on PATH; install it, or name another model", agent.name());
    let mut command = Command::new(find_program(agent).ok_or_else(|| Failure::Unavailable(missing()))?);
    let scratch = tempfile::tempdir()
        .and_then(|scratch| restrict(&mut command, agent, scratch.path()).map(|()| scratch))
        .map_err(|error| Failure::Unavailable(format!("cannot write a temporary file: {error}")))?;
    if let Some(model) = model {
        command.args(["--model", model]);
    }
    let output = program::run(caller, command, prompt)?;
    let mut reply = read_output(agent, &output.stdout)?;
    output.checked()?;
    if let Ok(answer) = fs::read_to_string(scratch.path().join(ANSWER_FILE)) {
        reply.text = answer;
    }
    Ok(reply)
}

/// The prompt goes to standard input, because it can be longer than an argument may be.
fn restrict(command: &mut Command, agent: Agent, scratch: &Path) -> io::Result<()> {
    let words = str::split_whitespace;
    match agent {
        Agent::Claude => command.args(words(
            "-p --output-format json --safe-mode --tools Read,Grep,Glob --permission-mode dontAsk \
             --no-session-persistence --setting-sources user",
        )),
        Agent::Codex => command
            .args(words(
                "exec --json --sandbox read-only --ephemeral --disable hooks --skip-git-repo-check -o",
            ))
            .arg(scratch.join(ANSWER_FILE)),
        Agent::Gemini => {
            let policy = scratch.join("read-only.toml");
            fs::write(&policy, include_str!("gemini-read-only.toml"))?;
            command.args(["-p", "Answer the request above."]);
            command.args(words("--output-format json --approval-mode default --policy")).arg(policy)
        }
        Agent::Copilot => command.args(words(
            "--output-format json --available-tools view,grep,glob --deny-tool shell --deny-tool write",
        )),
        Agent::Opencode => command
            .args(words("run --pure --format json"))
            .env("OPENCODE_PERMISSION", r#"{"*":"deny","read":"allow","grep":"allow","glob":"allow"}"#)
            .env("OPENCODE_DISABLE_PROJECT_CONFIG", "1"),
    };
    Ok(())
}

/// Picks the final message out of one JSON document, a list of events, or an event on each line.
fn read_output(agent: Agent, output: &str) -> Result<Reply, Failure> {
    let document = output.find(['{', '[']).and_then(|start| serde_json::from_str(&output[start..]).ok());
    let events = match document {
        Some(Value::Array(events)) => events,
        Some(event) => vec![event],
        None => output.lines().filter_map(|line| serde_json::from_str(line).ok()).collect(),
    };
    let string = |value: &Value| value.as_str().map(str::to_owned);
    let failed =
        |cause: &Value| Failure::Unusable(format!("it failed: {}", text::excerpt(&cause.to_string(), 300)));
    let mut reply = Reply::default();
    for event in &events {
        let (text, model) = match (agent, event["type"].as_str().unwrap_or_default()) {
            (Agent::Claude, _) if event["is_error"] == true => return Err(failed(&event["result"])),
            (Agent::Codex, "turn.failed") | (Agent::Opencode, "error") => {
                return Err(failed(&event["error"]));
            }
            (Agent::Copilot, "session.error") => return Err(failed(&event["data"]["message"])),
            (Agent::Gemini, _) if event["error"].is_object() => return Err(failed(&event["error"])),
            _ if event["stop_reason"] == "max_tokens" || event["part"]["reason"] == "length" => {
                return Err(Failure::Incomplete("the agent ran out of output tokens".to_owned()));
            }
            (Agent::Claude, _) => (&event["result"], only_key(&event["modelUsage"])),
            (Agent::Codex, _) if event["item"]["type"] == "agent_message" => (&event["item"]["text"], None),
            (Agent::Gemini, _) => (&event["response"], only_key(&event["stats"]["models"])),
            (Agent::Copilot, "assistant.message") => {
                (&event["data"]["content"], string(&event["data"]["model"]))
            }
            (Agent::Opencode, "text") => (&event["part"]["text"], None),
            _ => continue,
        };
        if let Some(text) = string(text) {
            reply = Reply { text, model, request: None };
        }
    }
    Ok(reply)
}

/// An agent that used several models does not say which one wrote the answer.
fn only_key(usage: &Value) -> Option<String> {
    usage.as_object().filter(|models| models.len() == 1)?.keys().next().cloned()
}
