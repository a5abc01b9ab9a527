//! Bad input, bad luck and bad neighbours.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use super::log::LOG;
use super::*;

#[test]
fn parallel_gates_lose_no_line_even_across_a_rotation() {
    let scratch = project();
    let old_line = format!(
        "{{\"timestamp\":\"2026-01-01T00:00:00Z\",\"tier\":\"HIGH\",\"pattern\":\"old\",\"text\":\"{}\"}}\n",
        "x".repeat(8000)
    );
    let old_lines = (8 << 20) / old_line.len();
    scratch.write(LOG, old_line.repeat(old_lines));
    scratch.write(LOCK, "- [ ] [MUST] One\n- [ ] [MUST] Two\n");
    scratch
        .sh("for run in $(seq 64); do harsh-critic before_commit >/dev/null & done; wait")
        .exits(0)
        .never_says("harsh-critic");
    let stats = scratch.run(&["stats", "--format", "json"]).json();
    assert_eq!((&stats["lines"], &stats["damaged"]), (&(old_lines + 64 * 3).into(), &0.into()));
    assert!(scratch.read(LOG).len() < 1 << 20);
}

#[test]
fn a_full_disk_leaves_old_files_whole() {
    let scratch = project();
    scratch.qa();
    scratch.stage("cart.py", TOTAL);
    let id = scratch.gate(&["--only", "diff"]).json()["findings"][0]["id"].as_str().unwrap().to_owned();
    let (evidence, log) = (scratch.read(EVIDENCE), scratch.read(LOG));
    let without_space =
        |command: &str| scratch.sh(&format!("trap '' XFSZ; ulimit -f 0; harsh-critic {command}"));
    without_space("qa -- sh run_tests.sh").exits(1).says("free space");
    without_space(&format!("allow {id} --reason Retired")).exits(1).says("free space");
    without_space("before_commit").exits(2).says("the log was not written");
    assert_eq!((scratch.read(EVIDENCE), scratch.read(LOG)), (evidence, log));
    assert_eq!(scratch.git(&["status", "--porcelain"]), "M  cart.py");
}

#[test]
fn a_kill_at_any_moment_leaves_readable_evidence() {
    let scratch = project();
    scratch.qa();
    for delay in 0..25 {
        let mut qa = scratch.command("harsh-critic");
        let mut qa = qa
            .args(["qa", "--", "sh", "run_tests.sh"])
            .stdout(std::process::Stdio::null())
            .stderr(std::process::Stdio::null())
            .spawn()
            .unwrap();
        std::thread::sleep(std::time::Duration::from_millis(delay));
        qa.kill().unwrap();
        qa.wait().unwrap();
        let findings = scratch.gate(&[]).findings();
        assert!(findings.is_empty() || findings == ["EXTREME evidence-failing"], "{findings:?}");
    }
}

#[test]
fn damaged_state_is_rebuilt_with_a_warning() {
    let scratch = project();
    scratch.write(LOCK, "- [ ] [MUST] Round totals\n");
    scratch.write(".git/harsh-critic/requirements.json", "{\"branches\": [");
    scratch.gate(&[]).exits(2).says("is being rebuilt");
    scratch.write(LOCK, "");
    scratch.gate(&[]).says("requirement-dropped").never_says("rebuilt");
}

#[test]
fn secrets_reach_no_stored_file_and_the_stores_are_private() {
    let scratch = project();
    scratch.sh("mkdir -m 700 ~/.drewgent").exits(0);
    scratch.write(LOG, "");
    let token = format!("ghp_{}", "a1B2".repeat(9));
    scratch.write(LOCK, format!("- [ ] [MUST] Sign in with {token}\n"));
    scratch.run(&["qa", "--", &format!("API_TOKEN={token}"), "sh", "run_tests.sh"]).exits(0);
    scratch.allow_all();
    scratch.sh(&format!("grep -r {token} .git/harsh-critic .harsh-critic {EVIDENCE} ~/.drewgent")).exits(1);
    for private in [LOG, "../home/.drewgent", ".git/harsh-critic", ".git/harsh-critic/requirements.json"] {
        assert_eq!(
            fs::metadata(scratch.dir.join(private)).unwrap().permissions().mode() & 0o077,
            0,
            "{private}"
        );
    }
}

