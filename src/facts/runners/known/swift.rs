//! `swift test` and xcodebuild, and XCTest, whose lines both print.

use super::{jvm, others};
use crate::facts::runners::descriptor::{Runner, TallyLine, TaskRunner, TestLine};
use crate::facts::runners::marks::{Opening, first_word, status};
use crate::facts::runners::tally::Scope;
use crate::facts::runners::{Purpose, Status};

pub const SWIFT: Runner = Runner {
    calls: &["swift test"],
    options: others::OPTIONS,
    task_runners: &[TaskRunner {
        programs: &["xcodebuild"],
        valued: jvm::VALUED,
        default_purpose: Purpose::Build,
        ..TaskRunner::PLAIN
    }],
    breakages: &["** TEST FAILED **", "** BUILD FAILED **"],
    manifests: &[("Package.swift", "swift test")],
    ..Runner::named("swift")
};

pub const XCTEST: Runner = Runner {
    tallies: &[TallyLine::distinct("Executed ", ", with ", Scope::Running)],
    test_lines: &[TestLine::ResultFirst(test_line)],
    ..Runner::named("xctest")
};

/// `Test Case '-[CartTests testAdds]' passed (0.001 seconds).`
fn test_line<'a>(line: &Opening<'a>) -> Option<(Status, &'a str)> {
    if line.word != "Test" || !matches!(line.next, "Case" | "case") {
        return None;
    }
    let (name, result) = line.after_next.strip_prefix('\'')?.split_once("' ")?;
    Some((status(first_word(result).0)?, name.trim_matches(['-', '[', ']'])))
}
