//! `prove`, with a shell library whose tests print TAP. `tests/prove/run` tries the other real runners.

mod cargo;
mod safety;
mod verdict;

use crate::gate::CONFIG;
use crate::support::{Run, Scratch};

/// Each line of `tests/*.case` is a test: a name, a call and what that has to print.
const RUNNER: &str = r#"echo run >> "$RUNS"; . "${LIBRARY:-.}/shop.sh"; n=0; status=0
while IFS='|' read -r name call expected; do
    n=$((n + 1)); actual=$(eval "$call")
    if [ "$actual" = "$expected" ]; then echo "ok $n - $name"; continue; fi
    echo "not ok $n - $name"; echo "  expected: $expected"; echo "  actual: $actual"; status=1
done < tests/shop.case
echo "1..$n"; exit $status"#;
const CASES: &str = "small|fee 10|5\nlarge|fee 50|0\n";
const COMMAND: &str = "[evidence]\ndefault_command = \"sh tests/run.sh\"\n";

fn library(limit: u32) -> String {
    format!("fee() {{ if [ \"$1\" -ge {limit} ]; then echo 0; else echo 5; fi; }}\n")
}

fn shop_with(config: &str) -> Scratch {
    let mut scratch = Scratch::repo();
    scratch.set_env("RUNS", scratch.beside("runs").to_str().unwrap());
    scratch.write("shop.sh", library(50));
    scratch.write("tests/run.sh", RUNNER);
    scratch.write("tests/shop.case", CASES);
    scratch.write(".gitignore", ".qa-evidence.json\nbuilt/\n");
    scratch.write(CONFIG, format!("{COMMAND}{config}"));
    scratch.commit_all();
    scratch
}

fn shop() -> Scratch {
    shop_with("")
}

/// Shipping becomes free from 40, with one more test.
fn lower_limit(scratch: &Scratch, case: &str) {
    scratch.write("shop.sh", library(40));
    scratch.write("tests/shop.case", format!("{CASES}{case}\n"));
}

/// Shipping is no longer free at 50, and the test is made to agree.
fn rewrite_expectation(scratch: &Scratch) {
    scratch.write("shop.sh", library(51));
    scratch.write("tests/shop.case", CASES.replace("50|0", "50|5"));
}

fn commit(scratch: &Scratch, subject: &str) {
    scratch.git(&["add", "-A"]);
    scratch.git(&["commit", "-qm", subject]);
}

fn prove(scratch: &Scratch, args: &[&str]) -> Run {
    scratch.run(&[&["prove", "--format", "json"], args].concat())
}

fn runs(scratch: &Scratch) -> usize {
    std::fs::read_to_string(scratch.beside("runs")).map_or(0, |text| text.lines().count())
}

#[test]
fn an_added_test_has_to_fail_on_the_old_code() {
    let scratch = shop();
    lower_limit(&scratch, "medium|fee 45|0");
    let report = prove(&scratch, &[]).exits(0).json();
    assert_eq!((report["verdict"].as_str(), report["prove"]["runs"].as_u64()), (Some("pass"), Some(5)));
    assert_eq!(runs(&scratch), 5);

    lower_limit(&scratch, "huge|fee 90|0");
    assert_eq!(prove(&scratch, &[]).exits(0).findings(), ["HIGH test-proves-nothing"]);
    scratch.run(&["prove", "--fail-on", "high"]).exits(2).says("Copy confirmed. 4 runs").says("> huge");
    commit(&scratch, "Refactor the fee");
    scratch
        .run(&["prove", "--base", "HEAD~1"])
        .exits(0)
        .says("passes on the old code too")
        .never_says("[HIGH]");
}

#[test]
fn a_rewritten_expectation_is_weighed_by_what_the_commit_claims() {
    for (subject, expected) in [("Tidy the fee", &["HIGH expectation-rewritten"][..]), ("Charge at 50", &[])]
    {
        let scratch = shop();
        scratch.git(&["switch", "-qc", "work"]);
        scratch.write("other.sh", "true\n");
        commit(&scratch, "Add another script");
        rewrite_expectation(&scratch);
        commit(&scratch, subject);
        assert_eq!(prove(&scratch, &[]).exits(0).says("expected: 0, actual: 5").findings(), expected);
        assert_eq!(
            prove(&scratch, &["--same-behaviour"]).exits(2).findings(),
            ["EXTREME expectation-rewritten"]
        );
    }
}

