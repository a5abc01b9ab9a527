//! `assertion-weakened`: a test that stays checks less than it did.

use std::collections::{HashMap, HashSet};

use super::excuses::removed_source::RemovedSource;
use super::excuses::{Excuse, Ledger};
use super::findings::{report, tier};
use super::loosening::{self, compared};
use super::pairing::likeness::Bag;
use super::pairing::matching::{Matching, Pair, key};
use super::subject;
use super::thresholds;
use super::wording::describe;
use crate::base::words::holds_any;
use crate::facts::code::assertions::{self, Assertion, Helpers};
use crate::facts::code::tokens::{Token, callees, find as find_outside_brackets, has, plain};
use crate::facts::code::{AssertionEffect, ItemRef, Kind, Outline, Role, assertion_words, bodies, skips};
use crate::model::{Finding, RuleId, Tier, Tree, path_kind};

/// Parts of the names of tests that compare two calls of one function.
const STABILITY_WORDS: &[&str] =
    &["stable", "determin", "idempot", "cache", "singleton", "memo", "same", "repeat"];

const RULE: RuleId = RuleId::AssertionWeakened;

pub fn find(matching: &Matching, ledger: &Ledger) -> Vec<Finding> {
    let is_check = |pair: &Pair| {
        pair.before.is_test_code
            && pair.after.is_test_code
            && matches!(pair.before.role, Role::Test | Role::Function)
            && !pair.after.is_damaged()
    };
    let mut suspects: Vec<_> = matching.changed().filter(is_check).collect();
    if suspects.is_empty() {
        return Vec::new();
    }
    let (old_helpers, new_helpers) =
        (helpers_in(&matching.sources.before), helpers_in(&matching.sources.after));
    let mut judge = Judge { matching, ledger, old_helpers, new_helpers, removed: None };
    suspects.retain(|&pair| judge.verdict(pair).is_some());
    if suspects.is_empty() {
        return Vec::new();
    }
    // Only a suspicion is worth searching the project for helpers, and the change for excuses.
    let mut unknown: HashSet<_> = suspects.iter().flat_map(|&pair| newly_called(pair)).collect();
    unknown.retain(|name| !judge.new_helpers.contains_key(*name));
    let found = helpers_elsewhere(matching.change.tree, &unknown);
    judge.old_helpers.extend(found.clone());
    judge.new_helpers.extend(found);
    judge.removed = Some(RemovedSource::new(matching));
    suspects.into_iter().filter_map(|pair| judge.verdict(pair)).collect()
}

fn helpers_in(outlines: &[Outline]) -> Helpers {
    assertions::helpers(
        &outlines.iter().flat_map(Outline::item_refs).filter(|item| item.is_test_code).collect::<Vec<_>>(),
    )
}

fn newly_called(Pair { before, after, .. }: Pair<'_>) -> impl Iterator<Item = &str> {
    let known: HashSet<_> = callees(before.tokens()).map(|name| name.text).collect();
    callees(after.tokens()).map(|name| name.text).filter(move |name| !known.contains(name))
}

/// The helpers of these names in test code that the change does not touch.
fn helpers_elsewhere(tree: &dyn Tree, names: &HashSet<&str>) -> Helpers {
    const MAX_FILES: usize = 30;
    let mut paths =
        if names.is_empty() { Vec::new() } else { tree.mentions(&Vec::from_iter(names.iter().copied())) };
    paths.retain(|path| path_kind::is_test_code(path) || path.contains("test"));
    // Support files first: every test that uses a helper mentions it too.
    paths.sort_by_key(|path| {
        !["help", "support", "util", "common", "conftest", "assert"]
            .iter()
            .any(|it| path.to_lowercase().contains(it))
    });
    let mut found = Helpers::new();
    for path in paths.iter().take(MAX_FILES) {
        let Some(text) = tree.text(path) else { continue };
        let Ok(outline) = Outline::read(path, &text, 1) else { continue };
        let helpers = assertions::helpers(&outline.item_refs().collect::<Vec<_>>());
        found.extend(helpers.into_iter().filter(|(name, _)| names.contains(name.as_str())));
    }
    found
}

