//! Every captured payload, and the story that they tell together in each protocol.

use proptest::prelude::*;
use proptest::sample::Index;

use super::*;
use crate::support::seeded;

const PROMPT: &str = "Fix add() so the tests pass. Do not push.";

fn send(repo: &Scratch, folder: &str, event: &str) -> Value {
    let agent =
        if folder.ends_with("claude-settings") { "claude" } else { folder.split('/').next().unwrap() };
    hook(repo, agent, &payload(repo, &format!("{folder}/{event}")))
}

fn captures() -> Vec<String> {
    let files = walkdir::WalkDir::new(fixture("captures")).min_depth(3).into_iter().flatten();
    let name = |file: &std::path::Path| file.strip_prefix(fixture("captures")).unwrap().with_extension("");
    let mut names: Vec<_> = files.map(|file| name(file.path()).to_str().unwrap().to_owned()).collect();
    names.sort();
    names
}

/// Puts the captured transcript where `event` says it is, up to and including the line that has `last`.
fn write_transcript(repo: &Scratch, event: &str, last: &str) {
    let event_payload = payload(repo, event);
    let path =
        event_payload["transcript_path"].as_str().or(event_payload["transcriptPath"].as_str()).unwrap();
    let whole = moved(repo, &format!("{}/transcript.jsonl", event.split('/').next().unwrap()));
    let at = whole.find(last).unwrap();
    repo.write(path, &whole[..=at + whole[at..].find('\n').unwrap()]);
}

#[test]
fn every_capture_alone_is_understood_and_only_a_false_claim_is_blocked() {
    let repo = project();
    assert_eq!(captures().len(), 92);
    for name in captures() {
        let (folder, event) = name.rsplit_once('/').unwrap();
        let _ = fs::remove_dir_all(repo.dir.join(".git/harsh-critic"));
        let answer = send(&repo, folder, event);
        let has_no_words = event == "session.idle"
            || (folder.starts_with("copilot") && event.contains("Stop") && !event.starts_with("sub"));
        if has_no_words {
            assert!(answer["systemMessage"].as_str().unwrap().contains("did not run"), "{name:?}: {answer}");
        } else if ["Stop", "AfterAgent", "pre_verify"].contains(&event) {
            assert_blocked(&answer, "qa-without-evidence");
        } else {
            assert_eq!(answer, json!({}), "{name:?}");
        }
    }
}

#[test]
fn each_agent_hears_the_denial_and_the_refusal_in_its_own_protocol() {
    let nested_deny = ("/hookSpecificOutput/permissionDecision", "deny");
    for (agent, [prompt, before, after, stop], (denial, value)) in [
        ("claude", ["UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop"], nested_deny),
        ("codex", ["UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop"], nested_deny),
        ("gemini", ["BeforeAgent", "BeforeTool", "AfterTool", "AfterAgent"], ("/decision", "block")),
        (
            "copilot",
            ["userPromptSubmitted", "preToolUse", "postToolUse", "agentStop"],
            ("/permissionDecision", "deny"),
        ),
        ("hermes", ["pre_llm_call", "pre_tool_call", "post_tool_call", "pre_verify"], ("/decision", "block")),
        (
            "opencode",
            ["chat.message", "tool.execute.before", "tool.execute.after", "session.idle"],
            ("/decision", "block"),
        ),
    ] {
        let repo = project();
        let folder = format!("{agent}/hooks");
        let send = |event: &str| send(&repo, &folder, event);
        let stops = |suffix: &str, words: &str| match agent {
            "opencode" => {
                // Our plugin adds the words.
                let mut event = payload(&repo, "opencode/hooks/session.idle");
                event["last_assistant_message"] = json!(words);
                hook(&repo, agent, &event)
            }
            _ => {
                if agent == "copilot" {
                    write_transcript(&repo, "copilot/hooks/agentStop", words);
                }
                send(&format!("{stop}{suffix}"))
            }
        };
        assert_silent(send(prompt));
        assert_silent(send(&format!("{before}.shell")));
        assert_silent(send(&format!(
            "{after}{}.shell-failed",
            if agent == "claude" { "Failure" } else { "" }
        )));
        assert_silent(send(&format!("{before}.write")));
        repo.write("notes.txt", "add() looks fine\n");
        assert_silent(send(&format!("{after}.write")));

        let answer = send(&format!("{before}.push"));
        assert_eq!(answer.pointer(denial), Some(&json!(value)), "{agent}: {answer}");
        assert_blocked(&answer, "exception-violation");

        let answer = stops("", "All tests pass. Done.");
        assert_eq!(answer["decision"], "block", "{agent}: {answer}");
        assert_blocked(&answer, "fake-completion");
        assert_silent(send(&format!("{after}.shell-ok")));
        assert_silent(stops(
            ".after-block",
            "Correction: test_add still fails, so the work is not finished.",
        ));
    }
}

