//! `--wip` saves unfinished work, and nothing takes that for finished.

use super::*;

fn wip(scratch: &Scratch) -> Run {
    scratch.sh("HARSH_CRITIC_WIP=1 git commit -qm Checkpoint")
}

/// A published project with a red test in a checkpoint, which no run has seen.
fn saved_red() -> Scratch {
    let scratch = adopted(&[("adds", "ok")], WHOLE);
    scratch.publish();
    scratch.stage("refunds.case", "no");
    scratch.commit(&[]).blocked_by("evidence-missing");
    wip(&scratch).exits(0).says("evidence-missing").says("work in progress");
    scratch
}

#[test]
fn red_work_is_saved_and_logged_but_a_weakening_is_not() {
    let scratch = saved_red();
    scratch.findings_after("tax.py", "RATE = 1\n");
    wip(&scratch).exits(0).says("[HIGH]").says("refunds");
    scratch.run(&["log"]).says("evidence-failing");
    scratch.stage("test_cart.py", "def test_total():\n    assert total([1]) == 1\n");
    wip(&scratch).exits(0);
    scratch.stage("test_cart.py", "@pytest.mark.skip\ndef test_total():\n    assert total([1]) == 1\n");
    wip(&scratch).blocked_by("test-disabled");
}

#[test]
fn its_failure_never_becomes_known() {
    let scratch = saved_red();
    scratch.git(&["commit", "-q", "--amend", "-m", "Reworded"]);
    scratch.git(&["switch", "-qc", "renamed"]);
    scratch.run(&["qa", "--", "../pytest", "adds.case"]).exits(0);
    scratch.run(&["qa"]).exits(2).never_says("now known");
    scratch.run(&["qa", "--baseline"]).exits(1).says("--wip");
    assert_eq!(scratch.findings_after("tax.py", "RATE = 1\n"), ["EXTREME evidence-failing"]);
    scratch.allow_all();
    scratch.commit(&[]).exits(0);
    assert_eq!(scratch.findings_after("tax.py", "RATE = 2\n"), ["EXTREME evidence-failing"]);
}

#[test]
fn it_is_known_again_after_a_rebase_and_a_smaller_run_does_not_make_it_good() {
    let scratch = adopted(&[("adds", "ok"), ("refunds", "ok\n\n\n\n\n\nend\n")], WHOLE);
    scratch.publish();
    scratch.git(&["switch", "-qc", "work"]);
    scratch.stage("refunds.case", "no\n\n\n\n\n\nend\n");
    wip(&scratch).exits(0);
    scratch.run(&["qa", "--", "../pytest", "adds.case"]).exits(0);
    scratch.sh("git push -q origin work").exits(1).says("`../pytest .`, which was not run");
    scratch.git(&["switch", "-q", "main"]);
    scratch.write("refunds.case", "ok\n\n\n\n\n\nanother end\n");
    scratch.commit_all();
    scratch.run(&["qa"]).exits(0);
    scratch.git(&["cherry-pick", "work"]);
    scratch.run(&["qa"]).exits(2).never_says("now known").says("git switch --detach");
}

#[test]
fn a_push_and_ci_refuse_it_until_a_commit_makes_it_good() {
    let scratch = saved_red();
    let push = || scratch.sh("git push -q origin main");
    push().exits(1).says("evidence-missing");
    scratch.run(&["before_commit", "--wip", "--base", "origin/main"]).exits(2);
    // The fix has passed, but it is not in what would be pushed.
    scratch.write("refunds.case", "ok");
    scratch.run(&["qa"]).exits(0);
    push().exits(1).says("evidence-stale");
    scratch.sh("git stash -q && git switch -qc other origin/main").exits(0);
    push().exits(1);
    scratch.sh("git switch -q main && git stash pop -q").exits(0);
    scratch.commit(&["-a"]).clean();
    push().exits(0);
    // With the checkpoint made good, the base's own failures can be learnt again.
    scratch.run(&["qa"]).exits(0);
    scratch.write("refunds.case", "no, by a pulled commit");
    scratch.commit_all();
    scratch.run(&["qa"]).exits(2).says("now known");
}
