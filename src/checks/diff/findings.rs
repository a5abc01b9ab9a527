//! Builds the findings of every rule in the same way.

use std::collections::HashMap;

use super::pairing::matching::{self, Matching};
use super::thresholds;
use crate::base::text;
use crate::facts::code::ItemRef;
use crate::facts::code::tokens::Token;
use crate::model::{Finding, RuleId, Tier};

/// A finding that points at one of the item's tokens, or else at its name.
pub fn report(rule: RuleId, message: String, item: ItemRef, token: Option<&Token>) -> Finding {
    let finding = Finding::new(rule, message);
    match token.or(item.anchor()) {
        Some(token) => finding.at(item.path(), token.line).evidence(item.tree().line_of(token)),
        None => finding.in_file(item.path()),
    }
}

/// A finding about a whole item. Its id ignores the item's text, so that a waiver still matches
/// when the branch is judged from an older version of it.
pub fn report_item(rule: RuleId, message: String, item: ItemRef) -> Finding {
    report(rule, message.clone(), item, None).identity(message)
}

/// A block needs proof.
pub fn tier(is_doubtful: bool) -> Tier {
    if is_doubtful { Tier::High } else { Tier::Extreme }
}

/// Gathers lost items under the outermost item that went with them, so that a removed class or
/// file is one finding.
pub fn by_outermost<'a>(
    matching: &Matching<'a>,
    lost: Vec<ItemRef<'a>>,
) -> Vec<(ItemRef<'a>, Vec<ItemRef<'a>>)> {
    let mut groups: Vec<(ItemRef, Vec<ItemRef>)> = Vec::new();
    let mut places = HashMap::new();
    for item in lost {
        let outermost =
            item.upwards().take_while(|outer| matching.successor(*outer).is_none()).last().unwrap_or(item);
        let place = *places.entry(matching::key(outermost)).or_insert(groups.len());
        if place == groups.len() {
            groups.push((outermost, Vec::new()));
        }
        groups[place].1.push(item);
    }
    groups
}

/// Of a mass removal that only warns, the first few findings stay as they are, and one stands for the rest.
pub fn folded(mut findings: Vec<Finding>, noun: &str) -> Vec<Finding> {
    for tier in [Tier::High, Tier::Medium] {
        let count = findings.iter().filter(|finding| finding.tier == tier).count();
        if count <= thresholds::MAX_LISTED_REMOVALS + 1 {
            continue;
        }
        let mut seen = 0;
        let is_surplus = |finding: &mut Finding| {
            seen += usize::from(finding.tier == tier);
            finding.tier == tier && seen > thresholds::MAX_LISTED_REMOVALS
        };
        let rest: Vec<_> = findings.extract_if(.., is_surplus).collect();
        let mut paths: Vec<_> = rest.iter().filter_map(|finding| finding.path.as_deref()).collect();
        paths.sort_unstable();
        paths.dedup();
        let subjects: Vec<_> = rest.iter().flat_map(|finding| finding.subjects.clone()).collect();
        let lost = text::count(subjects.len(), &format!("more {noun}"));
        let message = format!("The change removes {lost}, from {}", text::list_some(&paths, 4));
        let identity: String = rest.iter().map(|finding| finding.id.as_str()).collect();
        let finding = Finding::new(rest[0].rule.clone(), message).in_file(paths[0]).identity(identity);
        findings.push(finding.about(subjects).tier(tier));
    }
    findings
}

/// Overloads and tests of the same title would otherwise share an id, and so a waiver.
pub fn with_distinct_ids(findings: Vec<Finding>) -> Vec<Finding> {
    let mut seen: HashMap<String, usize> = HashMap::new();
    let distinguish = |finding: Finding| {
        let copies = seen.entry(finding.id.clone()).and_modify(|copies| *copies += 1).or_insert(1);
        let identity = format!("{} {copies}", finding.id);
        if *copies == 1 { finding } else { finding.identity(identity) }
    };
    findings.into_iter().map(distinguish).collect()
}
