//! A suite that is red already: old failures warn, and new ones block.

use super::*;

const LIST: &str = ".harsh-critic/known-failures.toml";
const KNOWN: [&str; 1] = ["MEDIUM evidence-known-failures"];
const FAILS: [&str; 1] = ["EXTREME evidence-failing"];

fn red() -> Scratch {
    adopted(&[("adds", "ok"), ("ships", "ok"), ("exports", "no")], WHOLE)
}

fn seen_red() -> Scratch {
    let scratch = red();
    scratch.run(&["qa"]).exits(2).says("now known");
    scratch
}

#[test]
fn a_failure_seen_on_the_base_warns_and_a_new_one_blocks_by_name() {
    let scratch = seen_red();
    scratch.stage("adds.case", "no");
    scratch.run(&["qa"]).exits(2);
    scratch.commit(&[]).blocked_by("New failures: adds.");
    scratch.stage("adds.case", "ok, again");
    scratch.run(&["qa"]).exits(0);
    scratch.commit(&[]).exits(0).says("1 known failure: exports");
    assert_eq!(scratch.findings_after("tax.py", "RATE = 1\n"), KNOWN);
}

#[test]
fn a_red_commit_does_not_pass_at_the_second_try() {
    let scratch = seen_red();
    scratch.run(&["qa"]).exits(2).says("now known");
    scratch.stage("tax.py", "RATE = 1\n");
    scratch.run(&["qa"]).exits(0);
    scratch.commit(&[]).exits(0);
    scratch.run(&["qa"]).exits(0);
}

#[test]
fn a_failure_seen_only_with_the_change_is_not_known() {
    let scratch = red();
    scratch.write("tax.py", "RATE = 1\n");
    scratch.run(&["qa"]).exits(2).never_says("now known");
    // Nor does a commit of prose turn that run into one of the base.
    scratch.stage("README.md", "A cart.\n");
    scratch.commit(&[]).clean();
    assert_eq!(scratch.findings_after("tax.py", "RATE = 1\n"), FAILS);
    scratch.sh("git stash -qu; harsh-critic qa; git stash pop -q --index").exits(0);
    assert_eq!(scratch.gate(&[]).findings(), KNOWN);
}

#[test]
fn the_advice_at_a_push_leads_out_and_a_wholly_red_suite_can_be_known() {
    let scratch = adopted(&[("exports", "no")], WHOLE);
    scratch.publish();
    scratch.write("tax.py", "RATE = 1\n");
    scratch.commit_all();
    scratch.run(&["qa"]).exits(2);
    let blocked = scratch.sh("git push -q 2>&1").exits(1).stdout;
    let advice = blocked.split('`').find(|part| part.starts_with("git switch --detach")).unwrap();
    scratch.sh(advice).exits(0);
    scratch.sh("git push -q").exits(0).says("1 known failure");
}

#[test]
fn a_second_failure_of_the_same_name_is_new() {
    assert_eq!(seen_red().findings_after("more/exports.case", "no"), FAILS);
}

#[test]
fn it_stays_known_through_an_amend_and_a_rebase_and_not_on_another_branch() {
    let scratch = adopted(&[("adds", "ok"), ("exports", "ok")], WHOLE);
    scratch.git(&["branch", "green"]);
    scratch.write("exports.case", "no");
    scratch.commit_all();
    scratch.run(&["qa"]).exits(2);
    scratch.git(&["switch", "-qc", "work"]);
    scratch.findings_after("tax.py", "RATE = 1\n");
    scratch.commit(&[]).exits(0);
    scratch.findings_after("tax.py", "RATE = 2\n");
    scratch.commit(&["--amend"]).exits(0);
    scratch.git(&["switch", "-q", "main"]);
    scratch.write("pulled.py", "x = 1\n");
    scratch.commit_all();
    scratch.git(&["rebase", "-q", "main", "work"]);
    assert_eq!(scratch.findings_after("tax.py", "RATE = 3\n"), KNOWN);
    scratch.git(&["switch", "-qf", "green"]);
    assert_eq!(scratch.findings_after("exports.case", "no"), FAILS);
}

#[test]
fn once_mended_it_is_reported_and_then_blocks_again() {
    let scratch = seen_red();
    scratch.findings_after("exports.case", "ok");
    scratch.commit(&[]).exits(0).says("now passing: exports");
    assert_eq!(scratch.findings_after("exports.case", "no, in another way"), FAILS);
    assert_eq!(scratch.findings_after("exports.case", "ok too"), [""; 0]);

    let scratch = seen_red();
    scratch.write("exports.case", "ok");
    scratch.commit_all();
    assert_eq!(scratch.findings_after("exports.case", "no"), FAILS);
}

