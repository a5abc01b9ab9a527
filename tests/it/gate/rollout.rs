//! One person's installation leaves other people and other tools as they were.

use std::fs;

use serde_json::Value;

use super::*;
use crate::support::{BINARY, fixture};

const HOOK: &str = ".git/hooks/pre-commit";
const WITHOUT_PROGRAM: &str =
    "mkdir -p ../bare && ln -sf $(command -v git) ../bare && PATH=$PWD/../bare:/usr/bin:/bin &&";

/// The file that the advice names, and the lines to add.
fn advice(said: &Run) -> (String, String) {
    let (file, rest) = said.stdout.split_once("Add this to ").unwrap().1.split_once(":\n\n").unwrap();
    (file.to_owned(), format!("{}\n", rest.split("\n\n").next().unwrap()))
}

fn next_command(said: &Run) -> &str {
    said.stdout.lines().find_map(|line| line.strip_prefix("Next: ")).unwrap()
}

fn shop() -> Scratch {
    let scratch = Scratch::repo();
    scratch.write("cart.py", [TOTAL, REFUND].concat());
    scratch.write_script("run_tests.sh", PASSING);
    scratch
}

#[test]
fn a_tracked_hook_stays_and_keeps_its_verdict_in_a_clone_without_the_program() {
    for wiring in
        ["git config core.hooksPath tools/hooks", "rm -r .git/hooks && ln -s ../tools/hooks .git/hooks"]
    {
        let scratch = shop();
        scratch.write_script("tools/hooks/pre-commit", "echo linted; test ! -e veto");
        scratch.commit_all();
        scratch.sh(wiring).exits(0);
        let said = scratch.run(&["init"]).exits(0);
        let (file, lines) = advice(&said);
        scratch.run(&["doctor"]).exits(1);
        scratch.write(&file, scratch.read("tools/hooks/pre-commit") + &lines);
        scratch.sh(next_command(&said)).clean();
        scratch.run(&["doctor"]).exits(0).says("git runs it from tools/hooks/pre-commit");
        assert_eq!(scratch.git(&["status", "--porcelain"]), "");

        scratch.git(&["clone", "-qc", "core.hooksPath=tools/hooks", ".", "../mate"]);
        let commit = format!("cd ../mate && {WITHOUT_PROGRAM} git commit --allow-empty -m Work");
        scratch.sh(&commit).exits(0).says("linted").says("is not installed");
        scratch.write("../mate/veto", "");
        scratch.sh(&commit).exits(1);
    }
}

#[test]
fn our_own_hook_can_be_shared_and_finds_a_pinned_program() {
    let scratch = shop();
    scratch.commit_all();
    scratch.git(&["config", "core.hooksPath", ".githooks"]);
    scratch.sh(next_command(&scratch.run(&["init"]))).clean();
    scratch.git(&["clone", "-qc", "core.hooksPath=.githooks", ".", "../mate"]);
    let commit = format!("cd ../mate && {WITHOUT_PROGRAM} echo x >>cart.py && git commit -am Work");
    scratch.sh(&commit).exits(0).says("is not installed");
    for folder in ["node_modules/.bin", ".venv/bin"] {
        scratch.sh(&format!("cd ../mate && mkdir -p {folder} && ln -s '{BINARY}' {folder}")).exits(0);
        scratch.sh(&commit).blocked_by("evidence-missing");
        fs::remove_dir_all(scratch.beside("mate").join(folder)).unwrap();
    }
}

#[test]
fn other_tools_lines_run_and_outlast_an_upgrade_and_an_uninstall() {
    let first_version = fs::read_to_string(fixture("released/git-hook-1.sh")).unwrap();
    for is_upgrade in [false, true] {
        let scratch = Scratch::repo();
        scratch.write_script(HOOK, "echo older hook");
        let scratch = furnish(scratch);
        let ours = if is_upgrade { first_version.clone() } else { scratch.read(HOOK) };
        scratch.write(HOOK, ours.replacen('\n', "\necho above\n", 1) + "echo below\n");
        let examined = scratch.run(&["doctor"]).exits(0);
        assert_eq!(examined.stdout.contains("never run"), is_upgrade);
        for _ in 0..2 {
            scratch.run(&["install"]).exits(0).never_says("edited");
            scratch.stage("tax.py", format!("RATE = {}\n", scratch.git(&["rev-list", "--count", "HEAD"])));
            scratch.commit(&[]).exits(1).never_says("below");
            scratch.test_and_commit().clean().says("above\nolder hook\n").says("below");
            scratch.run(&["uninstall"]).exits(0);
            assert_eq!(scratch.commit(&[]).exits(0).stderr, "above\nolder hook\nbelow\n");
        }
    }
}

