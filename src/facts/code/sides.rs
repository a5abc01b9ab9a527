//! Reads the two sides of a changed file, and no more of them than the change can affect.

use std::collections::HashMap;

use super::abridging::{self, Omitted};
use super::naming::is_named_in;
use super::outline::{Outline, Role};
use super::parse::Unread;
use super::{languages, skips};
use crate::model::{Content, FileChange};

pub struct Sides<'a> {
    pub before: Option<Outline<'a>>,
    pub after: Option<Outline<'a>>,
    /// The untouched functions that neither outline has.
    pub omitted: Vec<Omitted<'a>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reading {
    Whole,
    /// Without untouched functions, where that can be done.
    Abridged,
}

impl<'a> Sides<'a> {
    pub fn read(file: &'a FileChange, reading: Reading) -> Result<Self, Unread> {
        if let Some(added) = appended(file) {
            return Ok(Sides { before: None, after: Some(added), omitted: Vec::new() });
        }
        if let Some(sides) = (reading == Reading::Abridged).then(|| abridging::read(file)).flatten() {
            return Ok(sides);
        }
        let mut other_side = None;
        let mut read = |content: &'a Content| match content {
            Content::Absent => Ok(None),
            Content::Text(source) => Outline::read_beside(&file.path, source, 1, &mut other_side).map(Some),
            Content::Opaque => Err(Unread::Unparsable),
            Content::TooLarge => Err(Unread::TooLarge),
        };
        Ok(Sides { after: read(&file.after)?, before: read(&file.before)?, omitted: Vec::new() })
    }
}

/// The outline of what was added to the end of a file, when that cannot affect the rest: whole
/// definitions with new names, and nothing that skips or focuses.
fn appended(file: &FileChange) -> Option<Outline<'_>> {
    let before = file.before.text().filter(|before| before.ends_with('\n'))?;
    let tail = file.after.text()?.strip_prefix(before)?;
    if tail.trim_start_matches(['\r', '\n']).starts_with([' ', '\t']) {
        return None;
    }
    let first_line = memchr::memchr_iter(b'\n', before.as_bytes()).count() + 1;
    let outline = Outline::read(&file.path, tail, first_line).ok()?;
    let is_apart = outline.tree.errors.is_empty()
        && outline.item(0).own_tokens().next().is_none()
        && outline.item(0).members().all(|item| !is_named_in(before, item.name()))
        && outline.item_refs().all(|item| item.role == Role::Function || skips::focus(item).is_none());
    is_apart.then_some(outline)
}

/// The lines of comment that the change adds, each with its number. Strings are never comments.
pub fn added_comments(file: &FileChange) -> Vec<(usize, String)> {
    let Some(after) = file.after.text().filter(|_| languages::of(&file.path).is_some()) else {
        return Vec::new();
    };
    let mut old: HashMap<&str, usize> = HashMap::new();
    for line in file.before.text().unwrap_or_default().lines() {
        *old.entry(line.trim()).or_default() += 1;
    }
    if !may_add_comment(after, old.clone()) {
        return Vec::new();
    }
    let Some(outline) = appended(file).or_else(|| Outline::read(&file.path, after, 1).ok()) else {
        return Vec::new();
    };
    let comments = outline.tree.comments.iter();
    let mut lines: Vec<_> = comments.flat_map(|comment| (comment.line..).zip(comment.text.lines())).collect();
    let after_lines: Vec<_> = after.lines().collect();
    lines.retain(|(number, _)| after_lines.get(number - 1).is_none_or(|line| is_new(line, &mut old)));
    lines.into_iter().map(|(number, text)| (number, text.trim().to_owned())).collect()
}

/// Whether `line` is more than a copy of one of the `old` lines, which it then uses up.
fn is_new(line: &str, old: &mut HashMap<&str, usize>) -> bool {
    old.get_mut(line.trim()).filter(|copies| **copies > 0).map(|copies| *copies -= 1).is_none()
}

/// Whether a new line has a comment's mark, or may be inside a block comment. Otherwise nothing is parsed.
fn may_add_comment(after: &str, mut old: HashMap<&str, usize>) -> bool {
    let mut open_blocks = 0usize;
    after.lines().any(|line| {
        if open_blocks == 0 && !line.bytes().any(|byte| b"#/=<".contains(&byte)) {
            return false;
        }
        let has = |marks: &[&str]| marks.iter().map(|mark| line.matches(mark).count()).sum::<usize>();
        open_blocks += has(&["/*", "=begin", "<!--"]);
        let may_be_comment = open_blocks > 0 || has(&["#", "//"]) > 0;
        open_blocks = open_blocks.saturating_sub(has(&["*/", "=end", "-->"]));
        may_be_comment && is_new(line, &mut old)
    })
}
