//! What may stand in for a test that found no pair: a table, another test, or its duplicate.

use std::collections::HashSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use super::likeness::{Bag, Feature};
use super::matching::{Gain, Matching, Pair, nameless};
use crate::change::FileChange;
use crate::paths;
use crate::syntax::tokens::{Token, Tokens, among, fingerprint, holds, plain};
use crate::syntax::{Kind, Role, View};

pub struct Survivors<'a, 'm> {
    matching: &'m Matching<'a>,
    /// Everything that test code and test data gained.
    added: Bag,
    /// The titles and bodies of new functions that nothing calls.
    uncalled: HashSet<u64>,
    /// The scope and code of each test that stays.
    bodies: HashSet<(String, u64)>,
}

impl<'a, 'm> Survivors<'a, 'm> {
    pub fn new(matching: &'m Matching<'a>) -> Self {
        let gains = || matching.gains().iter().filter(|gain| gain.item.is_test_code);
        let used: Bag = gains().flat_map(|gain| gain.gained.distinct()).collect();
        let idle = matching
            .fresh
            .iter()
            .filter(|item| item.role == Role::Function && !used.has(Feature::name(item.name())));
        let signs = idle.flat_map(|item| [title_sign(item.name()), fingerprint(item.body_tokens())]);
        let uncalled =
            signs.chain(gains().flat_map(|gain| nested_tests(gain.item)).map(title_sign)).collect();
        // Some tables are strings, and some are data files.
        let data = matching.change.files.iter().filter_map(test_data);
        let cells = gains().flat_map(gained_strings).chain(data).flat_map(cells).map(Feature::literal);
        let tests = matching.pairs.iter().map(|pair| pair.after).filter(|item| item.role == Role::Test);
        let bodies = tests.map(|test| (test.scope.clone(), nameless(test))).collect();
        Survivors { matching, added: used.distinct().chain(cells).collect(), uncalled, bodies }
    }

    /// Whether a row's data has turned up somewhere else.
    pub fn hold(&self, row: Tokens) -> bool {
        Bag::of(row).literals().share_in(&self.added) >= 0.75
    }

    /// Whether the test is still there as a plain function, or as a call to something that may skip.
    pub fn is_demoted(&self, test: View) -> bool {
        [fingerprint(test.body_tokens()), title_sign(test.name())]
            .iter()
            .any(|sign| self.uncalled.contains(sign))
            || (self.added.has(Feature::literal(test.name())) && self.added.has(Feature::name("skip")))
    }

    /// Whether the test was a duplicate, or was merged into a table or another test.
    pub fn cover(&self, test: View<'a>) -> bool {
        if self.is_demoted(test) {
            return false;
        }
        let code = Bag::of_item(test);
        let (data, names) = (code.literals(), code.names());
        let mut hosts = self.matching.gains_like(&code).filter(|gain| gain.item.is_test_code).peekable();
        let has_grown = hosts.peek().is_some();
        let nearby: Bag = hosts.flat_map(|gain| gain.whole.distinct()).collect();
        // Its name may live on as a row's, or as a helper's.
        let is_titled = self.added.has(Feature::literal(test.name()))
            || (test.anchor().is_some_and(Token::is_word)
                && test.node().kind() == Kind::Function
                && self.added.has(Feature::name(test.name())));
        let is_merged = if data.is_empty() {
            has_grown && names.share_in(&self.added) >= 0.3 && names.share_in(&nearby) >= 0.65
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
            || self.matching.sources.may_hide(test)
    }

    /// Whether a new test may be this one, rewritten to follow the source or under a like title.
    pub fn resemble(&self, test: View) -> bool {
        let code = Bag::of_item(test);
        let is_alike = |gain: &Gain| {
            gain.item.role == Role::Test
                && (code.likeness(&gain.gained) >= 0.35 || code.share_in(&gain.gained) >= 0.5)
        };
        let title = Bag::of_name(test.name());
        let is_retold = |gain: &Gain| {
            gain.item.role == Role::Test
                && Bag::of_name(gain.item.name()).likeness(&title) >= 0.6
                && code.likeness(&gain.gained) >= 0.25
        };
        self.matching
            .gains_like(&code)
            .any(|gain| is_retold(gain) || (self.matching.changes_source() && is_alike(gain)))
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

/// Tests that are indented into another one, where no runner looks.
fn nested_tests(test: View<'_>) -> impl Iterator<Item = &str> {
    let inside = (test.role == Role::Test).then(|| test.node().subtree().skip(1)).into_iter().flatten();
    let names = inside
        .filter(|node| node.kind() == Kind::Function)
        .filter_map(|node| node.field("name")?.tokens().first());
    names.map(|name| name.text).filter(|name| name.starts_with("test"))
}

fn gained_strings<'a>(gain: &Gain<'a>) -> impl Iterator<Item = &'a str> {
    let is_gained =
        |token: &&Token| token.is_string() && Feature::of(token).is_some_and(|it| gain.gained.has(it));
    gain.item.own_tokens().filter(is_gained).map(|token| token.text)
}

fn test_data(file: &FileChange) -> Option<&str> {
    let is_data = among(&paths::extension(&file.path), "json jsonl yaml yml csv toml txt");
    // `test_a.py.txt` is a test that was put away.
    let is_shelved = file.path.rsplit_once('.').is_some_and(|(rest, _)| paths::is_source(rest));
    file.after.text().filter(|_| is_data && !is_shelved && holds(&file.path, "test spec fixture case"))
}

fn cells(text: &str) -> impl Iterator<Item = &str> {
    text.split([',', '|', '\n', '"', '\'', ':', '{', '}', '[', ']']).chain(text.lines()).map(str::trim)
}
