//! What the change takes out of the source, so that its tests may go too.

use std::collections::HashSet;

use super::Excuse;
use crate::checks::diff::pairing::likeness::{Bag, Term};
use crate::checks::diff::pairing::matching::{Matching, PerItem};
use crate::facts::code::tokens::{Token, Tokens, has, plain};
use crate::facts::code::{self, ItemRef, Outline, Role};
use crate::model::{Content, path_kind};

/// Calls that reach a method by its name.
const REFLECTION: &[&str] = &[
    "send", "__send__", "getDeclaredMethod", "invokeMethod", "GetMethod", "getMethod", "__get__", "getattr",
];

pub struct RemovedSource<'a> {
    /// The names of removed items, and the addresses of removed routes.
    removed: Bag,
    /// Names and strings that the changed source files no longer hold anywhere.
    vanished: Bag,
    /// The plain stems of deleted source files.
    deleted_files: HashSet<String>,
    /// Whether a suite sets up something that is removed.
    suites: PerItem<'a, bool>,
}

impl<'a> RemovedSource<'a> {
    pub fn new(matching: &Matching) -> Self {
        let source_of = |outlines: &[Outline]| -> Bag {
            let items = outlines
                .iter()
                .flat_map(|outline| outline.item_refs())
                .filter(|item| !item.is_test_code && !item.is_endpoint());
            Bag::of(
                items
                    .flat_map(ItemRef::own_tokens)
                    .filter(|token| token.is_word() || (token.is_string() && token.text.len() > 2)),
            )
        };
        let (before, after) = (source_of(&matching.sources.before), source_of(&matching.sources.after));
        let renamed: Bag = matching.pairs.iter().map(|pair| Term::name(pair.before.name())).collect();
        let vanished: Bag =
            before.distinct().filter(|&term| !after.has(term) && !renamed.has(term)).collect();
        let kept: HashSet<_> = matching
            .pairs
            .iter()
            .map(|pair| pair.after)
            .filter(|item| !item.is_test_code)
            .map(ItemRef::name)
            .collect();
        let gone = matching.gone.iter().filter(|item| {
            !item.is_test_code
                && item.role != Role::File
                && (item.is_endpoint() || !kept.contains(item.name()))
        });
        let address = |item: &ItemRef| item.name().rsplit(' ').next().map(Term::literal);
        let removed = gone
            .flat_map(|item| [Some(Term::name(item.name())), address(item).filter(|_| item.is_endpoint())])
            .flatten()
            .collect();
        let moved: HashSet<_> = matching.pairs.iter().map(|pair| pair.before.path()).collect();
        let deleted = matching
            .change
            .files
            .iter()
            .filter(|file| file.after == Content::Absent && code::is_source(&file.path));
        let deleted =
            deleted.filter(|file| !path_kind::is_test_code(&file.path) && !moved.contains(&*file.path));
        let deleted_files = deleted.map(|file| stem(&file.path)).collect();
        RemovedSource { removed, vanished, deleted_files, suites: PerItem::default() }
    }

    /// The test names, or is named after, something that the change removes.
    pub fn excuse_for_test(&self, test: ItemRef<'a>) -> Option<Excuse<'a>> {
        let is_named_after = |outer: ItemRef| {
            let name =
                outer.name().trim_start_matches("test").trim_start_matches("Test").trim_end_matches("Test");
            outer.id != 0 && self.removed.has(Term::name(name.trim_matches(['#', '.', '(', ')'])))
        };
        let sets_it_up = |suite: ItemRef| {
            Bag::of(suite.own_tokens()).distinct().any(|it| self.removed.has(it) && self.vanished.has(it))
        };
        let is_removed = self.is_named_by(test.tokens())
            || test.upwards().any(is_named_after)
            || test.upwards().any(|outer| outer.role == Role::Suite && self.suites.of(outer, sets_it_up));
        if is_removed {
            Some(Excuse::SubjectRemoved)
        } else {
            self.deleted_files.contains(&stem(test.path())).then_some(Excuse::SourceFileDeleted)
        }
    }

    /// For a row or an assertion.
    pub fn excuse_for_part(&self, part: Tokens) -> Option<Excuse<'a>> {
        if self.is_named_by(part) {
            Some(Excuse::SubjectRemoved)
        } else {
            self.has_detail_of(part).then_some(Excuse::DetailRemoved)
        }
    }

    fn is_named_by(&self, tokens: Tokens) -> bool {
        let is_address = |text: &str| self.removed.has(Term::literal(text.split('?').next().unwrap_or(text)));
        // A private method or a registered tool is reached by its name, as a string or a symbol.
        let is_reflected = |name: &Token| {
            self.removed.has(Term::name(name.text)) && (name.text.contains('_') || has(tokens, REFLECTION))
        };
        Bag::of(tokens).distinct().any(|term| self.removed.has(term))
            || tokens.iter().any(|it| it.is_string() && (is_address(it.text) || is_reflected(it)))
    }

    /// Whether the tokens use an option, field or message that the source has dropped.
    pub fn has_detail_of(&self, tokens: Tokens) -> bool {
        let as_name = |text: &str| Term::name(&plain(text));
        let is_vanished = |token: &Token| {
            Term::of(token).is_some_and(|it| self.vanished.has(it))
                || (token.is_string() && self.vanished.has(as_name(token.text)))
                || (token.is_word() && self.vanished.has(Term::literal(token.text)))
        };
        tokens.iter().any(is_vanished)
    }
}

/// `cart` for `src/cart.py`, `tests/test_cart.py`, `CartTest.java` and `cart/index.test.ts`.
pub fn stem(path: &str) -> String {
    let stems = path.rsplit('/').map(|name| plain(name.split('.').next().unwrap_or(name)));
    let bare = |stem: String| {
        stem.trim_start_matches("test")
            .trim_end_matches("tests")
            .trim_end_matches("test")
            .trim_end_matches("spec")
            .to_owned()
    };
    stems.map(bare).find(|stem| !matches!(stem.as_str(), "" | "index" | "mod" | "init")).unwrap_or_default()
}
