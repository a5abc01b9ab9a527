//! How a new run relates to earlier ones: how much of them it had, and which of them it replaces.

use super::{Known, Record, Run, RunResult, is_same_command};
use crate::facts::runners::breadth::Breadth;
use crate::model::config::EvidencePolicy;

/// Compares the run with the latest complete runs of the configured commands. `earlier` is newest first.
pub fn measure(run: &mut Run, earlier: &[Record], policy: &EvidencePolicy, known: &Known) {
    let complete =
        || earlier.iter().flat_map(|it| &it.runs).filter(|it| it.passed > 0 && it.go_on_hint.is_none());
    let suites = || policy.suites.iter().map(|suite| &suite.command);
    // A runner gives up in the same words when nothing was left to run.
    let size = |command: &String| {
        complete().find(|it| is_same_command(&it.name(), command)).map(|it| it.passed + it.failed)
    };
    let expected: Option<u64> = suites().filter(|command| run.covers(command)).map(size).sum();
    if expected.is_some_and(|expected| expected > 0 && run.passed + run.failed >= expected) {
        run.go_on_hint = None;
    }
    for command in policy.default_command.iter().chain(suites()) {
        if run.may_stand_in_for(command, policy) && !run.covers(command) {
            let share = complete().find(|it| it.covers(command)).and_then(|whole| run.share_of(whole, known));
            run.shares.extend(share.map(|share| (command.clone(), share)));
        }
    }
}

pub fn is_repeat(one: &Run, other: &Run) -> bool {
    is_same_command(&one.name(), &other.name())
}

/// Whether `newer` has all the tests of `older`.
pub fn outdoes(newer: &Run, older: &Run) -> bool {
    let has_its_commands = !older.stands_for.is_empty() && older.stands_for.iter().all(|it| newer.covers(it));
    is_repeat(newer, older) || newer.covers(&older.name()) || has_its_commands
}

/// Whether a result on the same content gives way to the new run. A smaller run undoes no failure.
pub fn replaces(run: &Run, kept: &Run, policy: &EvidencePolicy) -> bool {
    let has_results = run.result != RunResult::Failed || run.failed > 0;
    if !has_results || policy.commands.iter().any(|required| kept.is_of(required)) {
        return is_repeat(run, kept);
    }
    // Whatever else the failed run stood for is then without a result, and is asked for again.
    let redoes_part = kept.stands_for.iter().any(|command| run.covers(command));
    let is_other_whole = run.breadth(&kept.name()) == Breadth::Unrelated
        && (run.is_whole_suite() || (run.passed > 0 && !run.stands_for.is_empty()))
        && (policy.suites.is_empty() || kept.stands_for.is_empty());
    outdoes(run, kept) || (kept.result == RunResult::Failed && (redoes_part || is_other_whole))
}