#[test]
fn an_edit_inside_our_section_is_saved_and_added_lines_get_the_pushed_refs() {
    let scratch = project();
    scratch.write(HOOK, scratch.read(HOOK).replace("refs=''", "echo mine\nrefs=''"));
    scratch.run(&["install"]).exits(0).says("had been edited");
    scratch.sh("grep -q 'echo mine' .git/hooks/pre-commit.edited-*").exits(0);

    scratch.publish();
    scratch.write(".git/hooks/pre-push", scratch.read(".git/hooks/pre-push") + "cat >../refs\n");
    scratch.sh("git push -q origin main:other").exits(0);
    assert!(scratch.read("../refs").contains("refs/heads/other"));
}

#[test]
fn advice_names_the_managers_real_file_and_is_in_its_format() {
    let (lefthook, simple) = ("call_lefthook run pre-commit", "[ \"$SKIP_SIMPLE_GIT_HOOKS\" = 1 ] && exit");
    for (script, file, content) in [
        (lefthook, ".config/lefthook.toml", "[pre-commit.commands.lint]\nrun = 'ruff'\n"),
        (lefthook, ".lefthook.json", "{}"),
        (lefthook, "lefthook-local.yml", "colors: false\n"),
        ("exec prek hook-impl", "prek.toml", "[[repos]]\nrepo = 'builtin'\nhooks = []\n"),
        ("ARGS=(hook-impl --config=ci/hooks.yaml)", "ci/hooks.yaml", "repos:\n- repo: meta\n  hooks: []\n"),
        (simple, "web/package.json", r#"{"simple-git-hooks": {"pre-commit": "lint"}}"#),
    ] {
        let scratch = shop();
        scratch.write(file, content);
        scratch.commit_all();
        scratch.write_script(HOOK, script);
        let said = scratch.run(&["init"]).exits(0);
        let (named, lines) = advice(&said);
        assert_eq!(named, file);
        assert!(next_command(&said).contains(file));
        let whole = format!("{content}{lines}");
        let parsed = match file.rsplit('.').next().unwrap() {
            "toml" => toml::from_str::<Value>(&whole).unwrap().to_string(),
            "json" => serde_json::from_str::<Value>(&format!("{{{lines}}}")).unwrap().to_string(),
            _ => format!("{:?}", yaml_rust2::YamlLoader::load_from_str(&whole).unwrap()),
        };
        assert!(parsed.contains("then harsh-critic before_commit;"), "{parsed}");
        assert_eq!(parsed.contains("lint && ("), script == simple);
    }
}

#[test]
fn the_next_command_works_from_a_subfolder_and_leaves_staged_work_staged() {
    let scratch = shop();
    scratch.write("docs/guide.md", "A cart.\n");
    scratch.commit_all();
    scratch.stage("tax.py", "RATE = 1\n");
    let said = scratch.sh("cd docs && harsh-critic init").exits(0);
    scratch.sh(&format!("cd docs && {}", next_command(&said))).clean();
    assert_eq!(scratch.git(&["status", "--porcelain"]), "A  tax.py");
}

#[test]
fn doctor_runs_the_hook_and_sees_a_gate_that_is_not_reached_or_not_heeded() {
    for (script, exit, words) in [
        ("harsh-critic before_commit", 0, "git runs it"),
        ("harsh-critic before_commit || true", 1, "ignores the gate's refusal"),
        ("exit 0\nharsh-critic before_commit", 1, "without running the gate"),
        ("echo lint failed; false && harsh-critic before_commit", 1, "says: lint failed"),
    ] {
        let scratch = shop();
        scratch.write_script(
            ".githooks/pre-commit",
            &format!("git diff --cached --name-only >../seen\n{script}"),
        );
        scratch.commit_all();
        scratch.git(&["config", "core.hooksPath", ".githooks"]);
        scratch.stage("tax.py", "RATE = 1\n");
        scratch.run(&["doctor"]).exits(exit).says(words);
        assert!(!scratch.read("../seen").contains("tax.py"));
        assert_eq!(scratch.git(&["status", "--porcelain"]), "A  tax.py");
    }
}

#[test]
fn doctor_fails_in_a_fresh_clone_even_with_agent_settings() {
    let scratch = project();
    scratch.run(&["install", "--agent", "claude"]).exits(0);
    scratch.commit_all();
    scratch
        .sh("git clone -q . ../mate && cd ../mate && harsh-critic doctor")
        .exits(1)
        .says("FAIL pre-commit hook");
}

#[test]
fn the_probe_is_no_way_around_the_gate() {
    let scratch = project();
    for value in ["1", ".."] {
        scratch.sh(&format!("HARSH_CRITIC_PROBE={value} git commit --allow-empty -m Work")).exits(1);
    }
}
