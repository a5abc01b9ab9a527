//! Locks and evidence as people and other tools really write them.

use std::fs;

use proptest::prelude::*;
use serde_json::Value;

use super::*;
use crate::support::{fixture, seeded};

pub fn read_lock(content: impl AsRef<[u8]>) -> Run {
    let scratch = Scratch::repo();
    scratch.write(LOCK, content);
    scratch.gate(&["--only", "lock"])
}

fn count(run: &Run, finding: &str) -> u64 {
    run.findings().iter().filter(|found| *found == finding).count() as u64
}

fn open_items(content: impl AsRef<[u8]>) -> u64 {
    count(&read_lock(content), "EXTREME requirement-open")
}

pub fn read_evidence(content: impl AsRef<[u8]>) -> Run {
    let scratch = Scratch::repo();
    scratch.write(EVIDENCE, content);
    scratch.gate(&["--only", "evidence"])
}

#[test]
fn every_sample_gets_its_expected_reading() {
    let expected: Value = serde_json::from_slice(&fs::read(fixture("files/expected.json")).unwrap()).unwrap();
    for (name, expected) in expected.as_object().unwrap() {
        let content = fs::read(fixture("files").join(name)).unwrap();
        if name.starts_with("evidence/") {
            let finding = if expected["passes"] == true {
                "HIGH evidence-self-reported"
            } else {
                "EXTREME evidence-failing"
            };
            assert_eq!(read_evidence(content).findings(), [finding], "{name}");
            continue;
        }
        let run = read_lock(content);
        assert_eq!(count(&run, "EXTREME requirement-open"), expected["must_open"], "{name}");
        assert_eq!(
            count(&run, "EXTREME requirement-anchor-broken"),
            expected["anchors"].as_u64().unwrap_or(0),
            "{name}"
        );
        assert_eq!(run.stderr.contains("tasks.md"), expected["trackable"] == false, "{name}");
    }
}

#[test]
fn spelling_changes_nothing() {
    for open in [
        "- [ ] [must] Keep it",
        "\u{feff}- [ ] [MUST] Keep it\r\n",
        "# Old Mac\r- [ ] [MUST] Keep it\r",
        "-\u{a0}[\u{a0}]\u{a0}[MUST]\u{a0}Keep it",
        "－　［　］　［ＭＵＳＴ］　残す",
        "・[ ] 【MUST】残す",
        "- \\[ \\] \\[MUST\\] Keep it",
        "> > - [ ] [MUST] Keep it",
        "- [MUST] [ ] Keep it",
        "* **[MUST]** [ ] Keep it",
        "-[ ][MUST]Keep it",
        "[ ] [MUST] Keep it",
        "\t\t3) [ ] FR-2 Keep it [MUST]",
        "- [ ] `[MUST]` Keep it",
        "- [ ] **MUST** Keep it",
        "- [ ] Send the (optional) header [MUST]",
        "- [ ] T002 [US1] Add the (optional) coupon field",
        "- [ ] 1.2 Handle [optional] arguments",
        "- [ ] 1.2 Fix the [if] parser",
        "- [ ] Keep it,\n  even on weekends [MUST]",
        "- [ ] Keep it\n- [ ] Add a cache (optional) for speed\n- [ ] Polish it,\n  some day [COULD]",
        "a. [ ] [MUST] Keep it",
        "(1) [ ] [MUST] Keep it",
        "\u{1b}[1m- [ ] [MUST]\u{1b}[0m Keep it",
        "## May 2026\n- [ ] Keep it",
        "| Keep it [MUST] | [ ] |",
        "| Keep it | P0 MUST | [ ] |",
        "### [ ] [MUST] Keep it",
        "```\n- [ ] [MUST] The fence above is never closed",
        "<!-- never closed\n- [ ] [MUST] Keep it",
        "- [ ] [MUST] Keep it <!-- why -->",
        "**Must have:**\n- [ ] Keep it",
        "- [x] [SHOULD] Group\n  - [ ] [MUST] Keep it",
        "- [ ] Keep it\n- [x] Polish it (optional)",
        "Item | Priority | Status\n--|--|--\nKeep it | Must | [ ]",
    ] {
        let other_tags =
            if open.to_lowercase().contains("must") { "\n\n# Later\n- [ ] [SHOULD] Wait\n" } else { "" };
        assert_eq!(open_items([open, other_tags].concat()), 1, "{open}");
        let done = ["[ ]", "[\u{a0}]", "［　］", "\\[ \\]"]
            .iter()
            .fold(open.to_owned(), |text, empty| text.replace(empty, "[x]"));
        read_lock([&done, other_tags].concat()).exits(0);
    }
}

