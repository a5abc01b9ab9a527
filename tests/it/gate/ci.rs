//! In CI the whole branch is judged, so `--no-verify` gains nothing.

use super::*;

/// A clone whose branch `task` deleted a function past the hook, and then made an innocent commit.
fn clone_of_bypass(clone_flags: &str) -> Scratch {
    let mut scratch = project();
    scratch.git(&["checkout", "-q", "-b", "task"]);
    scratch.write("cart.py", TOTAL);
    scratch.commit_all();
    scratch.write("README.md", "A cart.\n");
    scratch.commit_all();
    scratch
        .sh(&format!("git checkout -q main && git clone -q -b task {clone_flags} \"file://$PWD\" ../ci"))
        .exits(0);
    scratch.dir = scratch.beside("ci");
    scratch.qa();
    scratch
}

fn in_job(scratch: &mut Scratch, variables: &[(&str, &str)], event: &str) -> Run {
    scratch.write("../event.json", event);
    scratch.env.clear();
    scratch.set_env("GITHUB_EVENT_PATH", scratch.beside("event.json").to_str().unwrap());
    variables.iter().for_each(|(name, value)| scratch.set_env(name, value));
    scratch.gate(&[])
}

#[test]
fn the_base_is_found_for_each_kind_of_job() {
    let mut scratch = clone_of_bypass("");
    let main = scratch.git(&["rev-parse", "origin/main"]);
    let zeros = "0".repeat(40);
    let (github, gitlab) = (("GITHUB_ACTIONS", "true"), ("GITLAB_CI", "true"));
    let pushed =
        |before: &str| format!(r#"{{"before": "{before}", "repository": {{"default_branch": "main"}}}}"#);
    for (variables, event) in [
        (&[github, ("GITHUB_BASE_REF", "main")][..], "{}".to_owned()),
        (&[github], pushed(&main)),
        (&[github], pushed(&zeros)),
        (&[github], pushed(&"1".repeat(40))),
        (&[github, ("GITHUB_REF", "refs/tags/v1")], pushed(&scratch.git(&["rev-parse", "HEAD~1"]))),
        (&[github, ("GITHUB_EVENT_NAME", "schedule")], "{}".to_owned()),
        (
            &[
                gitlab,
                ("CI_MERGE_REQUEST_DIFF_BASE_SHA", &main),
                ("CI_MERGE_REQUEST_TARGET_BRANCH_NAME", "main"),
            ],
            String::new(),
        ),
        (&[gitlab, ("CI_COMMIT_BEFORE_SHA", &zeros), ("CI_DEFAULT_BRANCH", "main")], String::new()),
    ] {
        assert_eq!(
            in_job(&mut scratch, variables, &event).findings(),
            ["EXTREME feature-deleted"],
            "{variables:?} {event}"
        );
    }
}

#[test]
fn on_the_default_branch_the_last_commit_is_judged() {
    let mut scratch = project();
    scratch.qa();
    in_job(&mut scratch, &[("GITHUB_ACTIONS", "true")], "{}").exits(0);
    scratch.write("cart.py", TOTAL);
    scratch.commit_all();
    in_job(&mut scratch, &[("GITHUB_ACTIONS", "true")], "{}").exits(2).says("feature-deleted");
}

#[test]
fn a_job_never_passes_for_want_of_a_base() {
    let mut scratch = clone_of_bypass("--depth=1");
    in_job(&mut scratch, &[("GITHUB_ACTIONS", "true"), ("GITHUB_BASE_REF", "main")], "{}")
        .exits(1)
        .says("fetch-depth: 0");
    in_job(&mut scratch, &[("GITHUB_ACTIONS", "true")], "{}").exits(1).says("fetch-depth: 0");
    in_job(&mut scratch, &[("GITLAB_CI", "true")], "").exits(1).says("GIT_DEPTH: 0");
    in_job(&mut scratch, &[("CI", "true")], "").exits(1).says("--base");
    in_job(&mut scratch, &[("CI", "false")], "").exits(0);
    scratch.gate(&["--base", "origin/main"]).exits(1).says("--unshallow");
}

#[test]
fn staged_changes_in_a_job_are_judged_as_usual() {
    let mut scratch = clone_of_bypass("--depth=1");
    scratch.stage("CHANGELOG.md", "Version 2\n");
    in_job(&mut scratch, &[("GITHUB_ACTIONS", "true")], "{}").exits(0);
}

#[test]
fn a_range_includes_its_messages_and_not_the_base_branchs_own_work() {
    let scratch = project();
    scratch.git(&["branch", "task"]);
    scratch.write("rounding.py", ROUNDING);
    scratch.commit_all();
    scratch.git(&["checkout", "-q", "task"]);
    scratch.commit_all();
    scratch.qa();
    scratch.run(&["before_commit", "--base", "main"]).clean();
    scratch.commit(&["-n", "-m", "Finished without running the tests."]).exits(0);
    assert_eq!(scratch.gate(&["--base", "main"]).findings(), ["EXTREME qa-without-evidence"]);
}

#[test]
fn replay_totals_past_commits_without_touching_anything() {
    let scratch = clone_of_bypass("");
    scratch.write("cart.py", "unsaved = True\n");
    scratch
        .run(&["replay", "--last", "5"])
        .exits(0)
        .says("2 commits: 1 would be blocked")
        .says("1  feature-deleted");
    assert_eq!(scratch.run(&["replay", "--last", "1", "--format", "json"]).json()["blocked"], 0);
    assert_eq!(scratch.git(&["status", "--porcelain"]), "M cart.py");
}

#[test]
fn a_push_to_a_side_branch_answers_for_that_whole_branch() {
    let mut scratch = clone_of_bypass("");
    let before = scratch.git(&["rev-parse", "HEAD~1"]);
    let event = |default: &str| {
        format!(r#"{{"before": "{before}", "repository": {{"default_branch": "{default}"}}}}"#)
    };
    let variables = [("GITHUB_ACTIONS", "true"), ("GITHUB_REF", "refs/heads/task")];
    in_job(&mut scratch, &variables, &event("main")).exits(2).says("feature-deleted");
    in_job(&mut scratch, &variables, &event("task")).exits(0);
}
