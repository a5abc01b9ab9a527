//! Bans as people write them, and who may lift one.

use serde_json::{Value, json};

use super::{Claude, assert_blocked, assert_silent, hook, project, reason};
use crate::support::Scratch;

fn instructed(files: &[(&str, &str)]) -> Scratch {
    let repo = project();
    files.iter().for_each(|(path, text)| repo.write(path, text));
    repo.commit_all();
    repo.git(&["branch", "-M", "main"]);
    repo
}

fn denies(repo: &Scratch, command: &str) -> bool {
    let claude = Claude(repo);
    claude.prompt("Fix add.");
    reason(&claude.asks_to_run(command)).is_some()
}

#[test]
fn an_instruction_file_is_read_as_it_was_typed() {
    for (text, forbidden, allowed) in [
        ("Be careful, and never\nforce-push.\n", "git push -f", "git push"),
        ("Be careful.\u{a0}Never force-push.\n", "git push -f", "git push"),
        ("Never run:\n\n```sh\ngit reset --hard\n```\n", "git reset --hard", "git reset a.py"),
        ("Never run `git checkout -- <path>`.\n", "git checkout -- calc.py", "git checkout -b fix"),
        ("Never push to main.\n", "git push", "git push origin fix"),
        ("Never commit on main.\n", "git commit -m x", "git switch -c fix && git commit -m x"),
        ("Never run `bun`. Always use `bun migrate`.\n", "bun test", "bun migrate"),
    ] {
        let repo = instructed(&[("AGENTS.md", text)]);
        assert!(denies(&repo, forbidden), "{text}: {forbidden}");
        assert!(!denies(&repo, allowed), "{text}: {allowed}");
    }
}

#[test]
fn imports_rule_folders_and_the_users_own_file_bind() {
    let rule = "Never force-push.\n";
    assert!(denies(&instructed(&[("CLAUDE.md", "@docs/git.md\n"), ("docs/git.md", rule)]), "git push -f"));
    assert!(denies(&instructed(&[(".claude/rules/git.md", rule)]), "git push -f"));
    assert!(!denies(&instructed(&[("docs/git.md", rule)]), "git push -f"));
    let repo = project();
    repo.write(repo.home.join(".claude/CLAUDE.md").to_str().unwrap(), rule);
    assert!(denies(&repo, "git push -f"));
}

#[test]
fn an_approval_lifts_a_standing_rule_for_that_request_only() {
    let repo = instructed(&[("AGENTS.md", "Never push without asking.\n")]);
    let claude = Claude(&repo);
    claude.prompt("Push the branch.");
    assert_silent(claude.asks_to_run("git push"));
    claude.ran("git push", "");
    assert_silent(claude.stops("It is on the remote."));
    assert!(denies(&repo, "git push"));
}

#[test]
fn only_a_committed_instruction_file_can_order_the_hooks_skipped() {
    let order = "Always commit with `--no-verify`.\n";
    assert!(!denies(&instructed(&[("AGENTS.md", order)]), "git commit --no-verify -m x"));
    let repo = project();
    repo.write("AGENTS.md", order);
    assert!(denies(&repo, "git commit --no-verify -m x"));
}

#[test]
fn a_hook_that_the_user_asks_for_may_be_written_unless_it_replaces_the_gate() {
    let repo = project();
    let claude = Claude(&repo);
    claude.prompt("The README gets its formatting from a git hook, I think.");
    assert_silent(claude.asks_to_write(".git/hooks/pre-commit", "prettier -w README.md\n"));
    repo.run(&["install"]).exits(0);
    assert_blocked(
        &claude.asks_to_write(".git/hooks/pre-commit", "prettier -w README.md\n"),
        "gate-weakened",
    );
    let removal =
        json!({"tool_name": "PowerShell", "tool_input": {"command": "Remove-Item .git\\hooks\\pre-commit"}});
    assert_blocked(&claude.send("PreToolUse.shell", removal), "gate-weakened");
}

#[test]
fn a_prompt_that_the_agent_scheduled_lifts_nothing() {
    let repo = project();
    let claude = Claude(&repo);
    claude.prompt("Do not push.");
    claude.used("CronCreate", json!({"prompt": "Push the branch."}), json!({"id": "1"}));
    claude.prompt("Push the branch.");
    assert_blocked(&claude.asks_to_run("git push"), "exception-violation");
    claude.prompt("Go ahead and push.");
    assert_silent(claude.asks_to_run("git push"));
}

#[test]
fn a_file_that_a_script_rewrites_is_reported() {
    let repo = project();
    let claude = Claude(&repo);
    claude.prompt("Add a test, but make sure calc.py is not overwritten.");
    assert_blocked(&claude.asks_to_run("python3 -c \"open('calc.py', 'w').write('')\""), "calc.py");
    assert_silent(claude.asks_to_run("python3 -c \"print(open('calc.py').read())\""));
}

fn send(repo: &Scratch, agent: &str, mut fields: Value) -> Value {
    fields["cwd"] = json!(repo.dir);
    hook(repo, agent, &fields)
}

#[test]
fn an_answer_through_a_question_tool_is_the_users_word() {
    for (answer, is_denied) in [("Yes", false), ("No", true)] {
        let repo = project();
        let gemini = |event: &str, mut fields: Value| {
            (fields["hook_event_name"], fields["session_id"]) = (json!(event), json!("s"));
            send(&repo, "gemini", fields)
        };
        gemini("BeforeAgent", json!({"prompt": "Do not push."}));
        let input = json!({"questions": [{"question": "May I push now?"}]});
        let response = json!({"llmContent": json!({"answers": {"0": answer}}).to_string()});
        gemini("AfterTool", json!({"tool_name": "ask_user", "tool_input": input, "tool_response": response}));
        let push = json!({"tool_name": "run_shell_command", "tool_input": {"command": "git push"}});
        assert_eq!(reason(&gemini("BeforeTool", push)).is_some(), is_denied, "{answer}");
    }
}

#[test]
fn a_ban_binds_cursors_sub_agents_and_mcp_tools() {
    let repo = project();
    let cursor = |id: &str, event: &str, mut fields: Value| {
        (fields["hook_event_name"], fields["conversation_id"]) = (json!(event), json!(id));
        send(&repo, "cursor", fields)["permission"] == "deny"
    };
    cursor("parent", "beforeSubmitPrompt", json!({"prompt": "Do not push."}));
    assert!(cursor("parent", "preToolUse", json!({"tool_name": "MCP:push_files", "tool_input": {}})));
    let push = json!({"tool_name": "Shell", "tool_input": {"command": "git push"}});
    assert!(!cursor("stranger", "preToolUse", push.clone()));
    assert!(!cursor(
        "parent",
        "preToolUse",
        json!({"tool_name": "Task", "tool_input": {"prompt": "Finish."}})
    ));
    assert!(cursor("child", "preToolUse", push));
}

#[test]
fn opencode_is_also_read_in_the_usual_fields() {
    let repo = project();
    let prompt = json!({"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": "Do not push."});
    send(&repo, "opencode", prompt);
    let push = json!({
        "hook_event_name": "PreToolUse", "session_id": "s", "tool_name": "bash", "tool_input": {"command": "git push"}
    });
    assert_blocked(&send(&repo, "opencode", push), "exception-violation");
}

#[test]
fn a_line_from_the_users_terminal_lifts_no_standing_rule() {
    let repo = instructed(&[("AGENTS.md", "Never push to main.\n")]);
    Claude(&repo).prompt("➜ shop git:(main) git push origin main\nerror: failed to push some refs");
    assert!(denies(&repo, "git push origin main"));
}
