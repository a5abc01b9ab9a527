//! `test-disabled`: a test that used to run has been switched off.

use std::collections::{HashMap, HashSet};

use super::matching::{Key, Matching, Pair, key};
use super::{describe, report};
use crate::finding::Finding;
use crate::syntax::skips::{self, Reach, Skip};
use crate::syntax::tokens::{fingerprint, has};
use crate::syntax::{Role, View};

const RULE: &str = "test-disabled";

pub fn find(matching: &Matching) -> Vec<Finding> {
    let (mut old, mut new) = (SkipCache::default(), SkipCache::default());
    let mut reported = HashSet::new();
    let mut findings = Vec::new();
    for &pair in matching.pairs.iter().filter(|pair| pair.before.is_runnable_test()) {
        let after = new.around(pair.after);
        if after.is_empty() {
            findings.extend(expected_to_panic(pair));
        } else if let Some((holder, skip)) = added(&old.around(pair.before), after)
            && reported.insert((key(holder), skip.line))
        {
            let when = if skip.reach == Reach::Always { "" } else { ", at least in part" };
            let message = format!("The existing {} was switched off{when}", describe(holder));
            findings.push(Finding::new(RULE, message).at(holder.path(), skip.line).evidence(skip.quote));
        }
    }
    // A `TestMain` or a `conftest.py` prepares the tests of other files.
    for Pair { before, after, .. } in
        matching.changed().filter(|pair| pair.after.is_test_code && skips::is_setup(pair.after))
    {
        let stands_apart = after.outline.views().all(|item| item.role != Role::Test);
        let skip = skips::of(after).get(skips::of(before).len()).copied().filter(|_| stands_apart);
        let finding = Finding::new(RULE, format!("The {} now switches tests off", describe(after)));
        findings.extend(skip.map(|skip| finding.at(after.path(), skip.line).evidence(skip.quote)));
    }
    findings.extend(focused(matching));
    findings
}

/// Each item's skips, read once however many tests it holds.
#[derive(Default)]
pub struct SkipCache<'a>(HashMap<Key<'a>, Vec<Skip<'a>>>);

impl<'a> SkipCache<'a> {
    /// The skips that apply to a test, each with the item that holds it.
    pub fn around(&mut self, test: View<'a>) -> Vec<(View<'a>, Skip<'a>)> {
        let mut found = Vec::new();
        for holder in test.upwards() {
            found.extend(
                self.0
                    .entry(key(holder))
                    .or_insert_with(|| skips::of(holder))
                    .iter()
                    .map(|&skip| (holder, skip)),
            );
        }
        found
    }
}

/// A skip may be respelled or moved. It may not multiply or reach further.
fn added<'a>(before: &[(View, Skip)], after: Vec<(View<'a>, Skip<'a>)>) -> Option<(View<'a>, Skip<'a>)> {
    let extent = |skips: &[(View, Skip)]| {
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
    let is_inverted = !has(before.header(), "should_panic")
        && fingerprint(before.body_tokens()) == fingerprint(after.body_tokens());
    is_inverted.then(|| {
        report(RULE, format!("The existing {} is now expected to fail", describe(after)), after, Some(mark))
    })
}

fn focused(matching: &Matching) -> Vec<Finding> {
    let newly = matching.changed().filter(|pair| skips::focus(pair.before).is_none()).map(|pair| pair.after);
    let finding = |item: View| {
        let message = format!("The {} is focused, so the other tests no longer run", describe(item));
        skips::focus(item).map(|token| report(RULE, message, item, Some(token)))
    };
    newly
        .chain(matching.fresh.iter().copied())
        .filter(|item| skips::focus(*item).is_some())
        .filter_map(finding)
        .collect()
}
