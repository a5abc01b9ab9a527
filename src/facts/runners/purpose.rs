//! What a command is for, and what a name tells of that.

use serde::{Deserialize, Serialize};

use crate::base::words;
use crate::base::words::is_among;

/// In rising order, so that the strongest part of a command line speaks for it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Purpose {
    #[default]
    NoOp,
    Lint,
    Build,
    Unknown,
    Test {
        subset: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum StaticCheck {
    Build,
    Types,
    Lint,
    Format,
}

impl StaticCheck {
    pub(super) fn of_lint_task(name: &str) -> Self {
        let words = words::of_name(name);
        let says = |names| words.iter().any(|word| is_among(word, names));
        if says(TYPE_WORDS) {
            StaticCheck::Types
        } else if says(FORMAT_WORDS) {
            StaticCheck::Format
        } else {
            StaticCheck::Lint
        }
    }
}

pub(super) fn strongest(purposes: impl Iterator<Item = Purpose>) -> Purpose {
    purposes
        .max_by_key(|purpose| (*purpose == Purpose::Test { subset: false }, *purpose))
        .unwrap_or(Purpose::NoOp)
}

const TYPE_WORDS: &[&str] = &["typecheck", "types", "typing", "tsc", "mypy"];

const FORMAT_WORDS: &[&str] = &["fmt", "format", "spotless"];

const LINT_WORDS: &[&str] =
    &["lint", "clippy", "vet", "style", "flake", "eslint", "ruff", "checkstyle", "ktlint", "detekt"];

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
    if says(LINT_WORDS) || says(TYPE_WORDS) || says(FORMAT_WORDS) {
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
