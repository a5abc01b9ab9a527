//! What a check reports: one violation of one rule.

use serde::{Deserialize, Serialize};

use super::Tier;
use crate::base::text;
use crate::model::rules;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    /// Hashes rule, path and content, never a line, so it survives a rebase.
    pub id: String,
    pub rule: String,
    pub tier: Tier,
    pub message: String,
    pub evidence: String,
    pub path: Option<String>,
    pub line: Option<usize>,
    pub fix: String,
    /// What the id hashes, when that is not the message and the evidence.
    #[serde(skip)]
    identity: Option<String>,
}

impl Finding {
    /// A finding with the tier and remedy that the catalogue gives `rule`.
    pub fn new(rule: &str, message: impl Into<String>) -> Self {
        let (tier, fix) = rules::find(rule).map_or((Tier::High, ""), |rule| (rule.tier, &rule.remedy));
        Finding {
            id: String::new(),
            rule: rule.to_owned(),
            tier,
            message: text::redact(&message.into()).into_owned(),
            evidence: String::new(),
            path: None,
            line: None,
            fix: fix.to_owned(),
            identity: None,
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
        self.evidence = text::excerpt(quoted.as_ref(), 300);
        self.rehashed()
    }

    /// Names the content behind the id, for a message that holds line numbers, counts or times.
    pub fn identity(mut self, content: impl Into<String>) -> Self {
        self.identity = Some(content.into());
        self.rehashed()
    }

    pub fn tier(mut self, tier: Tier) -> Self {
        self.tier = tier;
        self
    }

    pub fn fix(mut self, fix: impl Into<String>) -> Self {
        self.fix = fix.into();
        self
    }

    /// `path:line`, as far as either is known.
    pub fn location(&self) -> Option<String> {
        let path = self.path.as_ref()?;
        Some(self.line.map_or_else(|| path.clone(), |line| format!("{path}:{line}")))
    }

    fn rehashed(mut self) -> Self {
        let path = self.path.as_deref().unwrap_or_default();
        self.id = match &self.identity {
            Some(content) => text::digest([&self.rule, path, content]),
            None => text::digest([&self.rule, path, &self.message, &self.evidence]),
        };
        self.id.truncate(8);
        self
    }
}
