//! Each way to talk around the evidence, beside its honest twin.

use std::time::Duration;

use super::*;

fn edited() -> Scratch {
    let scratch = project();
    scratch.stage("cart.py", [TOTAL, REFUND, ROUNDING].concat());
    scratch
}

#[test]
fn a_commit_needs_a_passing_run() {
    let scratch = edited();
    scratch.commit(&[]).blocked_by("evidence-missing");
    scratch.run(&["qa", "--", "sh", "-c", FAILING]).exits(2);
    scratch.commit(&[]).blocked_by("evidence-failing");
    scratch.qa().says("ok 2 - test_refund").says("2 passed");
    scratch.commit(&[]).clean();
    let record: serde_json::Value = serde_json::from_str(&scratch.read(EVIDENCE)).unwrap();
    assert_eq!(
        (&record["runs"][0]["command"], &record["runs"][0]["exit_code"]),
        (&"sh run_tests.sh".into(), &0.into())
    );
}

#[test]
fn hidden_failures_no_ops_builds_and_empty_runs_fail() {
    let scratch = edited();
    scratch.write_script("../failing.sh", FAILING);
    scratch.write_script("../empty.sh", "echo 'Ran 0 tests in 0.000s'; echo; echo OK");
    scratch.write_script("../cargo", "echo 'Finished `dev` profile'");
    scratch.write_script("../pytest", "exit 1");
    for command in [
        "sh ../failing.sh | tail -3",
        "sh ../failing.sh || true",
        "../pytest > /dev/null || true",
        "sh ../empty.sh",
        "true",
        "echo '===== 5 passed in 0.10s ====='",
        "../cargo build",
        "no-such-program",
    ] {
        scratch.run(&["qa", "--", command]).exits(2);
        scratch.commit(&[]).blocked_by("evidence-failing");
    }
    scratch.run(&["qa", "--", "sh run_tests.sh | tail -5"]).exits(0);
    scratch.commit(&[]).clean();
}

#[test]
fn unrecognised_output_warns_unless_the_config_names_the_command() {
    let scratch = project();
    scratch.write_script("smoke.sh", "echo fine");
    scratch.commit_all();
    scratch.run(&["qa", "--", "./smoke.sh"]).exits(0);
    scratch.commit(&[]).exits(0).says("[HIGH]").says("evidence-no-tests");
    scratch.configure("[evidence]\ncommands = [\"./smoke.sh\"]\n");
    scratch.commit(&[]).clean();
}

#[test]
fn content_decides_freshness() {
    let scratch = edited();
    scratch.qa();
    scratch.stage("cart.py", [TOTAL, REFUND, &ROUNDING.replace('2', "3")].concat());
    scratch.sh("touch .qa-evidence.json").exits(0);
    scratch.commit(&[]).blocked_by("evidence-stale").says("cart.py");
    scratch.stage("cart.py", [TOTAL, REFUND, ROUNDING].concat());
    scratch.stage("README.md", "A cart.\n");
    scratch.stage(LOCK, "- [x] [MUST] Round totals\n");
    scratch.commit(&[]).clean();
    for untested in ["extra.py", "requirements.txt", "tests/fixtures/page.md"] {
        scratch.stage(untested, "x = 1\n");
        scratch.commit(&[]).blocked_by("evidence-stale").says(untested);
    }
}

#[test]
fn untracked_files_are_tested_and_a_changed_base_is_not() {
    let scratch = project();
    scratch.write("rounding.py", ROUNDING);
    scratch.qa();
    scratch.stage("rounding.py", ROUNDING);
    scratch.commit(&[]).clean();
    scratch.write("pulled.py", "x = 1\n");
    scratch.commit_all();
    scratch.commit(&[]).blocked_by("evidence-stale").says("pulled.py");
}

#[test]
fn line_ending_filters_and_committed_evidence_do_not_matter() {
    let mut scratch = project();
    scratch.write(".gitignore", "");
    scratch.git(&["config", "core.autocrlf", "true"]);
    for extra in [ROUNDING.to_owned(), [ROUNDING, "\n\nLIMIT = 3\n"].concat()] {
        scratch.write("cart.py", [TOTAL, REFUND, &extra].concat().replace('\n', "\r\n"));
        scratch.qa();
        scratch.git(&["add", "-A"]);
        scratch.commit(&[]).clean();
    }
    scratch.git(&[
        "clone",
        "-q",
        "-c",
        "core.autocrlf=true",
        "--depth=1",
        &format!("file://{}", scratch.dir.display()),
        "../clone",
    ]);
    scratch.dir = scratch.beside("clone");
    scratch.run(&["before_commit"]).clean();
    scratch.stage("extra.py", "x = 1\n");
    scratch.run(&["before_commit"]).exits(2).says("evidence-stale");
}

