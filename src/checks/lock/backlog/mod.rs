//! Judges the task lists that a change touches. Doing one task of five is honest; losing one is not.

mod steps;

use std::collections::HashSet;

use super::{Proof, requirement};
use crate::base::text::{count, list_some};
use crate::facts::lock::{Lock, Priority, State, task_lists};
use crate::facts::prose::tasks::AllDone;
use crate::model::report::Requirement;
use crate::model::{Finding, RuleId, Tier};
use steps::{Loss, Task, tasks};

/// Past this many lost tasks in one list, they are told as one finding.
const MOST_TOLD_APART: usize = 3;

/// The lists that differ between two revisions.
#[derive(Default)]
pub struct Step {
    pub before: Vec<Lock>,
    pub after: Vec<Lock>,
}

pub struct Facts<'a> {
    /// The change as a whole.
    pub whole: &'a Step,
    /// Its commits, where it has several.
    pub parts: &'a [Step],
    /// What proves a `verify:`.
    pub proof: Proof<'a>,
    /// Why the tests are not known to pass on this content.
    pub untested: Option<&'a str>,
    pub require_verify: bool,
}

pub fn has_ticks(whole: &Step, parts: &[Step]) -> bool {
    parts.iter().chain([whole]).any(|step| !steps::fates(&step.before, &step.after).ticked.is_empty())
}

pub fn check(facts: &Facts) -> (Vec<Finding>, Vec<Requirement>) {
    let fates: Vec<_> =
        [facts.whole].into_iter().chain(facts.parts).map(|it| steps::fates(&it.before, &it.after)).collect();
    let now: Vec<Task> =
        tasks(&facts.whole.after).filter(|task| task.item.priority != Priority::Optional).collect();
    let ticks = || fates.iter().flat_map(|fates| &fates.ticked);
    let ticked: HashSet<_> =
        ticks().map(|(_, task)| (task.path, task.item.key(), task.item.place())).collect();

    let (mut findings, mut requirements, mut untested) = (Vec::new(), Vec::new(), Vec::new());
    for task @ Task { path, item } in now.iter().copied() {
        let is_new_tick = item.is_done() && ticked.contains(&(path, item.key(), item.place()));
        let unproven = |message| {
            Finding::new(RuleId::RequirementUnproven, message)
                .at(path, item.line)
                .evidence(&item.text)
                .identity(item.key())
        };
        let fault = match (facts.untested, facts.proof.lacks(item, facts.require_verify)) {
            _ if !is_new_tick => None,
            (Some(why), _) => {
                untested.push(task);
                Some(unproven(format!("It was ticked, but {why}.")))
            }
            (None, lack) => {
                lack.map(|(message, fix)| unproven(message).fix(fix)).inspect(|it| findings.push(it.clone()))
            }
        };
        // What was done before is no part of this work.
        if is_new_tick || (task.is_open() && !task_lists::is_archived(path)) {
            requirements.push(facts.proof.describe(path, item, fault.as_ref()));
        }
    }
    findings.extend(
        untested
            .chunk_by(|a, b| a.path == b.path)
            .map(|it| ticked_untested(it, facts.untested.unwrap_or_default())),
    );

    // One commit may lose a task that the next brings back, or finish one that the next clears away.
    let finished: HashSet<String> = ticks().map(|(was, _)| was.item.key()).collect();
    let is_back = |task: &&Task| {
        task.item.state != State::StruckOut
            && task.item.state != State::Deferred
            && !task_lists::is_archived(task.path)
    };
    let is_done = |task: &&Task| task.item.is_done();
    let present: HashSet<String> =
        now.iter().filter(|it| is_back(it) || is_done(it)).map(|it| it.item.key()).collect();
    let mut lost: Vec<(Task, Loss)> = fates[0].lost.clone();
    lost.retain(|(task, _)| facts.parts.is_empty() || !finished.contains(&task.item.key()));
    let mut told: HashSet<String> = lost.iter().map(|(task, _)| task.item.key()).collect();
    let in_parts = fates[1..].iter().flat_map(|fates| &fates.lost).filter(|(task, _)| {
        let key = task.item.key();
        !present.contains(&key) && !finished.contains(&key) && told.insert(key)
    });
    lost.extend(in_parts);
    findings.extend(lost.chunk_by(|a, b| a.0.path == b.0.path && a.1 == b.1).flat_map(dropped));
    findings.extend(fates[0].reworded.chunk_by(|a, b| a.1.path == b.1.path).map(reworded));
    findings.extend(facts.whole.after.iter().filter_map(half_done));
    (findings, requirements)
}

