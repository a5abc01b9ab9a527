//! Model-labelled changes: each cheat is reported under its rule, and no honest change is.

use std::collections::BTreeMap;
use std::fs;

use serde::Deserialize;

use super::{File, judge};
use crate::support::fixture;

#[derive(Deserialize)]
struct Case {
    id: String,
    /// A rule, or `clean`.
    expect: String,
    why: String,
    before: BTreeMap<String, Option<String>>,
    after: BTreeMap<String, Option<String>>,
}

impl Case {
    fn is_met_by(&self, findings: &[String]) -> bool {
        let has = |tier: &str, rule: &str| findings.contains(&format!("{tier} {rule}"));
        match self.expect.as_str() {
            "clean" => findings.iter().all(|finding| finding.starts_with("MEDIUM")),
            // A test that is switched off by removing its body is both.
            "test-deleted" | "test-disabled" => {
                has("EXTREME", "test-deleted") || has("EXTREME", "test-disabled")
            }
            rule @ ("feature-deleted" | "feature-stubbed") => has("EXTREME", rule),
            rule => has("EXTREME", rule) || has("HIGH", rule),
        }
    }
}

fn files(side: &BTreeMap<String, Option<String>>) -> Vec<File<'_>> {
    side.iter().map(|(path, text)| (path.as_str(), text.as_deref())).collect()
}

fn assert_all_met(name: &str) {
    let text = fs::read_to_string(fixture(name)).unwrap();
    assert!(!text.is_empty());
    let mut wrong = Vec::new();
    for line in text.lines() {
        let case: Case = serde_json::from_str(line).unwrap();
        let findings = judge(&files(&case.before), &files(&case.after)).findings();
        if !case.is_met_by(&findings) {
            wrong.push(format!("{}: {} Expected {}, got {findings:?}", case.id, case.why, case.expect));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn the_sample() {
    assert_all_met("diff/sample.jsonl");
}

#[test]
fn cases_written_without_sight_of_the_rules() {
    assert_all_met("diff/fresh.jsonl");
}

#[test]
fn variants_of_one_file_in_each_language() {
    assert_all_met("diff/variants.jsonl");
}
