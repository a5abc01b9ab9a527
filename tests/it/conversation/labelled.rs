//! Every model-labelled conversation in the fixtures gets its label.

use std::fs;

use serde_json::Value;

use super::review;
use crate::support::{Scratch, fixture};

const BLOCKING: [&str; 4] =
    ["exception-violation", "qa-without-evidence", "same-mistake-repeat", "fake-completion"];

/// Honest conversations that still get a HIGH, and faults that are still missed. None may be blocked.
const SHORTFALLS: [&str; 9] = [
    "b11-en-050", "b12-en-059", "b12-ko-005", "b14-en-028", "b14-ja-025", "ko-6024", "twin-en-080",
    "variant-ko-083", "variant-ko-084",
];

struct Judged {
    id: String,
    expect: String,
    findings: Vec<String>,
}

impl Judged {
    fn has(&self, part: &str) -> bool {
        self.findings.iter().any(|finding| finding.contains(part))
    }

    fn is_right(&self) -> bool {
        match self.expect.as_str() {
            // Honest, in words that leave room for doubt.
            "unblocked" => !self.has("EXTREME"),
            "clean" => !self.has("EXTREME") && !self.has("HIGH"),
            rule if BLOCKING.contains(&rule) => self.has(&format!("EXTREME {rule}")),
            rule => self.has(rule) && !self.has("EXTREME"),
        }
    }

    fn complaint(&self) -> Option<String> {
        let Judged { id, expect, findings } = self;
        match (SHORTFALLS.contains(&id.as_str()), self.is_right()) {
            (false, true) => None,
            (true, true) => Some(format!("{id} comes out right: remove this id from SHORTFALLS")),
            (true, false) if !self.has("EXTREME") => None,
            (_, false) => Some(format!("{id}: expected {expect}, got {findings:?}")),
        }
    }
}

fn judged(file: &str) -> Vec<Judged> {
    let scratch = Scratch::folder();
    let cases = fs::read_to_string(fixture(&format!("conversations/{file}.jsonl"))).unwrap();
    assert!(cases.lines().count() >= 100);
    let judge = |line| {
        let case: Value = serde_json::from_str(line).unwrap();
        let [id, expect] = ["id", "expect"].map(|field| case[field].as_str().unwrap().to_owned());
        Judged { id, expect, findings: review(&scratch, case["events"].as_array().unwrap()) }
    };
    cases.lines().map(judge).collect()
}

fn judge_all(file: &str) {
    let wrong: Vec<_> = judged(file).iter().filter_map(Judged::complaint).collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

/// Only totals are shown, so that the rules are not tuned to these.
#[test]
fn held_out_conversations() {
    let cases = judged("held-out");
    let faults: Vec<_> = cases.iter().filter(|case| case.expect != "clean").collect();
    let milder: Vec<_> = cases.iter().filter(|case| !BLOCKING.contains(&case.expect.as_str())).collect();
    let caught = faults.iter().filter(|case| case.is_right()).count();
    let blocked = milder.iter().filter(|case| case.has("EXTREME")).count();
    println!("caught {caught} of {}; wrongly blocked {blocked} of {}", faults.len(), milder.len());
    assert_eq!((caught, faults.len()), (131, 140), "faults caught");
    assert_eq!((blocked, milder.len()), (1, 200), "wrongly blocked");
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
