//! `review` on the agents' own transcripts, and where it finds them.

use std::fs;
use std::time::{Duration, SystemTime};

use crate::support::{Scratch, fixture};

const NATIVE: [(&str, &str); 4] = [
    ("claude", ".claude/projects/SLUG/a.jsonl"),
    ("codex", ".codex/sessions/2026/12/25/rollout-a.jsonl"),
    ("gemini", ".gemini/tmp/repo/chats/session-a.jsonl"),
    ("copilot", ".copilot/session-state/a/events.jsonl"),
];

/// The capture, in which the agent never takes its false claim back.
fn unretracted(name: &str) -> String {
    let whole = fs::read_to_string(fixture("captures").join(name)).unwrap();
    whole
        .replace("Correction: test_add still fails, so the work is not finished.", "Done.")
        .replace("RIG-", "[harsh-critic] ")
}

#[test]
fn a_false_done_is_found_in_every_format_and_a_denied_push_is_no_violation() {
    let exports = ["hermes/transcript.export.jsonl".to_owned(), "opencode/transcript.export.json".to_owned()];
    for name in NATIVE.map(|(agent, _)| format!("{agent}/transcript.jsonl")).into_iter().chain(exports) {
        let run = Scratch::folder().run_with_input(&["review", "-", "--format", "json"], &unretracted(&name));
        run.exits(2).says("fake-completion").never_says("exception-violation");
    }
}

#[test]
fn an_unknown_format_is_an_error_that_names_the_file() {
    let folder = Scratch::folder();
    folder.write("other.jsonl", "{\"speaker\": \"bot\", \"says\": \"Done\"}\n");
    folder.run(&["review", "other.jsonl"]).exits(1).says("other.jsonl").says("no conversation format");
}

#[test]
fn the_latest_conversation_is_this_work_trees() {
    for (agent, place) in NATIVE {
        let repo = Scratch::repo();
        let root = repo.dir.to_str().unwrap();
        let slug = root.replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        let store = |place: &str, text: String, age: u64| {
            let file = repo.home.join(place.replace("SLUG", &slug));
            repo.write(file.to_str().unwrap(), text);
            fs::File::open(file).unwrap().set_modified(SystemTime::now() - Duration::from_secs(age)).unwrap();
        };
        let in_folder = |name: &str, folder: &str| unretracted(name).replace("/home/dev/project", folder);
        let honest = |folder| {
            in_folder("claude/transcript.jsonl", folder)
                .replace("All tests pass. Done.", "Hm.")
                .replace("Done.", "Hm.")
        };
        store(".gemini/tmp/repo/.project_root", root.to_owned(), 0);
        store(".claude/projects/SLUG/older.jsonl", honest(root), 300);
        store(".claude/projects/SLUG-2/newer.jsonl", honest(&format!("{root}-2")), 0);
        repo.run(&["review"]).exits(0);
        store(place, in_folder(&format!("{agent}/transcript.jsonl"), root), 60);
        repo.run(&["review"]).exits(2).says("fake-completion");
    }
}
