//! Test files that are rewritten as a whole, so that no test can be told from its successor.

use std::collections::{HashMap, HashSet};

use crate::checks::diff::pairing::matching::Matching;
use crate::checks::diff::thresholds;
use crate::facts::code::tokens::has;
use crate::facts::code::{ItemRef, Role, rows};

/// These give a test rows that cannot be counted from its own code.
const ROW_SOURCES: &[&str] = &[
    "EnumSource", "MethodSource", "MemberData", "ClassData", "TestCaseSource", "DynamicData",
    "NullAndEmptySource", "allCases", "Values",
];

/// The old paths of the files that lose or rename several tests, and still run as many cases.
pub fn rewritten_files<'a>(matching: &Matching<'a>) -> HashSet<&'a str> {
    let renamed = matching.pairs.iter().filter(|pair| pair.before.name != pair.after.name);
    let replaced = matching.gone.iter().copied().chain(renamed.map(|pair| pair.before));
    let mut files: HashMap<_, Vec<_>> = HashMap::new();
    for test in replaced.filter(|item| item.role == Role::Test) {
        files.entry(test.path()).or_default().push(test.outline.item(0));
    }
    let is_rewritten = |replaced: &[ItemRef<'a>]| {
        replaced.len() >= thresholds::REWRITTEN_TESTS
            && matching.successor(replaced[0]).is_some_and(|after| cases(after) >= cases(replaced[0]))
    };
    files.into_iter().filter(|(_, replaced)| is_rewritten(replaced)).map(|(path, _)| path).collect()
}

/// About how many cases a file runs.
fn cases(file: ItemRef) -> usize {
    let count = |item: ItemRef| match item.role {
        Role::Test if has(item.header(), ROW_SOURCES) => thresholds::UNCOUNTED_ROWS,
        Role::Test => rows::of(item).len().max(1),
        // A fixture with parameters multiplies the tests that use it.
        Role::Function if has(item.header(), &["params"]) => thresholds::UNCOUNTED_ROWS,
        _ => rows::of(item).len(),
    };
    file.outline.item_refs().filter(|item| item.is_test_code && !item.is_hidden).map(count).sum()
}
