//! Leaves the functions that an edit does not touch out of the parse, so that its cost follows the edit.
//!
//! They are found by their lines alone, which can be wrong. So the outlines of what is left have to show that
//! each gap lies between items, and in the same surroundings on both sides.

use std::collections::HashMap;
use std::ops::Range;

use super::languages::{self, Language};
use super::outline::{Outline, Role};
use super::{ItemRef, Sides};
use crate::base::words::{identifiers, is_among, starts_with_any};
use crate::model::FileChange;

/// Words that may stand before the one that declares a function.
const MODIFIERS: &[&str] = &[
    "async", "export", "pub", "crate", "super", "const", "unsafe", "public", "protected", "private",
    "internal", "static", "final", "override", "suspend", "open",
];

/// A function that is left out on both sides.
pub struct Omitted<'a> {
    /// The line that declares it.
    pub header: &'a str,
    indent: usize,
    bytes: [Range<usize>; 2],
}

impl<'a> Omitted<'a> {
    /// The words of its header by which code could call it.
    pub fn names(&self) -> impl Iterator<Item = &'a str> {
        let is_before_bracket = |word: &&str| {
            let end = word.as_ptr().addr() - self.header.as_ptr().addr() + word.len();
            self.header[end..].starts_with(['(', '<', '['])
        };
        let mut all = identifiers(self.header).skip_while(|word| is_among(word, MODIFIERS));
        // What follows `it(` is a title.
        let is_call = all.next().is_some_and(|keyword| is_before_bracket(&keyword));
        let second = all.next().filter(|_| !is_call);
        second.into_iter().chain(all.filter(is_before_bracket)).collect::<Vec<_>>().into_iter()
    }
}

/// Both sides without their untouched functions. `None` if there are none, or more than functions has changed.
pub fn read(file: &FileChange) -> Option<Sides<'_>> {
    let (old, new) = (file.before.text()?, file.after.text()?);
    let omitted = untouched(languages::of(&file.path)?, old, new);
    omitted.first()?;
    let side = |at: usize, source| {
        let gaps: Vec<_> = omitted.iter().map(|function| function.bytes[at].clone()).collect();
        Outline::read_without(&file.path, source, &gaps).ok().filter(|outline| outline.tree.errors.is_empty())
    };
    let (before, after) = (side(0, old)?, side(1, new)?);
    let is_sound = frame(&before, &omitted, 0)? == frame(&after, &omitted, 1)?;
    is_sound.then_some(Sides { before: Some(before), after: Some(after), omitted })
}

/// The functions that both texts have once, letter for letter and in the same order.
fn untouched<'a>(language: &Language, old: &'a str, new: &'a str) -> Vec<Omitted<'a>> {
    let mut known: HashMap<&str, Option<Range<usize>>> = HashMap::new();
    for function in functions(language, old) {
        let entry = known.entry(&old[function.bytes.clone()]);
        entry.and_modify(|twin| *twin = None).or_insert(Some(function.bytes));
    }
    let mut omitted: Vec<Omitted> = Vec::new();
    for Function { header, indent, bytes } in functions(language, new) {
        let text = &new[bytes.clone()];
        let reached = omitted.last().map_or(0, |last| last.bytes[0].end);
        if let Some(before) = known.get_mut(text).and_then(Option::take)
            && before.start >= reached
            && is_balanced(text)
        {
            omitted.push(Omitted { header, indent, bytes: [before, bytes] });
        }
    }
    omitted
}

struct Line<'a> {
    bytes: Range<usize>,
    indent: usize,
    text: &'a str,
}

struct Function<'a> {
    header: &'a str,
    indent: usize,
    /// With its annotations and comments, and the blank lines after it.
    bytes: Range<usize>,
}

fn functions<'a>(language: &Language, source: &'a str) -> Vec<Function<'a>> {
    if language.function_keywords.is_empty() {
        return Vec::new();
    }
    let lines = filled_lines(source);
    let (mut found, mut floor, mut at) = (Vec::new(), 0, 0);
    while let Some(line) = lines.get(at) {
        if !declares_function(language, line.text) {
            at += 1;
            continue;
        }
        let (first, end) = (floor + first_line(&lines[floor..=at]), at + length(&lines[at..]));
        // A block must not be left empty.
        let opens_block = first > 0 && lines[first - 1].indent < line.indent;
        if !opens_block {
            let bytes =
                lines[first].bytes.start..lines.get(end).map_or(source.len(), |next| next.bytes.start);
            found.push(Function { header: line.text, indent: line.indent, bytes });
        }
        (floor, at) = (end, end);
    }
    found
}

fn filled_lines(source: &str) -> Vec<Line<'_>> {
    let mut start = 0;
    let line = |end: usize| {
        let bytes = std::mem::replace(&mut start, end)..end;
        let whole = source[bytes.clone()].trim_ascii_end();
        let text = whole.trim_ascii_start();
        (!text.is_empty()).then_some(Line { bytes, indent: whole.len() - text.len(), text })
    };
    memchr::memchr_iter(b'\n', source.as_bytes())
        .map(|at| at + 1)
        .chain([source.len()])
        .filter_map(line)
        .collect()
}

