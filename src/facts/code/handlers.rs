//! The places where code takes an error, whether it was thrown or returned.

use super::statements;
use super::tokens::{Token, Tokens, callees, has};
use super::tree::{Kind, Node};
use crate::base::words::{self, is_among};

pub struct Handler<'a> {
    pub node: Node<'a>,
    /// The code whose errors it takes.
    pub tried: Tokens<'a>,
    pub statements: Vec<Node<'a>>,
}

/// The handler that `node` is, if that takes any error rather than an expected one.
pub fn catch_all(node: Node) -> Option<Handler> {
    const ANY: &[&str] = &[
        "Exception", "BaseException", "Throwable", "Error", "StandardError", "System", "RuntimeError",
        "RuntimeException",
    ];
    if node.kind() != Kind::Catch {
        return (node.tree.language.error_branch)(node);
    }
    let (body, attempt) = (node.body(), node.parent()?);
    let header =
        node.tree.tokens.get(node.span().start..body.map_or(node.span().end, |it| it.span().start))?;
    let is_type = |token: &&Token| token.is_word() && token.text.starts_with(char::is_uppercase);
    let is_narrow = match header.iter().rfind(is_type) {
        Some(name) => !name.is_any(ANY) || node.tree.receiver(name).is_some_and(|it| !it.is_any(ANY)),
        None => header.iter().any(Token::is_dot) && !has(header, &["exception"]),
    };
    let tried = node.tree.tokens.get(attempt.span().start..attempt.child(Kind::Catch)?.span().start)?;
    (!is_narrow && !has(header, &["when"])).then(|| Handler {
        node,
        tried,
        statements: body.map_or_else(Vec::new, statements::of),
    })
}

/// `if err != nil { ... }`.
pub(super) fn checked_error(node: Node) -> Option<Handler> {
    let condition = (node.kind() == Kind::If).then(|| node.condition())?;
    let is_check = matches!(condition, [error, sign, nil, ..]
        if (error.is("err") || error.text.ends_with("Err")) && sign.is("!=") && nil.is_null());
    if !is_check || has(condition, &["&&"]) {
        return None;
    }
    let tried = node.field("initializer").or_else(|| node.previous())?.tokens();
    Some(Handler { node, tried, statements: statements::of_branch(node) })
}

/// `Err(_) => ...`.
pub(super) fn error_arm(node: Node) -> Option<Handler> {
    let pattern = (node.kind() == Kind::Case).then(|| node.condition())?;
    if !matches!(pattern, [variant, _, name, _] if variant.is("Err") && !name.text.starts_with(char::is_uppercase))
    {
        return None;
    }
    let tried = node.upwards().find(|outer| outer.kind() == Kind::Switch)?.condition();
    Some(Handler { node, tried, statements: statements::of_branch(node) })
}

impl Handler<'_> {
    /// It hands the error on, or raises another.
    pub fn fails(&self) -> bool {
        let returns_error = |it: &Node| it.starts_with(&["return"]) && has(it.tokens(), &["err"]);
        self.statements.iter().any(|it| statements::is_refusal(*it) || returns_error(it))
    }
}

/// Whether the code only tidies up or tells someone, which may fail without harm.
pub fn is_best_effort(code: Tokens) -> bool {
    const VERBS: &[&str] = &[
        "close", "cleanup", "clean", "remove", "unlink", "rm", "rmtree", "rmdir", "delete", "kill",
        "terminate", "stop", "shutdown", "dispose", "disconnect", "cancel", "abort", "rollback", "release",
        "destroy", "flush", "log", "logger", "debug", "print", "notify", "emit", "track", "telemetry",
        "metrics", "cache", "chmod",
    ];
    callees(code).any(|call| words::of_name(call.text).iter().any(|word| is_among(word, VERBS)))
}

/// The call whose result the statement throws away: `_ = save()` or `let _ = save()`.
pub fn discarded_call(statement: Node<'_>) -> Option<Tokens<'_>> {
    let tokens = statement.tokens();
    let tokens = if statement.starts_with(&["let"]) { &tokens[1..] } else { tokens };
    match tokens {
        [blank, sign, call @ ..] if blank.is("_") && sign.is("=") && callees(call).next().is_some() => {
            Some(call)
        }
        _ => None,
    }
}

/// The name that keeps a call's value while its error is thrown away: the `a` of `a, _ := find()`.
pub fn kept_without_error(statement: Node<'_>) -> Option<&Token<'_>> {
    match statement.tokens() {
        [name, comma, blank, sign, .., call, close]
            if comma.is(",") && blank.is("_") && sign.is_any(&[":=", "="]) && close.is(")") =>
        {
            // A type assertion gives a flag, and no error.
            let is_call = statement.tree.node_of(close).parent().is_some_and(|it| it.kind() == Kind::Call);
            (statement.tree.language.errors_are_values && is_call && !call.is(".")).then_some(name)
        }
        _ => None,
    }
}
