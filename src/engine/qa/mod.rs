//! Runs test commands with live output, and records what they tested.

pub mod reports;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::Result;
use jiff::Timestamp;

use super::freshness::{self, Inert};
use crate::base::{text, words};
use crate::facts::evidence::{Evidence, Record, Run, RunResult, is_same_command};
use crate::facts::runners::{self, Purpose, RunOutcome, RunVerdict, Summary};
use crate::facts::shell;
use crate::model::{Config, Snapshot, own_files, path_kind};
use crate::system::files::{self, Access};
use crate::system::git::{REPOSITORY_VARIABLES, Repo};
use crate::system::process::{self, Ending, Stream};
use crate::system::store;
use reports::Watch;

const DEFAULT_TIMEOUT_SECONDS: u64 = 3600;
/// How much of each stream is read for results. Past it the middle is dropped, not the summary at the end.
const MAX_OUTPUT_BYTES: usize = 64 << 20;
/// Names beyond this are dropped, so that the file stays readable.
const MAX_NAME_BYTES: usize = 8 << 20;

pub struct Job {
    /// As a shell would be given it.
    line: String,
    command: Command,
    folder: PathBuf,
}

impl Job {
    pub fn script(line: &str, folder: &Path) -> Job {
        Job { line: line.to_owned(), command: process::shell(line), folder: folder.to_owned() }
    }

