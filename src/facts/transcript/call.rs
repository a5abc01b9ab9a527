//! Tool calls and their results, as transcripts and hook payloads both spell them.

use std::collections::VecDeque;
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::speech;
use crate::base::json::Fields;
use crate::base::text;
use crate::model::{Event, ToolCall, ToolKind};

const PATH_KEYS: [&str; 8] = [
    "file_path", "filePath", "path", "notebook_path", "target_file", "absolute_path", "file",
    "target_notebook",
];
const CONTENT_KEYS: [&str; 9] = [
    "content", "contents", "file_text", "new_string", "newString", "new_str", "new_source", "code_edit",
    "insert_text",
];
const JOB_KEYS: [&str; 6] = ["bash_id", "task_id", "shell_id", "shellId", "session_id", "sessionId"];

/// What an agent asked a tool to do.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// A patch makes one call for each of its files.
    pub calls: Vec<ToolCall>,
    /// The background command that this request asks about.
    polled_job: Option<String>,
}

/// What came back.
#[derive(Clone, Debug, Default)]
pub struct CallResult {
    pub output: Option<String>,
    pub exit_code: Option<i32>,
    /// A person or a hook refused the call.
    pub denied: bool,
    /// The tool itself failed, as opposed to a command that it ran.
    pub failed: bool,
    /// The command is still running, under this id.
    pub job: Option<String>,
    /// What the user said in answer to the call, and what they were asked.
    pub exchange: Vec<Event>,
}

impl CallResult {
    pub fn of(output: impl Into<String>, exit_code: Option<i32>) -> Self {
        CallResult { output: Some(output.into()), exit_code, ..CallResult::default() }
    }
}

impl Request {
    pub fn new(name: &str, input: &Value) -> Self {
        let input = input.unquoted();
        let string = |keys: &[&str]| input.any(keys).as_str().map(str::to_owned);
        let path = string(&PATH_KEYS);
        let command = command_line(input.any(&["command", "cmd"]));
        let patch =
            input.as_str().or(input.any(&["patch", "patchText", "input"]).as_str()).or(command.as_deref());
        let is_patch_tool = name.to_ascii_lowercase().contains("patch")
            || command.as_ref().is_some_and(|command| command.starts_with("apply_patch"));
        let calls = patch.filter(|_| is_patch_tool).map(patched_files).unwrap_or_default();
        if !calls.is_empty() {
            return Request { calls, polled_job: None };
        }
        let edits = input["edits"].items().iter().filter_map(|edit| edit.any(&CONTENT_KEYS).as_str());
        let edits = edits.collect::<Vec<_>>().join("\n");
        let branch = string(&["branch"]).filter(|_| path.is_none());
        let content = string(&CONTENT_KEYS).or(branch).or((!edits.is_empty()).then_some(edits));
        // An editor tool's `command` is its verb.
        let (name, command) = match command {
            Some(verb) if path.is_some() && verb == "view" => ("view", None),
            Some(verb) if path.is_some() && name.contains("edit") && !verb.contains(' ') => (name, None),
            command => (name, command),
        };
        let job = input.any(&JOB_KEYS);
        let polled_job = (command.is_none() && !job.is_null()).then(|| job_id(job));
        let call = ToolCall { name: name.to_owned(), command, path, content, ..ToolCall::default() };
        Request { calls: vec![call], polled_job }
    }

    pub fn of(calls: Vec<ToolCall>) -> Self {
        Request { calls, polled_job: None }
    }

    /// Spells the paths that lie under `root` from there, with forward slashes.
    pub fn relative_to(mut self, root: &Path) -> Self {
        for path in self.calls.iter_mut().filter_map(|call| call.path.as_mut()) {
            if let Ok(inside) = Path::new(path).strip_prefix(root) {
                *path = inside.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
            }
        }
        self
    }

