//! Runs tree-sitter within limits, and lowers its tree to the neutral one.

use std::ops::Range;

use tree_sitter::{InputEdit, Parser, Point, TreeCursor};

use super::languages::{self, Language};
use super::parse_budget::Budget;
use super::tokens::{Class, Token};
use super::tree::{Comment, Entry, Kind, Tree};

const MAX_BYTES: usize = 4 << 20;
const MAX_LINE_BYTES: usize = 200_000;
const MAX_DEPTH: usize = 2_000;

/// Why a source file has no outline.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unread {
    TooLarge,
    LongLine,
    TooDeep,
    TooSlow,
    Unparsable,
    Unsupported,
}

impl Unread {
    pub fn reason(self) -> &'static str {
        match self {
            Unread::TooLarge => "too large",
            Unread::LongLine => "a line is too long",
            Unread::TooDeep => "nested too deeply",
            Unread::TooSlow => "too slow to parse",
            Unread::Unparsable => "does not parse",
            Unread::Unsupported => "unsupported language",
        }
    }
}

/// The grammar's tree of one side of a file, from which the other side is parsed more quickly.
pub struct Parsed<'a> {
    source: &'a str,
    tree: tree_sitter::Tree,
}

/// Parses `source` apart from its `gaps`, which are whole lines. Its first line has the number `first_line`.
/// Its tree replaces `other_side`.
pub fn parse<'a>(
    language: &'static Language,
    source: &'a str,
    first_line: usize,
    gaps: &[Range<usize>],
    other_side: &mut Option<Parsed<'a>>,
) -> Result<Tree<'a>, Unread> {
    check_limits(source)?;
    let grammar = language.grammar.ok_or(Unread::Unsupported)?();
    let kinds = languages::kinds_by_symbol(language, &grammar);
    let mut parser = Parser::new();
    parser.set_language(&grammar).map_err(|_| Unread::Unsupported)?;
    if !gaps.is_empty() {
        parser.set_included_ranges(&around(source, gaps)).map_err(|_| Unread::Unparsable)?;
    }
    let budget = Budget::default();
    // Some lexers take a NUL for the end of the text.
    let without_nul = memchr::memchr(0, source.as_bytes()).map(|_| source.replace('\0', " "));
    let text = without_nul.as_deref().unwrap_or(source);
    let mut run =
        |reused: Option<&tree_sitter::Tree>| budget.parse(&mut parser, text, reused).ok_or(Unread::TooSlow);
    // Recovery from an error depends on what is reused, so then both sides start afresh.
    let is_sound = |tree: &tree_sitter::Tree| !tree.root_node().has_error();
    let reused =
        other_side.take().filter(|other| is_sound(&other.tree)).map(|other| other.edited_into(source));
    let parsed = match run(reused.as_ref())? {
        parsed if reused.is_some() && !is_sound(&parsed) => run(None)?,
        parsed => parsed,
    };
    let unwrapped = blanked(source, (language.test_wrappers)(parsed.root_node(), source))
        .and_then(|plain| Budget::default().parse(&mut parser, &plain, None))
        .filter(is_sound);
    let (tokens, comments, errors, entries, sections) = Default::default();
    let tree = Tree { tokens, comments, errors, language, source, grammar, entries, sections };
    let lowered = Lowering { tree, kinds, first_line, open: Vec::new(), current: 0 }
        .run(unwrapped.as_ref().unwrap_or(&parsed).walk());
    *other_side = Some(Parsed { source, tree: parsed });
    lowered
}

/// The parts of the text between the gaps. The last is kept even if empty, since none at all would mean the whole.
fn around(source: &str, gaps: &[Range<usize>]) -> Vec<tree_sitter::Range> {
    let (mut row, mut counted) = (0, 0);
    let mut point = |at: usize| {
        row += memchr::memchr_iter(b'\n', &source.as_bytes()[counted..at]).count();
        counted = at;
        Point::new(row, at - source[..at].rfind('\n').map_or(0, |end| end + 1))
    };
    let starts = [0].into_iter().chain(gaps.iter().map(|gap| gap.end));
    let ends = gaps.iter().map(|gap| gap.start).chain([source.len()]);
    let range = |(start_byte, end_byte)| tree_sitter::Range {
        start_byte,
        end_byte,
        start_point: point(start_byte),
        end_point: point(end_byte),
    };
    starts.zip(ends).filter(|(start, end)| start < end || *end == source.len()).map(range).collect()
}

/// The text with spaces for these bytes, if there are any. Everything else keeps its place.
fn blanked(source: &str, blanks: Vec<Range<usize>>) -> Option<String> {
    blanks.first()?;
    let mut bytes = source.as_bytes().to_vec();
    for blank in blanks {
        bytes.get_mut(blank)?.iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
    }
    String::from_utf8(bytes).ok()
}

impl Parsed<'_> {
    /// The tree, told that all between the two texts' common start and common end has changed.
    fn edited_into(mut self, new: &str) -> tree_sitter::Tree {
        let (old, new) = (self.source.as_bytes(), new.as_bytes());
        let start = old.iter().zip(new).take_while(|(a, b)| a == b).count();
        let start_byte = memchr::memrchr(b'\n', &old[..start]).map_or(0, |at| at + 1);
        let shared =
            old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(|(a, b)| a == b).count();
        let shared = memchr::memchr(b'\n', &old[old.len() - shared..]).map_or(0, |at| shared - at - 1);
        let point = |text: &[u8]| {
            let column = text.len() - memchr::memrchr(b'\n', text).map_or(0, |at| at + 1);
            Point::new(memchr::memchr_iter(b'\n', text).count(), column)
        };
        let (old_end_byte, new_end_byte) = (old.len() - shared, new.len() - shared);
        self.tree.edit(&InputEdit {
            start_byte,
            old_end_byte,
            new_end_byte,
            start_position: point(&old[..start_byte]),
            old_end_position: point(&old[..old_end_byte]),
            new_end_position: point(&new[..new_end_byte]),
        });
        self.tree
    }
}

