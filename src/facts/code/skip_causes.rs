//! Whether a conditional skip asks about the machine, or about the test and who runs it.

use super::assertion_words::can_fail;
use super::item_ref::ItemRef;
use super::outline::Role;
use super::skips::{Reach, Skip};
use super::tokens::{Token, Tokens, has};
use super::tree::{Kind, Node};
use crate::base::words::{self, is_among};

const PLATFORMS: &[&str] = &[
    "platform", "goos", "goarch", "windows", "win32", "unix", "linux", "darwin", "macos", "wasm", "wasm32",
    "arch", "cgo", "miri",
];
const SWITCHES: &[&str] = &["env", "getenv", "environ", "environment"];
/// An environment variable with one of these in its name tells where a service is, and is no switch.
const ADDRESSES: &[&str] = &["key", "token", "url", "uri", "dsn", "host", "home", "path", "secret"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cause<'a> {
    /// The platform, or something that the test needs before it starts.
    Machine,
    /// A module that may not be installed.
    Module(&'a str),
    /// Nothing at all, a switch, CI, a row, or how the test has fared so far.
    Choice,
}

/// Why `skip` applies. `old` is the code that its holder had before.
pub fn of<'a>(holder: ItemRef<'a>, skip: Skip<'a>, old: Tokens) -> Cause<'a> {
    let tree = holder.tree();
    let Some(token) = skip.token else {
        let is_platform = words::of_name(skip.quote).iter().any(|word| is_among(word, PLATFORMS));
        return if is_platform || skip.quote.contains("@requires") { Cause::Machine } else { Cause::Choice };
    };
    if skip.reach == Reach::Always {
        return Cause::Choice;
    }
    if let Some(module) = tree.tokens.get(token.index + 2).filter(|_| token.is("importorskip")) {
        return Cause::Module(module.text);
    }
    let mut around = tree.node_of(token).upwards().take_while(|outer| outer.id > holder.node().id);
    let guard = around.find(|outer| matches!(outer.kind(), Kind::If | Kind::Catch | Kind::Case));
    let condition = guard.map_or_else(|| arguments(holder, token), question);
    // A sentence gives the reason, and asks nothing.
    let asked = condition.iter().filter(|token| !token.text.contains(' '));
    let said: Vec<_> = asked.flat_map(|token| words::of_name(token.text)).collect();
    let says = |list| said.iter().any(|word| is_among(word, list));
    let is_machine = if says(&["ci", "actions"]) {
        false
    } else if says(PLATFORMS) {
        true
    } else if says(SWITCHES) {
        says(ADDRESSES)
    } else if let Some(guard) = guard {
        is_precondition(holder, guard, old)
    } else {
        // No later version will ever be free of `version >= 3`.
        let is_forever = says(&["version"]) && has(condition, &[">", ">="]);
        let is_marked_row = has(tree.node_of(token).statement().tokens(), &["marks"]);
        let takes_condition = tree.followed_by(token, &["(", ".", ":"])
            || (holder.outline.variable(token.text).is_some()
                && says(&["skipif", "if", "unless"])
                && !says(&["true"]));
        takes_condition
            && !is_wrapper(holder, token)
            && !says(&["cfg", "xfail"])
            && !is_forever
            && !is_marked_row
    };
    if is_machine { Cause::Machine } else { Cause::Choice }
}

/// The `if` around a whole test.
fn is_wrapper(holder: ItemRef, token: &Token) -> bool {
    token.index < holder.span.start
}

/// A skip with what it is given: its definition, its whole annotation, or else the rest of its call.
fn arguments<'a>(holder: ItemRef<'a>, token: &Token) -> Tokens<'a> {
    let tree = holder.tree();
    if is_wrapper(holder, token) {
        return tree.node_of(token).condition();
    }
    if let Some(alias) = holder.outline.variable(token.text) {
        return alias.tokens();
    }
    let statement = tree.node_of(token).statement().span();
    let end = holder.body().map(|body| body.span().start).filter(|&start| start > token.index);
    let annotation = holder.annotations().find(|annotation| annotation.contains(token));
    annotation.map_or_else(
        || tree.tokens.get(token.index..end.unwrap_or(statement.end)).unwrap_or_default(),
        Node::tokens,
    )
}

/// A guard up to the end of its condition. Go computes there what it asks about.
fn question(guard: Node<'_>) -> Tokens<'_> {
    let condition = guard.condition();
    let is_modifier = guard.name().ends_with("modifier");
    let whole = condition.last().and_then(|last| guard.tree.tokens.get(guard.span().start..=last.index));
    whole.filter(|_| !is_modifier).unwrap_or(condition)
}

/// Whether the guard stands before every check, and looks at nothing that the test worked out before.
fn is_precondition(holder: ItemRef, guard: Node, old: Tokens) -> bool {
    let tree = holder.tree();
    if guard.kind() != Kind::If {
        return has(guard.condition(), &["ImportError", "ModuleNotFoundError", "LoadError"]);
    }
    if holder.role != Role::Test {
        return true;
    }
    let earlier = tree.tokens.get(holder.span.start..guard.span().start).unwrap_or_default();
    let question = question(guard);
    let is_variable = |name: &Token| {
        name.is_word()
            && !name.is_literal()
            && tree.followed_by(name, &["=", ":=", ",", ":", ")", "in", "of"])
    };
    let is_result = |name: &Token| {
        let is_namesake = |other: &Token| other.text == name.text && is_variable(other);
        name.is_word()
            && !name.is_any(&["t", "self"])
            && tree.receiver(name).is_none()
            && !(has(question, &[":="]) && question.iter().take_while(|it| !it.is(":=")).any(is_namesake))
            && earlier.iter().any(is_namesake)
            && has(old, &[name.text])
    };
    // `if x { return }` hides that the test did not run.
    let is_silent = !guard.tokens().iter().any(|token| token.text.to_ascii_lowercase().contains("skip"));
    !is_silent && !can_fail(tree, earlier) && !guard.condition().iter().any(is_result)
}
