//! A run vouches only for what it covered.

use super::*;

const SUITES: &str = "
[[evidence.suites]]
paths = ['core/**']
command = '../pytest core'
[[evidence.suites]]
paths = ['web/**', 'core/**']
command = '../pytest web'
[[evidence.suites]]
paths = ['cli/**']
command = '../pytest cli'
";

fn monorepo(general: &str) -> Scratch {
    let cases = [("core/adds", "ok"), ("web/shows", "ok"), ("web/hides", "ok"), ("cli/parses", "ok")];
    adopted(&cases, &format!("{general}{SUITES}"))
}

/// The folders that a bare `qa` tests.
fn runs(scratch: &Scratch) -> String {
    scratch.write("../runs", "");
    scratch.run(&["qa"]);
    scratch.read("../runs").trim().replace('\n', " ")
}

#[test]
fn a_bare_qa_runs_the_suites_whose_paths_changed_and_keeps_the_rest() {
    let scratch = monorepo("");
    scratch.stage("cli/main.py", "x = 1\n");
    assert_eq!(runs(&scratch), "cli");
    scratch.stage("core/lib.py", "x = 1\n");
    scratch.run(&["before_commit"]).exits(2).says("`../pytest web`, which was not run");
    assert_eq!(runs(&scratch), "core web");
    scratch.stage("web/page.py", "x = 1\n");
    assert_eq!(runs(&scratch), "web");
    scratch.commit(&[]).clean();
    scratch.stage("setup.cfg", "[a]\n");
    assert_eq!(runs(&scratch), "core web cli");
    scratch.commit(&[]).clean();
}

#[test]
fn testing_one_package_does_not_vouch_for_another() {
    let scratch = monorepo("");
    runs(&scratch);
    scratch.stage("web/shows.case", "no");
    scratch.run(&["qa", "--", "../pytest", "cli"]).exits(0);
    scratch.commit(&[]).blocked_by("`../pytest web`, which was not run");
    scratch.run(&["qa", "--", "../pytest", "web/hides.case"]).exits(0);
    scratch.run(&["before_commit"]).exits(0).says("evidence-narrow").says("1 of the 2 tests");
    scratch.run(&["qa"]).exits(2);
    scratch.run(&["qa", "--", "../pytest", "cli"]).exits(2);
    scratch.commit(&[]).blocked_by("Failed: shows");
}

#[test]
fn a_flaky_run_of_the_whole_is_made_good_suite_by_suite() {
    let scratch = monorepo("");
    scratch.stage("cli/main.py", "x = 1\n");
    scratch.write("../cli/flaky.case", "no");
    scratch.run(&["qa", "--", "../pytest cli web ../cli"]).exits(2);
    scratch.commit(&[]).blocked_by("Failed: flaky");
    assert_eq!(runs(&scratch), "cli");
    scratch.run(&["before_commit"]).clean();
    scratch.run(&["qa", "--", "../pytest ../cli"]).exits(2);
    runs(&scratch);
    scratch.run(&["before_commit"]).clean();
    scratch.stage("web/page.py", "x = 1\n");
    scratch.commit(&[]).blocked_by("`../pytest web`, which was not run");
}

#[test]
fn a_loosening_that_is_not_staged_keeps_no_result_alive() {
    let scratch = monorepo("");
    runs(&scratch);
    scratch.write(CONFIG, format!("{ADOPTED}exempt = ['core']\n{}", SUITES.replace(", 'core/**'", "")));
    scratch.stage("core/adds.case", "no");
    assert_eq!(runs(&scratch), "core web");
    scratch.commit(&[]).blocked_by("Failed: adds");
}

#[test]
fn another_packages_trouble_is_not_this_commits() {
    let scratch = monorepo("");
    scratch.write("web/shows.case", "no");
    scratch.stage("cli/main.py", "x = 1\n");
    assert_eq!(runs(&scratch), "web cli");
    scratch.write("web/page.py", "x = 1\n");
    scratch.commit(&[]).clean();
    scratch.commit(&["-a"]).blocked_by("evidence-failing");
}

#[test]
fn a_failure_known_in_one_suite_is_new_in_another() {
    let scratch = monorepo("");
    scratch.write("web/loads.case", "no");
    scratch.commit_all();
    runs(&scratch);
    assert_eq!(scratch.findings_after("web/page.py", "x = 1\n"), ["MEDIUM evidence-known-failures"]);
    assert_eq!(scratch.findings_after("cli/loads.case", "no"), ["EXTREME evidence-failing"]);
}