#[test]
fn a_known_failure_proves_no_requirement() {
    let scratch = seen_red();
    scratch.write("cases/exports[pdf].case", "ok");
    scratch.git(&["add", "-A"]);
    scratch.findings_after(LOCK, "- [x] [MUST] Adding (verify: adds)\n");
    scratch.run(&["before_commit"]).exits(0);
    scratch.stage(LOCK, "- [x] [MUST] Adding (verify: adds)\n- [x] [MUST] Export (verify: exports)\n");
    scratch.commit(&[]).blocked_by("`exports` failed in the recorded run");
}

#[test]
fn a_run_that_cannot_name_its_failures_or_stops_at_one_does_not_vouch() {
    let scratch = project();
    let run = |lines: &str| {
        scratch.write_script("../suite", &format!("printf '{lines}'; exit 1"));
        scratch.run(&["qa", "--", "../suite"]);
        scratch.gate(&[]).findings()
    };
    let failed = "== short test summary info ==\\nFAILED a.py::test_a - no\\n";
    run(&format!("{failed}== 1 failed, 4 passed in 0.1s ==\\n"));
    scratch.stage("tax.py", "RATE = 1\n");
    assert_eq!(run(&format!("{failed}== 1 failed, 4 passed in 0.1s ==\\n")), KNOWN);
    assert_eq!(run(&format!("{failed}== 2 failed, 3 passed in 0.1s ==\\n")), FAILS);
    assert_eq!(run(&format!("{failed}== 1 failed in 0.1s ==\\n")), FAILS);
    assert_eq!(
        run(&format!("FAIL Required test coverage\\n{failed}== 1 failed, 4 passed in 0.1s ==\\n")),
        FAILS
    );
    let stopped =
        run(&format!("{failed}!!! stopping after 1 failures !!!\\n== 1 failed, 4 passed in 0.1s ==\\n"));
    assert_eq!(stopped, ["HIGH evidence-narrow", KNOWN[0]]);
}

#[test]
fn ci_shares_what_a_person_accepts_and_not_what_fails_on_the_branch_itself() {
    let mut scratch = red();
    scratch.git(&["switch", "-qc", "work"]);
    scratch.write("tax.py", "RATE = 1\n");
    scratch.commit_all();
    scratch.set_env("CI", "true");
    for _ in 0..2 {
        scratch.run(&["qa"]).exits(2);
        assert_eq!(scratch.gate(&["--base", "main"]).findings(), FAILS);
    }
    scratch.run(&["qa", "--baseline"]).exits(0).says("Accepted 1 failure: exports");
    scratch.commit(&[]).exits(0).says("Accepted as failing: exports");
    scratch.sh("rm -r .git/harsh-critic .qa-evidence.json && harsh-critic qa").exits(0);
    assert_eq!(scratch.gate(&["--base", "main"]).findings(), KNOWN);
    scratch
        .run(&["before_commit", "--base", "main", "--no-new-waivers"])
        .exits(2)
        .says(LIST)
        .says("evidence-failing");
}

#[test]
fn allow_accepts_the_tests_and_baseline_takes_off_those_that_pass() {
    let scratch = red();
    scratch.findings_after("tax.py", "RATE = 1\n");
    scratch.allow_all();
    scratch.commit(&[]).exits(0);
    assert!(scratch.read(LIST).contains("Agreed in review"));
    assert_eq!(scratch.findings_after("tax.py", "RATE = 2\n"), KNOWN);
    assert_eq!(scratch.findings_after("adds.case", "no"), FAILS);
    scratch.stage("adds.case", "ok");
    scratch.findings_after("exports.case", "ok");
    scratch.commit(&[]).exits(0).says("now passing: exports").says("--baseline");
    scratch.run(&["qa", "--baseline"]).exits(0);
    assert_eq!(scratch.findings_after("exports.case", "no"), FAILS);
}

#[test]
fn an_agents_shell_accepts_nothing_and_an_unstaged_list_counts_for_nothing() {
    let mut scratch = red();
    scratch.write(LIST, "[[accepted]]\ncommand = '../pytest .'\ntests = ['exports']\n");
    assert_eq!(scratch.findings_after("tax.py", "RATE = 1\n"), FAILS);
    scratch.write(LIST, "[[accepted]]\ncommand = '../pytest .'\ntest = ['exports']\n");
    scratch.run(&["qa"]).exits(1).says("known-failures.toml:3").says("`tests`");
    scratch.sh(&format!("rm {LIST}")).exits(0);
    scratch.set_env("CLAUDECODE", "1");
    scratch.run(&["qa", "--baseline"]).exits(1).says("only a person");
    scratch.allow_all();
    assert!(!scratch.dir.join(LIST).exists());
}
