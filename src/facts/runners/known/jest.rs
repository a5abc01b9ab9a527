//! Jest and Vitest.

use super::javascript::EXTENSIONS;
use crate::facts::runners::descriptor::{Options, Runner, TallyLine};
use crate::facts::runners::marks::{first_word, without_duration};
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
    failure_list: Some(jest_failures),
    faults: &["Jest: \"global\" coverage", "Jest: Coverage for"],
    breakages: &["Jest: \"global\" coverage"],
    empty_runs: &["No tests found"],
    // In an agent's shell it picks a reporter that ignores `--verbose`.
    names_hint: Some("add `--verbose --reporters=default`"),
    names_flag: Some("--verbose --reporters=default"),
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
    failure_list: Some(|lines| {
        lines
            .iter()
            .filter_map(|line| line.strip_prefix("FAIL  "))
            .map(|name| name.trim().to_owned())
            .collect()
    }),
    faults: &["Vitest caught ", "ERROR: Coverage for"],
    breakages: &["Vitest caught "],
    empty_runs: &["No test files found"],
    names_hint: Some("add `--reporter=verbose`"),
    names_flag: Some("--reporter=verbose"),
    ..Runner::named("vitest")
};

/// `● cart › refunds`, below `FAIL FILE`. A file that cannot be loaded has such a heading too.
fn jest_failures(lines: &[&str]) -> Vec<String> {
    let (mut failures, mut file, mut is_repeating) = (Vec::new(), None, false);
    for line in lines {
        match first_word(line) {
            ("FAIL", name) if !is_repeating => file = Some(without_duration(name)),
            ("PASS", _) => file = None,
            ("Summary", "of all failing tests") => (file, is_repeating) = (None, true),
            ("Tests:", _) => (file, is_repeating) = (None, false),
            ("●", title) if title != "Console" => {
                failures.extend(file.map(|file| format!("{file} › {title}")))
            }
            _ => {}
        }
    }
    failures
}
