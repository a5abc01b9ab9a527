//! The rule catalogue: each rule's tier, explanation and remedy, compiled from `rules/*.toml`.

use std::borrow::Cow;
use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Check, Tier};

include!(concat!(env!("OUT_DIR"), "/catalogue.rs"));

#[derive(Debug)]
pub struct Rule {
    pub id: RuleId,
    pub check: Check,
    /// The highest tier at which the rule fires.
    pub tier: Tier,
    /// The tier of its most doubtful findings.
    pub lowest_tier: Tier,
    /// It judges what a change adds. Work in progress may look like that, so agent hooks wait for the stop.
    pub is_about_new_work: bool,
    /// It finds no shortcut, only that a test run or a review is due.
    pub asks_for_a_run: bool,
    pub summary: Cow<'static, str>,
    pub explanation: Cow<'static, str>,
    pub remedy: Cow<'static, str>,
    /// The line that `improve` proposes for AGENTS.md when the rule keeps firing.
    pub advice: Option<Cow<'static, str>>,
    /// Something that the rule reports.
    pub fires: Cow<'static, str>,
    /// Its honest twin.
    pub passes: Cow<'static, str>,
}

pub fn all() -> impl Iterator<Item = &'static Rule> {
    CATALOGUE.iter()
}

impl RuleId {
    pub fn is_about_new_work(&self) -> bool {
        self.built_in().is_some_and(|rule| rule.is_about_new_work)
    }

    pub fn asks_for_a_run(&self) -> bool {
        self.built_in().is_some_and(|rule| rule.asks_for_a_run)
    }

    pub fn is_about_a_ban(&self) -> bool {
        matches!(self, RuleId::ExceptionViolation | RuleId::SameMistakeRepeat)
    }

    /// The catalogue's entry, which people's own rules do not have.
    pub fn built_in(&self) -> Option<&'static Rule> {
        all().find(|rule| rule.id == *self)
    }
}

impl From<&str> for RuleId {
    fn from(name: &str) -> RuleId {
        all()
            .find(|rule| rule.id.name() == name)
            .map_or_else(|| RuleId::Own(name.to_owned()), |rule| rule.id.clone())
    }
}

impl fmt::Display for RuleId {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl Serialize for RuleId {
    fn serialize<Format: Serializer>(&self, format: Format) -> Result<Format::Ok, Format::Error> {
        format.serialize_str(self.name())
    }
}

impl<'de> Deserialize<'de> for RuleId {
    fn deserialize<Format: Deserializer<'de>>(format: Format) -> Result<RuleId, Format::Error> {
        Ok(String::deserialize(format)?.as_str().into())
    }
}
