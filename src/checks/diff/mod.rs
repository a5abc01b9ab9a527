//! What the change deletes or neuters in source code.
//!
//! Every changed file is outlined, the items of before and after are paired across the whole
//! change, and each rule reads that one `Matching`.

mod deleted_features;
mod deleted_tests;
mod disabled_tests;
mod excuses;
mod findings;
mod loosening;
mod pairing;
mod special_cases;
mod stubs;
mod subject;
mod thresholds;
mod vacuity;
mod vacuous_tests;
mod weakened_assertions;
mod wording;

use std::collections::HashSet;

use crate::model::{Change, Excused, Finding};
use excuses::{Excuse, Ledger, unjudged};
use findings::with_distinct_ids;
use pairing::matching::Matching;
use pairing::sources::Sources;

pub fn check(change: &Change) -> Vec<Finding> {
    let sources = Sources::read(change.files);
    let mut findings = apply_rules(&Matching::new(&sources, change), &Ledger::discarding());

    findings.extend(sources.not_analysed());
    with_distinct_ids(findings)
}

/// Why [`check`] lets each loss through, or only warns of it. In order of path.
pub fn excuses(change: &Change) -> Vec<Excused> {
    let sources = Sources::read(change.files);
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
    let findings = [
        deleted_features::find(matching, ledger),
        stubs::find(matching, ledger),
        deleted_tests::find(matching, ledger),
        disabled_tests::find(matching, ledger),
        vacuous_tests::find(matching),
        weakened_assertions::find(matching, ledger),
        special_cases::find(matching),
    ];
    findings.into_iter().flatten().collect()
}
