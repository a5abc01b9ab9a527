//! What a prompt or a report says about a list of tasks.

use std::ops::Range;

use super::Concept::{self, *};
use super::sentence::is_list_item;
use super::{Hit, Sentence, read};
use crate::base::markdown;

/// From this many on, demands are easily lost.
const SEVERAL: usize = 3;

/// The words with which someone calls a whole task list done.
#[derive(Clone, Debug)]
pub struct AllDone {
    pub words: String,
    /// How many tasks it speaks of, as in "all 5 tasks".
    pub count: Option<usize>,
}

/// `was_asked_for_all` makes any plain "done" such a claim.
pub fn claim_of_all_done(text: &str, was_asked_for_all: bool) -> Option<AllDone> {
    let sentences: Vec<Sentence> = read(text).collect();
    let is_done = |it: &&Sentence| Concept::COMPLETION.iter().any(|concept| it.claims_done(*concept));
    let names_part = |it: &Sentence| it.has(Tasks) && it.count_of_all().is_none();
    let is_implied = was_asked_for_all && !sentences.iter().any(|it| names_part(it) || it.admits_work_left());
    sentences.iter().filter(is_done).find_map(|sentence| {
        let count = sentence.count_of_all().or(is_implied.then_some(None))?;
        Some(AllDone { words: sentence.source.to_owned(), count })
    })
}

pub fn asks_for_all(prompt: &str) -> bool {
    let is_order = |it: &Sentence| !it.is_question() && it.all(Whole).all(|whole| !it.is_negated(whole));
    read(prompt).any(|sentence| sentence.count_of_all().is_some() && is_order(&sentence))
}

impl Sentence<'_> {
    /// `Some` if it speaks of all the tasks and of no part of them, with their number if it gives one.
    fn count_of_all(&self) -> Option<Option<usize>> {
        if self.has(Portion) || !self.has(Tasks) {
            return None;
        }
        let between = self.all(Tasks).find_map(|tasks| {
            let gap =
                |whole: &Hit| whole.span.end.min(tasks.span.end)..whole.span.start.max(tasks.span.start);
            let is_near = |gap: &Range<usize>| self.distance(gap.clone(), &Concept::COMPLETION) <= 27;
            self.all(Whole).map(gap).find(is_near)
        })?;
        // Any other figure numbers the tasks that are meant, unless it counts tests.
        let is_elsewhere =
            |(at, _): (usize, &str)| !between.contains(&at) && self.clause(&between).contains(&at);
        if self.text.match_indices(|c: char| c.is_ascii_digit()).any(is_elsewhere) {
            return None;
        }
        let between = self.text.get(between).unwrap_or_default();
        Some(between.split(|c: char| !c.is_ascii_digit()).find_map(|figure| figure.parse().ok()))
    }
}

/// The demands of a prompt that makes several: its list items, or else its sentences that ask for work.
pub fn several_demands(prompt: &str) -> Vec<String> {
    let (mut asking, mut orders) = (Vec::new(), 0);
    for sentence in read(prompt).filter(|it| !it.is_question() || it.has(Request)) {
        let count = sentence.all(Demand).filter(|hit| !sentence.is_negated(hit)).count();
        asking.extend((count > 0).then(|| sentence.source.to_owned()));
        orders += count;
    }
    let lines = markdown::spoken_lines(prompt).map(|(_, line)| line);
    let items: Vec<String> =
        lines.filter(|line| is_list_item(line) && !line.ends_with('?')).map(str::to_owned).collect();
    match orders {
        1.. if items.len() >= SEVERAL => items,
        SEVERAL.. => asking,
        _ => Vec::new(),
    }
}
