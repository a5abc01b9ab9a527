//! The settings that make a check stricter or looser.

use self::KnobKind::*;
use crate::base::words::{holds_any, is_among};

type Words = &'static [&'static str];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KnobKind {
    /// A number that must not fall or go.
    Floor,
    /// A number that must not rise or go.
    Ceiling,
    /// A switch that must stay on.
    Guard,
    /// A switch that must stay off.
    Escape,
    /// A switch that, at this value, stops the tests or hides their failure.
    Kill(bool),
    /// A level such as `error`, `warn` or `off`.
    Severity,
    /// Patterns of tests that are not run.
    SkipsTests,
    /// Markers, tags or names that pick among the tests.
    FiltersTests,
    /// Patterns of the tests that are run.
    FindsTests,
    /// Patterns of source files that are not checked.
    SkipsSource,
    /// Rules that are turned off.
    Mutes,
    /// Rules that are turned on.
    Enables,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Knob {
    pub kind: KnobKind,
    /// Settings on one topic can stand in for each other, across tools and files.
    pub topic: &'static str,
    /// One of these occurs in the file's name or in the enclosing keys.
    pub places: Words,
    /// The setting's own key. `*` is any, and `parent.key` names its parent too.
    pub keys: Words,
}

const fn knob(kind: KnobKind, topic: &'static str, places: Words, keys: Words) -> Knob {
    Knob { kind, topic, places, keys }
}

/// Names are in lower case, without `-` and `_`. The first row that fits wins.
#[rustfmt::skip]
static KNOBS: &[Knob] = &[
    knob(Floor, "coverage",
        &["."],
        &["failunder", "covfailunder", "failunderlines", "minimumcoverage", "mincoverage"]),
    knob(Floor, "coverage",
        &["threshold", "nyc", "c8", "coverage", "simplecov"],
        &["lines", "branches", "functions", "statements", "line", "branch"]),
    knob(Floor, "coverage", &["jacoco", "kover", "violationrules"], &["minimum", "minvalue", "minbound"]),
    knob(Floor, "coverage", &["codecov"], &["target"]),
    knob(Floor, "coverage", &["csproj", "props", "dotnet"], &["threshold"]),
    knob(Floor, "types", &["phpstan"], &["level"]),
    knob(Ceiling, "types", &["psalm"], &["errorlevel"]),
    knob(Ceiling, "warnings", &["."], &["maxwarnings"]),
    knob(Ceiling, "complexity",
        &["golangci", "ruff", "flake8", "pylint", "clippy"],
        &["mincomplexity", "maxcomplexity", "funlen.lines", "funlen.statements", "maxbranches",
          "maxstatements", "cognitivecomplexitythreshold"]),
    knob(Guard, "types",
        &["tsconfig", "jsconfig"],
        &["strict", "noimplicitany", "strictnullchecks", "strictfunctiontypes",
          "strictpropertyinitialization", "noimplicitthis", "noimplicitreturns", "nouncheckedindexedaccess",
          "noemitonerror", "checkjs"]),
    knob(Guard, "types",
        &["mypy"],
        &["strict", "strictoptional", "disallowuntypeddefs", "disallowincompletedefs", "checkuntypeddefs"]),
    knob(Guard, "warnings",
        &["."],
        &["denywarnings", "treatwarningsaserrors", "allwarningsaserrors", "warningsaserrors", "failonwarning",
          "failonviolation", "failsonerror", "haltonfailure", "abortonerror", "checkcoverage"]),
    knob(Guard, "lint", &["biome"], &["linter.enabled"]),
    knob(Escape, "types",
        &["mypy", "tsconfig", "next.", "nuxt."],
        &["ignoreerrors", "nocheck", "ignorebuilderrors"]),
    knob(Escape, "lint", &["next."], &["ignoreduringbuilds"]),
    knob(Escape, "lint",
        &["checkstyle", "pmd", "spotbugs", "detekt", "ktlint", "jacoco"],
        &["skip", "ignorefailures", "checkstyle.skip", "jacoco.skip"]),
    knob(Escape, "coverage", &["codecov"], &["informational"]),
    knob(Escape, "errors", &["vite"], &["dangerouslyignoreunhandlederrors"]),
    knob(Kill(true), "tests",
        &["pom.", "maven."],
        &["skiptests", "maven.test.skip", "testfailureignore", "maven.test.failure.ignore",
          "mavensurefireplugin.configuration.skip"]),
    knob(Kill(true), "tests", &["test"], &["ignorefailures", "collectonly"]),
    knob(Kill(false), "tests",
        &["gradle"],
        &["test.enabled", "test.isenabled", "test.onlyif", "test.configureeach.enabled"]),
    knob(Kill(false), "targets", &["cargo.", "csproj"], &["lib.test", "test.test", "istestproject"]),
    knob(Severity, "types", &["pyright"], &["typecheckingmode"]),
    knob(Severity, "rules", &[".rules.", ".lints."], &["*"]),
    knob(SkipsSource, "coverage",
        &["coverage", "jacoco", "nyc", "c8", "tarpaulin", "codecov", "simplecov"],
        &["omit", "exclude", "ignore", "excludefiles", "addfilter", "coveragepathignorepatterns",
          "exclude.directory", "exclude.file"]),
    knob(SkipsSource, "coverage", &["phpunit"], &["source.exclude.directory", "source.exclude.file"]),
    knob(SkipsTests, "pytest",
        &["pytest", "conftest"],
        &["ignore", "ignoreglob", "deselect", "norecursedirs", "collectignore", "collectignoreglob"]),
    knob(SkipsTests, "tests",
        &["jest", "playwright", "mocha", "karma", "rspec", "rakefile", "surefire", "failsafe", "phpunit"],
        &["exclude", "ignore", "testpathignorepatterns", "modulepathignorepatterns", "testignore",
          "excludepattern"]),
    knob(SkipsTests, "tests", &["vite", "gradle"], &["test.exclude", "excludetestsmatching"]),
    knob(FiltersTests, "tests", &["pytest", "rspec", "mocha"], &["k", "m", "tag", "grep"]),
    knob(FiltersTests, "tests",
        &["gradle", "pom.", "jest", "nextest", "runsettings"],
        &["excludetags", "excludedgroups", "testnamepattern", "defaultfilter", "testcasefilter"]),
    knob(FiltersTests, "tests", &["phpunit"], &["exclude.group"]),
    knob(FindsTests, "tests",
        &["pytest", "jest", "playwright", "mocha", "surefire", "phpunit"],
        &["testpaths", "pythonfiles", "testmatch", "testregex", "roots", "spec", "includes.include",
          "testsuite.directory", "testsuite.file"]),
    knob(FindsTests, "tests", &["vite", "gradle"], &["test.include", "includetestsmatching"]),
    knob(SkipsSource, "types",
        &["tsconfig", "mypy", "pyright", "phpstan"],
        &["exclude", "ignore", "excludepaths"]),
    knob(SkipsSource, "lint", &["eslint"], &["ignores", "ignorepatterns", "globalignores", "line"]),
    knob(SkipsSource, "lint",
        &["ruff", "flake8", "pylint", "golangci", "rubocop", "precommit"],
        &["exclude", "extendexclude", "ignorepaths", "skipdirs", "skipfiles", "excludedirs", "excludefiles",
          "exclusions.paths"]),
    knob(Mutes, "rules",
        &["ruff", "flake8", "pylint", "mypy", "golangci"],
        &["ignore", "extendignore", "disable", "disableerrorcode", "gosec.excludes",
          "excludefunctions"]),
    knob(Mutes, "rules", &["perfileignores."], &["*"]),
    knob(Enables, "rules", &["ruff", "flake8", "golangci"], &["select", "extendselect", "enable"]),
    knob(Enables, "warnings", &["pytest"], &["filterwarnings"]),
];

/// The knob for a setting whose file name and keys are joined by dots.
pub fn find(name: &str) -> Option<&'static Knob> {
    let is_key = |key: &str| key == "*" || name.strip_suffix(key).is_some_and(|rest| rest.ends_with('.'));
    KNOBS.iter().find(|knob| holds_any(name, knob.places) && knob.keys.iter().copied().any(is_key))
}

pub fn severity(value: &str) -> Option<usize> {
    const LEVELS: [&[&str]; 4] = [
        &["off", "0", "allow", "none"],
        &["warn", "warning", "1", "basic"],
        &["standard"],
        &["error", "2", "deny", "forbid", "strict"],
    ];
    LEVELS.iter().position(|names| is_among(value, names))
}

/// A rule about layout or docstrings, which projects turn off when a formatter takes over.
pub fn is_cosmetic(rule: &str) -> bool {
    let family = rule.trim_end_matches(|c: char| c.is_ascii_digit());
    is_among(family, &["W", "D", "COM", "ISC", "Q"])
        || ["E1", "E2", "E3", "E5", "E70", "line-too-long", "missing-"]
            .iter()
            .any(|start| rule.starts_with(start))
}
