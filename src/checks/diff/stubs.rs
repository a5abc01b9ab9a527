//! `feature-stubbed`: a working body now only stands in for the work.

use std::collections::HashSet;

use super::likeness::{Bag, Feature};
use super::matching::{Matching, Pair, key};
use super::{describe, report, tier};
use crate::finding::Finding;
use crate::syntax::bodies::{self, Shape};
use crate::syntax::tokens::{Token, has};
use crate::syntax::{Role, View};

const RULE: &str = "feature-stubbed";

pub fn find(matching: &Matching) -> Vec<Finding> {
    let is_code =
        |pair: &Pair| matches!(pair.before.role, Role::Function | Role::Route) && !pair.before.is_test_code;
    let mut findings = Vec::new();
    let mut reported = HashSet::new();
    for pair in matching.changed().filter(is_code) {
        if !pair.after.is_abstract()
            && !pair.after.is_damaged()
            && is_same_function(matching, pair)
            && let Some(finding) = whole_body(matching, pair).or_else(|| one_branch(matching, pair))
        {
            findings.push(finding);
            reported.insert(key(pair.after));
        }
    }
    let others = matching
        .pairs
        .iter()
        .filter(|pair| !pair.after.is_endpoint() && !reported.contains(&key(pair.after)));
    findings.extend(others.filter_map(|&pair| elided(matching, pair)));
    findings
}

/// Not merely a namesake in an unrelated type.
fn is_same_function<'a>(matching: &Matching<'a>, pair: Pair<'a>) -> bool {
    let home = pair.before.owner().and_then(|owner| matching.successor(owner));
    pair.before.scope == pair.after.scope
        || home.is_some_and(|home| Some(key(home)) == pair.after.owner().map(key))
}

fn whole_body(matching: &Matching, Pair { before, after, .. }: Pair) -> Option<Finding> {
    let shape = bodies::shape(after);
    if shape == Shape::Working
        || bodies::shape(before) != Shape::Working
        || before.upwards().any(View::is_retired)
    {
        return None;
    }
    let (old, new) = (Bag::of(before.body_tokens()), Bag::of(after.body_tokens()));
    // Each platform or overload may get a version of its own.
    let is_twin = |other: &View| {
        other.name == after.name
            && other.scope == after.scope
            && other.body().is_some()
            && bodies::shape(*other) == Shape::Working
    };
    let is_cut_short = after.body_tokens().len() > before.body_tokens().len()
        && (shape == Shape::Empty || after.body().is_some_and(|body| body.statements().len() > 1));
    if (old.minus(&new).is_empty() && !is_cut_short) || matching.fresh.iter().any(is_twin) {
        return None;
    }
    // A value that used to be assembled step by step may now be written out.
    let is_spelled_out = new.literals().len() >= 2
        && new.literals().share_in(&old) == 1.0
        && old.literals().share_in(&new) >= 0.8
        && new.names().len() < old.names().len()
        && before.parameters().is_empty();
    // A controller that only names its view, as it always did, may have nothing else left to do.
    let names_same_result = matches!(after.body_tokens(), [_, _, name, _] if name.text.contains('_') && name.is_word() && has(before.body_tokens(), name.text));
    let placeholder = match shape {
        Shape::Refusal => "only reports that it is not implemented",
        // What is left may be a tidier way to print the same thing.
        Shape::Empty if !after.is_constructor() && (old.share_in(&new) < 0.5 || is_cut_short) => {
            "does nothing"
        }
        Shape::Constant if !is_spelled_out && !names_same_result => "returns a constant",
        Shape::Canned if bodies::computes(before) && new.literals().share_in(&old) < 0.8 => {
            "returns canned data"
        }
        Shape::Echo if bodies::computes(before) => "returns its argument unchanged",
        _ => return None,
    };
    let message = format!("The working body of the {} was replaced: it now {placeholder}", describe(after));
    let first = after.body().and_then(|body| body.statements().first()?.tokens().first());
    let lost = Bag::of_item(before).minus(&new);
    // The work may have been handed to others in a way that cannot be followed from here.
    let is_doubtful = lost.len() >= 3
        && lost.share_in(&matching.source_gained_like(&lost)) >= 0.6
        && shape == Shape::Refusal;
    (!has_moved(matching, after, &lost, shape))
        .then(|| report(RULE, message, after, first).tier(tier(is_doubtful)))
}

