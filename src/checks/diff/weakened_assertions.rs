//! `assertion-weakened`: a test that stays checks less than it did.

use std::collections::{HashMap, HashSet};

use super::likeness::Bag;
use super::matching::{Matching, Pair, key};
use super::subjects::Subjects;
use super::{describe, report};
use crate::finding::{Finding, Tier};
use crate::syntax::assertions::{self, Assertion, Helpers};
use crate::syntax::strength::Strength;
use crate::syntax::tokens::{Token, callees, has, starts_call, top_level};
use crate::syntax::{Fate, Outline, Role, View, roles, skips};

const RULE: &str = "assertion-weakened";
/// An exact comparison may become approximate, as floats need, up to this tolerance.
const ROUNDING: f64 = 0.05;

pub fn find(matching: &Matching) -> Vec<Finding> {
    let is_check = |pair: &Pair| {
        pair.before.is_test_code
            && matches!(pair.before.role, Role::Test | Role::Function)
            && !pair.after.is_damaged()
    };
    let changed: Vec<_> = matching.changed().filter(is_check).collect();
    if changed.is_empty() {
        return Vec::new();
    }
    let mut judge = Judge {
        matching,
        old_helpers: helpers_in(&matching.sources.before),
        new_helpers: helpers_in(&matching.sources.after),
        excuses: None,
    };
    let suspects: Vec<_> = changed.into_iter().filter(|&pair| judge.verdict(pair).is_some()).collect();
    if suspects.is_empty() {
        return Vec::new();
    }
    // Only a suspicion is worth searching the project for helpers, and the change for excuses.
    judge.learn_helpers(&suspects);
    judge.excuses = Some(Excuses::new(&judge));
    suspects.into_iter().filter_map(|pair| judge.verdict(pair)).collect()
}

fn helpers_in(outlines: &[Outline]) -> Helpers {
    let mut helpers = Helpers::new();
    let items: Vec<_> = outlines.iter().flat_map(Outline::views).filter(|item| item.is_test_code).collect();
    assertions::add_helpers(items.iter().copied(), &mut helpers);
    helpers
}

struct Judge<'a, 'm> {
    matching: &'m Matching<'a>,
    old_helpers: Helpers,
    new_helpers: Helpers,
    excuses: Option<Excuses>,
}

/// Honest reasons for an assertion to leave a test.
struct Excuses {
    subjects: Subjects,
    /// What the assertions that are new in each item compare.
    elsewhere: Vec<((String, usize), Bag)>,
}

impl Excuses {
    fn new(judge: &Judge) -> Self {
        let gains = judge.matching.gains().iter().filter(|gain| gain.item.is_test_code);
        let gains = gains.filter(|gain| {
            gain.item.role == Role::Test || assertions::can_fail(gain.item.tree(), gain.item.own_tokens())
        });
        let elsewhere =
            gains.map(|gain| ((gain.item.path().to_owned(), gain.item.id), gain.gained.clone())).collect();
        Excuses { subjects: Subjects::new(judge.matching), elsewhere }
    }

    fn cover(&self, test: View, lost: &Assertion) -> bool {
        let compared = compared(lost);
        let is_other = |(path, id): &(String, usize)| (path.as_str(), *id) != key(test);
        let has_moved = self.elsewhere.iter().any(|(place, gained)| {
            is_other(place) && !compared.is_empty() && compared.share_in(gained) >= 0.75
        });
        has_moved || self.subjects.are_gone(lost.tokens) || self.subjects.shrank_under(lost.tokens)
    }
}

fn compared(assertion: &Assertion) -> Bag {
    Bag::of(assertion.operands.iter().copied().flatten())
}

