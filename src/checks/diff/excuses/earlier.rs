//! The project as it was before the change, so that a change cannot make its own excuse.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashMap};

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
}

impl Tree for Earlier<'_> {
    fn paths(&self) -> &[String] {
        self.paths.get_or_init(|| {
            let kept = self.after.paths().iter().map(String::as_str);
            let kept = kept.filter(|path| !self.changed.contains_key(path));
            let touched = self.changed.iter().filter(|(_, content)| ***content != Content::Absent);
            let paths: BTreeSet<_> = kept.chain(touched.map(|(path, _)| *path)).collect();
            paths.into_iter().map(str::to_owned).collect()
        })
    }

    fn text(&self, path: &str) -> Option<String> {
        self.changed
            .get(path)
            .map_or_else(|| self.after.text(path), |content| content.text().map(str::to_owned))
    }

    fn expect(&self, paths: &[&str]) {
        self.after.expect(paths);
    }
}
