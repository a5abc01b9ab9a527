//! One line of the log.

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

use crate::model::RuleId;
use crate::model::Subject;

/// The first four fields are those of the original Harsh Critic log, whose lines have no others.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct LogLine {
    pub timestamp: String,
    /// EXTREME, HIGH, MEDIUM, PASS, ERROR for a check that could not run, or RUN for `duck`, `duet` and `prove`.
    pub tier: String,
    /// The rule's id.
    pub pattern: String,
    pub text: String,
    #[serde(default)]
    pub v: u32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub repository: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
    /// The finding's id.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub evidence: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub conversation: Option<String>,
    /// The waiver's reason, if one covered the finding.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub waived: Option<String>,
    /// What a broken ban forbade. The first release did not write this.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub banned: Option<Vec<Subject>>,
    /// The first release did not write this or what follows.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub by: Option<Actor>,
    /// Shared by the runs that judged the same attempt at one piece of work.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scope: Option<String>,
    /// Nothing was blocked.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub trial: bool,
}

/// Whose work a run was of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Actor {
    Agent,
    Person,
    Ci,
    #[serde(other)]
    Unknown,
}

impl LogLine {
    /// Without the field, only a conversation tells.
    pub fn actor(&self) -> Actor {
        self.by.unwrap_or(if self.conversation.is_some() { Actor::Agent } else { Actor::Unknown })
    }

    pub fn rule(&self) -> RuleId {
        self.pattern.as_str().into()
    }

    /// The original log has no time zone; such a time counts as UTC.
    pub fn time(&self) -> Option<Timestamp> {
        let unzoned = || TimeZone::UTC.to_timestamp(self.timestamp.parse::<DateTime>().ok()?).ok();
        self.timestamp.parse().ok().or_else(unzoned)
    }
}
