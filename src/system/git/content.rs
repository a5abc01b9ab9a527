//! Reads and compares snapshots.

use std::collections::BTreeMap;

use anyhow::{Result, bail, ensure};

use super::Repo;
use super::reader::{Blob, Reader};
use crate::base::decode;
use crate::base::decode::MAX_FILE_BYTES;
use crate::base::{path_text, paths};
use crate::facts::{automation, code};
use crate::model::{Content, Delta, Entry, EntryKind, Snapshot, path_kind};
use crate::system::files;

impl Repo {
    pub fn entry(&self, snapshot: &Snapshot, path: &str) -> Result<Option<Entry>> {
        match (snapshot.changes.get(path), &snapshot.tree) {
            (Some(entry), _) => Ok(entry.clone()),
            (None, Some(tree)) => {
                let entry = self.read(|reader| reader.entry(tree, path))?;
                self.promise(&entry);
                Ok(entry)
            }
            (None, None) => Ok(None),
        }
    }

    /// Every file below `folder`; "" is the root.
    pub fn list(&self, snapshot: &Snapshot, folder: &str) -> Result<BTreeMap<String, Entry>> {
        let mut files = BTreeMap::new();
        if let Some(tree) = &snapshot.tree {
            files.extend(self.read(|reader| reader.list(tree, folder))?);
        }
        for (path, entry) in &snapshot.changes {
            match entry {
                Some(entry) if folder.is_empty() || paths::is_under(path, folder) => {
                    files.insert(path.clone(), entry.clone())
                }
                _ => files.remove(path),
            };
        }
        Ok(files)
    }

    /// The paths that differ, sorted.
    pub fn deltas(&self, before: &Snapshot, after: &Snapshot) -> Result<Vec<Delta>> {
        let mut sides = BTreeMap::new();
        if before.tree != after.tree {
            let committed =
                self.read(|reader| reader.compare(before.tree.as_deref(), after.tree.as_deref()))?;
            self.promise(committed.iter().flat_map(|delta| [&delta.before, &delta.after]).flatten());
            sides.extend(committed.into_iter().map(|delta| (delta.path, (delta.before, delta.after))));
        }
        for path in before.changes.keys().chain(after.changes.keys()) {
            sides.insert(path.clone(), (self.entry(before, path)?, self.entry(after, path)?));
        }
        let changed = sides.into_iter().filter(|(_, (before, after))| before != after);
        Ok(changed.map(|(path, (before, after))| Delta { path, before, after }).collect())
    }

    pub fn content(&self, path: &str, entry: Option<&Entry>) -> Result<Content> {
        let Some(entry) = entry else { return Ok(Content::Absent) };
        if entry.kind != EntryKind::File {
            return Ok(Content::Opaque);
        }
        Ok(match self.blob(&entry.id)? {
            Blob::Bytes(bytes) => Content::of_file(path, &bytes),
            Blob::TooLarge => Content::TooLarge,
            Blob::Missing => {
                self.unkept_bytes(path, entry)?.map_or(Content::TooLarge, |it| Content::of_file(path, &it))
            }
        })
    }

    /// For the diff check, in which data that git cannot read is left out as if it were too large.
    pub(super) fn content_to_judge(&self, path: &str, entry: Option<&Entry>) -> Result<Content> {
        let is_needed =
            || (code::is_source(path) || automation::is_read(path)) && !path_kind::is_vendored(path);
        self.content(path, entry)
            .or_else(|error| if is_needed() { Err(error) } else { Ok(Content::TooLarge) })
    }

    /// A file that people write and that the gate must be able to read, such as a lock.
    pub fn text(&self, snapshot: &Snapshot, path: &str, notes: &mut Vec<String>) -> Result<Option<String>> {
        Ok(self.bytes(snapshot, path)?.map(|bytes| decode::handwritten(path, &bytes, notes)).transpose()?)
    }

    /// A link is followed once.
    pub fn bytes(&self, snapshot: &Snapshot, path: &str) -> Result<Option<Vec<u8>>> {
        let Some(mut entry) = self.entry(snapshot, path)? else { return Ok(None) };
        if entry.kind == EntryKind::Link
            && let Blob::Bytes(target) = self.blob(&entry.id)?
            && let Some(target) = paths::beside(path, &path_text::from_bytes(&target))
            && let Some(linked) = self.entry(snapshot, &target)?
        {
            entry = linked;
        }
        match (entry.kind, self.blob(&entry.id)?) {
            (EntryKind::File, Blob::Bytes(bytes)) => Ok(Some(bytes)),
            (EntryKind::File, Blob::Missing) => match self.unkept_bytes(path, &entry)? {
                None => files::read(&self.file(path)),
                bytes => Ok(bytes),
            },
            (EntryKind::File, Blob::TooLarge) => {
                bail!("{path} is over the limit of {} MiB; make it smaller", MAX_FILE_BYTES >> 20)
            }
            _ => bail!("{path} does not lead to a tracked file; replace it with a regular file"),
        }
    }

    fn blob(&self, id: &str) -> Result<Blob> {
        if let Some(file) = self.unkept.borrow().get(id) {
            let is_too_large = file.metadata().is_ok_and(|about| about.len() > MAX_FILE_BYTES);
            return Ok(if is_too_large {
                Blob::TooLarge
            } else {
                files::read(file)?.map_or(Blob::Missing, Blob::Bytes)
            });
        }
        match self.reader().blob(id) {
            // Only git knows how to complete a partial clone.
            Ok(Blob::Missing) | Err(_) if self.library.is_some() => self.plumbing.blob(id),
            blob => blob,
        }
    }

    /// A work-tree snapshot does not keep every file, but the file itself may be unchanged. For what was
    /// committed or staged, nothing else may stand in.
    fn unkept_bytes(&self, path: &str, entry: &Entry) -> Result<Option<Vec<u8>>> {
        let file = self.file(path);
        let hashed = self.git.run(&["hash-object".as_ref(), "--".as_ref(), file.as_os_str()]);
        if hashed.is_ok_and(|id| id.trim_ascii() == entry.id.as_bytes()) {
            return Ok(files::read(&file).ok().flatten());
        }
        ensure!(
            !self.promised.borrow().contains(&entry.id),
            "git cannot read a version of {path} (object {}); in a partial clone, make the remote reachable, \
             and otherwise run `git fsck`",
            entry.id
        );
        Ok(None)
    }

    pub(super) fn promise<'a>(&self, entries: impl IntoIterator<Item = &'a Entry>) {
        self.promised.borrow_mut().extend(entries.into_iter().map(|entry| entry.id.clone()));
    }
}
