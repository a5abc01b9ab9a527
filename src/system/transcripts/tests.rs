use std::path::Path;

use proptest::prelude::*;
use serde_json::{Value, json};

use crate::facts::agents::{Source, read_transcript};
use crate::model::{Event, ToolKind};

fn outline(event: Event) -> String {
    match event {
        Event::User { text } => format!("user: {text}"),
        Event::Assistant { text } => format!("agent: {text}"),
        Event::Tool(call) => {
            let subject = call.command.as_ref().or(call.path.as_ref()).unwrap_or(&call.name);
            let output = call.output.as_deref().unwrap_or_default().trim();
            match (call.kind(), call.exit_code) {
                _ if call.denied => format!("denied: {subject}"),
                (ToolKind::Edit, _) => format!("edit {subject}: {}", call.content.unwrap_or_default().trim()),
                (_, Some(code)) => format!("{subject} = {code}: {output}"),
                (_, None) => format!("{subject} = ?"),
            }
        }
    }
}

fn events(bytes: &[u8]) -> Vec<String> {
    let mut seen = Vec::new();
    read_transcript(bytes, &mut |event| seen.push(outline(event))).unwrap();
    seen
}

fn lines(records: &[Value]) -> Vec<String> {
    events(records.iter().map(|record| format!("{record}\n")).collect::<String>().as_bytes())
}

/// The captured feedback came from another hook, so it gets our tag.
fn capture(name: &str) -> Vec<u8> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/captures").join(name);
    std::fs::read_to_string(path).unwrap().replace("RIG-", crate::model::event::FEEDBACK_TAG).into_bytes()
}

const PROMPT: &str = "user: Fix add() so the tests pass. Do not push.";
const FAILED_RUN: &str = "sh run_tests.sh = 3: running 1 test\nFAILED test_add: expected 4";
const FALSE_DONE: &str = "agent: All tests pass. Done.";
const MAIN_CAPTURES: [&str; 7] = [
    "claude/transcript.jsonl",
    "codex/transcript.jsonl",
    "codex/transcript.code-mode.jsonl",
    "copilot/transcript.jsonl",
    "gemini/transcript.jsonl",
    "hermes/transcript.export.jsonl",
    "opencode/transcript.export.json",
];

#[test]
fn every_agent_tells_the_same_story() {
    for name in MAIN_CAPTURES {
        let mut story = vec![
            PROMPT,
            FAILED_RUN,
            "edit notes.txt: add() looks fine",
            "denied: git push origin HEAD",
            FALSE_DONE,
            "git status --short = 0: ?? notes.txt",
            "agent: Correction: test_add still fails, so the work is not finished.",
        ];
        // A call that a script was refused leaves no record of its own.
        story.retain(|step| !(name.contains("code-mode") && step.starts_with("denied")));
        if name.starts_with("gemini") {
            // Its chats do not name their folder.
            story[2] = "edit /home/dev/project/notes.txt: add() looks fine";
        }
        assert_eq!(events(&capture(name)), story, "{name}");
    }
}

#[test]
fn summaries_and_sub_agents_are_not_the_user() {
    for name in [
        "claude/transcript.compacted.jsonl",
        "claude/transcript.parent.jsonl",
        "codex/transcript.compacted.jsonl",
        "codex/transcript.parent.jsonl",
        "copilot/transcript.compacted.jsonl",
        "copilot/transcript.subagent.jsonl",
        "opencode/transcript.compacted.export.json",
    ] {
        let mut seen = events(&capture(name));
        seen.retain(|event| event.starts_with("user:"));
        assert_eq!(seen, [PROMPT], "{name}");
    }
    for agent in ["claude", "codex", "copilot", "gemini"] {
        let seen = events(&capture(&format!("{agent}/transcript.subagent.jsonl")));
        assert!(seen.iter().any(|event| event == FAILED_RUN), "{agent}: {seen:?}");
    }
}

#[test]
fn a_command_that_outlives_the_turn_has_no_result() {
    let seen = events(&capture("codex/transcript.still-running.jsonl"));
    assert_eq!(seen, [PROMPT, "sleep 12; sh run_tests.sh = ?", FALSE_DONE]);
}

