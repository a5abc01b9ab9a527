//! Follows each task from one version of the lists to the next.

use std::collections::HashMap;

use crate::checks::lock::debts::MAX_COMPARISONS;
use crate::facts::lock::{self, CLOSE_WORDING, Item, Lock, Priority, State, likeness, task_lists};

/// With the same id, less likeness is enough. Ids alone are not, since a new list reuses them.
const CLOSE_WITH_SAME_ID: f64 = 0.35;

#[derive(Clone, Copy)]
pub struct Task<'a> {
    pub path: &'a str,
    pub item: &'a Item,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Loss {
    Deleted,
    Archived,
    Cancelled,
    MadeOptional,
    Deferred,
}

/// What became of the tasks that were open.
#[derive(Default)]
pub struct Fates<'a> {
    /// Each as it was, and as it is.
    pub ticked: Vec<(Task<'a>, Task<'a>)>,
    pub lost: Vec<(Task<'a>, Loss)>,
    pub reworded: Vec<(Task<'a>, Task<'a>)>,
}

pub fn tasks(lists: &[Lock]) -> impl Iterator<Item = Task<'_>> {
    lists.iter().flat_map(|list| list.items.iter().map(|item| Task { path: &list.path, item }))
}

impl Task<'_> {
    /// A parent that waits for its children is not counted beside them.
    pub fn is_open(&self) -> bool {
        self.item.priority != Priority::Optional
            && matches!(self.item.state, State::Open | State::Boxless | State::Deferred)
    }
}

pub fn fates<'a>(before: &'a [Lock], after: &'a [Lock]) -> Fates<'a> {
    let mut fates = Fates::default();
    let old: Vec<Task> = tasks(before).filter(|task| !task_lists::is_archived(task.path)).collect();
    for (was, now) in old.iter().zip(successors(&old, after)).filter(|(was, _)| was.is_open()) {
        let loss = match now.map(|now| (now, now.item.state)) {
            None => Loss::Deleted,
            Some((now, State::Done)) => {
                fates.ticked.push((*was, now));
                continue;
            }
            Some((_, State::StruckOut)) => Loss::Cancelled,
            Some((now, _)) if task_lists::is_archived(now.path) => Loss::Archived,
            Some((now, _)) if now.item.priority == Priority::Optional => Loss::MadeOptional,
            Some((_, State::Deferred)) if was.item.state != State::Deferred => Loss::Deferred,
            Some((now, _)) => {
                fates.reworded.extend((now.item.key() != was.item.key()).then_some((*was, now)));
                continue;
            }
        };
        fates.lost.push((*was, loss));
    }
    fates
}

/// For each old task, the new one that it became. The surest matches are made first.
fn successors<'a>(old: &[Task<'a>], after: &'a [Lock]) -> Vec<Option<Task<'a>>> {
    let worded = |task: Task<'a>| (task, lock::wording(&task.item.text));
    let old: Vec<_> = old.iter().copied().map(worded).collect();
    let mut new: Vec<_> = tasks(after).map(worded).map(Some).collect();
    let mut found = vec![None; old.len()];
    let places: [fn(&Task<'a>) -> [&'a str; 3]; 4] = [
        |task| [task.path, &task.item.section, task.item.label()],
        |task| [task.path, &task.item.section, ""],
        |task| [task.path, "", ""],
        |_| [""; 3],
    ];
    for place in places {
        let mut free: HashMap<_, Vec<usize>> = HashMap::new();
        for (at, (task, words)) in
            new.iter().enumerate().rev().filter_map(|(at, it)| Some((at, it.as_ref()?)))
        {
            free.entry((place(task), words.clone())).or_default().push(at);
        }
        for ((task, words), found) in old.iter().zip(&mut found).filter(|(_, found)| found.is_none()) {
            let at = free.get_mut(&(place(task), words.clone())).and_then(Vec::pop);
            *found = at.and_then(|at| new[at].take()).map(|(task, _)| task);
        }
    }
    let mut new: Vec<_> = new.into_iter().flatten().collect();
    let gone = old.iter().zip(&found).filter(|((task, _), found)| task.is_open() && found.is_none()).count();
    let reach = (MAX_COMPARISONS / gone.max(1)).max(10);
    for ((task, words), found) in
        old.iter().zip(&mut found).filter(|((task, _), found)| task.is_open() && found.is_none())
    {
        let score = |(other, other_words): &(Task, String)| {
            let has_same_id = other.path == task.path
                && !task.item.label().is_empty()
                && other.item.label() == task.item.label();
            likeness(words, other_words) - if has_same_id { CLOSE_WITH_SAME_ID } else { CLOSE_WORDING }
        };
        let scores = new.iter().take(reach).map(score).enumerate().rev().filter(|(_, score)| *score >= 0.0);
        *found = scores.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(at, _)| new.remove(at).0);
    }
    found
}
