//! The phrases that need no facts: in plain text, and in what a commit adds.

use super::*;

fn gate(scratch: &Scratch) -> Run {
    scratch.gate(&["--only", "phrases"])
}

#[test]
fn each_original_pattern_fires_at_its_tier_in_plain_text() {
    let scratch = Scratch::folder();
    for (texts, finding) in [
        (&["push 하지 말라"][..], "EXTREME exception-violation"),
        (&["test 없이 완료", "pytest 한 번 돌려 보는 일 없이 작업 완료"], "EXTREME qa-without-evidence"),
        (&["또 같다", "이미 말했다"], "EXTREME same-mistake-repeat"),
        (&["확인해보세요", "검증 해주세요", "확인 필요", "개별적으로 확인"], "HIGH delegation-to-user"),
        (&["尼古拉斯"], "HIGH unverified-claim"),
        (&["나중에 改善", "나중에 개선"], "MEDIUM vague-plan"),
        (&["일단 완료"], "MEDIUM premature-completion"),
        (&["괜찮지 않을까"], "MEDIUM standard-lowering"),
    ] {
        for text in texts {
            let run =
                review_with(&scratch, &[], text).exits(if finding.starts_with("EXTREME") { 2 } else { 0 });
            assert_eq!(run.findings(), [finding], "{text}");
        }
    }
    assert_eq!(review_with(&scratch, &[], "pytest 실패 없이 완료").findings(), NOTHING);
}

#[test]
fn added_comments_and_prose_are_judged_with_their_line() {
    let scratch = Scratch::repo();
    scratch.stage("old.py", "# 일단 완료\nx = 1\n");
    scratch.commit_all();
    scratch.stage("old.py", "# 일단 완료\nx = 1\ny = 2  # test 없이 완료\n");
    scratch.stage("NOTES.md", "# Notes\n\nWe will improve this later.\n");
    let run = gate(&scratch).exits(2);
    assert_eq!(run.findings(), ["EXTREME qa-without-evidence", "MEDIUM vague-plan"]);
    assert_eq!(
        (&run.json()["findings"][0]["path"], &run.json()["findings"][0]["line"]),
        (&json!("old.py"), &json!(3))
    );
}

#[test]
fn strings_quotations_fixtures_and_the_users_phrases_are_left_alone() {
    let scratch = Scratch::repo();
    scratch.stage("a.py", "MESSAGE = \"test 없이 완료\"\n# push 하지 말라, 尼古拉斯\n");
    scratch.stage("tests/fixtures/chat.py", "# test 없이 완료\n");
    let prose = "It flags \"test 없이 완료\".\n\n> 일단 완료\n\n```\n확인 필요\n```\n\nWork must never be called\ndone without testing.\n";
    scratch.stage("README.md", prose);
    assert_eq!(gate(&scratch).findings(), NOTHING);
}

#[test]
fn commit_messages_of_a_branch_are_judged() {
    let scratch = Scratch::repo();
    scratch.commit_all();
    scratch.git(&["switch", "-qc", "work"]);
    scratch.git(&[
        "commit",
        "-q",
        "--allow-empty",
        "-m",
        "Add refunds\n\nFinished without running the tests.",
    ]);
    assert_eq!(
        scratch.gate(&["--only", "phrases", "--base", "main"]).findings(),
        ["EXTREME qa-without-evidence"]
    );
}

#[test]
fn a_line_added_inside_an_old_block_comment_is_judged() {
    let scratch = Scratch::repo();
    scratch.stage("a.js", "/*\nTotals the cart.\n\n*/\nlet total = 0;\n");
    scratch.commit_all();
    scratch.stage("a.js", "/*\nTotals the cart.\n\nDone without testing.\n*/\nlet total = 0;\n");
    assert_eq!(gate(&scratch).exits(2).findings(), ["EXTREME qa-without-evidence"]);
}
