//! Notices a critic that changes what it was only to read.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::request::Request;
use crate::base::text;
use crate::model::{Snapshot, own_files};
use crate::system::files;
use crate::system::git::Repo;

/// Everything that a critic must leave alone, by name.
pub struct Fingerprint(BTreeMap<String, String>);

impl Fingerprint {
    pub fn take(request: &Request, folder: &Path, repo: Option<&Repo>) -> Result<Fingerprint> {
        let mut marks = BTreeMap::new();
        // Snapshots leave out the evidence, and a named file may be ignored or lie outside.
        let mut loose: Vec<PathBuf> = request.files.iter().map(|file| folder.join(file)).collect();
        if let Some(repo) = repo {
            let Snapshot { changes, .. } = repo.work_tree()?;
            marks.extend(changes.into_iter().map(|(path, entry)| (path, format!("{entry:?}"))));
            marks.insert("HEAD".to_owned(), format!("{:?}", repo.resolve("HEAD")));
            marks.insert("the index".to_owned(), format!("{:?}", repo.staged().ok()));
            loose.push(repo.file(own_files::EVIDENCE));
        }
        for file in loose {
            marks.insert(file.display().to_string(), text::digest(files::read(&file).ok().flatten()));
        }
        Ok(Fingerprint(marks))
    }

    pub fn differences(&self, later: &Fingerprint) -> Vec<String> {
        let added = later.0.keys().filter(|name| !self.0.contains_key(*name));
        self.0.keys().chain(added).filter(|name| self.0.get(*name) != later.0.get(*name)).cloned().collect()
    }
}