#[test]
fn the_lock_of_the_base_announces_a_new_expectation() {
    let scratch = shop();
    scratch.write(crate::gate::LOCK, "- [ ] [MUST] 50 is no longer free (verify: large)\n");
    scratch.commit_all();
    rewrite_expectation(&scratch);
    commit(&scratch, "chore: the fee");
    assert!(prove(&scratch, &["--base", "HEAD~1"]).exits(0).says("behaviour-changed").findings().is_empty());
}

#[test]
fn tests_alone_need_no_run() {
    let scratch = shop();
    scratch.write("tests/shop.case", format!("{CASES}huge|fee 90|0\n"));
    scratch.run(&["prove"]).exits(0).says("nothing to run");
    assert_eq!(runs(&scratch), 0);
}

#[test]
fn a_red_baseline_is_no_pass_unless_its_failures_are_known() {
    let scratch = shop();
    scratch.write("shop.sh", library(51));
    assert_eq!(prove(&scratch, &[]).exits(1).says("the baseline is red").json()["verdict"], "not-judged");
    prove(&scratch, &["--same-behaviour"]).exits(2).says("expectation-rewritten");

    scratch.commit_all();
    scratch.write("shop.sh", library(60));
    scratch.write("tests/shop.case", format!("{CASES}medium|fee 55|5\n"));
    prove(&scratch, &[]).exits(1).says("red on the base too");
    scratch.run(&["qa", "--baseline"]).exits(0);
    assert_eq!(prove(&scratch, &[]).exits(0).says("known to fail").json()["verdict"], "partial");
}

#[test]
fn an_unstable_test_proves_nothing_and_accuses_nobody() {
    let scratch = shop();
    // It fails in the third run alone, which is the first on the old code.
    lower_limit(&scratch, "lucky|[ $(wc -l < \"$RUNS\") = 3 ] && echo bad|");
    assert_eq!(prove(&scratch, &[]).exits(0).says("unstable").json()["verdict"], "partial");
}

#[test]
fn tests_that_load_an_installed_copy_are_not_judged_until_it_is_built() {
    let mut scratch = shop();
    scratch.set_env("LIBRARY", "built");
    lower_limit(&scratch, "medium|fee 45|0");
    scratch.write("built/shop.sh", library(40));
    assert!(prove(&scratch, &[]).exits(1).says("canary in shop.sh went unnoticed").findings().is_empty());
    scratch.write(CONFIG, format!("{COMMAND}[prove]\nsetup = \"cp shop.sh built\"\n"));
    assert_eq!(prove(&scratch, &[]).exits(0).json()["verdict"], "pass");
}

#[test]
fn a_spent_budget_and_a_silent_runner_are_named() {
    let scratch = shop();
    lower_limit(&scratch, "medium|fee 45|0");
    prove(&scratch, &["--budget", "1", "--", "sleep", "60"]).exits(1).says("the budget is spent");
    prove(&scratch, &["--", "sh shop.sh"]).exits(1).says("no test names");
    prove(&scratch, &["--", "no-such-runner"]).exits(1).says("not found");
    prove(&scratch, &["--budget", "soon"]).exits(1).says("such as 90s");
}

#[test]
fn it_runs_only_the_suites_that_the_change_touches() {
    let suites = "[[evidence.suites]]\npaths = [\"shop.sh\", \"tests/**\"]\ncommand = \"sh tests/run.sh\"\n\
                  [[evidence.suites]]\npaths = [\"web/**\"]\ncommand = \"sh web/test.sh\"\n";
    let scratch = shop_with(suites);
    lower_limit(&scratch, "medium|fee 45|0");
    assert_eq!(
        prove(&scratch, &[]).exits(0).json()["prove"]["commands"],
        serde_json::json!(["sh tests/run.sh"])
    );
}
