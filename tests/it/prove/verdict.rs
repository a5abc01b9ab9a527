//! The gate reads what `prove` saw, and runs nothing.

use super::*;
use crate::gate::LOCK;

fn gate(scratch: &Scratch, args: &[&str]) -> Run {
    scratch.git(&["add", "-A"]);
    scratch.gate(args)
}

#[test]
fn the_result_is_bound_to_the_base_and_the_content() {
    let scratch = shop();
    scratch.git(&["switch", "-qc", "work"]);
    scratch.write("other.sh", "true\n");
    scratch.commit_all();
    lower_limit(&scratch, "huge|fee 90|0");
    scratch.run(&["status"]).exits(0).says("`harsh-critic prove` has not run");
    prove(&scratch, &[]).exits(0);
    let (before, only) = (runs(&scratch), ["--only", "prove"]);
    scratch.write("README.md", "Free from 40.\n");
    assert_eq!(gate(&scratch, &only).exits(0).findings(), ["HIGH test-proves-nothing"]);
    scratch.run(&["status"]).exits(0).says("test-proves-nothing").says("`prove` ran on this content");
    scratch.commit_all();
    assert_eq!(scratch.gate(&["--only", "prove", "--base", "main"]).findings().len(), 1);
    assert!(scratch.gate(&["--only", "prove", "--base", "HEAD~1"]).findings().is_empty());
    scratch.write("shop.sh", library(41));
    assert!(gate(&scratch, &only).findings().is_empty());
    assert_eq!(runs(&scratch), before);
}

#[test]
fn the_commit_message_is_held_against_what_was_seen_before_it_was_written() {
    let scratch = shop();
    rewrite_expectation(&scratch);
    assert!(prove(&scratch, &[]).exits(0).findings().is_empty());
    scratch.git(&["add", "-A"]);
    scratch.write("../message", "Simplify the fee\n");
    scratch.run(&["commit_msg", "../message"]).exits(0).says("expectation-rewritten");
}

#[test]
fn a_required_proof_needs_a_test_that_was_seen_to_fail() {
    let scratch = shop_with("[lock]\nrequire_proof = true\n");
    lower_limit(&scratch, "medium|fee 45|0\nhuge|fee 90|0");
    scratch.run(&["qa"]).exits(0);
    let tick = |clause: &str| {
        scratch.write(LOCK, format!("- [x] [MUST] Shipping is free from 40 {clause}\n"));
        gate(&scratch, &[])
    };
    tick("(verify: medium)").exits(2).says("requirement-unproven").says("`prove` has not run");
    scratch.write(
        "../forged.sh",
        "if grep -q 40 shop.sh; then echo ok 1 - medium; else echo not ok 1 - medium; fi; echo 1..1",
    );
    prove(&scratch, &["--", "sh", scratch.beside("forged.sh").to_str().unwrap()]).exits(0);
    tick("(verify: medium)").exits(2).says("neither configured nor a known test runner");
    prove(&scratch, &[]).exits(0);
    tick("(verify: huge)").exits(2).says("never seen to fail");
    tick("").exits(2).says("names no test");
    tick("(verify: medium)").exits(0);

    scratch.commit_all();
    scratch.write("README.md", "A finished item asks for nothing more.\n");
    gate(&scratch, &[]).exits(0);
    scratch.write(CONFIG, COMMAND);
    gate(&scratch, &[]).exits(2).says("turns off `lock.require_proof`");
}
