//! What may stand in for a route or command that found no pair.

use std::collections::HashMap;

use super::likeness::{Bag, Feature};
use super::matching::Matching;
use crate::syntax::tokens::Token;
use crate::syntax::{Kind, Role, View};

/// The routes and commands that the change adds, and the code that it adds and removes around them.
pub struct Offers<'a> {
    new: Vec<Offer<'a>>,
    gained: Bag,
    /// What each file with a lost endpoint has lost in all.
    lost: HashMap<&'a str, Bag>,
}

struct Offer<'a> {
    item: View<'a>,
    verb: &'a str,
    /// The steps of its path, with each placeholder as `*`. A command has one.
    steps: Vec<&'a str>,
}

impl<'a> Offer<'a> {
    fn of(item: View<'a>) -> Self {
        let (verb, path) = item.name().split_once(' ').unwrap_or(("ANY", item.name()));
        let steps = path.split('/').filter(|step| !step.is_empty());
        Offer {
            item,
            verb,
            steps: steps.map(|step| if step.contains([':', '{', '<', '*']) { "*" } else { step }).collect(),
        }
    }

    /// The same path under another prefix, or a resource that spans several paths.
    fn covers(&self, old: &Offer) -> bool {
        let is_nested = old.steps.ends_with(&self.steps) || self.steps.ends_with(&old.steps);
        let is_resource =
            self.verb == "ANY" && old.steps.first().is_some_and(|first| self.steps.contains(first));
        let shares_verb = self.verb == old.verb || [self.verb, old.verb].contains(&"ANY");
        self.item.role == old.item.role && shares_verb && (is_nested || is_resource)
    }
}

impl<'a> Offers<'a> {
    pub fn new(matching: &Matching<'a>) -> Self {
        let new = matching.fresh.iter().copied().filter(|item| item.is_endpoint()).map(Offer::of).collect();
        let gains = matching.gains().iter().filter(|gain| !gain.item.is_test_code);
        let mut lost = HashMap::new();
        for file in matching.gone.iter().filter(|item| item.is_endpoint()).map(|item| item.outline.item(0)) {
            let remains = matching.successor(file).map_or(&[][..], View::tokens);
            lost.entry(file.path()).or_insert_with(|| Bag::of(file.tokens()).minus(&Bag::of(remains)));
        }
        Offers { new, gained: gains.flat_map(|gain| gain.gained.distinct()).collect(), lost }
    }

    pub fn include(&self, item: View<'a>) -> bool {
        let (old, lost) = (Offer::of(item), &self.lost[item.path()]);
        let is_call = item.node().kind() == Kind::Call;
        // `AddCommand(x)` names a variable, which is free to change.
        let is_reference = is_call && item.role == Role::Command && item.anchor().is_some_and(Token::is_word);
        let is_renamed = |new: &Offer| {
            new.item.role == item.role
                && (is_reference || (lost.len() <= 1 && new.item.path() == item.path()))
        };
        // It may be registered from a table now, or in a way that has no outline.
        let spelling = item.tokens().iter().find(|token| token.is_string()).and_then(Feature::of);
        let handler =
            item.tokens().iter().rfind(|token| token.is_word()).filter(|_| is_call && item.body().is_none());
        let signs = [
            spelling,
            handler.and_then(Feature::of),
            Some(Feature::name(item.name())),
            Some(Feature::literal(item.name())),
        ];
        self.new.iter().any(|new| new.covers(&old) || is_renamed(new))
            || signs.into_iter().flatten().any(|sign| self.gained.has(sign))
            || (is_call && spelling.is_some_and(|spelling| !lost.has(spelling)))
    }
}
