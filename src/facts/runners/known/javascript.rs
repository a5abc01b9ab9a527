//! The runners that are built into Node, Bun and Deno, and Playwright.

use super::{jest, mocha, npm};
use crate::facts::runners::descriptor::{Runner, TallyLine, TaskRunner};
use crate::facts::runners::tally::Scope;
use crate::facts::runners::{Status, marks};

pub const EXTENSIONS: &[&str] = &["js", "jsx", "ts", "tsx", "mjs", "cjs", "vue"];

pub const NODE: Runner = Runner {
    calls: &["node --test", "tsx --test"],
    options: mocha::OPTIONS,
    programs: &["node", "tsx"],
    extensions: EXTENSIONS,
    tallies: &[TallyLine::distinct("# ", "", Scope::Figure), TallyLine::distinct("ℹ ", "", Scope::Figure)],
    // In TAP, what a test prints becomes a comment too.
    is_tally: |line, figures| line.ends_with(|c: char| c.is_ascii_digit()) && figures.has_results(),
    repeats_total: true,
    has_failures_apart: true,
    failure_list: Some(node_failures),
    names_hint: Some("add `--test-reporter=spec`"),
    detect: |project| {
        let is_bare =
            project.has_tests_in(&["js", "mjs", "cjs"]) && npm::nested_package_command(project).is_none();
        is_bare.then_some("node --test")
    },
    ..Runner::named("node:test")
};

/// TAP's failures, or the list with which the `spec` reporter ends.
fn node_failures(lines: &[&str]) -> Vec<String> {
    let list = lines.iter().position(|line| *line == "✖ failing tests:").map_or(lines, |at| &lines[at + 1..]);
    let marks = list.iter().filter_map(|line| marks::read(line));
    marks.filter(|mark| mark.status == Status::Failed).map(|mark| mark.name.to_owned()).collect()
}

pub const BUN: Runner = Runner {
    calls: &["bun test"],
    options: jest::OPTIONS,
    task_runners: &[TaskRunner { programs: &["bun"], ..npm::PACKAGE_MANAGER }],
    programs: &["bun"],
    extensions: EXTENSIONS,
    tallies: &[
        TallyLine::distinct("Ran ", " across ", Scope::Group),
        TallyLine::ending(" pass", Scope::Figure),
        TallyLine::ending(" skip", Scope::Figure),
        TallyLine::ending(" fail", Scope::Figure),
    ],
    is_tally: |_, figures| !figures.is_empty(),
    has_failures_apart: true,
    ..Runner::named("bun")
};

pub const DENO: Runner = Runner {
    calls: &["deno test"],
    options: jest::OPTIONS,
    task_runners: &[TaskRunner { programs: &["deno"], ..npm::PACKAGE_MANAGER }],
    programs: &["deno"],
    extensions: EXTENSIONS,
    tallies: &[TallyLine::holding(" passed | ", Scope::Run)],
    ..Runner::named("deno")
};

pub const PLAYWRIGHT: Runner = Runner {
    calls: &["playwright test"],
    options: jest::OPTIONS,
    programs: &["playwright"],
    extensions: EXTENSIONS,
    ..Runner::named("playwright")
};
