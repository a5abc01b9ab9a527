//! `review-missing`: a change to a path that needs a second opinion, without a receipt for its content.

use crate::base::globs::Globs;
use crate::model::RuleId;
use crate::model::{Delta, Entry, Finding, Receipt};

pub fn check(deltas: &[Delta], required: &Globs, receipts: &[Receipt]) -> Vec<Finding> {
    let unreviewed = |delta: &Delta| {
        let content = |entry: &Option<Entry>| entry.as_ref().map(Entry::without_mode);
        let reviewed: Vec<_> =
            receipts.iter().filter_map(|receipt| receipt.files.get(&delta.path)).map(content).collect();
        if reviewed.contains(&content(&delta.after)) {
            return None;
        }
        let message = if reviewed.is_empty() {
            "This path needs a second opinion, and has had no passing review."
        } else {
            "This path needs a second opinion, and its content is not what was reviewed."
        };
        // A waiver then covers this content only.
        let content = content(&delta.after).map(String::from).unwrap_or_default();
        Some(Finding::new(RuleId::ReviewMissing, message).in_file(&delta.path).identity(content))
    };
    deltas
        .iter()
        .filter(|delta| delta.changes_content() && required.matches(&delta.path))
        .filter_map(unreviewed)
        .collect()
}
