//! The checks with which a function refuses to go on.

use super::item_ref::ItemRef;
use super::statements;
use super::tokens::{Token, Tokens, callees, chain, find, has};
use super::tree::{Kind, Node};
use super::{bodies, handlers};
use crate::base::words::{self, is_among};

pub struct Guard<'a> {
    pub node: Node<'a>,
    /// What it tests, or the call that tests it.
    pub condition: Tokens<'a>,
}

impl<'a> Guard<'a> {
    /// The strings with which it explains itself.
    pub fn messages(&self) -> impl Iterator<Item = &'a Token<'a>> + use<'a> {
        self.node.tokens().iter().filter(|token| token.is_string() && token.text.contains(' '))
    }
}

pub fn of(function: ItemRef<'_>) -> Vec<Guard<'_>> {
    statements::own_nodes(function).filter_map(guard).collect()
}

/// Whether a function of this name exists to refuse.
pub fn is_validator(name: &str) -> bool {
    const VERBS: &[&str] = &["validate", "verify", "authorize", "authenticate", "assert", "enforce"];
    words::of_name(name).first().is_some_and(|verb| is_among(verb, VERBS))
}

fn guard(node: Node) -> Option<Guard> {
    if node.kind() != Kind::If {
        let is_statement = node.parent()?.kind() == Kind::Block && node.kind() != Kind::Function;
        return validation(is_statement.then(|| node.tokens())?).map(|condition| Guard { node, condition });
    }
    // Passing on another's error is no check of one's own.
    if let Some(handler) = handlers::catch_all(node) {
        let call = find(handler.tried, &[":=", "="]).filter(|&at| at == 1 && handler.fails())?;
        return validation(&handler.tried[call + 1..]).map(|condition| Guard { node, condition });
    }
    let (condition, last) = (node.condition(), *statements::of_branch(node).last()?);
    let is_about_error = has(condition, &["err", "Err", "error", "is_err"])
        || node.upwards().any(|outer| outer.kind() == Kind::Catch);
    let is_unfinished = || last.tokens().iter().any(|token| bodies::is_marker(last, token));
    (statements::is_refusal(last) && !is_about_error && !is_unfinished()).then_some(Guard { node, condition })
}

/// A call such as `validate_path(path)`, made only for its refusal.
fn validation(tokens: Tokens) -> Option<Tokens> {
    let call = if tokens.first()?.is("await") { &tokens[1..] } else { tokens };
    let name = callees(call).next().filter(|name| is_validator(name.text))?;
    let is_plain_assertion = name.text.starts_with("assert") && words::of_name(name.text).len() < 3;
    let (links, rest) = chain(call);
    (!links.is_empty() && rest.iter().all(|token| token.is("?")) && !is_plain_assertion).then_some(call)
}
