//! The WorkProduct, the one form of reply that both loops accept.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value};

use crate::base::text;

/// More than this is a model that has run away, and would not fit the next prompt.
const MOST_ITEMS: usize = 500;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    CounterDrafter,
    Critic,
    Verifier,
    RosterProposer,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct WorkProduct {
    pub role: Role,
    #[serde(default, deserialize_with = "label")]
    pub candidate_id: String,
    pub counter_draft: Option<String>,
    pub score_of_candidate: Option<Score>,
    /// A reviewer must give the list even if it is empty: silence is not approval.
    critique_items: Option<Vec<Item>>,
    #[serde(default, deserialize_with = "text_or_null")]
    pub notes: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Score {
    pub value: u32,
    #[serde(default, deserialize_with = "text_or_null")]
    pub rationale: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rubric_breakdown: Option<BTreeMap<String, u32>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Item {
    #[serde(deserialize_with = "label")]
    pub id: String,
    #[serde(default)]
    pub severity: Severity,
    pub finding: String,
    #[serde(default, deserialize_with = "text_or_null")]
    pub suggested_fix: String,
    #[serde(default)]
    pub addressed: bool,
}

/// Worst first. A label that means none of these is a blocker.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase", from = "Value")]
pub enum Severity {
    #[default]
    Blocker,
    Major,
    Moderate,
    Minor,
    Nit,
}

impl From<Value> for Severity {
    fn from(label: Value) -> Severity {
        match label.as_str().unwrap_or_default().trim().to_lowercase().as_str() {
            "major" | "high" => Severity::Major,
            "moderate" | "medium" => Severity::Moderate,
            "minor" | "low" | "non-blocking" => Severity::Minor,
            "nit" | "nitpick" | "suggestion" => Severity::Nit,
            _ => Severity::Blocker,
        }
    }
}

impl Severity {
    pub fn blocks(self) -> bool {
        self <= Severity::Moderate
    }
}

fn label<'de, Source: Deserializer<'de>>(source: Source) -> Result<String, Source::Error> {
    Ok(match Value::deserialize(source)? {
        Value::String(label) => label,
        other => other.to_string(),
    })
}

fn text_or_null<'de, Source: Deserializer<'de>>(source: Source) -> Result<String, Source::Error> {
    Ok(Option::deserialize(source)?.unwrap_or_default())
}

impl WorkProduct {
    /// Reads a model's reply, which may wrap the object in prose or a code fence.
    pub fn read(reply: &str) -> Result<WorkProduct> {
        const KEYS: [&str; 3] = ["critique_items", "score_of_candidate", "counter_draft"];
        ensure!(!reply.trim().is_empty(), "the reply is empty");
        let Pieces { objects, prose } = Pieces::of(reply);
        let is_broken = KEYS.iter().any(|key| prose.contains(&format!("\"{key}\":")));
        ensure!(!is_broken, "the reply's JSON is malformed or cut off");
        let mut found = objects.iter().filter(|(_, keys)| KEYS.iter().any(|key| keys.contains_key(*key)));
        let Some((source, first)) = found.next() else {
            bail!("the reply holds no WorkProduct: \"{}\"", text::excerpt(reply, 200));
        };
        ensure!(found.all(|(_, other)| other == first), "the reply holds several WorkProducts that differ");
        // Parsed again from the text, because a map hides a key that is given twice.
        let mut product: WorkProduct = serde_json::from_str(source).context("the WorkProduct is invalid")?;
        product.validate()?;
        // No reviewer can have fixed what it reports, so its saying so clears no blocker.
        for item in product.critique_items.iter_mut().flatten().filter(|item| item.severity.blocks()) {
            item.addressed = false;
        }
        Ok(product)
    }

    fn validate(&self) -> Result<()> {
        if let Some(score) = &self.score_of_candidate {
            let parts = score.rubric_breakdown.iter().flat_map(BTreeMap::values);
            if let Some(value) = parts.chain([&score.value]).find(|value| **value > 100) {
                bail!("the score {value} is outside 0 to 100");
            }
        }
        ensure!(self.items().count() <= MOST_ITEMS, "the reply has over {MOST_ITEMS} critique items");
        Ok(())
    }

    pub fn with_findings(self) -> Result<WorkProduct> {
        ensure!(self.critique_items.is_some(), "the reply has no `critique_items` list");
        Ok(self)
    }

    /// Checks that the reply has what a duet needs from `role`, and binds it to that candidate, or to its own draft.
    pub fn for_duet(mut self, role: Role, candidate_id: Option<&str>) -> Result<WorkProduct> {
        match role {
            Role::Critic | Role::Verifier => self = self.with_findings()?,
            Role::CounterDrafter => {
                ensure!(!self.draft().trim().is_empty(), "the reply has no `counter_draft`")
            }
            Role::RosterProposer => {}
        }
        let needs_score = role != Role::RosterProposer;
        ensure!(!needs_score || self.score_of_candidate.is_some(), "the reply has no `score_of_candidate`");
        self.candidate_id = candidate_id.map_or_else(|| super::short_hash(self.draft()), str::to_owned);
        self.critique_items.get_or_insert_default();
        Ok(WorkProduct { role, ..self })
    }

    /// Whether it says just what `earlier` said, whichever candidate each is about.
    pub fn repeats(&self, earlier: &WorkProduct) -> bool {
        *earlier == WorkProduct { candidate_id: earlier.candidate_id.clone(), ..self.clone() }
    }

    pub fn draft(&self) -> &str {
        self.counter_draft.as_deref().unwrap_or_default()
    }

    pub fn score(&self) -> u32 {
        self.score_of_candidate.as_ref().map_or(0, |score| score.value)
    }

    /// The items that are still open.
    pub fn items(&self) -> impl Iterator<Item = &Item> {
        self.critique_items.iter().flatten().filter(|item| !item.addressed)
    }

    pub fn blockers(&self) -> impl Iterator<Item = &Item> {
        self.items().filter(|item| item.severity.blocks())
    }
}

/// A reply, split into its outermost JSON objects and everything else.
pub struct Pieces<'a> {
    pub objects: Vec<(&'a str, Map<String, Value>)>,
    prose: String,
}

impl<'a> Pieces<'a> {
    pub fn of(reply: &'a str) -> Pieces<'a> {
        // Some local models think aloud first, and try out answers as they do.
        let thought = reply.trim_start().strip_prefix("<think>");
        let mut rest = thought.map_or(reply, |rest| rest.split_once("</think>").unwrap_or_default().1);
        let mut pieces = Pieces { objects: Vec::new(), prose: String::new() };
        while let Some(start) = rest.find('{') {
            pieces.add_prose(&rest[..start]);
            rest = &rest[start..];
            let mut stream = serde_json::Deserializer::from_str(rest).into_iter();
            let mut length = 1;
            if let Some(Ok(object)) = stream.next() {
                length = stream.byte_offset();
                pieces.objects.push((&rest[..length], object));
            }
            rest = &rest[length..];
        }
        pieces.add_prose(rest);
        pieces
    }

    /// A chat template may have opened the thought itself, so that only its end shows.
    fn add_prose(&mut self, prose: &str) {
        match prose.rsplit_once("</think>") {
            Some((_, said)) => *self = Pieces { objects: Vec::new(), prose: said.to_owned() },
            None => self.prose.push_str(prose),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::app::critic::seeded;

    const CLEAN: &str = r#"{"role":"critic","candidate_id":"c","critique_items":[]}"#;
    const BLOCKING: &str = r#"{"role":"critic","candidate_id":"c","score_of_candidate":{"value":99,"rationale":"{ok}"},
        "critique_items":[{"id":7,"severity":"critical","finding":"é ``` }","suggested_fix":"f","addressed":true}]}"#;

    fn review(reply: &str) -> Result<WorkProduct> {
        WorkProduct::read(reply)?.with_findings()
    }

    #[test]
    fn wrappings_do_not_matter() {
        for reply in [
            BLOCKING.to_owned(),
            format!("```json\n{BLOCKING}\n```"),
            format!("Of {{this}} and {{\"a\": 1}} I say: {BLOCKING} Thanks {{"),
            format!("<think>Perhaps {CLEAN}</think>{BLOCKING}"),
            format!("{BLOCKING} and again {BLOCKING}"),
        ] {
            assert_eq!(review(&reply).unwrap().blockers().count(), 1, "{reply}");
        }
    }

    #[test]
    fn doubtful_replies_are_unusable() {
        let with = |field: &str| CLEAN.replace("[]", &format!("[],{field}"));
        for (reply, cause) in [
            (" \n".to_owned(), "empty"),
            ("Looks good. blocking: 0".to_owned(), "no WorkProduct"),
            ("{}".to_owned(), "no WorkProduct"),
            (format!("<think>{CLEAN}"), "no WorkProduct"),
            (CLEAN.replace("[]", "null"), "no `critique_items`"),
            (CLEAN.replace("\"critic\"", "\"poet\""), "unknown variant"),
            (with(r#""verdict":"PASS""#), "unknown field"),
            (with(r#""critique_items":[]"#), "duplicate field"),
            (with(r#""score_of_candidate":{"value":950,"rationale":""}"#), "outside 0 to 100"),
            (with(r#""score_of_candidate":{"value":-1,"rationale":""}"#), "invalid"),
            (with(r#""score_of_candidate":{"value":"99","rationale":""}"#), "invalid"),
            (format!("{CLEAN} {BLOCKING}"), "several"),
            (format!("{CLEAN} {}", &BLOCKING[..BLOCKING.len() - 2]), "cut off"),
        ] {
            let error = format!("{:#}", review(&reply).unwrap_err());
            assert!(error.contains(cause), "{reply}: {error}");
        }
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn a_cut_reply_is_never_usable(length in 0..BLOCKING.len()) {
            prop_assert!(review(&BLOCKING[..BLOCKING.floor_char_boundary(length)]).is_err());
        }

        #[test]
        fn a_damaged_reply_never_panics_or_loses_its_blocker(at in 0..BLOCKING.len(), gone in 0..9usize, patch in "(?s).{0,4}") {
            let mut reply = BLOCKING.to_owned();
            reply.replace_range(BLOCKING.floor_char_boundary(at)..BLOCKING.floor_char_boundary(at + gone), &patch);
            if let Ok(product) = review(&reply) {
                prop_assert_eq!(product.blockers().count(), 1);
            }
        }

        #[test]
        fn noise_never_hides_a_blocker(before in r#"[{}\[\]":,\\a1 é`\n]{0,30}"#, after in r#"[{}\[\]":,\\a1 é`\n]{0,30}"#) {
            if let Ok(product) = review(&format!("{before}{BLOCKING}{after}")) {
                prop_assert_eq!(product.blockers().count(), 1);
            }
        }
    }
}
