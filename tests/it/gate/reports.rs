//! Formats, exit codes and the command line itself.

use serde_json::json;

use super::*;

const HOSTILE: &str = "- [ ] [MUST] \u{1b}[2J 100% | <b>x</b> ::error::forged\n";

fn with_all_tiers() -> Scratch {
    let scratch = project();
    scratch.write(LOCK, "- [ ] [MUST] Round totals\n- [ ] Tidy up\n");
    scratch.write(EVIDENCE, "{\"status\": \"pass\"}");
    scratch
}

#[test]
fn one_banner_per_tier_worst_first_and_no_colour_in_a_pipe() {
    let run = with_all_tiers().run(&["before-commit"]).exits(2).never_says("\u{1b}");
    let banners: Vec<_> = run.stdout.lines().filter(|line| line.starts_with('[')).collect();
    assert_eq!(
        banners,
        [
            "[HARD BLOCK] Harsh Critic — EXTREME violation detected",
            "[HIGH] Harsh Critic — correction required",
            "[MEDIUM] Harsh Critic — warning",
        ]
    );
    assert!(run.stdout.ends_with("The task is not complete.\n"));
    ["Pattern:", "Evidence:", "Required:", "Issue:", "Suggestion:"].into_iter().fold(run, Run::says);
}

#[test]
fn colour_follows_the_conventions() {
    let mut scratch = with_all_tiers();
    scratch.set_env("CLICOLOR_FORCE", "1");
    scratch.run(&["before_commit"]).says("\u{1b}[");
    scratch.set_env("NO_COLOR", "1");
    scratch.run(&["before_commit"]).never_says("\u{1b}");
}

#[test]
fn json_follows_the_contract_and_ids_ignore_lines() {
    let scratch = with_all_tiers();
    let report = scratch.gate(&["--skip", "evidence,transcript"]).json();
    let finding = &report["findings"][0];
    assert_eq!(
        (&report["version"], &report["verdict"], &report["waived"]),
        (&json!(1), &json!("block"), &json!([]))
    );
    assert_eq!(
        (&finding["path"], &finding["line"], &finding["evidence"]),
        (&json!(LOCK), &json!(1), &json!("Round totals"))
    );
    assert_eq!(
        report["checks"][1],
        json!({"name": "evidence", "status": "skipped", "reason": "not selected"})
    );
    scratch.write(LOCK, "# Moved\n\n- [ ] [MUST] Round totals\n");
    assert_eq!(scratch.gate(&[]).json()["findings"][0]["id"], finding["id"]);
}

#[test]
fn exit_codes() {
    let scratch = with_all_tiers();
    assert_eq!(scratch.gate(&["--only", "evidence"]).exits(0).json()["verdict"], "warn");
    assert_eq!(
        scratch.gate(&["--only", "evidence", "--fail-on", "high"]).exits(2).json()["verdict"],
        "block"
    );
    assert_eq!(scratch.gate(&["--only", "diff", "--fail-on", "medium"]).exits(0).json()["verdict"], "pass");
    for usage in [
        &["before_commit", "--only", "nothing"][..],
        &["no-such-command"],
        &[],
        &["before_commit", "--base", "nowhere"],
    ] {
        scratch.run(usage).exits(1);
    }
}

#[test]
fn sarif_has_rules_locations_and_fingerprints() {
    let scratch = with_all_tiers();
    let sarif = scratch.run(&["before_commit", "--format", "sarif"]).exits(2).json();
    let (run, id) = (&sarif["runs"][0], &scratch.gate(&[]).json()["findings"][0]["id"]);
    let result = &run["results"][0];
    assert_eq!(
        (&sarif["version"], &result["level"], &result["ruleId"]),
        (&json!("2.1.0"), &json!("error"), &json!("requirement-open"))
    );
    assert_eq!(&result["partialFingerprints"]["harshCritic/v1"], id);
    assert_eq!(result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"], LOCK);
    assert_eq!(run["tool"]["driver"]["rules"].as_array().unwrap().len(), 2);
}

#[test]
fn the_job_summary_shows_requirements_proof_tests_findings_and_waivers() {
    let mut scratch = project();
    scratch.stage("cart.py", TOTAL);
    scratch.qa();
    scratch.allow_all();
    scratch.write(LOCK, format!("- [x] [MUST] Totals add up (verify: test_total)\n{HOSTILE}"));
    scratch.set_env("GITHUB_STEP_SUMMARY", "../summary.md");
    let run = scratch.run(&["before_commit", "--format", "github"]).exits(2);
    run.says("::error file=.requirements-lock.md,line=2,title=EXTREME requirement-open")
        .says("100%25")
        .says("NEW WAIVER");
    let summary = scratch.read("../summary.md");
    for expected in [
        "| Totals add up | Passed: test_total |",
        "2 passed",
        "Waivers added by this branch",
        "\\| &lt;b&gt;",
    ] {
        assert!(summary.contains(expected), "no {expected:?} in {summary}");
    }
}

#[test]
fn names_and_messages_stay_text_in_every_format() {
    let scratch = project();
    let name = "a,b:\u{1b}[31m\n::error::forged.py";
    scratch.write(name, ROUNDING);
    scratch.commit_all();
    scratch.stage(name, "");
    scratch.write(LOCK, HOSTILE);
    let formats = ["text", "json", "sarif", "github"].map(|format| vec!["before_commit", "--format", format]);
    for args in formats.into_iter().chain([vec!["log"], vec!["stats"], vec!["improve"]]) {
        let run = scratch.run(&args).never_says("\u{1b}");
        assert!(run.stdout.lines().all(|line| !line.trim_start().starts_with("::error::")), "{}", run.stdout);
    }
}

#[test]
fn every_command_has_an_example_and_a_place_in_the_generated_files() {
    let scratch = Scratch::folder();
    let help = scratch.run(&["--help"]).exits(0).stdout;
    let listed =
        help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let commands: Vec<_> =
        listed.filter_map(|line| line.split_whitespace().next()).filter(|name| *name != "help").collect();
    assert!(commands.len() > 15);
    let (manual, completions) = (scratch.run(&["man"]).stdout, scratch.run(&["completions", "bash"]).stdout);
    for command in commands {
        scratch.run(&[command, "--help"]).exits(0).says("Example");
        assert!(
            manual.contains(&format!("harsh-critic {command}")) && completions.contains(command),
            "{command}"
        );
    }
}

#[test]
fn the_generated_docs_are_current() {
    let scratch = Scratch::folder();
    for (args, file) in [
        (&["schema"][..], "docs/config.schema.json"),
        (&["rules", "list", "--format", "markdown"], "docs/rules.md"),
    ] {
        let committed =
            std::fs::read_to_string(std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join(file)).unwrap();
        assert!(
            scratch.run(args).exits(0).stdout == committed,
            "run: harsh-critic {} > {file}",
            args.join(" ")
        );
    }
}

#[test]
fn rules_are_listed_and_explained() {
    let scratch = Scratch::folder();
    let listed = scratch.run(&["rules", "list", "--format", "json"]).exits(0).json();
    assert_eq!(listed.as_array().unwrap().len(), 46);
    scratch.run(&["rules"]).exits(0).says("same-mistake-repeat");
    scratch.run(&["rules", "explain", "test-deleted"]).exits(0).says("EXTREME").says("Remedy");
    scratch.run(&["rules", "explain", "test-deletd"]).exits(1).says("Did you mean `test-deleted`?");
    scratch.run(&["rules", "test"]).exits(0);
}
