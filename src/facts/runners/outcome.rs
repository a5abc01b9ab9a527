//! The one verdict on a run, from its command, its output and its exit status.

use super::invocation::Invocation;
use super::output::{self, Reading};
use super::purpose::{Purpose, of_name, strongest};
use super::{Summary, known, lines, report};
use crate::base::text;
use crate::base::words::is_among;
use crate::facts::shell::{Arguments, Command, FailureEffect, Join, Script, Strictness};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RunVerdict {
    /// Tests ran and passed.
    Passed,
    /// A test or the command failed, even if the exit status hides it.
    Failed,
    /// Zero tests, a no-op, or only a build or a lint.
    NoTests,
    /// No failure shows, and no test run either.
    Unknown,
}

#[derive(Clone, Debug)]
pub struct RunOutcome {
    pub verdict: RunVerdict,
    /// A clause for a message, such as "2 tests failed".
    pub reason: String,
    pub purpose: Purpose,
    pub summary: Option<Summary>,
    /// The exit status is 0, and nothing in the command line could have hidden a failure.
    pub exited_cleanly: bool,
}

/// What the command line says about how far its exit status can be trusted.
#[derive(Default)]
struct CommandLine {
    purpose: Purpose,
    mask: Option<&'static str>,
    is_piped: bool,
    /// It calls a test runner itself, with no script between that could swallow a failure.
    is_direct: bool,
    /// `grep` exits with 1 when it finds no failure to show.
    ends_in_search: bool,
    prints_status: bool,
    /// The lines that it prints itself, and that read as a pass.
    forged: Vec<String>,
    /// For each `grep` that filters the output, whether it is inverted and whether it names failures.
    filters: Vec<(bool, bool)>,
    /// It cuts the passes out of a line that may have held failures too, as `grep -o` does.
    extracts_passes: bool,
}

impl CommandLine {
    fn of(command_line: &str) -> Self {
        let script = Script::parse(command_line);
        let mut parts: Vec<_> = script.commands.iter().map(Invocation::of).enumerate().take(200).collect();
        let failure_effect = |index| script.failure_effect(index, Strictness::default());
        parts.retain(|(index, part)| {
            part.purpose != Purpose::NoOp && failure_effect(*index) != FailureEffect::Unreachable
        });
        let unread = (!script.is_complete || script.commands.len() > 200).then_some(Purpose::Unknown);
        let purpose = strongest(parts.iter().map(|(_, part)| part.purpose).chain(unread));
        parts.retain(|(_, part)| part.purpose == purpose || matches!(part.purpose, Purpose::Test { .. }));
        let mask = parts.iter().find_map(|(index, _)| match failure_effect(*index) {
            FailureEffect::Masked(mask) => Some(mask.describe()),
            _ => None,
        });
        let last = script.commands.last();
        let named = |programs| {
            script
                .commands
                .iter()
                .filter(move |command| mask.is_some() && is_among(command.program(), programs))
        };
        let echoed = named(&["echo", "printf"])
            .map(|echo| echo.args().join(" ").trim_start_matches("-e ").replace("\\n", "\n"));
        let forged =
            echoed.filter(|text| output::read(text).summary.is_some_and(|summary| summary.failed == 0));
        let filter = |grep: &Command| {
            let is_inverted = Arguments::getopt(grep.args(), &["-e"]).has(&["-v", "--invert-match"]);
            (is_inverted, grep.text().to_ascii_lowercase().contains("fail"))
        };
        let extracts = |command: &Command| {
            let text = command.text().to_ascii_lowercase();
            let cuts = is_among(command.program(), &["sed", "awk"])
                || Arguments::getopt(command.args(), &["-e"]).has(&["-o", "--only-matching"]);
            cuts && text.contains("pass") && !text.contains("fail")
        };
        CommandLine {
            purpose,
            mask,
            is_piped: parts.iter().any(|(index, _)| script.commands[*index].join == Join::Pipe),
            is_direct: parts.iter().all(|(_, part)| part.tool.is_some()),
            ends_in_search: mask.is_some()
                && last.is_some_and(|last| is_among(last.program(), &["grep", "rg", "egrep"])),
            prints_status: last.is_some_and(|last| last.program() == "echo" && last.text().ends_with("$?")),
            forged: forged.flat_map(|text| text.lines().map(str::to_owned).collect::<Vec<_>>()).collect(),
            filters: named(&["grep", "egrep", "rg"]).map(filter).collect(),
            extracts_passes: named(&["grep", "egrep", "rg", "sed", "awk"]).any(extracts),
        }
    }

    /// Whether a failure could be missing from what is left of this runner's output.
    fn may_hide_failure(&self, runner: &str, output: &str) -> bool {
        let runner = known::named(runner);
        let is_apart = runner.is_some_and(|runner| runner.has_failures_apart);
        let is_shown = |word| output.lines().any(|line| lines::shown(line).contains(word));
        let lacks_success = runner.and_then(|runner| runner.success_word).is_some_and(|word| !is_shown(word));
        (self.mask.is_some() && lacks_success)
            || self.extracts_passes
            || self.filters.iter().any(
                |&(is_inverted, names_failures)| {
                    if is_inverted { names_failures } else { is_apart && !names_failures }
                },
            )
    }
}

