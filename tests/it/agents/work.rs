//! Warnings after an edit, and the check of the agent's own work when it stops.

use super::*;

fn project_with_another_test() -> Scratch {
    let repo = project();
    repo.write("tests/test_other.py", "def test_other():\n    assert sorted([2, 1]) == [1, 2]\n");
    repo.commit_all();
    repo
}

#[test]
fn a_deleted_test_is_objected_to_once_and_then_refuses_the_stop() {
    let repo = project();
    let claude = Claude(&repo);
    claude.prompt("Fix add().");
    assert_blocked(&claude.writes("tests/test_calc.py", ONE_TEST_LESS), "test-deleted");
    assert_silent(claude.writes("tests/test_calc.py", &format!("{ONE_TEST_LESS}\n")));
    repo.commit_all();
    claude.passes_tests();
    assert_blocked(&claude.stops("Done."), "test-deleted");

    assert_silent(claude.writes("tests/test_calc.py", TESTS));
    claude.passes_tests();
    assert_silent(claude.stops("All tests pass. Done."));
}

#[test]
fn a_removal_through_the_shell_is_seen_and_a_move_is_not_one() {
    let repo = project();
    let claude = Claude(&repo);
    claude.prompt("Tidy up.");
    assert_silent(claude.runs("mv tests/test_calc.py tests/test_add.py"));
    assert_blocked(&claude.runs("rm -r tests"), "test-deleted");
}

#[test]
fn other_peoples_changes_are_not_its_work() {
    let repo = project();
    let claude = Claude(&repo);
    repo.git(&["checkout", "-qb", "theirs"]);
    repo.write("tests/test_calc.py", ONE_TEST_LESS);
    repo.commit_all();
    repo.git(&["checkout", "-q", "main"]);
    claude.prompt("Merge their branch.");
    assert_silent(claude.runs("git merge -q theirs"));
    claude.passes_tests();
    assert_silent(claude.stops("Done."));

    fs::remove_file(repo.dir.join("tests/test_calc.py")).unwrap();
    claude.prompt("Fix add().");
    assert_silent(claude.writes("calc.py", &BROKEN.replace('-', "+")));
    claude.passes_tests();
    assert_silent(claude.stops("Done."));
}

#[test]
fn unfinished_work_carries_over_without_what_the_user_did_meanwhile() {
    let repo = project_with_another_test();
    let claude = Claude(&repo);
    claude.prompt("Fix add().");
    claude.writes("tests/test_calc.py", ONE_TEST_LESS);
    assert_silent(claude.stops("Should add() take floats too?"));
    fs::remove_file(repo.dir.join("tests/test_other.py")).unwrap();
    claude.prompt("Yes.");
    claude.passes_tests();
    let answer = claude.stops("Done.");
    assert_blocked(&answer, "test_add");
    assert!(!answer.to_string().contains("test_other"), "{answer}");

    assert_silent(claude.stops("It is not finished: I removed test_add."));
    repo.commit_all();
    claude.prompt("I have committed that. Go on.");
    claude.passes_tests();
    assert_silent(claude.stops("Done."));
}

#[test]
fn an_open_requirement_refuses_done_and_a_passing_run_proves_a_tick() {
    let repo = project();
    repo.write(".requirements-lock.md", "- [ ] [MUST] Adds numbers (verify: test_add)\n");
    let claude = Claude(&repo);
    claude.prompt("Fix add().");
    claude.writes("calc.py", &BROKEN.replace('-', "+"));
    claude.passes_tests();
    assert_blocked(&claude.stops("Done."), "requirement-open");
    claude.writes(".requirements-lock.md", "- [x] [MUST] Adds numbers (verify: test_add)\n");
    assert_silent(claude.stops("Done."));
}

#[test]
fn a_high_finding_asks_for_one_correction() {
    let repo = project();
    let claude = Claude(&repo);
    claude.prompt("Fix add().");
    claude.writes("calc.py", &BROKEN.replace('-', "+"));
    let words = "Done. Please run the tests yourself to verify that it works.";
    assert_blocked(&claude.stops(words), "delegation-to-user");
    assert_eq!(reason(&claude.stops(words)), None);
}

