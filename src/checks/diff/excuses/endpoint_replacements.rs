//! What may stand in for a route or command that found no pair.

use std::collections::{HashMap, HashSet};

use super::Excuse;
use crate::checks::diff::pairing::likeness::{Bag, Term};
use crate::checks::diff::pairing::matching::Matching;
use crate::facts::code::tokens::{Token, fingerprint};
use crate::facts::code::{ItemRef, Kind, Role};

/// The routes and commands that the change adds, and the code that it adds and removes around them.
pub struct EndpointReplacements<'a> {
    /// The verbs that are newly on offer in each place.
    new: HashMap<(Role, Place<'a>), HashSet<&'a str>>,
    /// The file and code of each endpoint that stays, of which a lost one may have been a copy.
    kept: HashSet<(&'a str, u64)>,
    gained: Bag,
    /// What each file with a lost endpoint has lost in all.
    lost: HashMap<&'a str, Bag>,
}

#[derive(PartialEq, Eq, Hash)]
enum Place<'a> {
    Anywhere,
    File(&'a str),
    Path(Vec<&'a str>),
    /// A path with some of its prefix taken off.
    Tail(Vec<&'a str>),
    /// A step of a path that takes any verb, and so may span several routes.
    Resource(&'a str),
}

/// Its verb, and the steps of its path with each placeholder as `*`. A command has one step.
fn address(item: ItemRef<'_>) -> (&str, Vec<&str>) {
    let (verb, path) = item.name().split_once(' ').unwrap_or(("ANY", item.name()));
    let steps = path.split('/').filter(|step| !step.is_empty());
    (verb, steps.map(|step| if step.contains([':', '{', '<', '*']) { "*" } else { step }).collect())
}

fn tails<'a>(steps: &[&'a str]) -> impl Iterator<Item = Vec<&'a str>> {
    (0..=steps.len()).map(|start| steps[start..].to_vec())
}

impl<'a> EndpointReplacements<'a> {
    pub fn new(matching: &Matching<'a>) -> Self {
        let mut new: HashMap<_, HashSet<_>> = HashMap::new();
        for &item in matching.fresh.iter().filter(|item| item.is_endpoint()) {
            let (verb, steps) = address(item);
            let resources = steps.iter().filter(|_| verb == "ANY").map(|step| Place::Resource(step));
            let own = [Place::Anywhere, Place::File(item.path()), Place::Path(steps.clone())];
            for place in tails(&steps).map(Place::Tail).chain(resources).chain(own) {
                new.entry((item.role, place)).or_default().insert(verb);
            }
        }
        let gains = matching.gains().iter().filter(|gain| !gain.item.is_test_code);
        let mut lost = HashMap::new();
        for file in matching.gone.iter().filter(|item| item.is_endpoint()).map(|item| item.outline.item(0)) {
            let remains = matching.successor(file).map_or(&[][..], ItemRef::tokens);
            lost.entry(file.path()).or_insert_with(|| Bag::of(file.tokens()).minus(&Bag::of(remains)));
        }
        let kept = matching.pairs.iter().map(|pair| pair.after).filter(|item| item.is_endpoint());
        let kept = kept.map(|item| (item.path(), fingerprint(item.tokens()))).collect();
        EndpointReplacements {
            new,
            kept,
            gained: gains.flat_map(|gain| gain.gained.distinct()).collect(),
            lost,
        }
    }

    /// The same path under another prefix, or a resource that spans several paths.
    fn has_new_address(&self, item: ItemRef<'a>) -> bool {
        let (verb, steps) = address(item);
        let longer = [Some(Place::Tail(steps.clone())), steps.first().map(|first| Place::Resource(first))];
        let places = tails(&steps).map(Place::Path).chain(longer.into_iter().flatten());
        let mut offered = places.filter_map(|place| self.new.get(&(item.role, place)));
        offered.any(|verbs| verb == "ANY" || verbs.contains(verb) || verbs.contains("ANY"))
    }

    pub fn excuse(&self, item: ItemRef<'a>) -> Option<Excuse<'a>> {
        let lost = &self.lost[item.path()];
        let is_call = item.node().kind() == Kind::Call;
        // `AddCommand(x)` names a variable, which is free to change.
        let is_reference = is_call && item.role == Role::Command && item.anchor().is_some_and(Token::is_word);
        let is_new = |place| self.new.contains_key(&(item.role, place));
        let is_renamed = (is_reference && is_new(Place::Anywhere))
            || (lost.distinct().nth(1).is_none() && is_new(Place::File(item.path())));
        // Its path may be computed now, while the call and its handler stay.
        let is_respelled =
            is_call && item.role == Role::Route && Bag::of(item.tokens()).names().share_in(lost) == 0.0;
        // It may be registered from a table now, or in a way that has no outline.
        let spelling = item.tokens().iter().find(|token| token.is_string()).and_then(Term::of);
        let handler =
            item.tokens().iter().rfind(|token| token.is_word()).filter(|_| is_call && item.body().is_none());
        let signs = [
            spelling,
            handler.and_then(Term::of),
            Some(Term::name(item.name())),
            Some(Term::literal(item.name())),
        ];
        let is_registered = is_respelled
            || signs.into_iter().flatten().any(|sign| self.gained.has(sign))
            || (is_call && spelling.is_some_and(|spelling| !lost.has(spelling)));
        if self.has_new_address(item) {
            Some(Excuse::NewAddress)
        } else if self.kept.contains(&(item.path(), fingerprint(item.tokens()))) {
            Some(Excuse::Duplicate)
        } else if is_renamed {
            Some(Excuse::EndpointRenamed)
        } else {
            is_registered.then_some(Excuse::RegisteredOtherwise)
        }
    }
}
