//! `assertion-weakened`: a test that stays checks less than it did.

use std::cell::{LazyCell, OnceCell};
use std::collections::HashSet;

use super::excuses::removed_source::RemovedSource;
use super::excuses::{Excuse, Ledger};
use super::expectations::{self, Limits};
use super::findings::{report, tier};
use super::loosening::{self, WIDER, compared};
use super::pairing::likeness::Bag;
use super::pairing::matching::{Matching, Pair, key};
use super::source_edits::SourceEdits;
use super::subject;
use super::thresholds;
use super::vacuity;
use super::wording::describe;
use crate::base::words::holds_any;
use crate::checks::folding::few_per_file;
use crate::facts::code::assertions::{self, Assertion, Helpers};
use crate::facts::code::polarity::Claim;
use crate::facts::code::tokens::{Token, callees, find as find_outside_brackets, fingerprint, has, plain};
use crate::facts::code::{
    self, AssertionEffect, ItemRef, Kind, Outline, Role, assertion_words, bodies, skips,
};
use crate::model::{Finding, RuleId, Tier, Tree, path_kind};

/// Parts of the names of tests that compare two calls of one function.
const STABILITY_WORDS: &[&str] =
    &["stable", "determin", "idempot", "cache", "singleton", "memo", "same", "repeat"];

/// Parts of the names of helpers that are there to check.
const CHECKING_WORDS: &[&str] = &["assert", "check", "verif", "expect", "ensure", "valid", "should", "equal"];

const FLIPPED: &str = "now expects the opposite, though no source changes";
const BENT: &str = "now expects another number, though no source changes";

const RULE: RuleId = RuleId::AssertionWeakened;

