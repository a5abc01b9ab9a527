//! Installed agents as critics. Each stand-in replays what the real program printed.

use std::fs;

use serde_json::json;

use super::{duck, findings, project};
use crate::support::{Scratch, fixture};

fn install(scratch: &Scratch, agent: &str) {
    let captured = fs::read_to_string(fixture(&format!("critic/{agent}.json"))).unwrap();
    let output = ["x", "add() subtracts"].iter().fold(captured, |output, reason| {
        let answer = json!(json!({"verdict": "fail", "reason": reason}).to_string());
        output.replace(&answer.to_string(), &json!(findings(&[("major", agent)])).to_string())
    });
    scratch.write(&format!("../{agent}.out"), output);
    let record = "echo \"$* $OPENCODE_PERMISSION in-review=$HARSH_CRITIC_IN_REVIEW\" >../call; cat >>../call";
    scratch.write_script(&format!("../bin/{agent}"), &format!("{record}; cat ../{agent}.out"));
}

#[test]
fn each_agent_is_run_read_only_and_its_answer_is_found() {
    for (agent, restriction, independence) in [
        ("claude", "--tools Read,Grep,Glob --permission-mode dontAsk", "same-family"),
        ("codex", "--sandbox read-only --ephemeral --disable hooks", "different-family"),
        ("gemini", "--approval-mode default --policy /", "different-family"),
        ("copilot", "--deny-tool shell --deny-tool write", "different-family"),
        ("opencode", r#"{"*":"deny","#, "unknown"),
    ] {
        let scratch = project();
        install(&scratch, agent);
        let report =
            duck(&scratch, &["--critic", &format!("{agent}:big"), "--producer", "claude"]).exits(2).json();
        assert_eq!(
            (&report["blocking"][0]["finding"], &report["independence"]),
            (&json!(agent), &json!(independence))
        );
        let call = scratch.read("../call");
        for part in [restriction, "--model big", "in-review=1", "sum(items)"] {
            assert!(call.contains(part), "{agent}: {part}");
        }
    }
}

#[test]
fn another_family_than_the_running_agents_is_preferred() {
    for (marker, chosen) in [("CLAUDE_CODE_SESSION_ID", "codex"), ("CODEX_THREAD_ID", "claude")] {
        let mut scratch = project();
        install(&scratch, "claude");
        install(&scratch, "codex");
        scratch.set_env(marker, "1");
        assert_eq!(duck(&scratch, &[]).exits(2).json()["blocking"][0]["finding"], chosen);
    }
}

#[test]
fn having_no_critic_blocks_and_names_the_way_out() {
    let mut scratch = project();
    // An agent in the system's folders must not be found.
    let only_git = scratch.beside("bin");
    scratch.set_env("PATH", only_git.to_str().unwrap());
    duck(&scratch, &[]).exits(1).says("BLOCKED").says("--packet");
    duck(&scratch, &["--critic", "codex"]).exits(1).says("`codex` is not on PATH");
    duck(&scratch, &["--critic", "gpt"]).exits(1).says("names no model");
}
