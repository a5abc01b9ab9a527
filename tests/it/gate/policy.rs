//! The gate guards its own config, and waivers cover one finding each.

use super::*;

const STRICT: &str = "fail_on = \"high\"\nignore = [\"vendor\"]\n[evidence]\nrequire_recorded = true\ncommands = [\"sh run_tests.sh\"]\n";

#[test]
fn loosening_the_policy_is_refused_and_tightening_is_not() {
    let scratch = project();
    scratch.configure(STRICT);
    for loosened in [
        STRICT.replace("fail_on = \"high\"", ""),
        STRICT.replace("\"vendor\"", "\"vendor\", \"*.py\""),
        STRICT.replace("true", "false"),
        STRICT.replace("\"sh run_tests.sh\"", ""),
        format!("{STRICT}[checks]\ndiff = false\n"),
        format!("{STRICT}[rules]\ntest-deleted = \"high\"\n"),
        format!("{STRICT}[rules]\ngate-weakened = \"off\"\n"),
        format!("{STRICT}[agent]\nallow = [\"skip-hooks\"]\n"),
    ] {
        scratch.write(CONFIG, loosened);
        scratch.test_and_commit().blocked_by("gate-weakened");
    }
    scratch.git(&["rm", "-qf", CONFIG]);
    scratch.commit(&[]).blocked_by("gate-weakened");
    scratch.write(
        CONFIG,
        format!("{}[rules]\nevidence-partial = \"extreme\"\n", STRICT.replace("vendor", "vendor/old")),
    );
    scratch.test_and_commit().clean();
}

#[test]
fn the_old_policy_judges_the_change_that_loosens_it() {
    let scratch = project();
    scratch.configure("");
    scratch.stage("cart.py", TOTAL);
    scratch.qa();
    scratch.write(CONFIG, "[rules]\nfeature-deleted = \"off\"\n");
    scratch.commit(&[]).blocked_by("feature-deleted").never_says("gate-weakened");
    scratch.commit(&["-a"]).blocked_by("feature-deleted").says("gate-weakened");

    scratch.git(&["add", "-A"]);
    let report = scratch.gate(&[]).json();
    let weakening = report["findings"]
        .as_array()
        .unwrap()
        .iter()
        .find(|finding| finding["rule"] == "gate-weakened")
        .unwrap();
    scratch.run(&["allow", weakening["id"].as_str().unwrap(), "--reason", "A prototype"]).exits(0);
    scratch.commit(&[]).exits(0).says("A prototype");
}

#[test]
fn a_new_or_untracked_config_cannot_excuse_a_change() {
    let scratch = project();
    scratch.stage("cart.py", TOTAL);
    scratch.write(CONFIG, "[checks]\ndiff = false\nevidence = false\n");
    scratch
        .commit(&[])
        .blocked_by("feature-deleted")
        .says("turns off the diff check")
        .says("turns off the evidence check");
}

#[test]
fn config_errors_name_the_place_the_cause_and_the_nearest_key() {
    let scratch = project();
    for (config, error) in [
        ("[evidence]\nrequire_recordd = true\n", "config.toml:2:1: unknown field `require_recordd`"),
        ("[evidence]\ncomands = []\n", "Did you mean `commands`?"),
        ("ignore = [\"a\"\nversion = 1\n", "config.toml:2:1:"),
        ("require_recorded = true\n", "Move it under [evidence]."),
        ("[lock]\nfiles = [\"../x.md\"]\n", "leads outside the repository"),
        ("fail_on = \"hihg\"\n", "Did you mean `high`?"),
        ("[rules]\ntest-delted = \"off\"\n", "Did you mean `test-deleted`?"),
        ("ignore = [\"a[\"]\n", "`a[` is not a valid path pattern"),
        ("version = 9\n", "upgrade harsh-critic"),
    ] {
        scratch.stage(CONFIG, config);
        scratch.gate(&[]).exits(1).says(error);
    }
    scratch.commit_all();
    scratch.write(CONFIG, "\u{feff}version = 1\r\n");
    scratch.test_and_commit().clean();
}

#[test]
fn a_waiver_needs_a_reason_and_covers_one_finding() {
    let scratch = project();
    scratch.write("cart.py", TOTAL);
    scratch.qa();
    let refusal = scratch.commit(&["-a"]).blocked_by("feature-deleted");
    let id = &refusal.stderr.split("harsh-critic allow ").nth(1).unwrap()[..8];
    scratch.run(&["allow", id]).exits(1);
    scratch.run(&["allow", id, "--reason", " "]).exits(1).says("needs a reason");
    scratch.run(&["allow", "00000000", "--reason", "Retired"]).exits(1).says("no finding has the id");
    scratch.run(&["allow", id, "--reason", "Refunds moved to billing"]).exits(0);
    scratch.commit(&["cart.py"]).blocked_by("stage it too");

    scratch.write("cart.py", "");
    scratch.test_and_commit().blocked_by("`total`").says("Refunds moved to billing");
    scratch.write("cart.py", TOTAL);
    let waiver = format!(".harsh-critic/waivers/{id}.toml");
    let written = scratch.read(&waiver);
    scratch.write(&waiver, written.replace("Refunds moved to billing", ""));
    scratch.test_and_commit().blocked_by("gives no reason");
    scratch.write(&waiver, written);
    scratch.test_and_commit().exits(0).says("Refunds moved to billing");
}

