//! The findings that stand, and what would clear each.

use serde::{Deserialize, Serialize};

use crate::model::Finding;

/// Past this, the oldest finding of the lowest tier goes.
const MAX_KEPT: usize = 40;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    /// Stands, unless it was an edit that git then undoes.
    #[serde(rename = "deed")]
    Action,
    /// Cleared by a passing test run or a retraction.
    TestClaim,
    /// Cleared when the failing run passes, by a retraction, or when the agent works on the code.
    DoneClaim,
    /// Counts only if the turn ends on it.
    Ending,
    /// The same, and whether or not the message calls the work done.
    Fact,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Entry {
    pub finding: Finding,
    pub kind: Kind,
    pub turn: u64,
    /// How many tool calls had been made.
    pub calls: u64,
    /// The files whose restoring would undo it. Empty if nothing would.
    #[serde(default)]
    pub paths: Vec<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Ledger(Vec<Entry>);

impl Ledger {
    pub fn add(&mut self, mut entry: Entry) {
        if let Some(old) = self.0.iter().find(|old| old.finding.id == entry.finding.id) {
            if old.finding.tier > entry.finding.tier && entry.kind == Kind::Action {
                entry.finding = old.finding.clone();
            }
            entry.paths.retain(|path| !old.paths.contains(path));
            entry.paths.extend_from_slice(&old.paths);
        }
        entry.paths.truncate(MAX_KEPT);
        self.clear(|old| old.finding.id == entry.finding.id);
        self.0.push(entry);
        if self.0.len() > MAX_KEPT {
            let least = (0..self.0.len()).min_by_key(|index| self.0[*index].finding.tier);
            self.0.remove(least.unwrap_or_default());
        }
    }

    pub fn clear(&mut self, is_cleared: impl Fn(&Entry) -> bool) {
        self.0.retain(|entry| !is_cleared(entry));
    }

    /// Clears the forbidden edits whose files have all been put back.
    pub fn undo(&mut self, is_restored: impl Fn(&str) -> bool) {
        self.0.retain_mut(|entry| {
            let was_edit = !entry.paths.is_empty();
            entry.paths.retain(|path| !is_restored(path));
            !was_edit || !entry.paths.is_empty()
        });
    }

    /// After a commit, what git has is the forbidden edit itself.
    pub fn seal(&mut self) {
        self.0.iter_mut().for_each(|entry| entry.paths.clear());
    }

    pub fn findings(&self, is_wanted: impl Fn(&Entry) -> bool) -> Vec<Finding> {
        self.0.iter().filter(|entry| is_wanted(entry)).map(|entry| entry.finding.clone()).collect()
    }
}
