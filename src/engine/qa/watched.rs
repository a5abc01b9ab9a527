//! Gives credit for a run of a configured command that an agent's hooks saw from start to end.

use anyhow::Result;

use super::recording::{Recorded, Recording};
use super::result;
use crate::base::text;
use crate::facts::evidence::{Evidence, Run, RunResult, Suites, is_same_command};
use crate::facts::runners::breadth::{self, Breadth};
use crate::facts::runners::{Invocation, Purpose};
use crate::facts::shell::{self, Command, Join};
use crate::model::{Check, Config, Snapshot, path_kind};
use crate::system::git::Repo;
use crate::system::store;

/// The name to record the command line under, if it does the work of a configured command and no other.
pub fn name_of(line: &str, config: &Config) -> Option<String> {
    let mut configured = config.evidence.all_commands().filter(|_| config.runs(Check::Evidence)).peekable();
    configured.peek()?;
    let commands = shell::parse(line);
    let mentions = |command: &&String| commands.iter().any(|it| command.contains(it.program()));
    let mut configured = configured.filter(mentions).peekable();
    configured.peek()?;
    // A line that edits, tests and restores would look unchanged from outside.
    let only_looks = |command: &Command| {
        let writes = command
            .touches()
            .iter()
            .any(|it| !it.path.starts_with('/') && !path_kind::is_run_output(&it.path));
        let is_opaque = Invocation::of(command).purpose == Purpose::Unknown
            && !matches!(command.program(), "source" | ".")
            && !config.evidence.all_commands().any(|it| it.contains(&command.text()));
        !writes
            && !is_opaque
            && command.git().is_none_or(|git| matches!(git.subcommand, "status" | "diff" | "log"))
    };
    // A pipe hides the exit status, so it has to keep the end of the output, where failures are summed up.
    let mut readers =
        commands.windows(2).filter(|pair| pair[0].join == Join::Pipe).map(|pair| pair[1].program());
    let is_piped = readers.clone().next().is_some();
    let is_plain = commands.iter().all(only_looks) && readers.all(|it| matches!(it, "tail" | "tee" | "cat"));
    let own = configured.find(|it| is_same_command(line, it) || (is_plain && breadth::is_alike(line, it)));
    let covers_suites =
        || config.evidence.suites.iter().any(|it| breadth::of(line, &it.command) == Breadth::Covers);
    own.map(String::as_str)
        .or((is_plain && !is_piped && covers_suites()).then_some(line))
        .map(|name| text::redact(name).into_owned())
}

pub struct Watched<'a> {
    pub line: &'a str,
    pub output: &'a str,
    pub exit_code: Option<i32>,
    /// The work tree as the command began.
    pub content: Snapshot,
}

/// Writes the evidence file as `qa` would have, unless the run tells less than the file does.
pub fn record(repo: &Repo, config: &Config, watched: Watched) -> Result<Option<Recorded>> {
    let Some(command) = name_of(watched.line, config) else { return Ok(None) };
    let mut run = Run { command, watched: true, ..Run::default() };
    result::fill_in(&mut run, watched.line, watched.output, watched.exit_code, Default::default());
    let is_telling = match run.result {
        RunResult::Passed => true,
        RunResult::Failed => run.failed > 0,
        RunResult::Checked | RunResult::Succeeded => {
            watched.exit_code == Some(0) && is_same_command(watched.line, &run.command)
        }
    };
    // Another tool's evidence is not ours to replace.
    if !is_telling || matches!(store::evidence::read(repo.root()), Evidence::Stated { edited: false, .. }) {
        return Ok(None);
    }
    let mut recording = Recording::begin(repo, config, watched.content)?;
    // A quiet or a cut output has the same counts and fewer names.
    let names = |run: &Run| run.passed_tests.len() + run.failed_tests.len();
    let tells_more = |kept: &Run| {
        let is_cut =
            run.result == RunResult::Failed && !run.names_its_failures() && kept.failed >= run.failed;
        is_cut
            || (kept.result == run.result
                && kept.failed_tests == run.failed_tests
                && names(kept) > names(&run))
    };
    if !recording.kept_like(&run).is_some_and(tells_more) {
        recording.add(run.clone())?;
    }
    recording.finish()?;
    let suites = Suites::new(&config.evidence)?;
    recording.conclude(&suites.of_run(&run)).map(Some)
}
