//! Path patterns from the config, in the manner of `.gitignore`.

use std::path::Path;

use anyhow::{Context, Result};
use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use walkdir::WalkDir;

use crate::git::names;

/// `*` stays within a folder and `**` crosses folders. A pattern without a `/` applies at any depth,
/// and one that names a folder covers everything in it.
#[derive(Clone, Debug, Default)]
pub struct Globs(GlobSet);

impl Globs {
    pub fn new<Pattern: AsRef<str>>(patterns: &[Pattern]) -> Result<Self> {
        let mut set = GlobSetBuilder::new();
        for pattern in patterns.iter().map(AsRef::as_ref) {
            let name = pattern.trim_end_matches('/');
            let depth = if name.contains('/') { "" } else { "**/" };
            let name = name.trim_start_matches("./").trim_start_matches('/');
            for glob in [format!("{depth}{name}"), format!("{depth}{name}/**")] {
                let glob = GlobBuilder::new(&glob).literal_separator(true).build();
                set.add(glob.with_context(|| format!("`{pattern}` is not a valid path pattern"))?);
            }
        }
        Ok(Globs(set.build()?))
    }

    pub fn matches(&self, path: &str) -> bool {
        self.0.is_match(path)
    }
}

/// The folder that holds everything that the pattern can match; "" is the root.
pub fn fixed_folder(pattern: &str) -> &str {
    let pattern = pattern.trim_end_matches('/').trim_start_matches("./").trim_start_matches('/');
    let fixed = pattern.split(['*', '?', '[', '{']).next().unwrap_or_default();
    fixed.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// The files below `root` that match, whether or not git ignores them. Links are not followed.
pub fn on_disk(root: &Path, patterns: &[String]) -> Result<Vec<String>> {
    let globs = Globs::new(patterns)?;
    let mut found = Vec::new();
    for folder in patterns.iter().map(|pattern| fixed_folder(pattern)).filter(|folder| !folder.contains(".."))
    {
        // Dependencies and other work trees hold other projects' files.
        let is_ours = |entry: &walkdir::DirEntry| {
            let is_foreign = || entry.file_type().is_dir() && entry.path().join(".git").exists();
            entry.depth() == 0
                || !(entry.file_name() == ".git" || entry.file_name() == "node_modules" || is_foreign())
        };
        for entry in WalkDir::new(root.join(folder)).into_iter().filter_entry(is_ours).flatten() {
            let relative = entry
                .path()
                .strip_prefix(root)?
                .iter()
                .map(|part| names::from_bytes(part.as_encoded_bytes()));
            let path = relative.collect::<Vec<_>>().join("/");
            found.extend((entry.file_type().is_file() && globs.matches(&path)).then_some(path));
        }
    }
    found.sort();
    found.dedup();
    Ok(found)
}
