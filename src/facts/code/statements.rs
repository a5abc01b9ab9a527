//! What one statement amounts to: output, a wait, a refusal, or a fixed answer.

use super::bodies;
use super::item_ref::ItemRef;
use super::tokens::{Token, Tokens, callees, find, has, plain};
use super::tree::{Kind, Node};
use crate::base::words::{self, holds_any, is_among, starts_with_any};

/// The item's nodes in source order, without those of the items inside it.
pub fn own_nodes(item: ItemRef<'_>) -> impl Iterator<Item = Node<'_>> {
    let end = item.node().span().end.max(1);
    let mut inner = item.members().peekable();
    item.node().subtree().filter(move |node| {
        let start = node.span().start;
        while inner.next_if(|member| member.span.end <= start).is_some() {}
        start < end && inner.peek().is_none_or(|member| start < member.span.start)
    })
}

/// What a body, or a body's one expression, does. A docstring does nothing.
pub fn of(body: Node<'_>) -> Vec<Node<'_>> {
    let mut statements = body.statements();
    if let [only] = statements[..]
        && only.id != body.id
        && only.kind() == Kind::Block
    {
        return of(only);
    }
    statements.retain(|it| !(it.kind() == Kind::Text && body.tree.language.has_docstrings));
    statements
}

/// What an `If` does when its condition holds, or a `Case` when it matches.
pub fn of_branch(branch: Node<'_>) -> Vec<Node<'_>> {
    let Some(condition) = branch.condition().last() else { return Vec::new() };
    let mut later = branch.children().filter(|child| child.span().start > condition.index);
    if branch.kind() == Kind::Case {
        return later.flat_map(of).collect();
    }
    // Ruby may put the condition last.
    branch
        .field("consequence")
        .or_else(|| branch.field("body"))
        .or_else(|| later.next())
        .map_or_else(Vec::new, of)
}

/// It prints or logs.
pub fn is_output(statement: Node) -> bool {
    const WRITERS: &[&str] = &[
        "print", "eprint", "fprint", "puts", "echo", "secho", "log", "debug", "info", "warn", "error",
        "exception", "trace", "writeline",
    ];
    let tokens = statement.tokens();
    !matches!(statement.kind(), Kind::If | Kind::Loop | Kind::Switch)
        && find(tokens, &["=", ":=", "return", "raise", "throw"]).is_none()
        && tokens.iter().any(Token::is_string)
        && (statement.starts_with(&["echo"])
            || callees(tokens).next().is_some_and(|call| {
                words::of_name(call.text).first().is_some_and(|verb| {
                    is_among(
                        verb.trim_end_matches("ln").trim_end_matches('f').trim_end_matches("ing"),
                        WRITERS,
                    )
                })
            }))
}

/// It only lets time pass.
pub fn is_wait(statement: Node) -> bool {
    let tokens = statement.tokens();
    let is_timer = has(tokens, &["setTimeout"]) && has(tokens, &["Promise"]) && !has(tokens, &["{"]);
    let first = callees(tokens).next();
    !matches!(statement.kind(), Kind::If | Kind::Loop | Kind::Switch)
        && (is_timer
            || first.is_some_and(|call| call.is_any(&["sleep", "Sleep", "usleep", "sleep_for", "Delay"])))
}

/// Whether a value is drawn at random.
pub fn is_random(tokens: Tokens) -> bool {
    let is_source = |token: &Token| {
        token.is_any(&[
            "random", "Random", "rand", "randint", "fastrand", "gen_range", "mt_rand", "arc4random",
        ])
    };
    tokens.windows(2).any(|pair| is_source(&pair[0]) && (pair[1].is_dot() || pair[1].is("(")))
}

/// It fails on purpose: it throws, returns an error, or answers with an error status.
pub fn is_refusal(statement: Node) -> bool {
    let tokens = statement.tokens();
    let is_status = |token: &Token| {
        token.is_any(&[
            "400", "401", "403", "409", "413", "422", "429", "StatusBadRequest", "StatusUnauthorized",
            "StatusForbidden",
        ])
    };
    let makes_error = || {
        has(tokens, &["Err", "Errorf"])
            || tokens.windows(3).any(|it| it[0].is("errors") && it[2].is("New"))
            || tokens.last().is_some_and(|last| last.is_word() && last.text.starts_with("Err"))
            || (tokens.iter().any(is_status) && tokens.iter().any(Token::is_word) && tokens.len() > 2)
    };
    !matches!(statement.kind(), Kind::If | Kind::Loop | Kind::Switch)
        && (statement.starts_with(&["raise", "throw", "panic", "bail", "abort", "fatalError"])
            || (statement.starts_with(&["anyhow"]) && has(tokens, &["bail"]))
            || (statement.starts_with(&["return", "Err"]) && makes_error()))
}

/// What an answer that is written into the code tells the caller.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    /// Nothing, zero, or an empty collection.
    Blank,
    Success,
    Failure,
    /// Several figures.
    Figures,
    Other,
}

/// The answer that these tokens give, unless they compute it.
pub fn fixed_answer(function: ItemRef, value: Tokens) -> Option<Answer> {
    const BAD: &[&str] = &[
        "err", "fail", "unknown", "unavailable", "invalid", "warn", "skip", "unable", "cannot", "could not",
        "not ",
    ];
    const GOOD: &[&str] =
        &["success", "ok", "passed", "valid", "isvalid", "completed", "done", "healthy", "verified"];
    if !bodies::is_fixed(function, value) {
        return None;
    }
    let data: Vec<_> = value.iter().filter(|token| token.is_literal() && !token.is_null()).collect();
    let is_blank = |token: &&Token| token.text.is_empty() || token.number() == Some(0.0);
    let is_good = |token: &Token| is_among(&plain(token.text), GOOD);
    let says_success = |token: &&Token| match token.truth() {
        Some(truth) => {
            truth
                && (data.len() == 1 && value.len() <= 5
                    || function.tree().behind(token, 2).is_some_and(is_good))
        }
        None => is_good(token) && !function.tree().followed_by(token, &[":", "=>"]),
    };
    let is_bad =
        |token: &Token| token.truth() == Some(false) || holds_any(&token.text.to_ascii_lowercase(), BAD);
    Some(if value.iter().any(is_bad) {
        Answer::Failure
    } else if data.iter().any(says_success) {
        Answer::Success
    } else if data.iter().all(is_blank) {
        Answer::Blank
    } else if data.iter().filter(|token| token.number().is_some_and(|number| number > 0.0)).count() > 1 {
        Answer::Figures
    } else {
        Answer::Other
    })
}

/// Whether the function ends with this statement's value: it is returned, or nothing can follow it.
pub fn is_result(function: ItemRef, statement: Node) -> bool {
    let is_last = || {
        let rest = function.tree().tokens.get(statement.span().end..function.span.end).unwrap_or_default();
        rest.iter().all(|token| token.is_any(&["}", ",", "end"]))
    };
    statement.starts_with(&["return"]) || (function.language().last_value_is_result && is_last())
}

/// Whether a name asks a question, as `is_stale` does, so that `true` need not mean success.
pub fn is_question(name: &str) -> bool {
    const OPENINGS: &[&str] =
        &["is", "has", "should", "needs", "can", "was", "are", "does", "may", "must", "would"];
    let words = words::of_name(name);
    (name.ends_with('?') || words.iter().any(|word| is_among(word, OPENINGS)))
        && !words.iter().any(|word| starts_with_any(word, &["valid", "authori", "authenticated", "allowed"]))
}
