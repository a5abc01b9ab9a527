//! What exactly failed in a red run, in names that are the same from one run to the next.

use std::collections::HashSet;

use super::descriptor::Runner;
use super::known::{self, RUNNERS};
use super::{Invocation, Purpose, lines, output};
use crate::facts::shell::{self, Command, Join};

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Failures {
    /// A name stands once for each test of that name.
    pub tests: Vec<String>,
    /// What failed beside the tests, such as a coverage floor.
    pub faults: Vec<String>,
    /// How to make it go on, if a failure kept other tests from running.
    pub go_on_hint: Option<&'static str>,
}

pub fn read(command_line: &str, output: &str) -> Failures {
    let reading = output::read(output);
    let shown: Vec<String> = plain_lines(output).collect();
    let lines: Vec<&str> = shown.iter().map(String::as_str).collect();
    let listed =
        |runner: &&str| Some(known::named(runner)?.failure_list?(&lines)).filter(|names| !names.is_empty());
    let lists: Option<Vec<_>> = reading.failed_runners.iter().map(listed).collect();
    let tests = lists.filter(|lists| !lists.is_empty()).map(|lists| lists.concat()).unwrap_or_else(|| {
        // Many runners mark a failure twice.
        let mut seen = HashSet::new();
        let marked = reading.summary.into_iter().flat_map(|summary| summary.failed_names);
        marked.filter(|name| seen.insert(name.clone())).collect()
    });
    let is_reported = |fault: &&&str| lines.iter().any(|line| line.starts_with(**fault));
    let faults = RUNNERS.iter().flat_map(|runner| runner.faults).filter(is_reported);
    let stopped = |runner: &Runner| (runner.go_on_hint)(&lines);
    Failures {
        tests,
        faults: faults.map(|fault| (*fault).to_owned()).collect(),
        go_on_hint: RUNNERS.iter().find_map(stopped).or_else(|| gives_up(command_line)),
    }
}

/// Without colours, labels and indentation.
pub(super) fn plain_lines(output: &str) -> impl Iterator<Item = String> {
    let show = |raw| lines::shown(known::go::event_text(raw).as_deref().unwrap_or(raw)).into_owned();
    output.lines().map(show).map(|line| lines::unlabelled(&line).trim().to_owned())
}

/// The command line itself may ask to stop at the first failure.
fn gives_up(command_line: &str) -> Option<&'static str> {
    const FLAGS: &[&str] = &["--bail", "--failfast", "-failfast", "--fail-fast"];
    let commands = shell::parse(command_line);
    let is_test = |command: &Command| matches!(Invocation::of(command).purpose, Purpose::Test { .. });
    let mut words = commands.iter().flat_map(|command| command.args());
    if words.any(|word| FLAGS.iter().any(|flag| word.starts_with(flag))) {
        return Some("drop the option that stops it at the first failure");
    }
    let first = commands.iter().position(|command| is_test(command) && command.join == Join::And)?;
    let is_followed = commands[first + 1..].iter().any(|next| Invocation::of(next).purpose != Purpose::NoOp);
    is_followed.then_some("list each command on its own under `evidence.commands`, without `&&`")
}
