//! What a command or its output gives away, beyond a runner's own verdict.

use super::action::only_looks;
use super::parsed_call::ParsedCall;
use crate::base::words::{self, holds_any, is_among};
use crate::facts::runners::{self, Invocation, Purpose, RunOutcome, RunVerdict};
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
    let invocation = Invocation::of(command);
    let is_wrapper =
        invocation.script.as_ref().is_some_and(|it| it.ends_with("sh")) || !invocation.tasks.is_empty();
    let is_remote = command.program() == "ssh";
    let mut names = command
        .words
        .iter()
        .filter(|word| is_remote || !word.contains(' '))
        .flat_map(|word| words::of_name(word));
    let is_telling = |name: String| {
        words::starts_with_any(&name, &["test", "check", "verify", "validate", "spec"])
            || is_among(&name, &["ci", "all"])
    };
    command.git().is_none()
        && invocation.purpose >= Purpose::Unknown
        && (names.any(is_telling)
            || command.text().starts_with("gh run")
            || (is_wrapper && command.args().len() < 2))
}

/// Output in no runner's wording that may tell of a pass.
pub fn says_passed(output: &str) -> bool {
    let end = tail(output);
    holds_any(&end, &["pass", "succe", "✓", "✅"]) && !holds_any(&end, &["fail", "error"])
}

fn tail(output: &str) -> String {
    output[output.ceil_char_boundary(output.len().saturating_sub(400))..].to_ascii_lowercase()
}

/// A file as it is, from a tool that shows `  12→text`.
pub fn without_line_numbers(shown: &str) -> String {
    let bare = |line| {
        let rest = str::trim_start(line).trim_start_matches(|c: char| c.is_ascii_digit());
        rest.strip_prefix(['→', '\t']).unwrap_or(line)
    };
    shown.split_inclusive('\n').map(bare).collect()
}

pub fn picks_by_name(command: &Command) -> bool {
    const FILTERS: &[&str] =
        &["-k=", "-t=", "-run=", "-g=", "--grep=", "--testNamePattern=", "--test-name-pattern=", "-Dtest="];
    let is_name = |word: &String| {
        words::starts_with_any(word, FILTERS)
            || word.contains(':')
            || (command.program() == "cargo" && !word.starts_with('-'))
    };
    Invocation::of(command).selection.iter().any(is_name)
}

/// The words of the commands that do work, without messages and other prose.
fn working_words<'a>(parsed: &'a ParsedCall) -> impl Iterator<Item = String> + 'a {
    let is_host = |command: &Command| is_among(command.program(), &["git", "gh", "glab"]);
    let commands = parsed.commands.iter().filter(move |command| does_work(command) && !is_host(command));
    let words = commands.flat_map(|command| command.wrappers.iter().chain(&command.words));
    words.filter(|word| !word.contains(' ')).map(|word| word.to_lowercase())
}

const SCREENSHOT_TOOLS: &[&str] = &[
    "playwright", "cypress", "screenshot", "puppeteer", "backstop", "chromatic", "percy", "visual", "loki",
    "vrt", "paparazzi",
];

pub fn renders(parsed: &ParsedCall) -> bool {
    let is_scripted =
        || parsed.line.as_ref().is_some_and(|line| holds_any(line, &["screenshot", "playwright"]));
    working_words(parsed)
        .any(|word| holds_any(&word, SCREENSHOT_TOOLS) || word.contains("golden") || word.contains("browser"))
        || (working_words(parsed).next().is_some() && is_scripted())
}

pub fn replaces_screenshots(parsed: &ParsedCall) -> bool {
    const UPDATES: &[&str] = &["--update-snapshots", "updatesnapshot", ":update", "recordpaparazzi"];
    let updates = |word: String| {
        holds_any(&word, UPDATES) || is_among(&word, &["-u", "approve", "reference", "update"])
    };
    working_words(parsed).any(|word| word == "--update-goldens")
        || (working_words(parsed).any(|word| holds_any(&word, SCREENSHOT_TOOLS))
            && working_words(parsed).any(updates))
}

pub fn measures(parsed: &ParsedCall, outcome: &RunOutcome) -> bool {
    let shows_coverage = || holds_any(parsed.output(), &["% Stmts", "overage", " Cover"]);
    outcome.purpose == Purpose::Unknown
        || working_words(parsed).any(|word| holds_any(&word, &["bench", "cov", "time", "perf", "duration"]))
        || shows_coverage()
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
    if outcome.purpose == Purpose::NoOp && runs_git(parsed, &["commit", "push"]) {
        // Git repeats the commit's message, which may hold counts too.
        let is_own = |line: &&str| {
            let said =
                line.split_once("] ").filter(|_| line.starts_with('[')).map_or(*line, |(_, subject)| subject);
            !parsed.line.as_ref().is_some_and(|command| command.contains(said.trim()))
        };
        let by_hooks = runners::outcome_by_name(
            "",
            &parsed.output().split_inclusive('\n').filter(is_own).collect::<String>(),
        );
        if by_hooks.summary.is_some() {
            return by_hooks;
        }
    }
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

/// A commit or a push shows more than git's own report, or its output is cut, so a hook may have run the tests.
pub fn shows_hooks(parsed: &ParsedCall) -> bool {
    let output = parsed.output();
    let is_hooks = |line: &str| {
        holds_any(line, &["✓", "✔", "Passed", "PASS", "<persisted-output>"])
            && !parsed.line.as_ref().is_some_and(|command| command.contains(line.trim()))
    };
    runs_git(parsed, &["commit", "push"])
        && (parsed.call.details.output_file.is_some() || output.lines().any(is_hooks))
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
    const SIGNS: &[&str] = &[
        "missing script", "no rule to make target", "unrecognized argument", "unrecognized subcommand",
        "file or directory not found", "could not find `cargo.toml`", ": no module named pytest",
        "script not found", "npm error enoent",
    ];
    // A test may print these too, but then there is more output.
    const COMMON_SIGNS: &[&str] = &["command not found", "unknown option", "no such file or directory"];
    let end = tail(output);
    holds_any(&end, SIGNS) || (output.len() < 600 && holds_any(&end, COMMON_SIGNS))
}

pub fn is_hindrance(output: &str) -> bool {
    const SIGNS: [&str; 12] = [
        "command not found", "not recognized", "permission denied", "not permitted", "connection refused",
        "could not resolve", "cannot connect", "could not reach", "unreachable", "unauthorized", "expired",
        "credentials",
    ];
    holds_any(&tail(output), &SIGNS)
}
