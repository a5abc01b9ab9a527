//! The project as it was before the change, so that a change cannot make its own excuse.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashMap};

use crate::facts::code::is_named_in;
use crate::model::{Change, Content, Tree};

pub struct Earlier<'a> {
    after: &'a dyn Tree,
    changed: HashMap<&'a str, &'a Content>,
    paths: OnceCell<Vec<String>>,
}

impl<'a> Earlier<'a> {
    pub fn new(change: &Change<'a>) -> Self {
        let changed = change.files.iter().map(|file| (file.path.as_str(), &file.before)).collect();
        Earlier { after: change.tree, changed, paths: OnceCell::new() }
    }

    /// Those of `paths` that the change leaves alone, and those that it touches which were `wanted`.
    fn merged(&self, paths: &[String], wanted: impl Fn(&Content) -> bool) -> Vec<String> {
        let kept = paths.iter().map(String::as_str).filter(|path| !self.changed.contains_key(path));
        let touched = self.changed.iter().filter(|(_, content)| wanted(content)).map(|(path, _)| *path);
        kept.chain(touched).collect::<BTreeSet<_>>().into_iter().map(str::to_owned).collect()
    }
}

impl Tree for Earlier<'_> {
    fn paths(&self) -> &[String] {
        self.paths.get_or_init(|| self.merged(self.after.paths(), |content| *content != Content::Absent))
    }

    fn text(&self, path: &str) -> Option<String> {
        self.changed
            .get(path)
            .map_or_else(|| self.after.text(path), |content| content.text().map(str::to_owned))
    }

    fn mentions(&self, words: &[&str]) -> Vec<String> {
        let holds_one = |text: &str| words.iter().any(|word| is_named_in(text, word));
        self.merged(&self.after.mentions(words), |content| content.text().is_some_and(holds_one))
    }
}
