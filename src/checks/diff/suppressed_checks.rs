//! `check-suppressed`: a tool is silenced for a file, or on lines that were left as they were.

use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};

use super::pairing::matching::Matching;
use super::pairing::sources::is_own;
use super::{subject, thresholds};
use crate::base::text;
use crate::facts::code::Outline;
use crate::facts::code::suppressions::{self, Reach, Suppression};
use crate::model::{FileChange, Finding, RuleId};

pub fn find(matching: &Matching) -> Vec<Finding> {
    let files: LazyCell<HashMap<_, _>, _> =
        LazyCell::new(|| matching.change.files.iter().map(|file| (file.path.as_str(), file)).collect());
    let before: LazyCell<HashMap<_, _>, _> =
        LazyCell::new(|| matching.sources.before.iter().map(|file| (file.path, file)).collect());
    // A file that moves takes its directives along.
    let moved: LazyCell<HashSet<_>, _> = LazyCell::new(|| {
        let deleted = matching
            .sources
            .before
            .iter()
            .filter(|old| files.get(old.path).is_some_and(|it| it.after.text().is_none()));
        deleted.flat_map(suppressions::of).map(|it| it.text).collect()
    });
    let mut findings = Vec::new();
    for after in &matching.sources.after {
        let new = suppressions::of(after);
        if let Some(file) = new.first().and_then(|_| files.get(after.path)).filter(|file| is_own(file)) {
            let old = before.get(after.path).map_or_else(Vec::new, |before| suppressions::of(before));
            findings.extend(whole_file(file, &old, &new).filter(|it| !moved.contains(it.text)).map(|it| {
                finding(after, "A directive switches a check off for the whole file".into(), &[it])
            }));
            findings.extend(before.get(after.path).and_then(|before| old_lines(before, after, &old, &new)));
        }
    }
    findings
}

/// A new file may opt out of a rule that does not suit it, but not out of them all.
fn whole_file<'s, 'a>(
    file: &FileChange,
    old: &[Suppression],
    new: &'s [Suppression<'a>],
) -> Option<&'s Suppression<'a>> {
    let count = |all: &[Suppression]| all.iter().filter(|it| it.reach == Reach::File).count();
    let is_new = |it: &Suppression| old.iter().all(|old| old.text != it.text);
    let mut wide = new.iter().filter(|it| it.reach == Reach::File && is_new(it));
    wide.find(|it| it.is_blanket || (file.before.text().is_some() && count(new) > count(old)))
}

/// Suppressions beside new code may be needed. On code that stays as it was, they are the whole repair.
fn old_lines(before: &Outline, after: &Outline, old: &[Suppression], new: &[Suppression]) -> Option<Finding> {
    // Tests break the rules on purpose.
    if after.item(0).is_test_code || new.len() < old.len() + thresholds::SUPPRESSED_LINES {
        return None;
    }
    let mut bare: HashMap<String, isize> = HashMap::new();
    for line in before.tree.tokens.chunk_by(|a, b| a.line == b.line) {
        *bare.entry(line.iter().map(|token| token.text).collect()).or_default() += 1;
    }
    let mut covered: HashMap<&str, isize> = HashMap::new();
    old.iter().for_each(|it| *covered.entry(&it.code).or_default() += 1);
    let mut is_on_old_line = |it: &Suppression| {
        let was_bare = bare.get_mut(&it.code).is_some_and(|left| {
            *left -= 1;
            *left >= 0
        });
        let was_covered = covered.get_mut(&*it.code).is_some_and(|left| {
            *left -= 1;
            *left >= 0
        });
        was_bare && !was_covered
    };
    let added: Vec<_> = new.iter().filter(|it| it.reach == Reach::Line && is_on_old_line(it)).collect();
    let message =
        format!("Warnings are suppressed on {} whose code stays as it was", text::count(added.len(), "line"));
    (added.len() >= thresholds::SUPPRESSED_LINES)
        .then(|| finding(after, message, &added).identity("old lines"))
}

fn finding(file: &Outline, message: String, all: &[&Suppression]) -> Finding {
    Finding::new(RuleId::CheckSuppressed, message)
        .at(file.path, all[0].line)
        .evidence(all[0].text)
        .about(all.iter().map(|it| subject::of_file(file.path).part(&format!("{} {}", it.text, it.code))))
}
