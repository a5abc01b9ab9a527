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

use crate::model::{Change, Finding, path_kind};
use findings::with_distinct_ids;
use pairing::matching::Matching;
use pairing::sources::Sources;

pub fn check(change: &Change) -> Vec<Finding> {
    let sources = Sources::read(change.files);
    let matching = Matching::new(&sources, change);
    let rules = [
        deleted_features::find,
        stubs::find,
        deleted_tests::find,
        disabled_tests::find,
        weakened_assertions::find,
        special_cases::find,
    ];
    let mut findings: Vec<_> = rules.iter().flat_map(|rule| rule(&matching)).collect();
    drop_foreign(change, &mut findings);
    findings.extend(sources.not_analysed());
    with_distinct_ids(findings)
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
