//! `cargo test` and nextest.

use crate::facts::runners::Status;
use crate::facts::runners::descriptor::{Options, Runner, TallyLine, TestLine};
use crate::facts::runners::marks::Opening;
use crate::facts::runners::tally::Scope;
use crate::model::Tree;

const OPTIONS: Options = Options {
    valued: &[
        "-F", "-j", "-P", "-Z", "--features", "--target", "--profile", "--manifest-path", "--jobs",
        "--color", "--test-threads", "--message-format", "--target-dir", "--output-path", "--out",
        "--retries", "--partition", "--fail-under-lines",
    ],
    selects: &["-p", "-E", "--package", "--test", "--bin", "--example", "--filterset"],
    excludes: &["--skip", "--exclude"],
    narrows: &["--lib", "--doc", "--bins", "--ignored"],
    idles: &["--no-run", "--list"],
};

pub const CARGO: Runner = Runner {
    calls: &[
        "cargo test", "cargo t", "cargo miri test", "cargo hack test", "cargo insta test",
        "cargo llvm-cov nextest", "cargo llvm-cov", "cargo tarpaulin", "cross test",
    ],
    options: OPTIONS,
    programs: &["cargo", "cross"],
    extensions: &["rs"],
    tallies: &[TallyLine::distinct("test result:", "", Scope::Run)],
    test_lines: &[TestLine::Dotted(test_name)],
    may_be_noisy: true,
    failure_list: Some(failures),
    faults: &["error: could not compile", "process didn't exit successfully"],
    go_on_hint: |lines| {
        let has_stopped = lines.iter().any(|line| line.starts_with("error: test failed, to rerun"))
            && !lines.iter().any(|line| is_end_after_failures(line));
        has_stopped.then_some("add `--no-fail-fast`")
    },
    breakages: &["error: could not compile", "error: test failed"],
    is_breakage: Some(is_end_after_failures),
    empty_runs: &["running 0 tests"],
    names_hint: Some("run `cargo test` without `-q`"),
    manifests: &[("Cargo.toml", "cargo test")],
    has_inline_tests: |project| {
        project.has("Cargo.toml")
            && project.tree.paths().iter().any(|path| is_rust_with_tests(project.tree, path))
    },
    ..Runner::named("cargo test")
};

pub const NEXTEST: Runner = Runner {
    calls: &["cargo nextest run", "cargo nextest r"],
    options: OPTIONS,
    tallies: &[TallyLine::distinct("Summary [", " run:", Scope::Run)],
    test_lines: &[TestLine::ResultFirst(nextest_line)],
    go_on_hint: |lines| {
        lines
            .iter()
            .any(|line| line.contains(" not run due to test failure"))
            .then_some("add `--no-fail-fast`")
    },
    breakages: &["error: test run failed"],
    names_hint: Some("add `--status-level pass`"),
    ..Runner::named("nextest")
};

/// `test cart::adds ... ok`
fn test_name(text: &str) -> Option<&str> {
    Some(text.strip_prefix("test ")?.trim_end_matches(" - should panic"))
}

/// `error: 2 targets failed:`, with which `--no-fail-fast` ends.
fn is_end_after_failures(line: &str) -> bool {
    line.starts_with("error: ") && (line.ends_with(" target failed:") || line.ends_with(" targets failed:"))
}

/// The list between `failures:` and each tally. A doctest's name holds its line, which moves.
fn failures(lines: &[&str]) -> Vec<String> {
    let (mut failures, mut start) = (Vec::new(), None);
    for (at, line) in lines.iter().enumerate() {
        if *line == "failures:" {
            start = Some(at + 1);
        } else if let Some(start) = start.take_if(|_| line.starts_with("test result: ")) {
            let names = lines[start..at].iter().filter(|name| !name.is_empty());
            failures.extend(names.filter_map(|name| name.split(" (line ").next()).map(str::to_owned));
        }
    }
    failures
}

/// `PASS [   0.004s] shop cart::adds`
fn nextest_line<'a>(line: &Opening<'a>) -> Option<(Status, &'a str)> {
    let status = line.status?;
    let is_timed = line.rest.starts_with('[') && line.next.len() < 12 && line.rest.contains("s] ");
    is_timed.then_some((status, line.rest.rsplit(' ').next()?))
}

/// After this line, and up to its own tally, nextest quotes the tallies of its test binaries.
pub fn is_nextest_start(line: &str) -> bool {
    line.starts_with("Starting ") && line.contains(" across ")
}

pub fn is_rust_with_tests(tree: &dyn Tree, path: &str) -> bool {
    path.ends_with(".rs")
        && tree.text(path).is_some_and(|text| text.contains("test]") || text.contains("/// ```"))
}
