//! Tool calls and their results, as transcripts and hook payloads both spell them.

use std::path::Path;

use serde_json::Value;

use super::answers::{self, Question};
use super::jobs::Jobs;
use crate::base::json::Fields;
use crate::base::words::{holds_any, is_among};
use crate::model::event::{Details, TodoChange};
use crate::model::{Event, ToolCall, ToolKind};

const PATH_KEYS: [&str; 8] = [
    "file_path", "filePath", "path", "notebook_path", "target_file", "absolute_path", "file",
    "target_notebook",
];
const CONTENT_KEYS: [&str; 9] = [
    "content", "contents", "file_text", "new_string", "newString", "new_str", "new_source", "code_edit",
    "insert_text",
];
const REPLACED_KEYS: [&str; 3] = ["old_string", "oldString", "old_str"];
const JOB_KEYS: [&str; 6] = ["bash_id", "task_id", "shell_id", "shellId", "session_id", "sessionId"];

/// What an agent asked a tool to do.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// A patch makes one call for each of its files.
    pub calls: Vec<ToolCall>,
    /// The background command that this request asks about.
    polled_job: Option<String>,
    questions: Vec<Question>,
    /// A prompt that the agent is to be given later.
    scheduled: Option<String>,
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
    /// The command has not ended, whether or not its id is known.
    pub is_running: bool,
    /// Holds the whole output, of which `output` is at most the start.
    pub output_file: Option<String>,
    /// What the user said in refusing the call.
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
            return Request::of(calls);
        }
        let edited = |keys: &[&str]| {
            let parts: Vec<_> =
                input["edits"].items().iter().filter_map(|edit| edit.any(keys).as_str()).collect();
            string(keys).or((!parts.is_empty()).then(|| parts.join("\n")))
        };
        let content = edited(&CONTENT_KEYS).or(string(&["branch"]).filter(|_| path.is_none()));
        // An editor tool's `command` is its verb.
        let (name, command) = match command {
            Some(verb) if path.is_some() && verb == "view" => ("view", None),
            Some(verb) if path.is_some() && name.contains("edit") && !verb.contains(' ') => (name, None),
            Some(line) if name.eq_ignore_ascii_case("powershell") => (name, Some(in_posix_spelling(&line))),
            command => (name, command),
        };
        let job = input.any(&JOB_KEYS);
        let polled_job = (command.is_none() && !job.is_null()).then(|| job_id(job));
        let details = Details {
            replaced: edited(&REPLACED_KEYS),
            todos: todo_change(name, &input),
            ..Details::default()
        };
        let schedules = holds_any(&name.to_ascii_lowercase(), &["cron", "schedule"]);
        Request {
            calls: vec![ToolCall {
                name: name.to_owned(),
                command,
                path,
                content,
                details,
                ..ToolCall::default()
            }],
            polled_job,
            questions: answers::questions(name, &input),
            scheduled: string(&["prompt"]).filter(|_| schedules),
        }
    }

    pub fn of(calls: Vec<ToolCall>) -> Self {
        Request { calls, ..Request::default() }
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
        if let Some(call) = self.polled_job.and_then(|id| jobs.resumed(&id)) {
            self.calls = vec![call];
        }
        if let Some(prompt) = &self.scheduled {
            jobs.schedule(prompt);
        }
        if let Some(output) = result.output.as_deref().filter(|_| !self.questions.is_empty()) {
            result.exchange.extend(answers::exchange(&self.questions, output));
        }
        for call in &mut self.calls {
            let kind = call.kind();
            let has_failed = result.failed || result.exit_code.is_some_and(|code| code != 0);
            call.denied = result.denied || (kind == ToolKind::Edit && has_failed);
            call.output = result.output.take();
            call.exit_code = result.exit_code.filter(|_| kind == ToolKind::Shell && !result.denied);
            call.details.is_running = result.is_running || result.job.is_some();
            call.details.output_file = result.output_file.take();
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

/// How Claude Code's tools say that a command has not ended.
pub fn says_running(output: &str) -> bool {
    let head = &output[..output.floor_char_boundary(400)];
    (head.starts_with("Command ") && head.contains("background"))
        || (head.starts_with('<') && head.contains("<status>running"))
}

/// Enough of a PowerShell line for the shell parser: its paths, its continued lines and its variables.
fn in_posix_spelling(line: &str) -> String {
    let line = line.replace('\\', "/").replace("`\r\n", " ").replace("`\n", " ");
    let statement =
        |part: &str| match part.trim_start().strip_prefix("$env:").and_then(|rest| rest.split_once('=')) {
            Some((name, value)) => format!("export {}={}", name.trim_end(), value.trim_start()),
            None => part.to_owned(),
        };
    line.split_inclusive([';', '\n']).map(statement).collect()
}

fn todo_change(name: &str, input: &Value) -> Option<TodoChange> {
    let is_pending = |item: &&Value| is_among(item.str("status"), &["pending", "not-started"]);
    match name {
        "TaskCreate" => Some(TodoChange::Added),
        "TaskUpdate" if input["status"].is_string() && !is_pending(&input) => {
            Some(TodoChange::TakenUp(job_id(&input["taskId"])))
        }
        // A list that is merged into the old one does not show what is left.
        _ if input["merge"] == true => input["todos"].is_array().then_some(TodoChange::Pending(0)),
        _ => {
            let items = input.any(&["todos", "plan", "todoList"]).as_array()?;
            Some(TodoChange::Pending(items.iter().filter(is_pending).count()))
        }
    }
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

/// The files of a `*** Begin Patch` envelope, each with the lines that it gains and loses.
fn patched_files(patch: &str) -> Vec<ToolCall> {
    const HEADERS: [&str; 4] = ["*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "];
    let mut calls: Vec<ToolCall> = Vec::new();
    for line in patch.lines() {
        if let Some(path) = HEADERS.iter().find_map(|header| line.strip_prefix(header)) {
            calls.push(patched_file(path.trim(), String::new()));
        } else if let Some(call) = calls.last_mut() {
            if let Some(added) = line.strip_prefix('+') {
                call.content.get_or_insert_default().extend([added, "\n"]);
            } else if let Some(removed) = line.strip_prefix('-') {
                call.details.replaced.get_or_insert_default().extend([removed, "\n"]);
            }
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
