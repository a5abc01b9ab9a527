//! Finds and reads the files that `lock.files` names.

use std::collections::BTreeSet;

use anyhow::Result;

use crate::base::globs::{self, Globs};
use crate::base::{decode, paths};
use crate::facts::lock::{Lock, task_lists};
use crate::model::{Config, Snapshot, own_files, path_kind};
use crate::system::git::Repo;

pub struct LockFiles<'a> {
    patterns: &'a [String],
    globs: Globs,
    /// The patterns that end in an extension.
    of_files: Globs,
}

impl<'a> LockFiles<'a> {
    pub fn new(config: &'a Config) -> Result<LockFiles<'a>> {
        let patterns = &config.lock.files;
        let names_files = |pattern: &&String| {
            paths::file_name(pattern).rfind('.').is_some_and(|dot| dot > 0) && !pattern.ends_with('*')
        };
        let of_files = Globs::new(&Vec::from_iter(patterns.iter().filter(names_files)))?;
        Ok(LockFiles { patterns, globs: Globs::new(patterns)?, of_files })
    }

    /// A pattern for a whole folder takes only the files that look like lists.
    pub fn names(&self, path: &str) -> bool {
        let looks_like_list = path_kind::is_checklist(path) || path_kind::is_task_list(path);
        if looks_like_list { self.globs.matches(path) } else { self.of_files.matches(path) }
    }

    /// Whether a pattern spells out this very file.
    pub fn spells(&self, path: &str) -> bool {
        self.patterns.iter().any(|pattern| pattern.trim_start_matches("./").trim_start_matches('/') == path)
    }

    pub fn list(&self, repo: &Repo, snapshot: &Snapshot) -> Result<BTreeSet<String>> {
        let mut found = BTreeSet::new();
        for folder in BTreeSet::from_iter(self.patterns.iter().map(|pattern| globs::fixed_folder(pattern))) {
            found.extend(repo.list(snapshot, folder)?.into_keys().filter(|path| self.names(path)));
        }
        found.remove(own_files::LOCK);
        Ok(found)
    }
}

pub fn read(path: &str, bytes: &[u8]) -> Result<Lock> {
    let mut notes = Vec::new();
    let mut lock = task_lists::read(path, &decode::handwritten(path, bytes, &mut notes)?)?;
    lock.notes.splice(..0, notes);
    Ok(lock)
}

pub fn read_in(repo: &Repo, snapshot: &Snapshot, path: &str) -> Result<Option<Lock>> {
    repo.bytes(snapshot, path)?.map(|bytes| read(path, &bytes)).transpose()
}
