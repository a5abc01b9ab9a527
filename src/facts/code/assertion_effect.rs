//! Whether an assertion runs, and whether its failure reaches the test runner.

use super::assertion_words::{can_fail, is_failure};
use super::assertions::{Assertion, failing_if};
use super::item_ref::ItemRef;
use super::tokens::{Token, Tokens, bracketed, chain, find, has, split, unwrapped};
use super::tree::{Kind, Node};
use crate::base::words::{holds_any, starts_with_any};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum AssertionEffect {
    Runs,
    /// It runs on some paths only, or the test does not wait for it.
    Conditional,
    Swallowed,
    Unreachable,
}

pub(super) fn of(item: ItemRef, assertion: &Assertion) -> AssertionEffect {
    let (tree, head) = (item.tree(), assertion.head);
    let statement = tree.node_of(head).statement();
    let is_failure = is_failure(tree, head);
    let own_if = failing_if(statement).filter(|_| is_failure).map(|guard| guard.id);
    let imposed_by = |outer: Node| match outer.kind() {
        Kind::If | Kind::Loop if is_never(outer, head) => AssertionEffect::Unreachable,
        Kind::Loop if loops_over_nothing(item, outer) => AssertionEffect::Unreachable,
        Kind::If if own_if != Some(outer.id) && is_one_sided(outer, head) => AssertionEffect::Conditional,
        Kind::Function | Kind::Lambda if is_never_called(item, outer) => AssertionEffect::Unreachable,
        Kind::Call if is_left_running(outer, head) && !has(item.tokens(), &["done", "resolve"]) => {
            AssertionEffect::Conditional
        }

        // `try { act(); fail() } catch (e) {}` is the old way to expect an exception.
        _ if !is_failure && swallows(outer, head) => AssertionEffect::Swallowed,
        _ => AssertionEffect::Runs,
    };
    let is_unawaited = has(assertion.tokens, &["rejects", "resolves"])
        && statement.starts_with(&["expect"])
        && statement.parent().is_some_and(|parent| parent.kind() == Kind::Block);
    let own = if is_unawaited || follows_exit(statement) {
        AssertionEffect::Conditional
    } else {
        AssertionEffect::Runs
    };
    let around = tree.node_of(head).upwards().take_while(|outer| outer.id > item.node().id);
    around.map(imposed_by).fold(own, AssertionEffect::max)
}

/// A timer, or a promise that is neither awaited nor returned, with the assertion in its callback.
fn is_left_running(call: Node, head: &Token) -> bool {
    let is_dropped =
        call.parent().is_some_and(|parent| parent.kind() == Kind::Block) && !call.starts_with(&["cy"]);
    let is_later = || {
        chain(call.tokens()).0.iter().any(|link| {
            link.name.is("then") && link.name.index < head.index && link.name.index > call.span().start
        })
    };
    call.starts_with(&["setTimeout", "setImmediate"]) || (is_dropped && is_later())
}

/// A branch that a constant rules out, or a loop over nothing.
fn is_never(branch: Node, inside: &Token) -> bool {
    let in_else = branch.field("alternative").is_some_and(|other| other.contains(inside));
    let condition = unwrapped(branch.field("right").map_or_else(|| branch.condition(), Node::tokens));
    let is_false = |part: &Tokens| {
        matches!(part, [only] if only.truth() == Some(false) || only.is("0"))
            || matches!(bracketed(part), Some(([], [])))
    };
    let is_ruled_out =
        split(condition, &["&&", "and"]).iter().any(is_false) && find(condition, &["||", "or"]).is_none();
    is_ruled_out && !in_else && !branch.name().starts_with("unless")
}

/// A loop over a variable that starts empty just above it, and that nothing else mentions.
fn loops_over_nothing(item: ItemRef, repeat: Node) -> bool {
    let Some([name]) = repeat.field("right").or_else(|| repeat.field("value")).map(Node::tokens) else {
        return false;
    };
    let is_empty = |statement: Node| match statement.tokens() {
        [start @ .., open, close] => {
            open.is("[")
                && close.is("]")
                && start.iter().take(2).any(|it| it.text == name.text)
                && has(start, &["="])
        }
        _ => false,
    };
    std::iter::successors(repeat.previous(), |node| node.previous()).take(4).any(is_empty)
        && item.tokens().iter().filter(|token| token.text.contains(name.text)).count() == 2
}