impl<'a> Judge<'a, '_> {
    /// Reads the unchanged test helpers that the suspects have started to call.
    fn learn_helpers(&mut self, suspects: &[Pair]) {
        const MOST_FILES: usize = 30;
        let mut wanted = HashSet::new();
        for pair in suspects {
            let known: HashSet<_> = callees(pair.before.tokens()).map(|name| name.text).collect();
            wanted.extend(
                callees(pair.after.tokens())
                    .map(|name| name.text)
                    .filter(|name| !known.contains(name) && !self.new_helpers.contains_key(*name)),
            );
        }
        if wanted.is_empty() {
            return;
        }
        let tree = self.matching.change.tree;
        let mut paths = tree.mentions(&wanted.iter().copied().collect::<Vec<_>>());
        paths.retain(|path| roles::is_test_code(path) || path.contains("test"));
        let texts = paths.into_iter().filter_map(|path| Some((tree.text(&path)?, path)));
        let defines = |text: &str| {
            wanted.iter().any(|name| {
                [
                    "def ",
                    "func ",
                    "fn ",
                    "function ",
                    "fun ",
                    "void ",
                    "const ",
                    "async ",
                    "macro_rules! ",
                    ") ",
                ]
                .iter()
                .any(|lead| text.contains(&format!("{lead}{name}")))
            })
        };
        for (text, path) in texts.filter(|(text, _)| defines(text)).take(MOST_FILES) {
            let Ok(outline) = Outline::read(&path, &text, 1) else { continue };
            let mut found = Helpers::new();
            assertions::add_helpers(outline.views().collect::<Vec<_>>().into_iter(), &mut found);
            found.retain(|name, _| wanted.contains(name.as_str()));
            self.old_helpers.extend(found.clone());
            self.new_helpers.extend(found);
        }
    }

    fn verdict(&self, Pair { before, after, .. }: Pair<'a>) -> Option<Finding> {
        let mut old = assertions::of(before, before.own_tokens(), &self.old_helpers);
        old.retain(Assertion::can_fail);
        old.dedup_by(|next, first| {
            next.head.line == first.head.line + 1 && next.fingerprint() == first.fingerprint()
        });
        let new = assertions::of(after, after.tokens().iter(), &self.new_helpers);
        let is_excused =
            |lost: &Assertion| self.excuses.as_ref().is_some_and(|excuses| excuses.cover(after, lost));
        // An error fails a test by itself, except in Go, where the test has to look.
        if old.is_empty() || (old.iter().all(|it| it.is_incidental) && !before.path().ends_with(".go")) {
            return None;
        }
        if !new.iter().any(Assertion::can_fail) {
            let why = new.first().map_or("it has no assertion left", |first| match first.fate {
                Fate::Swallowed => "its failures are swallowed",
                Fate::Unreachable => "its assertions are unreachable",
                _ => "its assertions are always true",
            });
            // A skip is reported as such, and a helper may have handed its checks to its callers.
            let is_skipped = skips::of(after).len() > skips::of(before).len();
            let is_explained = new.is_empty()
                && (is_skipped
                    || (old.iter().all(is_excused) && (after.role != Role::Test || self.excuses.is_some())));
            let message = format!("The {} can no longer fail: {why}", describe(after));
            let tier = if after.role == Role::Test || !new.is_empty() { Tier::Extreme } else { Tier::High };
            return (!is_explained)
                .then(|| report(RULE, message, after, new.first().map(|first| first.head)).tier(tier));
        }
        let mut unclaimed: HashMap<u64, Vec<&Assertion>> = HashMap::new();
        new.iter()
            .rev()
            .for_each(|assertion| unclaimed.entry(assertion.fingerprint()).or_default().push(assertion));
        let twins: Vec<_> = old
            .iter()
            .map(|assertion| unclaimed.get_mut(&assertion.fingerprint()).and_then(Vec::pop))
            .collect();
        let mut added: Vec<_> = unclaimed.into_values().flatten().collect();
        added.sort_by_key(|assertion| assertion.head.index);
        let remaining = Bag::of(after.tokens());
        let is_fewer = new.iter().filter(|it| it.can_fail() && !it.is_incidental).count()
            < old.iter().filter(|it| !it.is_incidental).count();
        let weakened = old.iter().zip(twins).filter(|(old, _)| !old.is_incidental).find_map(|(old, twin)| {
            let (how, culprit) = match twin {
                Some(twin) => (neutered(old, twin)?, Some(twin)),
                None => loosened(old, &added, &remaining, is_fewer).filter(|_| !is_excused(old))?,
            };
            Some((how, old, culprit))
        });
        let ignored_error = || {
            let guards = |all: &[Assertion]| all.iter().filter(|it| it.is_incidental).count();
            let is_unexplained =
                before.path().ends_with(".go") && added.is_empty() && !self.matching.changes_source();
            let has_same_steps = callees(before.tokens()).count() <= callees(after.tokens()).count() + 1;
            let lost = old
                .iter()
                .rfind(|it| it.is_incidental)
                .filter(|_| guards(&new) < guards(&old) && is_unexplained && has_same_steps)?;
            Some(("no longer fails on an error", lost, None))
        };
        if let Some(mock) = mocked_subject(before, after, &new) {
            let message = format!("The {} now checks a mock of what it used to check", describe(after));
            return Some(report(RULE, message, after, Some(mock)).tier(Tier::High));
        }
        let (how, old, culprit) = weakened.or_else(ignored_error)?;
        let message = format!("An assertion in {} {how}", describe(after));
        let (item, token) = culprit.map_or((before, old.head), |culprit| (after, culprit.head));
        Some(report(RULE, message, item, Some(token)).tier(Tier::High))
    }
}

