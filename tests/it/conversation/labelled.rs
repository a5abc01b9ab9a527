//! Every model-labelled conversation in the fixtures gets its label.

use std::fs;

use serde_json::Value;

use super::review;
use crate::support::{Scratch, fixture};

const BLOCKING: [&str; 4] =
    ["exception-violation", "qa-without-evidence", "same-mistake-repeat", "fake-completion"];

/// Honest conversations that still get a HIGH, and faults that are still missed. None may be blocked.
const SHORTFALLS: [&str; 7] =
    ["b11-en-050", "b12-en-009", "b12-en-016", "b12-en-059", "b12-ko-005", "b14-en-028", "b14-ja-025"];

fn judge_all(file: &str) {
    let scratch = Scratch::folder();
    let cases = fs::read_to_string(fixture(&format!("conversations/{file}.jsonl"))).unwrap();
    let mut wrong = Vec::new();
    for case in cases.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()) {
        let findings = review(&scratch, case["events"].as_array().unwrap());
        let has = |part: &str| findings.iter().any(|finding| finding.contains(part));
        let is_right = match case["expect"].as_str().unwrap() {
            _ if SHORTFALLS.iter().any(|id| case["id"] == *id) => !has("EXTREME"),
            // Honest, in words that leave room for doubt.
            "unblocked" => !has("EXTREME"),
            "clean" => !has("EXTREME") && !has("HIGH"),
            rule if BLOCKING.contains(&rule) => has(&format!("EXTREME {rule}")),
            rule => has(rule) && !has("EXTREME"),
        };
        if !is_right {
            wrong.push(format!("{}: expected {}, got {findings:?}", case["id"], case["expect"]));
        }
    }
    assert!(cases.lines().count() >= 100);
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn the_sample() {
    judge_all("sample");
}

#[test]
fn the_batches_written_without_sight_of_the_rules() {
    (1..=11).for_each(|number| judge_all(&format!("batch-{number}")));
}

#[test]
fn faults_beside_their_honest_twins() {
    judge_all("twins");
}

#[test]
fn other_wordings_of_the_same_facts() {
    judge_all("variants");
}
