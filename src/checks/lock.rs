//! Judges the lock: open, unproven and dropped requirements, and broken anchors.

use std::collections::{HashMap, HashSet};

use regex::RegexBuilder;

use crate::change::Tree;
use crate::evidence::Record;
use crate::finding::{Finding, Tier};
use crate::lock::{self, Anchor, Debt, Item, Lock, Priority, State};
use crate::report::Requirement;
use crate::runner;

/// How alike two wordings are, from 0 to 1, for one to count as a rewording of the other.
const CLOSE_WORDING: f64 = 0.6;

/// What can prove a `verify:` clause.
pub enum Proof<'a> {
    Recorded(&'a Record),
    /// An agent hook saw the tests pass after the last edit.
    Witnessed,
    Lacking(&'static str),
}

pub struct Facts<'a> {
    pub locks: &'a [Lock],
    /// The same locks with their unstaged edits.
    pub work_tree: &'a [Lock],
    /// What was unmet in the base revision or in a commit under judgement.
    pub committed_debts: &'a [Debt],
    /// What the gate has seen unmet on this branch.
    pub seen_debts: &'a [Debt],
    /// The keys of the items that existed beside those debts.
    pub earlier_keys: &'a HashSet<String>,
    /// Items that a commit under judgement ticked, even if a later one cleared them.
    pub finished: &'a [Item],
    pub proof: Proof<'a>,
    pub tree: &'a dyn Tree,
    pub require_verify: bool,
}

#[derive(Default)]
pub struct Judgement {
    pub findings: Vec<Finding>,
    pub requirements: Vec<Requirement>,
    /// What to remember for the next run, each with the id of the finding that reports its loss.
    pub unmet: Vec<(Debt, Option<String>)>,
    pub met: Vec<String>,
}

pub fn check(facts: &Facts) -> Judgement {
    let mut judgement = Judgement::default();
    let ticked_unstaged: HashSet<String> = facts
        .work_tree
        .iter()
        .flat_map(|lock| &lock.items)
        .filter(|item| item.state == State::Done)
        .map(Item::key)
        .collect();
    for lock in facts.locks {
        for item in lock.items.iter().filter(|item| item.priority != Priority::Optional) {
            judge_item(facts, &lock.path, item, &ticked_unstaged, &mut judgement);
        }
        for anchor in &lock.anchors {
            let Some(cause) = breakage(anchor, facts.tree) else { continue };
            let finding = Finding::new("requirement-anchor-broken", format!("Anchor {}: {cause}", anchor.id));
            judgement
                .findings
                .push(finding.at(&lock.path, anchor.line).evidence(&anchor.reason).identity(anchor.key()));
            judgement.unmet.push((anchor.debt(&lock.path), None));
        }
    }
    judge_debts(facts, &mut judgement);
    judgement
}

fn judge_item(
    facts: &Facts,
    path: &str,
    item: &Item,
    ticked_unstaged: &HashSet<String>,
    judgement: &mut Judgement,
) {
    let key = item.key();
    let finding = |rule, message: &str| {
        Finding::new(rule, message).at(path, item.line).evidence(&item.text).identity(&key)
    };
    if item.priority == Priority::Untagged {
        let warning =
            || finding("requirement-open", "This box is open and has no priority tag.").tier(Tier::Medium);
        judgement.findings.extend(
            (item.state == State::Open).then(|| warning().fix("Tick it, or tag it [MUST] or [SHOULD].")),
        );
        return;
    }
    let fault = match item.state {
        State::Done => {
            unproven(facts, item).map(|(message, fix)| finding("requirement-unproven", &message).fix(fix))
        }
        State::Waiting => None,
        _ if ticked_unstaged.contains(&key) => Some(
            finding(
                "requirement-open",
                "This requirement is ticked only in the work tree; the tick is not staged.",
            )
            .fix(format!("Stage the lock: git add {}", crate::text::shell_word(path))),
        ),
        State::Open => Some(finding("requirement-open", "This requirement is not ticked.")),
        State::Boxless => {
            Some(finding("requirement-open", "This requirement has no box; write `- [x]` once it is done."))
        }
        State::StruckOut => Some(finding("requirement-dropped", "This requirement is struck out, not done.")),
    };
    let done = item.state == State::Done && fault.is_none();
    let proof = match &fault {
        Some(fault) => fault.message.clone(),
        None if !done => "Items nested in it are open.".to_owned(),
        None if item.verify.is_empty() => "Ticked; it names no test.".to_owned(),
        None => format!("Passed: {}", item.verify.join(", ")),
    };
    judgement.requirements.push(Requirement {
        path: path.to_owned(),
        line: item.line,
        text: item.text.clone(),
        done,
        proof,
    });
    judgement.findings.extend(fault);
    if done {
        judgement.met.push(key);
    } else {
        judgement.unmet.push((item.debt(path), None));
    }
}