pub(super) fn check_limits(source: &str) -> Result<(), Unread> {
    if source.len() > MAX_BYTES {
        return Err(Unread::TooLarge);
    }
    let mut depth = 0usize;
    for byte in source.bytes() {
        match byte {
            b'(' | b'[' | b'{' if depth == MAX_DEPTH => return Err(Unread::TooDeep),
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    if source.len() > MAX_LINE_BYTES && source.lines().any(|line| line.len() > MAX_LINE_BYTES) {
        Err(Unread::LongLine)
    } else {
        Ok(())
    }
}

/// A tree-sitter node that has been entered and not yet left.
struct Open {
    entry: Option<usize>,
    first_token: usize,
    /// Ruby's arguments get the brackets that they were written without.
    needs_bracket: bool,
}

struct Lowering<'a, 'k> {
    tree: Tree<'a>,
    kinds: &'k [Kind],
    first_line: usize,
    open: Vec<Open>,
    current: usize,
}

impl<'a> Lowering<'a, '_> {
    fn run(mut self, mut cursor: TreeCursor) -> Result<Tree<'a>, Unread> {
        loop {
            if self.open.len() > MAX_DEPTH {
                return Err(Unread::TooDeep);
            }
            if self.enter(&cursor) && cursor.goto_first_child() {
                continue;
            }
            loop {
                self.leave(cursor.node());
                if cursor.goto_next_sibling() {
                    break;
                }
                if !cursor.goto_parent() {
                    return Ok(self.tree);
                }
            }
        }
    }

    /// Returns whether the node's children are wanted.
    fn enter(&mut self, cursor: &TreeCursor) -> bool {
        let node = cursor.node();
        let symbol = node.kind_id();
        let kind = self.kinds.get(usize::from(symbol)).copied().unwrap_or(Kind::Other);
        let text = self.tree.source.get(node.byte_range()).unwrap_or_default();
        let first_token = self.tree.tokens.len();
        let is_kept = node.is_named() && !matches!(kind, Kind::Comment | Kind::Transparent);
        let entry = (is_kept || self.open.is_empty()).then(|| {
            let field = cursor.field_id().map_or(0, |field| field.get());
            let tokens = first_token..first_token;
            self.tree.entries.push(Entry { kind, symbol, field, parent: self.current, end: 0, tokens });
            self.current = self.tree.entries.len() - 1;
            self.current
        });
        let needs_bracket = is_kept && !text.starts_with('(') && node.kind() == "argument_list";
        self.open.push(Open { entry, first_token, needs_bracket });
        if needs_bracket {
            self.push("(", Class::Symbol, node);
        }
        match kind {
            Kind::Comment => {
                let line = self.first_line + node.start_position().row;
                self.tree.comments.push(Comment { text, line, before: first_token });
            }
            Kind::Text => self.push(unquoted(text), string_class(node), node),
            _ if node.child_count() > 0 => return true,
            _ if matches!(text.trim(), "" | ";" | "$") => {}
            _ => self.push(text, class_of(text), node),
        }
        false
    }

    fn leave(&mut self, node: tree_sitter::Node) {
        let Some(open) = self.open.pop() else { return };
        if open.needs_bracket {
            self.push(")", Class::Symbol, node);
        }
        let tokens = open.first_token..self.tree.tokens.len();
        if node.is_error() || (node.is_missing() && node.kind() != ";") {
            self.tree.errors.push(tokens.clone());
        }
        if let Some(id) = open.entry {
            let end = self.tree.entries.len();
            let entry = &mut self.tree.entries[id];
            (entry.end, entry.tokens) = (end, tokens);
            self.current = entry.parent;
        }
    }

    fn push(&mut self, text: &'a str, class: Class, node: tree_sitter::Node) {
        let (index, line) = (self.tree.tokens.len(), self.first_line + node.start_position().row);
        let offset = self.tree.source.floor_char_boundary(node.start_byte());
        self.tree.tokens.push(Token { text, class, index, line, offset, node: self.current });
    }
}

fn class_of(text: &str) -> Class {
    match text.trim_start_matches(['-', '.', '@', '#', '$', '`']).chars().next() {
        Some(first) if first.is_ascii_digit() => Class::Number,
        Some(first) if first.is_alphabetic() || first == '_' => Class::Word,
        _ => Class::Symbol,
    }
}

fn string_class(node: tree_sitter::Node) -> Class {
    let is_code = |part: tree_sitter::Node| {
        let kind = part.kind();
        kind.starts_with("interpolat") || matches!(kind, "template_substitution" | "variable_name")
    };
    if node.named_children(&mut node.walk()).any(is_code) { Class::Template } else { Class::Text }
}

fn unquoted(text: &str) -> &str {
    const QUOTES: [char; 3] = ['"', '\'', '`'];
    let opened = text.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "@$#:".contains(c));
    match opened.chars().next().filter(|quote| QUOTES.contains(quote)) {
        Some(quote) => opened.trim_end_matches('#').trim_matches(quote),
        None => text.trim_start_matches(':'),
    }
}
