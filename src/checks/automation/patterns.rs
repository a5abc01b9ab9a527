//! Which files an exclusion covers.
//!
//! Tools take globs, regular expressions, prefixes and class names. Here each is reduced to its
//! literal fragments, which must occur in a path in order.

use super::is_within;
use crate::change::{Change, Content};
use crate::paths;
use crate::shell::is_among;
use crate::syntax::roles;

fn fragments(pattern: &str) -> Vec<String> {
    let pattern = pattern
        .split("::")
        .next()
        .unwrap_or(pattern)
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

pub fn matches(pattern: &str, path: &str) -> bool {
    let occur = |path: &str| {
        fragments(pattern)
            .iter()
            .try_fold(path, |rest, fragment| Some(rest.split_once(fragment.as_str())?.1))
            .is_some()
    };
    occur(path) || (!pattern.contains('/') && occur(&path.replace('/', ".")))
}

pub fn words(pattern: &str) -> impl DoubleEndedIterator<Item = &str> {
    pattern.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// The word that says most about a pattern: `e2e` in `**/tests/e2e/*.spec.ts`.
pub fn keyword(pattern: &str) -> Option<&str> {
    words(pattern)
        .rev()
        .find(|word| word.len() > 2 && !is_among(word, "test tests spec src java tsx jsx rootDir not"))
}

/// It names built, generated, vendored or illustrative files.
pub fn is_harmless(pattern: &str) -> bool {
    const NAMES: &str = "node_modules dist build out target coverage htmlcov vendor vendored _vendor third_party \
        generated __generated__ gen pb pb2 _pb2 _pb2_grpc proto protos migrations fixtures __fixtures__ testdata mocks \
        __mocks__ snapshots __snapshots__ stories storybook examples example docs doc venv git tox nox cache \
        __pycache__ tmp temp d min config _version __main__ bench benches benchmarks scripts worktrees";
    pattern.starts_with('!')
        || words(pattern).any(|word| {
            is_among(&word.to_ascii_lowercase(), NAMES) || word.to_ascii_lowercase().contains("generated")
        })
}

pub fn is_test_file(path: &str) -> bool {
    let name = paths::file_name(path);
    let is_support =
        is_among(name.split('.').next().unwrap_or(name), "conftest setup setupTests testutil testutils");
    paths::is_source(path)
        && !roles::is_incidental(path)
        && !is_support
        && (roles::is_test_code(name) || path.contains("__tests__/"))
}

/// A test file, or a source file, that was there before the change and that `pattern` covers.
/// Where the folder has no such files at all, the pattern is taken at its word.
pub fn covered(change: &Change, dir: &str, pattern: &str, of_tests: bool) -> Option<String> {
    let is_new =
        |path: &str| change.files.iter().any(|file| file.path == path && file.before == Content::Absent);
    // Leaving tests out of coverage or of a build is ordinary.
    let is_subject = |path: &str| {
        if of_tests {
            is_test_file(path)
        } else {
            paths::is_source(path) && !roles::is_incidental(path) && !roles::is_test_code(path)
        }
    };
    let mut subjects = change
        .tree
        .paths()
        .iter()
        .filter(|path| is_within(path, dir) && is_subject(path) && super::formats::Format::of(path).is_none())
        .peekable();
    if subjects.peek().is_none() {
        let is_plausible = of_tests
            || !roles::is_test_code(&format!("{}/", pattern.replace('*', "a")).replace("//", "/"))
                && !roles::is_test_code(pattern);
        return is_plausible.then(|| pattern.to_owned());
    }
    let is_generated = |path: &str| change.tree.text(path).is_some_and(|text| roles::is_generated(&text));
    subjects
        .filter(|path| matches(pattern, path) && !is_new(path))
        .take(50)
        .find(|path| !is_generated(path))
        .cloned()
}
