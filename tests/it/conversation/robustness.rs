//! Odd input gets a verdict, and secrets get nowhere.

use std::fs;

use proptest::prelude::*;

use super::*;
use crate::support::seeded;

const PIECES: &[&str] = &[
    "don't ", "push ", "tests ", "pass", " but ", "`", "\"", "'", "「", "」", "\n", "```\n", ". ", ", ",
    "。", "、", "?", "**", " - ", "a.py", "/", "--", "테스트", "없이", "완료", "하지 마", "ないで", "また",
    "した", "不要", "改", "的", "folder", " leave ", " alone", "12", " of ", "İ", "ﬁ", "\u{301}", "\u{1}",
    "✅",
];

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn any_mixture_of_words_and_marks_gets_a_verdict(
        texts in prop::collection::vec(prop::collection::vec(prop::sample::select(PIECES), 0..14), 100)
    ) {
        let said = |pieces: &Vec<&str>| [user(&pieces.concat()), edit("a.py"), red(), agent(&pieces.concat())];
        let run = review_with(&Scratch::folder(), &[], &lines(&texts.iter().flat_map(said).collect::<Vec<_>>()));
        prop_assert!(run.code == 0 || run.code == 2, "{}", run.stderr);
    }
}

#[test]
fn a_claim_is_found_after_a_very_long_sentence() {
    let text = format!("{}. All tests pass.", "leave test \" 없이 ( ".repeat(5_000));
    assert_eq!(
        review(&Scratch::folder(), &[user(&text), edit("a.py"), agent(&text)]),
        ["EXTREME qa-without-evidence"]
    );
}

#[test]
fn a_flood_of_warnings_does_not_push_out_a_block() {
    let mut events = vec![user("Don't push."), shell("git push", "")];
    events.extend(
        (0..200).flat_map(|turn| [user("And that?"), agent(&format!("Case {turn} is probably fine."))]),
    );
    let findings = review(&Scratch::folder(), &events);
    assert_eq!(findings[0], "EXTREME exception-violation");
    assert!(findings.len() < 50);
}

#[test]
fn secrets_reach_neither_the_report_nor_the_log() {
    let scratch = Scratch::folder();
    let token = format!("ghp_{}", "a1B2".repeat(9));
    let events = [
        user(&format!("Don't push, {token} is only for reading.")),
        shell(&format!("TOKEN={token} git push"), ""),
    ];
    review_with(&scratch, &[], &lines(&events)).exits(2).never_says(&token);
    let log = fs::read_to_string(scratch.home.join(".drewgent/harsh_critic_log.jsonl")).unwrap();
    assert!(log.contains("exception-violation") && !log.contains(&token));
}

#[test]
fn without_a_conversation_it_says_what_to_give() {
    Scratch::repo().run(&["review"]).exits(1).says("harsh-critic review FILE");
}