pub fn find(matching: &Matching, ledger: &Ledger) -> Vec<Finding> {
    let is_check = |pair: &Pair| {
        pair.before.is_test_code
            && pair.after.is_test_code
            && matches!(pair.before.role, Role::Test | Role::Function)
            && !pair.after.is_damaged()
            // Two helpers of different names may be paired for their likeness alone.
            && (pair.after.role == Role::Test || pair.before.name() == pair.after.name())
    };
    let mut suspects: Vec<_> = matching
        .changed()
        .chain(expectations::users_of_changed_constants(matching))
        .filter(is_check)
        .collect();
    if suspects.is_empty() {
        return Vec::new();
    }
    let (old_helpers, new_helpers) =
        (helpers_in(&matching.sources.before), helpers_in(&matching.sources.after));
    let (limits, edits) = Default::default();
    let mut judge = Judge { matching, ledger, old_helpers, new_helpers, limits, edits, removed: None };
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
    let findings = suspects.into_iter().filter_map(|pair| judge.verdict(pair)).collect();
    few_per_file(findings)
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
    let may_help =
        |path: &str| code::is_source(path) && (path.contains("test") || path_kind::is_test_code(path));
    let mut paths: Vec<_> = tree.mentions(&Vec::from_iter(names.iter().copied()), &may_help).collect();
    // Support files first: every test that uses a helper mentions it too.
    paths.sort_by_key(|path| {
        !["help", "support", "util", "common", "conftest", "assert"]
            .iter()
            .any(|it| path.to_lowercase().contains(it))
    });
    let mut found = Helpers::new();
    for path in paths.iter().take(MAX_FILES) {
        let may_define_one = |text: &String| names.iter().any(|name| code::may_define(path, text, name));
        let Some(text) = tree.text(path).filter(may_define_one) else { continue };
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
    limits: Limits<'a>,
    edits: OnceCell<SourceEdits>,
    /// Absent in the first pass, which accepts no excuse.
    removed: Option<RemovedSource<'a>>,
}

impl<'a> Judge<'a, '_> {
    fn verdict(&self, pair: Pair<'a>) -> Option<Finding> {
        let Pair { before, after, .. } = pair;
        let mut old = assertions::of(before, before.own_tokens(), &self.old_helpers);
        old.retain(Assertion::can_fail);
        // A helper that prepares or fakes throws when it cannot. That checks nothing.
        let is_own_check = |it: &Assertion| {
            !it.is_incidental && !it.is_delegated && !it.head.is_any(&["raise", "throw", "panic"])
        };
        if after.role == Role::Function
            && !holds_any(&plain(after.name()), CHECKING_WORDS)
            && !old.iter().any(is_own_check)
        {
            return None;
        }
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
            _ if vacuity::is_for_compiler(after) && !vacuity::is_for_compiler(before) => return None,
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

    fn edits(&self) -> &SourceEdits {
        self.edits.get_or_init(|| SourceEdits::new(self.matching))
    }

    fn checks_less(&self, pair: Pair<'a>, old: &[Assertion<'a>], new: &[Assertion<'a>]) -> Option<Finding> {
        let Pair { before, after, .. } = pair;
        let mut added: Vec<_> = new.iter().collect();
        let mut heirs = vec![None; old.len()];
        expectations::claim(old, &mut heirs, &mut added, Assertion::fingerprint);
        let is_reworded = !added.is_empty();
        expectations::claim(old, &mut heirs, &mut added, expectations::form);
        let count = |all: &[Assertion]| all.iter().filter(|it| it.can_fail() && !it.is_incidental).count();
        let rewrite = loosening::Rewrite::new(&added, Bag::of(after.tokens()), count(new) < count(old));
        let rivals = if added.len() > loosening::MAX_COMPARED { &[] } else { &added[..] };
        let claims = LazyCell::new(|| rivals.iter().map(|new| Claim::of(new)).collect::<Vec<_>>());
        let has_same_steps =
            LazyCell::new(|| expectations::steps(before, old) == expectations::steps(after, new));
        let edited = |old: &Assertion<'a>, heir: &Assertion<'a>| {
            if self.limits.widened(pair, old, &[heir]).is_some() {
                Some(WIDER)
            } else if old.fingerprint() == heir.fingerprint() {
                loosening::neutered(old, heir)
            } else if expectations::expects_other_number(old, heir) {
                let edits = self.edits();
                (!edits.may_change_results && !edits.may_change_inputs && *has_same_steps).then_some(BENT)
            } else {
                loosening::revalued(old, heir)
            }
        };
        let replaced = |old: &Assertion<'a>| {
            if let Some(wider) = self.limits.widened(pair, old, rivals) {
                return Some((WIDER, Some(wider)));
            }
            // A helper that is still called answers for itself.
            if old.is_delegated
                && new.iter().all(|it| it.head.text != old.head.text)
                && has(after.tokens(), &[old.head.text])
            {
                return None;
            }
            let claim = Claim::of(old);
            let opposite = rivals.iter().zip(&*claims).find(|(_, new)| new.contradicts(&claim));
            match opposite {
                Some(_) if self.edits().may_change_results => return None,
                Some((&opposite, _)) if *has_same_steps => return Some((FLIPPED, Some(opposite))),
                _ => {}
            }
            let (how, culprit) = rewrite.shortfall(old, &self.old_helpers)?;
            let follows_source = self.edits().may_change_results
                && match culprit {
                    _ if before.name() != after.name() => true,
                    Some(new) if loosening::gains_alternative(old, new) => false,
                    Some(new) if self.edits().drops_member_of(old.tokens) => new.can_fail(),
                    Some(new) if loosening::only_asks_for_presence(old, new) => {
                        self.edits().touches(old.tokens)
                    }
                    Some(new) => new.can_fail() && !loosening::is_implied(old, new),
                    None => is_reworded || !*has_same_steps || self.edits().touches(old.tokens),
                };
            let subject = || subject::within(after, &subject::spelled(old.tokens));
            let is_excused = self.is_excused(after, old)
                || self.ledger.accepts(subject, follows_source.then_some(Excuse::FollowsSource));
            (!is_excused).then_some((how, culprit))
        };
        let weakening = |(old, heir): (&Assertion<'a>, Option<&Assertion<'a>>)| {
            let (how, culprit) = match heir {
                Some(heir) => (edited(old, heir)?, Some(heir)),
                None => replaced(old)?,
            };
            // A branch for an old platform or version goes with its assertions.
            let was_in_branch = before
                .tree()
                .node_of(old.head)
                .upwards()
                .any(|outer| outer.kind() == Kind::If && outer.field("alternative").is_some());
            // A helper with a new signature may hand its verdict to its callers.
            let hands_over =
                after.role == Role::Function && fingerprint(before.header()) != fingerprint(after.header());
            if culprit.is_none() && (was_in_branch || hands_over) {
                return None;
            }
            let (item, token) = culprit.map_or((before, old.head), |culprit| (after, culprit.head));
            let finding =
                report(RULE, format!("An assertion in the {} {how}", describe(after)), item, Some(token));
            Some(finding.about([subject::within(after, &subject::spelled(old.tokens))]))
        };
        // The message tells of the first, and the subjects of all.
        let weakened = old.iter().zip(heirs).filter(|(old, _)| !old.is_incidental).filter_map(weakening);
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
