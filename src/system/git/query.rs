//! Answers the questions that checks ask about a whole snapshot.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::HashMap;

use anyhow::{Error, Result};

use super::Repo;
use crate::model::{Content, Entry, Snapshot, Tree};

/// Several checks search the same files, so this much of them stays in memory.
const MAX_KEPT_BYTES: usize = 64 << 20;

impl Repo {
    /// What `ask` makes of the snapshot, unless git failed to answer one of its questions.
    ///
    /// A check has no use for an error, so the first one is kept here, and its result is thrown away.
    pub fn query<T>(&self, snapshot: &Snapshot, ask: impl FnOnce(&dyn Tree) -> T) -> Result<T> {
        let tree = SnapshotTree {
            repo: self,
            snapshot,
            listing: OnceCell::new(),
            kept: RefCell::default(),
            kept_bytes: Cell::new(0),
            failure: OnceCell::new(),
        };
        let answer = ask(&tree);
        match tree.failure.into_inner() {
            Some(error) => Err(error.context("the project's files could not be searched")),
            None => Ok(answer),
        }
    }
}

struct SnapshotTree<'a> {
    repo: &'a Repo,
    snapshot: &'a Snapshot,
    listing: OnceCell<Listing>,
    kept: RefCell<HashMap<String, Option<String>>>,
    kept_bytes: Cell<usize>,
    failure: OnceCell<Error>,
}

/// Every path, sorted, and the entry of each.
struct Listing {
    paths: Vec<String>,
    entries: Vec<Entry>,
}

impl Listing {
    fn entry(&self, path: &str) -> Option<&Entry> {
        self.paths.binary_search_by(|listed| listed.as_str().cmp(path)).ok().map(|at| &self.entries[at])
    }
}

impl SnapshotTree<'_> {
    fn or_fail<T: Default>(&self, answer: Result<T>) -> T {
        answer.unwrap_or_else(|error| {
            self.failure.get_or_init(|| error);
            T::default()
        })
    }

    fn listing(&self) -> &Listing {
        self.listing.get_or_init(|| {
            let (paths, entries) = self.or_fail(self.repo.list(self.snapshot, "")).into_iter().unzip();
            Listing { paths, entries }
        })
    }

    fn listed(&self, path: &str) -> Option<&Entry> {
        let entry = self.listing().entry(path);
        self.repo.promise(entry.filter(|_| !self.snapshot.changes.contains_key(path)));
        entry
    }

    fn read(&self, path: &str) -> Result<Option<String>> {
        // Checks ask for paths that scripts name, which may be anywhere.
        if path.contains('\0') || path.split('/').any(|part| matches!(part, "" | "." | "..")) {
            return Ok(None);
        }
        let is_listed = self.listing.get().is_some();
        let entry =
            if is_listed { self.listed(path).cloned() } else { self.repo.entry(self.snapshot, path)? };
        Ok(match self.repo.content_to_judge(path, entry.as_ref())? {
            Content::Text(text) => Some(text),
            _ => None,
        })
    }
}

impl Tree for SnapshotTree<'_> {
    fn paths(&self) -> &[String] {
        &self.listing().paths
    }

    fn text(&self, path: &str) -> Option<String> {
        if let Some(text) = self.kept.borrow().get(path) {
            return text.clone();
        }
        // After a failure the answer is thrown away, and each further try could wait for a remote.
        let text = self.failure.get().is_none().then(|| self.or_fail(self.read(path))).flatten();
        let bytes = self.kept_bytes.get() + text.as_ref().map_or(0, String::len);
        if bytes <= MAX_KEPT_BYTES {
            self.kept_bytes.set(bytes);
            self.kept.borrow_mut().insert(path.to_owned(), text.clone());
        }
        text
    }

    fn expect(&self, paths: &[&str]) {
        self.repo.prefetch(paths.iter().filter_map(|path| self.listed(path)));
    }
}
