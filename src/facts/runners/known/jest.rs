//! Jest and Vitest.

use super::javascript::EXTENSIONS;
use crate::facts::runners::descriptor::{Options, Runner, TallyLine};
use crate::facts::runners::tally::Scope;

/// Bun, Deno and Playwright share many of these, so theirs are here too.
pub const OPTIONS: Options = Options {
    valued: &[
        "-c", "-w", "--config", "--reporter", "--reporters", "--maxWorkers", "--workers", "--testTimeout",
        "--timeout", "--env", "--environment", "--outputFile", "--root", "--shard", "--retries", "--pool",
        "--preload",
    ],
    selects: &[
        "-t", "-g", "--testNamePattern", "--testPathPattern", "--testPathPatterns", "--project",
        "--selectProjects", "--grep", "--filter",
    ],
    excludes: &["--testPathIgnorePatterns", "--exclude", "--grep-invert", "--ignore"],
    narrows: &[
        "-o", "--onlyChanged", "--changed", "--changedSince", "--onlyFailures", "--findRelatedTests",
        "--last-failed",
    ],
    idles: &["--listTests", "--list", "--showConfig", "--clearCache", "--init", "--no-run"],
};

pub const JEST: Runner = Runner {
    calls: &["jest", "react-scripts test", "ng test"],
    options: OPTIONS,
    programs: &["jest", "react-scripts", "ng"],
    extensions: EXTENSIONS,
    tallies: &[
        TallyLine::distinct("Test Suites:", "", Scope::Group),
        TallyLine::distinct("Tests:", " total", Scope::Run),
    ],
    is_tally: |_, figures| !figures.is_empty(),
    breakages: &["Jest: \"global\" coverage"],
    empty_runs: &["No tests found"],
    names_hint: Some("add `--verbose`"),
    names_flag: Some("--verbose"),
    ..Runner::named("jest")
};

pub const VITEST: Runner = Runner {
    calls: &["vitest run", "vitest"],
    options: OPTIONS,
    programs: &["vitest"],
    extensions: EXTENSIONS,
    tallies: &[
        TallyLine::distinct("Test Files ", "", Scope::Group),
        TallyLine::distinct("Tests  ", "(", Scope::Run),
    ],
    breakages: &["Vitest caught "],
    empty_runs: &["No test files found"],
    names_hint: Some("add `--reporter=verbose`"),
    names_flag: Some("--reporter=verbose"),
    ..Runner::named("vitest")
};
