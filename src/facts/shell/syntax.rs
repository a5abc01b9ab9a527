//! The grammar's tree of a script, and the order in which its statements were written.

use std::ops::ControlFlow;

use tree_sitter::{Node, ParseOptions, ParseState, Parser, Tree};

use super::Join;
use super::budget::Budget;
use super::words::children;
use crate::base::words::is_among;

/// The parser reports its progress once in this many operations.
const STEPS_PER_REPORT: usize = 100;
/// Recovering from an error is slower.
const STEPS_PER_REPORT_IN_ERROR: usize = 500;
/// The lexer may scan the same text again and again without a report, so it is fed in chunks that count.
const CHUNK_BYTES: usize = 256;
const STEPS_PER_CHUNK: usize = 4;

/// One statement of a chain, and the operator after it.
pub struct Link<'tree> {
    pub node: Node<'tree>,
    pub redirects: Vec<Node<'tree>>,
    pub join: Join,
}

/// Plain words need no grammar, and most commands are plain words.
pub fn is_plain(text: &str) -> bool {
    let first = text.split_ascii_whitespace().next().unwrap_or("=");
    text.bytes().all(|c| c.is_ascii_alphanumeric() || b" -_./:,@+=*".contains(&c))
        && !first.contains('=')
        && first != "export"
}

/// `None` once the budget is spent.
pub fn syntax_tree(text: &str, budget: &Budget) -> Option<Tree> {
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_bash::LANGUAGE.into()).ok()?;
    let mut on_progress = |state: &ParseState| {
        budget.spend(if state.has_error() { STEPS_PER_REPORT_IN_ERROR } else { STEPS_PER_REPORT });
        if budget.is_spent() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let mut read = |at: usize, _| {
        budget.spend(STEPS_PER_CHUNK);
        let end = if budget.is_spent() { at } else { text.ceil_char_boundary(at + CHUNK_BYTES) };
        text.as_bytes().get(at..end).unwrap_or_default()
    };
    let options = ParseOptions::new().progress_callback(&mut on_progress);
    parser.parse_with_options(&mut read, None, Some(options)).filter(|_| !budget.is_spent())
}

/// The grammar nests `a && b > f | c` by where the redirection falls, not by precedence, and hangs the
/// rest of a line under its here-document. This restores the order in which things were written.
pub fn links(statement: Node<'_>) -> Vec<Link<'_>> {
    let mut links: Vec<Link> = Vec::new();
    let mut pending = vec![statement];
    while let Some(node) = pending.pop() {
        match (node.kind(), links.last_mut()) {
            ("comment", _) => {}
            ("list" | "pipeline", _) => pending.extend(children(node).into_iter().rev()),
            ("redirected_statement", _) if node.child_by_field_name("body").is_some() => {
                pending.extend(children(node).into_iter().rev());
            }
            ("&&", Some(last)) => last.join = Join::And,
            ("||", Some(last)) => last.join = Join::Or,
            ("|" | "|&", Some(last)) => last.join = Join::Pipe,
            ("file_redirect" | "herestring_redirect", Some(last)) => last.redirects.push(node),
            ("heredoc_redirect", Some(last)) => {
                last.redirects.push(node);
                let right = node.child_by_field_name("right");
                let goes_on =
                    |part: &Node| Some(*part) == right || is_among(part.kind(), &["pipeline", "&&", "||"]);
                pending.extend(children(node).into_iter().filter(goes_on).rev());
            }
            _ => links.push(Link { node, redirects: Vec::new(), join: Join::Then }),
        }
    }
    links
}

pub fn is_word(node: Node) -> bool {
    const KINDS: &[&str] = &[
        "word", "string", "raw_string", "ansi_c_string", "concatenation", "number", "command_name",
        "expansion", "simple_expansion", "command_substitution", "process_substitution",
        "arithmetic_expansion", "brace_expression", "translated_string", "variable_name",
    ];
    is_among(node.kind(), KINDS)
}
