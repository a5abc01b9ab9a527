//! The small interface that both readers of a repository offer.

use anyhow::Result;

use crate::model::{Delta, Entry};

pub enum Blob {
    Bytes(Vec<u8>),
    TooLarge,
    Missing,
}

/// Trees are named by id; `None` is the empty tree.
pub trait Reader {
    /// The id of the object that a revision names.
    fn resolve(&self, revision: &str) -> Option<String>;
    /// The checked-out branch, even one without commits; `None` on a detached HEAD.
    fn branch(&self) -> Option<String>;
    /// From `tree` to the index, without paths that are only intended to be added.
    fn staged(&self, tree: Option<&str>) -> Result<Vec<Delta>>;
    fn compare(&self, before: Option<&str>, after: Option<&str>) -> Result<Vec<Delta>>;
    fn entry(&self, tree: &str, path: &str) -> Result<Option<Entry>>;
    /// Every file below `folder`; "" is the root.
    fn list(&self, tree: &str, folder: &str) -> Result<Vec<(String, Entry)>>;
    fn blob(&self, id: &str) -> Result<Blob>;
}
