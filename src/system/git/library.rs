//! The default reader, which uses libgit2 and starts no process.

use std::path::PathBuf;

use anyhow::{Result, bail};
use git2::{
    Diff, DiffFile, DiffOptions, ErrorClass, ErrorCode, Index, IndexEntryExtendedFlag, ObjectType, Oid,
    Repository, Tree,
};

use super::reader::{Blob, Reader};
use crate::base::decode::MAX_FILE_BYTES;
use crate::base::path_text;
use crate::model::{Delta, Entry};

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

    fn optional_tree(&self, id: Option<&str>) -> Result<Option<Tree<'_>>> {
        id.map(|id| self.tree(id)).transpose()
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

fn options() -> DiffOptions {
    let mut options = DiffOptions::new();
    options.include_typechange(true).ignore_submodules(false).skip_binary_check(true);
    options
}

fn deltas(diff: &Diff) -> Vec<Delta> {
    let entry = |file: DiffFile| Entry::from_mode(file.mode().into(), file.id());
    let convert = |delta: git2::DiffDelta| Delta {
        path: path_text::from_bytes(delta.new_file().path_bytes().unwrap_or_default()),
        before: entry(delta.old_file()),
        after: entry(delta.new_file()),
    };
    diff.deltas().map(convert).collect()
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
        let mut index = Index::open(&self.index_file)?;
        if index.has_conflicts() {
            bail!("the index has unmerged paths");
        }
        // Only the copy in memory changes. libgit2 would list these paths as added.
        let intended = IndexEntryExtendedFlag::INTENT_TO_ADD.bits();
        for entry in index.iter().filter(|entry| entry.flags_extended & intended != 0).collect::<Vec<_>>() {
            index.remove(&path_text::to_path(&path_text::from_bytes(&entry.path)), 0)?;
        }
        let tree = self.optional_tree(tree)?;
        Ok(deltas(&self.repository.diff_tree_to_index(tree.as_ref(), Some(&index), Some(&mut options()))?))
    }

    fn compare(&self, before: Option<&str>, after: Option<&str>) -> Result<Vec<Delta>> {
        // libgit2's own tree diff opens every folder; this opens only those that differ.
        let mut found = Vec::new();
        let id = |tree: Option<&str>| tree.map(Oid::from_str).transpose();
        let mut pending = vec![(String::new(), [id(before)?, id(after)?])];
        while let Some((prefix, ids)) = pending.pop() {
            let mut children = std::collections::BTreeMap::<Vec<u8>, [Option<(u32, Oid)>; 2]>::new();
            for (side, id) in ids.into_iter().enumerate() {
                let Some(id) = id else { continue };
                for child in &self.repository.find_tree(id)? {
                    let sides = children.entry(child.name_bytes().to_vec()).or_default();
                    sides[side] = Some((child.filemode() as u32, child.id()));
                }
            }
            for (name, sides) in children.into_iter().filter(|(_, [before, after])| before != after) {
                let path = format!("{prefix}{}", path_text::from_bytes(&name));
                let folders = sides.map(|side| side.filter(|(mode, _)| *mode == 0o040000).map(|(_, id)| id));
                if folders != [None, None] {
                    pending.push((format!("{path}/"), folders));
                }
                let [before, after] =
                    sides.map(|side| side.and_then(|(mode, id)| Entry::from_mode(mode, id)));
                found.push(Delta { path, before, after });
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