#[test]
fn waiving_missing_evidence_does_not_excuse_the_next_commit() {
    let scratch = project();
    scratch.stage("tax.py", "RATE = 0.2\n");
    scratch.allow_all();
    scratch.commit(&[]).exits(0);
    scratch.stage("tax.py", "RATE = 0.3\n");
    scratch.commit(&[]).blocked_by("evidence-missing");
}

#[test]
fn a_waiver_survives_a_rebase_and_a_squash_and_is_pruned_once_spent() {
    let scratch = project();
    scratch.git(&["checkout", "-q", "-b", "retire"]);
    scratch.stage("cart.py", TOTAL);
    scratch.qa();
    scratch.allow_all();
    scratch.commit(&[]).exits(0);
    scratch.write("README.md", "No refunds.\n");
    scratch.commit_all();
    scratch.git(&["checkout", "-q", "main"]);
    scratch.write("cart.py", ["import math\n\n\n", TOTAL, REFUND].concat());
    scratch.commit_all();
    scratch.sh("git checkout -q retire && git rebase -q main && git reset -q --soft main && git commit -qnm Squashed").exits(0);
    scratch.qa();

    let report = scratch.gate(&["--base", "main"]).exits(0).json();
    assert_eq!(
        (&report["waived"][0]["reason"], &report["waived"][0]["new"]),
        (&"Agreed in review".into(), &true.into())
    );
    let refused = scratch.gate(&["--base", "main", "--no-new-waivers"]).exits(2);
    assert_eq!(refused.findings(), ["EXTREME feature-deleted", "EXTREME gate-weakened"]);

    scratch.run(&["allow", "--prune"]).exits(0).says("0 spent waivers");
    scratch.sh("git checkout -q main && git merge -q retire").exits(0);
    scratch.run(&["allow", "--prune"]).exits(0).says("1 spent waiver ");
    assert_eq!(scratch.git(&["ls-files", ".harsh-critic"]), "");
}

#[test]
fn the_test_command_may_change_but_not_into_something_else() {
    let scratch = project();
    let config = |command: &str| {
        format!("[evidence]\ndefault_command = \"{command}\"\ncommands = [\"sh run_tests.sh\"]\n")
    };
    scratch.configure(&config("pytest"));
    scratch.write(CONFIG, config("python3 -c pass"));
    scratch.test_and_commit().blocked_by("gate-weakened");
    scratch.write(CONFIG, config("make test").replace(".sh", ".sh -v"));
    scratch.test_and_commit().clean();
}

#[test]
fn a_script_replaces_the_test_command_only_if_it_calls_a_runner() {
    let old = "[evidence]\ndefault_command = \"pytest\"\n";
    for new in
        [old.replace("pytest", "./test.sh"), format!("{old}commands = [\"./test.sh\", \"ruff check\"]\n")]
    {
        let scratch = project();
        scratch.configure(old);
        scratch.stage(CONFIG, new);
        scratch.stage("test.sh", "exit 0\n");
        assert_eq!(scratch.gate(&["--only", "diff"]).findings(), ["EXTREME gate-weakened"]);
        scratch.stage("test.sh", "#!/bin/sh\nset -e\nexec python3 -m pytest \"$@\"\n");
        assert_eq!(scratch.gate(&["--only", "diff"]).findings(), [""; 0]);
    }
}

#[test]
fn dropping_a_tier_is_a_weakening_if_any_finding_would_fall() {
    let own = "[[rule]]\nid = 'shrug'\ntier = 'medium'\npatterns = ['works for me']\n";
    for (setting, expected) in [
        ("assertion-weakened = 'extreme'", &["EXTREME gate-weakened"][..]),
        ("shrug = 'high'", &["EXTREME gate-weakened"]),
        ("evidence-stale = 'extreme'", &[]),
        ("test-deleted = 'high'", &["EXTREME gate-weakened"]),
        ("test-deleted = 'medium'", &[]),
    ] {
        let scratch = project();
        scratch.write(".harsh-critic/rules/own.toml", own);
        scratch.configure(&format!("[rules]\n{setting}\n"));
        scratch.stage(CONFIG, "");
        assert_eq!(scratch.gate(&["--only", "diff"]).findings(), expected, "{setting}");
    }
}
