//! Signs that a test goes because the code that it exercised has changed.

use std::collections::{HashMap, HashSet};

use super::Excuse;
use super::removed_source::stem;
use crate::checks::diff::pairing::likeness::Bag;
use crate::checks::diff::pairing::matching::{Key, Matching, key};
use crate::checks::diff::pairing::unrelated_tests::UnrelatedTests;
use crate::checks::diff::thresholds;
use crate::facts::code::tokens::Token;
use crate::facts::code::{ItemRef, Outline, Role};

pub struct FollowedSource<'a, 'm> {
    matching: &'m Matching<'a>,
    unrelated: UnrelatedTests,
    /// Each name that a source file drops and no other takes up, with the files that drop it.
    dropped: HashMap<&'a str, Vec<&'a Outline<'a>>>,
    /// The path of each test file, with each name that its tests still use.
    still_tested: HashSet<(&'a str, &'a str)>,
    /// The new tests, under the closest earlier item that stays.
    new_tests: HashMap<Key<'a>, Vec<ItemRef<'a>>>,
}

impl<'a, 'm> FollowedSource<'a, 'm> {
    pub fn new(matching: &'m Matching<'a>) -> Self {
        let names = |file: &'a Outline<'a>, in_tests: bool| {
            let items = file.item_refs().filter(move |item| item.is_test_code == in_tests);
            items.flat_map(ItemRef::own_tokens).map(move |token| (file.path, token.text))
        };
        let (before, after) = (&matching.sources.before, &matching.sources.after);
        let held = |files: &'a [Outline<'a>], in_tests| -> HashSet<_> {
            files.iter().flat_map(|file| names(file, in_tests)).collect()
        };
        let (old, new) = (held(before, false), held(after, false));
        let taken_up: HashSet<_> = new.difference(&old).map(|(_, name)| *name).collect();
        let mut dropped: HashMap<_, Vec<_>> = HashMap::new();
        for file in before {
            let lost: HashSet<_> =
                names(file, false).filter(|it| !new.contains(it) && !taken_up.contains(it.1)).collect();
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
        FollowedSource { matching, unrelated, dropped, still_tested: held(after, true), new_tests }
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

/// The few items before it in its file, the closest first.
fn earlier(item: ItemRef<'_>) -> impl Iterator<Item = ItemRef<'_>> {
    (0..item.id).rev().take(thresholds::MAX_REWRITTEN_IN_A_ROW).map(move |id| item.outline.item(id))
}

/// Whether the test names one of the file's types.
fn is_exercised(file: &Outline, test: ItemRef) -> bool {
    let mut types = file.items.iter().filter(|item| item.role == Role::Type && !item.is_test_code);
    types.any(|item| test.body_tokens().iter().any(|token| token.is(&item.name)))
}
