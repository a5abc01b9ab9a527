//! Weighs the diff check's findings by what was asked for, and by whose work they undo.

use std::collections::HashSet;

use super::diff;
use crate::facts::lock::{Item, Lock};
use crate::facts::runners;
use crate::model::{Finding, RuleId, Subject, Tier};

pub fn is_removal(finding: &Finding) -> bool {
    matches!(finding.rule, RuleId::FeatureDeleted | RuleId::TestDeleted) && !finding.losses().is_empty()
}

/// What a change takes from an earlier revision: the start of its branch, or the parent of an amended commit.
pub struct SinceStart {
    harmed: HashSet<Subject>,
    /// Something of the start is lost under a name that it has had only since.
    has_renamed_loss: bool,
}

impl SinceStart {
    /// `earlier` and `now` are the findings from the start to either side of the change, whose own are `found`.
    pub fn new(earlier: &[Finding], now: &[Finding], found: &[Finding]) -> SinceStart {
        let subjects = |findings: &[Finding]| -> HashSet<Subject> {
            let about_old_code = findings.iter().filter(|finding| !finding.rule.is_about_new_work());
            about_old_code.flat_map(|finding| finding.subjects.clone()).collect()
        };
        let harmed = &subjects(now) - &subjects(earlier);
        SinceStart { has_renamed_loss: !harmed.is_subset(&subjects(found)), harmed }
    }

    /// A finding about nothing that the start had only takes back the work of `author`.
    pub fn weigh(&self, finding: Finding, author: &str) -> Finding {
        let is_about_code = finding.rule != RuleId::CheckDisabled && !finding.rule.is_about_new_work();
        let is_own =
            !finding.subjects.is_empty() && !finding.subjects.iter().any(|it| self.harmed.contains(it));
        if is_about_code && is_own && !self.has_renamed_loss {
            return finding
                .overruled(Tier::Medium)
                .fix(format!("Nothing, if it is intended. Only {author} had this."));
        }
        finding
    }
}

/// `earlier` are the locks before the change.
pub fn weigh_by_lock(mut finding: Finding, locks: &[Lock], earlier: &[Lock]) -> Finding {
    if finding.rule == RuleId::TestVacuous {
        let proves =
            |item: &&Item| item.is_done() && finding.subjects.iter().any(|test| is_proof_of(test, item));
        let Some(item) = locks.iter().flat_map(Lock::required).find(proves) else { return finding };
        finding.message += &format!(", and it is the proof of the requirement \"{}\"", item.excerpt());
        return finding.tier(Tier::Extreme);
    }
    let is_asked_in = |locks: &[Lock]| {
        let items = || locks.iter().flat_map(|lock| &lock.items);
        finding.subjects.iter().all(|subject| items().any(|item| diff::names_as_removed(&item.text, subject)))
    };
    match () {
        () if !is_removal(&finding) => finding,
        () if is_asked_in(earlier) => finding.overruled(Tier::Medium).fix("Nothing. The lock asks for this."),
        // Whoever made the change may have written that item too.
        () if is_asked_in(locks) => {
            let tier = finding.tier.min(Tier::High);
            finding
                .overruled(tier)
                .fix("Nothing, if the new item of the lock that asks for this is the user's.")
        }
        () => finding,
    }
}

fn is_proof_of(test: &Subject, item: &Item) -> bool {
    let as_reported = format!("{}::{}", test.path, test.name);
    item.verify.iter().any(|name| runners::names_test(name, &as_reported))
}
