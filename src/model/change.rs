//! The change under judgement, as checks see it.

use crate::base::decode;

/// One side of a changed file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Content {
    Absent,
    Text(String),
    /// A binary file, a symbolic link or a submodule.
    Opaque,
    TooLarge,
}

impl Content {
    pub fn from_bytes(bytes: &[u8]) -> Self {
        if decode::is_binary(bytes) {
            Content::Opaque
        } else {
            Content::Text(decode::utf8(bytes).into_owned())
        }
    }

    pub fn text(&self) -> Option<&str> {
        match self {
            Content::Text(text) => Some(text),
            _ => None,
        }
    }
}

/// Renames are not detected: a moved file is one that goes and one that comes.
#[derive(Clone, Debug)]
pub struct FileChange {
    /// From the repository's root, with forward slashes.
    pub path: String,
    pub before: Content,
    pub after: Content,
}

/// The whole project as it is after the change.
///
/// These facts are fetched on demand because they cost time in a large repository. A check should
/// ask only once it has a suspicion to settle. If git fails to answer, the check's result is discarded.
pub trait Tree {
    /// Every tracked path, sorted.
    fn paths(&self) -> &[String];
    fn text(&self, path: &str) -> Option<String>;
    /// The paths of the text files that hold one of `words` as a whole word.
    fn mentions(&self, words: &[&str]) -> Vec<String>;
}

pub struct Change<'a> {
    pub files: &'a [FileChange],
    pub tree: &'a dyn Tree,
    /// The messages of the commits that make it, where those are known.
    pub messages: &'a [String],
}
