//! Path patterns from the config, in the manner of `.gitignore`.

use anyhow::{Context, Result};
use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

/// `*` stays within a folder and `**` crosses folders. A pattern without a `/` applies at any depth,
/// and one that names a folder covers everything in it.
#[derive(Clone, Debug, Default)]
pub struct Globs(GlobSet);

impl Globs {
    pub fn new<Pattern: AsRef<str>>(patterns: &[Pattern]) -> Result<Self> {
        let mut set = GlobSetBuilder::new();
        for pattern in patterns.iter().map(AsRef::as_ref) {
            let slashed = with_slashes(pattern);
            let name = slashed.trim_end_matches('/');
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

/// A backslash divides folders, as on Windows, unless it takes the meaning from a bracket.
fn with_slashes(pattern: &str) -> String {
    let is_escape = |at: usize| pattern[at + 1..].starts_with(['[', ']', '{', '}', '!', ' ']);
    pattern.char_indices().map(|(at, c)| if c == '\\' && !is_escape(at) { '/' } else { c }).collect()
}

/// The folder that holds everything that the pattern can match; "" is the root.
pub fn fixed_folder(pattern: &str) -> &str {
    let pattern = pattern.trim_end_matches('/').trim_start_matches("./").trim_start_matches('/');
    let fixed = pattern.split(['*', '?', '[', '{', '\\']).next().unwrap_or_default();
    fixed.rsplit_once('/').map_or("", |(folder, _)| folder)
}