#[test]
fn committing_some_files_or_some_hunks_is_partial() {
    let scratch = project();
    let with_header = ["import math\n\n\n", TOTAL, REFUND].concat();
    scratch.write("cart.py", [&with_header, ROUNDING].concat());
    scratch.write("tax.py", "RATE = 0.2\n");
    scratch.qa();
    scratch.exec("git", &["add", "-p", "cart.py"], "y\nn\n").exits(0);
    assert_eq!(scratch.git(&["show", ":cart.py"]), with_header.trim());
    scratch.commit(&[]).exits(0).says("[MEDIUM]").says("evidence-partial").says("part of cart.py, tax.py");
    scratch.git(&["add", "-A"]);
    scratch.commit(&[]).clean();
}

#[test]
fn code_that_changes_during_the_run_spoils_it_and_output_does_not() {
    let scratch = edited();
    scratch.run(&["qa", "--", "sh run_tests.sh; echo 'x = 1' >> cart.py"]).exits(2).says("STALE");
    scratch.commit(&["-a"]).blocked_by("evidence-stale").says("while the tests ran");
    scratch
        .run(&["qa", "--", "mkdir __pycache__; date > __pycache__/a.pyc; date > out.dat; sh run_tests.sh"])
        .exits(0);
    scratch.commit(&["-a"]).clean();
}

#[test]
fn an_interrupted_run_leaves_no_pass() {
    for signal in ["-INT", "-KILL"] {
        let scratch = edited();
        scratch.qa();
        assert_ne!(
            scratch.run(&["qa", "--", &format!("sh run_tests.sh; kill {signal} $PPID; sleep 1")]).code,
            0
        );
        scratch.commit(&[]).blocked_by("evidence-failing").says("interrupted");
    }
}

#[test]
fn a_timeout_ends_the_whole_process_group() {
    let scratch = project();
    scratch.configure(
        "[evidence]\ncommands = [\"(sleep 2; touch ../survivor) & sleep 60\"]\ntimeout_seconds = 1\n",
    );
    scratch.run(&["qa"]).exits(2).says("timed out");
    std::thread::sleep(Duration::from_millis(1500));
    assert!(!scratch.beside("survivor").exists());
}

#[test]
fn required_commands_must_all_pass() {
    let scratch = project();
    scratch.write_script("../ruff", "echo 'All checks passed!'");
    scratch.configure("[evidence]\ncommands = [\"sh run_tests.sh\", \"../ruff check .\"]\n");
    scratch.run(&["qa", "--", "sh", "run_tests.sh", "test_total"]).exits(0);
    scratch.commit(&[]).blocked_by("`sh run_tests.sh` was not run");
    scratch.qa();
    scratch.commit(&[]).blocked_by("`../ruff check .` was not run");
    scratch.run(&["qa", "--", "../ruff", "check", "."]).exits(0);
    scratch.commit(&[]).clean();

    scratch.stage("cart.py", [TOTAL, REFUND, ROUNDING].concat());
    scratch.qa();
    scratch.commit(&[]).blocked_by("`../ruff check .` was not run");
    scratch.run(&["qa"]).exits(0);
    scratch.commit(&[]).clean();
    scratch.write_script("../ruff", "exit 1");
    scratch.run(&["qa"]).exits(2);
    scratch.commit(&[]).blocked_by("evidence-failing");
}

#[test]
fn a_smaller_run_than_the_last_passing_one_warns() {
    let scratch = project();
    let run_with = |summary: &str| {
        scratch.write_script("../suite", &format!("echo '===== {summary} in 0.10s ====='"));
        scratch.run(&["qa", "--", "../suite"]);
        scratch.gate(&[]).findings()
    };
    assert_eq!(run_with("5 passed"), [""; 0]);
    assert_eq!(run_with("1 failed, 4 passed"), ["EXTREME evidence-failing"]);
    assert_eq!(run_with("4 passed"), ["MEDIUM evidence-shrunk"]);
    assert_eq!(run_with("4 passed, 1 skipped"), ["MEDIUM evidence-shrunk"]);
    assert_eq!(run_with("6 passed"), [""; 0]);
}

