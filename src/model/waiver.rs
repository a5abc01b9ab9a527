//! A person's decision to let findings through, stored as one tracked file.

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::{Finding, RuleId, Subject, config, own_files};
use crate::base::text;

const VERSION: u32 = 1;
/// Starts the id of a waiver for a whole run.
const RUN_PREFIX: &str = "all-";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Waiver {
    version: u32,
    /// Its finding's id, unless it is for a whole run.
    pub id: String,
    /// The rule of its finding, or of the worst one.
    pub rule: RuleId,
    /// Where and what the finding was, for whoever reviews the waiver.
    path: Option<String>,
    finding: Option<String>,
    pub reason: String,
    /// What the finding said was lost. The waiver holds for these in any other finding of its rule.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    subjects: Vec<Subject>,
    /// The findings of a whole run.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    findings: Vec<Entry>,
}

/// As the fields of a waiver for one finding.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Entry {
    id: String,
    rule: RuleId,
    path: Option<String>,
    finding: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    subjects: Vec<Subject>,
}

impl Entry {
    fn of(finding: &Finding) -> Entry {
        Entry {
            id: finding.id.clone(),
            rule: finding.rule.clone(),
            path: finding.path.clone(),
            finding: Some(text::excerpt(&format!("{} {}", finding.message, finding.evidence), 600)),
            subjects: finding.losses().to_vec(),
        }
    }
}

impl Waiver {
    pub fn new(finding: &Finding, reason: &str) -> Waiver {
        let Entry { id, rule, path, finding, subjects } = Entry::of(finding);
        let reason = text::redact(reason.trim()).into_owned();
        Waiver { version: VERSION, id, rule, path, finding, reason, subjects, findings: Vec::new() }
    }

    /// One waiver for all of `findings`, which come worst first. `None` if there are none.
    pub fn for_run(findings: &[Finding], reason: &str) -> Option<Waiver> {
        Some(Waiver {
            id: format!("{RUN_PREFIX}{}", &text::digest(findings.iter().map(|finding| &finding.id))[..8]),
            path: None,
            finding: None,
            subjects: Vec::new(),
            findings: findings.iter().map(Entry::of).collect(),
            ..Waiver::new(findings.first()?, reason)
        })
    }

    /// The id and rule of each finding that it was written for.
    pub fn findings(&self) -> impl Iterator<Item = (&str, &RuleId)> {
        let others = self.findings.iter().map(|entry| (entry.id.as_str(), &entry.rule));
        [(self.id.as_str(), &self.rule)].into_iter().chain(others)
    }

    /// The losses that it excuses, each under its rule.
    pub fn losses(&self) -> impl Iterator<Item = (&RuleId, &Subject)> {
        let others = self.findings.iter().map(|entry| (&entry.rule, &entry.subjects));
        let all = [(&self.rule, &self.subjects)].into_iter().chain(others);
        all.flat_map(|(rule, subjects)| subjects.iter().map(move |subject| (rule, subject)))
    }

    pub fn is_id_of_a_run(id: &str) -> bool {
        id.starts_with(RUN_PREFIX)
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