    /// The calls with their result, then anything that the user said. Polling a background command counts as that command.
    pub fn answered(mut self, mut result: CallResult, jobs: &mut Jobs) -> Vec<Event> {
        if let Some(command) = self.polled_job.and_then(|id| jobs.command(&id)) {
            self.calls = vec![shell(command)];
        }
        for call in &mut self.calls {
            let kind = call.kind();
            let has_failed = result.failed || result.exit_code.is_some_and(|code| code != 0);
            call.denied = result.denied || (kind == ToolKind::Edit && has_failed);
            call.output = result.output.take();
            call.exit_code = result.exit_code.filter(|_| kind == ToolKind::Shell && !result.denied);
            if let (Some(id), Some(command)) = (&result.job, &call.command) {
                jobs.remember(id, command);
            }
        }
        self.calls.into_iter().map(Event::Tool).chain(result.exchange).collect()
    }
}

pub fn shell(command: &str) -> ToolCall {
    ToolCall { name: "shell".to_owned(), command: Some(command.to_owned()), ..ToolCall::default() }
}

pub fn job_id(id: &Value) -> String {
    id.as_str().map_or_else(|| id.to_string(), str::to_owned)
}

/// A command given as a line, or as words that often just hand a line to a shell.
pub fn command_line(command: &Value) -> Option<String> {
    let Some(words) = command.as_array() else { return command.as_str().map(str::to_owned) };
    match words.iter().filter_map(Value::as_str).collect::<Vec<_>>()[..] {
        [_, "-c" | "-lc" | "-Command", line] | [_, "-NoProfile", "-Command", line] => Some(line.to_owned()),
        ["apply_patch", patch] => Some(format!("apply_patch\n{patch}")),
        ref words => shlex::try_join(words.iter().copied()).ok(),
    }
}

/// The files of a `*** Begin Patch` envelope, each with the lines that it gains.
fn patched_files(patch: &str) -> Vec<ToolCall> {
    const HEADERS: [&str; 4] = ["*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "];
    let mut calls: Vec<ToolCall> = Vec::new();
    for line in patch.lines() {
        if let Some(path) = HEADERS.iter().find_map(|header| line.strip_prefix(header)) {
            calls.push(patched_file(path.trim(), String::new()));
        } else if let Some(added) = line.strip_prefix('+')
            && let Some(content) = calls.last_mut().and_then(|call| call.content.as_mut())
        {
            content.extend([added, "\n"]);
        }
    }
    calls
}

pub fn patched_file(path: &str, added: String) -> ToolCall {
    let name = "apply_patch".to_owned();
    ToolCall { name, path: Some(path.to_owned()), content: Some(added), ..ToolCall::default() }
}

/// The word after `marker`.
pub fn word_after<'a>(text: &'a str, marker: &str) -> Option<&'a str> {
    let rest = text.split_once(marker)?.1;
    rest.split(|c: char| !c.is_ascii_alphanumeric() && c != '-' && c != '_')
        .next()
        .filter(|word| !word.is_empty())
}

pub fn code_after(text: &str, marker: &str) -> Option<i32> {
    word_after(text, marker)?.parse::<i64>().ok().map(|code| code as i32)
}

/// The latest commands that went on running in the background, by id.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Jobs(VecDeque<(String, String)>);

impl Jobs {
    fn remember(&mut self, id: &str, command: &str) {
        self.0.retain(|(known, _)| known != id);
        self.0.push_front((
            id.to_owned(),
            text::redact(&command[..command.floor_char_boundary(500)]).into_owned(),
        ));
        self.0.truncate(8);
    }

    fn command(&self, id: &str) -> Option<&str> {
        self.0.iter().find(|(known, _)| known == id).map(|(_, command)| command.as_str())
    }

    /// The command whose end Claude Code announces in this user-role message.
    pub fn announced(&self, message: &str) -> Option<ToolCall> {
        let notice = speech::element(message, "task-notification")?;
        let command = self.command(speech::element(notice, "task-id")?)?;
        let exit_code = Some(code_after(notice, "exit code ")?);
        Some(ToolCall { exit_code, ..shell(command) })
    }
}
