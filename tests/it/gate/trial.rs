//! A trial logs and shows everything, and blocks nothing.

use super::*;

#[test]
fn every_report_of_a_trial_says_so_and_passes() {
    let scratch = project();
    scratch.run(&["init", "--trial"]).exits(0).says("This is a trial");
    scratch.git(&["add", "-A"]);
    scratch.commit(&[]).clean().says("This is a trial");
    scratch.run(&["doctor"]).exits(0).says("this is a trial");

    scratch.stage("cart.py", TOTAL);
    for command in [
        "before_commit --fail-on medium",
        "before_commit --format github",
        "status",
        "status --format markdown",
    ] {
        scratch.sh(&format!("harsh-critic {command}")).exits(0).says("Outside it, 2 findings would block");
    }
    let report = scratch.gate(&[]).exits(0).json();
    assert_eq!(report["verdict"], "warn");
    assert_eq!(report["trial"]["would_block"].as_array().unwrap().len(), 2);
    let sarif = scratch.run(&["before_commit", "--format", "sarif"]).exits(0).json();
    assert_eq!(sarif["runs"][0]["results"][0]["level"], "warning");
    scratch.commit(&[]).exits(0).says("feature-deleted").never_says("The task is not complete");

    let stats = scratch.run(&["stats", "--format", "json"]).json();
    let person = &stats["by"]["person"];
    assert_eq!([&person["shortcuts_stopped"], &person["shortcuts_in_trial"]], [0, 1]);
}

#[test]
fn a_trial_may_end_freely_and_not_begin_again() {
    let scratch = project();
    scratch.configure(&format!("trial = true\n{ADOPTED}"));
    scratch.stage(CONFIG, ADOPTED);
    scratch.commit(&[]).clean().never_says("trial");
    scratch.run(&["init", "--trial"]).exits(0).says("Did not start a trial");
    scratch.stage(CONFIG, format!("trial = true\n{ADOPTED}"));
    scratch.commit(&[]).blocked_by("gate-weakened");
    scratch.allow_all();
    scratch.commit(&[]).exits(0).says("This is a trial");
}
