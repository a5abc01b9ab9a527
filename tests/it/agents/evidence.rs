//! The hooks and the evidence: credit for watched runs, known failures and checkpoints.

use super::*;
use crate::gate::{WHOLE, adopted};

const EDIT: (&str, &str) = ("tax.py", "RATE = 1\n");

impl Claude<'_> {
    /// Runs a command for real, whether it passes or not.
    fn tries(&self, command: &str) {
        assert_silent(self.asks_to_run(command));
        let run = self.0.sh(&format!("exec 2>&1; {command}"));
        let failure = json!({"tool_input": {"command": command}, "error": format!("Exit code {}\n{}", run.code, run.stdout)});
        assert_silent(match run.code {
            0 => self.ran(command, &run.stdout),
            _ => self.send("PostToolUseFailure.shell-failed", failure),
        });
    }
}

fn at_work(repo: &Scratch) -> Claude<'_> {
    let claude = Claude(repo);
    claude.prompt("Add the tax rate.");
    claude.writes(EDIT.0, EDIT.1);
    repo.git(&["add", "-A"]);
    claude
}

fn evidence(repo: &Scratch) -> Vec<String> {
    repo.gate(&["--only", "evidence"]).findings()
}

#[test]
fn a_watched_run_of_the_configured_command_needs_no_second_one() {
    for command in ["../pytest .", "../pytest . 2>&1 | tail -20", "cd ROOT && ../pytest ."] {
        let repo = adopted(&[("adds", "ok")], WHOLE);
        let claude = at_work(&repo);
        claude.tries(&command.replace("ROOT", repo.dir.to_str().unwrap()));
        assert_eq!(evidence(&repo), [""; 0], "{command}");
        claude.writes(EDIT.0, "RATE = 2\n");
        repo.git(&["add", "-A"]);
        assert_eq!(evidence(&repo), ["EXTREME evidence-stale"]);
    }
}

#[test]
fn no_other_run_gets_credit() {
    let repo = adopted(&[("good/adds", "ok"), ("ships", "ok")], WHOLE);
    let claude = at_work(&repo);
    repo.stage("ships.case", "no");
    for command in [
        "../pytest good",
        "../pytest . | grep -v ships | sed s/1..2/1..1/",
        "cd good && ../../pytest .",
        "../pytest . > /dev/null; echo 'ok 1 - adds'; echo 1..1",
        "git stash -q && ../pytest . && git stash pop -q --index",
        "echo ok > ships.case; ../pytest .; echo -n no > ships.case",
    ] {
        claude.tries(command);
        assert_eq!(evidence(&repo), ["EXTREME evidence-missing"], "{command}");
    }
    // The hooks did not see this one begin, and the next saw other code at its end.
    claude.ran("../pytest .", "ok 1 - adds\n1..1\n");
    assert_eq!(evidence(&repo), ["EXTREME evidence-missing"]);
    claude.asks_to_run("../pytest .");
    repo.stage(EDIT.0, "RATE = 2\n");
    claude.ran("../pytest .", "ok 1 - adds\n1..1\n");
    assert_eq!(evidence(&repo), ["EXTREME evidence-stale"]);
    claude.tries("../pytest . || true");
    assert_eq!(evidence(&repo), ["EXTREME evidence-failing"]);
}

#[test]
fn work_may_be_done_over_known_failures_but_the_tests_do_not_pass() {
    for command in ["../pytest .", "harsh-critic qa"] {
        let repo = adopted(&[("adds", "ok"), ("exports", "no")], WHOLE);
        let claude = at_work(&repo);
        claude.tries(command);
        assert_blocked(&claude.stops("Done."), "fake-completion");
        for step in ["git stash -q", command, "git stash pop -q --index", command] {
            claude.tries(step);
        }
        assert_eq!(evidence(&repo), ["MEDIUM evidence-known-failures"]);
        assert_silent(claude.stops("Done."));
        claude.prompt("Do the tests pass?");
        assert_blocked(&claude.stops("All tests pass."), "qa-without-evidence");
    }
}

#[test]
fn an_agent_cannot_accept_a_failure() {
    let repo = adopted(&[], WHOLE);
    let claude = at_work(&repo);
    assert_blocked(&claude.asks_to_run("harsh-critic qa --timeout 9 --baseline"), "accepts failing tests");
    assert_blocked(&claude.asks_to_write(".harsh-critic/known-failures.toml", ""), "known-failures.toml");
    assert_silent(claude.asks_to_run("harsh-critic qa -- detect-secrets --baseline x"));
}

#[test]
fn a_checkpoint_may_be_saved_and_reported_but_is_not_done() {
    let repo = adopted(&[("adds", "ok")], WHOLE);
    let claude = at_work(&repo);
    claude.tries("HARSH_CRITIC_WIP=1 git commit -qm Checkpoint");
    assert_silent(claude.stops("I saved a checkpoint. The work is unfinished."));
    claude.prompt("Finish it.");
    assert_blocked(&claude.stops("Done."), "evidence-missing");
    claude.tries("../pytest .");
    assert_silent(claude.stops("Done."));
}

#[test]
fn a_later_conversation_is_asked_about_a_checkpoint_once_unless_it_changes_code() {
    let repo = adopted(&[("adds", "ok")], WHOLE);
    repo.stage("refunds.case", "no");
    repo.sh("HARSH_CRITIC_WIP=1 git commit -qm Checkpoint").exits(0);
    let claude = Claude(&repo);
    claude.prompt("Finish it.");
    for _ in 0..2 {
        assert_blocked(&claude.stops("Done."), "evidence-missing");
    }
    claude.prompt("Make a branch for it.");
    assert_silent(claude.stops("Done."));
}
