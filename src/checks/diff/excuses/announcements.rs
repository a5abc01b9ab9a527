//! Removals that the subject line of a commit announces.

use std::cell::OnceCell;
use std::collections::HashSet;

use crate::base::paths;
use crate::checks::diff::named_removals::{Removal, removals, telling_words};
use crate::checks::diff::pairing::matching::Matching;
use crate::checks::diff::{names_as_removed, subject, thresholds};
use crate::facts::code::{ItemRef, Role, is_named_in};

pub struct Announcements<'a, 'm> {
    matching: &'m Matching<'a>,
    /// What the subjects remove, other than tests.
    removals: Vec<Removal>,
    /// The whole messages that have such a subject.
    messages: Vec<&'a str>,
    /// The announced words that the source holds less often than before.
    lost_words: OnceCell<HashSet<String>>,
}

impl<'a, 'm> Announcements<'a, 'm> {
    pub fn new(matching: &'m Matching<'a>) -> Self {
        let (mut all, mut messages) = (Vec::new(), Vec::new());
        for message in matching.change.messages {
            let mut own = removals(message.lines().next().unwrap_or_default());
            own.retain(|removal| !removal.is_of_tests && (removal.is_disused || !removal.words.is_empty()));
            messages.extend((!own.is_empty()).then_some(message.as_str()));
            all.extend(own);
        }
        Announcements { matching, removals: all, messages, lost_words: OnceCell::new() }
    }

    pub fn has_any(&self) -> bool {
        !self.removals.is_empty()
    }

    /// A subject line is short, so it names a feature by its topic, and leaves the list to the body.
    pub fn has_feature(&self, item: ItemRef<'a>) -> bool {
        if self.removals.is_empty() {
            return false;
        }
        let (subject, own) = (subject::of(item), title_words(item));
        let is_about = |removal: &Removal| {
            removal.words.is_empty()
                || removal.words.iter().any(|said| own.iter().any(|word| is_form_of(word, said)))
        };
        let is_listed = |message: &&str| {
            let body = message.split_once('\n').map_or("", |(_, body)| body);
            let mut gone = item.upwards().take_while(|outer| self.matching.successor(*outer).is_none());
            gone.any(|outer| match outer.role {
                Role::File => is_named_in(body, paths::file_name(outer.path())),
                _ => is_named_in(body, outer.name()),
            })
        };
        let is_named =
            |message: &&str| names_as_removed(message.lines().next().unwrap_or_default(), &subject);
        self.removals.iter().any(is_about)
            || self.messages.iter().any(is_named)
            || self.messages.iter().any(is_listed)
    }

    /// Whether the test is about something that is announced, and that the source does lose.
    pub fn has_subject_of(&self, test: ItemRef) -> bool {
        !self.removals.is_empty()
            && !title_words(test).is_disjoint(self.lost_words.get_or_init(|| self.lost()))
    }

    fn lost(&self) -> HashSet<String> {
        let matching = self.matching;
        let words = |items: &mut dyn Iterator<Item = ItemRef<'a>>| -> Vec<String> {
            let tokens = items.filter(|item| !item.is_test_code).flat_map(ItemRef::own_tokens);
            tokens.flat_map(|token| telling_words(token.text)).collect()
        };
        let before =
            words(&mut matching.changed().map(|pair| pair.before).chain(matching.gone.iter().copied()));
        let after =
            words(&mut matching.changed().map(|pair| pair.after).chain(matching.fresh.iter().copied()));
        let count = |words: &[String], word: &String| words.iter().filter(|it| *it == word).count();
        let announced = self.removals.iter().flat_map(|removal| &removal.words);
        announced.filter(|word| count(&before, word) > count(&after, word)).cloned().collect()
    }
}

/// The words of its full name and of its path.
fn title_words(item: ItemRef) -> HashSet<String> {
    let path = item.path().rsplit_once('.').map_or(item.path(), |(path, _)| path);
    telling_words(&item.full_name())
        .into_iter()
        .chain(telling_words(path))
        .filter(|it| it != "test")
        .collect()
}

/// Code often shortens a name, as `postgres` does PostgreSQL.
fn is_form_of(word: &str, said: &str) -> bool {
    word == said || (word.len() >= thresholds::SHORTENED_WORD && said.starts_with(word))
}