    /// One word with spaces in it, or a leading `NAME=value`, is meant for the shell.
    pub fn from_words(words: &[String], folder: &Path) -> Job {
        let line = words.iter().map(|word| quoted(word)).collect::<Vec<_>>().join(" ");
        match words {
            [script] if script.contains([' ', '|', ';', '&']) && !folder.join(script).is_file() => {
                Job::script(script, folder)
            }
            // Windows finds `npm.cmd` only through its shell.
            [program, arguments @ ..] if !program.contains('=') && cfg!(unix) => {
                let mut command = Command::new(program);
                command.args(arguments);
                Job { line, command, folder: folder.to_owned() }
            }
            _ => Job::script(&line, folder),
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

/// Runs the jobs and writes the evidence file.
pub fn record(repo: &Repo, config: &Config, jobs: Vec<Job>) -> Result<Record> {
    let inert = Inert::new(config)?;
    let save =
        |record: &Record| files::write(&repo.file(own_files::EVIDENCE), record.seal()?, Access::Shared);
    let earlier = match store::evidence::read(repo.root()) {
        Evidence::Recorded(earlier) => *earlier,
        _ => Record::default(),
    };
    let mut record = Record { started_at: now(), previous: earlier.previous.clone(), ..Record::default() };
    let passing = earlier.runs.iter().filter(|run| run.result == RunResult::Passed);
    record.previous.extend(passing.map(|run| (run.name(), run.counts())));
    // From here on, being killed leaves no pass behind.
    save(&record)?;
    record.content = repo.work_tree()?;
    // Required commands may be run one at a time, and a failure stands until a whole suite has run again.
    let is_required = |run: &Run| config.evidence.commands.iter().any(|required| run.is_of(required));
    let is_finished = earlier.finished_at.is_some();
    let matters = |run: &Run| run.failed > 0 || (is_finished && is_required(run));
    record.runs = runs_on_same_content(repo, earlier, matters, &record.content, &inert);
    let mut carried: Vec<String> =
        record.runs.iter().filter(|run| !is_required(run)).map(Run::name).collect();
    if !carried.is_empty() {
        save(&record)?;
    }

    for job in jobs {
        let (run, ending) = run(repo, config, job);
        record.runs.retain(|earlier| !is_same_command(&earlier.name(), &run.name()));
        carried.retain(|name| !is_same_command(name, &run.name()));
        if is_whole_suite(&run) {
            record.runs.retain(|earlier| !carried.contains(&earlier.name()));
        }
        record.runs.push(run);
        if ending == Some(Ending::Interrupted) {
            save(&record)?;
            return Ok(record);
        }
    }
    account_for_changes(repo, &mut record, &inert)?;
    if repo.entry(&repo.head()?, own_files::EVIDENCE)?.is_some() {
        record.content_digest = Some(freshness::digest(repo, &record.content, &inert)?);
    }
    record.finished_at = Some(now());
    save(&record)?;
    Ok(record)
}

fn is_whole_suite(run: &Run) -> bool {
    match runners::purpose(&run.command) {
        Purpose::Test { subset } => !subset && (run.result != RunResult::Failed || run.failed > 0),
        _ => run.result == RunResult::Passed || run.failed > 0,
    }
}

/// Whether the command line puts other code in the work tree and then brings this back, which no
/// comparison of before and after can see.
fn swaps_work_tree(line: &str) -> bool {
    let commands = shell::parse(line);
    let swaps = commands.iter().filter_map(shell::Command::git).filter(|git| {
        // Keeping the index tests what is staged, and `checkout -- PATH` only tidies up.
        let is_harmless = git.arguments().has(&["-k", "--keep-index"])
            || git.args.first().is_some_and(|word| words::is_among(word, &["--", "list", "show"]));
        git.dir.is_empty()
            && words::is_among(git.subcommand, &["stash", "checkout", "switch"])
            && !is_harmless
    });
    swaps.count() > 1
}

fn now() -> String {
    format!("{:.3}", Timestamp::now())
}

fn runs_on_same_content(
    repo: &Repo,
    mut earlier: Record,
    matters: impl Fn(&Run) -> bool,
    content: &Snapshot,
    inert: &Inert,
) -> Vec<Run> {
    earlier.runs.retain(matters);
    let is_same = |deltas: Vec<crate::model::Delta>| deltas.iter().all(|delta| inert.holds(&delta.path));
    let is_valid = !earlier.runs.is_empty()
        && earlier.changed_during_run.is_empty()
        && repo.deltas(&earlier.content, content).is_ok_and(is_same);
    if is_valid { earlier.runs } else { Vec::new() }
}

/// Sorts what changed during the run into code, which spoils it, and the run's own output.
fn account_for_changes(repo: &Repo, record: &mut Record, inert: &Inert) -> Result<()> {
    let after = repo.work_tree()?;
    let mut index = None;
    for delta in repo.deltas(&record.content, &after)?.into_iter().filter(|delta| !inert.holds(&delta.path)) {
        let path = delta.path;
        let is_output = if path_kind::is_run_output(&path) {
            true
        } else {
            let staged = index.take().map_or_else(|| repo.staged(), Ok)?;
            !path_kind::is_source(&path) && repo.entry(index.insert(staged), &path)?.is_none()
        };
        record.content.changes.insert(path.clone(), delta.after);
        if is_output { &mut record.outputs } else { &mut record.changed_during_run }.push(path);
    }
    Ok(())
}

fn run(repo: &Repo, config: &Config, Job { line, mut command, folder }: Job) -> (Run, Option<Ending>) {
    command.current_dir(&folder);
    // Inside a git hook these would point the tests' own repositories at ours.
    for name in REPOSITORY_VARIABLES {
        command.env_remove(name);
    }
    let seconds = config.evidence.timeout_seconds.unwrap_or(DEFAULT_TIMEOUT_SECONDS);
    let reports = Watch::start(repo.root(), &folder, &line, &config.evidence.reports);
    let started = Instant::now();
    let mut captured = [Vec::new(), Vec::new()];
    let ending = process::run(command, Vec::new(), Duration::from_secs(seconds), |stream, bytes| {
        // The record matters more than a reader who has gone away.
        let _ = match stream {
            Stream::Out => std::io::stdout().write_all(bytes).and_then(|()| std::io::stdout().flush()),
            Stream::Err => std::io::stderr().write_all(bytes),
        };
        let kept = &mut captured[stream as usize];
        if kept.len() > MAX_OUTPUT_BYTES {
            kept.drain(MAX_OUTPUT_BYTES / 2..MAX_OUTPUT_BYTES * 3 / 4);
        }
        kept.extend_from_slice(bytes);
    });
    let mut run = Run {
        command: text::redact(&line).into_owned(),
        folder: subfolder(repo.root(), &folder),
        duration_ms: started.elapsed().as_millis() as u64,
        ..Run::default()
    };
    match &ending {
        Ok(Ending::Exited(code)) => {
            let output = String::from_utf8_lossy(&captured.join(&b'\n')).into_owned();
            fill_in(
                &mut run,
                *code,
                with_report(runners::outcome(&line, &output, Some(*code)), reports.finish()),
            );
        }
        Ok(Ending::TimedOut) => {
            run.reason = format!("timed out after {seconds} s; raise --timeout or `evidence.timeout_seconds`")
        }
        Ok(Ending::Interrupted) => run.reason = "interrupted".to_owned(),
        Err(error) => run.reason = text::excerpt(&format!("{error:#}"), 300),
    }
    if run.result != RunResult::Failed && swaps_work_tree(&line) {
        run.result = RunResult::Failed;
        run.reason = "it stashes or checks out, so it may have tested other code".to_owned();
    }
    (run, ending.ok())
}

fn subfolder(root: &Path, folder: &Path) -> Option<String> {
    let folder = folder.canonicalize().ok()?;
    let relative = folder.strip_prefix(root.canonicalize().ok()?).ok()?.to_string_lossy().replace('\\', "/");
    (!relative.is_empty()).then_some(relative)
}

/// A report file is more exact than the output, and often the only place with names.
fn with_report(mut outcome: RunOutcome, report: Option<Summary>) -> RunOutcome {
    let Some(mut report) = report.filter(|_| outcome.purpose != Purpose::NoOp) else { return outcome };
    if report.failed > 0 {
        (outcome.verdict, outcome.reason) =
            (RunVerdict::Failed, format!("{} failed", text::count(report.failed as usize, "test")));
    } else if report.passed > 0 && outcome.verdict != RunVerdict::Failed {
        outcome.verdict = RunVerdict::Passed;
    } else if outcome.verdict == RunVerdict::Unknown {
        (outcome.verdict, outcome.reason) =
            (RunVerdict::NoTests, "its report lists no test that ran".to_owned());
    }
    // The output may name tests in another form, or cover a runner that wrote no report.
    report.passed_names.extend(outcome.summary.take().into_iter().flat_map(|summary| summary.passed_names));
    outcome.summary = Some(report);
    outcome
}

fn fill_in(run: &mut Run, exit_code: i32, outcome: RunOutcome) {
    run.exit_code = Some(exit_code);
    run.reason = text::excerpt(&outcome.reason, 300);
    run.result = match (outcome.verdict, outcome.purpose) {
        (RunVerdict::Passed | RunVerdict::Unknown, _) if exit_code != 0 => {
            run.reason = format!("it exited with status {exit_code}");
            RunResult::Failed
        }
        (RunVerdict::Passed, _) => RunResult::Passed,
        // Tests whose output is thrown away and whose status is masked cannot be seen to fail.
        (RunVerdict::Unknown, Purpose::Test { .. }) if !outcome.exited_cleanly => RunResult::Failed,
        (RunVerdict::Unknown, _) => RunResult::Succeeded,
        (RunVerdict::NoTests, Purpose::Build | Purpose::Lint) => RunResult::Checked,
        (RunVerdict::NoTests | RunVerdict::Failed, _) => RunResult::Failed,
    };
    if let Some(summary) = outcome.summary {
        (run.passed, run.failed, run.skipped) = (summary.passed, summary.failed, summary.skipped);
        run.runner = Some(summary.runner.to_owned());
        let mut bytes = 0;
        let kept = summary.passed_names.iter().take_while(|name| {
            bytes += name.len() + 12;
            bytes < MAX_NAME_BYTES
        });
        run.passed_tests = kept.map(|name| text::redact(name).into_owned()).collect();
    }
}
