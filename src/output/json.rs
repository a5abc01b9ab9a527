//! The JSON formats, version 1. Every key is spelled here, so that renaming a field changes no output.

use serde_json::{Value, json};

use crate::model::report::{CheckStatus, NewWaiver, Requirement, Waived};
use crate::model::survey::{Experiments, Fact};
use crate::model::{Finding, Report, Rule};

pub fn report(report: &Report) -> Value {
    let mut fields = json!({
        "version": 1,
        "verdict": report.verdict(),
        "findings": findings(&report.findings),
        "waived": Vec::from_iter(report.waived.iter().map(waived)),
        "checks": Vec::from_iter(report.checks.iter().map(check)),
        "notes": report.notes,
        "new_waivers": Vec::from_iter(report.new_waivers.iter().map(new_waiver)),
        "requirements": Vec::from_iter(report.requirements.iter().map(requirement)),
        "test_runs": report.test_runs,
    });
    if report.is_trial {
        fields["trial"] =
            json!({"would_block": Vec::from_iter(report.blockers().map(|finding| &finding.id))});
    }
    if let Some(done) = &report.experiments {
        fields["prove"] = experiments(done);
    }
    fields
}

fn experiments(done: &Experiments) -> Value {
    json!({
        "commands": done.commands,
        "runs": done.runs,
        "seconds": done.seconds,
        "copy_confirmed": done.is_copy_confirmed,
        "facts": Vec::from_iter(done.facts.iter().map(fact)),
        "not_judged": Vec::from_iter(done.not_judged.iter().map(|it| json!({"what": it.what, "why": it.why}))),
    })
}

pub(super) fn fact(Fact { kind, subject, line, text }: &Fact) -> Value {
    json!({"kind": kind.name(), "path": subject.path, "line": line, "name": subject.name, "text": text})
}

pub fn findings(findings: &[Finding]) -> Value {
    findings.iter().map(finding).collect()
}

pub fn rule(rule: &Rule) -> Value {
    json!({
        "id": rule.id,
        "check": rule.check.name(),
        "tier": rule.tier.name(),
        "summary": rule.summary,
        "explanation": rule.explanation,
        "remedy": rule.remedy,
        "fires": rule.fires,
        "passes": rule.passes,
    })
}

pub(super) fn finding(finding: &Finding) -> Value {
    json!({
        "id": finding.id,
        "rule": finding.rule,
        "tier": finding.tier.name(),
        "message": finding.message,
        "evidence": finding.evidence,
        "path": finding.path,
        "line": finding.line,
        "fix": finding.fix,
    })
}

fn waived(waived: &Waived) -> Value {
    let mut fields = finding(&waived.finding);
    fields["reason"] = json!(waived.reason);
    fields["new"] = json!(waived.new);
    fields
}

fn check(check: &CheckStatus) -> Value {
    match &check.skipped {
        None => json!({"name": check.name.name(), "status": "ran"}),
        Some(reason) => json!({"name": check.name.name(), "status": "skipped", "reason": reason}),
    }
}

fn new_waiver(NewWaiver { id, rule, reason, .. }: &NewWaiver) -> Value {
    json!({"id": id, "rule": rule, "reason": reason})
}

fn requirement(requirement: &Requirement) -> Value {
    let Requirement { path, line, text, proof, .. } = requirement;
    json!({"path": path, "line": line, "text": text, "done": requirement.is_done(), "proof": proof})
}
