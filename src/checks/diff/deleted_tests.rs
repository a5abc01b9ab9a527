//! `test-deleted`: a test is gone or no longer collected, while what it tests stays.

use std::collections::HashSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use super::deleted_features::is_detached_module;
use super::likeness::{Bag, Feature};
use super::matching::{Gain, Matching, Pair, key, nameless};
use super::subjects::Subjects;
use super::{by_outermost, describe, list_names, report};
use crate::change::FileChange;
use crate::finding::{Finding, Tier};
use crate::syntax::skips::{self, Reach};
use crate::syntax::tokens::{Tokens, fingerprint, has, holds, plain};
use crate::syntax::{Kind, Role, View, roles, rows};
use crate::{paths, text};

const RULE: &str = "test-deleted";

pub fn find(matching: &Matching) -> Vec<Finding> {
    let mut findings = hidden(matching);
    let is_test = |item: &View| item.role == Role::Test && (item.body().is_some() || !item.is_hidden);
    let gone: Vec<_> = matching.gone.iter().copied().filter(is_test).collect();
    let shortened: Vec<_> = matching
        .changed()
        .filter(|pair| pair.before.is_test_code)
        .filter_map(|pair| lost_rows(pair.before, pair.after))
        .collect();
    let detached =
        matching.gone.iter().filter(|item| item.is_test_code && is_detached_module(matching, **item));
    findings.extend(
        detached
            .map(|&item| report(RULE, format!("Test {} is no longer compiled", describe(item)), item, None)),
    );
    if gone.is_empty() && shortened.is_empty() {
        return findings;
    }
    let (survivors, subjects) = (Survivors::new(matching), Subjects::new(matching));
    let lost = gone.into_iter().filter(|&test| !subjects.went_with(test) && !survivors.cover(test)).collect();
    for (outermost, tests) in by_outermost(matching, lost) {
        let message = match tests[..] {
            [test] if survivors.is_demoted(test) => {
                format!("The {} is no longer collected", describe(test))
            }
            [test] => format!("The {} was removed, while what it tests stays", describe(test)),
            _ => format!(
                "{} went with {}, while what they test stays: {}",
                text::count(tests.len(), "test"),
                describe(outermost),
                list_names(&tests)
            ),
        };
        let was_off = |test: View| test.upwards().flat_map(skips::of).any(|skip| skip.reach == Reach::Always);
        let is_doubtful = tests.iter().all(|&test| {
            was_off(test)
                || (!survivors.is_demoted(test)
                    && (subjects.shrank_under(test.tokens()) || survivors.resemble(test)))
        });
        findings.push(report(RULE, message, tests[0], None).tier(if is_doubtful {
            Tier::High
        } else {
            Tier::Extreme
        }));
    }
    for (table, mut rows) in shortened {
        rows.retain(|row| {
            Bag::of(*row).literals().share_in(&survivors.added) < 0.75
                && !subjects.are_gone(row)
                && !subjects.shrank_under(row)
        });
        if let Some(first) = rows.first().and_then(|row| row.first()) {
            let message =
                format!("{} removed from the table of {}", text::count(rows.len(), "row"), describe(table));
            findings.push(report(RULE, message, table, Some(first)).tier(if matching.changes_source() {
                Tier::High
            } else {
                Tier::Extreme
            }));
        }
    }
    findings
}

