//! Mocha and Jasmine, and the runners that are called like them.

use super::javascript::EXTENSIONS;
use crate::facts::runners::descriptor::{Options, Runner, TallyLine};
use crate::facts::runners::marks::after_number;
use crate::facts::runners::tally::Scope;

/// Node's own runner shares many of these, so its are here too.
pub const OPTIONS: Options = Options {
    valued: &[
        "-r", "-R", "-t", "-u", "--require", "--reporter", "--timeout", "--config", "--ui", "--import",
        "--loader", "--test-reporter", "--browser",
    ],
    selects: &["-g", "-f", "--grep", "--fgrep", "--match", "--spec", "--filter", "--test-name-pattern"],
    excludes: &["--ignore", "--exclude", "--test-skip-pattern"],
    narrows: &["--test-only"],
    idles: &["--dry-run"],
};

pub const MOCHA: Runner = Runner {
    calls: &["mocha", "_mocha", "ava", "tap", "tape", "uvu", "karma start", "cypress run"],
    options: OPTIONS,
    programs: &["mocha", "ava", "tap", "karma", "cypress"],
    extensions: EXTENSIONS,
    tallies: &[
        TallyLine::holding(" passing", Scope::Figure),
        TallyLine::holding(" failing", Scope::Figure),
        TallyLine::ending(" pending", Scope::Figure),
    ],
    has_failures_apart: true,
    failure_list: Some(failures),
    empty_runs: &["Error: No test files found"],
    names_hint: Some("add `--reporter spec`"),
    ..Runner::named("mocha")
};

/// After the tally, each failure is a number and then its titles, one a line, up to a colon.
fn failures(lines: &[&str]) -> Vec<String> {
    const MAX_TITLES: usize = 16;
    let tally = lines.iter().position(|line| line.ends_with(" failing")).unwrap_or(lines.len());
    let failure = |at: usize| {
        let first = after_number(lines[at]).filter(|_| lines[at - 1].is_empty())?;
        let count = lines[at..].iter().take(MAX_TITLES).position(|line| line.ends_with(':'))?;
        Some([&[first], &lines[at + 1..=at + count]].concat().join(" > ").trim_end_matches(':').to_owned())
    };
    (tally + 1..lines.len()).filter_map(failure).collect()
}

pub const JASMINE: Runner = Runner {
    calls: &["jasmine"],
    options: OPTIONS,
    programs: &["jasmine"],
    extensions: EXTENSIONS,
    tallies: &[TallyLine::holding(" spec", Scope::Run)],
    empty_runs: &["No specs found"],
    ..Runner::named("jasmine")
};