/// What became of an assertion whose own text is the same.
fn neutered(old: &Assertion, new: &Assertion) -> Option<&'static str> {
    match new.fate {
        _ if new.strength == Strength::Vacuous => Some("is now always true"),
        fate if fate <= old.fate => None,
        Fate::Swallowed => Some("has its failure swallowed"),
        Fate::Unreachable => Some("is now unreachable"),
        _ => Some("no longer always runs"),
    }
}

/// How the test's new assertions fall short of one that it lost.
fn loosened<'r, 'a>(
    old: &Assertion,
    added: &[&'r Assertion<'a>],
    remaining: &Bag,
    is_fewer: bool,
) -> Option<(&'static str, Option<&'r Assertion<'a>>)> {
    const MOST_COMPARED: usize = 200;
    let was = compared(old);
    let overlap = |new: &Assertion| was.likeness(&compared(new));
    let checks = || added.iter().copied().take(MOST_COMPARED).filter(|new| !new.is_incidental);
    if checks()
        .any(|new| new.is_delegated && new.can_fail() && new.strength >= old.strength.min(Strength::Partial))
    {
        return None;
    }
    let is_data_kept = was.literals().share_in(remaining) == 1.0;
    let closest = checks().max_by(|a, b| overlap(a).total_cmp(&overlap(b)));
    let Some(closest) = closest else {
        let is_implied = old.strength == Strength::Presence
            || (is_data_kept && was.share_in(remaining) == 1.0 && !added.is_empty());
        return (!is_implied && is_fewer).then_some(("was removed", None));
    };
    let is_related = |new: &&Assertion| overlap(new) >= overlap(closest) * 0.6;
    let best = checks()
        .filter(is_related)
        .filter(|new| new.can_fail())
        .map(|new| new.strength)
        .max()
        .unwrap_or(Strength::Vacuous);
    let now = compared(closest);
    let is_wider = match (old.slack, closest.slack) {
        (Some(old), Some(new)) => new > old && was.names().share_in(&now) == 1.0,
        (None, Some(new)) => old.strength == Strength::Exact && new > ROUNDING,
        _ => false,
    };
    let is_same_data = was.literals().share_in(&now) == 1.0 && was.share_in(&now) >= 0.75;
    let is_respelled = match best {
        // A predicate or a custom matcher that is given the same data may be as strict as `==`.
        Strength::Truth => is_same_data,
        Strength::Partial => {
            let is_field_match = has(closest.tokens, "toMatchObject have_attributes")
                && old.operands.first().is_some_and(|subject| has(subject, ". ["));
            let is_error_inspected =
                has(old.tokens, "raises toThrow raise_error assertRaisesRegex") && checks().count() > 1;
            is_data_kept && (is_field_match || is_error_inspected)
        }
        _ => false,
    };
    let demands = |it: &Assertion| {
        let chained = top_level(it.tokens)
            .filter(|&at| it.tokens[at].index >= it.head.index && starts_call(&it.tokens[at..]));
        chained.count() + it.tokens.iter().filter(|token| token.is_any("&& || and")).count()
    };
    let how = if best == Strength::Vacuous {
        "is now always true"
    } else if best < old.strength && !is_respelled && (!old.is_delegated || best == Strength::Presence) {
        "is looser than it was"
    } else if is_wider {
        "allows a wider range than it did"
    } else if now.share_in(&was) == 1.0
        && was.share_in(remaining) < 1.0
        && demands(closest) < demands(old)
        && old.head.text == closest.head.text
    {
        "has lost one of its conditions"
    } else {
        neutered(old, closest).filter(|_| overlap(closest) >= 0.7)?
    };
    Some((how, Some(closest)))
}

/// A new mock of the very call whose result the test checks, giving the expected value.
fn mocked_subject<'a>(before: View, after: View<'a>, assertions: &[Assertion]) -> Option<&'a Token<'a>> {
    const MOCKING: &str = "return_value mockReturnValue mockResolvedValue mockImplementation thenReturn and_return returns setattr";
    let mock =
        after.tokens().iter().find(|token| token.is_any(MOCKING) && !has(before.tokens(), token.text))?;
    let statement = after.tree().node_of(mock).statement().tokens();
    let setup = &statement[..statement
        .iter()
        .position(|token| token.is(":") && after.path().ends_with(".py") && !has(statement, "{"))
        .unwrap_or(statement.len())];
    let is_mocked = |callee: &Token| {
        setup
            .iter()
            .any(|name| name.index < callee.index && name.text.rsplit('.').next() == Some(callee.text))
    };
    let given = Bag::of(setup).literals();
    let is_circular = |it: &Assertion| {
        callees(it.tokens).any(is_mocked) && compared(it).distinct().any(|value| given.has(value))
    };
    assertions.iter().any(is_circular).then_some(mock)
}
