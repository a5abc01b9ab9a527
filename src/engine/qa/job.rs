//! Runs one command with live output.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use super::reports::Watch;
use super::result;
use crate::base::text;
use crate::facts::evidence::Run;
use crate::model::Config;
use crate::system::echo::Echo;
use crate::system::git::{REPOSITORY_VARIABLES, Repo};
use crate::system::process::{self, Captured, Ending};

pub const DEFAULT_TIMEOUT_SECONDS: u64 = 3600;

pub struct Job {
    /// As a shell would be given it.
    pub line: String,
    command: Command,
    pub folder: PathBuf,
    /// Makes the command for this line, or for a variant of it.
    pub shell: fn(&str) -> Command,
}

impl Job {
    pub fn script(line: &str, folder: &Path) -> Job {
        Job::in_shell(process::shell, line, folder)
    }

    fn in_shell(shell: fn(&str) -> Command, line: &str, folder: &Path) -> Job {
        Job { line: line.to_owned(), command: shell(line), folder: folder.to_owned(), shell }
    }

    /// One word with spaces in it, or a leading `NAME=value`, is meant for the shell.
    pub fn from_words(words: &[String], folder: &Path, uses_bash: bool) -> Job {
        let line = words.iter().map(|word| quoted(word)).collect::<Vec<_>>().join(" ");
        let shell = if uses_bash { process::strict_bash } else { process::shell };
        match words {
            [script] if script.contains([' ', '\n', '|', ';', '&']) && !folder.join(script).is_file() => {
                Job::in_shell(shell, script.trim(), folder)
            }
            // Windows finds `npm.cmd` only through its shell.
            [program, arguments @ ..] if !program.contains('=') && cfg!(unix) => {
                let mut command = Command::new(program);
                command.args(arguments);
                Job { line, command, folder: folder.to_owned(), shell }
            }
            _ => Job::in_shell(shell, &line, folder),
        }
    }
}

fn quoted(word: &str) -> String {
    match word.split_once('=') {
        Some((name, value)) if !name.is_empty() && text::shell_word(name) == name => {
            format!("{name}={}", quoted(value))
        }
        _ => text::shell_word(word).into_owned(),
    }
}

pub fn run(
    repo: &Repo,
    config: &Config,
    Job { line, mut command, folder, .. }: Job,
    echo: &mut Echo,
) -> (Run, Option<Ending>) {
    command.current_dir(&folder);
    // Inside a git hook these would point the tests' own repositories at ours.
    for name in REPOSITORY_VARIABLES {
        command.env_remove(name);
    }
    let seconds = config.evidence.timeout_seconds.unwrap_or(DEFAULT_TIMEOUT_SECONDS);
    let reports = Watch::start(repo.root(), &folder, &line, &config.evidence.reports);
    let started = Instant::now();
    let mut captured = Captured::default();
    let ending = process::run(command, Vec::new(), Duration::from_secs(seconds), |stream, bytes| {
        echo.show(stream, bytes);
        captured.add(stream, bytes);
    });
    let mut run = Run {
        command: text::redact(&line).into_owned(),
        folder: subfolder(repo.root(), &folder),
        duration_ms: started.elapsed().as_millis() as u64,
        ..Run::default()
    };
    match &ending {
        Ok(Ending::Exited(code)) => {
            result::fill_in(&mut run, &line, &captured.text(), Some(*code), reports.finish());
        }
        Ok(Ending::TimedOut) => {
            run.reason = format!("timed out after {seconds} s; raise --timeout or `evidence.timeout_seconds`")
        }
        Ok(Ending::Interrupted) => run.reason = "interrupted".to_owned(),
        Err(error) => run.reason = text::excerpt(&format!("{error:#}"), 300),
    }
    (run, ending.ok())
}

pub fn subfolder(root: &Path, folder: &Path) -> Option<String> {
    let folder = folder.canonicalize().ok()?;
    let relative = folder.strip_prefix(root.canonicalize().ok()?).ok()?.to_string_lossy().replace('\\', "/");
    (!relative.is_empty()).then_some(relative)
}
