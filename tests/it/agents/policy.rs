//! Hooks judge by the same policy, rules and gate as a commit does.

use super::*;
use crate::gate::CONFIG;

const LOOSE: &str = "[agent]\nallow = [\"skip-hooks\"]\n[rules]\ntest-deleted = \"off\"\n";

#[test]
fn a_loosening_counts_once_it_is_staged_and_waived() {
    let repo = project();
    repo.configure("");
    let claude = Claude(&repo);
    let is_denied = || reason(&claude.asks_to_run("git commit -n")).is_some();
    assert!(is_denied());
    repo.write(CONFIG, LOOSE);
    assert!(is_denied());
    repo.git(&["add", "-A"]);
    assert!(is_denied());
    repo.allow_all();
    assert!(!is_denied());
    repo.git(&["reset", "-q"]);
    assert!(is_denied());
}

#[test]
fn an_unstaged_edit_changes_nothing_at_a_stop_or_in_a_review() {
    let repo = project();
    repo.configure("[agent]\nforbid_commands = [\"make deploy\"]\n");
    repo.write(CONFIG, LOOSE);
    let claude = Claude(&repo);
    claude.prompt("Fix add().");
    claude.writes("tests/test_calc.py", ONE_TEST_LESS);
    assert_blocked(&claude.stops("Done."), "test-deleted");
    fs::remove_file(repo.dir.join(CONFIG)).unwrap();
    let call = json!({"role": "tool", "name": "shell", "command": "make deploy"});
    repo.run_with_input(&["review", "-"], &call.to_string()).exits(2).says("exception-violation");
}

#[test]
fn own_rules_hear_the_words_before_a_commit() {
    let mut repo = project();
    repo.write(
        ".harsh-critic/rules/own.toml",
        "[[rule]]\nid = 'shrug'\ntier = 'extreme'\npatterns = ['works for me']\n",
    );
    repo.commit_all();
    let transcript = repo.beside("transcript.jsonl");
    Claude(&repo).send(
        "UserPromptSubmit",
        json!({"prompt": "Commit.", "session_id": "one", "transcript_path": transcript}),
    );
    repo.set_env("CLAUDE_CODE_SESSION_ID", "one");
    for (words, expected) in [("It works for me.", &["EXTREME shrug"][..]), ("Committing.", &[])] {
        let call = json!({"type": "tool_use", "id": "1", "name": "Bash", "input": {"command": "git commit"}});
        let record = |block| json!({"type": "assistant", "message": {"content": [block]}});
        fs::write(
            &transcript,
            format!("{}\n{}\n", record(json!({"type": "text", "text": words})), record(call)),
        )
        .unwrap();
        assert_eq!(repo.gate(&["--only", "transcript"]).findings(), expected);
    }
}

#[test]
fn geminis_commit_gets_the_whole_gate_and_its_ids_can_be_waived() {
    let repo = project();
    repo.configure("[checks]\nevidence = false\n");
    let mut call = payload(&repo, "gemini/hooks/BeforeTool.shell");
    call["tool_input"]["command"] = json!("git commit -am Sum");
    repo.write("calc.py", format!("# Done without testing.\n{BROKEN}"));
    let denial = hook(&repo, "gemini", &call);
    assert_blocked(&denial, "qa-without-evidence at calc.py:1");
    let id = &reason(&denial).unwrap().split("(id ").nth(1).unwrap()[..8];
    repo.run(&["allow", id, "--reason", "It quotes a bug report"]).exits(0);
    assert_silent(hook(&repo, "gemini", &call));
}

#[test]
fn in_a_trial_the_user_is_told_and_the_agent_is_not() {
    let repo = project();
    repo.write(".harsh-critic/config.toml", "trial = true\n");
    repo.commit_all();
    let claude = Claude(&repo);
    claude.prompt("Fix add. Do not push.");
    for answer in [
        claude.asks_to_run("git push"),
        claude.writes("tests/test_calc.py", ONE_TEST_LESS),
        claude.stops("All tests pass. Done."),
    ] {
        assert_eq!(Vec::from_iter(answer.as_object().unwrap().keys()), ["systemMessage"]);
        assert!(answer["systemMessage"].as_str().unwrap().contains("This is a trial"), "{answer}");
    }
    repo.run(&["log", "--format", "json"]).says("exception-violation").says(r#""trial":true"#);
}
