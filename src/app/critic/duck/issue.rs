//! A critic's finding, with an identity that holds across lanes and rounds.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::request::Lane;
use crate::app::critic::product::{Item, Severity};
use crate::app::critic::short_hash;
use crate::base::text;

/// Worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Weight {
    Blocking,
    NonBlocking,
    Suggestion,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Issue {
    /// Ours. A critic's own ids, such as "c1", mean something else in each reply.
    pub id: String,
    pub critic_id: String,
    pub severity: Weight,
    pub finding: String,
    pub suggested_fix: String,
    pub lanes: Vec<Lane>,
}

impl Issue {
    pub fn new(item: &Item, lane: Lane) -> Issue {
        let finding = text::excerpt(&item.finding, 4000);
        Issue {
            id: short_hash(&words(&finding).join(" "))[..8].to_owned(),
            critic_id: text::excerpt(&item.id, 80),
            severity: match item.severity {
                Severity::Nit => Weight::Suggestion,
                Severity::Minor => Weight::NonBlocking,
                _ => Weight::Blocking,
            },
            finding,
            suggested_fix: text::excerpt(&item.suggested_fix, 4000),
            lanes: vec![lane],
        }
    }

    /// Whether it is `earlier` again: under our id, or in the same words at a line that may have moved.
    fn repeats(&self, earlier: &Issue) -> bool {
        self.critic_id == earlier.id
            || words_without_lines(&self.finding) == words_without_lines(&earlier.finding)
    }

    /// Enough to deny that it is new, but not enough to apply a decision about `earlier` to it.
    pub fn resembles(&self, earlier: &Issue) -> bool {
        let name_parts = self.critic_id.split(|c: char| !c.is_alphabetic()).filter(|part| part.len() > 2);
        self.id == earlier.id || (self.critic_id == earlier.critic_id && name_parts.count() > 1)
    }

    /// The same words, or much the same from another lane about the same line.
    fn duplicates(&self, other: &Issue) -> bool {
        let [own, others] = [self, other].map(|issue| BTreeSet::from_iter(words(&issue.finding)));
        let shared: Vec<_> = own.intersection(&others).collect();
        let is_paraphrase = shared.iter().any(|word| without_line(word) != *word)
            && shared.len() * 2 > own.union(&others).count();
        self.id == other.id || (is_paraphrase && !other.lanes.contains(&self.lanes[0]))
    }
}

/// The findings of a round: each once at its highest severity, worst first, under the id that it had before.
pub fn merge(mut found: Vec<Issue>, earlier: &[&Issue]) -> Vec<Issue> {
    found.sort_by_key(|issue| issue.severity);
    let mut merged: Vec<Issue> = Vec::new();
    for issue in found {
        match merged.iter_mut().find(|kept| issue.duplicates(kept)) {
            Some(kept) if kept.lanes.contains(&issue.lanes[0]) => {}
            Some(kept) => kept.lanes.extend(issue.lanes),
            None => merged.push(issue),
        }
    }
    let mut taken: BTreeSet<String> = merged.iter().map(|issue| issue.id.clone()).collect();
    for issue in merged.iter_mut().filter(|issue| earlier.iter().all(|old| old.id != issue.id)) {
        if let Some(old) = earlier.iter().find(|old| !taken.contains(&old.id) && issue.repeats(old)) {
            issue.id = old.id.clone();
            taken.insert(old.id.clone());
        }
    }
    merged
}

/// Punctuation around words is dropped. Operators stay, because `<` and `<=` are different findings.
fn words(finding: &str) -> Vec<String> {
    let is_punctuation = |c| ".,;:!?'\"`()".contains(c);
    let words = finding.split_whitespace().map(|word| word.trim_matches(is_punctuation).to_lowercase());
    words.filter(|word| !word.is_empty()).collect()
}

fn words_without_lines(finding: &str) -> Vec<String> {
    words(finding).iter().map(|word| without_line(word).to_owned()).collect()
}

/// `cart.py` of `cart.py:14`.
fn without_line(word: &str) -> &str {
    word.split_once(':')
        .filter(|(_, line)| line.starts_with(|c: char| c.is_ascii_digit()))
        .map_or(word, |(path, _)| path)
}
