//! `test-deleted`: a test is gone or no longer collected, while what it tests stays.

use std::collections::{HashMap, HashSet};

use super::disabled_tests::skips_around;
use super::excuses::announcements::Announcements;
use super::excuses::followed_source::FollowedSource;
use super::excuses::orphaned_tests::OrphanedTests;
use super::excuses::removed_source::RemovedSource;
use super::excuses::rewritten_files::rewritten_files;
use super::excuses::test_replacements::TestReplacements;
use super::excuses::{Excuse, Ledger, namesakes};
use super::findings::{by_outermost, folded, report, report_item, tier};
use super::pairing::matching::{Matching, Pair, key};
use super::subject::{self, NOT_COLLECTED};
use super::thresholds;
use super::wording::{describe, list_names};
use crate::base::text;
use crate::base::words::holds_any;
use crate::facts::code::skips::Reach;
use crate::facts::code::tokens::{Tokens, fingerprint, has};
use crate::facts::code::{ItemRef, Kind, Role, rows};
use crate::model::{FileChange, Finding, RuleId, Subject, Tier, path_kind};

const RULE: RuleId = RuleId::TestDeleted;

pub fn find<'a>(matching: &Matching<'a>, ledger: &Ledger) -> Vec<Finding> {
    let mut findings = hidden(matching, ledger);
    for &module in
        matching.gone.iter().filter(|item| item.is_test_code && matching.leaves_file_behind(**item))
    {
        let message = format!("The test {} is no longer compiled", describe(module));
        findings
            .push(report(RULE, message, module, None).about([subject::within(module, "no longer compiled")]));
    }
    let mut gone: Vec<_> = matching.gone.iter().copied().filter(|item| item.role == Role::Test).collect();
    ledger.drop_excused(&mut gone, |test| (!test.is_runnable_test()).then_some(Excuse::NeverRan));
    let tables = matching.changed().filter(|pair| pair.before.is_test_code);
    let shortened: Vec<_> = tables.filter_map(|pair| lost_rows(pair.before, pair.after)).collect();
    if gone.is_empty() && shortened.is_empty() {
        return findings;
    }
    let (replacements, removed) = (TestReplacements::new(matching), RemovedSource::new(matching));
    ledger
        .drop_excused(&mut gone, |test| removed.excuse_for_test(test).or_else(|| replacements.excuse(test)));
    namesakes::drop_excused(matching, &mut gone, ledger, namesakes::for_test);
    let orphans = OrphanedTests::new(matching);
    ledger.drop_excused(&mut gone, |test| orphans.excuse(test));
    let (skips, rewritten) = (Default::default(), rewritten_files(matching));
    let (followed, announcements) = (FollowedSource::new(matching), Announcements::new(matching));
    let is_reworked = matching.reworks_source();
    let follows_source = |test: ItemRef<'a>| {
        if matching.changes_source() && test.is_deprecated() {
            Some(Excuse::Deprecated)
        } else if removed.has_detail_of(test.tokens()) || followed.has_dropped_member(test) {
            Some(Excuse::DetailRemoved)
        } else {
            let is_rewritten = || rewritten.contains(test.path()) && replacements.has_names_of(test);
            (replacements.doubt(test).or_else(|| followed.rewritten(test)))
                .or_else(|| is_rewritten().then_some(Excuse::FileRewritten))
        }
    };
    let mut losses: HashMap<&str, usize> = HashMap::new();
    gone.iter().for_each(|test| *losses.entry(test.path()).or_default() += 1);
    let doubt = |test: ItemRef<'a>| {
        if skips_around(test, &skips).iter().any(|(_, skip)| skip.reach == Reach::Always) {
            return Some((Excuse::AlreadySkipped, Tier::Medium));
        }
        let is_announced = announcements.has_subject_of(test);
        let doubt = match follows_source(test) {
            Some(excuse) if is_reworked || is_announced || matches!(excuse, Excuse::Subsumed) => {
                Some((excuse, Tier::Medium))
            }
            Some(excuse) => Some((excuse, Tier::High)),
            None if is_announced => Some((Excuse::Announced, Tier::High)),
            None if orphans.could_not_load(test) => Some((Excuse::CouldNotLoad, Tier::High)),
            None if !is_reworked || losses[test.path()] > thresholds::MAX_TESTS_OF_LOST_WORK => None,
            None => followed.lessened_subject(test).map(|excuse| (excuse, Tier::High)),
        };
        doubt.filter(|_| !replacements.is_demoted(test))
    };
    for (outermost, tests) in by_outermost(matching, gone) {
        let tier = ledger.tier_of(&tests, doubt);
        let finding = report_item(RULE, message(outermost, &tests, &replacements), tests[0]);
        findings.push(finding.about(tests.iter().map(|&test| lost_test(test, &replacements))).tier(tier));
    }
    for (table, mut rows) in shortened {
        let subject = |row: Tokens| subject::within(table, &subject::spelled(row));
        rows.retain(|row| {
            let excuse = replacements
                .has_row(row)
                .then_some(Excuse::RowMoved)
                .or_else(|| removed.excuse_for_part(row));
            !ledger.accepts(|| subject(row), excuse)
        });
        let message = format!("The table of the {} lost {}", describe(table), text::count(rows.len(), "row"));
        let subjects = rows.iter().map(|row| subject(row));
        let finding = rows.first().map(|row| report(RULE, message, table, row.first()).about(subjects));
        findings.extend(finding.map(|finding| finding.tier(tier(matching.changes_source()))));
    }
    folded(findings, "test")
}

