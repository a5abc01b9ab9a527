//! Partial clones, whose missing objects git would otherwise fetch one by one.

use super::Repo;
use crate::model::{Entry, EntryKind};
use crate::system::{environment, files};

impl Repo {
    /// Asks for these files in one request. A failure is met again, and named, when a file is read.
    pub(super) fn prefetch<'a>(&self, entries: impl Iterator<Item = &'a Entry> + Clone) {
        let packs = self.place.common_dir().join("objects/pack");
        let is_partial = || files::with_extension(&packs, "promisor").is_ok_and(|marks| !marks.is_empty());
        if entries.clone().nth(4).is_none() || !is_partial() || environment::is_set("GIT_NO_LAZY_FETCH") {
            return;
        }
        let is_missing = |entry: &&Entry| {
            entry.kind == EntryKind::File
                && self.promised.borrow().contains(&entry.id)
                && self.library.as_ref().is_none_or(|library| !library.has(&entry.id))
        };
        let ids: String = entries.filter(is_missing).flat_map(|entry| [&entry.id, "\n"]).collect();
        let promisors = || self.git.ask(&["config", "--get-regexp", r"^remote\..*\.promisor$", "true"]);
        let listed = (!ids.is_empty()).then(promisors).flatten().unwrap_or_default();
        let Some((remote, _)) = listed.strip_prefix("remote.").and_then(|it| it.split_once(".promisor "))
        else {
            return;
        };
        // The options with which git fetches a missing object itself.
        let fetch = [
            "-c",
            "fetch.negotiationAlgorithm=noop",
            "-c",
            "maintenance.auto=false",
            "fetch",
            "--no-tags",
            "--no-write-fetch-head",
            "--recurse-submodules=no",
            "--filter=blob:none",
            "--stdin",
            "--",
            remote,
        ];
        let _ = self.git.feed(&fetch, ids.as_bytes());
    }
}
