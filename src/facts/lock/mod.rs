//! The requirements lock: what a Markdown checklist demands, and what is still owed.

mod hidden;
mod line;
mod list;
mod parse;
mod table;
pub mod task_lists;

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use crate::base::text;
use crate::model::own_files;

pub use parse::parse;

#[derive(Clone, Debug, Default)]
pub struct Lock {
    pub path: String,
    pub items: Vec<Item>,
    pub anchors: Vec<Anchor>,
    /// It ranks its items with tags such as `[MUST]`.
    pub uses_tags: bool,
    /// What the reader passed over that may have been meant as a requirement.
    pub notes: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Priority {
    Required,
    /// No tag, in a file where other items have one.
    Untagged,
    Optional,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Done,
    Open,
    /// Tagged as required, with nothing to tick.
    Boxless,
    /// Struck out or cancelled.
    StruckOut,
    /// Put off, in a tracker that has a status for that.
    Deferred,
    /// Open only because items nested in it are, so it is not reported a second time.
    Waiting,
}

#[derive(Clone, Debug)]
pub struct Item {
    pub line: usize,
    /// Without box, tag and `verify:` clause.
    pub text: String,
    pub priority: Priority,
    pub state: State,
    /// Struck out, whether or not it is ticked.
    pub is_struck: bool,
    /// The tests that have to pass.
    pub verify: Vec<String>,
    /// The nearest heading, which tells apart items with the same words.
    pub section: String,
}

/// A `LOCK|id|path|regex|reason` row.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Anchor {
    #[serde(skip)]
    pub line: usize,
    pub id: String,
    pub path: String,
    pub regex: String,
    pub reason: String,
}

/// A requirement that was unmet at some point, and so may not quietly disappear.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Debt {
    /// The lock that held it.
    pub lock: String,
    pub key: String,
    pub text: String,
    #[serde(default)]
    pub verify: Vec<String>,
    #[serde(default)]
    pub anchor: Option<Anchor>,
    /// Where the item stood, if another one had the same words.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub place: Option<String>,
}

/// What the locks demanded at one moment.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Owed {
    pub debts: Vec<Debt>,
    /// The keys of all items of that moment, none of which can be a later rewording of a debt.
    pub others: Vec<String>,
}

impl Owed {
    /// The unmet items, and every anchor: one that holds now can still be removed along with its code.
    pub fn of(locks: &[Lock], is_unmet: impl Fn(&Item) -> bool) -> Owed {
        let others: Vec<String> = locks.iter().flat_map(|lock| &lock.items).map(Item::key).collect();
        let mut uses: HashMap<&str, usize> = HashMap::new();
        others.iter().for_each(|key| *uses.entry(key).or_default() += 1);
        let mut debts = Vec::new();
        for lock in locks {
            debts.extend(lock.required().filter(|item| is_unmet(item)).map(|item| {
                let key = item.key();
                let place = (uses[key.as_str()] > 1).then(|| item.place());
                let text = item.excerpt();
                Debt { lock: lock.path.clone(), key, text, verify: item.verify.clone(), anchor: None, place }
            }));
            debts.extend(lock.anchors.iter().map(|anchor| anchor.debt(&lock.path)));
        }
        Owed { debts, others }
    }
}

impl Lock {
    /// Every open item of a strict lock binds every commit. Any other list is a backlog.
    pub fn is_strict(&self) -> bool {
        self.path == own_files::LOCK
            || (task_lists::may_be_strict(&self.path) && (self.uses_tags || !self.anchors.is_empty()))
    }

    pub fn required(&self) -> impl Iterator<Item = &Item> {
        self.items.iter().filter(|item| item.priority == Priority::Required)
    }
}

impl Item {
    /// The same for two items that differ only in numbering, case, spacing and emphasis.
    pub fn key(&self) -> String {
        text::digest([wording(&self.text)])[..16].to_owned()
    }

    /// Its text as a debt keeps it.
    pub fn excerpt(&self) -> String {
        text::excerpt(&self.text, 500)
    }

    pub fn is_done(&self) -> bool {
        self.state == State::Done
    }

    /// Its number or id, such as `T001`, or nothing.
    pub fn label(&self) -> &str {
        self.text.strip_suffix(line::without_label(&self.text)).unwrap_or_default()
    }

    /// Its heading and its label.
    pub fn place(&self) -> String {
        text::digest([&self.section, self.label()])[..8].to_owned()
    }
}

impl Anchor {
    pub fn key(&self) -> String {
        text::digest([&self.path, &self.regex])[..16].to_owned()
    }

    pub fn debt(&self, lock: &str) -> Debt {
        let text =
            text::excerpt(&format!("LOCK|{}|{}|{}|{}", self.id, self.path, self.regex, self.reason), 500);
        Debt {
            lock: lock.to_owned(),
            key: self.key(),
            text,
            verify: Vec::new(),
            anchor: Some(self.clone()),
            place: None,
        }
    }
}

/// How alike two wordings are, from 0 to 1, for one to count as a rewording of the other.
pub const CLOSE_WORDING: f64 = 0.6;

/// Of two results of [`wording`]. A note, however long, added to the old words leaves them close.
pub fn likeness(old: &str, new: &str) -> f64 {
    let mut new_words = new.split(' ');
    let keeps_every_word = old.split(' ').all(|word| new_words.any(|kept| kept == word));
    strsim::sorensen_dice(old, new).max(if keeps_every_word { CLOSE_WORDING } else { 0.0 })
}

/// The words and signs that carry a requirement's meaning.
pub fn wording(text: &str) -> String {
    let is_meaningful = |c: char| c.is_alphanumeric() || "<>=≤≥≠%+#".contains(c);
    let text = line::without_label(text).to_lowercase();
    text.split(|c| !is_meaningful(c)).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}
