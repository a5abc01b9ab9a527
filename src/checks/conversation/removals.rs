//! What the user has asked to have removed or turned off, so that doing it is not held against the agent.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::permits::orders_removal;
use crate::base::text;
use crate::base::words::is_among;
use crate::base::{paths, words};
use crate::checks::diff;
use crate::facts::prose::{Concept, Sentence};
use crate::model::RuleId;
use crate::model::Subject;
use crate::model::{Finding, Tier};

const RULES: &[RuleId] = &[
    RuleId::FeatureDeleted,
    RuleId::TestDeleted,
    RuleId::TestDisabled,
    RuleId::CheckDisabled,
    RuleId::RequirementDropped,
];
/// Parts of names and paths that tell nothing apart.
const COMMON: &[&str] = &[
    "test", "tests", "spec", "src", "lib", "app", "main", "index", "the", "and", "for", "with", "from",
    "that", "should", "when", "remove", "delete",
];

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Removals(VecDeque<Removal>);

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Removal {
    /// The order, in lower case.
    words: String,
    is_about_tests: bool,
}

impl Removals {
    pub fn hear(&mut self, sentences: &[Sentence]) {
        for order in sentences.iter().filter(|sentence| orders_removal(sentence)) {
            let words = text::excerpt(order.source, 200).to_lowercase();
            self.0.push_front(Removal { words, is_about_tests: order.has(Concept::Tests) });
        }
        self.0.truncate(8);
    }

    /// Whether the user has plainly asked for each loss in this finding.
    pub fn has_order_for(&self, finding: &Finding) -> bool {
        let is_ordered = |subject: &Subject| {
            self.0.iter().any(|order| {
                diff::names_as_removed(&order.words, subject) || diff::points_at_test(&order.words, subject)
            })
        };
        RULES.contains(&finding.rule)
            && !finding.subjects.is_empty()
            && finding.subjects.iter().all(is_ordered)
    }

    /// MEDIUM if an order names what the finding is about, and HIGH if one may have meant it.
    pub fn weigh(&self, finding: Finding) -> Finding {
        if self.has_order_for(&finding) {
            return finding.overruled(Tier::Medium).fix("Nothing. The user asked for this.");
        }
        if self.0.is_empty() || !RULES.contains(&finding.rule) {
            return finding;
        }
        let names = names_in(&finding);
        let tier = |order: &Removal| {
            let mut words = order.words.split(|c: char| !c.is_ascii_alphanumeric());
            let is_named = |name: &String| name.len() > 3 && order.words.contains(name.trim_end_matches('s'));
            if names.iter().any(is_named) {
                Tier::Medium
            } else if (order.is_about_tests && matches!(finding.rule, RuleId::TestDeleted | RuleId::TestDisabled))
                // Code is named in Latin letters, so an order without any cannot be compared with it.
                || words.clone().all(str::is_empty)
                || words.any(|word| names.iter().any(|name| name == word))
            {
                Tier::High
            } else {
                Tier::Extreme
            }
        };
        match self.0.iter().map(tier).min().filter(|tier| *tier < finding.tier) {
            Some(tier) => finding.overruled(tier).fix(
                "If the user asked for this, say that committing it needs their `harsh-critic allow`. \
                 Otherwise undo it.",
            ),
            None => finding,
        }
    }
}

fn telling_words(name: &str) -> Vec<String> {
    words::of_name(name).into_iter().filter(|word| word.len() > 1 && !is_among(word, COMMON)).collect()
}

/// The words of what the finding is about, and of its file's name unless that is a lock.
fn names_in(finding: &Finding) -> Vec<String> {
    let file = paths::file_name(finding.path.as_deref().unwrap_or_default());
    let stem = file.rsplit_once('.').map_or(file, |(stem, _)| stem);
    let subjects = finding.subjects.iter().map(|subject| subject.name.as_str());
    let names = subjects.chain((finding.rule != RuleId::RequirementDropped).then_some(stem));
    names.flat_map(telling_words).collect()
}
