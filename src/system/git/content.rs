//! Reads and compares snapshots.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use anyhow::{Result, bail};

use super::Repo;
use super::command::records;
use super::reader::{Blob, Reader};
use crate::base::{path_text, paths, text};
use crate::model::{Content, Delta, Entry, EntryKind, FileChange, Snapshot, Tree};
use crate::system::files::{self, MAX_FILE_BYTES};

/// How much text one change may hold in memory. Files past it are reported as too large.
const MAX_CHANGE_BYTES: usize = 512 << 20;

impl Repo {
    pub fn entry(&self, snapshot: &Snapshot, path: &str) -> Result<Option<Entry>> {
        match (snapshot.changes.get(path), &snapshot.tree) {
            (Some(entry), _) => Ok(entry.clone()),
            (None, Some(tree)) => self.reader().entry(tree, path),
            (None, None) => Ok(None),
        }
    }

    /// Every file below `folder`; "" is the root.
    pub fn list(&self, snapshot: &Snapshot, folder: &str) -> Result<BTreeMap<String, Entry>> {
        let mut files = BTreeMap::new();
        if let Some(tree) = &snapshot.tree {
            files.extend(self.reader().list(tree, folder)?);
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
            let committed = self.reader().compare(before.tree.as_deref(), after.tree.as_deref())?;
            sides.extend(committed.into_iter().map(|delta| (delta.path, (delta.before, delta.after))));
        }
        for path in before.changes.keys().chain(after.changes.keys()) {
            sides.insert(path.clone(), (self.entry(before, path)?, self.entry(after, path)?));
        }
        let changed = sides.into_iter().filter(|(_, (before, after))| before != after);
        Ok(changed.map(|(path, (before, after))| Delta { path, before, after }).collect())
    }

    /// Both sides of each delta.
    pub fn load(&self, deltas: &[Delta]) -> Result<Vec<FileChange>> {
        let mut held = 0;
        let mut load_side = |path: &str, entry: &Option<Entry>| {
            let content = if held > MAX_CHANGE_BYTES && entry.is_some() {
                Content::TooLarge
            } else {
                self.content(path, entry.as_ref())?
            };
            held += content.text().map_or(0, str::len);
            anyhow::Ok(content)
        };
        let load = |Delta { path, before, after }: &Delta| {
            Ok(FileChange {
                path: path.clone(),
                before: load_side(path, before)?,
                after: load_side(path, after)?,
            })
        };
        deltas.iter().map(load).collect()
    }

    pub fn content(&self, path: &str, entry: Option<&Entry>) -> Result<Content> {
        let Some(entry) = entry else { return Ok(Content::Absent) };
        if entry.kind != EntryKind::File {
            return Ok(Content::Opaque);
        }
        Ok(match self.blob(&entry.id)? {
            Blob::Bytes(bytes) => Content::from_bytes(&bytes),
            Blob::TooLarge => Content::TooLarge,
            Blob::Missing => self.unkept_content(path, entry)?,
        })
    }

    /// A file that the gate must be able to read, such as a lock. A link is followed once.
    pub fn text(&self, snapshot: &Snapshot, path: &str) -> Result<Option<String>> {
        let Some(mut entry) = self.entry(snapshot, path)? else { return Ok(None) };
        if entry.kind == EntryKind::Link
            && let Blob::Bytes(target) = self.blob(&entry.id)?
            && let Some(target) = paths::beside(path, &path_text::from_bytes(&target))
            && let Some(linked) = self.entry(snapshot, &target)?
        {
            entry = linked;
        }
        match (entry.kind, self.blob(&entry.id)?) {
            (EntryKind::File, Blob::Bytes(bytes)) => Ok(Some(text::decode(&bytes).into_owned())),
            (EntryKind::File, Blob::Missing) => files::read_text(&self.file(path)),
            (EntryKind::File, Blob::TooLarge) => {
                bail!("{path} is over the limit of {} MiB; make it smaller", MAX_FILE_BYTES >> 20)
            }
            _ => bail!("{path} does not lead to a tracked file; replace it with a regular file"),
        }
    }

    /// The snapshot as checks may query it.
    pub fn tree<'a>(&'a self, snapshot: &'a Snapshot) -> impl Tree + 'a {
        SnapshotTree { repo: self, snapshot, paths: OnceCell::new() }
    }

    fn blob(&self, id: &str) -> Result<Blob> {
        match self.reader().blob(id) {
            // Only git knows how to complete a partial clone.
            Ok(Blob::Missing) | Err(_) if self.library.is_some() => self.plumbing.blob(id),
            blob => blob,
        }
    }

    /// A work-tree snapshot does not keep every file, but the file itself may be unchanged.
    fn unkept_content(&self, path: &str, entry: &Entry) -> Result<Content> {
        let file = self.file(path);
        let hashed = self.git.run(&["hash-object".as_ref(), "--".as_ref(), file.as_os_str()]);
        if !hashed.is_ok_and(|id| id.trim_ascii() == entry.id.as_bytes()) {
            return Ok(Content::TooLarge);
        }
        Ok(files::read(&file).ok().flatten().map_or(Content::TooLarge, |bytes| Content::from_bytes(&bytes)))
    }
}

struct SnapshotTree<'a> {
    repo: &'a Repo,
    snapshot: &'a Snapshot,
    paths: OnceCell<Vec<String>>,
}

impl Tree for SnapshotTree<'_> {
    fn paths(&self) -> &[String] {
        self.paths.get_or_init(|| self.repo.list(self.snapshot, "").unwrap_or_default().into_keys().collect())
    }

    fn text(&self, path: &str) -> Option<String> {
        match self.repo.content(path, self.repo.entry(self.snapshot, path).ok()?.as_ref()).ok()? {
            Content::Text(text) => Some(text),
            _ => None,
        }
    }

    fn mentions(&self, words: &[&str]) -> Vec<String> {
        let words: Vec<&str> = words.iter().copied().filter(|word| !word.is_empty()).collect();
        let Ok(finder) = aho_corasick::AhoCorasick::new(&words) else { return Vec::new() };
        let mut found = Vec::new();
        if let Some(tree) = self.snapshot.tree.as_deref().filter(|_| !words.is_empty()) {
            let args = ["grep", "-lzwFI", "--no-color", "--no-recurse-submodules", "-f", "-", tree, "--"];
            // Git fails when nothing matches.
            let output = self.repo.git.feed(&args, words.join("\n").as_bytes()).unwrap_or_default();
            let paths =
                records(&output).filter_map(|record| record.get(tree.len() + 1..)).map(path_text::from_bytes);
            found.extend(paths.filter(|path| !self.snapshot.changes.contains_key(path)));
        }
        let holds_word = |text: String| {
            finder.find_overlapping_iter(&text).any(|hit| text::is_whole_word(&text, hit.range()))
        };
        found.extend(
            self.snapshot.changes.keys().filter(|path| self.text(path).is_some_and(holds_word)).cloned(),
        );
        found.sort();
        found
    }
}
