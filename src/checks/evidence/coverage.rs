//! A run vouches only for what it covered.

use super::Facts;
use crate::base::text::list_some;
use crate::facts::evidence::{Record, Run};
use crate::facts::runners::breadth::{self, Breadth};
use crate::model::{Finding, RuleId};

/// A run is much narrower than another if it had less than this share of its tests.
const ENOUGH_PERCENT: u64 = 75;

pub fn check(record: &Record, &Facts { scope, holds_checkpoint, .. }: &Facts) -> Vec<Finding> {
    let policy = scope.policy();
    let missing = |message: String| {
        let ran: Vec<_> = record.runs.iter().map(Run::name).collect();
        let finding = Finding::new(RuleId::EvidenceMissing, message);
        if ran.is_empty() { finding } else { finding.evidence(format!("recorded: {}", list_some(&ran, 5))) }
    };
    let unrun = policy.commands.iter().filter(|required| !record.runs.iter().any(|run| run.is_of(required)));
    let mut findings: Vec<Finding> =
        unrun.map(|required| missing(format!("The required command `{required}` was not run."))).collect();
    for command in scope.commands().into_iter().filter(|command| !policy.commands.contains(command)) {
        let counts = |run: &&Run| {
            if holds_checkpoint { run.covers(command) } else { run.may_stand_in_for(command, policy) }
        };
        let runs: Vec<&Run> = record.runs.iter().filter(counts).collect();
        match runs.last() {
            None => findings.push(missing(format!("The change needs `{command}`, which was not run."))),
            Some(last) if runs.iter().all(|run| is_narrow(run, command)) => {
                findings.push(narrow(last, command))
            }
            Some(_) => {}
        }
    }
    findings.extend(record.runs.iter().filter_map(cut_short));
    findings
}

fn is_narrow(run: &Run, command: &str) -> bool {
    match (run.breadth(command), run.shares.get(command)) {
        (Breadth::Covers, _) => false,
        (_, Some(share)) => share.had * 100 < share.of * ENOUGH_PERCENT || !share.left_failing.is_empty(),
        (_, None) => breadth::is_narrowed(command, &run.name()),
    }
}

fn narrow(run: &Run, command: &str) -> Finding {
    let part = match run.shares.get(command) {
        Some(share) if !share.left_failing.is_empty() => {
            format!("leaves out {}, which failed in the last run", list_some(&share.left_failing, 5))
        }
        Some(share) => format!("ran {} of the {} tests", share.had, share.of),
        None => "ran only a part".to_owned(),
    };
    Finding::new(RuleId::EvidenceNarrow, format!("`{}` {part} of `{command}`.", run.name()))
}

fn cut_short(run: &Run) -> Option<Finding> {
    let hint = run.go_on_hint.as_ref()?;
    let message = format!("`{}` stopped at a known failure, so later tests did not run.", run.name());
    Some(
        Finding::new(RuleId::EvidenceNarrow, message)
            .fix(format!("Run `harsh-critic qa` so that it goes on: {hint}.")),
    )
}
