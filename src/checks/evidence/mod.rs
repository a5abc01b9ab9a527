//! Judges the evidence: missing, failing, stale, partial, narrow, shrunk or only self-reported.

mod coverage;
mod failures;

use std::collections::HashSet;

use crate::base::text::{count, list_some};
use crate::facts::evidence::{Evidence, Freshness, Known, Record, Run, RunResult, Scope, Statement};
use crate::model::RuleId;
use crate::model::config::EvidencePolicy;
use crate::model::{Finding, Tier, own_files};

pub struct Facts<'a> {
    pub freshness: &'a Freshness,
    pub scope: &'a Scope<'a>,
    pub known: &'a Known,
    /// Only the configured commands themselves make a `--wip` commit good.
    pub holds_checkpoint: bool,
}

pub fn check(evidence: &Evidence, facts: &Facts) -> Vec<Finding> {
    let policy = facts.scope.policy();
    let finding = match evidence {
        Evidence::Missing => Finding::new(RuleId::EvidenceMissing, "No test run is recorded."),
        Evidence::Unreadable(cause) => {
            Finding::new(RuleId::EvidenceMissing, format!("The evidence cannot be read: {cause}."))
        }
        Evidence::Stated { statement, edited } => stated(statement, *edited, policy),
        Evidence::Recorded(record) => return check_record(record, facts),
    };
    vec![located(finding, policy)]
}

pub fn check_record(record: &Record, facts: &Facts) -> Vec<Finding> {
    recorded(record, facts).into_iter().map(|finding| located(finding, facts.scope.policy())).collect()
}

fn located(mut finding: Finding, policy: &EvidencePolicy) -> Finding {
    // With a configured command, a bare `qa` is the whole remedy.
    if policy.all_commands().next().is_some() {
        finding.fix = finding.fix.replace(" -- YOUR TEST COMMAND", "");
    }
    finding.in_file(own_files::EVIDENCE)
}

fn stated(statement: &Statement, edited: bool, policy: &EvidencePolicy) -> Finding {
    if let Some(failure) = &statement.failure {
        return Finding::new(RuleId::EvidenceFailing, format!("The evidence is not a pass: {failure}."));
    }
    let what = if edited {
        "The evidence was edited after it was recorded"
    } else {
        "The evidence only states a pass"
    };
    let skips = if statement.skipped > 0 {
        format!(", and {} skipped", count(statement.skipped as usize, "case"))
    } else {
        String::new()
    };
    let finding = Finding::new(RuleId::EvidenceSelfReported, format!("{what}{skips}."));
    let demands_commands = !policy.commands.is_empty() || !policy.suites.is_empty();
    if policy.require_recorded || demands_commands { finding } else { finding.tier(Tier::High) }
}

fn recorded(record: &Record, facts: &Facts) -> Vec<Finding> {
    let &Facts { freshness, scope, known, .. } = facts;
    if let Some(finding) = failures::failing(record, known, freshness) {
        return vec![finding];
    }
    let mut findings = coverage::check(record, facts);
    let stale = [
        ("Changed while the tests ran", &freshness.changed_during_run),
        ("Not as tested", &freshness.untested),
    ];
    for (what, paths) in stale.into_iter().filter(|(_, paths)| !paths.is_empty()) {
        findings.push(Finding::new(RuleId::EvidenceStale, format!("{what}: {}.", list_some(paths, 8))));
    }
    if freshness.is_fresh() && !freshness.left_out.is_empty() {
        let message = format!("Tested but left out of the commit: {}.", list_some(&freshness.left_out, 8));
        findings.push(Finding::new(RuleId::EvidencePartial, message));
    }
    if freshness.is_fresh() {
        findings.extend(failures::known(record, known));
    }
    findings.extend(record.runs.iter().filter_map(|run| match run.result {
        RunResult::Succeeded if !scope.policy().all_commands().any(|named| run.is_of(named)) => {
            Some(Finding::new(RuleId::EvidenceNoTests, format!("{}.", run.describe())))
        }
        RunResult::Passed | RunResult::Failed => shrunk(record, run),
        _ => None,
    }));
    findings
}

fn shrunk(record: &Record, run: &Run) -> Option<Finding> {
    let before = record.previous.get(&run.name())?;
    // A known failure may come and go.
    if run.passed + run.failed >= before.passed && run.skipped <= before.skipped {
        return None;
    }
    let message = format!(
        "{}; the run before had {} passed, {} skipped.",
        run.describe(),
        before.passed,
        before.skipped
    );
    let skipped_before: HashSet<&String> = before.skipped_tests.iter().collect();
    let skipped: Vec<_> = run.skipped_tests.iter().filter(|name| !skipped_before.contains(name)).collect();
    let finding = Finding::new(RuleId::EvidenceShrunk, message);
    Some(if skipped.is_empty() {
        finding
    } else {
        finding.evidence(format!("skipped: {}", list_some(&skipped, 5)))
    })
}