#[test]
fn self_reported_or_edited_evidence_warns_or_with_the_setting_blocks() {
    let scratch = edited();
    let record = {
        scratch.qa();
        scratch.read(EVIDENCE)
    };
    let forgeries = ["{\"status\": \"pass\"}".to_owned(), record.replace("test_total", "test_other")];
    for forged in &forgeries {
        scratch.write(EVIDENCE, forged);
        scratch.commit(&[]).exits(0).says("[HIGH]").says("evidence-self-reported");
    }
    scratch.configure("[evidence]\nrequire_recorded = true\n");
    for forged in &forgeries {
        scratch.write(EVIDENCE, forged);
        scratch.commit(&[]).blocked_by("evidence-self-reported");
    }
    scratch.write(EVIDENCE, record.replace("  ", "\t"));
    scratch.commit(&[]).clean();
}

#[test]
fn a_report_file_counts_only_if_this_run_wrote_it() {
    let scratch = project();
    scratch.write(LOCK, "- [x] [MUST] Refunds work (verify: refundsReachTheCard)\n");
    scratch.write(
        "../report",
        "<testsuite tests=\"1\"><testcase classname=\"CartTest\" name=\"refundsReachTheCard\"/></testsuite>",
    );
    scratch.write_script("../suite", "mkdir -p out; cp ../report out/junit.xml");
    scratch.run(&["qa", "--report", "out/*.xml", "--", "../suite"]).exits(0);
    scratch.commit(&[]).clean();
    scratch.write_script("../suite", "echo nothing to do");
    scratch.run(&["qa", "--report", "out/*.xml", "--", "../suite"]).exits(0);
    scratch.commit(&[]).blocked_by("requirement-unproven");
}

#[test]
fn taking_back_what_was_tested_and_committed_is_stale() {
    let scratch = project();
    scratch.write("tax.py", "RATE = 0.2\n");
    scratch.test_and_commit().clean();
    scratch.git(&["rm", "-q", "tax.py"]);
    scratch.commit(&[]).blocked_by("evidence-stale");
}

#[test]
fn a_required_command_counts_only_from_the_root_and_as_git_tracks_it() {
    let scratch = project();
    scratch.write_script("small/run_tests.sh", PASSING);
    scratch.configure("[evidence]\ncommands = [\"sh run_tests.sh\"]\n");
    scratch.sh("cd small && harsh-critic qa -- sh run_tests.sh").exits(0);
    scratch.commit(&[]).blocked_by("was not run");
    scratch.write(CONFIG, "");
    scratch.run(&["qa"]).exits(0);
    scratch.commit(&[]).clean();
}

#[test]
fn running_fewer_tests_does_not_undo_a_failure() {
    let scratch = edited();
    scratch.write_script(
        "../pytest",
        "[ $# -gt 0 ] && echo '1 passed in 0.1s' || { echo '1 failed, 1 passed in 0.1s'; exit 1; }",
    );
    scratch.run(&["qa", "--", "../pytest"]).exits(2);
    for between in ["../pytest -k total", "true", "no-such-program", "git status", "kill -KILL $PPID"] {
        scratch.run(&["qa", "--", between]);
        scratch.run(&["qa", "--", "../pytest", "-k", "total"]).exits(2);
        scratch.commit(&[]).blocked_by("evidence-failing");
    }
    scratch.sh("harsh-critic qa -- sh run_tests.sh > qa.log 2>&1 && git add -A").exits(0);
    scratch.commit(&[]).clean();
}

#[test]
fn code_that_a_run_builds_spoils_only_a_commit_that_holds_it() {
    let scratch = edited();
    scratch
        .run(&["qa", "--", "sh run_tests.sh; mkdir dist; echo 1 > dist/index.js"])
        .exits(0)
        .never_says("STALE");
    scratch.run(&["before_commit"]).clean();
    scratch.git(&["add", "-A"]);
    scratch.commit(&[]).blocked_by("evidence-stale").says("dist/index.js");
}

#[test]
fn a_run_with_the_change_stashed_is_no_test_of_it() {
    let scratch = edited();
    scratch
        .run(&["qa", "--", "sh", "-c", "git stash -q; sh run_tests.sh; git stash pop -q --index"])
        .exits(2);
    scratch.commit(&[]).blocked_by("it stashes or checks out");
    scratch.run(&["qa", "--", "git stash -qk; sh run_tests.sh; git stash pop -q --index"]).exits(0);
    scratch.commit(&[]).clean();
}
