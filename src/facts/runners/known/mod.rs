//! What is known of each runner. To add one, write its file and list it in `RUNNERS`.

pub mod cargo;
pub mod cpp;
mod dart;
mod dotnet;
pub mod generic;
pub mod go;
pub mod javascript;
pub mod jest;
pub mod jvm;
mod mocha;
pub mod npm;
mod others;
mod php;
pub mod python;
mod ruby;
mod swift;
mod task_runners;

use super::descriptor::Runner;
use crate::base::words::is_among;

/// Where two runners would take the same line of output, or the same project, the earlier one does.
/// Tallies are first sorted by their `Wording`, and lines about one test by their form.
pub static RUNNERS: &[Runner] = &[
    cargo::CARGO,
    cargo::NEXTEST,
    go::GO,
    python::PYTEST,
    jvm::MAVEN,
    cpp::CTEST,
    ruby::RSPEC,
    ruby::MINITEST,
    php::PHPUNIT,
    jvm::SBT,
    jest::JEST,
    jest::VITEST,
    dotnet::DOTNET,
    python::UNITTEST,
    swift::XCTEST,
    javascript::NODE,
    cpp::GOOGLETEST,
    mocha::JASMINE,
    mocha::MOCHA,
    javascript::BUN,
    javascript::DENO,
    jvm::GRADLE,
    swift::SWIFT,
    others::MIX,
    dart::DART,
    javascript::PLAYWRIGHT,
    others::ZIG,
    others::BAZEL,
    others::PROVE,
    others::CALLED_ONLY,
    npm::NPM,
    python::TOX,
    task_runners::MAKE,
    task_runners::JUST,
    // These belong to no one runner, and so come last.
    generic::TAP,
    generic::TICK,
    generic::UNNAMED,
];

/// Whether, without names, the runner's output counts packages and not tests.
pub fn counts_packages(runner: &str) -> bool {
    named(runner).is_some_and(|runner| matches!(runner.counting, super::descriptor::Counting::ByPackage))
}

pub fn named(name: &str) -> Option<&'static Runner> {
    RUNNERS.iter().find(|runner| runner.name == name)
}

/// The extensions of the files that `program` tests, or nothing if they could be any.
pub fn extensions_tested_by(program: &str) -> &'static [&'static str] {
    RUNNERS.iter().find(|runner| is_among(program, runner.programs)).map_or(&[], |runner| runner.extensions)
}

/// Where this command line writes reports without being asked, as patterns.
pub fn usual_reports(command_line: &str) -> impl Iterator<Item = &'static str> {
    let reports = RUNNERS.iter().flat_map(|runner| runner.reports);
    reports.filter(|(part, _)| command_line.contains(part)).map(|(_, pattern)| *pattern)
}
