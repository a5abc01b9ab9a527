//! What the change deletes or neuters in source code.
//!
//! Every changed file is outlined, the items of before and after are paired across the whole
//! change, and each rule reads that one `Matching`.

mod deleted_features;
mod deleted_tests;
mod disabled_tests;
mod excuses;
mod expectations;
mod findings;
mod loosening;
mod named_removals;
mod pairing;
mod placeholders;
mod removed_guards;
mod signs;
mod source_edits;
mod special_cases;
mod stubbed_parts;
mod stubs;
mod subject;
mod suppressed_checks;
mod survey;
mod swallowed_errors;
#[cfg(all(test, feature = "default"))]
mod tests;
mod thresholds;
mod unsupported_messages;
mod vacuity;
mod vacuous_tests;
mod weakened_assertions;
mod wording;

use std::collections::HashSet;

use super::folding::few_per;
use crate::facts::code::Reading;
use crate::model::survey::Fact;
use crate::model::{Change, Excused, Finding, path_kind};
use excuses::{Excuse, Ledger, unjudged};
use findings::with_distinct_ids;
pub use named_removals::{names_as_removed, points_at_test};
use pairing::abridged;
use pairing::matching::Matching;
use pairing::sources::Sources;

pub fn check(change: &Change) -> Vec<Finding> {
    check_and_survey(change, false).0
}

/// With `surveys`, also the neutral facts that the same reading shows.
pub fn check_and_survey(change: &Change, surveys: bool) -> (Vec<Finding>, Vec<Fact>) {
    let mut sources = Sources::read(change.files, Reading::Abridged);
    if let Some(facts) = survey_if_harmless(&sources, change, surveys) {
        return (Vec::from_iter(sources.not_analysed().into_iter().chain(check_message(change))), facts);
    }
    sources.complete();
    judge(&sources, change, surveys)
}

/// Most changes are harmless, and their edited functions show it. Any suspicion, even one that seems to be
/// excused, is settled on the whole files.
fn survey_if_harmless(sources: &Sources, change: &Change, surveys: bool) -> Option<Vec<Fact>> {
    sources.abridged.first()?;
    let (matching, ledger) = (Matching::new(sources, change), Ledger::recording());
    let is_harmless = !abridged::may_matter(&matching)
        && apply_rules(&matching, &ledger).is_empty()
        && ledger.into_excused().is_empty();
    is_harmless.then(|| if surveys { survey::facts(&matching) } else { Vec::new() })
}

fn judge(sources: &Sources, change: &Change, surveys: bool) -> (Vec<Finding>, Vec<Fact>) {
    let matching = Matching::new(sources, change);
    let mut findings = apply_rules(&matching, &Ledger::discarding());

    findings.extend(sources.not_analysed());
    findings.extend(check_message(change));
    (with_distinct_ids(findings), if surveys { survey::facts(&matching) } else { Vec::new() })
}

/// The part of [`check`] that compares the commit message with the change. It parses no source.
pub fn check_message(change: &Change) -> Vec<Finding> {
    unsupported_messages::find(change).into_iter().collect()
}

/// Why [`check`] lets each loss through, or only warns of it. In order of path.
pub fn excuses(change: &Change) -> Vec<Excused> {
    let sources = Sources::read(change.files, Reading::Whole);
    let (matching, ledger) = (Matching::new(&sources, change), Ledger::recording());
    let found = apply_rules(&matching, &ledger);

    let mut excused = ledger.into_excused();
    excused.extend(unjudged::moves(&matching, &found).into_iter().chain(unjudged::foreign_files(change)));
    let mut seen = HashSet::new();
    excused.retain(|it| seen.insert(it.clone()));
    excused.sort_by(|a, b| a.subject.path.cmp(&b.subject.path));
    excused
}

/// For a finding in a file that `.gitattributes` calls generated or vendored.
pub fn excused_as_foreign(finding: Finding) -> impl Iterator<Item = Excused> {
    finding.subjects.into_iter().map(|subject| Excuse::MarkedForeign.of(subject))
}

fn apply_rules(matching: &Matching, ledger: &Ledger) -> Vec<Finding> {
    let deleted_tests = deleted_tests::find(matching, ledger);
    let stubbed = stubs::find(matching, ledger);
    let placeholders = placeholders::find_beside(matching, &stubbed);
    let findings = [
        deleted_features::find(matching, ledger, &deleted_tests),
        stubbed,
        placeholders,
        swallowed_errors::find(matching),
        removed_guards::find(matching, ledger),
        suppressed_checks::find(matching),
        deleted_tests,
        disabled_tests::find(matching, ledger),
        vacuous_tests::find(matching),
        weakened_assertions::find(matching, ledger),
        special_cases::find(matching),
    ];
    let (mut about_new_work, mut others): (Vec<_>, Vec<_>) =
        findings.into_iter().flatten().partition(|finding| finding.rule.is_about_new_work());
    about_new_work.retain(|finding| !finding.path.as_deref().is_some_and(path_kind::is_backup));
    others.extend(few_per(about_new_work, thresholds::MAX_WARNINGS_PER_RULE, |it| it.rule.clone()));
    others
}