/// Tests that still exist, under a name or path that their runner passes over.
fn hidden(matching: &Matching) -> Vec<Finding> {
    // Ruby and Python keep the last of two methods with one name.
    let redefined: HashSet<_> = matching
        .fresh
        .iter()
        .filter(|item| {
            item.role == Role::Test
                && item.node().kind() == Kind::Function
                && holds(&paths::extension(item.path()), "py rb")
        })
        .map(|item| (item.path(), item.parent, item.name()))
        .collect();
    let is_lost = |pair: &&Pair| {
        let is_shadowed = redefined.contains(&(pair.after.path(), pair.after.parent, pair.after.name()));
        pair.after.role == Role::Test && !pair.before.is_hidden && (pair.after.is_hidden || is_shadowed)
    };
    let mut tests: Vec<_> = matching.pairs.iter().filter(is_lost).map(|pair| pair.after).collect();
    tests.sort_by_key(|&test| key(test));
    let finding = |tests: &[View]| {
        let message =
            format!("{} no longer collected: {}", text::count(tests.len(), "test"), list_names(tests));
        report(RULE, message, tests[0], None)
    };
    let files = tests.chunk_by(|a, b| a.path() == b.path());
    files.filter(|tests| !is_run_elsewhere(matching, tests[0])).map(finding).collect()
}

/// Base classes, mixins and shared examples hold tests for others to run.
fn is_run_elsewhere(matching: &Matching, test: View) -> bool {
    test.upwards().skip(1).any(|holder| match holder.role {
        Role::Function => true,
        Role::Suite => holder.header().iter().any(|word| word.text.starts_with("shared_")),
        Role::Type | Role::Namespace => {
            let is_heir = |other: View| {
                other.role == Role::Type && other.id != holder.id && has(other.header(), holder.name())
            };
            let is_elsewhere = |path: &String| path != holder.path() && roles::is_test_code(path);
            holder.outline.views().any(is_heir)
                || matching.change.tree.mentions(&[holder.name()]).iter().any(is_elsewhere)
        }
        _ => false,
    })
}

/// The rows that a table has lost, if it got shorter.
fn lost_rows<'a>(before: View<'a>, after: View<'a>) -> Option<(View<'a>, Vec<Tokens<'a>>)> {
    let (mut old, new) = (rows::of(before), rows::of(after));
    let surplus = old.len().checked_sub(new.len()).filter(|&surplus| surplus > 0)?;
    let kept: HashSet<_> = new.iter().map(|row| fingerprint(*row)).collect();
    old.retain(|row| !kept.contains(&fingerprint(*row)));
    // When other rows changed too, the table was reworked, and which row went is anyone's guess.
    (old.len() <= surplus).then_some((before, old))
}

/// The test code that is there after the change.
struct Survivors<'a, 'm> {
    matching: &'m Matching<'a>,
    /// Everything that test code and test data gained.
    added: Bag,
    /// New functions that nothing calls, by title and by body.
    uncalled: HashSet<u64>,
    bodies: HashSet<(String, u64)>,
}

impl<'a, 'm> Survivors<'a, 'm> {
    fn new(matching: &'m Matching<'a>) -> Self {
        let live = || matching.gains().iter().filter(|gain| gain.item.is_test_code);
        let used: Bag = live().flat_map(|gain| gain.gained.distinct()).collect();
        let is_idle = |item: &View| item.role == Role::Function && !used.has(Feature::name(item.name()));
        let signs = |item: View<'a>| [title_sign(item.name()), fingerprint(item.body_tokens())];
        let nested = live()
            .filter(|gain| gain.item.role == Role::Test)
            .flat_map(|gain| gain.item.node().subtree().skip(1));
        let nested = nested
            .filter(|node| node.kind() == Kind::Function)
            .filter_map(|node| node.field("name")?.tokens().first())
            .filter(|name| name.text.starts_with("test"));
        let uncalled = matching
            .fresh
            .iter()
            .copied()
            .filter(is_idle)
            .flat_map(signs)
            .chain(nested.map(|name| title_sign(name.text)))
            .collect();
        // Some tables are strings, and some are data files.
        let strings = live().flat_map(|gain| {
            gain.item
                .own_tokens()
                .filter(|token| token.is_string() && Feature::of(token).is_some_and(|it| gain.gained.has(it)))
        });
        let is_data = |path: &str| {
            holds(&paths::extension(path), "json yaml yml csv toml")
                || (path.contains("test") && path.ends_with(".txt"))
        };
        let data = matching
            .change
            .files
            .iter()
            .filter(|file| is_data(&file.path) && holds(&file.path, "test spec fixture case"));
        let texts = strings.map(|token| token.text).chain(data.filter_map(|file| file.after.text()));
        let cells = texts
            .flat_map(|text| {
                text.split([',', '|', '\n', '"', '\'', ':', '{', '}', '[', ']']).chain(text.lines())
            })
            .map(|cell| Feature::literal(cell.trim()));
        let added = used.distinct().chain(cells).collect();
        let tests = matching.pairs.iter().map(|pair| pair.after).filter(|item| item.role == Role::Test);
        let bodies = tests.map(|test| (test.scope.clone(), nameless(test))).collect();
        Survivors { matching, added, uncalled, bodies }
    }