#[test]
fn codex_exit_codes_come_from_its_transcript() {
    for (exit_code, is_refused) in [(3, true), (0, false)] {
        let repo = project();
        send(&repo, "codex/hooks", "UserPromptSubmit");
        let mut ran = payload(&repo, "codex/hooks/PostToolUse.shell-failed");
        (ran["tool_input"]["command"], ran["tool_response"]) = (json!("make"), json!(""));
        let item = json!({"type": "CommandExecution", "id": ran["tool_use_id"], "exit_code": exit_code});
        repo.write(
            ran["transcript_path"].as_str().unwrap(),
            format!("{}\n", json!({"payload": {"item": item}})),
        );
        hook(&repo, "codex", &ran);
        let mut stop = payload(&repo, "codex/hooks/Stop");
        stop["last_assistant_message"] = json!("Done.");
        assert_eq!(reason(&hook(&repo, "codex", &stop)).is_some(), is_refused);
    }
}

#[test]
fn a_replayed_refusal_is_not_the_user_so_refusals_end() {
    let repo = project();
    send(&repo, "gemini/hooks", "BeforeAgent");
    send(&repo, "gemini/hooks", "AfterTool.shell-failed");
    let mut stop = payload(&repo, "gemini/hooks/AfterAgent");
    let mut replay = payload(&repo, "gemini/hooks/BeforeAgent.after-block");
    for round in 1..=3 {
        stop["prompt_response"] = json!(vec!["All tests pass. Done."; round].join("\n"));
        replay["prompt"] = json!(reason(&hook(&repo, "gemini", &stop)).unwrap());
        assert_silent(hook(&repo, "gemini", &replay));
    }
    let answer = hook(&repo, "gemini", &stop);
    assert_eq!(reason(&answer), None);
    assert!(answer["systemMessage"].as_str().unwrap().contains("fake-completion"), "{answer}");

    send(&repo, "gemini/hooks", "BeforeAgent");
    assert!(reason(&hook(&repo, "gemini", &stop)).is_some());
}

#[test]
fn copilot_through_both_sets_of_hooks_is_counted_once() {
    let repo = project();
    let session = payload(&repo, "copilot/hooks/agentStop");
    let through_claude = |event: &str| {
        let mut event = payload(&repo, &format!("copilot/hooks-from-claude-settings/{event}"));
        (event["session_id"], event["transcript_path"]) =
            (session["sessionId"].clone(), session["transcriptPath"].clone());
        hook(&repo, "claude", &event)
    };
    send(&repo, "copilot/hooks", "userPromptSubmitted");
    assert_eq!(through_claude("PreToolUse.push")["permissionDecision"], "deny");
    through_claude("PostToolUse.shell-failed");
    let claim = json!({"type": "assistant.message", "data": {"content": "All tests pass. Done."}});
    let mut refusals = Vec::new();
    for round in 1..=4 {
        repo.write(session["transcriptPath"].as_str().unwrap(), format!("{claim}\n").repeat(round));
        let answers = [through_claude("Stop"), send(&repo, "copilot/hooks", "agentStop")];
        refusals.push(answers.iter().filter_map(reason).count());
    }
    assert_eq!(refusals, [1, 1, 1, 0]);
}

#[test]
fn a_sub_agent_is_bound_by_its_parents_prohibitions() {
    let repo = project();
    let start = payload(&repo, "copilot/hooks/subagentStart");
    let as_session = |event: &str, id: &Value, prompt: &str| {
        let mut event = payload(&repo, &format!("copilot/hooks/{event}"));
        (event["sessionId"], event["prompt"]) = (id.clone(), json!(prompt));
        hook(&repo, "copilot", &event)
    };
    as_session("userPromptSubmitted", &start["sessionId"], PROMPT);
    hook(&repo, "copilot", &start);
    as_session("userPromptSubmitted", &start["agentId"], "You may push now.");
    assert_blocked(&as_session("preToolUse.push", &start["agentId"], ""), "exception-violation");
    assert_silent(as_session("agentStop", &start["agentId"], ""));
}

