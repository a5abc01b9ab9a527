//! Turns what a command printed and reported into a recorded run.

use super::reports::Reports;
use crate::base::{text, words};
use crate::facts::evidence::{Run, RunResult};
use crate::facts::runners::{self, Purpose, RunOutcome, RunVerdict, Summary, failures};
use crate::facts::shell;

/// Names beyond this are dropped, so that what is stored stays readable.
const MAX_NAME_BYTES: usize = 8 << 20;

pub fn fill_in(run: &mut Run, line: &str, output: &str, exit_code: Option<i32>, reports: Reports) {
    let report = reports.sum;
    let reported_failures = report.as_ref().map(|report| report.failed_names.clone()).unwrap_or_default();
    let outcome = with_report(runners::outcome(line, output, exit_code), report);
    run.exit_code = exit_code;
    run.reason = text::excerpt(&outcome.reason, 300);
    run.result = match (outcome.verdict, outcome.purpose, exit_code) {
        (RunVerdict::Passed | RunVerdict::Unknown, _, Some(code)) if code != 0 => {
            run.reason = format!("it exited with status {code}");
            RunResult::Failed
        }
        (RunVerdict::Passed, ..) => RunResult::Passed,
        // Tests whose output is thrown away and whose status is masked cannot be seen to fail.
        (RunVerdict::Unknown, Purpose::Test { .. }, _) if !outcome.exited_cleanly => RunResult::Failed,
        (RunVerdict::Unknown, ..) => RunResult::Succeeded,
        (RunVerdict::NoTests, Purpose::Build | Purpose::Lint, _) => RunResult::Checked,
        (RunVerdict::NoTests | RunVerdict::Failed, ..) => RunResult::Failed,
    };
    if let Some(summary) = outcome.summary {
        (run.passed, run.failed, run.skipped) = (summary.passed, summary.failed, summary.skipped);
        run.runner = Some(summary.runner.to_owned());
        (run.passed_tests, run.skipped_tests) = (stored(summary.passed_names), stored(summary.skipped_names));
    }
    if !reports.unreadable.is_empty() {
        run.result = RunResult::Failed;
        run.reason = format!("its report cannot be read: {}", text::list_some(&reports.unreadable, 3));
    } else if swaps_work_tree(line) {
        run.result = RunResult::Failed;
        run.reason = "it stashes or checks out, so it may have tested other code".to_owned();
    } else if run.result == RunResult::Failed && run.runner.is_some() {
        let printed = failures::read(line, output);
        // The output's names are preferred, since a run that hooks watch has no others.
        let names_all = printed.tests.len() >= reported_failures.len();
        run.failed_tests = stored(if names_all { printed.tests } else { reported_failures });
        (run.faults, run.go_on_hint) = (printed.faults, printed.go_on_hint.map(str::to_owned));
    }
}

fn stored(names: Vec<String>) -> Vec<String> {
    let mut bytes = 0;
    let kept = names.iter().take_while(|name| {
        bytes += name.len() + 12;
        bytes < MAX_NAME_BYTES
    });
    kept.map(|name| text::redact(name).into_owned()).collect()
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
