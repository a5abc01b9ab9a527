//! Language-neutral outlines of source files, from tree-sitter.

use crate::change::FileChange;

/// The comments that the change adds, each with its line.
pub fn added_comments(file: &FileChange) -> Vec<(usize, String)> {
    let before = file.before.text().unwrap_or_default();
    let lines = (1..).zip(file.after.text().unwrap_or_default().lines().map(str::trim));
    let added = lines.filter(|(_, line)| line.starts_with(['#', '/']) && !before.contains(line));
    added.map(|(number, line)| (number, line.to_owned())).collect()
}
