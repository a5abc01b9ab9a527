//! `init`, `install`, `uninstall`, `doctor` and the other git hooks.

use std::fs;

use super::*;
use crate::support::BINARY;

const HOOK: &str = ".git/hooks/pre-commit";

#[test]
fn init_takes_a_project_to_its_first_gated_commit() {
    let scratch = Scratch::repo();
    scratch.write(".gitignore", "*.tmp");
    scratch.write_script("run_tests.sh", PASSING);
    scratch.commit_all();
    scratch.run(&["init"]).exits(0).says("sh run_tests.sh").says("Next:");
    scratch.run(&["init"]).exits(0).says("Kept").never_says("Did not save");
    scratch.run(&["init", "--test-command", "make check"]).exits(0).says("Did not save `make check`");
    assert_eq!(scratch.read(".gitignore"), "*.tmp\n.qa-evidence.json\n");
    scratch.commit(&[]).clean();
    scratch.write("README.md", "A cart.\n");
    scratch.git(&["add", "-A"]);
    assert_eq!(scratch.commit(&[]).clean().stderr.lines().count(), 1);

    scratch.stage("cart.py", TOTAL);
    scratch.commit(&[]).blocked_by("evidence-missing").says("`harsh-critic qa`");
    scratch.write(EVIDENCE, "{\"status\": \"pass\"}");
    scratch.commit(&[]).blocked_by("evidence-self-reported");
    scratch.run(&["qa"]).exits(0);
    scratch.commit(&[]).clean();
}

