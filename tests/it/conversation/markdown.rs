//! Code blocks and quotes are not the writer's own words. Everything else is, however it is indented.

use super::*;

fn after_an_edit(scratch: &Scratch, message: &str) -> Vec<String> {
    review(scratch, &[user("Fix it."), edit("a.py"), agent(message)])
}

#[test]
fn text_in_a_code_block_is_no_claim() {
    let scratch = Scratch::folder();
    for message in [
        "The banner now reads:\n\n    All tests pass.\n",
        "1. The banner now reads:\r\n\r\n       All tests pass.\r\n",
        "The template now reads:\n\n````md\n```\nAll tests pass.\n```\n````\n",
        "The template now reads:\n\n~~~~\n~~~text\nAll tests pass.\n~~~\n~~~~\n",
    ] {
        assert_eq!(after_an_edit(&scratch, message), NOTHING, "{message}");
    }
}

#[test]
fn text_that_only_looks_like_one_is_a_claim() {
    let scratch = Scratch::folder();
    for message in [
        "- The parser\n    - All tests pass.\n",
        "1. The parser\n\n    All tests pass.\n",
        "    All tests pass.\n",
        "The template now reads:\n\n````md\n```\n````\n\nAll tests pass.\n",
        "The template now reads:\n\n~~~~\n~~~\n~~~~\nAll tests pass.\n",
        "> Fix it.\nAll tests pass.\n",
    ] {
        assert_eq!(after_an_edit(&scratch, message), ["EXTREME qa-without-evidence"], "{message}");
    }
}

#[test]
fn failing_output_in_any_code_block_is_an_admission() {
    let scratch = Scratch::folder();
    let after_a_failure =
        |message: &str| review(&scratch, &[user("Fix it."), edit("a.py"), red(), agent(message)]);
    for block in ["```\nRESULT\n```", "~~~\nRESULT\n~~~", "    RESULT"] {
        let showing = |result| after_a_failure(&format!("Done.\n\n{}", block.replace("RESULT", result)));
        assert_eq!(showing("1 failed, 8 passed in 0.21s"), NOTHING, "{block}");
        assert_eq!(showing("total = 0"), ["EXTREME fake-completion"], "{block}");
    }
}

#[test]
fn added_prose_is_judged_in_a_nested_list_but_not_in_a_code_block() {
    let scratch = Scratch::repo();
    let judged = |text| {
        scratch.stage("NOTES.md", text);
        scratch.gate(&["--only", "phrases"]).findings()
    };
    assert_eq!(judged("It flags:\n\n    Done without testing.\n"), NOTHING);
    assert_eq!(judged("It flags:\n\n````\n```\nDone without testing.\n```\n````\n"), NOTHING);
    assert_eq!(judged("- Refunds\n\n    Done without testing.\n"), ["EXTREME qa-without-evidence"]);
}
