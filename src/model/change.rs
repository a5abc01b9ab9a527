//! The change under judgement, as checks see it.

use aho_corasick::AhoCorasick;

use super::path_kind;
use crate::base::{decode, text};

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
    /// Source stays text with a NUL in it. Only video shares its extension with a language.
    pub fn of_file(path: &str, bytes: &[u8]) -> Self {
        let is_source =
            || path_kind::is_source(path) && (!path.ends_with(".ts") || str::from_utf8(bytes).is_ok());
        if decode::is_binary(bytes) && !is_source() {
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
    /// Says that these files may be read next, so that a partial clone can fetch them at once.
    fn expect(&self, _paths: &[&str]) {}
}

impl dyn Tree + '_ {
    /// The text files `among` the project's that hold one of `words` as a whole word. They are read one by one, so
    /// a caller pays only for as many as it takes.
    pub fn mentions<'t>(
        &'t self,
        words: &[&str],
        among: &dyn Fn(&str) -> bool,
    ) -> impl Iterator<Item = &'t str> + use<'t> {
        let words: Vec<&str> = words.iter().copied().filter(|word| !word.is_empty()).collect();
        let paths = if words.is_empty() { &[] } else { self.paths() };
        let paths: Vec<&str> = paths.iter().map(String::as_str).filter(|path| among(path)).collect();
        self.expect(&paths);
        let finder = AhoCorasick::new(words).expect("a change within the size limits has few enough words");
        let holds_word = move |text: &str| {
            finder.is_match(text)
                && finder.find_overlapping_iter(text).any(|hit| text::is_whole_word(text, hit.range()))
        };
        let tree: &'t (dyn Tree + 't) = self;
        paths.into_iter().filter(move |path| tree.text(path).is_some_and(|text| holds_word(&text)))
    }
}

pub struct Change<'a> {
    pub files: &'a [FileChange],
    pub tree: &'a dyn Tree,
    /// The messages of the commits that make it, where those are known.
    pub messages: &'a [String],
}