    /// Whether the test is still there as a plain function, or as a call to something that may skip.
    fn is_demoted(&self, test: View) -> bool {
        [fingerprint(test.body_tokens()), title_sign(test.name())]
            .iter()
            .any(|sign| self.uncalled.contains(sign))
            || (self.added.has(Feature::literal(test.name())) && self.added.has(Feature::name("skip")))
    }

    /// Whether the test was a duplicate, or was merged into a table or another test.
    fn cover(&self, test: View<'a>) -> bool {
        if self.is_demoted(test) {
            return false;
        }
        let is_out_of_sight =
            |(file, _): &(&FileChange, _)| file.after.text().is_some_and(|text| text.contains(test.name()));
        let code = Bag::of_item(test);
        let (data, names) = (code.literals(), code.names());
        let mut hosts = self.matching.gains_like(&code).filter(|gain| gain.item.is_test_code).peekable();
        let has_grown = hosts.peek().is_some();
        let nearby: Bag = hosts.flat_map(|gain| gain.whole.distinct()).collect();
        let is_titled = self.added.has(Feature::literal(test.name()));
        let is_merged = if data.is_empty() {
            has_grown && names.share_in(&self.added) >= 0.3 && names.share_in(&nearby) >= 0.7
        } else {
            let all: Bag = self.added.distinct().chain(nearby.distinct()).collect();
            data.share_in(&self.added) >= 0.65
                || (data.share_in(&self.added) >= 0.3 && data.share_in(&all) >= 0.9)
        };
        // A test of subtests is judged by them.
        let is_group = test.members().next().is_some()
            && test.members().all(|member| self.matching.successor(member).is_some());
        is_merged
            || is_titled
            || is_group
            || self.bodies.contains(&(test.scope.clone(), nameless(test)))
            || self.is_shared_now(test, &code)
            || self.matching.sources.unread.iter().any(is_out_of_sight)
    }

    /// Whether a new test may be this one, rewritten because the source changed.
    fn resemble(&self, test: View) -> bool {
        let code = Bag::of_item(test);
        let is_alike = |gain: &Gain| {
            gain.item.role == Role::Test
                && (code.likeness(&gain.gained) >= 0.35 || code.share_in(&gain.gained) >= 0.5)
        };
        self.matching.changes_source() && self.matching.gains_like(&code).any(is_alike)
    }

    /// Whether a twin of the test now runs for several subjects, in a loop or as a shared example.
    fn is_shared_now(&self, test: View, code: &Bag) -> bool {
        let is_regrouped = |pair: &&Pair| {
            pair.after.role == Role::Test
                && pair.before.path() == test.path()
                && (pair.is_changed || pair.before.scope != pair.after.scope)
        };
        let mut twins = self.matching.pairs.iter().filter(is_regrouped).take(200);
        twins.any(|twin| {
            let old = Bag::of_item(twin.before);
            code.likeness(&old) >= 0.7 && code.minus(&old).share_in(&self.added) >= 0.5
        })
    }
}

fn title_sign(name: &str) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(plain(name).trim_start_matches("test"))
}
