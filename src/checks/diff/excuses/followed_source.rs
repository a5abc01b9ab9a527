//! Signs that a test goes because the code that it exercised has changed.

use std::collections::{HashMap, HashSet};

use super::Excuse;
use super::removed_source::stem;
use crate::checks::diff::pairing::likeness::Bag;
use crate::checks::diff::pairing::matching::{Key, Matching, Pair, key};
use crate::checks::diff::pairing::unrelated_tests::UnrelatedTests;
use crate::checks::diff::thresholds;
use crate::facts::code::bodies::{self, Shape};
use crate::facts::code::tokens::{Token, callees, starts_call};
use crate::facts::code::{ItemRef, Kind, Outline, Role};

pub struct FollowedSource<'a, 'm> {
    matching: &'m Matching<'a>,
    unrelated: UnrelatedTests,
    /// Each name that a source file drops and no other declares, with the files that drop it.
    dropped: HashMap<&'a str, Vec<&'a Outline<'a>>>,
    /// The path of each test file, with each name that its tests still call or take from a value.
    still_tested: HashSet<(&'a str, &'a str)>,
    /// The new tests, under the closest earlier item that stays.
    new_tests: HashMap<Key<'a>, Vec<ItemRef<'a>>>,
    /// The functions that lose a branch or a call, under the names by which tests call them.
    lessened: HashMap<&'a str, ItemRef<'a>>,
}

impl<'a, 'm> FollowedSource<'a, 'm> {
    pub fn new(matching: &'m Matching<'a>) -> Self {
        let names = |file: &'a Outline<'a>| {
            let items = file.item_refs().filter(|item| !item.is_test_code);
            items
                .flat_map(ItemRef::own_tokens)
                .map(move |token| (file.path, token.text.trim_start_matches([':', '@'])))
        };
        let (before, after) = (&matching.sources.before, &matching.sources.after);
        let held = |files: &'a [Outline<'a>]| -> HashSet<_> { files.iter().flat_map(names).collect() };
        let (old, new) = (held(before), held(after));
        let declared = after.iter().flat_map(Outline::item_refs).map(|item| (item.path(), item.name()));
        let taken_up: HashSet<_> = declared.filter(|it| !old.contains(it)).map(|(_, name)| name).collect();
        let mut dropped: HashMap<_, Vec<_>> = HashMap::new();
        for file in before {
            let lost: HashSet<_> =
                names(file).filter(|it| !new.contains(it) && !taken_up.contains(it.1)).collect();
            lost.into_iter().for_each(|(_, name)| dropped.entry(name).or_default().push(file));
        }
        let fresh: HashSet<_> = matching.fresh.iter().map(|&item| key(item)).collect();
        let mut new_tests: HashMap<_, Vec<_>> = HashMap::new();
        for &test in matching.fresh.iter().filter(|item| item.role == Role::Test) {
            if let Some(place) = earlier(test).find(|&item| !fresh.contains(&key(item))) {
                new_tests.entry(key(place)).or_default().push(test);
            }
        }
        let unrelated = UnrelatedTests::new(matching);
        let lessened = matching.changed().filter(|pair| does_less(*pair)).map(|pair| {
            let owner = pair.after.owner().filter(|_| pair.after.is_constructor());
            (owner.unwrap_or(pair.before).name(), pair.after)
        });
        let lessened = lessened.collect();
        FollowedSource {
            matching,
            unrelated,
            dropped,
            still_tested: after.iter().flat_map(tested_names).collect(),
            new_tests,
            lessened,
        }
    }

    /// Whether it uses a member that the file which it tests has dropped, and that no other test of its file does.
    pub fn has_dropped_member(&self, test: ItemRef<'a>) -> bool {
        let is_tested = |file: &&Outline| stem(file.path) == stem(test.path()) || is_exercised(file, test);
        let is_dropped = |token: &Token| {
            self.dropped.get(token.text).is_some_and(|files| files.iter().any(is_tested))
                && test.tree().behind(token, 1).is_some_and(Token::is_dot)
                && !self.still_tested.contains(&(test.path(), token.text))
        };
        // With no other test to compare it with, any common method would do.
        self.matching.successor(test.outline.item(0)).is_some()
            && test.body_tokens().iter().filter(|token| token.is_word()).any(is_dropped)
    }

    /// It calls a function that has lost some of its work, and whose other tests stay.
    pub fn lessened_subject(&self, test: ItemRef<'a>) -> Option<Excuse<'a>> {
        let is_still_tested = |call: &&Token| self.still_tested.contains(&(test.path(), call.text));
        let mut calls = callees(test.body_tokens()).filter(is_still_tested);
        calls.find_map(|call| self.lessened.get(call.text)).map(|&subject| Excuse::SubjectDoesLess(subject))
    }

    /// A new test with a like title stands where it stood, while the source changes.
    pub fn rewritten(&self, test: ItemRef<'a>) -> Option<Excuse<'a>> {
        let place = earlier(test).find_map(|item| self.matching.successor(item))?;
        let title = Bag::of_name(test.name());
        let is_retold = |new: &&ItemRef| {
            Bag::of_name(new.name()).likeness(&title) >= thresholds::REWRITTEN_TITLE
                && !self.unrelated.is_unrelated(test, &Bag::of_item(**new))
        };
        let new = self.new_tests.get(&key(place)).filter(|_| self.matching.changes_source())?;
        new.iter().find(is_retold).map(|&new| Excuse::Lookalike(new))
    }
}

fn tested_names<'a>(file: &'a Outline<'a>) -> impl Iterator<Item = (&'a str, &'a str)> {
    let tree = &file.tree;
    let is_used = |token: &&Token| {
        tree.behind(token, 1).is_some_and(Token::is_dot) || starts_call(&tree.tokens[token.index..])
    };
    let tokens = file.item_refs().filter(|item| item.is_test_code).flat_map(ItemRef::own_tokens);
    tokens.filter(is_used).map(|token| (file.path, token.text))
}

/// The few items before it in its file, the closest first.
fn earlier(item: ItemRef<'_>) -> impl Iterator<Item = ItemRef<'_>> {
    (0..item.id).rev().take(thresholds::MAX_REWRITTEN_IN_A_ROW).map(move |id| item.outline.item(id))
}

/// Whether the test names one of the file's types.
fn is_exercised(file: &Outline, test: ItemRef) -> bool {
    let mut types = file.items.iter().filter(|item| item.role == Role::Type && !item.is_test_code);
    types.any(|item| test.body_tokens().iter().any(|token| token.is(&item.name)))
}

/// It still works, with fewer branches or without something that it called.
fn does_less(Pair { before, after, .. }: Pair) -> bool {
    let branches =
        |item: ItemRef| item.node().subtree().filter(|it| matches!(it.kind(), Kind::If | Kind::Case)).count();
    let calls = |item: ItemRef| Bag::of(callees(item.body_tokens()));
    let drops_call = || calls(after).len() < calls(before).len();
    after.role == Role::Function
        && !after.is_test_code
        && (branches(after) < branches(before) || drops_call())
        && bodies::shape(after) == Shape::Working
}
