//! `install --agent` and `uninstall`.

use super::*;

const AGENTS: [(&str, &str, &str); 7] = [
    ("claude", ".claude/settings.json", ".claude/settings.json"),
    ("codex", ".codex/hooks.json", ".codex/hooks.json"),
    ("gemini", ".gemini/settings.json", ".gemini/settings.json"),
    ("copilot", ".github/hooks/harsh-critic.json", ".copilot/hooks/harsh-critic.json"),
    ("cursor", ".cursor/hooks.json", ".cursor/hooks.json"),
    ("opencode", ".opencode/plugins/harsh-critic.js", ".config/opencode/plugins/harsh-critic.js"),
    (
        "hermes",
        "../home/.hermes/plugins/harsh-critic/__init__.py",
        ".hermes/plugins/harsh-critic/__init__.py",
    ),
];

#[test]
fn each_install_is_portable_idempotent_and_undone() {
    for (agent, in_project, in_home) in AGENTS {
        let repo = project();
        for (flags, file) in [(&[][..], repo.dir.join(in_project)), (&["--global"], repo.home.join(in_home))]
        {
            let install = [&["install", "--agent", agent], flags].concat();
            repo.run(&install).exits(0).says("SKILL.md");
            let written = fs::read_to_string(&file).unwrap();
            assert!(written.contains(&format!("harsh-critic hook {agent}")), "{written}");
            assert!(!written.contains(repo.beside("").to_str().unwrap()) && !written.contains("target/"));
            repo.run(&install).exits(0).says("already installed");
            assert_eq!(fs::read_to_string(&file).unwrap(), written);
            repo.run(&[&["uninstall"], flags].concat()).exits(0);
            assert!(!file.exists(), "{file:?}");
        }
        assert_eq!(repo.git(&["status", "--porcelain", "--ignored"]), "");
    }
}

#[test]
fn everything_else_in_the_settings_is_kept() {
    let own_hook = r#"{"matcher": "Bash", "hooks": [{"type": "command", "command": "./audit"}]}"#;
    for settings in [
        format!(
            "{{\n\t// Ours.\n\t\"model\": \"caf\\u00e9\",\n\t\"hooks\": {{\n\t\t\"PreToolUse\": [\n\t\t\t{own_hook}\n\t\t]\n\t}}\n}}\n"
        ),
        "\u{feff}{\r\n    \"limit\": 1.50\r\n}".to_owned(),
    ] {
        let repo = project();
        repo.write(".claude/settings.json", &settings);
        repo.write(".claude/skills/harsh-critic/SKILL.md", "My own harsh-critic skill.");
        repo.run(&["install", "--agent", "claude"]).exits(0).says("kept your own skill");
        assert_eq!(repo.read(".claude/settings.json").matches("harsh-critic hook claude").count(), 6);
        repo.run(&["uninstall"]).exits(0);
        assert_eq!(repo.read(".claude/settings.json"), settings);
        assert_eq!(repo.read(".claude/skills/harsh-critic/SKILL.md"), "My own harsh-critic skill.");
    }
}

#[test]
fn settings_that_cannot_be_understood_are_left_alone() {
    for settings in ["{\"a\": 1 \"b\": 2}", "[]", "{\"hooks\": []}", "{\"hooks\": {\"Stop\": {}}}"] {
        let repo = project();
        repo.write(".claude/settings.json", settings);
        repo.run(&["install", "--agent", "claude"]).exits(1).says("settings.json").says("correct it");
        assert_eq!(repo.read(".claude/settings.json"), settings);
        assert!(!repo.dir.join(".claude/skills").exists());
    }
}

#[test]
fn a_link_out_of_the_project_is_refused_and_one_in_the_home_is_followed() {
    let repo = project();
    let dotfile = repo.beside("settings.json");
    fs::write(&dotfile, "{}").unwrap();
    for top in [&repo.dir, &repo.home] {
        fs::create_dir(top.join(".claude")).unwrap();
        std::os::unix::fs::symlink(&dotfile, top.join(".claude/settings.json")).unwrap();
    }
    repo.run(&["install", "--agent", "claude"]).exits(1).says("leads out of the project");
    assert_eq!(fs::read_to_string(&dotfile).unwrap(), "{}");
    repo.run(&["install", "--agent", "claude", "--global"]).exits(0);
    assert!(fs::read_to_string(&dotfile).unwrap().contains("hook claude --global"));
}

