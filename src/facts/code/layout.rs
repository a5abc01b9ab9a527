//! Tells whether two texts are the same program, apart from layout and plain comments.
//!
//! It compares the grammar's own trees, because the neutral tree leaves out signs that can matter.

use std::cell::RefCell;
use std::hash::{DefaultHasher, Hash, Hasher};

use tree_sitter::{Node, Parser};

use super::directives;
use super::languages::{self, Language};
use super::parse::check_limits;
use super::parse_budget::Budget;
use super::tree::Kind;
use crate::base::words::{holds_any, is_among};

/// The walk recurses. A deeper tree counts as changed.
const MAX_DEPTH: usize = 400;
/// Lists of imported names, which formatters sort.
const UNORDERED: &[&str] = &["use_list", "named_imports", "import_spec_list"];
/// Here one comma may make a tuple.
const TUPLE_PLACES: &[&str] = &["tuple", "subscript", "token_tree"];

/// False if either text cannot be parsed without an error.
pub fn is_same_program(language: &'static Language, one: &str, other: &str) -> bool {
    shape_of(language, one).is_some_and(|shape| Some(shape) == shape_of(language, other))
}

fn shape_of(language: &'static Language, source: &str) -> Option<u64> {
    check_limits(source).ok()?;
    let grammar = language.grammar?();
    let mut parser = Parser::new();
    parser.set_language(&grammar).ok()?;
    let tree =
        Budget::default().parse(&mut parser, source, None).filter(|tree| !tree.root_node().has_error())?;
    let kinds = languages::kinds_by_symbol(language, &grammar);
    let reads_comments = directives::reads_own_comments(source);
    let shaper = Shaper { language, source, kinds, reads_comments, trailing: RefCell::default() };
    Some(hash((shaper.shape(tree.root_node(), 0)?, shaper.trailing.take())))
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

fn words(text: &str) -> Vec<&str> {
    text.split_whitespace().collect()
}

/// Hashes each node by all that can change what it does.
struct Shaper<'a> {
    language: &'static Language,
    source: &'a str,
    kinds: &'static [Kind],
    reads_comments: bool,
    /// The directives at the ends of lines. They move within the tree whenever a line is wrapped.
    trailing: RefCell<Vec<u64>>,
}

