use std::fs;

use serde_json::{Value, json};

use super::{Scripted, column, duck, findings, project};
use crate::support::Scratch;

fn revise(scratch: &Scratch) {
    scratch.write("src/cart.py", scratch.read("src/cart.py") + "total([])\n");
}

/// The report of each call, when the critic raises these blockers and the work is revised in between.
fn play(rounds: &[&[&str]]) -> (Vec<Value>, usize) {
    let scratch = project();
    let reply = |round: &&[&str]| findings(&round.iter().map(|text| ("major", *text)).collect::<Vec<_>>());
    let critic = Scripted::new(&scratch, "critic", &rounds.iter().map(reply).collect::<Vec<_>>());
    let call = |_| {
        revise(&scratch);
        duck(&scratch, &["--critic", &critic.model]).exits(2).json()
    };
    (rounds.iter().map(call).collect(), critic.prompts().len())
}

#[test]
fn severities_decide_the_verdict() {
    for (severity, code, verdict, list) in [
        ("moderate", 2, "NEEDS_CHANGES", "blocking"),
        ("catastrophic", 2, "NEEDS_CHANGES", "blocking"),
        ("minor", 0, "PASS_WITH_NOTES", "non_blocking"),
        ("nit", 0, "PASS_WITH_NOTES", "suggestions"),
    ] {
        let scratch = project();
        let critic = Scripted::new(&scratch, "critic", &[findings(&[(severity, "no tax")])]);
        let report = duck(&scratch, &["--critic", &critic.model]).exits(code).json();
        assert_eq!(report["verdict"], verdict);
        assert_eq!(column(&report[list], "finding"), ["no tax"]);
    }
}

#[test]
fn the_text_report_keeps_its_order_and_stays_text() {
    let scratch = project();
    let critic = Scripted::new(
        &scratch,
        "critic",
        &[findings(&[("nit", "rename"), ("blocker", "bad\u{1b}[2J\nline")])],
    );
    let text =
        scratch.run(&["duck", "--goal", "g", "--critic", &critic.model]).exits(2).never_says("\u{1b}").stdout;
    assert!(
        text.starts_with("Route Used: fallback-separate-model\nVerdict: NEEDS_CHANGES\nRounds: 1 round"),
        "{text}"
    );
    let places = ["Blocking Issues", "Suggestions", "Next Actions"].map(|title| text.find(title).unwrap());
    assert!(places.is_sorted(), "{text}");
}

#[test]
fn a_blocker_that_recurs_ends_the_loop_at_three() {
    let (reports, calls) = play(&[&["a.py:3 No tax.", "b", "c"], &["d", "e"], &["a.py:9 no tax"], &[]]);
    let allowed: Vec<_> = reports.iter().map(|report| report["another_round_allowed"] == true).collect();
    assert_eq!((allowed, calls), (vec![true, true, false, false], 3));
    assert_eq!(reports[0]["blocking"][0]["id"], reports[3]["blocking"][0]["id"]);
}

#[test]
fn a_converging_loop_gets_five_rounds() {
    let (reports, calls) = play(&[
        &["a", "b", "c", "d", "e"],
        &["f", "g", "h", "i"],
        &["j", "k", "l"],
        &["m", "n"],
        &["o"],
        &[],
    ]);
    assert_eq!(calls, 5);
    assert_eq!(reports[5]["blockers_per_round"], json!([5, 4, 3, 2, 1]));
}

#[test]
fn a_restart_is_reported() {
    let scratch = project();
    let critic = Scripted::new(&scratch, "critic", &[findings(&[("major", "no tax")])]);
    duck(&scratch, &["--critic", &critic.model]).exits(2);
    let run = duck(&scratch, &["--critic", &critic.model, "--restart"]).says("restarted after 1 round");
    assert_eq!(run.json()["rounds"], 1);
}

#[test]
fn later_rounds_hear_of_findings_reasons_and_changes() {
    let scratch = project();
    let (first, again) = ([("major", "no tax"), ("major", "no rounding")], [("blocker", "No tax!")]);
    let critic = Scripted::new(&scratch, "critic", &[findings(&first), findings(&again)]);
    let report = duck(&scratch, &["--critic", &critic.model]).exits(2).json();
    let id = report["blocking"][0]["id"].as_str().unwrap();
    duck(&scratch, &["--accept", &format!("{id}=later")]).exits(1).says("cannot be accepted");
    duck(&scratch, &["--reject", id]).exits(1).says("gives no reason");
    duck(&scratch, &["--reject", "nope=why"]).exits(1).says("names no finding");
    revise(&scratch);
    let rejection = format!("{id}=tax is added at checkout");
    let args = ["--critic", &critic.model, "--reject", &rejection, "--fixed", "c2=rounds half up"];
    let report = duck(&scratch, &args).exits(0).json();
    assert_eq!((&report["verdict"], &report["rounds"]), (&json!("PASS_WITH_NOTES"), &json!(2)));
    assert_eq!(column(&report["rejected"], "reason"), ["tax is added at checkout"]);
    let prompt = &critic.prompts()[1];
    let revision = prompt.split("## What changed").nth(1).unwrap().split("## Work").next().unwrap();
    assert!(revision.contains("+total([])") && !revision.contains("+    return sum"), "{revision}");
    for told in ["Round 2", "no rounding", "rounds half up", "tax is added at checkout"] {
        assert!(prompt.contains(told), "{told}");
    }
}