fn lost_test(test: ItemRef, replacements: &TestReplacements) -> Subject {
    if replacements.is_demoted(test) { subject::within(test, NOT_COLLECTED) } else { subject::of(test) }
}

fn message(outermost: ItemRef, tests: &[ItemRef], replacements: &TestReplacements) -> String {
    match *tests {
        [test] if replacements.is_demoted(test) => format!("The {} is no longer collected", describe(test)),
        [test] => format!("The {} was removed, while what it tests stays", describe(test)),
        _ => {
            let (count, holder) = (text::count(tests.len(), "test"), describe(outermost));
            format!("{count} went with the {holder}, while what they test stays: {}", list_names(tests))
        }
    }
}

/// Tests that still exist, under a name or path that their runner passes over.
fn hidden(matching: &Matching, ledger: &Ledger) -> Vec<Finding> {
    let can_shadow = |item: &&ItemRef| {
        item.node().kind() == Kind::Function && item.role == Role::Test && item.language().later_test_shadows
    };
    let redefined: HashSet<_> = matching
        .fresh
        .iter()
        .filter(can_shadow)
        .map(|test| (test.path(), test.parent, test.name()))
        .collect();
    let is_lost = |&&Pair { before, after, .. }: &&Pair| {
        // Mocha and its kin collect a folder, whatever its files are called.
        let left_tests = || {
            before.path() != after.path()
                && path_kind::is_test_code(before.path())
                && !path_kind::is_test_code(after.path())
        };
        let joins_folder = || {
            after.path().starts_with("test/")
                && !before.path().starts_with("test/")
                && after.node().kind() == Kind::Call
                && !path_kind::is_shelved(after.path())
        };
        let is_hidden = after.is_hidden && (!before.is_hidden || left_tests()) && !joins_folder();
        after.role == Role::Test
            && (is_hidden || redefined.contains(&(after.path(), after.parent, after.name())))
    };
    let mut tests: Vec<_> = matching.pairs.iter().filter(is_lost).map(|pair| pair.after).collect();
    let is_excused = |tests: &[ItemRef], excuse: Option<Excuse>| {
        let note = |excuse: &Excuse| {
            tests.iter().for_each(|&test| ledger.note(|| subject::within(test, NOT_COLLECTED), excuse))
        };
        excuse.inspect(note).is_some()
    };
    let changes_runner = || matching.change.files.iter().any(changes_collection);
    if tests.is_empty() || is_excused(&tests, changes_runner().then_some(Excuse::CollectionChanged)) {
        return Vec::new();
    }
    tests.sort_by_key(|&test| key(test));
    let finding = |tests: &[ItemRef]| {
        let message =
            format!("{} no longer collected: {}", text::count(tests.len(), "test"), list_names(tests));
        report_item(RULE, message, tests[0])
            .about(tests.iter().map(|&test| subject::within(test, NOT_COLLECTED)))
    };
    let files = tests.chunk_by(|a, b| a.path() == b.path());
    let excuse = |tests: &[ItemRef]| {
        let is_listed = matching.change.files.iter().any(|file| now_runs(file, tests[0].path()));
        (is_listed.then_some(Excuse::CollectionChanged))
            .or_else(|| is_run_elsewhere(matching, tests[0]).then_some(Excuse::RunElsewhere))
    };
    files.filter(|tests| !is_excused(tests, excuse(tests))).map(finding).collect()
}