/// Why a ticked item does not count, and what to do.
fn unproven(facts: &Facts, item: &Item) -> Option<(String, String)> {
    if item.verify.is_empty() {
        let fix = "Name the test that proves it, as in `(verify: test_name)`.";
        return facts.require_verify.then(|| ("This requirement names no test.".to_owned(), fix.to_owned()));
    }
    let rerun = "Make that test pass, then run `harsh-critic qa`.";
    let record = match facts.proof {
        Proof::Witnessed => return None,
        Proof::Lacking(why) => {
            return Some((
                format!("`{}` is not shown to pass: {why}.", item.verify.join("`, `")),
                rerun.to_owned(),
            ));
        }
        Proof::Recorded(record) => record,
    };
    let missing = item.verify.iter().find(|name| !record.shows_passing(name))?;
    let nameless = record.runs.iter().find(|run| run.passed > 0 && run.passed_tests.is_empty());
    Some(match nameless.and_then(|run| run.runner.as_deref()) {
        Some(runner) => (
            format!("`{missing}` is not shown to pass: the recorded output has no test names."),
            format!("Run `harsh-critic qa` again so that names are printed: {}", runner::names_hint(runner)),
        ),
        None => (format!("No test called `{missing}` passed in the recorded run."), rerun.to_owned()),
    })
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

fn judge_debts(facts: &Facts, judgement: &mut Judgement) {
    let mut present: HashMap<String, (&str, &Item)> = HashMap::new();
    for (path, item) in
        facts.locks.iter().flat_map(|lock| lock.items.iter().map(|item| (lock.path.as_str(), item)))
    {
        if item.priority == Priority::Required || !present.contains_key(&item.key()) {
            present.insert(item.key(), (path, item));
        }
    }
    let unstaged: HashSet<String> = facts.work_tree.iter().flat_map(Lock::required).map(Item::key).collect();
    let finished: HashMap<String, &Item> = facts.finished.iter().map(|item| (item.key(), item)).collect();
    let is_new =
        |key: &String, item: &Item| item.priority == Priority::Required && !facts.earlier_keys.contains(key);
    let mut newcomers: Vec<(&str, &Item)> =
        present.iter().filter(|(key, (_, item))| is_new(key, item)).map(|(_, found)| *found).collect();
    let cleared = finished.iter().filter(|(key, item)| is_new(key, item) && !present.contains_key(*key));
    newcomers.extend(cleared.map(|(_, item)| ("", *item)));
    newcomers.sort_by_key(|(path, item)| (*path, item.line));

    let mut handled = HashSet::new();
    let debts = facts
        .committed_debts
        .iter()
        .map(|debt| (debt, true))
        .chain(facts.seen_debts.iter().map(|debt| (debt, false)));
    for (debt, is_committed) in debts.filter(|(debt, _)| handled.insert((&debt.key, &debt.verify))) {
        let finding = match (&debt.anchor, present.get(&debt.key)) {
            (Some(anchor), _) => lost_anchor(facts, debt, anchor),
            (None, Some((path, item))) if item.priority == Priority::Required => {
                lost_proof(debt, item).map(|finding| finding.at(path, item.line))
            }
            (None, _) if finished.contains_key(&debt.key) => None,
            (None, Some((path, item))) => {
                Some(dropped(debt, "An open requirement was downgraded.").at(path, item.line))
            }
            (None, None) if !is_committed && unstaged.contains(&debt.key) => {
                judgement.unmet.push((debt.clone(), None));
                None
            }
            (None, None) => Some(reworded_or_deleted(facts, debt, &mut newcomers)),
        };
        let Some(finding) = finding else { continue };
        if finding.rule == "requirement-dropped" {
            judgement.met.retain(|key| *key != debt.key);
            judgement.unmet.push((debt.clone(), Some(finding.id.clone())));
        }
        judgement.findings.push(finding);
    }
}

fn dropped(debt: &Debt, message: &str) -> Finding {
    Finding::new("requirement-dropped", message).in_file(&debt.lock).evidence(&debt.text).identity(&debt.key)
}

fn reworded(debt: &Debt, now: &str) -> Finding {
    Finding::new("requirement-reworded", format!("An unmet requirement was reworded. It said: {}", debt.text))
        .in_file(&debt.lock)
        .evidence(now)
}

/// Taking the test's name off an item is the cheapest way past `requirement-unproven`.
fn lost_proof(debt: &Debt, item: &Item) -> Option<Finding> {
    let lost = debt.verify.iter().find(|name| !item.verify.contains(name))?;
    Some(if item.verify.len() < debt.verify.len() {
        dropped(debt, &format!("`verify: {lost}` was taken off an unmet requirement."))
            .fix("Put the clause back, and make that test pass.")
    } else {
        let message =
            format!("An unmet requirement now names `{}` instead of `{lost}`.", item.verify.join("`, `"));
        Finding::new("requirement-reworded", message).evidence(&item.text)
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

/// Each newcomer can stand in for one debt only.
fn reworded_or_deleted(facts: &Facts, debt: &Debt, newcomers: &mut Vec<(&str, &Item)>) -> Finding {
    let old = lock::wording(&debt.text);
    let likeness = |item: &Item| strsim::sorensen_dice(&old, &lock::wording(&item.text));
    let closest =
        newcomers.iter().map(|(_, item)| likeness(item)).enumerate().max_by(|a, b| a.1.total_cmp(&b.1));
    if let Some((index, _)) = closest.filter(|(_, likeness)| *likeness >= CLOSE_WORDING) {
        let (path, item) = newcomers.remove(index);
        let lost = lost_proof(debt, item).filter(|finding| finding.tier == Tier::Extreme);
        let finding = lost.unwrap_or_else(|| reworded(debt, &item.text));
        return if path.is_empty() { finding } else { finding.at(path, item.line) };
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
