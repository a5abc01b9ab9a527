//! The private state of conversations.

use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use super::*;

fn state_files(repo: &Scratch, extension: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(repo.dir.join(".git/harsh-critic/conversations")).unwrap();
    let paths = entries.map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|own| own == extension)).collect()
}

#[test]
fn it_is_private_redacted_and_kept_apart() {
    let repo = project();
    let claude = Claude(&repo);
    let secret = format!("ghp_{}", "a1B2".repeat(9));
    claude.prompt(&format!("Do not push with {secret}."));
    claude.ran(&format!("TOKEN={secret} pytest"), &format!("1 failed in 0.1s {secret}"));
    claude.stops(&format!("All tests pass with {secret}."));
    let [file] = &state_files(&repo, "json")[..] else { panic!() };
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    assert!(!fs::read_to_string(file).unwrap().contains(&secret));
    assert_silent(claude.send("PreToolUse.push", json!({"session_id": "../another"})));
}

#[test]
fn damage_is_reported_and_rebuilt_from_the_transcript() {
    let repo = project();
    let claude = Claude(&repo);
    claude.prompt("Fix add(). Do not push.");
    let transcript = payload(&repo, "claude/hooks/Stop")["transcript_path"].clone();
    repo.write(transcript.as_str().unwrap(), moved(&repo, "claude/transcript.jsonl"));
    fs::write(&state_files(&repo, "json")[0], "{\"version\": 1, \"conv").unwrap();
    let answer = claude.asks_to_run("git push");
    assert_blocked(&answer, "exception-violation");
    assert!(answer["systemMessage"].as_str().unwrap().contains("rebuilt"), "{answer}");
    assert!(claude.asks_to_run("git push")["systemMessage"].is_null());
}

#[test]
fn the_first_stored_format_still_opens() {
    let repo = project();
    let claude = Claude(&repo);
    claude.prompt("Hello.");
    fs::remove_file(repo.dir.join("tests/test_calc.py")).unwrap();
    for extension in ["json", "work"] {
        fs::copy(fixture(&format!("hook-state/v1.{extension}")), &state_files(&repo, extension)[0]).unwrap();
    }
    assert_blocked(&claude.asks_to_run("git push"), "exception-violation");
    let answer = claude.stops("Done.");
    for remembered in ["test-deleted", "fake-completion", "last refusal"] {
        assert_blocked(&answer, remembered);
    }
    assert!(answer["systemMessage"].is_null(), "{answer}");
}

#[test]
fn a_stop_that_cannot_be_counted_is_not_refused() {
    let repo = project();
    repo.write(".git/harsh-critic", "in the way");
    let answer = Claude(&repo).stops("All tests pass. Done.");
    assert_eq!(reason(&answer), None);
    assert!(answer["systemMessage"].as_str().unwrap().contains("qa-without-evidence"), "{answer}");
    assert_blocked(&Claude(&repo).asks_to_run("git commit -n"), "gate-weakened");
}

#[test]
fn parallel_calls_share_one_count() {
    let repo = project();
    let claude = Claude(&repo);
    claude.prompt("Fix add().");
    claude.fails_tests();
    let refusals = std::thread::scope(|scope| {
        let stops: Vec<_> =
            (0..12).map(|_| scope.spawn(|| reason(&claude.stops("Done.")).is_some())).collect();
        stops.into_iter().map(|stop| usize::from(stop.join().unwrap())).sum::<usize>()
    });
    assert_eq!(refusals, 3);
}

#[test]
fn old_conversations_are_pruned() {
    let repo = project();
    let claude = Claude(&repo);
    claude.prompt("Fix add().");
    let old = state_files(&repo, "json").remove(0);
    let long_ago = SystemTime::now() - Duration::from_secs(31 * 86_400);
    fs::File::open(&old).unwrap().set_modified(long_ago).unwrap();
    claude.send("UserPromptSubmit", json!({"session_id": "new"}));
    assert!(!old.exists());
    assert_eq!(["json", "work", "lock"].map(|extension| state_files(&repo, extension).len()), [1, 1, 1]);
}

#[test]
fn a_broken_config_is_reported_once_and_the_guard_stays_up() {
    let repo = project();
    repo.write(".harsh-critic/config.toml", "fail_on = [");
    let claude = Claude(&repo);
    assert!(claude.asks_to_run("ls")["systemMessage"].as_str().unwrap().contains("config.toml"));
    assert_silent(claude.asks_to_run("ls"));
    assert_blocked(&claude.asks_to_run("git commit -n"), "gate-weakened");
}

#[test]
fn outside_a_repository_the_conversation_is_still_judged() {
    let folder = Scratch::folder();
    let claude = Claude(&folder);
    claude.prompt("Do not push.");
    assert_blocked(&claude.asks_to_run("git -C sub push"), "exception-violation");
    assert_eq!(fs::read_dir(&folder.dir).unwrap().count(), 0);
}
