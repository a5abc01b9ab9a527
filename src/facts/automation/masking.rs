//! Why the failure of a check stops nothing.

use super::recipes::{Reason, Step};
use crate::base::words::is_among;
use crate::facts::runners::{Invocation, Purpose};
use crate::facts::shell::{Command, FailureEffect, Join, Mask, Script};

/// Why a failure stops nothing, and the command on which that is written.
#[derive(Clone, Debug)]
pub struct Masking {
    pub reason: Reason,
    /// By a setting of the job or the step, not by the shell.
    pub is_declared: bool,
    pub text: String,
    pub path: String,
    pub line: usize,
}

/// How the script, or an option, hides the failure of the command at `index`.
pub(super) fn reason(script: &Script, index: usize, step: &Step) -> Option<Reason> {
    const EXCUSES: &[&str] = &[
        "--exit-zero",
        "--issues-exit-code=0",
        "-Dmaven.test.failure.ignore",
        "-Dmaven.test.failure.ignore=true",
        "-DtestFailureIgnore=true",
        "--fail-never",
        "-fn",
        "--ignore-run-fail",
        "--ignore-errors",
    ];
    let command = &script.commands[index];
    if let Some(excuse) = command.args().iter().find(|word| is_among(word, EXCUSES)) {
        return Some(Reason::quoting("{} ignores its failure", excuse));
    }
    let later = &script.commands[index + 1..];
    let purposes =
        |commands: &[Command]| commands.iter().map(|command| Invocation::of(command).purpose).max();
    match script.failure_effect(index, step.strictness) {
        FailureEffect::Counts => None,
        FailureEffect::Unreachable => Some(Reason::plain("the script never reaches it")),
        // A retry has the last word, and so may a program that reads the results from a pipe.
        FailureEffect::Masked(Mask::Handled)
            if command.join == Join::Or
                && later.first().is_some_and(|next| next.program() == command.program()) =>
        {
            None
        }
        FailureEffect::Masked(Mask::Pipe)
            if purposes(later.split_inclusive(|stage| stage.join != Join::Pipe).next()?)
                > Some(Purpose::NoOp) =>
        {
            None
        }
        FailureEffect::Masked(mask) => Some(Reason::plain(mask.describe())),
    }
}
