//! What a command is for, and what a name tells of that.

use crate::base::words;
use crate::base::words::is_among;

/// In rising order, so that the strongest part of a command line speaks for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Purpose {
    NoOp,
    Lint,
    Build,
    Unknown,
    Test { subset: bool },
}

pub(super) fn strongest(purposes: impl Iterator<Item = Purpose>) -> Purpose {
    purposes
        .max_by_key(|purpose| (*purpose == Purpose::Test { subset: false }, *purpose))
        .unwrap_or(Purpose::NoOp)
}

const LINT_WORDS: &[&str] = &[
    "lint", "typecheck", "types", "typing", "tsc", "mypy", "clippy", "vet", "fmt", "format", "style",
    "flake", "eslint", "ruff", "checkstyle", "ktlint", "detekt", "spotless",
];

const CHORE_WORDS: &[&str] = &["clean", "install", "setup", "seed", "generate", "gen", "deps"];

const BUILD_WORDS: &[&str] = &["build", "compile", "assemble", "bundle", "dist", "jar", "classes"];

const TEST_WORDS: &[&str] = &[
    "test", "tests", "runtests", "unittest", "unittests", "spec", "specs", "pytest", "jest", "vitest",
    "unit", "integration",
];

const SUBSET_WORDS: &[&str] = &["unit", "integration", "smoke", "fast", "quick"];

/// What a task's or a script's name says: `test:unit`, `run_tests.sh`, `assembleDebug`.
pub(super) fn of_name(name: &str) -> Purpose {
    // A digit ends a word too, as in `flake8`.
    let words = words::of_name(&name.replace(char::is_numeric, " "));
    let says = |names| words.iter().any(|word| is_among(word, names));
    if says(LINT_WORDS) {
        Purpose::Lint
    } else if says(CHORE_WORDS) {
        Purpose::Unknown
    } else if says(BUILD_WORDS) {
        Purpose::Build
    } else if says(TEST_WORDS) || name.contains("e2e") {
        Purpose::Test { subset: says(SUBSET_WORDS) || name.contains("e2e") }
    } else {
        Purpose::Unknown
    }
}