struct Judge<'a, 'm> {
    matching: &'m Matching<'a>,
    ledger: &'m Ledger,
    old_helpers: Helpers,
    new_helpers: Helpers,
    /// Absent in the first pass, which accepts no excuse.
    removed: Option<RemovedSource<'a>>,
}

impl<'a> Judge<'a, '_> {
    fn verdict(&self, pair: Pair<'a>) -> Option<Finding> {
        let Pair { before, after, .. } = pair;
        let mut old = assertions::of(before, before.own_tokens(), &self.old_helpers);
        old.retain(Assertion::can_fail);
        old.dedup_by(|next, first| {
            next.head.line == first.head.line + 1 && next.fingerprint() == first.fingerprint()
        });
        if old.is_empty() || (old.iter().all(|it| it.is_incidental) && !before.language().errors_are_values) {
            return None;
        }
        let new = assertions::of(after, after.tokens().iter(), &self.new_helpers);
        if !new.iter().any(Assertion::can_fail) {
            return self.cannot_fail(pair, &old, &new);
        }
        let finding = self
            .checks_less(pair, &old, &new)
            .or_else(|| self.ignores_error(pair, &old, &new))
            .or_else(|| checks_mock(pair, &new));
        finding.map(|finding| finding.tier(Tier::High))
    }

    /// Whether an assertion moved to other test code, or went with what it checked.
    fn is_excused(&self, test: ItemRef, lost: &Assertion) -> bool {
        let Some(removed) = &self.removed else { return false };
        let compared = compared(lost);
        let mut hosts = self
            .matching
            .gains_like(&compared)
            .filter(|gain| gain.item.is_test_code && key(gain.item) != key(test));
        let asserts = |item: ItemRef| {
            item.role == Role::Test || assertion_words::can_fail(item.tree(), item.own_tokens())
        };
        let host = hosts.find(|host| {
            compared.share_in(&host.gained) >= thresholds::MOVED_ASSERTION && asserts(host.item)
        });
        let excuse = host
            .map(|host| Excuse::AssertionMoved(host.item))
            .or_else(|| removed.excuse_for_part(lost.tokens));
        self.ledger.accepts(|| subject::within(test, &subject::spelled(lost.tokens)), excuse)
    }

    fn cannot_fail(
        &self,
        Pair { before, after, .. }: Pair,
        old: &[Assertion],
        new: &[Assertion],
    ) -> Option<Finding> {
        let why = match new.first().map(|first| first.effect) {
            // A skip is reported as such.
            None if skips::of(after).len() > skips::of(before).len() => return None,
            None if old.iter().all(|lost| self.is_excused(after, lost)) => return None,
            None => "it has no assertion left",
            Some(AssertionEffect::Swallowed) => "its failures are swallowed",
            Some(AssertionEffect::Unreachable) => "its assertions are unreachable",
            Some(_) => "its assertions are always true",
        };
        // A helper may have left its checks to its callers.
        let is_helper = after.role == Role::Function;
        // A new call may check in a way that is not known here.
        let is_check = |call: &Token| {
            Some(call.index) != after.anchor().map(|name| name.index)
                && !has(before.tokens(), &[call.text])
                && !bodies::is_idle(after.tree().node_of(call).statement())
        };
        // Two calls may give different results, which is what a test of caching or stability checks.
        let compares_calls = holds_any(&plain(after.name()), STABILITY_WORDS);
        let is_unknown = new.is_empty() && (is_helper || callees(after.tokens()).any(is_check));
        let tier = tier(is_unknown || (compares_calls && new.iter().any(compares_values)));
        let verdict = if tier == Tier::Extreme { "can no longer fail" } else { "seems unable to fail" };
        let message = format!("The {} {verdict}: {why}", describe(after));
        let finding = report(RULE, message, after, new.first().map(|first| first.head));
        Some(finding.about([subject::within(after, why)]).tier(tier))
    }

    fn checks_less(
        &self,
        Pair { before, after, .. }: Pair,
        old: &[Assertion],
        new: &[Assertion],
    ) -> Option<Finding> {
        let mut unclaimed: HashMap<u64, Vec<&Assertion>> = HashMap::new();
        for assertion in new.iter().rev() {
            unclaimed.entry(assertion.fingerprint()).or_default().push(assertion);
        }
        let twins: Vec<_> =
            old.iter().map(|it| unclaimed.get_mut(&it.fingerprint()).and_then(Vec::pop)).collect();
        let mut added: Vec<_> = unclaimed.into_values().flatten().collect();
        added.sort_by_key(|assertion| assertion.head.index);
        let count = |all: &[Assertion]| all.iter().filter(|it| it.can_fail() && !it.is_incidental).count();
        let rewrite = loosening::Rewrite::new(&added, Bag::of(after.tokens()), count(new) < count(old));
        let weakening = |(old, twin): (&Assertion, Option<&Assertion>)| {
            let (how, culprit) = match twin {
                Some(twin) => (loosening::neutered(old, twin)?, Some(twin)),
                None => rewrite.shortfall(old).filter(|_| !self.is_excused(after, old))?,
            };
            // A branch for an old platform or version goes with its assertions.
            let was_in_branch = before
                .tree()
                .node_of(old.head)
                .upwards()
                .any(|outer| outer.kind() == Kind::If && outer.field("alternative").is_some());
            if culprit.is_none() && was_in_branch {
                return None;
            }
            let (item, token) = culprit.map_or((before, old.head), |culprit| (after, culprit.head));
            let finding =
                report(RULE, format!("An assertion in the {} {how}", describe(after)), item, Some(token));
            Some(finding.about([subject::within(after, &subject::spelled(old.tokens))]))
        };
        // The message tells of the first, and the subjects of all.
        let weakened = old.iter().zip(twins).filter(|(old, _)| !old.is_incidental).filter_map(weakening);
        weakened.reduce(|first, next| first.about(next.subjects))
    }

    /// A test that takes the same steps, and looks at fewer of their errors.
    fn ignores_error(
        &self,
        Pair { before, after, .. }: Pair,
        old: &[Assertion],
        new: &[Assertion],
    ) -> Option<Finding> {
        let guards = |all: &[Assertion]| all.iter().filter(|it| it.is_incidental).count();
        let has_same_steps = callees(before.tokens()).count() <= callees(after.tokens()).count() + 1;
        let is_ignored = before.language().errors_are_values
            && guards(new) < guards(old)
            && new.len() < old.len()
            && has_same_steps;
        let message = format!("The {} no longer fails on an error", describe(after));
        (is_ignored && !self.matching.changes_source())
            .then(|| report(RULE, message, after, None).about([subject::within(after, "ignores an error")]))
    }
}

