//! `dotnet test`.

use crate::facts::runners::Status;
use crate::facts::runners::descriptor::{Options, Runner, TallyLine, TestLine};
use crate::facts::runners::marks::Opening;
use crate::facts::runners::tally::Scope;

const EXTENSIONS: &[&str] = &["cs", "fs"];

pub const DOTNET: Runner = Runner {
    calls: &["dotnet test"],
    options: Options {
        valued: &[
            "-c", "-f", "-l", "-v", "-r", "-s", "--configuration", "--framework", "--logger", "--verbosity",
            "--collect", "--results-directory", "--settings",
        ],
        selects: &["--filter"],
        idles: &["-t", "--list-tests"],
        ..Options::NONE
    },
    programs: &["dotnet"],
    extensions: EXTENSIONS,
    tallies: &[
        TallyLine::distinct("", "!  - Failed:", Scope::Run),
        TallyLine::distinct("Skipped! - ", "", Scope::Run),
        TallyLine::distinct("Test summary:", "", Scope::Run),
    ],
    test_lines: &[TestLine::ResultFirst(test_line)],
    breakages: &["Build FAILED", "Test Run Failed"],
    empty_runs: &["No test is available", "No test matches the given"],
    names_hint: Some("add `--logger \"console;verbosity=normal\"`"),
    detect: |project| project.has_tests_in(EXTENSIONS).then_some("dotnet test"),
    ..Runner::named("dotnet")
};

/// `Passed Shop.CartTests.Adds [< 1 ms]`
fn test_line<'a>(line: &Opening<'a>) -> Option<(Status, &'a str)> {
    let result = line.status?;
    let is_test = line.word.ends_with("ed") && (line.rest.ends_with("s]") || result == Status::Skipped);
    is_test.then_some((result, line.rest))
}
