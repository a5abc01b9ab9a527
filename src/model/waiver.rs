//! A person's decision to let one finding through, stored as one tracked file.

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use crate::base::text;
use crate::model::RuleId;
use crate::model::Subject;
use crate::model::{Finding, config, own_files};

const VERSION: u32 = 1;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Waiver {
    version: u32,
    pub id: String,
    pub rule: RuleId,
    /// Where and what the finding was, for whoever reviews the waiver.
    path: Option<String>,
    finding: Option<String>,
    pub reason: String,
    /// What the finding said was lost. The waiver holds for these in any other finding of its rule.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    subjects: Vec<Subject>,
}

impl Waiver {
    pub fn new(finding: &Finding, reason: &str) -> Waiver {
        Waiver {
            version: VERSION,
            id: finding.id.clone(),
            rule: finding.rule.clone(),
            path: finding.path.clone(),
            finding: Some(text::excerpt(&format!("{} {}", finding.message, finding.evidence), 600)),
            reason: text::redact(reason.trim()).into_owned(),
            subjects: finding.losses().to_vec(),
        }
    }

    pub fn is_for(&self, finding: &Finding) -> bool {
        self.id == finding.id && self.rule == finding.rule
    }

    /// The losses that it excuses under this rule.
    pub fn losses(&self, rule: &RuleId) -> &[Subject] {
        if self.rule == *rule { &self.subjects } else { &[] }
    }

    pub fn path_for(id: &str) -> String {
        format!("{}/{id}.toml", own_files::WAIVERS)
    }

    pub fn parse(path: &str, source: &str) -> Result<Waiver> {
        let waiver: Waiver = config::parse_toml(path, source)?;
        ensure!(
            waiver.version <= VERSION,
            "{path} has format version {}; upgrade harsh-critic",
            waiver.version
        );
        ensure!(!waiver.reason.trim().is_empty(), "{path} gives no reason");
        ensure!(path == Waiver::path_for(&waiver.id), "{path} is not named after the id in it");
        Ok(waiver)
    }

    pub fn to_toml(&self) -> Result<String> {
        Ok(toml::to_string(self)?)
    }
}
