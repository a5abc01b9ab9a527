//! The `check-disabled` rule, and the reading of real test runners' output.

mod runners;

use std::fs;

use crate::support::{Scratch, fixture};

/// Stages a case, in which `--- path` starts a file and each line is marked as in a diff.
fn staged(case: &str) -> Scratch {
    let repo = Scratch::repo();
    for left_out in ['+', '-'] {
        for file in case.split("\n--- ").skip(1) {
            let (path, lines) = file.split_once('\n').unwrap();
            let lines = lines.lines().filter(|line| !line.starts_with(left_out));
            let text: String = lines.flat_map(|line| [&line[1..], "\n"]).collect();
            repo.write(path, &text);
            if text.is_empty() {
                fs::remove_file(repo.dir.join(path)).unwrap();
            }
        }
        if left_out == '+' {
            repo.commit_all();
        }
    }
    repo.git(&["add", "-A"]);
    repo
}

/// Each case starts with `===`, then the tier of its one finding or `clean`, then a title.
fn judge(file: &str) {
    let cases = fs::read_to_string(fixture(file)).unwrap();
    let mut wrong = Vec::new();
    for case in cases.split("=== ").skip(1) {
        let expected = case.split(' ').take(1).filter(|tier| *tier != "clean");
        let report = staged(case).gate(&["--only", "diff"]);
        let findings = report.findings();
        if !findings.iter().filter_map(|finding| finding.strip_suffix(" check-disabled")).eq(expected) {
            wrong.push(format!("{}: {}", case.lines().next().unwrap(), report.json()["findings"]));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn ci_pipelines() {
    judge("automation/ci.txt");
}

#[test]
fn tasks_and_scripts() {
    judge("automation/tasks.txt");
}

#[test]
fn tool_settings() {
    judge("automation/settings.txt");
}

#[test]
fn a_finding_points_at_the_masked_line() {
    let case = "\n--- .gitlab-ci.yml\n test:\n   script: |\n     make deps\n-    pytest\n+    pytest || true";
    let report = staged(case).gate(&["--only", "diff"]).exits(2).json();
    let finding = &report["findings"][0];
    assert_eq!((finding["line"].as_u64(), finding["evidence"].as_str()), (Some(4), Some("pytest || true")));
}

#[test]
fn files_that_expand_without_end_leave_the_rest_judged() {
    let repo = staged("\n--- run_tests.sh\n-pytest\n+pytest || true");
    let doubling = |line: fn(usize, usize) -> String| (1..60).map(|n| line(n, n - 1)).collect::<String>();
    repo.stage(
        ".gitlab-ci.yml",
        "a0: &a0 x\n".to_owned() + &doubling(|n, m| format!("a{n}: &a{n} [*a{m}, *a{m}]\n")),
    );
    repo.stage(
        "Makefile",
        doubling(|n, m| format!("V{n} = $(V{m})$(V{m})\nt{m}: t{n} t{n} t0 t0\n\techo $(V{n})\n")),
    );
    repo.stage("jest.config.js", "[".repeat(200_000));
    repo.stage("pom.xml", "<a>".repeat(200_000));
    repo.stage("tox.toml", "a = ".to_owned() + &"[".repeat(200_000));
    assert!(
        repo.gate(&["--only", "diff"]).exits(2).findings().contains(&"EXTREME check-disabled".to_owned())
    );
}

#[test]
fn a_workflow_that_stops_parsing_is_named_and_not_read_as_emptied() {
    let case =
        "\n--- .github/workflows/ci.yml\n on: push\n-jobs: {a: {steps: [{run: pytest}]}}\n+jobs: {a: [";
    assert_eq!(staged(case).gate(&["--only", "diff"]).findings(), ["MEDIUM file-not-analysed"]);
}
