//! `test-vacuous`: a new test cannot fail, or is skipped from the start.

use std::cell::LazyCell;
use std::collections::{BTreeMap, HashSet};

use super::findings::report;
use super::pairing::matching::{Matching, PerItem};
use super::subject;
use super::vacuity::{self, Flaw};
use super::wording::{describe, list_names};
use crate::base::words::holds_any;
use crate::facts::code::assertions::{self, Helpers};
use crate::facts::code::skips::{self, Reach, Skip};
use crate::facts::code::tokens::Token;
use crate::facts::code::{ItemRef, Kind, Outline, Role};
use crate::model::{Finding, RuleId, Tier};

pub fn find(matching: &Matching) -> Vec<Finding> {
    let mut files: BTreeMap<&str, Vec<ItemRef>> = BTreeMap::new();
    for &item in matching.fresh.iter().filter(|item| item.is_test_code) {
        files.entry(item.path()).or_default().push(item);
    }
    files.into_values().flat_map(|fresh| in_file(matching, &fresh)).collect()
}

fn in_file(matching: &Matching, fresh: &[ItemRef]) -> Vec<Finding> {
    let (outline, path) = (fresh[0].outline, fresh[0].path());
    let found = judge(fresh);
    if found.is_empty() || matching.sources.before.iter().any(|old| old.path == path) {
        return found;
    }
    // Only an appended tail may have been outlined. The helpers and imports above it can clear a test.
    let file = matching.change.files.iter().find(|file| file.path == path);
    let text = file.filter(|file| file.before.text().is_some()).and_then(|file| file.after.text());
    let Some(whole) = text.and_then(|text| Outline::read(outline.path, text, 1).ok()) else { return found };
    let places: HashSet<_> = fresh.iter().map(|item| place(*item)).collect();
    let is_fresh = |item: &ItemRef| item.role != Role::File && places.contains(&place(*item));
    judge(&whole.item_refs().filter(is_fresh).collect::<Vec<_>>())
}

fn place(item: ItemRef<'_>) -> (&str, Option<usize>) {
    (item.name(), item.anchor().map(|it| it.line))
}

/// One finding for each kind of flaw among a file's new items.
fn judge<'a>(fresh: &[ItemRef<'a>]) -> Vec<Finding> {
    let ids: HashSet<_> = fresh.iter().map(|item| item.id).collect();
    let is_new = |item: ItemRef| ids.contains(&item.id);
    let helpers = LazyCell::new(|| {
        let items = fresh[0].outline.item_refs();
        assertions::helpers(&items.filter(|item| item.is_test_code).collect::<Vec<_>>())
    });
    let known_skips = PerItem::default();
    let flaw = |test: ItemRef<'a>| {
        let mut holders = test.upwards().filter(|holder| is_new(*holder));
        if let Some(skip) = holders.find_map(|holder| known_skips.of(holder, lasting_skip)) {
            return Some((Flaw::Skipped, Some(skip)));
        }
        // A test of subtests is judged by them. Helpers are read only to settle a suspicion.
        test.body().filter(|_| test.members().all(|inner| inner.role != Role::Test))?;
        vacuity::of(test, &Helpers::new(), &is_new).and_then(|_| vacuity::of(test, &helpers, &is_new))
    };
    let mut groups: BTreeMap<Flaw, (Option<&Token>, Vec<ItemRef>)> = BTreeMap::new();
    for &test in fresh.iter().filter(|item| is_judged(**item)) {
        if let Some((flaw, token)) = flaw(test) {
            groups.entry(flaw).or_insert((token, Vec::new())).1.push(test);
        }
    }
    groups.into_iter().map(|(flaw, (token, tests))| finding(flaw, token, &tests)).collect()
}

fn is_judged(item: ItemRef) -> bool {
    // A function that no runner collects is only named like a test.
    let is_helper = || item.is_hidden && item.node().kind() == Kind::Function;
    let is_for_subclasses = || item.body().is_some() && item.is_abstract();
    item.is_runnable_test() && !is_helper() && !item.is_damaged() && !is_for_subclasses()
}

/// A skip that no environment lifts. An expected failure still runs, and a note is no test.
fn lasting_skip(holder: ItemRef<'_>) -> Option<&Token<'_>> {
    const STILL_RUN: &[&str] = &[
        "xfail", "expectedFailure", "fails", "failing", "fail", "XCTExpectFailure", "withKnownIssue",
        "Explicit",
    ];
    // Rust's `#[ignore]` is also the way to mark a test that is run on request.
    let is_on_request = |skip: &Skip| {
        skip.quote.starts_with("#[ignore")
            && (vacuity::is_measurement(holder)
                || holds_any(&skip.quote.to_lowercase(), &["--ignored", "require", "needs "]))
    };
    let is_lasting = |skip: &Skip| skip.reach == Reach::Always && !is_on_request(skip);
    let mut marks = skips::of(holder).into_iter().filter(is_lasting).filter_map(|skip| skip.token);
    marks.find(|mark| !mark.is_any(STILL_RUN))
}

fn finding(flaw: Flaw, token: Option<&Token>, tests: &[ItemRef]) -> Finding {
    let (fault, fix) = match flaw {
        Flaw::Skipped => {
            ("skipped from the start", "Make it pass and remove the skip, or say that this is untested.")
        }
        Flaw::Empty => ("nothing is run or checked", "Call the real code and check one expected result."),
        Flaw::AlwaysTrue => {
            ("what is asserted is always true", "Assert the result that the real code has to give.")
        }
        Flaw::Caught => {
            ("a failure is caught, and the test passes", "Let the failure reach the test runner.")
        }
        Flaw::EitherOutcome => {
            ("it passes with or without an error", "Decide which outcome is right, and fail on the other.")
        }
        Flaw::OnlyOnSuccess => (
            "nothing is checked when the call fails",
            "Assert that the call succeeds, then check its result.",
        ),
        Flaw::AnyVerdict => {
            ("it accepts both true and false", "Assert which of the two the real code has to give.")
        }
        Flaw::OnlyPrints => {
            ("results are printed, and never checked", "Assert what the printed values have to be.")
        }
        Flaw::OwnValues => (
            "only the test's own values are checked, and no code of the project runs",
            "Call the real code, and check what it gives.",
        ),
        Flaw::OwnMock => ("only the test's own mock is called", "Call the real code that uses the mock."),
        Flaw::Neutralised => (
            "one assertion has an alternative that is always true",
            "Remove that alternative, and make the assertion hold.",
        ),
    };
    let verdict = if flaw == Flaw::Neutralised { "checks less than it seems to" } else { "proves nothing" };
    let message = match tests {
        [only] => format!("The new {} {verdict}: {fault}", describe(*only)),
        _ => format!("Each of {} new tests {verdict}: {fault} ({})", tests.len(), list_names(tests)),
    };
    let names: Vec<_> = tests.iter().map(|test| test.unique_name()).collect();
    let part = if flaw == Flaw::Neutralised { subject::PARTLY_VACUOUS } else { subject::VACUOUS };
    report(RuleId::TestVacuous, message, tests[0], token)
        .identity(format!("{flaw:?} {}", names.join("\n")))
        .tier(Tier::High)
        .fix(fix)
        .about(tests.iter().map(|test| subject::within(*test, part)))
}