#[test]
fn codex_is_said_to_need_approval() {
    project().run(&["install", "--agent", "codex"]).exits(0).says("approve");
}

#[test]
fn a_bare_uninstall_keeps_the_hermes_plugin_that_other_projects_use() {
    let repo = project();
    repo.run(&["install", "--agent", "hermes", "--global"]).exits(0);
    repo.run(&["uninstall"]).exits(0).says("Nothing was removed");
    repo.run(&["uninstall", "--agent", "hermes"]).exits(0).says("hermes: removed");
}

#[test]
fn doctor_sees_hooks_that_are_installed_but_turned_off() {
    for (agent, file, settings) in [
        ("claude", ".claude/settings.local.json", r#"{"disableAllHooks": true}"#),
        ("gemini", "../home/.gemini/settings.json", r#"{"hooksConfig": {"enabled": false}}"#),
        ("codex", "../home/.codex/config.toml", "[features]\nhooks = false\n"),
        (
            "hermes",
            "../home/.hermes/config.yaml",
            "plugins: {enabled: [harsh-critic], disabled: [harsh-critic]}",
        ),
    ] {
        let repo = project();
        repo.run(&["install", "--agent", agent]).exits(0);
        repo.run(&["doctor"]).exits(0);
        repo.write(file, settings);
        assert_ne!(repo.run(&["doctor"]).says("turned off by").code, 0);
    }
}

/// Every command in the settings that is meant for a POSIX shell.
fn commands_in(settings: &Value) -> Vec<String> {
    let own = ["command", "bash"].into_iter().filter_map(|key| settings[key].as_str().map(str::to_owned));
    let inner = settings
        .as_object()
        .into_iter()
        .flat_map(|it| it.values())
        .chain(settings.as_array().into_iter().flatten());
    own.chain(inner.flat_map(commands_in)).collect()
}

#[test]
fn shared_entries_carry_on_without_the_program_and_find_a_pinned_one() {
    for (agent, file, _) in &AGENTS[..5] {
        let repo = project();
        repo.run(&["install", "--agent", agent]).exits(0);
        let commands = commands_in(&serde_json::from_str(&repo.read(file)).unwrap());
        fs::remove_file(repo.beside("bin/harsh-critic")).unwrap();
        let answers: Vec<_> = commands.iter().map(|it| repo.sh(it).exits(0).json().to_string()).collect();
        assert_eq!(answers.iter().filter(|it| it.contains("is not installed")).count(), 1, "{answers:?}");

        repo.write_script(".venv/bin/harsh-critic", "echo pinned");
        repo.sh(&format!("cd tests; {}", commands[0])).says("pinned");
    }
}

#[test]
fn the_users_own_entries_never_run_a_projects_program() {
    let repo = project();
    repo.run(&["install", "--agent", "claude", "--global"]).exits(0);
    repo.write_script("node_modules/.bin/harsh-critic", "echo pinned");
    let commands = commands_in(&serde_json::from_str(&repo.read("../home/.claude/settings.json")).unwrap());
    repo.sh(&commands[0]).exits(0).never_says("pinned");
}

#[test]
fn bare_entries_of_an_earlier_release_are_named_and_upgraded() {
    let repo = project();
    repo.run(&["install", "--agent", "gemini"]).exits(0);
    let current = repo.read(".gemini/settings.json");
    let bare = regex::Regex::new(r#"(?m)"command": ".*"$"#).unwrap();
    repo.write(
        ".gemini/settings.json",
        &*bare.replace_all(&current, r#""command": "harsh-critic hook gemini""#),
    );
    repo.run(&["doctor"]).exits(0).says("teammates who lack the program");
    repo.run(&["install", "--agent", "gemini"]).exits(0);
    assert_eq!(repo.read(".gemini/settings.json"), current);
}
