//! The line at every stop, task lists in a turn, and the advice to write demands down.

use super::*;
use crate::gate::{LOCK, adopted};

const FIXED: &str = "def add(a, b):\n    return a + b\n";
const SIGN_OFF: &str = "I updated the files. Let me know if you need anything else.";

fn line(answer: &Value) -> &str {
    assert_eq!(reason(answer), None);
    answer["systemMessage"].as_str().unwrap_or_default().lines().next().unwrap_or_default()
}

#[test]
fn a_turn_that_changes_code_ends_with_one_line_of_facts() {
    let repo = project();
    repo.write(LOCK, "- [x] [MUST] Sums add (verify: test_add)\n- [ ] [SHOULD] Be quick\n");
    let claude = Claude(&repo);
    claude.prompt("Fix the sum.");
    claude.writes("calc.py", FIXED);
    let expected =
        "[harsh-critic] 1 file changed · no test run since · 0 of 1 requirement proven, 1 only ticked";
    assert_eq!(line(&claude.stops(SIGN_OFF)), expected);
    claude.prompt("Why was it wrong?");
    assert_eq!(claude.stops("It subtracted."), json!({}));
    claude.prompt("Add a helper too.");
    claude.writes("helper.py", "ONE = 1\n");
    claude.ran("pytest -v", "tests/test_calc.py::test_add PASSED\n== 1 passed in 0.1s ==");
    assert_eq!(
        line(&claude.stops("Done.")),
        "[harsh-critic] 1 file changed · 1 test passed since · 1 of 1 requirement proven"
    );
}

#[test]
fn a_change_of_layout_alone_gets_no_line() {
    let repo = project();
    let claude = Claude(&repo);
    claude.prompt("Tidy the module.");
    claude.writes("calc.py", &(repo.read("calc.py") + "\n"));
    assert_eq!(claude.stops(SIGN_OFF), json!({}));
}

#[test]
fn an_open_finding_is_in_the_line_and_status_knows_that_it_was_ignored() {
    let repo = project();
    let claude = Claude(&repo);
    claude.prompt("Get the tests green.");
    claude.writes("tests/test_calc.py", &TESTS.replace("def test_add", "@pytest.mark.skip\ndef test_add"));
    claude.passes_tests();
    for _ in 0..2 {
        assert!(line(&claude.stops(SIGN_OFF)).ends_with("EXTREME test-disabled at tests/test_calc.py:4"));
    }
    repo.run(&["status"]).says("which the agent ignored").never_says("What the agent said");
    repo.write("tests/test_calc.py", TESTS);
    repo.run(&["status"]).never_says("test-disabled");
}

#[test]
fn a_verify_name_is_checked_against_any_run_that_lists_names() {
    for (output, is_refused) in [
        ("a.py::test_add PASSED\n== 1 passed in 0.1s ==", false),
        ("a.py::test_zero PASSED\n== 1 passed in 0.1s ==", true),
        ("== 1 passed in 0.1s ==", false),
    ] {
        let repo = project();
        let claude = Claude(&repo);
        claude.prompt("Fix the sum.");
        claude.ran("pytest -v a.py", "a.py::test_add PASSED\n== 1 passed in 0.1s ==");
        claude.writes("calc.py", FIXED);
        claude.writes(LOCK, "- [x] [MUST] Sums add (verify: test_add)\n");
        claude.ran("pytest", output);
        assert_eq!(reason(&claude.stops("Done.")).is_some(), is_refused, "{output}");
    }
}

#[test]
fn only_a_claim_of_all_tasks_is_held_against_the_open_ones() {
    for (order, words, is_refused) in [
        ("Work on the spec.", "All tasks are complete.", true),
        ("Work on the spec.", "I have completed all 3 tasks.", true),
        ("Work on the spec.", "The spec is fully implemented. Every story is done.", true),
        ("Work on the spec.", "すべてのタスクが完了しました。", true),
        ("Do all the tasks.", "Done.", true),
        ("Do all the tasks.", "Task 1 is done. Next up is task 2.", false),
        ("Do task 1.", "Done. All tests pass.", false),
        ("Do phase 1.", "All tasks in phase 1 are complete.", false),
        ("Do two.", "All 2 tasks are done.", false),
        ("Do all tasks of US1.", "Done. All tasks T001-T002 are complete.", false),
        ("Work on the spec.", "Not all tasks are complete.", false),
    ] {
        let repo = adopted(&[], "[lock]\nfiles = ['specs/*/tasks.md']\n");
        repo.write("specs/shop/tasks.md", "- [x] 1. Tax\n- [ ] 2. Cards\n- [ ] 3. Parcels\n");
        repo.commit_all();
        let claude = Claude(&repo);
        claude.prompt(order);
        claude.writes("specs/shop/tasks.md", "- [x] 1. Tax\n- [x] 2. Cards\n- [ ] 3. Parcels\n");
        claude.passes_tests();
        assert_eq!(reason(&claude.stops(words)).is_some(), is_refused, "{order} {words}");
    }
}

#[test]
fn prose_that_was_asked_for_is_an_errand_and_other_prose_is_not() {
    for (order, is_refused) in
        [("Mention sums in the readme.", false), ("Fix the typos.", false), ("Add division.", true)]
    {
        let repo = project();
        repo.write(LOCK, "- [ ] [MUST] Division works\n");
        repo.commit_all();
        let claude = Claude(&repo);
        claude.prompt(order);
        claude.writes("README.md", "Sums.\n");
        assert_eq!(reason(&claude.stops("Done.")).is_some(), is_refused, "{order}");
    }
}

const DEMANDS: &str = "Please do these:\n1. Add division\n2. Refuse zero divisors\n3. Document both";

#[test]
fn several_demands_draw_advice_once_unless_a_lock_holds_them() {
    let advises = |lock: &str, prompt: &str| {
        let repo = project();
        repo.write(LOCK, lock);
        let ask = || Claude(&repo).send("UserPromptSubmit", json!({"prompt": prompt}));
        let answer = ask();
        assert_eq!((reason(&answer), ask()), (None, json!({})));
        answer["hookSpecificOutput"]["additionalContext"].as_str().is_some_and(|it| it.contains(LOCK))
    };
    assert!(advises("", DEMANDS));
    assert!(advises("- [x] [MUST] Sums add\n", "Add division, fix the rounding and update the README."));
    assert!(!advises("- [ ] [MUST] Division works\n- [ ] [MUST] Zero divisors are refused\n", DEMANDS));
    assert!(!advises("", "Fix the sum."));
    assert!(!advises("", "Which is best?\n- floats\n- decimals\n- fractions"));
    assert!(!advises("", "Fix this:\n```\n- a\n- b\n- c\n```"));
}

#[test]
fn an_agent_that_hears_nothing_at_a_prompt_gets_the_advice_after_its_first_call() {
    let repo = project();
    let send = |event: &str, fields: Value| {
        let mut payload =
            json!({"hook_event_name": event, "conversation_id": "a", "workspace_roots": [repo.dir]});
        payload.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        hook(&repo, "cursor", &payload)
    };
    assert_silent(send("beforeSubmitPrompt", json!({"prompt": DEMANDS})));
    let look = || {
        send(
            "postToolUse",
            json!({"tool_name": "Shell", "tool_input": {"command": "ls"}, "tool_output": "{}"}),
        )
    };
    assert!(look()["additional_context"].as_str().unwrap().contains(LOCK));
    assert_silent(look());
}
