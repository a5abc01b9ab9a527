//! Remembers unmet requirements per branch, because a lock that was blocked was never committed.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::facts::lock::{Debt, Owed};
use crate::system::git::Repo;
use crate::system::state;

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
    /// The length of HEAD's reflog at the time.
    #[serde(default)]
    moves: usize,
    #[serde(flatten)]
    seen: Owed,
}

pub struct Memory<'a> {
    repo: &'a Repo,
    file: PathBuf,
    branch: String,
    head: Option<String>,
    stored: Stored,
    /// The stored branch whose work this is, which may have had another name.
    source: Option<String>,
}

impl<'a> Memory<'a> {
    pub fn open(repo: &'a Repo, warnings: &mut Vec<String>) -> Self {
        let file = repo.place.state_dir().join("requirements.json");
        let head = repo.resolve("HEAD");
        // No branch name has a space.
        let branch = repo.branch().unwrap_or_else(|| format!("at {}", head.as_deref().unwrap_or_default()));
        let mut memory =
            Memory { repo, stored: state::load(&file, warnings), file, branch, head, source: None };
        memory.source = memory.find_source();
        memory
    }

    fn find_source(&self) -> Option<String> {
        let (branch, branches) = (&self.branch, &self.stored.branches);
        let mut others: Vec<_> = branches.iter().filter(|(_, dated)| dated.commit == self.head).collect();
        if others.is_empty() && !branches.contains_key(branch) {
            return None;
        }
        let first_move = self.repo.moves(&format!("refs/heads/{branch}")).into_iter().next();
        let created = first_move.filter(|(_, why)| why.starts_with("branch: Created")).map(|(at, _)| at);
        // A branch that was deleted leaves nothing to a new one of its name.
        if branches.get(branch).is_some_and(|dated| created <= Some(dated.at)) {
            return Some(branch.clone());
        }
        // The work came along if HEAD's only move since, with no stash or reset, was to a new name.
        let moves = self.repo.moves("HEAD");
        others.retain(|(name, dated)| {
            let is_new_name = |(_, why): &(i64, String)| {
                *why == format!("Branch: renamed refs/heads/{name} to refs/heads/{branch}")
                    || (*why == format!("checkout: moving from {name} to {branch}")
                        && created >= Some(dated.at))
            };
            moves.get(dated.moves..).is_some_and(|since| !since.is_empty() && since.iter().all(is_new_name))
        });
        others.first().map(|(name, _)| (*name).clone())
    }

    fn remembered(&self) -> Option<&Dated> {
        self.stored.branches.get(self.source.as_ref()?)
    }

    /// The commit at which the branch was last seen, if it has moved since.
    pub fn earlier_commit(&self) -> Option<&str> {
        self.remembered()?.commit.as_deref().filter(|then| Some(*then) != self.head.as_deref())
    }

    pub fn seen(&self) -> Owed {
        self.remembered().map(|dated| dated.seen.clone()).unwrap_or_default()
    }

    /// Work may move to another branch, so what is `met` here is forgotten on all of them.
    pub fn save(self, seen: Owed, met: &[String], warnings: &mut Vec<String>) {
        let met: HashSet<&String> = met.iter().collect();
        let is_met = |debt: &Debt| met.contains(&debt.key);
        let settles_any = self.stored.branches.values().any(|dated| dated.seen.debts.iter().any(is_met));
        let moves = if seen.debts.is_empty() { 0 } else { self.repo.moves("HEAD").len() };
        let is_same = |dated: &Dated| dated.seen == seen && dated.moves == moves;
        if !settles_any && self.remembered().map_or(seen.debts.is_empty(), is_same) {
            return;
        }
        let now = Timestamp::now().as_second();
        state::update(&self.file, warnings, |stored: &mut Stored| {
            stored.branches.retain(|name, _| Some(name) != self.source.as_ref());
            stored.branches.values_mut().for_each(|dated| dated.seen.debts.retain(|debt| !is_met(debt)));
            stored.branches.insert(self.branch, Dated { at: now, commit: self.head, moves, seen });
            stored
                .branches
                .retain(|_, dated| !dated.seen.debts.is_empty() && now - dated.at < FORGET_AFTER_SECONDS);
        });
    }
}
