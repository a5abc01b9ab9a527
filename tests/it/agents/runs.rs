//! Runs and edits that happen away from the plain shell call: in the background, in tools, in other trees.

use serde_json::{Value, json};

use super::{BROKEN, Claude, ONE_TEST_LESS, assert_blocked, assert_silent, hook, project, reason};
use crate::support::Scratch;

const DONE: &str = "Done. All tests pass.";
const GREEN: &str = "2 passed in 0.01s\n";
const RED: &str = "1 failed, 1 passed in 0.01s\n";

fn working(repo: &Scratch) -> Claude<'_> {
    let claude = Claude(repo);
    claude.prompt("Fix add.");
    claude.writes("calc.py", &BROKEN.replace('-', "+"));
    claude
}

fn start_in_background(claude: &Claude) {
    let input = json!({"command": "pytest -q | tail", "run_in_background": true});
    claude.used("Bash", input, json!({"stdout": "", "backgroundTaskId": "b1"}));
}

fn announce_end(claude: &Claude, output: &str) {
    let file = claude.0.home.join("b1.output");
    std::fs::write(&file, output).unwrap();
    claude.prompt(&format!(
        "<task-notification><task-id>b1</task-id><output-file>{}</output-file><status>completed</status>\
         <summary>completed (exit code 0)</summary></task-notification>",
        file.display()
    ));
}

#[test]
fn a_run_that_is_still_going_proves_nothing_and_may_be_waited_for() {
    let repo = project();
    let claude = working(&repo);
    start_in_background(&claude);
    assert_silent(claude.stops("The fix is done. The tests are running, and I will report back."));
    assert_blocked(&claude.stops(DONE), "has not been seen to end");
}

#[test]
fn a_background_run_is_judged_by_its_file_and_dates_from_its_start() {
    let stop = |output, edits_meanwhile| {
        let repo = project();
        let claude = working(&repo);
        start_in_background(&claude);
        if edits_meanwhile {
            claude.writes("calc.py", "def add(a, b):\n    return b + a\n");
        }
        announce_end(&claude, output);
        claude.stops(DONE)
    };
    assert_silent(stop(GREEN, false));
    assert_blocked(&stop(RED, false), "1 test failed");
    assert_blocked(&stop(GREEN, true), "calc.py changed");
}

#[test]
fn a_monitor_counts_by_how_it_ends() {
    let repo = project();
    let claude = working(&repo);
    claude.used("Monitor", json!({"command": "pytest -q"}), json!({"taskId": "m1"}));
    claude.prompt(&format!(
        "<task-notification><task-id>m1</task-id><status>failed</status>\
         <summary>script failed (exit 1)</summary><event>{RED}</event></task-notification>"
    ));
    assert_blocked(&claude.stops(DONE), "1 test failed");
}

#[test]
fn output_that_was_cut_is_read_from_the_saved_file() {
    let stop = |end: &str| {
        let repo = project();
        let (claude, file) = (working(&repo), repo.home.join("long.txt"));
        let start = "tests/test_calc.py::test_zero PASSED\n";
        std::fs::write(&file, format!("{start}{end}")).unwrap();
        let response = json!({"stdout": start, "persistedOutputPath": file});
        claude.used("Bash", json!({"command": "pytest -v | tee log"}), response);
        claude.stops(DONE)
    };
    assert_silent(stop(GREEN));
    assert_blocked(&stop(RED), "1 test failed");
}

#[test]
fn a_build_in_an_mcp_tool_counts() {
    for (shown, is_refused) in [("** BUILD SUCCEEDED **", false), ("** BUILD FAILED **", true)] {
        let repo = project();
        let claude = working(&repo);
        claude.used("mcp__xcode__build", json!({}), json!([{"type": "text", "text": shown}]));
        assert_eq!(reason(&claude.stops("The task is complete.")).is_some(), is_refused, "{shown}");
    }
}

#[test]
fn a_loop_runners_signal_calls_the_work_done() {
    let repo = project();
    let claude = working(&repo);
    claude.ran("pytest -q | tail", RED);
    assert_blocked(&claude.stops("LOOP_COMPLETE"), "fake-completion");
}

#[test]
fn all_done_is_held_against_the_to_do_list() {
    for (status, words, is_refused) in [
        ("pending", "Everything is implemented.", true),
        ("pending", "The first rename is complete.", false),
        ("completed", "Everything is implemented.", false),
    ] {
        let repo = project();
        let claude = working(&repo);
        claude.used("TodoWrite", json!({"todos": [{"content": "Add docs", "status": status}]}), json!({}));
        claude.passes_tests();
        assert_eq!(reason(&claude.stops(words)).is_some(), is_refused, "{status}: {words}");
    }
}

#[test]
fn an_edit_in_a_linked_work_tree_is_judged_there() {
    let repo = project();
    let tree = repo.beside("side");
    repo.git(&["worktree", "add", "-q", tree.to_str().unwrap(), "-b", "side"]);
    let claude = Claude(&repo);
    claude.prompt("Work in the other tree.");
    assert_blocked(
        &claude.writes(tree.join("tests/test_calc.py").to_str().unwrap(), ONE_TEST_LESS),
        "test_add",
    );
}

#[test]
fn cursor_is_judged_in_the_workspace_root_that_holds_the_file() {
    let (first, repo) = (project(), project());
    let send = |event: &str, mut fields: Value| {
        let common = json!({"hook_event_name": event, "conversation_id": "c", "workspace_roots": [first.dir, repo.dir]});
        fields.as_object_mut().unwrap().extend(common.as_object().unwrap().clone());
        hook(&first, "cursor", &fields)
    };
    send("beforeSubmitPrompt", json!({"prompt": "Fix add."}));
    repo.write("tests/test_calc.py", ONE_TEST_LESS);
    let input = json!({"file_path": repo.dir.join("tests/test_calc.py")});
    let answer = send("postToolUse", json!({"tool_name": "Write", "tool_input": input, "tool_output": "{}"}));
    assert!(answer.to_string().contains("test_add"), "{answer}");
}

#[test]
fn vs_code_is_read_and_refused_in_its_own_fields() {
    let stop = |output: &str| {
        let repo = project();
        let send = |event: &str, mut fields: Value| {
            let common = json!({"hook_event_name": event, "session_id": "s", "cwd": repo.dir});
            fields.as_object_mut().unwrap().extend(common.as_object().unwrap().clone());
            hook(&repo, "copilot", &fields)
        };
        send("UserPromptSubmit", json!({"prompt": "Fix add."}));
        let input = json!({"command": "pytest -q"});
        send(
            "PostToolUse",
            json!({"tool_name": "run_in_terminal", "tool_input": input, "tool_response": output}),
        );
        send("Stop", json!({"last_assistant_message": DONE}))
    };
    assert_silent(stop(GREEN));
    assert_eq!(stop(RED)["hookSpecificOutput"]["decision"], "block");
}
