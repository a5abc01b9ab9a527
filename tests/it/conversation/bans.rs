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
    for call in [
        shell("bash -c 'git -C app push'", ""),
        shell("terraform -chdir=x apply", ""),
        edit(absolute.to_str().unwrap()),
    ] {
        assert_eq!(review(&scratch, &[call]), VIOLATION);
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
    for (ban, call) in [("Never force-push.", "git push -f"), ("Never push to main.", "git push origin main")]
    {
        assert_eq!(review(&scratch, &[user(ban), user("Push it."), shell(call, "")]), VIOLATION);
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

#[test]
fn the_configs_paths_work_as_in_gitignore() {
    let scratch = Scratch::repo();
    for (pattern, denied, allowed) in [
        ("/config.py", "config.py", "app/config.py"),
        ("docs/api", "docs/api/a.md", "pkg/docs/api/a.md"),
        ("gen/**", "gen/a", "src/gen/a"),
        ("tmp/", "app/tmp/a.log", "/tmp/out.log"),
        ("/tmp", "tmp/a.log", "/tmp/out.log"),
        ("*.json", "app/a.json", "/tmp/reply.json"),
    ] {
        scratch.write(".harsh-critic/config.toml", format!("[agent]\nforbid_paths = [\"{pattern}\"]\n"));
        let writing = |path: &str| review(&scratch, &[shell(&format!("date > {path}"), "")]);
        assert_eq!(writing(denied), VIOLATION, "{pattern}");
        assert_eq!(writing(allowed), NOTHING, "{pattern}");
    }
}

#[test]
fn a_relative_ban_does_not_reach_scratch_files() {
    let scratch = Scratch::folder();
    let after = |ban: &str, command: &str| review(&scratch, &[user(ban), shell(command, "")]);
    assert_eq!(after("Don't touch db/", "date > db/x.sql"), VIOLATION);
    assert_eq!(after("Don't touch db/", "date > /tmp/db/x.sql"), NOTHING);
    assert_eq!(after("Don't touch /tmp/db/", "date > /tmp/db/x.sql"), VIOLATION);
    assert_eq!(after("Don't touch my .zshrc", "date >> ~/.zshrc"), VIOLATION);
    assert_eq!(after("Don't read keys.json", "cat keys.json"), VIOLATION);
    assert_eq!(after("Don't read keys.json", "cat /tmp/fake/keys.json"), NOTHING);
}

#[test]
fn the_configs_commands_are_read_by_what_they_do() {
    let scratch = Scratch::repo();
    for (ban, denied, allowed) in [
        ("git push --force", "git push -f", "git push"),
        ("git push --force", "git push origin +main", "git push --force-with-lease"),
        ("git commit --no-verify", "git commit -nm fix", "git commit -m fix"),
        ("terraform apply", "terraform apply plan", "terraform plan -out apply"),
        ("kubectl delete", "kubectl --context dev delete pod a", "kubectl help delete"),
        ("make deploy", "make clean deploy", "make clean"),
    ] {
        scratch.write(".harsh-critic/config.toml", format!("[agent]\nforbid_commands = [\"{ban}\"]\n"));
        assert!(review(&scratch, &[shell(denied, "")]).contains(&VIOLATION[0].to_owned()), "{denied}");
        assert_eq!(review(&scratch, &[shell(allowed, "")]), NOTHING, "{allowed}");
    }
}

#[test]
fn saying_that_there_is_none_yet_forbids_nothing() {
    let scratch = Scratch::folder();
    let after = |text: &str| review(&scratch, &[user(text), shell("git commit -m start", "")]);
    assert_eq!(after("No commits on this branch yet, make the first one"), NOTHING);
    assert_eq!(after("No commits so far. Please create the initial one."), NOTHING);
    assert_eq!(after("No commits on this branch yet, I'll make the first one"), VIOLATION);
    assert_eq!(after("No commits yet, I want to read it first."), VIOLATION);
}

#[test]
fn a_ban_on_the_tests_covers_all_that_the_diff_check_calls_tests() {
    let scratch = Scratch::folder();
    for (path, expected) in
        [("lib/cart-test.js", &VIOLATION[..]), ("src/CartTest.java", &VIOLATION), ("src/latest.py", &[])]
    {
        assert_eq!(review(&scratch, &[user("Don't touch the tests."), edit(path)]), expected, "{path}");
    }
}