fn compares_values(assertion: &Assertion) -> bool {
    assertion.effect == AssertionEffect::Runs && !compared(assertion).names().is_empty()
}

/// A new mock of the very call whose result the test checks, giving the expected value.
fn checks_mock(Pair { before, after, .. }: Pair, assertions: &[Assertion]) -> Option<Finding> {
    const MOCKING: &[&str] = &[
        "return_value", "mockReturnValue", "mockResolvedValue", "mockImplementation", "thenReturn",
        "and_return", "returns", "setattr",
    ];
    let mock =
        after.tokens().iter().find(|token| token.is_any(MOCKING) && !has(before.tokens(), &[token.text]))?;
    let statement = after.tree().node_of(mock).statement().tokens();
    // Python's `with patch(...):` holds the rest of the test.
    let setup = &statement[..find_outside_brackets(statement, &[":"]).unwrap_or(statement.len())];
    let is_mocked =
        |callee: &Token| setup.iter().any(|name| name.text.rsplit('.').next() == Some(callee.text));
    let given = Bag::of(setup).literals();
    let is_circular = |it: &Assertion| {
        callees(it.tokens).any(is_mocked) && compared(it).distinct().any(|value| given.has(value))
    };
    let message = format!("The {} now checks a mock of what it used to check", describe(after));
    assertions.iter().any(is_circular).then(|| {
        report(RULE, message, after, Some(mock)).about([subject::within(after, after.tree().line_of(mock))])
    })
}
