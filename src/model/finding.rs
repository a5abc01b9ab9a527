//! What a check reports: one violation of one rule.

use serde::{Deserialize, Serialize};

use super::{RuleId, Subject, Tier};
use crate::base::text;

const MAX_EVIDENCE_CHARS: usize = 300;
const ID_CHARS: usize = 8;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "Stored", from = "Stored")]
pub struct Finding {
    /// Hashes rule, path and content, never a line, so it survives a rebase. Waivers are named after it.
    pub id: String,
    pub rule: RuleId,
    pub tier: Tier,
    /// For people only. Changing it after [`Finding::new`] leaves the id as it is.
    pub message: String,
    pub evidence: String,
    pub path: Option<String>,
    pub line: Option<usize>,
    pub fix: String,
    pub subjects: Vec<Subject>,
    identity: Identity,
}

/// What the id hashes, besides the rule and the path.
#[derive(Clone, Debug, PartialEq, Eq)]
enum Identity {
    /// The message as it was first given, and the evidence.
    Wording(String),
    Content(String),
}

impl Finding {
    /// A finding with the highest tier and the remedy that the catalogue gives `rule`.
    ///
    /// The id hashes `message`, so a released one is frozen. To word it anew, set the field afterwards.
    pub fn new(rule: RuleId, message: impl Into<String>) -> Self {
        let message = text::redact(&message.into()).into_owned();
        let (tier, fix) = rule.built_in().map_or((Tier::High, ""), |rule| (rule.tier, &rule.remedy));
        Finding {
            id: String::new(),
            rule,
            tier,
            identity: Identity::Wording(message.clone()),
            message,
            evidence: String::new(),
            path: None,
            line: None,
            fix: fix.to_owned(),
            subjects: Vec::new(),
        }
        .rehashed()
    }

    pub fn in_file(mut self, path: &str) -> Self {
        self.path = Some(path.to_owned());
        self.rehashed()
    }

    /// Lines count from 1.
    pub fn at(mut self, path: &str, line: usize) -> Self {
        self.line = Some(line);
        self.in_file(path)
    }

    /// Quotes the offending text, cut to a readable length.
    pub fn evidence(mut self, quoted: impl AsRef<str>) -> Self {
        self.evidence = text::excerpt(quoted.as_ref(), MAX_EVIDENCE_CHARS);
        self.rehashed()
    }

    pub fn about(mut self, subjects: impl IntoIterator<Item = Subject>) -> Self {
        self.subjects.extend(subjects);
        self
    }

    /// Names the content behind the id, for a message that holds line numbers, counts or times.
    pub fn identity(mut self, content: impl Into<String>) -> Self {
        self.identity = Identity::Content(content.into());
        self.rehashed()
    }

    /// The tier that the check gives it, which has to be one that the catalogue states.
    pub fn tier(self, tier: Tier) -> Self {
        let is_stated =
            self.rule.built_in().is_none_or(|rule| (rule.lowest_tier..=rule.tier).contains(&tier));
        debug_assert!(is_stated, "the catalogue does not let `{}` fire as {}", self.rule, tier.name());
        self.overruled(tier)
    }

    /// The tier that people have asked for, in the config or in the conversation.
    pub fn overruled(mut self, tier: Tier) -> Self {
        self.tier = tier;
        self
    }

    pub fn fix(mut self, fix: impl Into<String>) -> Self {
        self.fix = fix.into();
        self
    }

    /// The subjects, if each is lost as a whole. That says all that there is to say of the finding.
    pub fn losses(&self) -> &[Subject] {
        if self.subjects.iter().all(|subject| subject.part.is_none()) { &self.subjects } else { &[] }
    }

    /// `path:line`, as far as either is known.
    pub fn location(&self) -> Option<String> {
        let path = self.path.as_ref()?;
        Some(self.line.map_or_else(|| path.clone(), |line| format!("{path}:{line}")))
    }

    fn rehashed(mut self) -> Self {
        let (rule, path) = (self.rule.name(), self.path.as_deref().unwrap_or_default());
        self.id = match &self.identity {
            Identity::Content(content) => text::digest([rule, path, content]),
            Identity::Wording(message) => text::digest([rule, path, message, &self.evidence]),
        };
        self.id.truncate(ID_CHARS);
        self
    }
}

/// A finding in private state, version 1. Its field names are frozen.
#[derive(Serialize, Deserialize)]
struct Stored {
    id: String,
    rule: RuleId,
    tier: Tier,
    message: String,
    evidence: String,
    path: Option<String>,
    line: Option<usize>,
    fix: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    subjects: Vec<Subject>,
}

impl From<Finding> for Stored {
    fn from(finding: Finding) -> Stored {
        let Finding { id, rule, tier, message, evidence, path, line, fix, subjects, identity: _ } = finding;
        Stored { id, rule, tier, message, evidence, path, line, fix, subjects }
    }
}

impl From<Stored> for Finding {
    fn from(stored: Stored) -> Finding {
        let Stored { id, rule, tier, message, evidence, path, line, fix, subjects } = stored;
        let identity = Identity::Wording(message.clone());
        Finding { id, rule, tier, message, evidence, path, line, fix, subjects, identity }
    }
}
