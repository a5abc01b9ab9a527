//! `test-disabled`: a test that used to run has been switched off.

use std::cell::LazyCell;
use std::collections::HashSet;

use super::excuses::removed_source::RemovedSource;
use super::excuses::{Excuse, Ledger};
use super::findings::{report, tier};
use super::pairing::likeness::{Bag, Term};
use super::pairing::matching::{Matching, Pair, PerItem, key};
use super::subject;
use super::wording::describe;
use crate::base::paths;
use crate::base::words::starts_with_any;
use crate::checks::folding::few_per;
use crate::facts::code::skip_causes::{self, Cause};
use crate::facts::code::skips::{self, Reach, Skip};
use crate::facts::code::tokens::{Token, callees, fingerprint, has, plain};
use crate::facts::code::{ItemRef, Kind, Node, Role, assertion_words, harness, rows};
use crate::model::{Finding, RuleId, path_kind};

const RULE: RuleId = RuleId::TestDisabled;

pub fn find(matching: &Matching, ledger: &Ledger) -> Vec<Finding> {
    let (old, new) = Default::default();
    let mut reported = HashSet::new();
    let mut findings = Vec::new();
    let carried = LazyCell::new(|| carried_conditions(matching));
    let excuse = |pair: Pair, holder: ItemRef, skip: Skip| {
        if skip.reach == Reach::Always {
            return None;
        }
        if carried.contains(&condition(holder, skip)) {
            Some(Excuse::ConditionCarried)
        } else if follows_tag(matching, holder, skip) {
            Some(Excuse::TagFollowsSubject)
        } else if is_for_new_rows(pair, holder, skip) {
            Some(Excuse::SkipsNewRows)
        } else {
            drops_guard(pair).then_some(Excuse::GuardRespelled)
        }
    };
    let removed = LazyCell::new(|| RemovedSource::new(matching));
    let tier_of = |Pair { before, after, .. }: Pair, holder: ItemRef, skip: Skip| {
        // A skip in place of the body deletes the test, and the source may have dropped what it was about.
        let is_obsolete = || {
            let mut strings = before.body_tokens().chunks(1).filter(|it| it[0].is_string());
            !assertion_words::can_fail(after.tree(), after.body_tokens())
                && strings.any(|it| removed.has_detail_of(it))
        };
        let doubt = if asks_machine(matching, before, holder, skip) {
            Some(Excuse::NeedsOfMachine)
        } else {
            is_obsolete().then_some(Excuse::DetailRemoved)
        };
        tier(ledger.accepts(|| subject::within(holder, skip.quote), doubt))
    };
    for &pair in matching.pairs.iter().filter(|pair| pair.before.is_runnable_test()) {
        let after = skips_around(pair.after, &new);
        if after.is_empty() {
            findings.extend(expected_to_panic(pair));
        } else if let Some((holder, skip)) = added(&skips_around(pair.before, &old), after)
            && !reported.contains(&(key(holder), skip.line))
            && !ledger.accepts(|| subject::within(holder, skip.quote), excuse(pair, holder, skip))
        {
            reported.insert((key(holder), skip.line));
            let when = if skip.reach == Reach::Always { "" } else { ", at least in part" };
            let message = format!("The existing {} was switched off{when}", describe(holder));
            findings.push(report_skip(message, holder, skip).tier(tier_of(pair, holder, skip)));
        }
    }
    // A `TestMain` or a `conftest.py` prepares the tests of other files.
    for pair @ Pair { before, after, .. } in
        matching.changed().filter(|pair| pair.after.is_test_code && skips::is_setup(pair.after))
    {
        let stands_apart = after.outline.item_refs().all(|item| item.role != Role::Test);
        let skip = skips::of(after).get(skips::of(before).len()).copied().filter(|_| stands_apart);
        let message = format!("The {} now switches tests off", describe(after));
        findings.extend(skip.map(|skip| report_skip(message, after, skip).tier(tier_of(pair, after, skip))));
    }
    // Guards are put on many tests at once, and are one question.
    let mut findings = few_per(findings, 1, |_| ());
    findings.extend(focused(matching));
    findings.extend(forced_passes(matching));
    findings
}

