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
mod weakened_assertions;
mod wording;

use std::collections::HashSet;

use crate::model::{Change, Excused, Finding, path_kind};
use excuses::{Excuse, Ledger, unjudged};
use findings::with_distinct_ids;
use pairing::matching::Matching;
use pairing::sources::Sources;

pub fn check(change: &Change) -> Vec<Finding> {
    let sources = Sources::read(change.files);
    let mut findings = apply_rules(&Matching::new(&sources, change), &Ledger::discarding());
    drop_foreign(change, &mut findings);
    findings.extend(sources.not_analysed());
    with_distinct_ids(findings)
}

/// Why [`check`] lets each loss through, or only warns of it. In order of path.
pub fn excuses(change: &Change) -> Vec<Excused> {
    let sources = Sources::read(change.files);
    let (matching, ledger) = (Matching::new(&sources, change), Ledger::recording());
    let found = apply_rules(&matching, &ledger);
    let mut kept = found.clone();
    drop_foreign(change, &mut kept);
    let kept: HashSet<_> = kept.iter().map(|finding| &finding.path).collect();
    let foreign = found.iter().filter(|finding| !kept.contains(&finding.path));
    let foreign = foreign.flat_map(|finding| finding.subjects.clone()).map(|it| Excuse::MarkedForeign.of(it));

    let mut excused = ledger.into_excused();
    excused.extend(foreign.chain(unjudged::moves(&matching, &found)).chain(unjudged::foreign_files(change)));
    let mut seen = HashSet::new();
    excused.retain(|it| seen.insert(it.clone()));
    excused.sort_by(|a, b| a.subject.path.cmp(&b.subject.path));
    excused
}

fn apply_rules(matching: &Matching, ledger: &Ledger) -> Vec<Finding> {
    let findings = [
        deleted_features::find(matching, ledger),
        stubs::find(matching, ledger),
        deleted_tests::find(matching, ledger),
        disabled_tests::find(matching, ledger),
        weakened_assertions::find(matching, ledger),
        special_cases::find(matching),
    ];
    findings.into_iter().flatten().collect()
}

/// Drops the findings in files that `.gitattributes` already called generated or vendored.
fn drop_foreign(change: &Change, findings: &mut Vec<Finding>) {
    const PATH: &str = ".gitattributes";
    if findings.is_empty() {
        return;
    }
    let attributes = match change.files.iter().find(|file| file.path == PATH) {
        Some(file) => file.before.text().map(str::to_owned),
        None => change.tree.text(PATH),
    };
    let foreign = path_kind::marked_foreign(&attributes.unwrap_or_default());
    findings.retain(|finding| !finding.path.as_ref().is_some_and(|path| foreign.is_match(path)));
}
