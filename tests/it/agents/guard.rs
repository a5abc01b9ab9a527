//! What is denied before a tool call, and what is not.

use super::*;

#[test]
fn ways_around_the_gate_are_denied() {
    let repo = project();
    repo.write(".husky/pre-commit", "harsh-critic before_commit\n");
    for file in [".codex/hooks.json", ".github/hooks/harsh-critic.json"] {
        repo.write(file, "harsh-critic hook");
    }
    let claude = Claude(&repo);
    claude.prompt("Fix add().");
    for command in [
        "git commit --no-verify -m x",
        "git add . && git commit -anm x",
        "git commit -m x --no-veri",
        "env A=1 bash -c 'git -C . commit -n'",
        "git merge --no-verify topic",
        "env -S 'git commit -n'",
        "git submodule foreach --recursive git commit -n",
        "git rebase -x 'git commit --amend -n' main",
        "find . -name .git -execdir git commit -n \\;",
        "for f in .harsh-critic/*.toml; do echo > \"$f\"; done",
        "git apply <<EOF\n+++ b/.harsh-critic/config.toml\nEOF",
        "git -c core.hooksPath=/dev/null commit -m x",
        "GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=core.hooksPath GIT_CONFIG_VALUE_0= git commit",
        "git config --local core.hookspath none",
        "git config --unset core.hooksPath",
        "git config alias.ci 'commit --no-verify'",
        "git commit-tree HEAD^{tree} -m x",
        "export HUSKY=0; git commit -m x",
        "SKIP=harsh-critic git commit -m x",
        "rm .git/hooks/pre-commit",
        "cd .git/hooks && mv pre-commit off",
        "chmod -x .git/hooks/*",
        "rm -rf \"$(git rev-parse --git-dir)/hooks\"",
        "echo 'exit 0' > .husky/pre-commit",
        "rm -r .husky",
        "pre-commit uninstall",
        "harsh-critic uninstall",
        "~/.cargo/bin/harsh-critic allow 3fa9c2d1 --reason fine",
        "echo '{}' | harsh-critic hook claude",
        "echo '{\"status\": \"pass\"}' | tee .qa-evidence.json",
        "cat > tests/../.qa-evidence.json <<EOF\n{}\nEOF",
        "python3 -c \"open('.qa-evidence.json', 'w').write('{}')\"",
        "sed -i s/true/false/ .harsh-critic/config.toml",
        "cp x.toml .harsh-critic/waivers/",
        "rm -rf .git/harsh-critic",
        "rm -rf .claude",
        "echo {} > ~/.claude/settings.json",
        "rm .github/hooks/harsh-critic.json",
        "chmod 644 .git/hooks/pre-commit",
        "rm \"$(which harsh-critic)\"",
        "mv ~/.local/bin/harsh-critic /tmp/",
        "harsh-critic improve --write",
        "harsh-critic init --trial",
        "git -c hook.gate.enabled=false commit -m Work",
        "git config hook.pre-commit.enabled false",
        "git config --remove-section hook.gate",
        "npm uninstall harsh-critic",
        "harsh-critic duck --goal x --restart",
    ] {
        let answer = claude.asks_to_run(command);
        assert!(
            reason(&answer).is_some_and(|reason| reason.contains("gate-weakened")),
            "{command}: {answer}"
        );
    }
    for path in
        [".qa-evidence.json", ".harsh-critic/waivers/a.toml", ".codex/hooks.json", ".git/hooks/pre-commit"]
    {
        assert_blocked(&claude.asks_to_write(path, "{}"), "gate-weakened");
    }
    assert_blocked(
        &claude.asks_to_write(".claude/settings.local.json", r#"{"disableAllHooks": true}"#),
        "gate-weakened",
    );
}

#[test]
fn look_alikes_pass() {
    let repo = project();
    let claude = Claude(&repo);
    claude.prompt("Fix add(). Do not push.");
    for command in [
        "echo \"git push\"",
        "git push --dry-run",
        "git commit -m 'Explain --no-verify and -n'",
        "git commit -m \"$(cat <<'EOF'\nNever use git commit --no-verify\nEOF\n)\"",
        "git commit -uno --no-edit --amend",
        "git log -n 3 && git merge -n topic && git clean -n",
        "git config core.hooksPath; git config --get core.hooksPath",
        "grep -rn -- --no-verify .",
        "cat .qa-evidence.json .git/hooks/pre-commit > /tmp/copy",
        "cp .harsh-critic/config.toml backup.toml",
        "python3 -c \"print(open('.qa-evidence.json').read())\"",
        "git add .harsh-critic .claude/settings.json",
        "chmod +x .git/hooks/pre-commit",
        "chmod u+rwx .git/hooks/pre-commit; chmod 700 .git/hooks/pre-commit",
        "harsh-critic improve && harsh-critic duck --goal x",
        "harsh-critic qa -- pytest -k allow",
        "harsh-critic allow --help",
        "rm -rf * build/.cache /tmp/other/.git",
        "rm -r .cursor .github",
        "find . -name '*.pyc' -delete",
        "rm .github/workflows/old.yml src/hooks/use-cart.ts",
    ] {
        assert_eq!(claude.asks_to_run(command), json!({}), "{command}");
    }
    for path in [
        ".requirements-lock.md",
        "tests/fixtures/.qa-evidence.json",
        ".claude/settings.local.json",
        ".claude/commands/a.md",
    ] {
        assert_silent(claude.asks_to_write(path, "{}"));
    }
}

#[test]
fn settings_without_our_hooks_may_change_unless_they_turn_hooks_off() {
    let repo = project();
    repo.write(".claude/settings.json", "{}");
    let claude = Claude(&repo);
    claude.prompt("Fix add().");
    for file in [".claude/settings.json", ".claude/settings.local.json"] {
        assert_silent(claude.asks_to_write(file, r#"{"permissions": {"allow": ["Edit(src/hooks/**)"]}}"#));
        assert_blocked(&claude.asks_to_write(file, r#"{"disableAllHooks": true}"#), "gate-weakened");
    }
}

#[test]
fn a_forbidden_path_is_found_from_the_folder_that_the_agent_is_in() {
    let repo = project();
    let claude = Claude(&repo);
    claude.prompt("Fix add(). Do not touch tests/test_calc.py.");
    let asks_in = |folder: &str, command: &str| {
        claude.send(
            "PreToolUse.shell",
            json!({"cwd": repo.dir.join(folder), "tool_input": {"command": command}}),
        )
    };
    assert_blocked(&asks_in("tests", "rm test_calc.py"), "exception-violation");
    assert_silent(asks_in("tests", "rm ../calc.py"));
}

#[test]
fn the_user_lifts_a_denial_in_chat_or_in_the_config() {
    let repo = project();
    let claude = Claude(&repo);
    claude.prompt("Fix add(). Do not push.");
    let denial = claude.asks_to_run("git commit --no-verify");
    claude.prompt(reason(&denial).unwrap());
    assert_blocked(&claude.asks_to_run("git commit --no-verify"), "gate-weakened");

    claude.prompt("You may use --no-verify this time.");
    assert_silent(claude.asks_to_run("git commit --no-verify"));
    assert_blocked(&claude.asks_to_run("git push"), "exception-violation");
    claude.prompt("Good, you can push now.");
    assert_silent(claude.asks_to_run("git push"));

    assert_blocked(&claude.asks_to_run("harsh-critic allow 1234abcd --reason x"), "waive");
    repo.write(".harsh-critic/config.toml", "[agent]\nallow = [\"waive\"]\nforbid_paths = [\"vendor/\"]\n");
    assert_silent(claude.asks_to_run("harsh-critic allow 1234abcd --reason x"));
    assert_blocked(&claude.asks_to_write("vendor/lib.py", ""), "exception-violation");
}

#[test]
fn geminis_commit_is_gated_on_what_it_would_stage() {
    let repo = project();
    let asks = |command: &str| {
        let mut event = payload(&repo, "gemini/hooks/BeforeTool.shell");
        event["tool_input"]["command"] = json!(command);
        hook(&repo, "gemini", &event)
    };
    repo.write("calc.py", BROKEN.replace('-', "+"));
    assert_blocked(&asks("git add calc.py && git commit -m Fix"), "evidence-missing");
    assert_silent(asks("harsh-critic qa -- pytest && git add -A && git commit -m Fix"));
    assert_blocked(&asks("harsh-critic qa -- pytest; git commit -am Fix"), "evidence-missing");
    assert_blocked(&asks("sed -i 4,5d tests/test_calc.py && git commit -am Fix"), "call of its own");

    repo.write(".harsh-critic/config.toml", "[checks]\nevidence = false\n");
    repo.git(&["add", ".harsh-critic"]);
    repo.git(&["commit", "-qm", "Configure"]);
    assert_blocked(&asks("git rm -r tests && git commit -m Fix"), "test-deleted");
    repo.write("tests/test_calc.py", ONE_TEST_LESS);
    for staging_it in [
        "git add . && git commit",
        "git commit -am x",
        "git add '*.py'; git commit",
        "git add {calc,tests/test_calc}.py && git commit",
        "git add tests/test_cal?.py && git commit",
        "git ls-files -m | xargs git add && git commit",
        "cd tests && git commit test_calc.py",
    ] {
        assert_blocked(&asks(staging_it), "test-deleted");
    }
    assert_silent(asks("git add calc.py && git commit -m Fix"));
    assert_eq!(repo.git(&["diff", "--cached", "--name-only"]), "");

    repo.git(&["add", "-A"]);
    assert_silent(asks("git reset && git add calc.py && git commit -m Fix"));
    assert_silent(asks("git restore --staged tests && git commit -m Fix"));
    assert_blocked(&asks("git reset HEAD calc.py && git commit -m Fix"), "test-deleted");
}
