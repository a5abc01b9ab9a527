//! An installed coding agent as a model: headless, and allowed only to read.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

use serde_json::Value;

use super::{Reply, program};
use crate::app::critic::prompt::Prompt;
use crate::app::critic::{Caller, Failure};
use crate::base::text;
use crate::facts::agents::Agent;
use crate::facts::agents::descriptor::{Headless, Said, TemporaryFile};
use crate::system::environment;

const POLICY_FILE: &str = "read-only.toml";
const ANSWER_FILE: &str = "answer.txt";

/// A relative folder on PATH would let the repository supply the program.
pub fn find_program(agent: Agent) -> Option<PathBuf> {
    let extensions: &[&str] = if cfg!(windows) { &["exe", "cmd"] } else { &[""] };
    environment::program_folders()
        .into_iter()
        .filter(|folder| folder.is_absolute())
        .flat_map(|folder| extensions.iter().map(move |end| folder.join(agent.name).with_extension(end)))
        .find(|program| program.is_file())
}

pub fn send(caller: &Caller, agent: Agent, model: Option<&str>, prompt: &Prompt) -> Result<Reply, Failure> {
    let headless =
        agent.headless.as_ref().ok_or_else(|| Failure::Unavailable(format!("{agent} cannot review")))?;
    let missing = || format!("`{}` is not on PATH; install it, or name another model", agent.name);
    let mut command = Command::new(find_program(agent).ok_or_else(|| Failure::Unavailable(missing()))?);
    let scratch = tempfile::tempdir()
        .and_then(|scratch| restrict(&mut command, headless, scratch.path()).map(|()| scratch))
        .map_err(|error| Failure::Unavailable(format!("cannot write a temporary file: {error}")))?;
    if let Some(model) = model {
        command.args(["--model", model]);
    }
    let output = program::run(caller, command, prompt)?;
    let mut reply = read_output(headless, &output.stdout)?;
    output.checked()?;
    if let Ok(answer) = fs::read_to_string(scratch.path().join(ANSWER_FILE)) {
        reply.text = answer;
    }
    Ok(reply)
}

/// The prompt goes to standard input, because it can be longer than an argument may be.
fn restrict(command: &mut Command, headless: &Headless, scratch: &Path) -> io::Result<()> {
    command.args(headless.arguments).envs(headless.environment.iter().copied());
    match headless.file {
        Some(TemporaryFile::Answer) => _ = command.arg(scratch.join(ANSWER_FILE)),
        Some(TemporaryFile::Policy(policy)) => {
            fs::write(scratch.join(POLICY_FILE), policy)?;
            command.arg(scratch.join(POLICY_FILE));
        }
        None => {}
    }
    Ok(())
}

/// Picks the final message out of one JSON document, a list of events, or an event on each line.
fn read_output(headless: &Headless, output: &str) -> Result<Reply, Failure> {
    let document = output.find(['{', '[']).and_then(|start| serde_json::from_str(&output[start..]).ok());
    let events = match document {
        Some(Value::Array(events)) => events,
        Some(event) => vec![event],
        None => output.lines().filter_map(|line| serde_json::from_str(line).ok()).collect(),
    };

    let failed =
        |cause: &Value| Failure::Unusable(format!("it failed: {}", text::excerpt(&cause.to_string(), 300)));
    let mut reply = Reply::default();
    for event in &events {
        match (headless.read)(event) {
            Said::Failure(cause) => return Err(failed(cause)),
            _ if event["stop_reason"] == "max_tokens" || event["part"]["reason"] == "length" => {
                return Err(Failure::Incomplete("the agent ran out of output tokens".to_owned()));
            }
            Said::Answer { text: Value::String(text), model } => {
                reply = Reply { text: text.clone(), model: model.map(str::to_owned), ..Reply::default() };
            }
            _ => {}
        }
    }
    Ok(reply)
}
