//! One description of content for commits, the index, the work tree and recorded test runs.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::path_kind;

/// A whole project's content: a git tree, and the paths that differ from it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Snapshot {
    /// `None` before the first commit.
    pub tree: Option<String>,
    /// `None` where the path is deleted.
    pub changes: BTreeMap<String, Option<Entry>>,
}

/// What a path holds.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", from = "String")]
pub struct Entry {
    pub kind: EntryKind,
    pub id: String,
    pub is_executable: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EntryKind {
    File,
    Link,
    Submodule,
}

/// A path whose content differs between two snapshots.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Delta {
    pub path: String,
    pub before: Option<Entry>,
    pub after: Option<Entry>,
}

impl Entry {
    pub fn new(kind: EntryKind, id: impl ToString) -> Entry {
        Entry { kind, id: id.to_string(), is_executable: false }
    }

    /// For a comparison in which the executable bit plays no part.
    pub fn without_mode(&self) -> Entry {
        Entry::new(self.kind, &self.id)
    }

    /// `None` for a folder, and for the mode 0 that stands for an absent side.
    pub fn from_mode(mode: u32, id: impl ToString) -> Option<Entry> {
        let kind = match mode & 0o170000 {
            0o100000 => EntryKind::File,
            0o120000 => EntryKind::Link,
            0o160000 => EntryKind::Submodule,
            _ => return None,
        };
        Some(Entry { is_executable: kind == EntryKind::File && mode & 0o100 != 0, ..Entry::new(kind, id) })
    }

    /// From the octal mode and the id that git's plumbing prints.
    pub fn from_fields(mode: &[u8], id: &[u8]) -> Option<Entry> {
        let mode = u32::from_str_radix(str::from_utf8(mode).ok()?, 8).ok()?;
        Entry::from_mode(mode, str::from_utf8(id).ok()?)
    }
}

impl Delta {
    /// A new file of the kind that builds and test runs leave behind.
    pub fn is_leftover(&self) -> bool {
        self.before.is_none() && path_kind::is_run_output(&self.path)
    }

    /// Whether more differs than the executable bit.
    pub fn changes_content(&self) -> bool {
        self.before.as_ref().map(Entry::without_mode) != self.after.as_ref().map(Entry::without_mode)
    }
}

impl From<Entry> for String {
    fn from(entry: Entry) -> String {
        match entry.kind {
            EntryKind::File if entry.is_executable => format!("executable:{}", entry.id),
            EntryKind::File => entry.id,
            EntryKind::Link => format!("link:{}", entry.id),
            EntryKind::Submodule => format!("submodule:{}", entry.id),
        }
    }
}

impl From<String> for Entry {
    fn from(stored: String) -> Entry {
        match stored.split_once(':') {
            Some(("link", id)) => Entry::new(EntryKind::Link, id),
            Some(("executable", id)) => Entry { is_executable: true, ..Entry::new(EntryKind::File, id) },
            Some(("submodule", id)) => Entry::new(EntryKind::Submodule, id),
            _ => Entry::new(EntryKind::File, stored),
        }
    }
}
