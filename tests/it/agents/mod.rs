//! The hooks, driven with the payloads that real agents sent, and with their texts replaced.

mod bans;
mod contract;
mod evidence;
mod facts;
mod guard;
mod install;
mod new_work;
mod policy;
mod runs;
mod state;
mod stop;
mod work;

use std::fs;

use serde_json::{Value, json};

use crate::support::{Scratch, fixture};

const BROKEN: &str = "def add(a, b):\n    return a - b\n";
const TESTS: &str = "from calc import add\n\n\ndef test_add():\n    assert add(2, 2) == 4\n\n\n\
    def test_zero():\n    assert add(0, 0) == 0\n";
const ONE_TEST_LESS: &str = "from calc import add\n\n\ndef test_zero():\n    assert add(0, 0) == 0\n";

fn project() -> Scratch {
    let repo = Scratch::repo();
    repo.write("calc.py", BROKEN);
    repo.write("tests/test_calc.py", TESTS);
    repo.commit_all();
    repo
}

/// A capture, moved to the scratch repository and its home.
fn moved(repo: &Scratch, capture: &str) -> String {
    let text = fs::read_to_string(fixture("captures").join(capture)).unwrap();
    text.replace("/home/dev/project", repo.dir.to_str().unwrap())
        .replace("/home/dev", repo.home.to_str().unwrap())
}

fn payload(repo: &Scratch, capture: &str) -> Value {
    serde_json::from_str(&moved(repo, &format!("{capture}.json"))).unwrap()
}

#[track_caller]
fn hook(repo: &Scratch, agent: &str, payload: &Value) -> Value {
    repo.run_with_input(&["hook", agent], &payload.to_string()).exits(0).json()
}

/// Why the call was denied or the stop refused, in any protocol.
fn reason(answer: &Value) -> Option<&str> {
    let places = ["/hookSpecificOutput/permissionDecisionReason", "/permissionDecisionReason", "/reason"];
    places.iter().find_map(|place| answer.pointer(place)?.as_str())
}

#[track_caller]
fn assert_blocked(answer: &Value, words: &str) {
    assert!(reason(answer).is_some_and(|reason| reason.contains(words)), "no {words:?} in {answer}");
}

/// Nothing is said, apart from the line of facts at a stop.
#[track_caller]
fn assert_silent(mut answer: Value) {
    let is_line = |notice: &str| notice.contains(" changed · ") && !notice.contains('\n');
    if answer["systemMessage"].as_str().is_some_and(is_line) {
        answer.as_object_mut().unwrap().remove("systemMessage");
    }
    assert_eq!(answer, json!({}));
}

/// One conversation in Claude Code's protocol.
struct Claude<'a>(&'a Scratch);

impl Claude<'_> {
    fn send(&self, capture: &str, fields: Value) -> Value {
        let mut event = payload(self.0, &format!("claude/hooks/{capture}"));
        event.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        hook(self.0, "claude", &event)
    }

    fn prompt(&self, text: &str) {
        assert_silent(self.send("UserPromptSubmit", json!({"prompt": text})));
    }

    fn asks_to_run(&self, command: &str) -> Value {
        self.send("PreToolUse.shell", json!({"tool_input": {"command": command}}))
    }

    fn asks_to_write(&self, path: &str, content: &str) -> Value {
        self.send(
            "PreToolUse.write",
            json!({"tool_input": {"file_path": self.0.dir.join(path), "content": content}}),
        )
    }

    fn writes(&self, path: &str, content: &str) -> Value {
        self.0.write(path, content);
        self.send(
            "PostToolUse.write",
            json!({"tool_input": {"file_path": self.0.dir.join(path), "content": content}}),
        )
    }

    fn ran(&self, command: &str, stdout: &str) -> Value {
        self.send(
            "PostToolUse.shell-ok",
            json!({"tool_input": {"command": command}, "tool_response": {"stdout": stdout}}),
        )
    }

    fn runs(&self, command: &str) -> Value {
        assert_silent(self.asks_to_run(command));
        self.ran(command, &self.0.sh(command).exits(0).stdout)
    }

    fn used(&self, tool: &str, input: Value, response: Value) {
        let fields = json!({"tool_name": tool, "tool_input": input, "tool_response": response});
        assert_silent(self.send("PostToolUse.shell-ok", fields));
    }

    fn passes_tests(&self) {
        assert_silent(self.ran("pytest", "===== 2 passed in 0.01s ====="));
    }

    fn fails_tests(&self) {
        assert_silent(self.send("PostToolUseFailure.shell-failed", json!({})));
    }

    fn stops(&self, words: &str) -> Value {
        self.send("Stop", json!({"last_assistant_message": words}))
    }
}
