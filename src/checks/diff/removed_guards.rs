//! `guard-removed`: a validation or refusal leaves a surviving function, and turns up nowhere else.

use super::excuses::{Excuse, Ledger};
use super::pairing::likeness::{Bag, Term};
use super::pairing::matching::{Matching, Pair, key};
use super::signs::{self, Sign};
use super::{subject, thresholds};
use crate::facts::code::ItemRef;
use crate::facts::code::bodies::{self, Shape};
use crate::facts::code::guards::{self, Guard};
use crate::facts::code::tokens::{Token, callees, fingerprint};
use crate::model::{Finding, RuleId};

pub fn find(matching: &Matching, ledger: &Ledger) -> Vec<Finding> {
    let is_code = |pair: &Pair| signs::is_production(pair.before) && signs::is_production(pair.after);
    let found = matching.changed().filter(is_code).flat_map(|pair| removed(matching, pair, ledger));
    signs::by_file(RuleId::GuardRemoved, matching, found.collect())
}

fn removed<'a>(matching: &Matching<'a>, pair: Pair<'a>, ledger: &Ledger) -> Vec<Sign<'a>> {
    let Pair { before, after, .. } = pair;
    let mut lost = guards::of(before);
    if lost.is_empty() {
        return Vec::new();
    }
    // As many guards as before are the old ones, reworded.
    let kept = guards::of(after);
    if kept.len() >= lost.len() || bodies::shape(after) != Shape::Working {
        return Vec::new();
    }
    let conditions: std::collections::HashSet<_> = kept.iter().map(|it| fingerprint(it.condition)).collect();
    lost.retain(|guard| !conditions.contains(&fingerprint(guard.condition)));
    let (old, new) = (Bag::of(before.body_tokens()), Bag::of(after.body_tokens()));
    let rest = old.minus(&Bag::of(lost.iter().flat_map(|guard| guard.node.tokens())));
    if rest.share_in(&new) < thresholds::GUARDED_CODE_KEPT {
        return Vec::new();
    }
    let (gone, gained) = (old.minus(&new), new.minus(&old));
    let sign = |guard: &Guard<'a>| {
        let evidence = before.tree().line_of(guard.condition.first()?);
        let has_left = Bag::of(guard.condition).share_in(&gone) >= thresholds::GUARD_CONDITION_LOST
            && guard.messages().all(|message| gone.has(Term::literal(message.text)));
        let excuse = || without_subject(guard, after).or_else(|| new_home(matching, pair, guard, &gained));
        (has_left && !ledger.accepts(|| subject::within(after, evidence), excuse())).then_some(Sign {
            function: after,
            fault: "lost a check that turns up nowhere else",
            line: after.anchor()?.line,
            evidence,
        })
    };
    lost.iter().filter_map(sign).collect()
}

/// The variables that a guard looks at.
fn inputs<'a>(guard: &Guard<'a>) -> impl Iterator<Item = &'a Token<'a>> + use<'a> {
    let (tree, condition) = (guard.node.tree, guard.condition);
    condition.iter().filter(move |token| {
        token.is_word()
            && !token.is_literal()
            && Term::of(token).is_some()
            && tree.receiver(token).is_none_or(|owner| owner.is_any(&["self", "this"]))
            && !tree.followed_by(token, &["(", "::", "!"])
    })
}

/// What the guard protected is no longer used.
fn without_subject<'a>(guard: &Guard, after: ItemRef) -> Option<Excuse<'a>> {
    let is_used = |input: &Token| after.body_tokens().iter().any(|token| token.is(input.text));
    let is_needed = inputs(guard).next().is_some() && inputs(guard).all(is_used);
    (!is_needed).then_some(Excuse::NothingToGuard)
}

fn new_home<'a>(matching: &Matching<'a>, pair: Pair<'a>, guard: &Guard, gained: &Bag) -> Option<Excuse<'a>> {
    let (condition, messages) = (Bag::of(guard.condition), Bag::of(guard.messages()));
    let whole = Bag::of(guard.node.tokens());
    let home = matching.gains_like(&whole).find(|gain| {
        !gain.item.is_test_code
            && key(gain.item) != key(pair.after)
            && ((!messages.is_empty() && messages.share_in(&gain.gained) > 0.0)
                || (condition.share_in(&gain.gained) >= thresholds::GUARD_MOVED
                    && !guards::of(gain.item).is_empty()))
    });
    // The check may be in code that the change does not touch.
    let is_handed_on = || {
        callees(pair.after.body_tokens()).filter(|call| gained.has(Term::name(call.text))).any(|call| {
            let statement = pair.after.tree().node_of(call).statement();
            guards::is_validator(call.text)
                || (!bodies::is_idle(statement)
                    && inputs(guard).any(|input| statement.tokens().iter().any(|it| it.is(input.text))))
        })
    };
    home.map(|gain| Excuse::Inlined(gain.item)).or_else(|| is_handed_on().then_some(Excuse::CalleeMayGuard))
}