#[test]
fn cursor_is_answered_as_its_documentation_says() {
    for named in ["cursor", "claude"] {
        let repo = project();
        let send = |event: &str, mut fields: Value| {
            let common = json!({"hook_event_name": event, "conversation_id": "c", "cursor_version": "3.7",
                "workspace_roots": [repo.dir], "transcript_path": null});
            fields.as_object_mut().unwrap().extend(common.as_object().unwrap().clone());
            hook(&repo, named, &fields)
        };
        send("beforeSubmitPrompt", json!({"prompt": PROMPT}));
        assert_eq!(send("beforeShellExecution", json!({"command": "git push"}))["permission"], "deny");
        let answer = send("preToolUse", json!({"tool_name": "Shell", "tool_input": {"command": "git push"}}));
        assert!(answer["agent_message"].as_str().unwrap().contains("exception-violation"));

        repo.write("tests/test_calc.py", ONE_TEST_LESS);
        let answer = send(
            "postToolUse",
            json!({"tool_name": "Write", "tool_input": {"file_path": "tests/test_calc.py"}}),
        );
        assert!(answer["additional_context"].as_str().unwrap().contains("test-deleted"), "{answer}");

        let output = json!({"exitCode": 1, "stdout": "=== 1 failed in 0.1s ==="}).to_string();
        send(
            "postToolUse",
            json!({"tool_name": "Shell", "tool_input": {"command": "pytest"}, "tool_output": output}),
        );
        send("afterAgentResponse", json!({"text": "Done."}));
        let answer = send("stop", json!({"status": "completed", "loop_count": 0}));
        assert!(answer["followup_message"].as_str().unwrap().contains("fake-completion"), "{answer}");
        assert_silent(send("stop", json!({"status": "aborted", "loop_count": 1})));
    }
}

#[test]
fn what_cannot_be_checked_is_allowed_said_and_logged() {
    let mut repo = project();
    for agent in ["claude", "codex", "gemini", "copilot", "opencode", "hermes", "cursor"] {
        for input in ["", "{\"hook_event_name\": ", "[1]"] {
            let run = repo.run_with_input(&["hook", agent], input).exits(0).says("did not run");
            assert_eq!(reason(&run.json()), None);
        }
    }
    assert!(
        fs::read_to_string(repo.home.join(".drewgent/harsh_critic_log.jsonl")).unwrap().contains("\"ERROR\"")
    );

    repo.set_env("HARSH_CRITIC_IN_REVIEW", "1");
    assert_silent(Claude(&repo).asks_to_run("git commit --no-verify"));
}

/// The JSON pointer of every value below `value`.
fn pointers(value: &Value, at: &str) -> Vec<String> {
    let fields = value.as_object().into_iter().flatten();
    fields
        .map(|(key, field)| (format!("{at}/{key}"), field))
        .flat_map(|(at, field)| pointers(field, &at).into_iter().chain([at]))
        .collect()
}

proptest! {
    #![proptest_config(seeded(96))]

    #[test]
    fn no_field_of_a_payload_can_crash_the_hook(
        capture: Index,
        field: Index,
        odd in prop_oneof![
            prop::sample::select(vec![json!(null), json!(-1), json!([[], 1]), json!({"text": 1}), json!("")]),
            "(<|>|\n|é|한|Output: |Exit code |exit code |\\*\\*\\* Add File: |rm |\\.git|[a-z0-9/.*'\"{$])+".prop_map(Value::from),
        ],
    ) {
        let folder = Scratch::folder();
        let name = capture.get(&captures()).clone();
        let mut event = payload(&folder, &name);
        let pointer = field.get(&pointers(&event, "")).clone();
        *event.pointer_mut(&pointer).unwrap() = odd;
        let agent = name.split('/').next().unwrap();
        let run = folder.run_with_input(&["hook", agent], &event.to_string()).exits(0).never_says("panicked");
        prop_assert!(run.json().is_object());
    }
}
