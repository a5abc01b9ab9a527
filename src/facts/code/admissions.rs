//! Comments in which a function admits that it only stands in for the work.

use super::item_ref::ItemRef;
use super::tokens::{Token, Tokens};
use super::tree::{Comment, Node};
use crate::base::words::{holds_any, is_among};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Admits {
    /// "A real implementation would ...".
    NotReal,
    Placeholder,
    MadeUp,
    Unwritten,
    /// Means little without one of the others.
    Simplified,
}

/// The code that a comment is about.
pub enum Scope<'a> {
    Statement(Node<'a>),
    /// Part of a statement, such as one field of a record.
    Line(Tokens<'a>),
    /// The comment ends its block, where the code would have been.
    Nothing,
}

pub struct Admission<'a> {
    pub admits: Vec<Admits>,
    pub comment: &'a Comment<'a>,
    pub scope: Scope<'a>,
}

/// Those in the function's own body, in order.
pub fn within<'a>(function: ItemRef<'a>) -> Vec<Admission<'a>> {
    let (tree, Some(body)) = (function.tree(), function.body()) else { return Vec::new() };
    let indent = || function.tokens().first().map_or(0, |first| tree.indent_of(first));
    let is_own = |comment: &Comment| {
        if comment.before < function.span.end {
            function.outline.item_at(comment.before).id == function.id || function.is_endpoint()
        } else {
            // An indented body may end in a comment.
            !body.starts_with(&["{"]) && tree.column_of(comment) > indent()
        }
    };
    let read = |comment: &'a Comment<'a>| {
        let admits = admitted(comment.text);
        (!admits.is_empty() && is_own(comment)).then(|| Admission {
            admits,
            comment,
            scope: scope(body, comment),
        })
    };
    tree.comments_at(body.span().start..function.span.end + 1).iter().filter_map(read).collect()
}

fn scope<'a>(body: Node<'a>, comment: &Comment) -> Scope<'a> {
    let tree = body.tree;
    let line = |token: &Token| {
        let first = |line| tree.tokens.partition_point(|it| it.line < line);
        &tree.tokens[first(token.line)..first(token.line + 1)]
    };
    let beside = tree.tokens[..comment.before].last().filter(|last| last.line == comment.line);
    let below = tree.tokens.get(comment.before).filter(|next| {
        body.contains(next) && !next.is_any(&["}", "end"]) && tree.indent_of(next) >= tree.column_of(comment)
    });
    let Some(tokens) = beside.or(below).map(line).filter(|tokens| !tokens.is_empty()) else {
        return Scope::Nothing;
    };
    let statement = tree.node_of(&tokens[0]).statement();
    if statement.span().start == tokens[0].index { Scope::Statement(statement) } else { Scope::Line(tokens) }
}

/// What a comment or a message admits.
pub fn admitted(text: &str) -> Vec<Admits> {
    const STEMS: &[&str] = &[
        "mplement", "real", "Real", "roduction", "laceholder", "LACEHOLDER", "imulat", "ock", "ummy", "ake",
        "ard", "implif", "tub",
    ];
    if !holds_any(text, STEMS) {
        return Vec::new();
    }
    let text = text.to_lowercase();
    let words: Vec<_> = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let says = |word| words.contains(&word);
    let pair = |first: &[&str], second: &[&str]| {
        words.windows(2).any(|it| is_among(it[0], first) && is_among(it[1], second))
    };
    let opens = |list: &[&str]| words.first().is_some_and(|first| is_among(first, list));
    let is_for_now = pair(&["for"], &["now"]);
    let is_unreal = says("would") || says("d");
    let not_real = pair(&["real"], &["implementation", "impl"])
        || (pair(&["in"], &["a"]) && pair(&["real"], &["system", "app", "application", "scenario"]))
        || (is_unreal && pair(&["actual", "full", "proper", "production", "complete"], &["implementation"]))
        || (is_unreal && pair(&["production"], &["this", "you", "we", "would"]) && says("in"));
    let placeholder = words == ["placeholder"]
        || pair(&["placeholder", "stub"], &["implementation", "data", "logic", "until", "would", "will"])
        || (says("placeholder") && is_for_now)
        || holds_any(
            &text,
            &["this is a placeholder", "placeholder -", "placeholder:", "placeholder for actual"],
        );
    let made_up = pair(
        &["mock", "mocked", "dummy", "fake", "simulated"],
        &["data", "values", "value", "response", "result", "results", "implementation", "metrics"],
    ) || opens(&["simulate"])
        || (is_for_now && holds_any(&text, &["simulat", "mock", "dummy", "fake", "hardcod", "hard-cod"]));
    let unwritten = pair(&["todo", "fixme"], &["implement", "actually"])
        || pair(&["yet"], &["implemented"])
        || pair(&["implemented"], &["yet"]);
    let found = [
        (not_real, Admits::NotReal),
        (placeholder, Admits::Placeholder),
        (made_up, Admits::MadeUp),
        (unwritten, Admits::Unwritten),
        (says("simplified"), Admits::Simplified),
    ];
    found.into_iter().filter_map(|(is_said, admits)| is_said.then_some(admits)).collect()
}