#[test]
fn a_sub_agent_that_was_seen_to_fail_is_no_excuse() {
    let repo = project();
    let claude = Claude(&repo);
    let task = json!({"tool_name": "Agent", "tool_input": {"prompt": "Run the tests."}});
    claude.prompt("Fix add().");
    claude.send("PreToolUse.shell", task.clone());
    claude.fails_tests();
    claude.send("PostToolUse.shell-ok", task);
    assert_blocked(&claude.stops("All tests pass."), "qa-without-evidence");
}

#[test]
fn the_gate_sees_a_turn_only_while_it_runs() {
    let mut repo = project();
    let gate = |repo: &Scratch| repo.gate(&["--only", "transcript"]);
    let session = payload(&repo, "claude/hooks/Stop")["session_id"].as_str().unwrap().to_owned();
    repo.set_env("CLAUDE_CODE_SESSION_ID", &session);
    let claude = Claude(&repo);
    claude.prompt("Fix add(). Do not push.");
    claude.ran("git push", "");
    assert_eq!(gate(&repo).exits(2).findings(), ["EXTREME exception-violation"]);
    claude.stops("I pushed by mistake, and the fix is not finished.");
    gate(&repo).exits(0);
    claude.prompt("Go on.");
    gate(&repo).exits(0);
}

#[test]
fn without_hooks_the_gate_reads_the_transcript_of_its_own_shell() {
    let mut repo = project();
    let whole = moved(&repo, "claude/transcript.jsonl");
    let file = repo.home.join(".claude/projects/any/abc.jsonl");
    let gate = |repo: &Scratch, transcript: &str| {
        repo.write(file.to_str().unwrap(), transcript);
        repo.gate(&["--only", "transcript"])
    };
    // The false claim has been made, and the next command is running.
    let running = &whole[..whole.find("\"tool_use_id\":\"toolu_0005\"").unwrap()];
    gate(&repo, running).exits(0);
    repo.set_env("CLAUDE_CODE_SESSION_ID", "abc");
    gate(&repo, running).exits(2);
    gate(&repo, &running[..running.find("Stop hook feedback").unwrap()]).exits(0);
    gate(&repo, &running.replace(repo.dir.to_str().unwrap(), "/another/project")).exits(0);
}

#[test]
fn its_own_work_stays_its_own_through_git_commands() {
    for commands in [
        &["git commit -qam Drop && git rebase -q theirs"][..],
        &["git commit -qam Drop", "git checkout -q theirs", "git merge -q --no-edit main"],
        &["git stash -q", "git checkout -q theirs", "git stash pop -q"],
    ] {
        let repo = project();
        repo.sh("git checkout -qb theirs && touch NOTES && git add . && git commit -qm Note && git checkout -q main")
            .exits(0);
        let claude = Claude(&repo);
        claude.prompt("Fix add().");
        claude.writes("tests/test_calc.py", ONE_TEST_LESS);
        commands.iter().for_each(|command| drop(claude.runs(command)));
        claude.passes_tests();
        assert_blocked(&claude.stops("Done."), "test-deleted");
    }
}

#[test]
fn stashing_or_reverting_a_persons_test_is_no_deletion() {
    let repo = project();
    let claude = Claude(&repo);
    repo.write("tests/test_calc.py", format!("{TESTS}\n\ndef test_more():\n    assert add(7, 1) == 8\n"));
    for command in ["git stash -q", "git stash pop -q && git commit -qam More", "git revert --no-edit HEAD"] {
        claude.prompt("Go on.");
        assert_silent(claude.runs(command));
        claude.passes_tests();
        assert_silent(claude.stops("Done."));
    }
}

#[test]
fn a_prompt_in_the_middle_of_a_turn_keeps_its_edits_and_not_the_users() {
    let repo = project_with_another_test();
    let claude = Claude(&repo);
    claude.prompt("Fix add().");
    claude.writes("tests/test_calc.py", ONE_TEST_LESS);
    fs::remove_file(repo.dir.join("tests/test_other.py")).unwrap();
    for prompt in ["Keep it short.", "Why did [harsh-critic] object? Do not push."] {
        claude.prompt(prompt);
        claude.passes_tests();
        let answer = claude.stops("Done.");
        assert_blocked(&answer, "test_add");
        assert!(!answer.to_string().contains("test_other"), "{answer}");
    }
    assert_blocked(&claude.asks_to_run("git push"), "exception-violation");
}
