//! Compares an assertion that a test lost with those that it gained.

use super::pairing::likeness::Bag;
use super::thresholds;
use crate::facts::code::AssertionEffect;
use crate::facts::code::assertions::{Assertion, Helpers};
use crate::facts::code::polarity::{Claim, without_message};
use crate::facts::code::strength::Strength;
use crate::facts::code::tokens::{Token, has, starts_call, top_level};

/// Bounds the work on a test with thousands of rewritten assertions.
pub const MAX_COMPARED: usize = 500;

pub const WIDER: &str = "allows a wider range than it did";
const LOOSER: &str = "is looser than it was";

/// The names and values that an assertion compares.
pub fn compared(assertion: &Assertion) -> Bag {
    Bag::of(assertion.operands.iter().copied().flatten())
}

/// What became of an assertion that still compares the same things.
pub fn neutered(old: &Assertion, new: &Assertion) -> Option<&'static str> {
    match new.effect {
        _ if new.strength == Strength::Vacuous => Some("is now always true"),
        effect if effect <= old.effect => None,
        AssertionEffect::Swallowed => Some("has its failure swallowed"),
        AssertionEffect::Unreachable => Some("is now unreachable"),
        _ => Some("no longer always runs"),
    }
}

/// What became of an assertion that keeps its form, and has other values.
pub fn revalued(old: &Assertion, new: &Assertion) -> Option<&'static str> {
    if new.strength == Strength::Presence && old.strength > new.strength {
        Some(LOOSER)
    } else if is_wider(old, new) {
        Some(WIDER)
    } else {
        neutered(old, new)
    }
}

/// A test after the change.
pub struct Rewrite<'r, 'a> {
    /// Its new assertions, each with what it compares.
    added: Vec<(&'r Assertion<'a>, Bag)>,
    has_new_guard: bool,
    code: Bag,
    has_fewer: bool,
}

impl<'r, 'a> Rewrite<'r, 'a> {
    pub fn new(added: &[&'r Assertion<'a>], code: Bag, has_fewer: bool) -> Self {
        let checks = added.iter().filter(|new| !new.is_incidental).map(|&new| (new, compared(new)));
        Rewrite {
            added: checks.collect(),
            has_new_guard: added.iter().any(|new| new.is_incidental),
            code,
            has_fewer,
        }
    }

    /// How the test falls short of an assertion that it lost, and the new assertion to blame.
    pub fn shortfall(
        &self,
        old: &Assertion,
        old_helpers: &Helpers,
    ) -> Option<(&'static str, Option<&'r Assertion<'a>>)> {
        let takes_over = |new: &Assertion| {
            // A helper that is written to take an assertion has to be as strict as that was.
            let is_known = old_helpers.contains_key(new.head.text);
            let needed = if is_known { old.strength.min(Strength::Partial) } else { old.strength };
            new.is_delegated && new.can_fail() && new.strength >= needed
        };
        if self.added.len() > MAX_COMPARED || self.added.iter().any(|(new, _)| takes_over(new)) {
            return None;
        }
        let was = compared(old);
        let is_data_kept = was.literals().share_in(&self.code) == 1.0;
        let Some((closest, now)) =
            self.added.iter().max_by(|a, b| was.likeness(&a.1).total_cmp(&was.likeness(&b.1)))
        else {
            // Using a value proves that it is there, and `unwrap()` that it is no error.
            let is_implied =
                old.strength == Strength::Presence || (self.has_new_guard && was.share_in(&self.code) == 1.0);
            return (self.has_fewer && !is_implied).then_some(("was removed", None));
        };
        let overlap = was.likeness(now);
        let related = self.added.iter().filter(|(new, bag)| {
            new.can_fail() && was.likeness(bag) >= overlap * thresholds::RELATED_ASSERTION
        });
        let best = related.map(|(new, _)| new.strength).max().unwrap_or(Strength::Vacuous);
        let is_looser = best < old.strength && (!old.is_delegated || best == Strength::Presence);
        let is_trimmed =
            now.share_in(&was) == 1.0 && was.share_in(&self.code) < 1.0 && old.head.text == closest.head.text;
        let how = if best == Strength::Vacuous {
            "is now always true"
        } else if is_looser && !self.is_respelled(old, closest, best) {
            LOOSER
        } else if gains_alternative(old, closest) {
            "accepts one more outcome"
        } else if is_wider(old, closest) {
            WIDER
        } else if is_trimmed && demands(closest) < demands(old) {
            "has lost one of its conditions"
        } else if self.has_fewer
            && !is_data_kept
            && overlap < thresholds::REPLACING_ASSERTION
            && !old.head.is_any(&["fail", "flunk", "XCTFail", "FAIL"])
        {
            return Some(("was removed", None));
        } else {
            neutered(old, closest).filter(|_| overlap >= thresholds::SAME_ASSERTION)?
        };
        Some((how, Some(closest)))
    }

