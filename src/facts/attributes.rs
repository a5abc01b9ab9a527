//! What `.gitattributes` files say of a path, as git reads them.

use std::path::Path;

use anyhow::Result;
use gix_attributes::glob::pattern::Case;
use gix_attributes::search::{MetadataCollection, Outcome};
use gix_attributes::{Search, StateRef};

const MARKS: [&str; 2] = ["linguist-generated", "linguist-vendored"];

/// The files that can speak of `path`, outermost first.
pub fn files_for(path: &str) -> impl Iterator<Item = String> {
    let folders = path.match_indices('/').map(|(slash, _)| &path[..=slash]);
    [""].into_iter().chain(folders).map(|folder| format!("{folder}.gitattributes"))
}

#[derive(Default)]
pub struct Attributes {
    search: Search,
    names: MetadataCollection,
}

impl Attributes {
    /// A file has to be added after those of the folders above it.
    pub fn add(&mut self, file: &str, text: &str) -> Result<()> {
        let is_at_root = !file.contains('/');
        Ok(self.search.add_patterns_buffer(
            text.as_bytes(),
            file.into(),
            Some(Path::new("")),
            &mut self.names,
            is_at_root,
        )?)
    }

    /// Whether the project calls this file generated or vendored.
    pub fn is_foreign(&self, path: &str) -> bool {
        let mut found = Outcome::default();
        found.initialize_with_selection(&self.names, MARKS);
        self.search.pattern_matching_relative_path(path.into(), Case::Sensitive, Some(false), &mut found);
        found.iter_selected().any(|mark| match mark.assignment.state {
            StateRef::Set => true,
            StateRef::Value(value) => value.as_bstr() == "true",
            StateRef::Unset | StateRef::Unspecified => false,
        })
    }
}
