//! Which files an exclusion covers.
//!
//! Tools take globs, regular expressions, prefixes and class names. Here each is reduced to its
//! literal fragments, which must occur in a path in order.

use super::formats::Format;
use crate::base::paths::{self, is_within};
use crate::base::words::{identifiers, is_among};
use crate::facts::code;
use crate::model::path_kind::{FIXTURE_FOLDERS, VENDORED_FOLDERS};
use crate::model::{Change, Content, path_kind};

fn fragments(pattern: &str) -> Vec<String> {
    let pattern = pattern
        .split("::")
        .next()
        .unwrap_or(pattern)
        .trim_end_matches(".class")
        .replace("<rootDir>", "")
        .replace('\\', "")
        .replace(".*", "*")
        .replace("...", "*");
    let mut depth = 0_usize;
    let is_wild = |c: char| {
        let was_inside = depth > 0;
        depth = (depth + usize::from("([{".contains(c))).saturating_sub(usize::from(")]}".contains(c)));
        was_inside || "([{*?+^$@!".contains(c)
    };
    let parts = pattern.split(is_wild).map(|part| part.trim_start_matches("./").trim_matches('/'));
    parts.filter(|part| !part.is_empty() && *part != ".").map(str::to_owned).collect()
}

/// In the path as it is, or as a dotted class name.
fn occur_in(fragments: &[String], path: &str) -> bool {
    let are_in = |path: &str| {
        fragments
            .iter()
            .try_fold(path, |rest, fragment| Some(rest.split_once(fragment.as_str())?.1))
            .is_some()
    };
    are_in(path)
        || (fragments.iter().any(|fragment| fragment.contains('.')) && are_in(&path.replace('/', ".")))
}

pub fn matches(pattern: &str, path: &str) -> bool {
    occur_in(&fragments(pattern), path)
}

/// The words that tell a pattern from others: `e2e` in `**/tests/e2e/*.spec.ts`.
pub fn gist(pattern: &str) -> impl DoubleEndedIterator<Item = &str> {
    identifiers(pattern).filter(|word| {
        word.len() > 2
            && !is_among(
                word,
                &["test", "tests", "spec", "src", "java", "class", "tsx", "jsx", "rootDir", "not"],
            )
    })
}

/// What tools and package managers write.
const BUILT: &[&str] = &[
    "node_modules", "dist", "build", "out", "target", "coverage", "htmlcov", "vendor", "venv", "git", "tox",
    "nox", "cache", "__pycache__", "tmp", "temp", "worktrees",
];

/// Whether a path or a pattern names code that projects rarely hold to their checks.
pub fn names_side_code(pattern: &str) -> bool {
    const NAMES: &[&str] = &[
        "gen", "pb", "proto", "protos", "migrations", "alembic", "mocks", "__mocks__", "stories",
        "storybook", "examples", "docs", "_version", "__main__", "bench", "benches", "benchmarks", "scripts",
    ];
    let pattern = pattern.to_ascii_lowercase();
    ["generated", "pb2", ".config.", ".d.ts", ".min."].iter().any(|part| pattern.contains(part))
        || identifiers(&pattern).any(|word| {
            [NAMES, BUILT, VENDORED_FOLDERS, FIXTURE_FOLDERS].iter().any(|list| is_among(word, list))
        })
}

/// A file that a runner would collect.
fn is_test_file(path: &str) -> bool {
    let is_setup = paths::file_name(path).starts_with("setup.");
    path_kind::is_named_as_test(path) && path_kind::may_hold_tests(path) && !is_setup
}

/// The test files under `dir` that have one of these extensions.
pub fn test_files<'a>(
    change: &'a Change,
    dir: &'a str,
    extensions: &'a [&'a str],
) -> impl Iterator<Item = &'a String> {
    let paths = change.tree.paths().iter().filter(move |path| is_within(path, dir));
    paths.filter(move |path| is_among(&paths::extension(path), extensions) && is_test_file(path))
}

/// A test file, or a source file, that was there before the change and that `pattern` covers.
/// Where the folder has no such files at all, the pattern is taken at its word.
pub fn covered_file(change: &Change, dir: &str, pattern: &str, of_tests: bool) -> Option<String> {
    if pattern.starts_with('!') || gist(pattern).next_back().is_some_and(|word| is_among(word, BUILT)) {
        return None;
    }
    // Leaving tests out of coverage or of a build is ordinary.
    let is_own_source = |path: &str| {
        !path_kind::is_incidental(path) && !path_kind::is_test_code(path) && !names_side_code(path)
    };
    let is_subject = |path: &&String| {
        is_within(path, dir)
            && path_kind::is_source(path)
            && Format::of(path).is_none()
            && if of_tests { is_test_file(path) } else { is_own_source(path) }
    };
    let mut subjects = change.tree.paths().iter().filter(is_subject).peekable();
    if subjects.peek().is_none() {
        let example = pattern.replace('*', "a");
        let is_plausible = if of_tests {
            !names_side_code(pattern)
        } else {
            is_own_source(&example) && is_own_source(&format!("{example}/a"))
        };
        return is_plausible.then(|| pattern.to_owned());
    }
    let is_new =
        |path: &str| change.files.iter().any(|file| file.path == path && file.before == Content::Absent);
    let is_generated = |path: &str| change.tree.text(path).is_some_and(|text| code::is_generated(&text));
    let fragments = fragments(pattern);
    subjects
        .filter(|path| occur_in(&fragments, path) && !is_new(path))
        .take(50)
        .find(|path| !is_generated(path))
        .cloned()
}
