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
    breakages: &["error: could not compile", "error: test failed"],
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
    breakages: &["error: test run failed"],
    names_hint: Some("add `--status-level pass`"),
    ..Runner::named("nextest")
};

/// `test cart::adds ... ok`
fn test_name(text: &str) -> Option<&str> {
    Some(text.strip_prefix("test ")?.trim_end_matches(" - should panic"))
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

fn is_rust_with_tests(tree: &dyn Tree, path: &str) -> bool {
    path.ends_with(".rs")
        && tree.text(path).is_some_and(|text| text.contains("test]") || text.contains("/// ```"))
}