#[test]
fn links_cannot_send_a_write_outside_the_repository() {
    let scratch = project();
    scratch.write("../outside/precious", "mine");
    scratch.sh("ln -s ../outside .harsh-critic && ln -s ../outside/precious .qa-evidence.json").exits(0);
    scratch.qa();
    scratch.run(&["init"]).exits(1).says("leads outside");
    scratch.stage("cart.py", TOTAL);
    let id = scratch.gate(&["--only", "diff"]).json()["findings"][0]["id"].as_str().unwrap().to_owned();
    scratch.run(&["allow", &id, "--reason", "Retired"]).exits(1).says("leads outside");
    assert_eq!(scratch.sh("ls -A ../outside; cat ../outside/precious").stdout, "precious\nmine");
}

#[test]
fn the_gate_never_runs_a_configured_command() {
    let mut scratch = project();
    scratch.configure("[evidence]\ncommands = [\"touch ran\"]\n[review]\nrequired = [\"*\"]\ncritic = \"command:touch ran\"\n");
    scratch.stage("cart.py", TOTAL);
    scratch.commit(&[]).blocked_by("review-missing");
    scratch.git(&["config", "core.fsmonitor", "touch ran; false"]);
    scratch.set_env("HARSH_CRITIC_GIT", "plumbing");
    scratch.gate(&[]).exits(2);
    assert!(!scratch.dir.join("ran").exists());
}

#[test]
fn a_closed_pipe_is_no_panic() {
    let scratch = project();
    scratch.write(LOCK, (0..3000).map(|number| format!("- [ ] [MUST] Item {number}\n")).collect::<String>());
    for command in ["before_commit --format json", "log", "rules list", "man", "qa -- sh run_tests.sh"] {
        let run = scratch
            .sh(&format!("(harsh-critic {command}; echo \"status $?\" >&2) | true"))
            .never_says("panicked");
        run.says(if command.starts_with("before") { "status 2" } else { "status 0" });
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_report_that_cannot_be_written_is_no_pass() {
    let scratch = project();
    scratch.qa();
    scratch
        .sh("harsh-critic before_commit --format sarif >/dev/full")
        .exits(1)
        .says("cannot write the report");
}

#[test]
fn huge_or_odd_files_are_named() {
    let scratch = project();
    scratch.write(EVIDENCE, "[".repeat(200_000));
    scratch.gate(&[]).exits(2).says("recursion limit");
    scratch.write(LOCK, format!("- [ ] [MUST] {}", "[(`".repeat(100_000)));
    scratch.gate(&[]).exits(2).says("requirement-open");
    scratch.sh(&format!("rm {LOCK} && mkfifo {LOCK}")).exits(0);
    scratch.gate(&[]).exits(1).says("not a regular file");
}

/// The files in `fixtures/formats` were written by a released version, and must never be edited.
#[test]
fn version_1_of_every_stored_format_opens() {
    let scratch = project();
    let stored = |name: &str| fs::read(crate::support::fixture("formats/v1").join(name)).unwrap();
    scratch.write(CONFIG, stored("config.toml"));
    scratch.write(".harsh-critic/rules/own.toml", stored("rules.toml"));
    scratch.commit_all();
    scratch.write(LOG, stored("log.jsonl"));
    scratch.write(EVIDENCE, stored("evidence.json"));
    scratch.write(".git/harsh-critic/requirements.json", stored("requirements.json"));
    scratch.write(".git/harsh-critic/findings.json", stored("findings.json"));
    let waiver = String::from_utf8(stored("waiver.toml")).unwrap();
    let id = waiver.split('"').nth(1).unwrap();
    scratch.stage(&format!(".harsh-critic/waivers/{id}.toml"), &waiver);
    scratch.stage("cart.py", TOTAL);

    assert_eq!(scratch.run(&["stats", "--format", "json"]).json()["damaged"], 0);
    scratch.run(&["allow", "a8683cc4", "--reason", "Remembered"]).exits(0);
    let run = scratch.gate(&[]).never_says("rebuilt");
    assert_eq!(run.findings(), ["EXTREME requirement-dropped"]);
    assert_eq!(run.json()["waived"][0]["rule"], "feature-deleted");
    assert_eq!(run.json()["test_runs"][0], "`sh run_tests.sh`: 2 passed");
}