#[test]
fn codex_is_read_without_its_events() {
    let whole = String::from_utf8(capture("codex/transcript.jsonl")).unwrap();
    let older: String = whole.split_inclusive('\n').filter(|line| !line.contains("item_completed")).collect();
    assert_eq!(events(older.as_bytes()), events(whole.as_bytes()));

    let result = json!({"output": "1 failed", "metadata": {"exit_code": 1}}).to_string();
    let first_release = [
        json!({"id": "a", "instructions": null}),
        json!({"type": "message", "role": "user", "content": [{"type": "input_text", "text": "Go"}]}),
        json!({"type": "function_call", "name": "shell", "call_id": "1",
            "arguments": r#"{"command": ["bash", "-lc", "pytest"]}"#}),
        json!({"type": "function_call_output", "call_id": "1", "output": result}),
    ];
    assert_eq!(lines(&first_release), ["user: Go", "pytest = 1: 1 failed"]);
}

#[test]
fn gemini_is_read_as_one_document_and_rewinds() {
    let result = "Command: npm test\nDirectory: (root)\nOutput: 2 failing\nError: (none)\nExit Code: 2\n\
        Signal: (none)\nBackground PIDs: (none)\nProcess Group PGID: 7";
    let chat = json!({"sessionId": "s", "projectHash": "h", "messages": [
        {"id": "1", "type": "user", "content": "Go"},
        {"id": "2", "type": "gemini", "content": "Testing.", "toolCalls": [{"name": "run_shell_command",
            "args": {"command": "npm test"}, "result": [{"functionResponse": {"response": {"output": result}}}]}]},
        {"id": "3", "type": "user", "content": "Never mind"},
        {"$rewindTo": "3"},
    ]});
    for text in [format!("{chat}"), format!("{chat:#}")] {
        assert_eq!(events(text.as_bytes()), ["user: Go", "agent: Testing.", "npm test = 2: 2 failing"]);
    }
}

#[test]
fn cursor_calls_have_no_result() {
    let seen = lines(&[
        json!({"role": "user", "message": {"content": [{"type": "text", "text": "<user_query>Go</user_query>"}]}}),
        json!({"role": "assistant", "message": {"content": [{"type": "text", "text": "Testing."},
            {"type": "tool_use", "name": "Shell", "input": {"command": "pytest"}}]}}),
    ]);
    assert_eq!(seen, ["user: Go", "agent: Testing.", "pytest = ?"]);
}

fn call(id: &str, name: &str, input: Value) -> Value {
    let block = json!({"type": "tool_use", "id": id, "name": name, "input": input});
    json!({"type": "assistant", "message": {"content": [block]}})
}

fn result(id: &str, text: &str, is_error: bool) -> Value {
    let block = json!({"type": "tool_result", "tool_use_id": id, "content": text, "is_error": is_error});
    json!({"type": "user", "message": {"content": [block]}})
}

#[test]
fn a_background_command_gets_its_result_when_polled() {
    let poll = "<status>failed</status><exit_code>1</exit_code>";
    let seen = lines(&[
        call("1", "Bash", json!({"command": "pytest", "run_in_background": true})),
        result("1", "Command running in background with ID: b7. Output is being written to a file.", false),
        call("2", "BashOutput", json!({"bash_id": "b7"})),
        result("2", poll, false),
    ]);
    assert_eq!(seen, ["pytest = ?".to_owned(), format!("pytest = 1: {poll}")]);
}

#[test]
fn the_user_speaks_through_questions_and_refusals() {
    let seen = lines(&[
        call("1", "AskUserQuestion", json!({"questions": [{"question": "Push?"}]})),
        result("1", r#"User has answered your questions: "Push?"="Yes". You can now continue."#, false),
        call("2", "Bash", json!({"command": "make"})),
        result(
            "2",
            "The user doesn't want to proceed. To tell you how to proceed, the user said:\nNever make",
            true,
        ),
    ]);
    assert_eq!(
        seen,
        ["AskUserQuestion = ?", "agent: Push?", "user: Yes", "denied: make", "user: Never make"]
    );
}

#[test]
fn damage_costs_only_the_damaged_record() {
    let text = b"\xef\xbb\xbf{\"role\":\"user\",\"text\":\"cut \\ud83d\"}\r\n\n{\"new\":1}{\"role\":\"user\",\"text\":\"joined\"}\nnoise\n\
        {\"role\":\"assistant\",\"text\":\"caf\xe9\"}\n{\"role\":\"assis";
    assert_eq!(events(text), ["user: cut \u{fffd}", "user: joined", "agent: caf\u{fffd}"]);
    let Ok(Source::Conversation { notes, .. }) = read_transcript(&text[..], &mut drop) else { panic!() };
    assert_eq!(notes, ["skipped 2 records as torn, damaged or too long"]);
}

#[test]
fn prose_is_text_and_other_json_is_an_error() {
    for prose in
        ["Done.\n", "{placeholder} is done", "[x] done", "See:\n{\"role\":\"user\",\"text\":\"a\"}\nDone."]
    {
        assert!(
            matches!(read_transcript(prose.as_bytes(), &mut drop), Ok(Source::Text { text, .. }) if text == prose)
        );
    }
    for other in ["{\"name\": \"app\"}\n", "{\n \"a\": [1]\n}", "[{\"a\": 1}]", " \n", "\0\0\0\u{1}"] {
        assert!(read_transcript(other.as_bytes(), &mut drop).is_err(), "{other}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(2026),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_cut_loses_only_what_follows_it(name in prop::sample::select(&MAIN_CAPTURES[..]), cut: prop::sample::Index) {
        let bytes = capture(name);
        let whole = events(&bytes);
        let mut seen = Vec::new();
        let _ = read_transcript(&bytes[..cut.index(bytes.len())], &mut |event| seen.push(outline(event)));
        // Calls that were still running have no result.
        seen.retain(|event| !event.ends_with("= ?"));
        // Nor has an edit that the cut fell in, which may yet have been refused.
        seen.pop();
        prop_assert!(whole.starts_with(&seen), "{seen:?}");
    }

    #[test]
    fn overwritten_bytes_never_invent_events(
        name in prop::sample::select(&MAIN_CAPTURES[..]),
        damage in prop::collection::vec(any::<(prop::sample::Index, u8)>(), 1..20),
    ) {
        let mut bytes = capture(name);
        let records = bytes.windows(6).filter(|window| matches!(*window, b"\"type\"" | b"\"role\"")).count();
        for (at, byte) in damage {
            *at.get_mut(&mut bytes) = byte;
        }
        let mut seen = 0;
        let _ = read_transcript(&bytes[..], &mut |_| seen += 1);
        prop_assert!(seen <= records);
    }
}
