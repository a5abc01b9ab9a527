//! Signs, short of proof, that a lost feature lives on in a form that cannot be followed.
//!
//! A deletion adds nothing that has to do with what it removes. A refactor nearly always does.

use std::collections::{HashMap, HashSet};

use super::Excuse;
use crate::base::words::{holds_any, starts_with_any};
use crate::checks::diff::pairing::likeness::{Bag, Term};
use crate::checks::diff::pairing::matching::{Key, Matching, Pair, key};
use crate::checks::diff::thresholds;
use crate::facts::code::bodies::{self, Shape};
use crate::facts::code::tokens::{Token, plain};
use crate::facts::code::{ItemRef, Role};

pub struct RefactorHints<'a, 'm> {
    matching: &'m Matching<'a>,
    /// The words in the names and strings that the source now holds more often, and in new paths.
    words: Bag,
    /// The words in the names and strings of new functions.
    new_words: Bag,
    /// The types of before that gain a base, an annotation or a mixin.
    reshaped: HashSet<Key<'a>>,
    /// What working functions have stopped using, while they gain other names or operators.
    outgrown: Bag,
}

impl<'a, 'm> RefactorHints<'a, 'm> {
    pub fn new(matching: &'m Matching<'a>) -> Self {
        let source = |item: &ItemRef| !item.is_test_code && !item.is_endpoint();
        let before = matching.changed().map(|pair| pair.before).chain(matching.gone.iter().copied());
        let after = matching.changed().map(|pair| pair.after).chain(matching.fresh.iter().copied());
        let texts = added_texts(before.filter(source), after.filter(source));
        let files = matching.fresh.iter().filter(|item| item.role == Role::File && source(item));
        let names = texts.into_iter().chain(files.map(|file| file.path()));
        let words = names.flat_map(words_of).collect();
        let functions = matching.fresh.iter().filter(|item| item.role == Role::Function && source(item));
        let new_words =
            functions.flat_map(|item| item.body_tokens()).flat_map(|it| words_of(it.text)).collect();
        let is_reshaped = |&Pair { before, after, .. }: &Pair| {
            let is_inherited = |text: &&str| {
                after.header().iter().any(|word| word.is(text))
                    || starts_with_any(
                        text,
                        &["use", "include", "extend", "prepend", "delegate", "def_", "define_"],
                    )
            };
            before.role == Role::Type && added_texts([before], [after]).iter().any(is_inherited)
        };
        let reshaped = matching.changed().filter(is_reshaped).map(|pair| key(pair.before)).collect();
        let outgrown = matching.changed().flat_map(outgrown).collect();
        RefactorHints { matching, words, new_words, reshaped, outgrown }
    }

    /// Whether new code spells out most of the names that it used, alone or inside other names.
    fn is_echoed(&self, item: ItemRef) -> bool {
        let parameters = item.parameters();
        let tokens = item.body_tokens().iter().filter(|it| it.is_word() && !parameters.contains(&it.text));
        let code: Bag = tokens.filter(|it| Term::of(it).is_some()).flat_map(|it| words_of(it.text)).collect();
        code.len() >= thresholds::HINT_TERMS
            && code.share_in(&self.new_words) >= thresholds::HINT_ECHOED_WORDS
    }

    pub fn doubt(&self, item: ItemRef<'a>) -> Option<Excuse<'a>> {
        // A route's verb says nothing about which route it is, and its first steps say little.
        let name = item.name().rsplit('/').find(|step| !step.contains([':', '{', '<'])).unwrap_or_default();
        let (name, code) = (Bag::of_name(name), Bag::of(item.body_tokens()));
        let is_spread = || {
            code.len() >= thresholds::HINT_TERMS
                && code.share_in(&self.matching.source_gained_like(&code)) >= thresholds::HINT_SPREAD_CODE
        };
        let is_outgrown = self.outgrown.has(Term::name(item.name()))
            || self.outgrown.has(Term::literal(item.name().rsplit(' ').next().unwrap_or_default()));
        if !name.is_empty() && name.share_in(&self.words) > thresholds::HINT_NAME_WORDS {
            Some(Excuse::NameReappears)
        } else if is_spread() || self.is_echoed(item) {
            Some(Excuse::CodeReappears)
        } else if item.upwards().any(|outer| self.reshaped.contains(&key(outer))) {
            Some(Excuse::TypeReshaped)
        } else if is_outgrown {
            Some(Excuse::CallersWorkOtherwise)
        } else {
            (item.role == Role::Function && bodies::shape(item) == Shape::Refusal).then_some(Excuse::WasStub)
        }
    }
}

fn words_of(text: &str) -> Vec<Term> {
    Bag::of_name(text).distinct().collect()
}

/// What a caller stops using, if it goes on working in another way.
fn outgrown(Pair { before, after, .. }: Pair) -> Vec<Term> {
    let length = |item: ItemRef| item.body().map_or(0, |body| body.statements().len());
    if !matches!(after.role, Role::Function | Role::Test) || length(after) < length(before) {
        return Vec::new();
    }
    let (old, new) = (Bag::of(before.body_tokens()), Bag::of(after.body_tokens()));
    let is_work = |token: &Token| {
        let statement = after.tree().node_of(token).statement();
        let is_address = after.role == Role::Test && token.is_string() && token.text.starts_with('/');
        Term::of(token).is_some_and(|it| !old.has(it))
            && (is_address || !(token.is_literal() || token.is_string()))
            && !holds_any(
                &plain(token.text),
                &["error", "exception", "skip", "todo", "unimplemented", "panic"],
            )
            && !statement.starts_with(&["raise", "throw"])
            && !bodies::is_idle(statement)
    };
    let goes_on = after.body_tokens().iter().any(is_work) && bodies::shape(after) == Shape::Working;
    old.distinct().filter(|&term| goes_on && !new.has(term)).collect()
}

/// The words and strings, as they are spelled, that `after` holds more often than `before`.
fn added_texts<'a>(
    before: impl IntoIterator<Item = ItemRef<'a>>,
    after: impl IntoIterator<Item = ItemRef<'a>>,
) -> Vec<&'a str> {
    // Code that is put away in a string is no trace of it.
    let is_name = |token: &&Token| token.is_word() || (token.is_string() && !token.text.contains('\n'));
    let texts = |item: ItemRef<'a>| item.own_tokens().filter(is_name).map(|it| it.text);
    let mut surplus: HashMap<_, isize> = HashMap::new();
    after.into_iter().flat_map(texts).for_each(|text| *surplus.entry(text).or_default() += 1);
    before.into_iter().flat_map(texts).for_each(|text| *surplus.entry(text).or_default() -= 1);
    surplus.into_iter().filter(|&(_, count)| count > 0).map(|(text, _)| text).collect()
}
