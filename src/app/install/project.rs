//! The files that `init` gives a project. Whatever is there already stays.

use anyhow::Result;

use crate::model::config::Suite;
use crate::model::own_files;
use crate::system::files::{self, Access};
use crate::system::git::Repo;

const LOCK: &str = "# Requirements

<!--
List what the current task must deliver, one item a line: `- [ ] [MUST] Refunds reach the card`.
A commit is refused while such a box is open. Add `(verify: test_name)` to tie an item to a test.
-->
";

/// What the config is to say.
pub struct Plan<'a> {
    pub test_command: Option<&'a str>,
    pub suites: &'a [Suite],
    pub task_lists: &'a [&'a str],
    /// Otherwise they are only offered, in a comment.
    pub gates_task_lists: bool,
    pub is_trial: bool,
}

/// Returns what was done, a line for each file.
pub fn set_up(repo: &Repo, plan: &Plan) -> Result<Vec<String>> {
    let mut said = Vec::new();
    for (path, content) in [(own_files::CONFIG, config(plan)), (own_files::LOCK, LOCK.to_owned())] {
        let file = files::inside(repo.root(), path)?;
        if file.symlink_metadata().is_ok() {
            said.push(format!("Kept {path}"));
        } else {
            files::write(&file, content, Access::Shared)?;
            said.push(format!("Wrote {path}"));
        }
    }
    said.extend(ignore_evidence(repo)?);
    Ok(said)
}

fn config(&Plan { test_command, suites, task_lists, gates_task_lists, is_trial }: &Plan) -> String {
    let quoted = |command: &str| toml::Value::from(command).to_string();
    let (checks, command) = match test_command {
        Some(command) => (String::new(), format!("default_command = {}", quoted(command))),
        None if !suites.is_empty() => (String::new(), "# default_command = \"make test\"".to_owned()),
        None => (
            "[checks]\n# No tests were found. Once there are some, remove this line.\nevidence = false\n\n"
                .to_owned(),
            "# default_command = \"make test\"".to_owned(),
        ),
    };
    let suite = |Suite { paths, command }: &Suite| {
        format!(
            "\n[[evidence.suites]]\npaths = {}\ncommand = {}\n",
            toml::Value::from(paths.clone()),
            quoted(command)
        )
    };
    let mut suites: String = suites.iter().map(suite).collect();
    if !suites.is_empty() {
        suites.insert_str(0, "\n# A change needs the suites whose paths it touches. Any other path needs `default_command`, or else all.");
    }
    let files = toml::Value::from(task_lists.to_vec());
    let lock = match (task_lists, gates_task_lists) {
        ([], _) => String::new(),
        (_, true) => format!("[lock]\nfiles = {files}\n\n"),
        (_, false) => format!(
            "# To gate the project's task lists, take the signs off these two lines.\n# [lock]\n# files = {files}\n\n"
        ),
    };
    let trial =
        if is_trial { "# Nothing is blocked until this line is removed.\ntrial = true\n" } else { "" };
    format!(
        "# The policy of harsh-critic. `harsh-critic schema` describes every key.
version = 1
{trial}
{checks}{lock}[evidence]
# What a bare `harsh-critic qa` runs.
{command}
# To demand certain commands instead, list them:
# commands = [\"make test\", \"make lint\"]

# Only a run that `harsh-critic qa` recorded counts.
require_recorded = true
# A commit that no test can notice, such as one of prose or layout alone, needs no test run.
exempt_prose = true
{suites}"
    )
}

fn ignore_evidence(repo: &Repo) -> Result<Option<String>> {
    let file = repo.file(".gitignore");
    let mut lines = files::read(&file)?.unwrap_or_default();
    let is_listed = |line: &[u8]| {
        line.trim_ascii().strip_prefix(b"/").unwrap_or(line.trim_ascii()) == own_files::EVIDENCE.as_bytes()
    };
    if lines.split(|byte| *byte == b'\n').any(is_listed) {
        return Ok(None);
    }
    if file.is_symlink() {
        return Ok(Some(format!(
            "Left .gitignore alone, because it is a link; ignore {} yourself",
            own_files::EVIDENCE
        )));
    }
    let newline = if lines.windows(2).any(|pair| pair == b"\r\n") { "\r\n" } else { "\n" };
    if !lines.is_empty() && !lines.ends_with(b"\n") {
        lines.extend(newline.bytes());
    }
    lines.extend([own_files::EVIDENCE, newline].concat().bytes());
    files::write(&file, lines, Access::Shared)?;
    Ok(Some(format!("Added {} to .gitignore", own_files::EVIDENCE)))
}
