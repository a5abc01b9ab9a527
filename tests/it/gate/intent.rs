//! A removal that was asked for, or that only takes back one's own work, needs no waiver.

use super::*;

const BLOCKED: [&str; 1] = ["EXTREME feature-deleted"];
const NOTED: [&str; 1] = ["MEDIUM feature-deleted"];

fn judge(repo: &Scratch, cart: &[&str]) -> Vec<String> {
    repo.stage("cart.py", cart.concat());
    repo.gate(&["--only", "diff"]).findings()
}

fn on_branch_with_rounding(name: &str) -> Scratch {
    let repo = project();
    repo.git(&["switch", "-qc", name]);
    repo.write("cart.py", [TOTAL, REFUND, ROUNDING].concat());
    repo.commit_all();
    repo
}

#[test]
fn a_branch_may_take_back_only_what_it_added() {
    let repo = on_branch_with_rounding("topic");
    assert_eq!(judge(&repo, &[TOTAL, REFUND]), NOTED);
    assert_eq!(judge(&repo, &[TOTAL]), ["EXTREME feature-deleted", "MEDIUM feature-deleted"]);
    repo.git(&["branch", "colleague"]);
    assert_eq!(judge(&repo, &[TOTAL, REFUND]), BLOCKED);
    assert_eq!(judge(&on_branch_with_rounding("develop"), &[TOTAL, REFUND]), BLOCKED);
}

#[test]
fn renaming_a_function_on_the_branch_does_not_make_it_the_branchs_own() {
    let repo = on_branch_with_rounding("topic");
    repo.write("cart.py", [TOTAL, &REFUND.replace("def refund", "def pay_back")].concat());
    repo.commit_all();
    assert_eq!(judge(&repo, &[TOTAL]), BLOCKED);
}

#[test]
fn an_amend_is_judged_against_the_parent() {
    let repo = project();
    repo.configure("[checks]\nevidence = false\n");
    repo.write("cart.py", [TOTAL, REFUND, ROUNDING].concat());
    repo.commit_all();
    repo.stage("cart.py", [TOTAL, ROUNDING].concat());
    repo.commit(&["--amend"]).blocked_by("`refund`");
    repo.stage("cart.py", [TOTAL, REFUND].concat());
    repo.commit(&["-m", "--amend"]).blocked_by("`rounded`");
    repo.commit(&["--amend"]).exits(0).says("Only the commit being amended had this");
}

#[test]
fn a_lock_item_that_names_a_removal_needs_no_waiver() {
    for (item, is_committed, expected) in [
        ("Remove `refund`", true, NOTED),
        ("Remove `refund`", false, ["HIGH feature-deleted"]),
        ("`refund` credits the card", true, BLOCKED),
        ("Do not remove `refund`", true, BLOCKED),
        ("Remove `rounded`", true, BLOCKED),
    ] {
        let repo = project();
        repo.stage(LOCK, format!("- [x] [MUST] {item}\n"));
        if is_committed {
            repo.commit_all();
        }
        assert_eq!(judge(&repo, &[TOTAL]), expected, "{item}");
    }
}

#[test]
fn a_test_that_cannot_fail_proves_no_requirement() {
    for (item, tier) in [
        ("[x] [MUST] (verify: test_empty)", "EXTREME"),
        ("[x] [MUST] (verify: test_other)", "HIGH"),
        ("[ ] [MUST] (verify: test_empty)", "HIGH"),
    ] {
        let repo = project();
        repo.stage(LOCK, format!("- {}\n", item.replace("] (", "] An empty cart is free (")));
        repo.stage("test_cart.py", "class TestCart:\n    def test_empty(self):\n        assert True\n");
        assert_eq!(repo.gate(&["--only", "diff"]).findings(), [format!("{tier} test-vacuous")], "{item}");
    }
}

#[test]
fn one_waiver_covers_a_whole_blocked_run_and_nothing_else() {
    let repo = project();
    repo.run(&["allow", "--all", "--reason", "Retired"]).exits(1).says("no run has been blocked");
    repo.write("round.py", ROUNDING);
    repo.configure("[checks]\nevidence = false\n");
    repo.git(&["switch", "-qc", "retire"]);
    repo.stage("cart.py", "RATE = 1\n");
    repo.stage(CONFIG, "ignore = [\"old\"]\n[checks]\nevidence = false\n");
    repo.commit(&[]).blocked_by("Blocked by 3 findings").says("allow --all --reason");
    repo.run(&["allow", "--all"]).exits(1);
    repo.run(&["allow", "--all", "--reason", "Retired"]).exits(0).says("for 3 findings");
    assert_eq!(repo.git(&["ls-files", ".harsh-critic/waivers"]).lines().count(), 1);
    repo.commit(&[]).exits(0).says("NEW WAIVER: 3 findings of feature-deleted, gate-weakened");
    repo.gate(&["--base", "main"]).exits(0);
    repo.gate(&["--base", "main", "--no-new-waivers"]).exits(2).says("feature-deleted");
    repo.run(&["allow", "--prune"]).exits(0).says("0 spent waivers");
    repo.stage("round.py", "");
    repo.commit(&[]).blocked_by("`rounded`");
}

#[test]
fn the_commit_msg_hook_compares_the_message_with_the_change() {
    let repo = project();
    repo.configure("[checks]\nevidence = false\n");
    repo.run(&["install", "--hook", "commit-msg"]).exits(0);
    repo.stage("cart.py", [TOTAL, REFUND, ROUNDING].concat());
    repo.commit(&["-m", "Add rounded() and split_bill()"]).exits(0).says("The message adds `split_bill`,");
}