#[test]
fn the_default_command_tests_what_no_suite_claims() {
    let scratch = monorepo(WHOLE);
    scratch.stage("cli/main.py", "x = 1\n");
    assert_eq!(runs(&scratch), "cli");
    scratch.stage("tax.py", "RATE = 1\n");
    scratch.run(&["qa", "--", "sh", "run_tests.sh"]).exits(0);
    scratch.run(&["before_commit"]).says("`../pytest .`");
    assert_eq!(runs(&scratch), ".");
    scratch.commit(&[]).clean();
}

#[test]
fn a_much_narrower_run_warns_unless_the_whole_has_passed_too() {
    let names: Vec<String> = (0..8).map(|number| format!("most/case{number}")).collect();
    let cases: Vec<(&str, &str)> =
        names.iter().map(String::as_str).chain(["slow/one"]).map(|it| (it, "ok")).collect();
    let scratch = adopted(&cases, WHOLE);
    let after = |part| {
        scratch.run(&["qa", "--", "../pytest", part]).exits(0);
        scratch.gate(&[]).findings()
    };
    scratch.stage("tax.py", "RATE = 1\n");
    assert_eq!(after("slow"), ["HIGH evidence-narrow"]);
    assert_eq!(after("."), [""; 0]);
    assert_eq!(after("slow"), [""; 0]);
    scratch.stage("tax.py", "RATE = 2\n");
    assert_eq!(after("slow"), ["HIGH evidence-narrow"]);
    assert_eq!(after("most"), [""; 0]);

    // However much else it has, it may not leave out what failed.
    scratch.findings_after("slow/one.case", "no");
    scratch.stage("tax.py", "RATE = 3\n");
    assert_eq!(after("most"), ["HIGH evidence-narrow"]);
    scratch.commit(&[]).says("leaves out one, which failed");
}

#[test]
fn a_config_that_runs_fewer_tests_weakens_the_gate() {
    let default = |command: &str| format!("default_command = '{command}'\n");
    let without_cli = &SUITES[..SUITES.rfind("[[").unwrap()];
    for (old, new, is_weaker) in [
        (default("pytest -v"), default("pytest -v -k total"), true),
        (default("pytest -v"), default("pytest --ignore=tests/slow"), true),
        (default("pytest -v"), "commands = ['pytest tests/unit']\n".to_owned() + &default("pytest -v"), true),
        (default("pytest a"), default("pytest b"), true),
        (default("pytest && npm test"), default("pytest"), true),
        (default("cargo test --workspace"), default("cargo test"), true),
        (default("pytest -v"), String::new(), true),
        (default("pytest -v"), default("uv run pytest -n 4"), false),
        (default("pytest tests/unit"), default("pytest"), false),
        (default("jest"), default("vitest run"), false),
        (WHOLE.to_owned(), format!("{WHOLE}{SUITES}"), true),
        (SUITES.to_owned(), without_cli.to_owned(), true),
        (SUITES.to_owned(), SUITES.replace("'web/**', 'core/**'", "'web/**'"), true),
        (SUITES.to_owned(), SUITES.replace("pytest cli", "pytest cli -k fast"), true),
        (SUITES.to_owned(), SUITES.replace("../pytest cli", "./check.sh"), true),
        (SUITES.to_owned(), SUITES.replace("'cli/**'", "'cli/**', 'core/**'"), false),
        (SUITES.to_owned(), SUITES.replace("pytest cli", "pytest cli -x"), false),
        (without_cli.to_owned(), SUITES.to_owned(), true),
        (SUITES.to_owned(), SUITES.to_owned() + &SUITES[without_cli.len()..].replace("cli", "new"), false),
    ] {
        let scratch = adopted(&[("core/adds", "ok"), ("web/shows", "ok")], &old);
        scratch.write("cli/main.py", "x = 1\n");
        scratch.commit_all();
        scratch.git(&["switch", "-qc", "work"]);
        scratch.write("new/main.py", "x = 1\n");
        scratch.configure(&format!("{ADOPTED}{new}"));
        assert_eq!(
            scratch.gate(&["--base", "main", "--only", "diff"]).code == 2,
            is_weaker,
            "{old} to {new}"
        );
    }
}
