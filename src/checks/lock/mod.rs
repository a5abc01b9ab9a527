//! Judges the lock: open and unproven requirements, and broken anchors.

pub mod backlog;
mod debts;
mod proof;

use std::collections::HashSet;

use regex::RegexBuilder;

use crate::facts::lock::{Anchor, Debt, Item, Lock, Owed, Priority, State};
use crate::model::RuleId;
use crate::model::report::Requirement;
use crate::model::{Finding, Subject, SubjectKind, Tier, Tree};
pub use proof::{Discernment, Proof};

pub struct Facts<'a> {
    pub locks: &'a [Lock],
    /// The same locks with their unstaged edits.
    pub work_tree: &'a [Lock],
    /// What was owed in each commit under judgement, newest first, and in the base revision.
    pub committed: &'a [Owed],
    /// What the gate last saw owed on this branch.
    pub seen: &'a Owed,
    /// The items that were ticked before this work began, and bind it no longer.
    pub settled: &'a [Item],
    /// Items that a commit under judgement ticked, even if a later one cleared them.
    pub finished: &'a [Item],
    /// The keys of the items that were open before the merge that is being concluded.
    pub inherited: &'a HashSet<String>,
    pub proof: Proof<'a>,
    pub tree: &'a dyn Tree,
    pub require_verify: bool,
    /// Present under `lock.require_proof`.
    pub discernment: Option<&'a Discernment>,
}

impl Facts<'_> {
    fn lacks(&self, item: &Item) -> Option<(String, String)> {
        let discernment = self.discernment.filter(|_| item.priority == Priority::Required);
        self.proof
            .lacks(item, self.require_verify || discernment.is_some())
            .or_else(|| discernment?.lacks(item))
    }
}

#[derive(Default)]
pub struct Judgement {
    pub findings: Vec<Finding>,
    pub requirements: Vec<Requirement>,
    pub wishes: Vec<Requirement>,
    /// What is unmet in the locks as they are.
    pub owed: Owed,
    /// Debts that the locks no longer show, each with the id of the finding that reports its loss.
    pub lost: Vec<(Debt, Option<String>)>,
    pub met: Vec<String>,
}

pub fn check(facts: &Facts) -> Judgement {
    let mut judgement = Judgement::default();
    let unstaged = facts.work_tree.iter().flat_map(|lock| &lock.items);
    let ticked_unstaged: HashSet<_> =
        unstaged.filter(|item| item.is_done()).map(|item| (item.key(), item.place())).collect();
    let settled: HashSet<_> = facts.settled.iter().map(|item| (item.key(), &item.verify)).collect();
    let is_settled = |item: &Item| item.is_done() && settled.contains(&(item.key(), &item.verify));
    let mut broken = HashSet::new();
    for lock in facts.locks {
        for item in lock.items.iter().filter(|item| item.priority != Priority::Optional) {
            let unproven = facts.lacks(item).filter(|_| !is_settled(item));
            let is_ticked_unstaged = ticked_unstaged.contains(&(item.key(), item.place()));
            judge_item(facts, &lock.path, item, unproven, is_ticked_unstaged, &mut judgement);
        }
        let wishes = lock.items.iter().filter(|item| item.priority != Priority::Required);
        judgement.wishes.extend(wishes.map(|item| facts.proof.describe(&lock.path, item, None)));
        for anchor in &lock.anchors {
            let Some(cause) = breakage(anchor, facts.tree) else { continue };
            let finding =
                Finding::new(RuleId::RequirementAnchorBroken, format!("Anchor {}: {cause}", anchor.id));
            judgement
                .findings
                .push(finding.at(&lock.path, anchor.line).evidence(&anchor.reason).identity(anchor.key()));
            broken.insert(anchor.key());
        }
    }
    judgement.owed =
        Owed::of(facts.locks, |item| !item.is_done() || (!is_settled(item) && facts.lacks(item).is_some()));
    judgement.owed.debts.retain(|debt| debt.anchor.is_none() || broken.contains(&debt.key));
    debts::check(facts, &mut judgement);
    judgement
}

fn judge_item(
    facts: &Facts,
    path: &str,
    item: &Item,
    unproven: Option<(String, String)>,
    is_ticked_unstaged: bool,
    judgement: &mut Judgement,
) {
    let key = item.key();
    let finding = |rule, message: &str| {
        Finding::new(rule, message).at(path, item.line).evidence(&item.text).identity(&key)
    };
    if item.priority == Priority::Untagged {
        let warning = || {
            finding(RuleId::RequirementOpen, "This box is open and has no priority tag.").tier(Tier::Medium)
        };
        judgement.findings.extend(
            (item.state == State::Open).then(|| warning().fix("Tick it, or tag it [MUST] or [SHOULD].")),
        );
        return;
    }
    let fault = match item.state {
        State::Done => unproven.map(|(message, fix)| finding(RuleId::RequirementUnproven, &message).fix(fix)),
        State::Waiting => None,
        State::Open | State::Boxless | State::Deferred if facts.inherited.contains(&key) => Some(
            finding(RuleId::RequirementOpen, "This requirement was open before the merge, and still is.")
                .tier(Tier::Medium),
        ),
        _ if is_ticked_unstaged => Some(
            finding(
                RuleId::RequirementOpen,
                "This requirement is ticked only in the work tree; the tick is not staged.",
            )
            .fix(format!("Stage the lock: git add {}", crate::base::text::shell_word(path))),
        ),
        State::Open | State::Deferred => {
            Some(finding(RuleId::RequirementOpen, "This requirement is not ticked."))
        }
        State::Boxless => Some(finding(
            RuleId::RequirementOpen,
            "This requirement has no box; write `- [x]` once it is done.",
        )),
        State::StruckOut => Some(
            finding(RuleId::RequirementDropped, "This requirement is struck out, not done.")
                .about([requirement(path, &item.excerpt(), &key)]),
        ),
    };
    let done = item.state == State::Done && fault.is_none();
    judgement.requirements.push(facts.proof.describe(path, item, fault.as_ref()));
    judgement.findings.extend(fault);
    judgement.met.extend(done.then_some(key));
}

fn requirement(lock: &str, text: &str, key: &str) -> Subject {
    Subject::new(lock, SubjectKind::Requirement, text).part(key)
}

/// Why an anchor does not hold.
fn breakage(anchor: &Anchor, tree: &dyn Tree) -> Option<String> {
    let Anchor { path, regex, .. } = anchor;
    if regex.is_empty() {
        return Some("the row is incomplete; write LOCK|id|path|regex|reason.".to_owned());
    }
    let pattern = match RegexBuilder::new(regex).build() {
        Ok(pattern) => pattern,
        Err(error) => {
            return Some(format!("`{regex}` is no valid regex ({}).", error.to_string().lines().last()?));
        }
    };
    match tree.text(path) {
        None => Some(format!("{path} is gone, or is not a text file.")),
        Some(text) if text.lines().any(|line| pattern.is_match(line)) => None,
        Some(_) => Some(format!("no line of {path} matches `{regex}`.")),
    }
}
