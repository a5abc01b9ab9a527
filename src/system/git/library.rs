//! The default reader, which uses libgit2 and starts no process.

use std::collections::HashMap;
use std::fs::File;
use std::path::PathBuf;

use anyhow::{Context, Result};
use git2::{ErrorClass, ErrorCode, ObjectType, Oid, Repository, Tree};
use memmap2::Mmap;

use super::index::Index;
use super::reader::{Blob, Reader};
use crate::base::decode::MAX_FILE_BYTES;
use crate::base::path_text;
use crate::model::{Delta, Entry};

/// A mode and an id.
type Child = (u32, Oid);

pub struct Library {
    pub repository: Repository,
    pub index_file: PathBuf,
}

impl Library {
    pub fn has(&self, id: &str) -> bool {
        self.repository.odb().and_then(|objects| Ok(objects.exists(Oid::from_str(id)?))).unwrap_or(false)
    }

    fn tree(&self, id: &str) -> Result<Tree<'_>> {
        Ok(self.repository.find_tree(Oid::from_str(id)?)?)
    }

    /// What the tree at `folder` holds, by path. The path of a folder ends in a slash.
    fn children(&self, folder: &[u8], tree: Option<Oid>) -> Result<HashMap<Vec<u8>, Child>> {
        let Some(tree) = tree else { return Ok(HashMap::new()) };
        let listed = |child: git2::TreeEntry| {
            let end: &[u8] = if child.kind() == Some(ObjectType::Tree) { b"/" } else { b"" };
            ([folder, child.name_bytes(), end].concat(), (child.filemode() as u32, child.id()))
        };
        Ok(self.repository.find_tree(tree)?.iter().map(listed).collect())
    }

    fn entry_in(tree: &Tree, path: &str) -> Result<Option<git2::TreeEntry<'static>>> {
        match tree.get_path(&path_text::to_path(path)) {
            // A folder's missing object has the same code, in another class.
            Err(error) if error.code() == ErrorCode::NotFound && error.class() == ErrorClass::Tree => {
                Ok(None)
            }
            other => Ok(Some(other?)),
        }
    }
}

fn delta(path: &[u8], sides: [Option<Child>; 2]) -> Option<Delta> {
    (sides[0] != sides[1]).then(|| {
        let [before, after] = sides.map(|side| side.and_then(|(mode, id)| Entry::from_mode(mode, id)));
        Delta { path: path_text::from_bytes(path), before, after }
    })
}

impl Reader for Library {
    fn resolve(&self, revision: &str) -> Option<String> {
        Some(self.repository.revparse_single(revision).ok()?.id().to_string())
    }

    fn branch(&self) -> Option<String> {
        let head = self.repository.find_reference("HEAD").ok()?;
        Some(path_text::from_bytes(head.symbolic_target_bytes()?.strip_prefix(b"refs/heads/")?))
    }

    fn staged(&self, tree: Option<&str>) -> Result<Vec<Delta>> {
        // SAFETY: git replaces the index, and never writes into it. It maps the file in the same way.
        let bytes = unsafe { Mmap::map(&File::open(&self.index_file)?)? };
        let index = Index::parse(&bytes).context("only git can read this index")?;
        let mut found = Vec::new();
        let mut pending = vec![(Vec::new(), tree.map(Oid::from_str).transpose()?, &index.files[..])];
        while let Some((folder, committed, mut staged)) = pending.pop() {
            if committed.is_some_and(|id| index.folders.get(&folder) == Some(&id.as_bytes())) {
                continue;
            }
            let mut unmatched = self.children(&folder, committed)?;
            while let Some(first) = staged.first() {
                let mut count = 1;
                if let Some(slash) = memchr::memchr(b'/', &first.path[folder.len()..]) {
                    let inner = &first.path[..=folder.len() + slash];
                    count = staged.partition_point(|file| file.path.starts_with(inner));
                    pending.push((
                        inner.to_vec(),
                        unmatched.remove(inner).map(|(_, id)| id),
                        &staged[..count],
                    ));
                } else {
                    let sides =
                        [unmatched.remove(first.path), Some((first.mode, Oid::from_bytes(first.id)?))];
                    found.extend(delta(first.path, sides));
                }
                staged = &staged[count..];
            }
            for (path, (mode, id)) in unmatched {
                if path.ends_with(b"/") {
                    pending.push((path, Some(id), &[]));
                } else {
                    found.extend(delta(&path, [Some((mode, id)), None]));
                }
            }
        }
        Ok(found)
    }

    fn compare(&self, before: Option<&str>, after: Option<&str>) -> Result<Vec<Delta>> {
        // libgit2's own tree diff opens every folder; this opens only those that differ.
        let mut found = Vec::new();
        let id = |tree: Option<&str>| tree.map(Oid::from_str).transpose();
        let mut pending = vec![(Vec::new(), [id(before)?, id(after)?])];
        while let Some((folder, [old, new])) = pending.pop() {
            let mut unmatched = self.children(&folder, old)?;
            let added = self.children(&folder, new)?.into_iter();
            let mut pairs =
                Vec::from_iter(added.map(|(path, new)| ([unmatched.remove(&path), Some(new)], path)));
            pairs.extend(unmatched.into_iter().map(|(path, old)| ([Some(old), None], path)));
            for (sides, path) in pairs.into_iter().filter(|([old, new], _)| old != new) {
                if path.ends_with(b"/") {
                    pending.push((path, sides.map(|side| side.map(|(_, id)| id))));
                } else {
                    found.extend(delta(&path, sides));
                }
            }
        }
        Ok(found)
    }

    fn entry(&self, tree: &str, path: &str) -> Result<Option<Entry>> {
        let entry = Self::entry_in(&self.tree(tree)?, path)?;
        Ok(entry.and_then(|entry| Entry::from_mode(entry.filemode() as u32, entry.id())))
    }

    fn list(&self, tree: &str, folder: &str) -> Result<Vec<(String, Entry)>> {
        let (prefix, subtree) = if folder.is_empty() {
            (String::new(), tree.to_owned())
        } else {
            match Self::entry_in(&self.tree(tree)?, folder)? {
                Some(entry) if entry.kind() == Some(ObjectType::Tree) => {
                    (format!("{folder}/"), entry.id().to_string())
                }
                _ => return Ok(Vec::new()),
            }
        };
        let files = self.compare(None, Some(&subtree))?.into_iter();
        Ok(files.filter_map(|delta| Some((format!("{prefix}{}", delta.path), delta.after?))).collect())
    }

    fn blob(&self, id: &str) -> Result<Blob> {
        let (objects, id) = (self.repository.odb()?, Oid::from_str(id)?);
        match objects.read_header(id) {
            Err(error) if error.code() == ErrorCode::NotFound => Ok(Blob::Missing),
            Ok((size, _)) if size as u64 > MAX_FILE_BYTES => Ok(Blob::TooLarge),
            _ => Ok(Blob::Bytes(objects.read(id)?.data().to_vec())),
        }
    }
}
