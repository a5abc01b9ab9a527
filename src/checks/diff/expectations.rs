//! Assertions that keep their form and expect something else: a wider bound, the opposite, another number.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;

use super::pairing::matching::{Matching, Pair, PerItem, key};
use crate::facts::code::assertions::Assertion;
use crate::facts::code::bounds::{self, Bound, Variables};
use crate::facts::code::polarity::without_message;
use crate::facts::code::strength::Strength;
use crate::facts::code::tokens::{Class, Token, Tokens, fingerprint, is_literal};
use crate::facts::code::{ItemRef, Role};

/// Compares the bounds of assertions. Each file's variables are read once.
#[derive(Default)]
pub struct Limits<'a> {
    before: PerItem<'a, Rc<Variables<'a>>>,
    after: PerItem<'a, Rc<Variables<'a>>>,
}

impl<'a> Limits<'a> {
    /// The first of `candidates` that widens a bound of `old`, unless another keeps it.
    pub fn widened<'r>(
        &self,
        pair: Pair<'a>,
        old: &Assertion<'a>,
        candidates: &[&'r Assertion<'a>],
    ) -> Option<&'r Assertion<'a>> {
        let bounds = |known: &PerItem<'a, Rc<Variables<'a>>>, item: ItemRef<'a>, of: &Assertion<'a>| {
            known.of(item.outline.item(0), |file| Rc::new(Variables::of(file.outline))).bounds(item, of)
        };
        bounds(&self.before, pair.before, old).iter().find_map(|was| {
            let rival = |&new: &&'r Assertion<'a>| {
                let now = bounds(&self.after, pair.after, new).into_iter().find(|now| now.is_like(was))?;
                Some((new, now))
            };
            let rivals: Vec<(_, Bound)> = candidates.iter().filter_map(rival).collect();
            rivals
                .first()
                .filter(|_| rivals.iter().all(|(_, now)| now.is_wider_than(was)))
                .map(|(new, _)| *new)
        })
    }
}

/// The unchanged tests that use a number which their file or suite now defines otherwise.
pub fn users_of_changed_constants<'a>(matching: &Matching<'a>) -> Vec<Pair<'a>> {
    let mut changed: HashMap<_, HashSet<&str>> = HashMap::new();
    let holds_tests =
        |pair: &Pair| pair.after.is_test_code && !matches!(pair.after.role, Role::Test | Role::Function);
    for Pair { before, after, .. } in matching.changed().filter(holds_tests) {
        let numeric = |item| bounds::assignments(item).filter(|(_, value)| value.iter().any(is_number));
        let old: HashMap<_, _> = numeric(before).map(|(name, value)| (name, fingerprint(value))).collect();
        for (name, value) in numeric(after) {
            if old.get(name).is_some_and(|&was| was != fingerprint(value)) {
                changed.entry(key(after)).or_default().insert(name);
            }
        }
    }
    let uses_one = |pair: &Pair| {
        let mut names = pair.after.upwards().filter_map(|outer| changed.get(&key(outer)));
        names.any(|names| pair.after.own_tokens().any(|token| names.contains(token.text)))
    };
    let unchanged = matching.pairs.iter().copied().filter(|pair| !changed.is_empty() && !pair.is_changed);
    unchanged.filter(uses_one).collect()
}

fn is_number(token: &Token) -> bool {
    token.class == Class::Number
}

/// Gives each old assertion without an heir the first of `added` that has its sign.
pub fn claim<'r, 'a>(
    old: &[Assertion<'a>],
    heirs: &mut [Option<&'r Assertion<'a>>],
    added: &mut Vec<&'r Assertion<'a>>,
    sign: fn(&Assertion<'a>) -> u64,
) {
    let mut unclaimed: HashMap<u64, Vec<_>> = HashMap::new();
    added.drain(..).rev().for_each(|new| unclaimed.entry(sign(new)).or_default().push(new));
    for (old, heir) in old.iter().zip(heirs).filter(|(_, heir)| heir.is_none()) {
        *heir = unclaimed.get_mut(&sign(old)).and_then(Vec::pop);
    }
    added.extend(unclaimed.into_values().flatten());
    added.sort_by_key(|assertion| assertion.head.index);
}

/// Equal for assertions that differ only in their values, their message, or how they get past null.
pub fn form(assertion: &Assertion) -> u64 {
    let mut hasher = DefaultHasher::new();
    let tokens = without_message(assertion);
    for (at, token) in tokens.iter().enumerate() {
        let is_unwrapping = token.is("!") && tokens.get(at + 1).is_some_and(Token::is_dot);
        if token.is_value() {
            hasher.write_u8(0);
        } else if !token.is_dot() && !token.is_any(&["(", ")", ","]) && !is_unwrapping {
            token.text.hash(&mut hasher);
        }
    }
    hasher.finish()
}

/// Whether two assertions of one form ask the same question, and want different numbers for an answer.
pub fn expects_other_number(old: &Assertion, new: &Assertion) -> bool {
    let (was, now) = (without_message(old), without_message(new));
    let mut differences = was.iter().zip(now).filter(|(a, b)| a.text != b.text);
    let is_answer = |number: &Token| {
        let is_whole =
            |operand: &Tokens| is_literal(operand) && operand.iter().any(|it| it.index == number.index);
        let sign = (number.index - now[0].index).checked_sub(1).map(|at| now[at]);
        new.operands.iter().any(is_whole) || sign.is_some_and(|sign| sign.is_any(&["==", "===", "!="]))
    };
    old.strength == Strength::Exact
        && old.slack.is_none()
        && was.len() == now.len()
        && differences
            .next()
            .is_some_and(|(a, b)| is_number(a) && is_number(b) && a.number() != b.number() && is_answer(b))
        && differences.next().is_none()
}

/// The test apart from its assertions.
pub fn steps(test: ItemRef, assertions: &[Assertion]) -> u64 {
    let tree = test.tree();
    let mut checks = HashSet::new();
    for assertion in assertions.iter().filter(|it| !it.is_incidental) {
        let statement = tree.node_of(assertion.head).statement();
        // A failing `if` goes as a whole.
        let first = assertion
            .tokens
            .first()
            .map(|first| tree.node_of(first))
            .filter(|it| it.contains(assertion.head));
        let whole = first.filter(|first| first.id < statement.id).unwrap_or(statement);
        if checks.insert(whole.span().start) {
            checks.extend(whole.span());
        }
    }
    fingerprint(test.body_tokens().iter().filter(|token| !checks.contains(&token.index)))
}