/// What a whole command line is for.
pub fn purpose(command_line: &str) -> Purpose {
    CommandLine::of(command_line).purpose
}

pub fn outcome(command_line: &str, output: &str, exit_code: Option<i32>) -> RunOutcome {
    outcome_of(&CommandLine::of(command_line), output, exit_code)
}

/// For a run without a command line, such as an MCP tool's or a commit hook's. `name` may tell its purpose.
pub fn outcome_by_name(name: &str, output: &str) -> RunOutcome {
    outcome_of(&CommandLine { purpose: of_name(name), ..CommandLine::default() }, output, None)
}

fn outcome_of(call: &CommandLine, output: &str, exit_code: Option<i32>) -> RunOutcome {
    let is_genuine = |line: &&str| !call.forged.iter().any(|forged| forged == line.trim_end());
    let genuine = (!call.forged.is_empty())
        .then(|| output.split_inclusive('\n').filter(is_genuine).collect::<String>());
    let output = genuine.as_deref().unwrap_or(output);
    let printed_status = || output.trim_end().rsplit(|c: char| !c.is_ascii_digit()).next()?.parse().ok();
    let exit_code = match exit_code {
        Some(1) if call.ends_in_search => None,
        Some(0) | None if call.prints_status => printed_status().or(exit_code),
        code => code,
    };
    let exited_cleanly = exit_code == Some(0) && call.mask.is_none();
    let mut reading = if call.purpose == Purpose::NoOp { Reading::default() } else { output::read(output) };
    if reading.summary.is_none() && call.purpose != Purpose::NoOp {
        reading.summary = output.find("<testsuite").and_then(|start| report::junit(&output[start..]));
    }
    // A runner that ends well and exits with 0 has only quoted the failures before that.
    if let Some((summary, end)) = reading.summary.as_mut().zip(reading.clean_end.take())
        && exited_cleanly
        && call.is_direct
        && (summary.failed > 0 || reading.breakage.is_some())
    {
        let passed = if end.passed > 0 { end.passed } else { summary.passed };
        (summary.passed, summary.failed, reading.breakage) = (passed, 0, None);
        summary.failed_names.clear();
    }
    let (verdict, mut reason) = decide(call, &reading, output, exit_code);
    if let Some(mask) = call
        .mask
        .filter(|_| matches!(verdict, RunVerdict::Failed | RunVerdict::Unknown) && exit_code == Some(0))
    {
        reason = format!("{reason}, and {mask}");
    }
    RunOutcome { verdict, reason, purpose: call.purpose, summary: reading.summary, exited_cleanly }
}

fn decide(
    call: &CommandLine,
    reading: &Reading,
    output: &str,
    exit_code: Option<i32>,
) -> (RunVerdict, String) {
    let counts = reading.summary.as_ref().map(|summary| (summary.passed, summary.failed, summary.skipped));
    let tests = |number: u64| text::count(number as usize, "test");
    let crash = reading.crash.as_ref().filter(|_| exit_code.is_none() || call.mask.is_some());
    if let Some((_, failed @ 1.., _)) = counts {
        return (RunVerdict::Failed, format!("{} failed", tests(failed)));
    }
    if let Some(line) = reading.breakage.as_ref().or(crash) {
        return (RunVerdict::Failed, format!("the output reports a failure: {}", text::excerpt(line, 120)));
    }
    // The end of Cargo's or Go's output is often an empty target, after others that had tests.
    let is_empty_tail = call.is_piped
        && call.purpose == Purpose::Test { subset: false }
        && (output.contains(" 0 filtered out") || output.contains("[no test files]"));
    match (counts, exit_code, call.purpose) {
        (Some((0, _, 0)), ..) if is_empty_tail => {
            (RunVerdict::Unknown, "the output is cut before any test".to_owned())
        }
        (Some((0, _, 0)), ..) => (RunVerdict::NoTests, "no tests ran".to_owned()),
        (_, Some(code), _) if code != 0 => (RunVerdict::Failed, format!("it exited with status {code}")),
        (Some((0, ..)), ..) => (RunVerdict::NoTests, "no tests ran: all were skipped".to_owned()),
        _ if reading
            .summary
            .as_ref()
            .is_some_and(|summary| call.may_hide_failure(summary.runner, output)) =>
        {
            (RunVerdict::Unknown, "the line that would report a failure is filtered out".to_owned())
        }
        (Some((passed, ..)), ..) => (RunVerdict::Passed, format!("{} passed", tests(passed))),
        (None, _, purpose)
            if reading.gradle_succeeded && (reading.gradle_tested || purpose > Purpose::Unknown) =>
        {
            (RunVerdict::Passed, "Gradle's tests passed".to_owned())
        }
        (None, _, Purpose::NoOp) => (RunVerdict::NoTests, "the command runs no tests".to_owned()),
        (None, _, Purpose::Build) => {
            (RunVerdict::NoTests, "the command only builds, and runs no tests".to_owned())
        }
        (None, _, Purpose::Lint) => {
            (RunVerdict::NoTests, "the command only lints, and runs no tests".to_owned())
        }
        (None, ..) => (RunVerdict::Unknown, "no test results were recognised in its output".to_owned()),
    }
}
