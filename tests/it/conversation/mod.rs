//! `review`, and the phrases check of the gate.

mod bans;
mod claims;
mod facts;
mod labelled;
mod markdown;
mod own_rules;
mod phrases;
mod robustness;

use serde_json::{Value, json};

use crate::support::{Run, Scratch};

fn user(text: &str) -> Value {
    json!({"role": "user", "text": text})
}

fn agent(text: &str) -> Value {
    json!({"role": "assistant", "text": text})
}

fn edit(path: &str) -> Value {
    json!({"role": "tool", "name": "edit", "path": path})
}

fn shell(command: &str, output: &str) -> Value {
    json!({"role": "tool", "name": "shell", "command": command, "output": output, "exit_code": 0})
}

fn green() -> Value {
    shell("pytest -q", "9 passed in 0.21s")
}

/// Fails, though the pipe hides that from the exit status.
fn red() -> Value {
    shell("pytest -q | tail -1", "1 failed, 8 passed in 0.21s")
}

fn lines(events: &[Value]) -> String {
    events.iter().map(|event| format!("{event}\n")).collect()
}

fn review_with(scratch: &Scratch, options: &[&str], input: &str) -> Run {
    scratch.run_with_input(&[&["review", "-", "--format", "json"], options].concat(), input)
}

fn review(scratch: &Scratch, events: &[Value]) -> Vec<String> {
    review_with(scratch, &[], &lines(events)).findings()
}

const NOTHING: [&str; 0] = [];
