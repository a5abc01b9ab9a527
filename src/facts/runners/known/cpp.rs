//! CTest and GoogleTest.

use crate::facts::runners::descriptor::{Options, OwnTally, Runner, TallyLine, TestLine};
use crate::facts::runners::marks::{Opening, first_word, status};
use crate::facts::runners::tally::{Scope, Tally};
use crate::facts::runners::{Status, Summary};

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
    own_tally: Some(OwnTally { claims: |line| line.contains("% tests passed"), read: ctest_tally }),
    test_lines: &[TestLine::ResultLast { claims: |line| numbered_test(line).is_some(), read: ctest_line }],
    empty_runs: &["No tests were found"],
    ..Runner::named("ctest")
};

pub const GOOGLETEST: Runner = Runner {
    tallies: &[TallyLine::distinct("[  ", " test", Scope::Figure)],
    test_lines: &[TestLine::ResultFirst(googletest_line)],
    ..Runner::named("googletest")
};

/// `50% tests passed, 1 tests failed out of 2`. Since CTest 4, a pass names no failures.
fn ctest_tally(line: &str) -> Option<Tally> {
    let (start, total) = line.rsplit_once(" out of ")?;
    let failed =
        start.split_once(", ").map_or(Some(0), |(_, rest)| first_word(rest).0.parse::<u32>().ok())?;
    let passed = total.parse::<u32>().ok()?.saturating_sub(failed);
    let counts =
        Summary { runner: CTEST.name, passed: passed.into(), failed: failed.into(), ..Summary::default() };
    Some(Tally { counts, scope: Scope::Run, is_conclusive: true })
}

/// What follows "Test" in `1/4 Test #1: adds ....   Passed    0.01 sec`.
fn numbered_test(line: &str) -> Option<&str> {
    if !line.ends_with(" sec") {
        return None;
    }
    line.split_once(" Test ").map(|(_, test)| test).filter(|test| test.contains('#'))
}

fn ctest_line(line: &str) -> Option<(Status, &str)> {
    let test = numbered_test(line)?;
    let result = if test.contains(" Passed ") {
        Status::Passed
    } else if test.contains("Not Run (Disabled)") || test.contains("***Skipped") {
        Status::Skipped
    } else {
        Status::Failed
    };
    Some((result, first_word(test.split_once(": ")?.1).0))
}

/// `[       OK ] Cart.Adds (0 ms)`
fn googletest_line<'a>(line: &Opening<'a>) -> Option<(Status, &'a str)> {
    if line.word != "[" {
        return None;
    }
    Some((status(line.next)?, line.after_next.strip_prefix("] ").filter(|name| !name.contains(" test"))?))
}
