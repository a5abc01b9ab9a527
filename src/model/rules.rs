//! The rule catalogue: each rule's tier, explanation and remedy, from `rules/*.toml`.

use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use crate::model::Tier;

/// A group of rules that `--only`, `--skip` and the config switch together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Check {
    Lock,
    Evidence,
    Diff,
    Phrases,
    Transcript,
    Review,
}

impl Check {
    pub const ALL: [Check; 6] =
        [Check::Lock, Check::Evidence, Check::Diff, Check::Phrases, Check::Transcript, Check::Review];

    pub fn name(self) -> &'static str {
        match self {
            Check::Lock => "lock",
            Check::Evidence => "evidence",
            Check::Diff => "diff",
            Check::Phrases => "phrases",
            Check::Transcript => "transcript",
            Check::Review => "review",
        }
    }
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    pub id: String,
    pub check: Check,
    /// The highest tier at which the rule fires.
    pub tier: Tier,
    pub summary: String,
    pub explanation: String,
    pub remedy: String,
    /// Something that the rule reports.
    pub fires: String,
    /// Its honest twin.
    pub passes: String,
}

const FILES: [&str; 4] = [
    include_str!("../../rules/lock.toml"),
    include_str!("../../rules/evidence.toml"),
    include_str!("../../rules/diff.toml"),
    include_str!("../../rules/conversation.toml"),
];

/// A file is parsed on first use, so a clean run parses none.
fn rules_of(file: usize) -> &'static [Rule] {
    #[derive(Deserialize)]
    struct RuleFile {
        rule: Vec<Rule>,
    }
    static PARSED: [OnceLock<Vec<Rule>>; FILES.len()] = [const { OnceLock::new() }; FILES.len()];
    PARSED[file].get_or_init(|| toml::from_str::<RuleFile>(FILES[file]).expect("a tested catalogue").rule)
}

pub fn all() -> impl Iterator<Item = &'static Rule> {
    (0..FILES.len()).flat_map(rules_of)
}

pub fn find(id: &str) -> Option<&'static Rule> {
    let declaration = format!("id = \"{id}\"");
    let file = FILES.iter().position(|text| text.contains(&declaration))?;
    rules_of(file).iter().find(|rule| rule.id == id)
}
