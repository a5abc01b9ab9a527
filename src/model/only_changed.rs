//! A project in memory, for tests and fuzzers.

use super::{FileChange, Tree};

/// A project that has nothing but these files, as they are after the change.
pub struct OnlyChanged<'a>(&'a [FileChange], Vec<String>);

impl<'a> OnlyChanged<'a> {
    pub fn new(files: &'a [FileChange]) -> Self {
        OnlyChanged(files, files.iter().map(|file| file.path.clone()).collect())
    }
}

impl Tree for OnlyChanged<'_> {
    fn paths(&self) -> &[String] {
        &self.1
    }

    fn text(&self, path: &str) -> Option<String> {
        self.0.iter().find(|file| file.path == path)?.after.text().map(str::to_owned)
    }
}