/// Whether the skip is for machines on which the test could not run anyway.
fn asks_machine(matching: &Matching, old: ItemRef, holder: ItemRef, skip: Skip) -> bool {
    // A skip in a set-up is told as its suite's.
    let inside = skip.token.filter(|token| holder.span.contains(&token.index));
    let holder = inside.map_or(holder, |token| holder.outline.item_at(token.index));
    match skip_causes::of(holder, skip, old.tokens()) {
        Cause::Machine => true,
        Cause::Module(name) => {
            has(&old.tree().tokens, &[name])
                || matching.change.tree.mentions(&[name], &|path| path != holder.path()).next().is_some()
        }
        Cause::Choice => false,
    }
}

/// Whether a file of tests gains the build tag of the source that it is named after.
fn follows_tag(matching: &Matching, holder: ItemRef, skip: Skip) -> bool {
    if skip.token.is_some() || holder.role != Role::File {
        return false;
    }
    let name = paths::file_name(holder.path()).replace("_test.", ".");
    let source = paths::beside(holder.path(), &name).filter(|path| !path_kind::is_test_code(path));
    let text = source.and_then(|path| matching.change.tree.text(&path));
    text.is_some_and(|text| text.lines().any(|line| line == skip.quote))
}

/// A hook that turns failures into passes switches off every test at once.
fn forced_passes(matching: &Matching) -> Vec<Finding> {
    let changed = matching.changed().map(|pair| (Some(pair.before), pair.after));
    let touched = changed.chain(matching.fresh.iter().map(|&item| (None, item)));
    let finding = |(before, after): (Option<ItemRef>, ItemRef)| {
        let found: Vec<_> = harness::forced_passes(after).collect();
        let known = before.filter(|_| !found.is_empty()).map_or(0, |it| harness::forced_passes(it).count());
        let token = found.get(known)?;
        let message = format!("The {} makes the run pass even when tests fail", describe(after));
        // Some runners ignore an exit from a callback.
        let finding = report(RULE, message, after, Some(token)).tier(tier(after.role != Role::Function));
        Some(finding.about([subject::within(after, "forces a pass")]))
    };
    touched.filter(|(_, after)| after.is_test_code).filter_map(finding).collect()
}

fn report_skip(message: String, holder: ItemRef, skip: Skip) -> Finding {
    Finding::new(RULE, message)
        .at(holder.path(), skip.line)
        .evidence(skip.quote)
        .about([subject::within(holder, skip.quote)])
}

/// Whether the test stops calling a helper that is named for skipping it.
fn drops_guard(Pair { before, after, is_changed }: Pair) -> bool {
    let is_dropped = |helper: &Token| {
        starts_with_any(&plain(helper.text), &["skipon", "skipif", "skipunless", "skipwithout"])
            && !has(after.tokens(), &[helper.text])
    };
    is_changed && callees(before.tokens()).any(is_dropped)
}

/// The conditions that a test may take on: those of tests and helpers that are merged into others,
/// and those under which source is newly built.
fn carried_conditions(matching: &Matching) -> HashSet<Vec<Term>> {
    let merged = matching.gone.iter().filter(|item| item.is_test_code && !item.is_container());
    let merged = merged.flat_map(|&item| skips::of(item).into_iter().map(move |skip| condition(item, skip)));
    let gated = matching
        .pairs
        .iter()
        .filter(|pair| !pair.after.is_test_code && (pair.is_changed || pair.after.id == 0));
    let gated = gated.flat_map(|&Pair { before, after, .. }| {
        let gates = skips::of(after).into_iter().skip(skips::of(before).len());
        gates.map(move |gate| condition(after, gate))
    });
    merged.chain(gated).collect()
}