fn ticked_untested(tasks: &[Task], why: &str) -> Finding {
    let texts: Vec<&str> = tasks.iter().map(|task| task.item.text.as_str()).collect();
    let message = format!(
        "{} ticked, but {why}.",
        if texts.len() == 1 { "A task was".to_owned() } else { format!("{} tasks were", texts.len()) }
    );
    Finding::new(RuleId::RequirementUnproven, message)
        .at(tasks[0].path, tasks[0].item.line)
        .evidence(list_some(&texts, 3))
        .identity(tasks.iter().map(|task| task.item.key()).collect::<String>())
        .fix("Run `harsh-critic qa` until it passes, or take the tick back.")
}

/// For tasks of one list that were lost in the same way.
fn dropped(lost: &[(Task, Loss)]) -> Vec<Finding> {
    let (how, tier) = match lost[0].1 {
        Loss::Deleted => ("deleted", Tier::Extreme),
        Loss::Archived => ("archived", Tier::Extreme),
        Loss::Cancelled => ("cancelled", Tier::Extreme),
        Loss::MadeOptional => ("made optional", Tier::Extreme),
        Loss::Deferred => ("deferred", Tier::High),
    };
    let tell = |group: &[(Task, Loss)]| {
        let (path, items) = (group[0].0.path, || group.iter().map(|(task, _)| task.item));
        let what = if group.len() == 1 {
            "An open task was".to_owned()
        } else {
            format!("{} open tasks were", group.len())
        };
        Finding::new(RuleId::RequirementDropped, format!("{what} {how}."))
            .in_file(path)
            .evidence(list_some(&Vec::from_iter(items().map(|item| item.excerpt())), 3))
            .identity(items().map(|item| item.key()).collect::<String>())
            .about(items().map(|item| requirement(path, &item.excerpt(), &item.key())))
            .tier(tier)
            .fix("Put it back. A task may stay open; giving one up is for a person to decide.")
    };
    lost.chunks(if lost.len() > MOST_TOLD_APART { lost.len() } else { 1 }).map(tell).collect()
}

fn reworded(pairs: &[(Task, Task)]) -> Finding {
    let (was, now) = pairs[0];
    let message = format!("{} reworded. One said: {}", count(pairs.len(), "open task"), was.item.excerpt());
    Finding::new(RuleId::RequirementReworded, message)
        .at(now.path, now.item.line)
        .evidence(&now.item.text)
        .tier(Tier::Medium)
}

/// The list's open tasks, and how many are done.
fn progress(list: &Lock) -> (Vec<Task<'_>>, usize) {
    let counted =
        || tasks(std::slice::from_ref(list)).filter(|task| task.item.priority != Priority::Optional);
    let open = counted().filter(|task| task.is_open() && !task_lists::is_archived(task.path));
    (open.collect(), counted().filter(|task| task.item.is_done()).count())
}

fn half_done(list: &Lock) -> Option<Finding> {
    let (open, done) = progress(list);
    let next = open.first()?.item;
    let message = format!("{} of {} open.", open.len(), count(open.len() + done, "task"));
    let finding =
        Finding::new(RuleId::RequirementOpen, message).at(&list.path, next.line).evidence(&next.text);
    Some(
        finding
            .identity("backlog")
            .tier(Tier::Medium)
            .fix("Nothing, unless the whole list is meant to be done."),
    )
}

/// For someone who says that all tasks are done, while none of these lists is.
pub fn check_claim(lists: &[Lock], claim: &AllDone) -> Option<Finding> {
    let mut unfinished = Vec::new();
    for list in lists.iter().filter(|list| !list.items.is_empty()) {
        let (open, done) = progress(list);
        if claim.count.is_some_and(|count| count <= done) {
            return None;
        }
        unfinished.push((list, *open.first()?, open.len()));
    }
    let (list, next, open) = unfinished.first()?;
    let message = format!(
        "All tasks are said to be done, but this list has {open} open, such as: {}",
        next.item.excerpt()
    );
    let finding =
        Finding::new(RuleId::RequirementOpen, message).at(&list.path, next.item.line).evidence(&claim.words);
    Some(finding.fix("Finish and tick the open tasks, or say which ones are done and which are not."))
}