#[test]
fn without_tests_init_turns_evidence_off_and_says_so() {
    let scratch = Scratch::repo();
    scratch.write("cart.py", TOTAL);
    scratch.write("package.json", r#"{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}"#);
    scratch.run(&["init"]).exits(0).says("No tests were found, so the evidence check is off");
    scratch.git(&["add", "-A"]);
    scratch.commit(&[]).clean();
    scratch.run(&["qa"]).exits(1).says("no test command is known");
}

#[test]
fn init_detects_the_test_command() {
    for (files, command) in [
        (&[("Cargo.toml", ""), ("src/lib.rs", "#[test]\nfn adds() {}")][..], "cargo test"),
        (&[("go.mod", ""), ("cart_test.go", "")], "go test"),
        (&[("package.json", r#"{"scripts": {"test": "vitest run"}}"#), ("pnpm-lock.yaml", "")], "pnpm test"),
        (&[("tests/test_cart.py", "def test_total(): ...")], "pytest"),
        (&[("tests/test_cart.py", "import unittest")], "unittest discover -s tests"),
        (&[("pom.xml", ""), ("src/test/java/CartTest.java", "")], "mvn test"),
        (
            &[("web/package.json", r#"{"scripts": {"test": "jest"}}"#), ("web/a.test.js", "")],
            "cd web && npm test",
        ),
        (&[("package.json", r#"{"scripts": {"test": "echo none yet && exit 0"}}"#)], "No tests were found"),
        (&[("Makefile", "test:\n\t./check")], "make test"),
    ] {
        let scratch = Scratch::repo();
        files.iter().for_each(|(path, content)| scratch.write(path, content));
        scratch.run(&["init"]).exits(0).says(command);
    }
}

#[test]
fn an_existing_hook_keeps_running_and_comes_back() {
    let scratch = Scratch::repo();
    scratch.write_script(HOOK, "echo mine ran; test ! -e veto");
    let original = scratch.read(HOOK);
    let scratch = furnish(scratch);
    scratch.run(&["install"]).exits(0);
    assert_eq!(scratch.commit(&[]).blocked_by("evidence-missing").stderr.matches("mine ran").count(), 1);
    scratch.write("veto", "");
    scratch.test_and_commit().exits(1).never_says("harsh-critic");
    scratch.run(&["uninstall"]).exits(0);
    assert_eq!(scratch.read(HOOK), original);
    scratch.run(&["uninstall"]).exits(0);
    assert_eq!(scratch.read(HOOK), original);
}

#[test]
fn a_tracked_hooks_folder_gets_no_path_of_this_machine() {
    let scratch = Scratch::repo();
    scratch.git(&["config", "core.hooksPath", ".githooks"]);
    let scratch = furnish(scratch);
    scratch.commit(&[]).blocked_by("evidence-missing");
    assert!(!scratch.read(".githooks/pre-commit").contains(BINARY));
    scratch.run(&["uninstall"]).exits(0);
    assert!(!scratch.read(".git/config").contains("harsh-critic"));
    scratch.commit(&[]).exits(0);
}

#[test]
fn a_global_hooks_folder_gates_only_the_repository_that_asked() {
    let scratch = Scratch::repo();
    scratch.git(&["config", "--global", "core.hooksPath", "~/hooks"]);
    let scratch = furnish(scratch);
    scratch.commit(&[]).blocked_by("evidence-missing");
    scratch.sh("git init -q ../other && git -C ../other commit -q --allow-empty -m Other").exits(0);
}

#[test]
fn the_hook_works_off_path_and_says_when_the_program_has_gone() {
    let scratch = project();
    let copy = scratch.beside("it's here");
    fs::hard_link(BINARY, &copy).or_else(|_| fs::copy(BINARY, &copy).map(drop)).unwrap();
    scratch.sh("\"../it's here\" install").exits(0);
    fs::remove_file(scratch.beside("bin/harsh-critic")).unwrap();
    scratch.commit(&[]).blocked_by("evidence-missing");
    scratch.run(&["doctor"]).exits(0);
    fs::remove_file(&copy).unwrap();
    scratch.commit(&[]).exits(1).says("was not found").says("harsh-critic install");
    scratch.run(&["doctor"]).exits(1).says("was not found");
}

#[test]
fn a_hook_manager_keeps_its_files() {
    for (path, script, advice) in [
        (".husky/_/pre-commit", ". \"$(dirname \"$0\")/h\"", ".husky/pre-commit"),
        (HOOK, "call_lefthook run \"pre-commit\" \"$@\"", "lefthook.yml"),
        (HOOK, "# File generated by pre-commit: https://pre-commit.com", "always_run: true"),
    ] {
        let scratch = Scratch::repo();
        scratch.write_script(path, script);
        scratch.git(&["config", "core.hooksPath", path.trim_end_matches("/pre-commit")]);
        scratch.run(&["install"]).exits(0).says(advice);
        assert_eq!(scratch.read(path), format!("#!/bin/sh\n{script}\n"));
        scratch.run(&["doctor"]).exits(1);
    }
}

#[test]
fn doctor_finds_each_way_for_the_gate_to_be_dead() {
    project().run(&["doctor"]).exits(0).says("git runs it");
    for (sabotage, diagnosis) in [
        ("chmod -x .git/hooks/pre-commit", "harsh-critic install"),
        ("git config core.hooksPath /dev/null", "core.hooksPath"),
        ("rm .git/hooks/pre-commit", "harsh-critic install"),
        ("sed -i.old 's/^hook=.*/exit 0/' .git/hooks/pre-commit", "without running the gate"),
        ("mkdir .harsh-critic && echo 'ignor = []' > .harsh-critic/config.toml", "Did you mean `ignore`?"),
        ("mkdir -p .harsh-critic/rules && echo '[[' > .harsh-critic/rules/own.toml", "own.toml"),
        ("touch ~/.drewgent", "HARSH_CRITIC_HOME"),
    ] {
        let scratch = project();
        scratch.sh(sabotage).exits(0);
        scratch.run(&["doctor"]).exits(1).says(diagnosis);
    }
}

#[test]
fn the_message_hook_refuses_an_admission() {
    let scratch = project();
    scratch.run(&["install", "--hook", "commit-msg"]).exits(0);
    scratch.qa();
    scratch.commit(&["-m", "Finished without running the tests."]).blocked_by("qa-without-evidence");
    scratch.commit(&["-m", "The tests pass without warnings."]).clean();
}

#[test]
fn the_push_hook_catches_a_commit_that_skipped_the_gate() {
    let scratch = project();
    scratch
        .sh("git init -q --bare ../remote && git remote add origin ../remote && git push -qu origin main")
        .exits(0);
    scratch.write_script(".git/hooks/pre-push", "cat > ../refs");
    scratch.run(&["install", "--hook", "pre-push"]).exits(0);
    scratch.write("cart.py", TOTAL);
    scratch.commit_all();
    scratch.qa();
    scratch.sh("git push -q").blocked_by("feature-deleted");
    scratch.sh("git push -q origin HEAD:refs/heads/new").blocked_by("feature-deleted");
    assert!(scratch.read("../refs").contains("refs/heads/new"));
    scratch.write("cart.py", [TOTAL, REFUND, ROUNDING].concat());
    scratch.test_and_commit().clean();
    scratch.sh("git push -q origin main main:new").clean();
    scratch.sh("git push -q origin :new").exits(0);
}

#[test]
fn a_push_is_not_judged_by_a_later_run_of_other_code() {
    let scratch = project();
    scratch
        .sh("git init -q --bare ../remote && git remote add origin ../remote && git push -qu origin main")
        .exits(0);
    scratch.run(&["install", "--hook", "pre-push"]).exits(0);
    scratch.write(LOCK, "- [x] [MUST] Refunds work (verify: test_refund)\n");
    scratch.write("tax.py", "RATE = 0.2\n");
    scratch.test_and_commit().clean();
    let push = || scratch.sh("git push -q --dry-run");
    let fail = || scratch.run(&["qa", "--", "sh", "-c", FAILING]).exits(2);

    fail();
    push().blocked_by("evidence-failing");
    scratch.write("tax.py", "RATE = 0.3\n");
    fail();
    push().blocked_by("evidence-failing");
    scratch.sh("git stash -q && harsh-critic qa -- sh run_tests.sh && git stash pop -q").exits(0);
    fail();
    push().clean();
    scratch.sh("rm -r .git/harsh-critic/evidence").exits(0);
    push().clean();
    scratch.sh("harsh-critic before_push --format json").says("the recorded run is not of these commits");
    scratch.git(&["checkout", "-qb", "other"]);
    scratch.test_and_commit().clean();
    scratch.git(&["checkout", "-q", "main"]);
    push().clean();

    scratch.write("tax.py", "RATE = 0.4\n");
    scratch.sh("sleep 1 && git commit -qnam Untested").exits(0);
    push().blocked_by("evidence-stale");
}

#[test]
fn an_existing_hook_still_sees_its_own_name_and_its_neighbours() {
    for (folder, root) in [(".git/hooks", "../.."), (".githooks", "..")] {
        for script in [
            r#"for part in "$0".d/*; do "$part"; done"#,
            r#"find "$(dirname "$0")/$(basename "$0").d" -type f -exec {} \;"#,
            r#"if [[ "${BASH_SOURCE[0]}" == "$0" && $(basename "$0") == pre-commit ]]; then echo linted; fi"#,
            r#". "$(dirname "$0")/shared.sh""#,
            r#"git add -A; cd "$(dirname "$0")/ROOT" && test -f cart.py && echo linted"#,
        ] {
            let scratch = Scratch::repo();
            scratch.git(&["config", "core.hooksPath", folder]);
            // A tracked hook is never moved.
            scratch.write(".git/info/exclude", "/.githooks/\n");
            let hook = format!("{folder}/pre-commit");
            scratch.write_script(&hook, "");
            scratch.write(&hook, format!("#!/usr/bin/env bash\n{}\n", script.replace("ROOT", root)));
            scratch.write_script(&format!("{hook}.d/lint"), "echo linted");
            scratch.write(&format!("{folder}/shared.sh"), r#"[ "${0##*/}" != pre-commit ] || echo linted"#);
            let scratch = furnish(scratch);
            scratch.test_and_commit().clean().says("linted");
            scratch.sh(&format!("ls -d {folder}.* || git ls-files | grep hooks[.]")).exits(1);
        }
    }
}
