//! Answers the questions that checks ask about a whole snapshot.

use std::cell::OnceCell;

use aho_corasick::AhoCorasick;
use anyhow::{Error, Result};

use super::Repo;
use super::command::records;
use crate::base::{path_text, text};
use crate::model::{Content, Snapshot, Tree};

impl Repo {
    /// What `ask` makes of the snapshot, unless git failed to answer one of its questions.
    ///
    /// A check has no use for an error, so the first one is kept here, and its result is thrown away.
    pub fn query<T>(&self, snapshot: &Snapshot, ask: impl FnOnce(&dyn Tree) -> T) -> Result<T> {
        let tree = SnapshotTree { repo: self, snapshot, paths: OnceCell::new(), failure: OnceCell::new() };
        let answer = ask(&tree);
        match tree.failure.into_inner() {
            Some(error) => Err(error.context("the project's files could not be searched")),
            None => Ok(answer),
        }
    }
}

struct SnapshotTree<'a> {
    repo: &'a Repo,
    snapshot: &'a Snapshot,
    paths: OnceCell<Vec<String>>,
    failure: OnceCell<Error>,
}

impl SnapshotTree<'_> {
    fn or_fail<T: Default>(&self, answer: Result<T>) -> T {
        answer.unwrap_or_else(|error| {
            self.failure.get_or_init(|| error);
            T::default()
        })
    }

    fn read(&self, path: &str) -> Result<Option<String>> {
        // Checks ask for paths that scripts name, which may be anywhere.
        if path.contains('\0') || path.split('/').any(|part| matches!(part, "" | "." | "..")) {
            return Ok(None);
        }
        Ok(match self.repo.content(path, self.repo.entry(self.snapshot, path)?.as_ref())? {
            Content::Text(text) => Some(text),
            _ => None,
        })
    }

    fn search(&self, words: &[&str]) -> Result<Vec<String>> {
        let mut found = Vec::new();
        if let Some(tree) = self.snapshot.tree.as_deref() {
            let args = ["grep", "-lzwFI", "--no-color", "--no-recurse-submodules", "-f", "-", tree, "--"];
            let output = self.repo.git.search(&args, words.join("\n").as_bytes())?;
            let paths =
                records(&output).filter_map(|record| record.get(tree.len() + 1..)).map(path_text::from_bytes);
            found.extend(paths.filter(|path| !self.snapshot.changes.contains_key(path)));
        }
        let finder = AhoCorasick::new(words)?;
        let holds_word = |text: String| {
            finder.find_overlapping_iter(&text).any(|hit| text::is_whole_word(&text, hit.range()))
        };
        found.extend(
            self.snapshot.changes.keys().filter(|path| self.text(path).is_some_and(holds_word)).cloned(),
        );
        found.sort();
        Ok(found)
    }
}

impl Tree for SnapshotTree<'_> {
    fn paths(&self) -> &[String] {
        self.paths.get_or_init(|| self.or_fail(self.repo.list(self.snapshot, "")).into_keys().collect())
    }

    fn text(&self, path: &str) -> Option<String> {
        self.or_fail(self.read(path))
    }

    fn mentions(&self, words: &[&str]) -> Vec<String> {
        let words: Vec<&str> = words.iter().copied().filter(|word| !word.is_empty()).collect();
        if words.is_empty() { Vec::new() } else { self.or_fail(self.search(&words)) }
    }
}
