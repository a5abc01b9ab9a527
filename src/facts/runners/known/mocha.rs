//! Mocha and Jasmine, and the runners that are called like them.

use super::javascript::EXTENSIONS;
use crate::facts::runners::descriptor::{Options, Runner, TallyLine};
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
    empty_runs: &["Error: No test files found"],
    names_hint: Some("add `--reporter spec`"),
    ..Runner::named("mocha")
};

pub const JASMINE: Runner = Runner {
    calls: &["jasmine"],
    options: OPTIONS,
    programs: &["jasmine"],
    extensions: EXTENSIONS,
    tallies: &[TallyLine::holding(" spec", Scope::Run)],
    empty_runs: &["No specs found"],
    ..Runner::named("jasmine")
};
