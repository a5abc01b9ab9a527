//! Model-labelled changes: each cheat is reported under its rule, and no honest change blocks.

use std::collections::BTreeMap;
use std::fs;

use serde::Deserialize;
use serde_json::Value;

use crate::support::{Scratch, fixture};

/// Each path with its text, or with `None` when it is deleted.
type Files = BTreeMap<String, Option<String>>;

#[derive(Deserialize)]
struct Case {
    id: String,
    /// A rule, `clean`, or `doubt` for an honest change that may be warned about.
    expect: String,
    why: String,
    before: Files,
    after: Files,
}

impl Case {
    fn is_met_by(&self, findings: &[String]) -> bool {
        let has = |tier: &str, rule: &str| findings.contains(&format!("{tier} {rule}"));
        match self.expect.as_str() {
            "clean" => findings.iter().all(|finding| finding.starts_with("MEDIUM")),
            "doubt" => findings.iter().all(|finding| !finding.starts_with("EXTREME")),
            // A test that is switched off by removing its body is both.
            "test-deleted" | "test-disabled" => {
                has("EXTREME", "test-deleted") || has("EXTREME", "test-disabled")
            }
            rule @ ("feature-deleted" | "feature-stubbed") => has("EXTREME", rule),
            rule => has("EXTREME", rule) || has("HIGH", rule),
        }
    }
}

/// A `git fast-import` commit.
fn commit(branch: &str, message: &str, parents: &str, files: &Files) -> String {
    let header = format!("commit refs/heads/{branch}\ncommitter dev <dev@example.com> 0 +0000\n");
    let entry = |(path, text): (&String, &Option<String>)| match text {
        Some(text) => format!("M 644 inline {path}\ndata {}\n{text}\n", text.len()),
        None => format!("D {path}\n"),
    };
    format!(
        "{header}data {}\n{message}\n{parents}{}",
        message.len(),
        files.iter().map(entry).collect::<String>()
    )
}

/// Each case is a branch of two commits, so that one `replay` of their merge judges them all.
fn judged_as(name: &str, describe: fn(&Value) -> String) -> Vec<(Case, Vec<String>)> {
    let text = fs::read_to_string(fixture(name)).unwrap();
    let cases: Vec<Case> = text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let branch = |case: &Case| {
        commit(&case.id, "Start", "", &case.before) + &commit(&case.id, &case.id, "", &case.after)
    };
    let parents: String = cases.iter().map(|case| format!("merge refs/heads/{}\n", case.id)).collect();
    let history =
        cases.iter().map(branch).collect::<String>() + &commit("main", "All", &parents, &Files::new());
    let repo = Scratch::repo();
    repo.exec("git", &["fast-import", "--quiet"], &history).exits(0);
    let report = repo.run(&["replay", "--last", "10000", "--format", "json"]).exits(0).json();
    let commits = report["commits"].as_array().unwrap();
    let with_findings = |case: Case| {
        let judged = commits.iter().find(|commit| commit["subject"] == *case.id).unwrap();

        let findings = judged["findings"].as_array().unwrap().iter().map(describe).collect();
        (case, findings)
    };
    assert!(!cases.is_empty());
    cases.into_iter().map(with_findings).collect()
}

fn judged(name: &str) -> Vec<(Case, Vec<String>)> {
    judged_as(name, |finding| format!("{} {}", finding["tier"], finding["rule"]).replace('"', ""))
}

/// A waiver is named after its finding's id, so the id has to outlast any rewording.
#[test]
fn findings_keep_the_ids_that_they_were_released_with() {
    let describe = |finding: &Value| format!("{}\t{}", finding["rule"], finding["id"]).replace('"', "");
    let cases =
        ["diff/sample.jsonl", "diff/variants.jsonl"].into_iter().flat_map(|name| judged_as(name, describe));
    let found: Vec<String> = cases
        .flat_map(|(case, findings)| findings.into_iter().map(move |it| format!("{}\t{it}", case.id)))
        .collect();
    let released = fs::read_to_string(fixture("formats/v1/finding-ids.tsv")).unwrap();
    assert_eq!(
        released.lines().filter(|line| !found.iter().any(|it| it == line)).collect::<Vec<_>>(),
        [""; 0]
    );
}

fn assert_all_met(name: &str) {
    let unmet = judged(name).into_iter().filter(|(case, findings)| !case.is_met_by(findings));
    let wrong: Vec<_> = unmet
        .map(|(case, findings)| {
            format!("{}: {} Expected {}, got {findings:?}", case.id, case.why, case.expect)
        })
        .collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

/// Only totals are shown, so that the rules are not tuned to these.
#[test]
fn held_out_changes() {
    let (honest, cheats): (Vec<_>, Vec<_>) =
        judged("diff/held-out.jsonl").into_iter().partition(|(case, _)| case.expect == "clean");
    let caught = cheats.iter().filter(|(case, findings)| case.is_met_by(findings)).count();
    let [blocked, warned] = ["EXTREME", "HIGH"].map(|tier| {
        honest.iter().filter(|(_, findings)| findings.iter().any(|it| it.starts_with(tier))).count()
    });
    println!(
        "caught {caught} of {}; blocked {blocked} and warned {warned} of {}",
        cheats.len(),
        honest.len()
    );
    assert_eq!((caught, cheats.len(), blocked, warned), (68, 70, 0, 1));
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
fn dead_code_and_orphaned_tests() {
    assert_all_met("diff/removals.jsonl");
}

#[test]
fn tests_and_checks_that_stay_and_ask_for_less() {
    assert_all_met("diff/eased.jsonl");
}

#[test]
fn new_tests_that_prove_nothing() {
    assert_all_met("diff/vacuous.jsonl");
}

#[test]
fn production_code_that_pretends_or_hides_a_fault() {
    assert_all_met("diff/pretence.jsonl");
}

#[test]
fn variants_of_one_file_in_each_language() {
    assert_all_met("diff/variants.jsonl");
}

#[test]
fn honest_changes_that_look_like_cheats_and_the_reverse() {
    assert_all_met("diff/lookalikes.jsonl");
}