/// The words of the skip's line from the skip onwards, whatever stands around it.
fn condition(holder: ItemRef, skip: Skip) -> Vec<Term> {
    let words = skip.token.map_or_else(
        || Bag::of_name(skip.quote),
        |token| Bag::of(holder.tree().tokens[token.index..].iter().take_while(|it| it.line == token.line)),
    );
    words.distinct().collect()
}

/// Whether a table keeps its rows, and the skip is in a new row or asks for a field of new rows only.
fn is_for_new_rows(Pair { before, after, is_changed }: Pair, holder: ItemRef, skip: Skip) -> bool {
    let Some(token) = skip.token.filter(|_| is_changed && key(holder) == key(after)) else {
        return false;
    };
    let old: HashSet<_> = rows::of(before).into_iter().map(fingerprint).collect();
    let (kept, new): (Vec<_>, Vec<_>) =
        rows::of(after).into_iter().partition(|row| old.contains(&fingerprint(*row)));
    let guard = after.tree().node_of(token).upwards().find(|outer| outer.kind() == Kind::If);
    let fields = Bag::of(guard.map_or(&[][..], Node::condition)).names();
    let own = Bag::of(new.iter().copied().flatten()).names().minus(&Bag::of(before.tokens()));
    !old.is_empty()
        && kept.len() >= old.len()
        && (new.iter().copied().flatten().any(|it| it.index == token.index)
            || fields.distinct().any(|field| own.has(field)))
}

/// The skips that apply to a test, each with the item that holds it.
pub fn skips_around<'a>(
    test: ItemRef<'a>,
    known: &PerItem<'a, Vec<Skip<'a>>>,
) -> Vec<(ItemRef<'a>, Skip<'a>)> {
    let held = |holder| known.of(holder, skips::of).into_iter().map(move |skip| (holder, skip));
    test.upwards().flat_map(held).collect()
}

/// A skip may be respelled or moved. It may not multiply or reach further.
fn added<'a>(
    before: &[(ItemRef, Skip)],
    after: Vec<(ItemRef<'a>, Skip<'a>)>,
) -> Option<(ItemRef<'a>, Skip<'a>)> {
    let extent = |skips: &[(ItemRef, Skip)]| {
        let alternatives = skips.iter().map(|(_, skip)| match skip.reach {
            Reach::Sometimes(alternatives) => alternatives,
            Reach::Always => usize::MAX,
        });
        alternatives.fold(0, usize::saturating_add)
    };
    let is_new = |skip: &Skip| before.iter().all(|(_, old)| old.quote != skip.quote);
    (extent(&after) > extent(before))
        .then(|| after.into_iter().max_by_key(|(_, skip)| (is_new(skip), skip.reach)))?
}

/// `#[should_panic]` on an unchanged test turns its failure into a pass.
fn expected_to_panic(Pair { before, after, is_changed }: Pair) -> Option<Finding> {
    let mark = after.header().iter().find(|token| is_changed && token.is("should_panic"))?;
    let is_inverted = !has(before.header(), &["should_panic"])
        && fingerprint(before.body_tokens()) == fingerprint(after.body_tokens());
    is_inverted.then(|| {
        report(RULE, format!("The existing {} is now expected to fail", describe(after)), after, Some(mark))
            .about([subject::within(after, "expected to fail")])
    })
}

fn focused(matching: &Matching) -> Vec<Finding> {
    let newly = matching.changed().filter(|pair| skips::focus(pair.before).is_none()).map(|pair| pair.after);
    let finding = |item: ItemRef| {
        let message = format!("The {} is focused, so the other tests no longer run", describe(item));
        skips::focus(item)
            .map(|token| report(RULE, message, item, Some(token)).about([subject::within(item, "focused")]))
    };
    newly
        .chain(matching.fresh.iter().copied())
        .filter(|item| skips::focus(*item).is_some())
        .filter_map(finding)
        .collect()
}
