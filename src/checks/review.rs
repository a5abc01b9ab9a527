//! `review-missing`: a change to a path that needs a second opinion, without a receipt for its content.

use crate::base::globs::Globs;
use crate::model::RuleId;
use crate::model::{Delta, Finding, Receipt};

pub fn check(deltas: &[Delta], required: &Globs, receipts: &[Receipt]) -> Vec<Finding> {
    let unreviewed = |delta: &Delta| {
        let reviewed: Vec<_> = receipts.iter().filter_map(|receipt| receipt.files.get(&delta.path)).collect();
        if reviewed.contains(&&delta.after) {
            return None;
        }
        let message = if reviewed.is_empty() {
            "This path needs a second opinion, and has had no passing review."
        } else {
            "This path needs a second opinion, and its content is not what was reviewed."
        };
        // A waiver then covers this content only.
        let content = delta.after.clone().map(String::from).unwrap_or_default();
        Some(Finding::new(RuleId::ReviewMissing, message).in_file(&delta.path).identity(content))
    };
    deltas.iter().filter(|delta| required.matches(&delta.path)).filter_map(unreviewed).collect()
}
