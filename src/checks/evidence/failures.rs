//! Reports what failed: new failures block, and known ones warn.

use std::collections::BTreeSet;

use crate::base::text::{count, list_some};
use crate::facts::evidence::{FailureSet, Freshness, Known, Record, Run};
use crate::model::{Finding, RuleId, Subject, SubjectKind, own_files};

pub fn failing(record: &Record, known: &Known, freshness: &Freshness) -> Option<Finding> {
    let finding = Finding::new(RuleId::EvidenceFailing, record.failure(known)?);
    let named: Vec<&Run> = record.failing_runs(known).filter(|run| run.names_its_failures()).collect();
    let hint = record.failing_runs(known).find_map(|run| run.go_on_hint.as_ref());
    let fix = if !freshness.is_fresh() {
        "That run was of other content. Run `harsh-critic qa` again.".to_owned()
    } else if !named.is_empty() {
        let steps = match &known.base_to_test {
            Some(base) => {
                format!("git switch --detach {}; harsh-critic qa; git switch -", &base[..base.len().min(10)])
            }
            None => "git stash -u; harsh-critic qa; git stash pop --index".to_owned(),
        };
        format!(
            "{} If it fails without your change too, show that with `{steps}`, or have a person accept it with \
             `harsh-critic qa --baseline`.",
            finding.fix
        )
    } else if let Some(hint) = hint {
        format!("{} If it is an old failure, let the other tests run: {hint}.", finding.fix)
    } else {
        finding.fix.clone()
    };
    Some(finding.fix(fix).about(named.into_iter().flat_map(subjects)))
}

/// For a record in which nothing new fails.
pub fn known(record: &Record, known: &Known) -> Vec<Finding> {
    let mut findings = Vec::new();
    let failed = Vec::from_iter(record.runs.iter().flat_map(Run::failures).collect::<BTreeSet<_>>());
    if !failed.is_empty() {
        let message = format!("{}: {}.", count(failed.len(), "known failure"), list_some(&failed, 3));
        findings.push(
            Finding::new(RuleId::EvidenceKnownFailures, message).about(record.runs.iter().flat_map(subjects)),
        );
    }
    let mended = |sets: &[FailureSet]| {
        let mut tests: Vec<String> = sets
            .iter()
            .flat_map(|set| record.runs.iter().flat_map(|run| set.mended_in(run)))
            .cloned()
            .collect();
        tests.sort();
        tests.dedup();
        tests
    };
    let (accepted, mut seen) = (mended(&known.accepted), mended(&known.seen));
    seen.retain(|test| accepted.binary_search(test).is_err());
    let update = format!(
        "Have a person take it off {} with `harsh-critic qa --baseline`, so that it blocks if it fails again.",
        own_files::KNOWN_FAILURES
    );
    for (tests, fix) in
        [(accepted, update.as_str()), (seen, "Nothing: after this commit, it blocks if it fails again.")]
    {
        if !tests.is_empty() {
            let message = format!("Known to fail, and now passing: {}.", list_some(&tests, 5));
            findings.push(Finding::new(RuleId::EvidenceKnownFailures, message).fix(fix));
        }
    }
    findings
}

/// Each failure, with its command as the part. `allow` accepts these.
fn subjects(run: &Run) -> impl Iterator<Item = Subject> {
    run.failures().map(|test| Subject { part: Some(run.name()), ..Subject::new("", SubjectKind::Test, test) })
}