    /// Whether a weaker kind of assertion is given everything that the old one checked.
    fn is_respelled(&self, old: &Assertion, new: &Assertion, strength: Strength) -> bool {
        let (was, now) = (compared(old), compared(new));
        match strength {
            _ if has(new.tokens, &["..", "..="]) && has(new.tokens, &["contains"]) => {
                old.strength == Strength::Partial && was.literals().share_in(&now) == 1.0
            }
            // A predicate or a custom matcher may be as strict as `==`.
            Strength::Truth => {
                was.literals().share_in(&now) == 1.0 && was.share_in(&now) >= thresholds::RESPELLED_ASSERTION
            }
            Strength::Partial => {
                let was_on_field = old.operands.first().is_some_and(|subject| has(subject, &[".", "["]));
                let matches_fields = was_on_field && has(new.tokens, &["toMatchObject", "have_attributes"]);
                let inspects_error = self.added.len() > 1
                    && has(old.tokens, &["raises", "toThrow", "raise_error", "assertRaisesRegex"]);
                (matches_fields || inspects_error) && was.literals().share_in(&self.code) == 1.0
            }
            _ => false,
        }
    }
}

/// Whether `new` asks for part of what `old` did and for nothing else, so that no new behaviour explains it.
pub fn is_implied(old: &Assertion, new: &Assertion) -> bool {
    let (was, now) = (without_message(old), without_message(new));
    let is_known = |value: &Token| {
        was.iter().any(|it| it.text == value.text || (it.is_string() && it.text.contains(value.text)))
            || (!value.is_string() && new.slack.is_some())
            || value.is("0")
    };
    let is_reversed =
        new.strength > Strength::Presence && Claim::of(old).is_denied != Claim::of(new).is_denied;
    // A text or a record may have grown, so that the old value is now a part of it.
    let allows_more = (old.strength, new.strength) == (Strength::Exact, Strength::Partial)
        && new.slack.is_none()
        && was.iter().any(|token| token.is_string() || token.is("{"));
    let (subject, terms) = (Bag::of(was), Bag::of(now));
    now.iter().filter(|token| token.is_value() || token.is_string()).all(is_known)
        && !is_reversed
        && !allows_more
        && !new.is_delegated
        && !Claim::of(new).demands_nothing()
        && subject.distinct().any(|term| terms.has(term))
}

/// An exact value has given way to "there is something".
pub fn only_asks_for_presence(old: &Assertion, new: &Assertion) -> bool {
    (old.strength, new.strength) == (Strength::Exact, Strength::Presence)
        && !new.is_delegated
        && !Claim::of(new).demands_nothing()
        && !is_implied(old, new)
}

/// `a or b` has become `a or b or c`.
pub fn gains_alternative(old: &Assertion, new: &Assertion) -> bool {
    let choices = |it: &Assertion| it.tokens.iter().filter(|token| token.is_any(&["||", "or"])).count();
    // In `if got != a || got != b { fail }`, one more is one more demand.
    choices(new) > choices(old)
        && !new.tokens[0].is("if")
        && Bag::of(without_message(old)).share_in(&Bag::of(new.tokens)) == 1.0
}

fn is_wider(old: &Assertion, new: &Assertion) -> bool {
    match (old.slack, new.slack) {
        (Some(was), Some(now)) => now > was && compared(old).names().share_in(&compared(new)) == 1.0,
        (None, Some(now)) => old.strength == Strength::Exact && now > thresholds::MAX_ROUNDING,
        _ => false,
    }
}

/// How many things an assertion asks for: its chained matchers and joined conditions.
fn demands(assertion: &Assertion) -> usize {
    let tokens = assertion.tokens;
    let is_matcher = |&at: &usize| {
        tokens[at].index >= assertion.head.index
            && starts_call(&tokens[at..])
            && !tokens[at].is_any(&["end", "then", "catch", "as", "describedAs"])
    };
    top_level(tokens).filter(is_matcher).count()
        + tokens.iter().filter(|token| token.is_any(&["&&", "||", "and"])).count()
}
