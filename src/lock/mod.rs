//! The requirements lock: what a Markdown checklist demands, and what is still owed.

mod line;
mod parse;
pub mod seen;
mod table;

use serde::{Deserialize, Serialize};

use crate::text;

pub use parse::parse;

#[derive(Clone, Debug, Default)]
pub struct Lock {
    pub path: String,
    pub items: Vec<Item>,
    pub anchors: Vec<Anchor>,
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
    StruckOut,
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
    /// The tests that have to pass.
    pub verify: Vec<String>,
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
}

impl Lock {
    pub fn required(&self) -> impl Iterator<Item = &Item> {
        self.items.iter().filter(|item| item.priority == Priority::Required)
    }

    /// The open items, and every anchor: one that holds now can still be removed along with its code.
    pub fn debts(&self) -> Vec<Debt> {
        let open = self.required().filter(|item| item.state != State::Done).map(|item| item.debt(&self.path));
        open.chain(self.anchors.iter().map(|anchor| anchor.debt(&self.path))).collect()
    }
}

impl Item {
    /// The same for two items that differ only in numbering, case, spacing and emphasis.
    pub fn key(&self) -> String {
        text::digest([wording(&self.text)])[..16].to_owned()
    }

    pub fn debt(&self, lock: &str) -> Debt {
        let text = text::excerpt(&self.text, 500);
        Debt { lock: lock.to_owned(), key: self.key(), text, verify: self.verify.clone(), anchor: None }
    }
}

impl Anchor {
    pub fn key(&self) -> String {
        text::digest([&self.path, &self.regex])[..16].to_owned()
    }

    pub fn debt(&self, lock: &str) -> Debt {
        let text =
            text::excerpt(&format!("LOCK|{}|{}|{}|{}", self.id, self.path, self.regex, self.reason), 500);
        Debt { lock: lock.to_owned(), key: self.key(), text, verify: Vec::new(), anchor: Some(self.clone()) }
    }
}

/// The words and signs that carry a requirement's meaning.
pub fn wording(text: &str) -> String {
    let is_meaningful = |c: char| c.is_alphanumeric() || "<>=≤≥≠%+".contains(c);
    let text = line::without_label(text).to_lowercase();
    text.split(|c| !is_meaningful(c)).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}
