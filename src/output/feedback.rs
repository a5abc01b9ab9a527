//! What the hooks say: short enough to act on, and tagged at both ends so that it is known again.

use std::fmt::Write;

use crate::base::text;
use crate::model::event::FEEDBACK_TAG;
use crate::model::{Finding, Tier};

const MOST_SHOWN: usize = 5;

pub fn line(words: &str) -> String {
    format!("{FEEDBACK_TAG} {}", text::printable(&text::excerpt(words, 600)))
}

/// For the user, in place of what the agent would have been told.
pub fn of_trial(findings: &[Finding]) -> String {
    message("This is a trial, so the agent was not told.", findings, "Nothing was blocked.")
}

/// `findings` come worst first.
pub fn message(opening: &str, findings: &[Finding], closing: &str) -> String {
    let banner = match findings.first().map(|finding| finding.tier) {
        Some(Tier::Extreme) => "[HARD BLOCK]",
        Some(Tier::High) => "[HIGH]",
        _ => "[MEDIUM]",
    };
    let mut message = line(&format!("{banner} {opening}"));
    let quote = |words: &str, limit| text::printable(&text::excerpt(words, limit)).into_owned();
    for finding in findings.iter().take(MOST_SHOWN) {
        let place = finding.location().map(|place| format!(" at {}", quote(&place, 200))).unwrap_or_default();
        let Finding { id, rule, tier, .. } = finding;
        let _ =
            write!(message, "\n- {} {rule}{place} (id {id}): {}", tier.name(), quote(&finding.message, 300));
        if !finding.evidence.is_empty() {
            let _ = write!(message, "\n  Evidence: {}", quote(&finding.evidence, 160));
        }
        let _ = write!(message, "\n  Required: {}", quote(&finding.fix, 300));
    }
    if findings.len() > MOST_SHOWN {
        let _ = write!(message, "\n- and {} more, listed by `harsh-critic log`", findings.len() - MOST_SHOWN);
    }
    format!("{message}\n{}", line(closing))
}