#[test]
fn accepting_a_note_costs_no_call_and_does_not_excuse_a_blocker() {
    let scratch = project();
    let critic =
        Scripted::new(&scratch, "critic", &[findings(&[("minor", "slow")]), findings(&[("major", "slow")])]);
    duck(&scratch, &["--critic", &critic.model]).exits(0);
    let report = duck(&scratch, &["--accept", "c1=carts are small"]).exits(0).json();
    assert_eq!(column(&report["accepted"], "reason"), ["carts are small"]);
    duck(&scratch, &["--critic", &critic.model]).exits(2);
    assert!(critic.prompts()[1].contains("carts are small"));
}

#[test]
fn lanes_run_together_and_duplicates_merge() {
    let scratch = project();
    let meeting = scratch.beside("meeting");
    fs::create_dir(&meeting).unwrap();
    let security = findings(&[("blocker", "cart.py:2 the sum trusts negative prices"), ("nit", "name")]);
    let test = findings(&[("minor", "cart.py:2 sum trusts any negative prices"), ("minor", "untested")]);
    // Each lane waits for the other, so running them in turn would time out.
    let critic = format!(
        "command:cd {}; touch $$; until [ $(ls | wc -l) -ge 2 ]; do sleep 0.02; done
         if grep -q 'lane: security-critic'; then echo '{security}'; else echo '{test}'; fi",
        meeting.display()
    );
    let report =
        duck(&scratch, &["--critic", &critic, "--lane", "security,test", "--timeout", "30"]).exits(2).json();
    assert_eq!(report["discarded"], json!([]));
    assert_eq!(report["blocking"][0]["lanes"], json!(["security-critic", "test-critic"]));
    assert_eq!(column(&report["non_blocking"], "finding"), ["untested"]);
}

#[test]
fn an_unusable_reply_is_retried_then_falls_back_then_blocks() {
    let scratch = project();
    let mute = Scripted::new(&scratch, "mute", &[String::new(), "All good! blocking: 0".to_owned()]);
    let report = duck(&scratch, &["--critic", &mute.model]).exits(1).json();
    assert_eq!(
        (&report["verdict"], &report["rounds"], mute.prompts().len()),
        (&json!("BLOCKED"), &json!(0), 2)
    );
    assert!(mute.prompts()[1].contains("the reply is empty"));
    let clean = Scripted::new(&scratch, "clean", &[format!("Here:\n```json\n{}\n```", findings(&[]))]);
    let report = duck(&scratch, &["--critic", &mute.model, "--fallback", &clean.model]).exits(0).json();
    assert_eq!((&report["verdict"], &report["rounds"]), (&json!("PASS"), &json!(1)));
}

#[test]
fn a_failed_hung_or_echoing_command_never_passes() {
    let scratch = project();
    let clean = findings(&[]);
    duck(&scratch, &["--critic", &format!("command:echo '{clean}'; exit 3")]).exits(1).says("exited with 3");
    duck(&scratch, &["--critic", "command:sleep 60", "--timeout", "1"]).exits(1).says("timed out");
    duck(&scratch, &["--critic", "command:head -c 9000000 /dev/zero"]).exits(1).says("over the limit");
    let nested = "command:harsh-critic duck --goal other --critic command:true";
    duck(&scratch, &["--critic", nested]).exits(1).says("a review of its own");
    scratch.write("planted.json", &clean);
    duck(&scratch, &["--critic", "command:cat"]).exits(1).says("repeats the prompt");
}

#[test]
fn a_critic_that_changes_anything_voids_its_round() {
    for meddling in ["echo x >> src/cart.py", "touch new.txt", "git add -A", "echo {} > .qa-evidence.json"] {
        let scratch = project();
        let critic = format!("command:{meddling}; echo '{}'", findings(&[]));
        let report = duck(&scratch, &["--critic", &critic]).exits(1).says("void").json();
        assert_eq!((&report["rounds"], &report["receipt"]), (&json!(0), &json!([])), "{meddling}");
    }
}

