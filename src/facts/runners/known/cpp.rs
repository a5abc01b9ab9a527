//! CTest and GoogleTest.

use crate::facts::runners::Status;
use crate::facts::runners::descriptor::{Options, Runner, TallyLine, TestLine};
use crate::facts::runners::marks::{Opening, first_word, status};
use crate::facts::runners::tally::Scope;

pub const CTEST: Runner = Runner {
    calls: &["ctest", "meson test"],
    options: Options {
        valued: &[
            "-C", "-j", "--test-dir", "--preset", "--timeout", "--parallel", "--build-config",
            "--output-junit",
        ],
        selects: &["-R", "-L", "--suite"],
        excludes: &["-E", "-LE", "--exclude-regex"],
        narrows: &["--rerun-failed"],
        idles: &["-N", "--show-only", "--list"],
    },
    tallies: &[TallyLine::holding("% tests passed", Scope::Run)],
    test_lines: &[TestLine::ResultLast { claims: |line| numbered_test(line).is_some(), read: ctest_line }],
    empty_runs: &["No tests were found"],
    ..Runner::named("ctest")
};

pub const GOOGLETEST: Runner = Runner {
    tallies: &[TallyLine::distinct("[  ", " test", Scope::Figure)],
    test_lines: &[TestLine::ResultFirst(googletest_line)],
    ..Runner::named("googletest")
};

/// What follows "Test" in `1/4 Test #1: adds ....   Passed    0.01 sec`.
fn numbered_test(line: &str) -> Option<&str> {
    if !line.ends_with(" sec") {
        return None;
    }
    line.split_once(" Test ").map(|(_, test)| test).filter(|test| test.contains('#'))
}

fn ctest_line(line: &str) -> Option<(Status, &str)> {
    let test = numbered_test(line)?;
    let result = if test.contains(" Passed ") { Status::Passed } else { Status::Failed };
    Some((result, first_word(test.split_once(": ")?.1).0))
}

/// `[       OK ] Cart.Adds (0 ms)`
fn googletest_line<'a>(line: &Opening<'a>) -> Option<(Status, &'a str)> {
    if line.word != "[" {
        return None;
    }
    Some((status(line.next)?, line.after_next.strip_prefix("] ").filter(|name| !name.contains(" test"))?))
}
