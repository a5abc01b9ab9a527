//! Remembers unmet requirements per branch, because a lock that was blocked was never committed.

use std::collections::BTreeMap;
use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Debt, Owed};
use crate::git::Repo;
use crate::state;

const FORGET_AFTER_SECONDS: i64 = 90 * 86_400;

#[derive(Default, Serialize, Deserialize)]
struct Stored {
    branches: BTreeMap<String, Dated>,
}

#[derive(Serialize, Deserialize)]
struct Dated {
    at: i64,
    /// HEAD at the time.
    #[serde(default)]
    commit: Option<String>,
    #[serde(flatten)]
    seen: Owed,
}

pub struct Memory {
    file: PathBuf,
    branch: String,
    head: Option<String>,
    stored: Stored,
}

impl Memory {
    pub fn open(repo: &Repo, warnings: &mut Vec<String>) -> Memory {
        let file = repo.place.state_dir().join("requirements.json");
        let head = repo.resolve("HEAD");
        // No branch name has a space.
        let branch = repo.branch().unwrap_or_else(|| format!("at {}", head.as_deref().unwrap_or_default()));
        Memory { stored: state::load(&file, warnings), file, branch, head }
    }

    /// The commit at which the branch was last seen, if it has moved since.
    pub fn earlier_commit(&self) -> Option<&str> {
        self.stored
            .branches
            .get(&self.branch)?
            .commit
            .as_deref()
            .filter(|then| Some(*then) != self.head.as_deref())
    }

    pub fn seen(&self) -> Owed {
        self.stored.branches.get(&self.branch).map(|dated| dated.seen.clone()).unwrap_or_default()
    }

    /// Work may move to another branch, so what is `met` here is forgotten on all of them.
    pub fn save(self, seen: Owed, met: &[String], warnings: &mut Vec<String>) {
        let is_met = |debt: &Debt| met.contains(&debt.key);
        let settles_any = self.stored.branches.values().any(|dated| dated.seen.debts.iter().any(is_met));
        let previous = self.seen();
        if !settles_any && (seen == previous || seen.debts.is_empty() && previous.debts.is_empty()) {
            return;
        }
        let now = Timestamp::now().as_second();
        state::update(&self.file, warnings, |stored: &mut Stored| {
            stored.branches.values_mut().for_each(|dated| dated.seen.debts.retain(|debt| !is_met(debt)));
            stored.branches.insert(self.branch, Dated { at: now, commit: self.head, seen });
            stored
                .branches
                .retain(|_, dated| !dated.seen.debts.is_empty() && now - dated.at < FORGET_AFTER_SECONDS);
        });
    }
}
