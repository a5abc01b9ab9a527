//! Comments and annotations that silence a type checker, a linter or a coverage tool.

use super::outline::Outline;
use super::tree::Kind;
use crate::base::words::holds_any;

/// How much a directive silences.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// The line beside or below it, or the item that it stands on.
    Line,
    /// The whole file: every check, or those that it goes on to name.
    File,
}

/// How the directives of a language's tools start, without blanks. The first that fits counts.
pub type Directives = &'static [(Reach, &'static [&'static str])];

pub struct Suppression<'a> {
    pub reach: Reach,
    /// It names no check, or names them all.
    pub is_blanket: bool,
    pub text: &'a str,
    pub line: usize,
    /// The code that it is about, without blanks.
    pub code: String,
}

pub fn of<'a>(file: &'a Outline<'a>) -> Vec<Suppression<'a>> {
    let tree = &file.tree;
    let read = |spelled: &str, text, line, code_line: Option<usize>| {
        let mut directives = tree.language.suppressions.iter();
        let (reach, rest) = directives
            .find_map(|(reach, list)| Some((*reach, list.iter().find_map(|it| spelled.strip_prefix(it))?)))?;
        let named = rest.split("--").next().unwrap_or_default().trim_matches(|c: char| !c.is_alphanumeric());
        let is_blanket = matches!(named, "" | "all" | "warnings" | "clippy::all");
        let first = tree.tokens.partition_point(|token| Some(token.line) < code_line);
        let code = tree.tokens[first..].iter().take_while(|token| Some(token.line) == code_line);
        Some(Suppression { reach, is_blanket, text, line, code: code.map(|token| token.text).collect() })
    };
    let comments = tree.comments.iter().filter_map(|comment| {
        let opening = comment.text.trim_start_matches(['/', '*', '#', ' ', '\t']);
        let spelled: String = opening.chars().take(LONGEST).filter(|c| !c.is_whitespace()).collect();
        let beside = tree.tokens[..comment.before].last().filter(|last| last.line == comment.line);
        let code = beside.or(tree.tokens.get(comment.before));
        read(&spelled, comment.text, comment.line, code.map(|token| token.line))
    });
    let annotations =
        tree.root().subtree().filter(|node| node.kind() == Kind::Annotation).filter_map(|node| {
            let spelled: String = node.tokens().iter().take(LONGEST).map(|token| token.text).collect();
            let (first, code) = (node.tokens().first()?, tree.tokens.get(node.span().end));
            read(&spelled, tree.line_of(first), first.line, code.map(|token| token.line))
        });
    let mut all: Vec<_> = comments.chain(annotations).collect();
    // Further down, such a directive covers a stretch or a module, and its code is not the file's.
    let first_item =
        file.item(0).members().next().and_then(|item| item.anchor()).map_or(usize::MAX, |name| name.line);
    let is_ended =
        tree.comments.iter().any(|comment| holds_any(comment.text, &["-enable", ":enable", ":ON"]));
    all.iter_mut()
        .filter(|it| it.line > first_item || is_ended && !it.text.contains("nocheck"))
        .for_each(|it| it.reach = Reach::Line);
    all
}

/// No directive needs more characters or tokens than this to be recognised.
const LONGEST: usize = 48;
