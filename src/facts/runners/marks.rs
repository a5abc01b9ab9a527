//! Lines about one test.

use std::sync::LazyLock;

use super::Status;
use super::descriptor::{ReadLine, ReadName, ReadOpening, Runner, TestLine, TestResult};
use super::known::RUNNERS;
use crate::model::path_kind;

pub struct TestMark<'a> {
    pub runner: &'static Runner,
    pub status: Status,
    pub name: &'a str,
}

/// A line, split once for all the runners that put the result first.
pub struct Opening<'a> {
    pub word: &'a str,
    /// The result that `word` spells out.
    pub status: Option<Status>,
    /// All after `word`, which is `next` and then `after_next`.
    pub rest: &'a str,
    pub next: &'a str,
    pub after_next: &'a str,
}

type Claims = fn(&str) -> bool;

/// Every runner's lines, sorted by form, since each line of output is held against them.
#[derive(Default)]
struct Forms {
    result_first: Vec<(&'static Runner, ReadOpening)>,
    dotted: Vec<(&'static Runner, ReadName)>,
    result_last: Vec<(&'static Runner, Claims, ReadLine)>,
}

static FORMS: LazyLock<Forms> = LazyLock::new(|| {
    let mut forms = Forms::default();
    for runner in RUNNERS {
        for line in runner.test_lines {
            match *line {
                TestLine::ResultFirst(read) => forms.result_first.push((runner, read)),
                TestLine::Dotted(read) => forms.dotted.push((runner, read)),
                TestLine::ResultLast { claims, read } => forms.result_last.push((runner, claims, read)),
            }
        }
    }
    forms
});

pub fn read(line: &str) -> Option<TestMark<'_>> {
    let (runner, (status, name)) = result_first(line).or_else(|| result_last(line))?;
    Some(TestMark { runner, status, name: without_duration(name.trim()) })
}

fn result_first(line: &str) -> Option<(&'static Runner, TestResult<'_>)> {
    let (word, rest) = first_word(line);
    let (next, after_next) = first_word(rest);
    let opening = Opening { word, status: status(word).filter(|_| word.len() > 2), rest, next, after_next };
    FORMS.result_first.iter().find_map(|(runner, read)| Some((*runner, read(&opening)?)))
}

fn result_last(line: &str) -> Option<(&'static Runner, TestResult<'_>)> {
    // Nearly no line has the dots, and `contains` is the quicker way to learn that.
    if line.contains(" ... ") {
        // pytest prints a usage error after its "collecting ... ", which is no test.
        let (name, result) = line.rsplit_once(" ... ").filter(|(name, _)| *name != "collecting")?;
        let status = status(first_word(result).0)?;
        return FORMS.dotted.iter().find_map(|(runner, read)| Some((*runner, (status, read(name)?))));
    }
    let (runner, _, read) = FORMS.result_last.iter().find(|(_, claims, _)| claims(line))?;
    Some((runner, read(line)?))
}

pub fn status(word: &str) -> Option<Status> {
    match word.trim_end_matches([':', ',']) {
        "ok" | "OK" | "PASS" | "PASSED" | "Passed" | "passed" | "XPASS" | "LEAK" | "." => {
            Some(Status::Passed)
        }
        "FAIL" | "FAILED" | "Failed" | "failed" | "ERROR" | "F" | "E" => Some(Status::Failed),
        "SKIP" | "SKIPPED" | "Skipped" | "skipped" | "ignored" | "XFAIL" | "S" => Some(Status::Skipped),
        _ => None,
    }
}

pub fn first_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.trim_start().split_once([' ', '\t']).unwrap_or((text.trim_start(), ""));
    (word, rest.trim_start())
}

/// The `text` of `3) text`.
pub fn after_number(line: &str) -> Option<&str> {
    line.split_once(") ").filter(|(number, _)| number.parse::<u32>().is_ok()).map(|(_, text)| text)
}

/// Whether the word names a test or a file of tests.
pub fn names_test_code(word: &str) -> bool {
    word.starts_with("test") || path_kind::is_named_as_test(word)
}

pub fn without_duration(name: &str) -> &str {
    let is_duration = |text: &str| {
        let text = text.trim_matches(['(', ')', '[', ']', '<', ' ']);
        let unit = text.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
        unit.len() < text.len() && ["ms", "s", "µs"].contains(&unit.trim_start())
    };
    let start = if name.ends_with([')', ']']) {
        name.rfind(['(', '['])
    } else {
        name.rfind(' ').filter(|_| name.ends_with("ms"))
    };
    start.filter(|at| is_duration(&name[*at..])).map_or(name, |at| name[..at].trim_end())
}
