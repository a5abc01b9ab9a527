//! Judges the evidence: missing, failing, stale, partial, shrunk or only self-reported.

use crate::base::text::{count, list_some};
use crate::facts::evidence::{Evidence, Freshness, Record, Run, RunResult, Statement};
use crate::model::RuleId;
use crate::model::config::EvidencePolicy;
use crate::model::{Finding, Tier, own_files};

pub fn check(evidence: &Evidence, freshness: &Freshness, policy: &EvidencePolicy) -> Vec<Finding> {
    let findings = match evidence {
        Evidence::Missing => vec![Finding::new(RuleId::EvidenceMissing, "No test run is recorded.")],
        Evidence::Unreadable(cause) => {
            vec![Finding::new(RuleId::EvidenceMissing, format!("The evidence cannot be read: {cause}."))]
        }
        Evidence::Stated { statement, edited } => vec![stated(statement, *edited, policy)],
        Evidence::Recorded(record) => recorded(record, freshness, policy),
    };
    // With a configured command, a bare `qa` is the whole remedy.
    let is_configured = policy.default_command.is_some() || !policy.commands.is_empty();
    let locate = |finding: Finding| {
        let fix = if is_configured {
            finding.fix.replace(" -- YOUR TEST COMMAND", "")
        } else {
            finding.fix.clone()
        };
        finding.in_file(own_files::EVIDENCE).fix(fix)
    };
    findings.into_iter().map(locate).collect()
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
    if policy.require_recorded || !policy.commands.is_empty() { finding } else { finding.tier(Tier::High) }
}

fn recorded(record: &Record, freshness: &Freshness, policy: &EvidencePolicy) -> Vec<Finding> {
    let mut findings = Vec::new();
    if let Some(failure) = record.failure() {
        return vec![Finding::new(RuleId::EvidenceFailing, failure)];
    }
    for required in
        policy.commands.iter().filter(|required| !record.runs.iter().any(|run| run.is_of(required)))
    {
        let ran: Vec<_> = record.runs.iter().map(Run::name).collect();
        let finding =
            Finding::new(RuleId::EvidenceMissing, format!("The required command `{required}` was not run."));
        findings.push(finding.evidence(format!("recorded: {}", list_some(&ran, 5))));
    }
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
    findings.extend(record.runs.iter().filter_map(|run| match run.result {
        RunResult::Succeeded
            if !policy.commands.iter().chain(&policy.default_command).any(|named| run.is_of(named)) =>
        {
            Some(Finding::new(RuleId::EvidenceNoTests, format!("{}.", run.describe())))
        }
        RunResult::Passed => {
            let before = record.previous.get(&run.name())?;
            (run.passed < before.passed || run.skipped > before.skipped).then(|| {
                let message = format!(
                    "{}; the run before had {} passed, {} skipped.",
                    run.describe(),
                    before.passed,
                    before.skipped
                );
                Finding::new(RuleId::EvidenceShrunk, message)
            })
        }
        _ => None,
    }));
    findings
}