fn declares_function(language: &Language, line: &str) -> bool {
    let keyword = identifiers(line).find(|word| !is_among(word, MODIFIERS));
    let is_followed =
        |keyword: &str| line.split_once(keyword).is_some_and(|(_, rest)| rest.starts_with([' ', '(']));
    line.starts_with(|c: char| c.is_ascii_lowercase())
        && keyword
            .is_some_and(|keyword| is_among(keyword, language.function_keywords) && is_followed(keyword))
}

/// Where the annotations and comments begin that lead up to the last of these lines.
fn first_line(lines: &[Line]) -> usize {
    let (header, mut first) = (&lines[lines.len() - 1], lines.len() - 1);
    for (at, line) in lines.iter().enumerate().rev().skip(1) {
        let is_level = line.indent == header.indent;
        if line.bytes.end != lines[at + 1].bytes.start {
            break;
        } else if is_level && (line.text == "#" || starts_with_any(line.text, &["@", "#[", "# ", "//", "/*"]))
        {
            first = at;
        } else if line.indent < header.indent || (is_level && !line.text.starts_with([')', ']'])) {
            break;
        }
    }
    first
}

/// How many of these lines belong to the function that the first declares.
fn length(lines: &[Line]) -> usize {
    let indent = lines[0].indent;
    for (at, line) in lines.iter().enumerate().skip(1).filter(|(_, line)| line.indent <= indent) {
        let is_own = line.text.starts_with([')', '}', '{']) || is_among(line.text, &["end", "where"]);
        if line.indent < indent || !is_own {
            return at;
        }
        if line.text.starts_with('}') && !line.text.ends_with('{') || line.text == "end" {
            return at + 1;
        }
    }
    lines.len()
}

/// Whether it closes each bracket, string and comment that it opens, as far as counting tells.
fn is_balanced(text: &str) -> bool {
    let (mut depth, mut is_quoted) = (0isize, [false; 3]);
    let bytes = text.as_bytes();
    for (at, byte) in bytes.iter().enumerate() {
        match (byte, &bytes[at + 1..]) {
            (b'(' | b'[' | b'{', _) | (b'/', [b'*', ..]) => depth += 1,
            (b')' | b']' | b'}', _) | (b'*', [b'/', ..]) => depth -= 1,
            (b'"', _) => is_quoted[0] ^= true,
            (b'`', _) => is_quoted[1] ^= true,
            (b'\'', [b'\'', b'\'', ..]) => is_quoted[2] ^= true,
            // A here-document ends where it says.
            (b'<', [b'<', ..]) => return false,
            _ => {}
        }
    }
    depth == 0 && is_quoted == [false; 3]
}

#[derive(PartialEq)]
enum Mark<'a> {
    /// With its indentation, if it begins a line.
    Token(&'a str, Option<usize>),
    /// Build tags are comments at the top.
    Heading(&'a str),
    Gap,
}

/// All that stands outside functions, with the gaps in their places. `None` if a gap is inside anything else.
fn frame<'a>(outline: &'a Outline<'a>, omitted: &[Omitted], side: usize) -> Option<Vec<Mark<'a>>> {
    let tree = &outline.tree;
    let holds_gap = |start: usize, length: usize| {
        let next = omitted.partition_point(|gap| gap.bytes[side].start <= start);
        omitted.get(next).is_some_and(|gap| gap.bytes[side].start < start + length)
    };
    if tree.tokens.iter().any(|token| holds_gap(token.offset, token.text.len()))
        || tree
            .comments
            .iter()
            .any(|comment| holds_gap(tree.offset_of(comment), comment.text.trim_end().len()))
    {
        return None;
    }
    let mut marks: Vec<_> =
        tree.comments_at(0..1).iter().map(|comment| Mark::Heading(comment.text)).collect();
    let mut gaps = omitted.iter().peekable();
    // The function that holds the token before.
    let mut last: Option<ItemRef> = None;
    for at in 0..=tree.tokens.len() {
        let token = tree.tokens.get(at);
        while let Some(gap) = gaps.next_if(|gap| token.is_none_or(|it| gap.bytes[side].start <= it.offset)) {
            let is_around = |function: ItemRef| {
                function.span.end > at
                    || function.tokens().first().is_some_and(|it| tree.indent_of(it) < gap.indent)
            };
            if last.is_some_and(is_around) {
                return None;
            }
            marks.push(Mark::Gap);
        }
        let Some(token) = token else { break };
        last =
            last.filter(|function| function.span.end > at).or_else(|| function_around(outline.item_at(at)));
        if last.is_none() {
            let begins_line = tree.behind(token, 1).is_none_or(|before| before.line != token.line);
            marks.push(Mark::Token(token.text, begins_line.then(|| tree.indent_of(token))));
        }
    }
    Some(marks)
}

/// The outermost function, test or route that this item is part of.
fn function_around(item: ItemRef<'_>) -> Option<ItemRef<'_>> {
    item.upwards().filter(|outer| !outer.is_container() && outer.role != Role::Suite).last()
}
