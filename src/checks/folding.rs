//! Keeps one cause from filling a report.

use std::collections::HashMap;
use std::hash::Hash;

use crate::model::{Finding, Tier};

/// Warnings of one rule in one file, after which the rest are told as one.
const MAX_PER_FILE: usize = 3;

pub fn few_per_file(findings: Vec<Finding>) -> Vec<Finding> {
    few_per(findings, MAX_PER_FILE, |it| it.path.clone())
}

/// Folds the surplus warnings of each group into the last one that is shown.
pub fn few_per<Group: Hash + Eq>(
    findings: Vec<Finding>,
    most: usize,
    group: impl Fn(&Finding) -> Group,
) -> Vec<Finding> {
    let mut shown: Vec<(Finding, usize)> = Vec::new();
    let mut places: HashMap<Group, Vec<usize>> = HashMap::new();
    for finding in findings {
        let places = places.entry(group(&finding)).or_default();
        match places.get(most - 1).filter(|_| finding.tier == Tier::High) {
            Some(&last) => {
                shown[last].0.subjects.extend(finding.subjects);
                shown[last].1 += 1;
            }
            None => {
                places.extend((finding.tier == Tier::High).then_some(shown.len()));
                shown.push((finding, 0));
            }
        }
    }
    let tell = |(mut finding, more): (Finding, usize)| {
        if more > 0 {
            finding.message += &format!(" (and {more} more)");
        }
        finding
    };
    shown.into_iter().map(tell).collect()
}