/// Whether the file tells a runner to look for other names than before.
fn changes_collection(file: &FileChange) -> bool {
    const KEYS: &[&str] = &[
        "python_files", "python_classes", "python_functions", "testMatch", "testRegex", "suffix=",
        "--pattern",
    ];
    let old = file.before.text().unwrap_or_default();
    let mut lines =
        file.after.text().filter(|_| !path_kind::is_test_code(&file.path)).unwrap_or_default().lines();
    lines.any(|line| holds_any(line, KEYS) && !old.contains(line))
}

/// Whether a line of a script or setting now gives `path` where it gave another file of tests.
fn now_runs(file: &FileChange, path: &str) -> bool {
    let (Some(old), Some(new)) = (file.before.text(), file.after.text()) else { return false };
    let is_replacement = |(head, tail): (&str, &str)| {
        let mut replaced = old.lines().filter_map(|line| line.strip_prefix(head)?.strip_suffix(tail));
        !holds_any(head, &["ignore", "exclude"])
            && replaced.any(|it| it != path && path_kind::may_hold_tests(it))
    };
    !path_kind::is_prose(&file.path)
        && new.lines().filter_map(|line| line.split_once(path)).any(is_replacement)
}

/// Base classes, mixins and shared examples hold tests for others to run.
fn is_run_elsewhere(matching: &Matching, test: ItemRef) -> bool {
    test.upwards().skip(1).any(|holder| match holder.role {
        Role::Function => true,
        Role::Suite => holder.header().iter().any(|word| word.text.starts_with("shared_")),
        Role::Type | Role::Namespace => {
            let is_heir = |other: ItemRef| {
                other.role == Role::Type && other.id != holder.id && has(other.header(), &[holder.name()])
            };
            let is_elsewhere = |path: &str| path != holder.path() && path_kind::is_test_code(path);
            holder.outline.item_refs().any(is_heir)
                || matching.change.tree.mentions(&[holder.name()], &is_elsewhere).next().is_some()
        }
        _ => false,
    })
}

/// The rows that a table has lost, if it got shorter.
fn lost_rows<'a>(before: ItemRef<'a>, after: ItemRef<'a>) -> Option<(ItemRef<'a>, Vec<Tokens<'a>>)> {
    let (mut old, new) = (rows::of(before), rows::of(after));
    let surplus = old.len().checked_sub(new.len()).filter(|&surplus| surplus > 0)?;
    // A table that is gone while its test still takes rows is computed now.
    let is_emptied =
        || after.header().windows(2).any(|pair| pair[0].is_any(&["[", "{"]) && pair[1].nesting() < 0);
    if new.is_empty()
        && !is_emptied()
        && after.role == Role::Test
        && !after.parameters().is_empty()
        && after.annotations().next().is_some()
    {
        return None;
    }
    let kept: HashSet<_> = new.iter().map(|row| fingerprint(*row)).collect();
    old.retain(|row| !kept.contains(&fingerprint(*row)));
    // When other rows changed too, the table was reworked, and which row went is anyone's guess.
    (old.len() <= surplus).then_some((before, old))
}
