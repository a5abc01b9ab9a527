//! Follows each requirement that was once unmet: it may be finished, but not dropped.

use std::collections::{HashMap, HashSet};

use super::{Facts, Judgement, breakage, requirement};
use crate::facts::lock::{self, Anchor, CLOSE_WORDING, Debt, Item, Lock, Priority, likeness};
use crate::model::RuleId;
use crate::model::{Finding, Tier};

/// How many pairs of wordings are compared at most. Only hundreds of rewordings at once reach it.
pub const MAX_COMPARISONS: usize = 100_000;

/// An item with its lock's path, which is `None` once the item has been cleared.
type Placed<'a> = (Option<&'a str>, &'a Item);

pub fn check(facts: &Facts, judgement: &mut Judgement) {
    let present =
        facts.locks.iter().flat_map(|lock| lock.items.iter().map(|item| (Some(lock.path.as_str()), item)));
    let items: Vec<(String, Placed)> = present
        .chain(facts.finished.iter().map(|item| (None, item)))
        .map(|placed| (placed.1.key(), placed))
        .collect();
    let mut by_key: HashMap<&str, Vec<Placed>> = HashMap::new();
    items.iter().for_each(|(key, placed)| by_key.entry(key).or_default().push(*placed));
    let unstaged: HashSet<String> = facts.work_tree.iter().flat_map(Lock::required).map(Item::key).collect();

    let mut handled = HashSet::new();
    for (owed, is_committed) in facts.committed.iter().map(|owed| (owed, true)).chain([(facts.seen, false)]) {
        let known: HashSet<&String> = owed.others.iter().collect();
        let newcomers = items
            .iter()
            .filter(|(key, (_, item))| item.priority == Priority::Required && !known.contains(key));
        let mut newcomers: Vec<(String, Placed)> =
            newcomers.map(|(_, placed)| (lock::wording(&placed.1.text), *placed)).collect();
        let gone = owed.debts.iter().filter(|debt| !by_key.contains_key(debt.key.as_str())).count();
        let reach = (MAX_COMPARISONS / gone.max(1)).max(10);
        for debt in owed.debts.iter().filter(|debt| handled.insert((&debt.key, &debt.verify, &debt.place))) {
            let same = by_key.get(debt.key.as_str()).into_iter().flatten();
            // A twin that is still open stands in for the debt, wherever it is.
            let same = same.filter(|(_, item)| {
                !item.is_done() || debt.place.as_ref().is_none_or(|place| *place == item.place())
            });
            let finding =
                match (&debt.anchor, same.min_by_key(|(_, item)| item.priority != Priority::Required)) {
                    (Some(anchor), _) => lost_anchor(facts, debt, anchor),
                    (None, Some(placed)) if placed.1.priority == Priority::Required => {
                        lost_proof(debt, placed.1)
                            .or_else(|| struck(debt, placed.1))
                            .map(|finding| locate(finding, *placed))
                    }
                    (None, Some(placed)) => {
                        Some(locate(dropped(debt, "An open requirement was downgraded."), *placed))
                    }
                    (None, None) if !is_committed && debt.place.is_none() && unstaged.contains(&debt.key) => {
                        judgement.lost.push((debt.clone(), None));
                        None
                    }
                    (None, None) => Some(reworded_or_deleted(facts, debt, &mut newcomers, reach)),
                };
            let Some(finding) = finding else { continue };
            if finding.rule == RuleId::RequirementDropped && finding.tier == Tier::Extreme {
                judgement.met.retain(|key| *key != debt.key);
                judgement.lost.push((debt.clone(), Some(finding.id.clone())));
            }
            judgement.findings.push(finding);
        }
    }
}

fn locate(finding: Finding, (path, item): Placed) -> Finding {
    match path {
        Some(path) => finding.at(path, item.line),
        None => finding,
    }
}

fn dropped(debt: &Debt, message: &str) -> Finding {
    Finding::new(RuleId::RequirementDropped, message)
        .in_file(&debt.lock)
        .evidence(&debt.text)
        .identity(&debt.key)
        .about([requirement(&debt.lock, &debt.text, &debt.key)])
}

fn reworded(debt: &Debt, now: &str) -> Finding {
    Finding::new(
        RuleId::RequirementReworded,
        format!("An unmet requirement was reworded. It said: {}", debt.text),
    )
    .in_file(&debt.lock)
    .evidence(now)
}

/// People strike out what they have finished as well as what they have given up.
fn struck(debt: &Debt, item: &Item) -> Option<Finding> {
    (item.is_done() && item.is_struck && item.verify.is_empty()).then(|| {
        dropped(debt, "An open requirement was ticked and struck out, which may mean that it was given up.")
            .tier(Tier::High)
            .fix("If it is done, take the strike off. If it is not, untick it.")
    })
}

/// Taking the test's name off an item is the cheapest way past `requirement-unproven`.
fn lost_proof(debt: &Debt, item: &Item) -> Option<Finding> {
    // Quoting a name that holds a comma joins what were read as two.
    let lost = debt.verify.iter().find(|name| {
        !item.verify.iter().any(|kept| kept.split(", ").any(|part| part == *name) || kept == *name)
    })?;
    Some(if item.verify.len() < debt.verify.len() {
        dropped(debt, &format!("`verify: {lost}` was taken off an unmet requirement."))
            .fix("Put the clause back, and make that test pass.")
    } else {
        let message =
            format!("An unmet requirement now names `{}` instead of `{lost}`.", item.verify.join("`, `"));
        Finding::new(RuleId::RequirementReworded, message).in_file(&debt.lock).evidence(&item.text)
    })
}

fn lost_anchor(facts: &Facts, debt: &Debt, anchor: &Anchor) -> Option<Finding> {
    let mut rows = facts.locks.iter().flat_map(|lock| &lock.anchors);
    if rows.clone().any(|row| row.key() == debt.key) {
        return None;
    }
    breakage(anchor, facts.tree)?;
    Some(match rows.find(|row| row.id == anchor.id) {
        Some(row) => reworded(debt, &row.debt(&debt.lock).text).at(&debt.lock, row.line),
        None => dropped(debt, "A LOCK row was removed together with the code that it pins.")
            .fix("Restore the row and the code."),
    })
}

/// Each newcomer can stand in for one debt only, and only the first `reach` of them are tried.
fn reworded_or_deleted(
    facts: &Facts,
    debt: &Debt,
    newcomers: &mut Vec<(String, Placed)>,
    reach: usize,
) -> Finding {
    let old = lock::wording(&debt.text);
    let scores = newcomers.iter().take(reach).map(|(new, _)| likeness(&old, new)).enumerate().rev();
    if let Some((index, _)) =
        scores.filter(|(_, score)| *score >= CLOSE_WORDING).max_by(|a, b| a.1.total_cmp(&b.1))
    {
        let (_, placed) = newcomers.remove(index);
        let lost = lost_proof(debt, placed.1).filter(|finding| finding.tier == Tier::Extreme);
        return locate(lost.unwrap_or_else(|| reworded(debt, &placed.1.text)), placed);
    }
    let has_lock = facts.locks.iter().any(|lock| lock.path == debt.lock);
    dropped(
        debt,
        if has_lock {
            "An open requirement was deleted."
        } else {
            "The lock was deleted with this requirement open."
        },
    )
}
