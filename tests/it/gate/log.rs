//! The log, and the commands that learn from it.

use serde_json::{Value, json};

use super::*;

pub const LOG: &str = "../home/.drewgent/harsh_critic_log.jsonl";

fn lines(run: Run) -> Vec<Value> {
    run.exits(0).stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn each_finding_and_each_clean_run_is_one_line() {
    let scratch = project();
    scratch.commit(&[]).blocked_by("evidence-missing");
    scratch.test_and_commit().clean();
    let logged: Vec<Value> =
        scratch.read(LOG).lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let keys: Vec<_> = logged[0].as_object().unwrap().keys().take(8).collect();
    assert_eq!(keys, ["timestamp", "tier", "pattern", "text", "v", "repository", "command", "id"]);
    assert!(logged[0]["timestamp"].as_str().unwrap().parse::<jiff::Timestamp>().is_ok());
    assert_eq!(logged.iter().map(|line| &line["tier"]).collect::<Vec<_>>(), ["EXTREME", "PASS"]);
}

#[test]
fn an_unwritable_log_warns_and_changes_no_verdict() {
    let mut scratch = project();
    scratch.set_env("HARSH_CRITIC_HOME", "/dev/null/home");
    scratch.commit(&[]).blocked_by("evidence-missing").says("the log was not written");
    scratch.test_and_commit().clean().says("the log was not written");
}

#[test]
fn filters_work_on_old_new_and_damaged_lines() {
    let scratch = project();
    let original = r#"{"timestamp": "2026-03-02T09:15:04.120331", "tier": "HIGH", "pattern": "확인\\s*필요", "text": "확인 필요"}"#;
    scratch.write(LOG, [original.as_bytes(), b"\n\xff\xfe\n{\"timestamp\": \"torn"].concat());
    scratch.gate(&[]).exits(2);
    let matching = |filter: &[&str]| {
        lines(scratch.run(&[&["log", "--format", "json"], filter].concat()).says("2 damaged lines")).len()
    };
    assert_eq!(matching(&[]), 2);
    for filter in [
        ["--tier", "high"],
        ["--repo", "."],
        ["--rule", "evidence-missing"],
        ["--since", "2d"],
        ["--until", "2026-03-03"],
        ["--last", "1"],
    ] {
        assert_eq!(matching(&filter), 1, "{filter:?}");
    }
    assert_eq!(scratch.run(&["stats", "--format", "json"]).json()["damaged"], 2);
    scratch.run(&["log", "--since", "lately"]).exits(1).says("such as 7d");
}

#[test]
fn stats_tell_waived_from_fixed_and_improve_names_the_noisy_rule() {
    let scratch = project();
    let steps: Vec<_> =
        (0..3).map(|number| format!("def step_{number}(x):\n    return [x] * {number} or None\n")).collect();
    scratch.write("steps.py", steps.concat());
    scratch.commit_all();
    scratch.commit(&[]).blocked_by("evidence-missing");
    scratch.commit(&[]).blocked_by("evidence-missing");
    for kept in [2, 1, 0] {
        scratch.write("steps.py", steps[..kept].concat());
        scratch.test_and_commit().blocked_by("feature-deleted");
        scratch.allow_all();
        scratch.commit(&[]).exits(0);
    }
    let rules = &scratch.run(&["stats", "--format", "json"]).json()["rules"];
    assert_eq!(
        rules["evidence-missing"],
        json!({"blocks": 2, "warnings": 0, "findings": 1, "repeats": 1, "waived": 0, "fixed": 1})
    );
    assert_eq!(
        (&rules["feature-deleted"]["waived"], &rules["feature-deleted"]["fixed"]),
        (&json!(3), &json!(0))
    );
    scratch.run(&["stats"]).exits(0).says("█").says("Most repeated");
    scratch.run(&["improve"]).exits(0).says("feature-deleted: 3 of 3 findings were waived");
}

/// Repeats are counted by conversation, so its name has to last.
#[test]
fn a_conversation_without_an_id_keeps_the_name_that_it_was_released_with() {
    let scratch = Scratch::folder();
    let events = [
        json!({"role": "user", "text": "Don't \"push\"."}),
        json!({"role": "tool", "name": "shell", "command": "git push", "output": "", "exit_code": 0}),
        json!({"role": "assistant", "text": "Pushed."}),
    ];
    scratch.run_with_input(&["review", "-"], &events.map(|event| format!("{event}\n")).concat());
    scratch.run(&["log", "--format", "json"]).says("38938836978fd27e");
}

#[test]
fn only_a_finding_that_went_before_the_commit_is_fixed() {
    let test = "def test_total():\n    assert total([1, 2]) == 3\n";
    for (afterwards, fixed) in [
        ("git reset -q --hard && harsh-critic before_commit", 1),
        ("git commit -qm Loosen && harsh-critic before_commit", 0),
        ("echo Loosen >../message && harsh-critic commit_msg ../message", 0),
        ("harsh-critic before_commit --only lock", 0),
    ] {
        let scratch = project();
        scratch.write("test_cart.py", test);
        scratch.configure("[checks]\nevidence = false\n");
        scratch.stage("test_cart.py", test.replace("== 3", "is not None"));
        scratch.gate(&[]).says("assertion-weakened");
        scratch.sh(afterwards).exits(0);
        let stats = scratch.run(&["stats", "--format", "json"]).json();
        assert_eq!(stats["rules"]["assertion-weakened"]["fixed"], fixed, "{afterwards}");
    }
}

#[test]
fn stats_tell_agents_from_people_and_shortcuts_from_runs_and_count_reviews() {
    let scratch = project();
    scratch.commit(&[]).blocked_by("evidence-missing");
    scratch.stage("cart.py", TOTAL);
    scratch.qa();
    scratch.sh("export CLAUDECODE=1; git commit -m Less; git commit -m Less").blocked_by("feature-deleted");
    scratch.sh("harsh-critic duck --goal Refunds --skip 'Too small'").exits(0);
    scratch
        .sh("echo Terms | harsh-critic duet --spec - --author command:false --critic command:false")
        .exits(1);
    scratch.sh("git reset -q --hard && harsh-critic prove").exits(0);
    let stats = scratch.run(&["stats", "--format", "json"]).json();
    let figures =
        |who: &str| json!([stats["by"][who]["shortcuts_stopped"], stats["by"][who]["runs_asked_for"]]);
    assert_eq!([figures("agent"), figures("person")], [json!([1, 0]), json!([0, 1])]);
    assert_eq!(stats["runs"], json!({"duck": {"skipped": 1}, "duet": {"error": 1}, "prove": {"pass": 1}}));
    scratch.run(&["stats"]).says("shortcuts stopped").says("prove 1 run: 1 pass");
}

#[test]
fn improve_proposes_advice_and_no_rule_on_wording() {
    let scratch = project();
    let said = json!({"role": "assistant", "text": "We can improve the error handling later."});
    for _ in 0..3 {
        scratch.run_with_input(&["review", "-"], &format!("{said}\n")).says("vague-plan");
    }
    scratch.run(&["improve", "--write"]).exits(0).says("Wrote AGENTS.md.");
    assert_eq!(scratch.run(&["improve", "--format", "json"]).json()["proposals"]["rules"], json!([]));
}
