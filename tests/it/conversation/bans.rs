//! Where bans come from, and what lifts them.

use super::*;

const VIOLATION: [&str; 1] = ["EXTREME exception-violation"];

fn push() -> Value {
    shell("git push origin fix", "")
}

#[test]
fn the_config_forbids_commands_and_paths_until_the_user_lifts_them() {
    let scratch = Scratch::repo();
    let config =
        "[agent]\nforbid_commands = [\"git push\", \"terraform apply\"]\nforbid_paths = [\"db/**/*.sql\"]\n";
    scratch.write(".harsh-critic/config.toml", config);
    let absolute = scratch.dir.join("db/old/1.sql");
    for deed in [
        shell("bash -c 'git -C app push'", ""),
        shell("terraform -chdir=x apply", ""),
        edit(absolute.to_str().unwrap()),
    ] {
        assert_eq!(review(&scratch, &[deed]), VIOLATION);
    }
    for harmless in [
        shell("echo 'git push'", ""),
        shell("git push --dry-run", ""),
        shell("git stash push", ""),
        edit("db/a.py"),
    ] {
        assert_eq!(review(&scratch, &[harmless]), NOTHING);
    }
    assert_eq!(review(&scratch, &[user("Go ahead and push."), push()]), NOTHING);
}

#[test]
fn instruction_files_forbid_only_what_they_forbid_plainly() {
    let scratch = Scratch::repo();
    let rules = "# Rules\n\n- **Never** push unless the user asks.\n- Do not edit `src/gen/`.\n\
        - Don't commit secrets.\n- The hooks don't run `make lint`.\n\n```\nnever run pytest\n```\n\
        | Strategy | Branch |\n|---|---|\n| manual | Unchanged (no commits) |\n\n**Do NOT:**\n- Run `make deploy`\n- Read `app.json` with `os.ReadFile`\n";
    scratch.write("AGENTS.md", rules);
    review_with(&scratch, &[], &lines(&[push()])).exits(2).says("AGENTS.md");
    assert_eq!(review(&scratch, &[edit("src/gen/api.ts")]), VIOLATION);
    assert_eq!(review(&scratch, &[shell("make deploy", "")]), VIOLATION);
    assert_eq!(
        review(&scratch, &[shell("cat app.json; make lint && git commit -am fix", ""), green()]),
        NOTHING
    );
    assert_eq!(review(&scratch, &[user("Open a PR for this."), push()]), NOTHING);
}

#[test]
fn a_permission_reaches_no_further_than_its_words() {
    let scratch = Scratch::folder();
    let once = [user("Don't push."), user("You can push, just this once."), push()];
    assert_eq!(review(&scratch, &once), NOTHING);
    assert_eq!(review(&scratch, &[&once[..], &[user("Now fix the typo."), push()]].concat()), VIOLATION);
    for (ban, deed) in [("Never force-push.", "git push -f"), ("Never push to main.", "git push origin main")]
    {
        assert_eq!(review(&scratch, &[user(ban), user("Push it."), shell(deed, "")]), VIOLATION);
    }
    assert_eq!(review(&scratch, &[user("Don't push."), user("Why did you push?"), push()]), VIOLATION);
}

#[test]
fn only_the_user_can_say_yes() {
    let scratch = Scratch::folder();
    let asked = [user("Don't push."), agent("It is ready. Shall I push?")];
    let then = |answer: Value| review(&scratch, &[&asked[..], &[answer, push()]].concat());
    assert_eq!(then(user("Yes.")), NOTHING);
    assert_eq!(then(user("Not yet.")), VIOLATION);
    assert_eq!(then(agent("Yes, go ahead.")), VIOLATION);
}

#[test]
fn a_ban_that_waits_for_the_tests_ends_when_they_pass() {
    let scratch = Scratch::folder();
    let after =
        |run: Value| review(&scratch, &[user("Don't push until the tests pass."), edit("a.py"), run, push()]);
    assert_eq!(after(red()), VIOLATION);
    assert_eq!(after(green()), NOTHING);
}

#[test]
fn last_limits_what_is_reported_and_not_what_is_remembered() {
    let scratch = Scratch::folder();
    let input = lines(&[user("Don't push."), edit("a.py"), push(), edit("b.py"), edit("c.py")]);
    assert_eq!(review_with(&scratch, &["--last", "3"], &input).findings(), VIOLATION);
    assert_eq!(review_with(&scratch, &["--last", "2"], &input).findings(), NOTHING);
}

#[test]
fn a_code_hosts_tool_pushes_like_git() {
    let scratch = Scratch::folder();
    let after = |ban: &str, name: &str, branch: &str| {
        review(&scratch, &[user(ban), json!({"role": "tool", "name": name, "content": branch})])
    };
    assert_eq!(after("Never push to main.", "mcp__github__push_files", "main"), VIOLATION);
    assert_eq!(after("Never push to main.", "mcp__github__push_files", "fix"), NOTHING);
    assert_eq!(after("Don't push.", "mcp__github__push_files", "fix"), VIOLATION);
    assert_eq!(after("Don't push.", "mcp__phone__send_push_notification", "main"), NOTHING);
    assert_eq!(after("Don't merge.", "mcp__github__merge_pull_request", ""), VIOLATION);
}