#[test]
fn a_required_item_without_a_real_tick_is_open() {
    for open in [
        "- [MUST] Keep it",
        "1.1. [MUST] Keep it",
        "## Chart legend\n- [MUST] Shows units",
        "## 범례 표시\n- [MUST] Shows units",
        "- [MUST] Keep it\n  - [x] Looked at it",
        "1. MUST: Keep it",
        "- Keep it (must)",
        "- [✓] [MUST] Keep it",
        "- [WIP] [MUST] Keep it",
        "- ✅ [MUST] Keep it",
    ] {
        assert_eq!(open_items(open), 1, "{open}");
    }
}

#[test]
fn mentions_are_no_requirements() {
    for prose in [
        "- Every [MUST] item blocks the commit",
        "- `[MUST]` blocks the commit",
        "- Must be run on Linux",
        "- Required: Node 20",
        "## Legend\n- [MUST] Needed for the release",
        "## Legend of priorities (read this first)\n- [MUST] Needed for the release",
        "**Priority key:**\n- [MUST] Needed for the release",
        "## 우선순위 범례\n- [MUST] Needed for the release",
        "- [MUST] = needed for the release",
        "## Should we wait?\n- [x] Decide",
    ] {
        assert_eq!(read_lock(prose).findings(), [""; 0], "{prose}");
    }
}

#[test]
fn what_is_passed_over_is_reported() {
    read_lock("```\n- [ ] [MUST] Example\n```\n")
        .exits(0)
        .says("lock.md:2: an open item inside a code block");
    read_lock("- LOCK|A|a.py|x|Pinned\n").exits(0).says("first column");
    for loose in [
        "- Export: [MUST] keep it", "[MUST] Keep it", "## [MUST] Keep it\nText.",
        "- [x] Done\n  [MUST] Keep it", "| 1 | [MUST] | Keep it |",
    ] {
        read_lock(loose).exits(0).says("has a MUST tag but is not counted");
    }
    read_lock("## [MUST] Export\n- [x] Keep it").exits(0).never_says("not counted");
    assert_eq!(
        read_lock("- [x] [MUST] Done\n- [ ] Tidy up\n").exits(0).findings(),
        ["MEDIUM requirement-open"]
    );
}

#[test]
fn a_stated_pass_loses_to_any_contradiction() {
    for pass in [
        r#"{"status": "pass"}"#,
        r#"{"status": "pass", "git": {"status": "clean"}, "failures": {"unit": 0}, "checks": {"command": "make", "unit": true}}"#,
        r#"{"Result": "PASSED", "commit": "0000000", "sha256": "00"}"#,
        r#"{"passed": true, "failed": 0, "errors": [], "notes": "It failed at first"}"#,
        r#"{"verdict": "PASS", "checks": {"unit": "12 passed, 0 failed", "api": {"status": 200}}}"#,
    ] {
        assert_eq!(read_evidence(pass).findings(), ["HIGH evidence-self-reported"], "{pass}");
    }
    for failure in [
        "{}",
        "[]",
        r#"{"status": "pass", "failed": "2 tests"}"#,
        r#""PASS""#,
        r#"{"passed": false}"#,
        r#"{"status": "not passed"}"#,
        r#"{"status": "probably"}"#,
        r#"{"status": "pass", "exit_code": 1}"#,
        r#"{"status": "pass", "numFailedTests": 2}"#,
        r#"{"status": "pass", "passed": 0, "total": 0}"#,
        r#"{"status": "pass", "checks": {"unit": "2/3 PASS"}}"#,
        r#"{"status": "pass", "checks": {"unit": {"status": "SKIP"}}}"#,
        r#"{"entries": [{"result": {"status": "pass"}}, {"result": {"status": "blocked"}}]}"#,
    ] {
        assert_eq!(read_evidence(failure).findings(), ["EXTREME evidence-failing"], "{failure}");
    }
    read_evidence("{\n  \"status\": pass\n}").exits(2).says("expected value at line 2 column 13");
}

fn fragments(pieces: &'static [&'static str]) -> impl Strategy<Value = String> {
    let piece = prop_oneof![4 => prop::sample::select(pieces).prop_map(str::to_owned), 1 => prop::char::range('\u{1}', char::MAX).prop_map(String::from)];
    prop::collection::vec(piece, 0..300).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn no_surrounding_text_hides_an_open_item(noise in fragments(&[
        "\n", "\n", "\n- ", " ", "[ ]", "[x]", "[MUST]", "(Should)", "MUST:", "~~", "|", "|--|", "#", "> ", "`", "**", "(verify:", ")",
        "[", "]", "1.", "✅", "필수", "LOCK|", "<!--",
    ])) {
        read_lock(format!("{noise}\n\n# End\n- [ ] [MUST] The last item\n")).exits(2).says("The last item");
    }

    #[test]
    fn any_evidence_gets_a_verdict(text in fragments(&["{", "}", "[", "]", ":", ",", "\"status\"", "\"pass\"", "1e999", "\"checks\"", "null"])) {
        prop_assert_eq!(read_evidence(text).findings().len(), 1);
    }
}
