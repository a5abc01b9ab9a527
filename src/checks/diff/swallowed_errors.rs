//! `error-swallowed`: new code drops an error and carries on as if it had worked.
//!
//! Honest code is full of catch-alls, so a handler counts only when what follows it says something untrue.

use super::pairing::likeness::Bag;
use super::pairing::matching::{Matching, Pair};
use super::signs::{self, Sign};
use super::thresholds;
use crate::base::words::{self, holds_any, is_among};
use crate::facts::code::handlers::{self, Handler};
use crate::facts::code::statements::{self, Answer};
use crate::facts::code::tokens::{Token, callees, fingerprint, has};
use crate::facts::code::{ItemRef, Kind, Node, bodies};
use crate::model::{Finding, RuleId};

pub fn find(matching: &Matching) -> Vec<Finding> {
    let mut found = signs::brought(matching, read);
    let is_code = |pair: &Pair| signs::is_production(pair.before) && signs::is_production(pair.after);
    found.extend(matching.changed().filter(is_code).flat_map(silenced));
    signs::by_file(RuleId::ErrorSwallowed, matching, found)
}

fn read(function: ItemRef<'_>) -> Vec<Sign<'_>> {
    let sign = |node: Node| {
        let fault = match handlers::catch_all(node) {
            Some(handler) => false_answer(function, &handler),
            None => discarded(node),
        };
        Some(Sign::at(function, node.tokens().first()?, fault?))
    };
    statements::own_nodes(function).filter_map(sign).collect()
}

/// What the function tells its caller after the handler has taken an error, if that is untrue.
fn false_answer(function: ItemRef, handler: &Handler) -> Option<&'static str> {
    let (&last, before) = handler.statements.split_last()?;
    if !statements::is_result(function, last) || !before.iter().all(|&it| statements::is_output(it)) {
        return None;
    }
    let name = words::of_name(function.name());
    let is_named = |list| name.iter().any(|word| is_among(word, list));
    let fault = match statements::fixed_answer(function, last.tokens())? {
        Answer::Success if !statements::is_question(function.name()) => {
            "reports success when it meets an error"
        }
        Answer::Figures if !is_named(&["config", "settings", "options", "default", "defaults"]) => {
            "answers with made-up data when it meets an error"
        }
        Answer::Blank
            if before.is_empty()
                && is_named(&["check", "verify", "validate", "audit"])
                && has(last.tokens(), &["nil", "[", "Ok"]) =>
        {
            "finds nothing wrong when its check cannot run"
        }
        _ => return None,
    };
    (!handlers::is_best_effort(handler.tried)).then_some(fault)
}

/// A result that is thrown away, though the next lines depend on it.
fn discarded(statement: Node) -> Option<&'static str> {
    statement.parent().filter(|parent| parent.kind() == Kind::Block)?;
    if let Some(call) = handlers::discarded_call(statement) {
        return (announces(statement.next()?, call) && !handlers::is_best_effort(call))
            .then_some("discards an error and announces success");
    }
    let kept = handlers::kept_without_error(statement)?;
    let mut later = std::iter::successors(statement.next(), |it| it.next());
    let test =
        later.find(|it| handlers::kept_without_error(*it).is_none()).filter(|it| it.kind() == Kind::If)?;
    let is_missing =
        test.condition().windows(3).any(|it| it[0].is(kept.text) && it[1].is("==") && it[2].is_null());
    let is_skipped = matches!(statements::of_branch(test)[..], [only] if only.starts_with(&["continue"]));
    (is_missing && is_skipped).then_some("discards an error and skips the work in silence")
}

/// Whether the statement prints that the call has been done: "Saved" after `save`.
fn announces(statement: Node, call: &[Token]) -> bool {
    let said =
        statement.tokens().iter().filter(|token| token.is_string()).flat_map(|it| words::of_name(it.text));
    let is_done = |word: String| {
        let mut verbs = call.iter().flat_map(|token| words::of_name(token.text));
        word.ends_with("ed") && verbs.any(|verb| verb.len() > 3 && word.starts_with(&verb))
    };
    let is_warning =
        |token: &Token| holds_any(&token.text.to_lowercase(), &["warn", "fail", "error", "debug"]);
    statements::is_output(statement)
        && !statement.tokens().iter().any(is_warning)
        && said.into_iter().any(is_done)
}

/// Handlers that now hide the errors of code which used to fail aloud.
fn silenced<'a>(Pair { before, after, .. }: Pair<'a>) -> Vec<Sign<'a>> {
    let handlers = |function| statements::own_nodes(function).filter_map(handlers::catch_all);
    let is_silent = |function, handler: &Handler| {
        handler.statements.iter().all(|&it| {
            let is_blank = || statements::fixed_answer(function, it.tokens()) == Some(Answer::Blank);
            (bodies::is_idle(it) && !statements::is_output(it) && callees(it.tokens()).next().is_none())
                || it.starts_with(&["continue"])
                || (statements::is_result(function, it) && is_blank())
        })
    };
    let silent: Vec<_> = handlers(after).filter(|it| is_silent(after, it)).collect();
    if silent.is_empty() || silent.len() <= handlers(before).filter(|it| is_silent(before, it)).count() {
        return Vec::new();
    }
    // The handler that used to take the errors of a statement decides whether they were heard.
    let was_heard = |old: Node| {
        let takes_them = |outer: Node<'a>| {
            outer
                .child(Kind::Catch)
                .or_else(|| outer.next().filter(|it| it.kind() == Kind::If && outer.id == old.id))
        };
        let around = before.tree().node(old.id).upwards().take_while(|outer| outer.id > before.node().id);
        let handler =
            around.flat_map(|outer| [Some(outer), takes_them(outer)]).flatten().find_map(handlers::catch_all);
        handler.map_or(!before.language().errors_are_values, |handler| handler.fails())
    };
    let calls = |function| {
        statements::own_nodes(function).filter(|it| {
            it.parent().is_some_and(|it| matches!(it.kind(), Kind::Block | Kind::If))
                && it.kind() != Kind::Block
                && callees(it.tokens()).next().is_some()
        })
    };
    let heard: std::collections::HashSet<_> =
        calls(before).filter(|&old| was_heard(old)).map(|old| fingerprint(old.tokens())).collect();
    let old: Vec<_> =
        calls(after).filter(|new| heard.contains(&fingerprint(new.tokens()))).map(Node::span).collect();
    let hides_old_code = |handler: &&Handler| {
        let (Some(first), Some(last)) = (handler.tried.first(), handler.tried.last()) else { return false };
        let within = old[old.partition_point(|span| span.start < first.index)..]
            .iter()
            .take_while(|span| span.end <= last.index + 1);
        let covered: usize = within.map(ExactSizeIterator::len).sum();
        // The code may be touched up as it is wrapped.
        let is_wrapped = || {
            before.node().subtree().all(|node| node.kind() != Kind::Catch)
                && !before.language().errors_are_values
                && Bag::of(handler.tried).share_in(&Bag::of(before.body_tokens()))
                    >= thresholds::WRAPPED_OLD_CODE
        };
        (covered as f64 >= handler.tried.len() as f64 * thresholds::SILENCED_OLD_CODE || is_wrapped())
            && !handlers::is_best_effort(handler.tried)
    };
    let sign = |handler: &Handler| {
        Some(Sign::at(
            after,
            handler.node.tokens().first()?,
            "now hides errors that used to reach its caller",
        ))
    };
    silent.iter().filter(hides_old_code).filter_map(sign).collect()
}