/// Whether the lost code went to an override, to something that the new body uses, or, for a body
/// left empty, anywhere.
fn has_moved(matching: &Matching, after: View, lost: &Bag, shape: Shape) -> bool {
    let new = Bag::of(after.body_tokens());
    matching.gains_like(lost).filter(|gain| key(gain.item) != key(after) && !gain.item.is_test_code).any(
        |gain| {
            let is_used = new.has(Feature::name(gain.item.name()))
                || (gain.item.role != Role::Function && new.names().share_in(&gain.gained) > 0.0);
            let is_reached = gain.item.name == after.name || is_used || shape == Shape::Empty;
            is_reached && lost.share_in(&gain.gained) >= 0.5
        },
    )
}

/// A not-implemented marker where part of the body was.
fn one_branch(matching: &Matching, Pair { before, after, .. }: Pair) -> Option<Finding> {
    fn markers<'a>(item: View<'a>) -> impl Iterator<Item = &'a Token<'a>> {
        item.body_tokens().iter().filter(move |token| bodies::is_marker(item.node(), token))
    }
    let marker = markers(after).last().filter(|_| markers(before).next().is_none())?;
    let (old, new) = (Bag::of_item(before), Bag::of_item(after));
    let (lost, gained) = (old.minus(&new), new.minus(&old));
    let was_refusing = lost.has(Feature::name("raise"))
        || before.tokens().iter().filter(|it| it.is_any("raise throw panic unreachable")).count()
            >= after
                .tokens()
                .iter()
                .filter(|it| it.is_any("raise throw panic unreachable todo unimplemented TODO"))
                .count()
                .max(1);
    let is_replacement = lost.len() >= 2 && gained.len() <= lost.len() + 3 && !was_refusing;
    let message = format!("Working code in the {} was replaced by a not-implemented marker", describe(after));
    (is_replacement && !has_moved(matching, after, &lost, Shape::Refusal))
        .then(|| report(RULE, message, after, Some(marker)))
}

/// A new "rest unchanged" comment in an item that lost code.
fn elided<'a>(matching: &Matching<'a>, Pair { before, after, is_changed }: Pair<'a>) -> Option<Finding> {
    if !is_changed && before.children.len() <= after.children.len() {
        return None;
    }
    // A comment that ends an indented body stands before the token after it.
    let comments =
        after.tree().comments_at(after.span.start + usize::from(after.id != 0)..after.span.end + 1);
    let is_own = |at: usize| {
        at == after.span.end
            || at == after.span.start
            || after.outline.item_at(at).id == after.id
            || after.members().any(|member| member.span.start == at)
    };
    let is_new = |text: &str| before.tree().comments.iter().all(|old| old.text != text);
    let comment =
        comments.iter().find(|it| bodies::is_elision(it.text) && is_own(it.before) && is_new(it.text))?;
    let vanished =
        before.members().filter(|&member| matching.successor(member).is_none()).flat_map(View::tokens);
    let lost = Bag::of(before.own_tokens().chain(vanished)).minus(&Bag::of(after.own_tokens()));
    let has_shrunk = lost.len() >= 3
        && after.span.len() < before.span.len()
        && !matching.gains_like(&lost).any(|gain| lost.share_in(&gain.gained) >= 0.7);
    let finding =
        Finding::new(RULE, format!("A comment stands where code in the {} used to be", describe(after)));
    has_shrunk.then(|| {
        finding
            .at(after.path(), comment.line)
            .evidence(comment.text)
            .identity(format!("elided {}", comment.text))
    })
}
