use serde_json::json;

use super::{Scripted, column, product};
use crate::support::{Run, Scratch};

struct Stage {
    scratch: Scratch,
    author: Scripted,
    critic: Scripted,
    verifier: Scripted,
}

fn review(score: u32, items: &[(&str, &str)]) -> String {
    product("critic", None, Some(score), items)
}

impl Stage {
    fn new(own_scores: &[u32], critiques: &[String], verification: String) -> Stage {
        let scratch = Scratch::folder();
        scratch.write("spec.md", "Write a haiku about rain.");
        let draft = |(number, score): (u32, &u32)| {
            product("counter_drafter", Some(&format!("haiku number {number}")), Some(*score), &[])
        };
        let drafts: Vec<_> = (1..).zip(own_scores).map(draft).collect();
        Stage {
            author: Scripted::new(&scratch, "author", &drafts),
            critic: Scripted::new(&scratch, "critic", critiques),
            verifier: Scripted::new(&scratch, "verifier", &[verification]),
            scratch,
        }
    }

    fn run(&self, args: &[&str]) -> Run {
        let cast = [
            "--author", &self.author.model, "--critic", &self.critic.model, "--verifier",
            &self.verifier.model,
        ];
        self.scratch.run(&[&["duet", "--spec", "spec.md", "--format", "json"], &cast[..], args].concat())
    }

    fn calls(&self) -> [usize; 3] {
        [&self.author, &self.critic, &self.verifier].map(|model| model.prompts().len())
    }
}

#[test]
fn agreement_is_verified_without_history() {
    let notes = [("nit", "comma"), ("minor", "season word")];
    let stage = Stage::new(
        &[80, 96],
        &[review(99, &[("moderate", "six syllables")]), review(97, &notes)],
        review(95, &[]),
    );
    let report = stage.run(&[]).exits(0).json();
    assert_eq!(report["final_candidate"], "haiku number 2");
    assert_eq!((&report["opus_scores"], &report["gpt_scores"]), (&json!([80, 96]), &json!([99, 97])));
    assert_eq!((&report["gate"], &report["verifier"]["verdict"]), (&json!("strict"), &json!("PASS")));
    assert_eq!(column(&report["suggested_improvements"], "finding"), ["season word", "comma"]);
    assert_ne!(report["candidate_id"], "stale");
    assert!(stage.author.prompts()[1].contains("six syllables"));
    for fresh in [&stage.critic.prompts()[1], &stage.verifier.prompts()[0]] {
        assert!(fresh.contains("haiku number 2") && fresh.contains("about rain"));
        assert!(!fresh.contains("haiku number 1") && !fresh.contains("six syllables"));
    }
}

#[test]
fn an_identical_critique_is_redone_once_and_then_taken() {
    let stage = Stage::new(&[94, 94, 94], &[review(95, &[])], review(99, &[]));
    stage.run(&["--cap", "3"]).exits(2);
    assert_eq!(stage.calls(), [3, 5, 0]);
}

#[test]
fn steady_scores_pass_the_stable_gate() {
    let critiques = [review(96, &[("major", "a")]), review(96, &[("major", "b")]), review(94, &[])];
    assert_eq!(Stage::new(&[95], &critiques, review(99, &[])).run(&[]).exits(0).json()["gate"], "stable");
}

#[test]
fn the_cap_gives_the_best_candidate_and_its_blockers() {
    let critiques = [
        review(50, &[("major", "a")]),
        review(90, &[("major", "b")]),
        review(60, &[("major", "c")]),
        review(99, &[]),
    ];
    let stage = Stage::new(&[99; 4], &critiques, review(99, &[]));
    let report = stage.run(&["--cap", "3"]).exits(2).json();
    assert_eq!((&report["final_candidate"], &report["escalated"]), (&json!("haiku number 2"), &json!(true)));
    assert_eq!(column(&report["open_blockers"], "finding"), ["b"]);
    stage.run(&["--cap", "4", "--resume"]).exits(0);
    assert_eq!(stage.calls(), [4, 4, 1]);
}

#[test]
fn the_verifier_can_fail_an_agreed_candidate() {
    for verification in [review(79, &[]), review(100, &[("critical", "not about rain")])] {
        let report =
            Stage::new(&[80], &[review(80, &[])], verification).run(&["--threshold", "80"]).exits(2).json();
        assert_eq!((&report["consensus_accepted"], &report["accepted"]), (&json!(true), &json!(false)));
    }
}

#[test]
fn a_reply_without_a_valid_score_is_an_error() {
    for bad in [review(950, &[]), product("critic", None, None, &[]), String::new()] {
        let stage = Stage::new(&[99], &[bad], review(99, &[]));
        assert_eq!(stage.run(&[]).exits(1).json()["status"], "error");
        assert_eq!(stage.calls(), [1, 2, 0]);
    }
}

#[test]
fn a_killed_run_resumes_without_repeating_a_finished_call() {
    let stage = Stage::new(&[80, 96], &[review(70, &[("major", "a")]), review(97, &[])], review(99, &[]));
    stage.run(&["--resume"]).exits(1).says("no run to resume");
    stage.critic.before(2, "kill -9 $PPID; exit");
    stage.run(&[]).exits(-1);
    assert_eq!(stage.run(&["--resume"]).exits(0).json()["gpt_scores"], json!([70, 97]));
    assert_eq!(stage.calls(), [2, 3, 1]);
}

#[test]
fn an_answer_with_a_secret_is_delivered_whole_and_never_saved() {
    let token = format!("ghp_{}", "a1B2".repeat(9));
    let mut stage = Stage::new(&[], &[review(97, &[])], review(99, &[]));
    stage.author =
        Scripted::new(&stage.scratch, "leaky", &[product("counter_drafter", Some(&token), Some(96), &[])]);
    assert_eq!(stage.run(&[]).exits(0).says("saved only up to it").json()["final_candidate"], token);
    stage.scratch.sh(&format!("grep -r {token} ~/.drewgent")).exits(1);
}

#[test]
fn the_text_report_shows_both_trajectories_and_the_candidate() {
    let Stage { scratch, author, critic, .. } =
        Stage::new(&[96], &[review(97, &[("nit", "comma")])], String::new());
    let run = scratch
        .run(&["duet", "--spec", "spec.md", "--author", &author.model, "--critic", &critic.model])
        .exits(0);
    let run = run
        .says("Author scores: 96")
        .says("Critic scores: 97")
        .says("Verifier: PASS")
        .says("[nit] c1: comma");
    assert!(run.stdout.ends_with("haiku number 1\n"));
}
