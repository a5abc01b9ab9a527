//! Changes that no run can tell anything about, each beside the nearest one that needs a run.

use super::*;

const STALE: [&str; 1] = ["EXTREME evidence-stale"];

fn tested(config: &str) -> Scratch {
    let scratch = adopted(&[("adds", "ok")], &format!("{WHOLE}{config}"));
    assert_eq!(scratch.findings_after("tax.py", "RATE = 1\n"), [""; 0]);
    scratch
}

#[test]
fn files_for_people_and_hosts_outdate_nothing_and_their_neighbours_do() {
    let scratch = tested("exempt = ['site']\n[lock]\nfiles = ['plan/*']\n");
    for (spared, needed) in [
        ("docs/cart.png", "src/cart.png"),
        ("docs/img/flow.svg", "tests/docs/flow.svg"),
        (".github/CODEOWNERS", "docs/conf.py"),
        (".github/workflows/ci.yml", ".github/scripts/check.py"),
        (".gitlab-ci.yml", "config/gitlab.yml"),
        ("prd.json", "config/prd.json"),
        (".beads/issues.jsonl", "tests/fixtures/.beads/issues.jsonl"),
        ("plan/tasks.json", "plan/settings.json"),
        ("site/index.js", "sites/index.js"),
    ] {
        scratch.stage(spared, "x");
        assert_eq!(scratch.gate(&["--only", "evidence"]).findings(), [""; 0], "{spared}");
        scratch.stage(needed, "x");
        assert_eq!(scratch.gate(&["--only", "evidence"]).findings(), STALE, "{needed}");
        scratch.git(&["rm", "-qf", needed]);
    }
}

#[test]
fn adding_an_exempt_path_weakens_the_gate_and_exempts_nothing() {
    let scratch = tested("");
    scratch.stage(CONFIG, format!("{ADOPTED}{WHOLE}exempt = ['tax.py']\n"));
    scratch.stage("tax.py", "RATE = 2\n");
    scratch.commit(&[]).blocked_by("adds `tax.py` to `evidence.exempt`").says("evidence-stale");
}

#[test]
fn a_formatter_in_the_hook_passes_unless_it_changes_the_code() {
    for (edit, passes) in
        [("s/ = /=/", true), ("s/$/  # In percent./", true), ("s/1/2/", false), ("s/$/ # noqa/", false)]
    {
        let scratch = tested("");
        scratch.run(&["uninstall"]).exits(0);
        scratch.write_script(
            ".git/hooks/pre-commit",
            &format!("sed '{edit}' tax.py > ../new; cp ../new tax.py; git add tax.py"),
        );
        scratch.run(&["install"]).exits(0);
        assert_eq!(scratch.commit(&[]).code == 0, passes, "{edit}");
    }
}

#[test]
fn a_formatter_within_the_run_does_not_spoil_it() {
    let scratch = tested("");
    scratch.run(&["qa", "--", "echo 'RATE=1' > tax.py; ../pytest ."]).exits(0);
    scratch.run(&["qa", "--", "echo 'RATE=2' > tax.py; ../pytest ."]).exits(2).says("STALE");
}

#[test]
fn a_release_or_a_comment_needs_no_run_at_all_unless_more_changes() {
    let scratch = adopted(&[], WHOLE);
    let manifest = |version, needs| format!("[project]\nversion = '{version}'\ndependencies = ['{needs}']\n");
    scratch.write("pyproject.toml", manifest("1.0", "six==1"));
    scratch.commit_all();
    scratch.stage("pyproject.toml", manifest("1.1", "six==2"));
    scratch.commit(&[]).blocked_by("evidence-missing");
    scratch.stage("pyproject.toml", manifest("1.1", "six==1"));
    scratch.stage("cart.py", ["# Sums.\n", TOTAL, REFUND].concat());
    scratch.commit(&[]).clean();
}

#[test]
fn content_that_passed_stays_proven_until_it_fails() {
    let scratch = tested("");
    assert_eq!(scratch.findings_after("trial.case", "no"), ["EXTREME evidence-failing"]);
    scratch.git(&["rm", "-qf", "trial.case"]);
    assert_eq!(scratch.gate(&[]).findings(), [""; 0]);
    scratch.sh("git stash -q; harsh-critic qa; git stash pop -q --index").exits(0);
    assert_eq!(scratch.gate(&[]).findings(), [""; 0]);
    scratch.stage("tax.py", "RATE = 2\n");
    assert_eq!(scratch.gate(&[]).findings(), STALE);

    // A later failure on the same content outweighs the pass, wherever the runs go in between.
    scratch.stage("tax.py", "RATE = 1\n");
    scratch.run(&["qa", "--", "sh", "-c", FAILING]).exits(2);
    scratch.sh("git stash -q; harsh-critic qa; git stash pop -q --index").exits(0);
    assert_eq!(scratch.gate(&[]).findings(), ["EXTREME evidence-failing"]);
}

#[test]
#[cfg(unix)]
fn the_executable_bit_is_a_change() {
    let scratch = tested("");
    scratch.sh("chmod +x tax.py && git add tax.py").exits(0);
    scratch.commit(&[]).blocked_by("evidence-stale");
    scratch.run(&["qa"]).exits(0);
    scratch.commit(&[]).clean();
    scratch.sh("chmod -x run_tests.sh && git add -u").exits(0);
    scratch.commit(&[]).blocked_by("run_tests.sh");

    // Where git ignores the bit, so does a new file's record.
    scratch.git(&["config", "core.fileMode", "false"]);
    scratch.write_script("new.sh", "true");
    scratch.run(&["qa"]).exits(0);
    scratch.git(&["add", "-A"]);
    scratch.commit(&[]).clean();
}