impl Shaper<'_> {
    fn text(&self, node: Node) -> &str {
        self.source.get(node.byte_range()).unwrap_or_default()
    }

    fn is(&self, kind: Kind, node: Node) -> bool {
        self.kinds.get(usize::from(node.kind_id())) == Some(&kind)
    }

    fn shape(&self, node: Node, depth: usize) -> Option<u64> {
        if depth > MAX_DEPTH {
            return None;
        }
        // A template holds code, and its text is in nodes of their own.
        if self.is(Kind::Text, node) && node.kind() != "template_string" {
            return Some(self.string(node));
        }
        let children: Vec<Node> = node.children(&mut node.walk()).collect();
        if children.is_empty() && depth > 0 {
            let text = self.text(node);
            let is_number = text.starts_with(|c: char| c.is_ascii_digit());
            return Some(if is_number { hash(text.to_ascii_lowercase()) } else { hash(text) });
        }
        let code: Vec<Node> =
            children.iter().copied().filter(|child| !self.is(Kind::Comment, *child)).collect();
        if let Some(inner) = self.wrapped(node, &code) {
            let comments: Vec<Node> =
                children.into_iter().filter(|child| self.is(Kind::Comment, *child)).collect();
            let (comments, shape) = (self.comments(&comments), self.shape(inner, depth + 1)?);
            return Some(if comments.is_empty() { shape } else { hash((comments, shape)) });
        }
        let spare = self.spare(node, &code);
        let (mut shapes, mut end) = (Vec::new(), node.start_byte());
        let is_one_part = |one: &Node, next: &Node| {
            (self.is(Kind::Comment, *one) && self.is(Kind::Comment, *next))
                || [one, next].iter().all(|it| it.kind() == "use_declaration" && !has_attribute(**it))
        };
        for part in children.chunk_by(is_one_part) {
            // A grammar may leave text between the children.
            let between = self.source.get(end..part[0].start_byte()).unwrap_or_default().trim();
            shapes.extend((!between.is_empty()).then(|| hash(between)));
            end = part[part.len() - 1].end_byte();
            if self.is(Kind::Comment, part[0]) {
                shapes.extend(self.comments(part));
            } else if !spare.contains(&part[0].id()) && !self.is_optional_sign(part[0], node) {
                let mut own =
                    part.iter().map(|child| self.shape(*child, depth + 1)).collect::<Option<Vec<_>>>()?;
                own.sort_unstable();
                shapes.extend(own);
            }
        }
        if is_among(node.kind(), UNORDERED) {
            shapes.sort_unstable();
        }
        let rest = self.source.get(end..node.end_byte()).unwrap_or_default().trim();
        Some(hash((node.kind_id(), shapes, rest, self.is_misaligned(node, &code))))
    }

    /// What a node holds, if it only adds signs that formatters add and remove.
    fn wrapped<'tree>(&self, node: Node<'tree>, code: &[Node<'tree>]) -> Option<Node<'tree>> {
        // A union of types that is too long for a line gets a `|` before its first member.
        if let (&[bar, first], "union_type") = (code, node.kind()) {
            return Some(first).filter(|_| bar.kind() == "|");
        }
        let &[_, inner, _] = code else { return None };
        let is_in = |parents: &[&str]| node.parent().is_some_and(|parent| is_among(parent.kind(), parents));
        match node.kind() {
            "parenthesized_expression" => Some(inner),
            "block"
                if inner.kind() != "expression_statement" && is_in(&["closure_expression", "match_arm"]) =>
            {
                Some(inner)
            }
            "formal_parameters" if is_in(&["arrow_function"]) => {
                let name = inner.child(0).filter(|_| inner.child_count() == 1).unwrap_or(inner);
                (name.kind() == "identifier").then_some(name)
            }
            _ => None,
        }
    }

    /// The ids of a trailing comma and of a docstring that is only prose.
    fn spare(&self, node: Node, code: &[Node]) -> Vec<usize> {
        let is_comma = |child: &Node| child.kind() == ",";
        let is_needed =
            || holds_any(node.kind(), TUPLE_PLACES) && code.iter().filter(|it| is_comma(it)).count() == 1;
        let comma = match code {
            [.., last, comma] if node.kind() == "match_arm" && last.is_named() => Some(comma),
            [_, .., last, comma, close]
                if !is_comma(last) && matches!(close.kind(), ")" | "]" | "}" | ">") =>
            {
                Some(comma)
            }
            _ => None,
        };
        let comma = comma.filter(|comma| is_comma(comma) && !is_needed());
        let docstring = code.first().filter(|first| code.len() > 1 && self.is_prose_docstring(**first, node));
        comma.into_iter().chain(docstring).map(Node::id).collect()
    }

    fn is_optional_sign(&self, sign: Node, parent: Node) -> bool {
        match sign.kind() {
            ";" => self.language.semicolons_are_optional && parent.kind() != "for_statement",
            "(" | ")" => parent.kind() == "import_from_statement",
            _ => false,
        }
    }

    /// A decorator may show a docstring to users, as a command's help for example.
    fn is_prose_docstring(&self, statement: Node, parent: Node) -> bool {
        let is_plain_string =
            |node: Node| node.kind() == "string" && !self.text(node).starts_with(['f', 'F']);
        self.language.has_docstrings
            && !self.reads_comments
            && matches!(parent.kind(), "module" | "block")
            && statement.kind() == "expression_statement"
            && statement.child_count() == 1
            && statement.child(0).is_some_and(is_plain_string)
            && !directives::holds_code(self.text(statement))
            && parent
                .parent()
                .and_then(|owner| owner.parent())
                .is_none_or(|it| it.kind() != "decorated_definition")
    }

    /// Python's grammar accepts statements of one block in different columns, and Python does not.
    fn is_misaligned(&self, node: Node, code: &[Node]) -> bool {
        let starts_line = |pair: &&[Node]| pair[1].start_position().row > pair[0].end_position().row;
        self.language.has_docstrings
            && matches!(node.kind(), "module" | "block")
            && code
                .windows(2)
                .filter(starts_line)
                .any(|pair| pair[1].start_position().column != code[0].start_position().column)
    }

    /// Comments in a row stand or fall together, since an example may span them.
    fn comments(&self, row: &[Node]) -> Vec<u64> {
        let is_code =
            self.reads_comments || row.iter().any(|comment| directives::holds_code(self.text(*comment)));
        let read = row.iter().filter(|comment| is_code || directives::is_directive(self.text(**comment)));
        let ends_line = |comment: &&Node| {
            !self.source[..comment.start_byte()].trim_end_matches([' ', '\t']).ends_with('\n')
                && comment.start_byte() > 0
        };
        let (trailing, own_line): (Vec<&Node>, Vec<&Node>) = read.partition(ends_line);
        let shape = |comment: &Node| hash(words(self.text(*comment)));
        self.trailing.borrow_mut().extend(trailing.into_iter().map(shape));
        own_line.into_iter().map(shape).collect()
    }

    fn string(&self, node: Node) -> u64 {
        let text = self.text(node);
        if node.kind() == "jsx_text" {
            // JSX drops the blanks around a line break.
            let lines = text.split('\n');
            let edges =
                [lines.clone().next(), lines.clone().next_back()].map(|line| line.unwrap_or_default());
            let is_padded = [
                edges[0].starts_with(' ') && (!edges[0].trim().is_empty() || !text.contains('\n')),
                edges[1].ends_with(' ') && !edges[1].trim().is_empty(),
            ];
            return hash((words(text), is_padded));
        }
        let has_plain_quotes = self.language.quotes_are_alike && node.kind() == "string";
        let Some(start) = text.find(['"', '\'']).filter(|_| has_plain_quotes) else { return hash(text) };
        let (prefix, quoted) = text.split_at(start);
        let width = if quoted.len() >= 6 && (quoted.starts_with("\"\"\"") || quoted.starts_with("'''")) {
            3
        } else {
            1
        };
        let content = quoted.get(width..quoted.len().saturating_sub(width)).unwrap_or(quoted);
        let is_escaped = !prefix.contains(['r', 'R']) && !content.contains("\\\\");
        let content =
            if is_escaped { content.replace("\\'", "'").replace("\\\"", "\"") } else { content.to_owned() };
        hash((node.kind_id(), prefix.to_ascii_lowercase().replace('u', ""), content))
    }
}

fn has_attribute(node: Node) -> bool {
    node.prev_sibling().is_some_and(|before| before.kind() == "attribute_item")
}
