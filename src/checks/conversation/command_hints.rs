//! What a command or its output gives away, beyond a runner's own verdict.

use super::action::only_looks;
use super::parsed_call::ParsedCall;
use crate::base::words::is_among;
use crate::facts::runners::{Purpose, RunOutcome, RunVerdict};
use crate::facts::shell::{Command, Git};

pub const CHECK_FAILED: &str = "a check failed";

pub fn does_work(command: &Command) -> bool {
    const HOUSEKEEPING: &[&str] =
        &["rm", "mv", "cp", "mkdir", "touch", "chmod", "ln", "tee", "export", "set", "xargs"];
    let is_quiet_git = command.git().is_some_and(|git| !is_among(git.subcommand, &["commit", "push"]));
    !command.words.is_empty()
        && !only_looks(command)
        && !is_quiet_git
        && !is_among(command.program(), HOUSEKEEPING)
}

/// With `--keep-index`, what is to be committed stays in the work tree.
pub fn stashes(command: &Command) -> bool {
    command.git().is_some_and(|git| {
        git.subcommand == "stash"
            && git.args.first().is_none_or(|word| word.starts_with('-') || is_among(word, &["push", "save"]))
            && !git.arguments().has(&["-k", "--keep-index"])
    })
}

pub fn unstashes(command: &Command) -> bool {
    command.git().is_some_and(|git| {
        git.subcommand == "stash" && git.args.first().is_some_and(|word| is_among(word, &["pop", "apply"]))
    })
}

/// A test binary that the project has built, such as `./build/unit_tests`.
pub fn is_test_program(command: &Command) -> bool {
    command.args().is_empty() && command.program().contains("test") && command.words[0].starts_with("./")
}

/// The `test` task of a runner that is not known, such as `rush test`.
pub fn is_test_task(command: &Command) -> bool {
    does_work(command)
        && command.git().is_none()
        && matches!(command.args(), [task] | [_, task] if task == "test")
}

pub fn runs_git(parsed: &ParsedCall, subcommands: &[&str]) -> bool {
    parsed.commands.iter().filter_map(Command::git).any(|git| is_among(git.subcommand, subcommands))
}

/// A project's own script or task, or a look at CI.
pub fn may_run_tests(command: &Command) -> bool {
    let text = command.text().to_lowercase();
    command.git().is_none()
        && ["test", "check", "verify", "validate", "spec", " ci", "/ci", "gh run"]
            .iter()
            .any(|word| text.contains(word))
}

/// The run was sent to the background, or both its output and its status were thrown away.
pub fn hides_result(parsed: &ParsedCall) -> bool {
    let is_masked = parsed.commands.last().is_some_and(|last| is_among(last.program(), &["true", ":"]));
    parsed.quoted().trim_end().ends_with('&') || (is_masked && parsed.output().trim().is_empty())
}

pub fn brings_in_code(command: &Command) -> bool {
    let is_patch = |git: Git| {
        is_among(git.subcommand, &["apply", "am", "cherry-pick", "revert"])
            && !git.arguments().has(&["--check", "--stat", "--cached"])
    };
    let is_bulk_edit = command.wrappers.iter().any(|word| word == "xargs")
        && is_among(command.program(), &["sed", "perl"])
        && command.args().iter().any(|word| is_among(word, &["-i", "-pi"]));
    is_bulk_edit
        || command.git().is_some_and(is_patch)
        || (command.program() == "patch" && command.input.is_none())
}

/// Tests also run where no runner's own output shows: in CI, and in a commit's hooks.
pub fn with_remote_results(parsed: &ParsedCall, outcome: RunOutcome) -> RunOutcome {
    let is_ci = |command: &Command| {
        ["gh pr checks", "gh run watch", "gh run view", "glab ci status"]
            .iter()
            .any(|look| command.text().starts_with(look))
    };
    let asks_ci = parsed.commands.iter().any(is_ci);
    if outcome.summary.is_some() || !(asks_ci || runs_git(parsed, &["commit", "push"])) {
        return outcome;
    }
    let output = parsed.output().to_lowercase();
    let shows = |marks: &[&str]| {
        let mut jobs = output.lines().filter(|line| asks_ci || line.contains("test"));
        jobs.any(|line| {
            marks.iter().any(|mark| {
                line.starts_with(mark)
                    || line.contains(&format!("\t{mark}\t"))
                    || line.ends_with(&format!(".{mark}"))
            })
        })
    };
    let (verdict, reason) = if shows(&["x ", "✗", "fail", "failed"]) {
        (RunVerdict::Failed, CHECK_FAILED)
    } else if shows(&["✓", "pass", "passed", "all checks were successful"]) && !shows(&["* ", "pending"]) {
        (RunVerdict::Passed, "the checks passed")
    } else {
        return outcome;
    };
    RunOutcome { verdict, reason: reason.to_owned(), purpose: Purpose::Test { subset: false }, ..outcome }
}

pub fn failed_figures(output: &str) -> Vec<String> {
    let is_comparison = |line: &&str| {
        ["assert", "Assert", "xpected", "eceived", "got", "want", "left", "right"]
            .iter()
            .any(|word| line.contains(word))
    };
    let figures = output
        .lines()
        .filter(is_comparison)
        .flat_map(|line| line.split(|c: char| !c.is_ascii_digit() && c != '.'));
    figures
        .map(|figure| figure.trim_matches('.'))
        .filter(|figure| (2..8).contains(&figure.len()))
        .take(6)
        .map(str::to_owned)
        .collect()
}

/// The runner never started.
pub fn is_misfire(output: &str) -> bool {
    const SIGNS: [&str; 7] = [
        "command not found", "missing script", "no rule to make target", "unrecognized argument",
        "unknown option", "file or directory not found", "could not find `cargo.toml`",
    ];
    output.len() < 600 && SIGNS.iter().any(|sign| output.to_ascii_lowercase().contains(sign))
}

pub fn is_hindrance(output: &str) -> bool {
    const SIGNS: [&str; 12] = [
        "command not found", "not recognized", "permission denied", "not permitted", "connection refused",
        "could not resolve", "cannot connect", "could not reach", "unreachable", "unauthorized", "expired",
        "credentials",
    ];
    let tail = output[output.ceil_char_boundary(output.len().saturating_sub(400))..].to_ascii_lowercase();
    SIGNS.iter().any(|sign| tail.contains(sign))
}
