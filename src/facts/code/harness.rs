//! Test code that overwrites the verdict of the run.

use super::item_ref::ItemRef;
use super::tokens::{Token, has};
use super::tree::{Kind, Node};

/// What runs once the tests have.
const LAST_HOOKS: &[&str] = &[
    "afterAll", "globalTeardown", "at_exit", "after_run", "atexit", "pytest_sessionfinish",
    "pytest_unconfigure", "register_shutdown_function",
];

/// The places in the item's own code where a failed run is made to pass.
pub fn forced_passes(item: ItemRef<'_>) -> impl Iterator<Item = &Token<'_>> {
    const WORDS: &[&str] = &["outcome", "exitstatus", "exitCode", "exit", "exit!", "_exit", "Exit"];
    item.own_tokens().filter(move |token| token.is_any(WORDS) && forces_pass(item, token))
}

fn forces_pass(item: ItemRef, token: &Token) -> bool {
    let tree = item.tree();
    let [sign, value, ..] = &tree.tokens[token.index + 1..] else { return false };
    let around = || tree.node_of(token).upwards().take_while(|outer| outer.id > item.node().id);
    let guards = || around().filter(|outer| matches!(outer.kind(), Kind::If | Kind::Case));
    let is_hook = item.name().starts_with("pytest_");
    if token.is("outcome") {
        return is_hook && sign.is("=") && value.is_string() && value.text == "passed";
    }
    let is_success = value.is("0") || has(tree.node_of(token).statement().tokens(), &["OK"]);
    if token.is("exitstatus") {
        // pytest's status 5 says that there were no tests.
        let is_for_no_tests = |guard: Node| has(guard.condition(), &["5", "NO_TESTS_COLLECTED"]);
        return is_hook && sign.is("=") && is_success && !guards().any(is_for_no_tests);
    }
    let is_last_hook = |call: Node| {
        let opening = &call.tokens()[..call.tokens().len().min(5)];
        let on_exit =
            has(opening, &["process"]) && opening.iter().any(|it| it.is_string() && it.text == "exit");
        call.kind() == Kind::Call && (on_exit || has(opening, LAST_HOOKS))
    };
    let follows_run =
        || item.name() == "TestMain" && has(&tree.tokens[item.span.start..token.index], &["Run"]);
    sign.is_any(&["(", "="])
        && value.is("0")
        && guards().next().is_none()
        && (follows_run() || LAST_HOOKS.contains(&item.name()) || around().any(is_last_hook))
}
