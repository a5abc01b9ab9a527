//! The same violation in conversation after conversation.

use std::collections::HashSet;

use crate::model::RuleId;
use crate::model::{Finding, LogLine, Tier};

const RULE: RuleId = RuleId::SameMistakeRepeat;
const OTHER_CONVERSATIONS: usize = 2;

/// How far back the log counts.
pub const REPEAT_DAYS: i64 = 30;

/// Adds a finding for each EXTREME one that two other conversations had too. `earlier` gives this
/// repository's recent EXTREME log lines, and is called only if there is something to look for.
pub fn with_repeats(
    mut findings: Vec<Finding>,
    conversation: &str,
    earlier: impl FnOnce() -> Vec<LogLine>,
) -> Vec<Finding> {
    let is_candidate = |finding: &&Finding| finding.tier == Tier::Extreme && finding.rule != RULE;
    if !findings.iter().any(|finding| is_candidate(&finding)) {
        return findings;
    }
    let earlier = earlier();
    let mut seen = HashSet::new();
    let repeat = |finding: &Finding| {
        // A false claim is the same violation in any words. Anything else has to be the same deed.
        let is_claim = matches!(finding.rule, RuleId::QaWithoutEvidence | RuleId::FakeCompletion);
        let key = if is_claim { finding.rule.name() } else { &finding.id };
        let is_same = |line: &&LogLine| {
            line.pattern == finding.rule.name() && (is_claim || line.id.as_deref() == Some(key))
        };
        let others: HashSet<_> = earlier
            .iter()
            .filter(is_same)
            .filter_map(|line| line.conversation.as_deref())
            .filter(|id| *id != conversation)
            .collect();
        let text = format!(
            "{} other conversations here had this `{}` in the last {REPEAT_DAYS} days.",
            others.len(),
            finding.rule
        );
        (others.len() >= OTHER_CONVERSATIONS && seen.insert(key.to_owned()))
            .then(|| Finding::new(RULE, text).evidence(&finding.evidence).identity(&finding.id))
    };
    let repeats: Vec<_> = findings.iter().filter(is_candidate).filter_map(repeat).collect();
    findings.extend(repeats);
    findings
}