/// Whether the `if` has a way through that asserts nothing.
fn is_one_sided(branch: Node, head: &Token) -> bool {
    let in_condition = branch.condition().iter().any(|token| token.index == head.index);
    !in_condition
        && !is_proven(branch)
        && !branch.children().any(|other| !other.contains(head) && can_fail(branch.tree, other.tokens()))
}

/// An `if` that only narrows a type, because the statement before it asserts its condition.
fn is_proven(branch: Node) -> bool {
    let mut names = branch.condition().iter().filter(|token| token.is_word() && !token.is_literal());
    branch.previous().is_some_and(|check| {
        can_fail(check.tree, check.tokens()) && names.all(|name| has(check.tokens(), &[name.text]))
    })
}

/// Whether the statement just before is `if (...) return`.
fn follows_exit(statement: Node) -> bool {
    let guard = statement.previous().filter(|previous| previous.kind() == Kind::If);
    guard.is_some_and(|guard| {
        has(guard.tokens(), &["return", "continue", "next"])
            && !is_proven(guard)
            // A skip is reported as such.
            && !has(guard.tokens(), &["skip", "Skip", "Skipf", "skipTest"])
            && !can_fail(guard.tree, guard.tokens())
    })
}

/// A local function whose name the test never mentions again.
fn is_never_called(item: ItemRef, function: Node) -> bool {
    let variable = || function.parent().filter(|parent| parent.name() == "variable_declarator");
    let holder = Some(function).filter(|_| function.kind() == Kind::Function).or_else(variable);
    let is_decorated = function.previous().is_some_and(|before| before.kind() == Kind::Annotation);
    let mut around = function.upwards().take_while(|outer| outer.id > item.node().id);
    let is_method = around.any(|outer| holds_any(outer.name(), &["class", "object", "impl"]));
    let name = holder
        .filter(|_| !is_decorated && !is_method)
        .and_then(|holder| holder.field("name")?.tokens().first());
    name.is_some_and(|name| item.tokens().iter().filter(|token| token.text == name.text).count() == 1)
}

/// Whether `attempt` catches a failed assertion and carries on.
fn swallows(attempt: Node, head: &Token) -> bool {
    let tree = attempt.tree;
    let opening = &attempt.tokens()[..attempt.tokens().len().min(8)];
    if attempt.name() == "with_statement" {
        let expects_failure = has(opening, &["raises", "assertRaises"])
            && has(opening, &["AssertionError"])
            && attempt.body().is_some_and(|body| body.contains(head));
        return expects_failure || (has(opening, &["suppress"]) && opening.iter().any(is_broad));
    }
    if attempt.kind() == Kind::Call {
        let links = chain(attempt.tokens()).0;
        let is_idle = |handler: &Tokens| !can_fail(tree, *handler) && !has(handler, &["done", "reject"]);
        let is_result_dropped =
            attempt.statement().id == attempt.id || tree.behind(&opening[0], 2).is_some_and(|it| it.is("_"));
        return links.last().is_some_and(|last| {
            let is_caught =
                last.name.is("catch") && last.name.index > head.index && last.arguments().iter().all(is_idle);
            is_caught || (last.name.is_any(&["catch_unwind", "runCatching"]) && is_result_dropped)
        });
    }
    // These record a failure without throwing.
    if !tree.language.assertions_throw || starts_with_any(head.text, &["EXPECT", "ASSERT", "CHECK"]) {
        return false;
    }
    let mut handlers = attempt.children().filter(|child| child.kind() == Kind::Catch).peekable();
    handlers.peek().is_some_and(|first| first.span().start > head.index)
        && handlers.any(|handler| {
            let end = handler.body().map_or(handler.span().end, |body| body.span().start);
            let header = tree.tokens[handler.span().start..end].iter();
            let mut types =
                header.filter(|word| word.is_word() && word.text.starts_with(char::is_uppercase)).peekable();
            let is_idle = !can_fail(tree, handler.tokens()) && !has(handler.tokens(), &["done", "reject"]);
            is_idle && (types.peek().is_none() || types.any(is_broad))
        })
}

fn is_broad(exception: &Token) -> bool {
    exception.is_any(&["Exception", "BaseException", "Throwable", "Error", "StandardError"])
        || holds_any(exception.text, &["Assert", "Expectation", "Xunit"])
}