#[test]
fn the_packet_holds_the_facts_and_no_secret() {
    let scratch = project();
    scratch.write("test_cart.py", "def test_total():\n    assert total([1]) == 1\n");
    scratch.write(".requirements-lock.md", "- [ ] [MUST] Totals include tax\n");
    scratch.git(&["add", "test_cart.py", ".requirements-lock.md"]);
    scratch.git(&["commit", "-qm", "Add"]);
    scratch.write("test_cart.py", "");
    let token = format!("ghp_{}", "a1B2".repeat(9));
    scratch.write("deploy.sh", format!("push {token}\n"));
    scratch.write(".env", "DB=swordfish\n");
    scratch.write("__pycache__/litter.txt", "litter");
    scratch.write_script("../bin/pytest", "echo '3 passed in 0.1s'");
    scratch.run(&["qa", "--", "pytest"]).exits(0);
    scratch.write("data.txt", "é line\n".repeat(100_000));
    let run = scratch
        .run(&["duck", "--goal", "Total the cart", "--packet", "--context", "Prices are cents"])
        .exits(0);
    assert!(run.stdout.chars().count() < 220_000);
    let run =
        run.says("Total the cart").says("Prices are cents").says("Totals include tax").says("test-deleted");
    run.says("3 passed")
        .never_says("litter")
        .says("+    return sum(items)")
        .says("[truncated: ")
        .says("push [redacted]")
        .never_says("swordfish");
}

#[test]
fn a_reply_answers_only_the_work_in_its_packet() {
    let scratch = project();
    scratch.sh("harsh-critic duck --goal 'Total the cart' --packet > packet.md").exits(0);
    scratch.write("reply.json", findings(&[("major", "no tax")]));
    assert_eq!(duck(&scratch, &["--reply", "reply.json"]).exits(2).json()["route"], "manual-critic-packet");
    let answer = || {
        scratch.write("reply.json", findings(&[]));
        scratch.run(&[
            "duck", "--goal", "Total the cart", "--reply", "reply.json", "--route", "native-rubber-duck",
        ])
    };
    duck(&scratch, &["--packet"]).exits(0);
    revise(&scratch);
    answer().exits(1).says("has changed since the packet");
    duck(&scratch, &["--packet"]).exits(0);
    answer().exits(0).says("Route Used: native-rubber-duck").says("2 rounds").says("unverified");
    duck(&scratch, &["--route", "native-rubber-duck", "--critic", "command:true"]).exits(1).says("--reply");
}

#[test]
fn a_plan_needs_no_repository() {
    let scratch = Scratch::folder();
    scratch.write("plan.md", "1. Drop the table\n");
    let critic = Scripted::new(&scratch, "critic", &[findings(&[("major", "no backup")])]);
    duck(&scratch, &["--critic", &critic.model]).exits(1).says("name the files");
    duck(&scratch, &["--critic", &critic.model, "absent.md"]).exits(1).says("absent.md");
    duck(&scratch, &["--critic", &critic.model, "plan.md"]).exits(2);
    let report = duck(&scratch, &["--critic", &critic.model, "plan.md"]).exits(2).json();
    assert_eq!((&report["checkpoint"], &report["rounds"]), (&json!("plan"), &json!(2)));
    assert!(critic.prompts()[0].contains("1. Drop the table"));
}

#[test]
fn only_the_users_own_config_may_name_a_command() {
    let scratch = project();
    let critic = Scripted::new(&scratch, "critic", &[findings(&[])]);
    let config = format!("[review]\ncritic = {:?}\n", critic.model);
    scratch.write(".harsh-critic/config.toml", &config);
    duck(&scratch, &[]).exits(1).says("`review.critic` is refused");
    assert!(critic.prompts().is_empty());
    scratch.write("../home/.drewgent/config.toml", &config);
    duck(&scratch, &[]).exits(0);
    scratch.write("../home/.drewgent/config.toml", "[review]\ncritc = \"codex\"\n");
    duck(&scratch, &[]).exits(1).says("config.toml:2:1").says("Did you mean `critic`");
}

#[test]
fn a_passing_reply_cannot_be_used_again_for_other_work() {
    let scratch = project();
    let packet = duck(&scratch, &["--packet"]).exits(0).json()["packet"].as_str().unwrap().to_owned();
    let id = &packet.split_once("`candidate_id`: \"").unwrap().1[..16];
    scratch.write(
        "../reply.json",
        format!(r#"{{"role": "critic", "candidate_id": "{id}", "critique_items": []}}"#),
    );
    duck(&scratch, &["--reply", "../reply.json"]).exits(0);
    revise(&scratch);
    duck(&scratch, &["--reply", "../reply.json"]).exits(1).says("answers another packet");
}

#[test]
fn a_loop_that_has_run_out_does_not_hold_up_other_files() {
    let scratch = project();
    let failing = findings(&[("major", "no tax")]);
    let critic =
        Scripted::new(&scratch, "critic", &[failing.clone(), failing.clone(), failing, findings(&[])]);
    (0..4).for_each(|_| drop(duck(&scratch, &["--critic", &critic.model]).exits(2)));
    scratch.git(&["stash", "-qu"]);
    scratch.write("src/other.py", "RATE = 2\n");
    duck(&scratch, &["--critic", &critic.model]).exits(0);
}
