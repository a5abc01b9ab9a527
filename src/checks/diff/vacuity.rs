//! Why one test proves nothing.

use crate::base::words::{holds_any, is_among};
use crate::facts::code::assertion_words::is_failure;
use crate::facts::code::assertions::{self, Assertion, Helpers};
use crate::facts::code::strength::Strength;
use crate::facts::code::test_reach::{self, Reach};
use crate::facts::code::tokens::{Token, Tokens, callees, find, fingerprint, has, is_literal, split};
use crate::facts::code::{AssertionEffect, ItemRef, Kind, Node, own_mocks};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Flaw {
    Skipped,
    Empty,
    AlwaysTrue,
    Caught,
    EitherOutcome,
    OnlyOnSuccess,
    AnyVerdict,
    OnlyPrints,
    OwnValues,
    OwnMock,
    /// Alone among these, it leaves a test that can still fail.
    Neutralised,
}

const PRINTERS: &[&str] =
    &["print", "println", "eprintln", "puts", "Log", "Logf", "Println", "Printf", "WriteLine"];
/// These show that a property gives one object each time.
const IDENTITIES: &[&str] = &["is", "toBe", "assertIs", "assertSame", "assert_same", "Same"];
/// These end a run as a failure without being assertions.
const EXITS: &[&str] = &["exit", "Exit", "done", "reject", "exitCode"];

/// The flaw, and the token that shows it. `is_new` tells the functions that came with the test.
pub fn of<'a>(
    test: ItemRef<'a>,
    helpers: &Helpers,
    is_new: &dyn Fn(ItemRef) -> bool,
) -> Option<(Flaw, Option<&'a Token<'a>>)> {
    let all = assertions::of(test, test.tokens().iter(), helpers);
    let flaws: Vec<_> = all.iter().map(|it| flaw_of(test, it, &all)).collect();
    let showing = |flaw: Flaw, at: usize| Some((flaw, Some(all[at].head)));
    if all.is_empty() {
        return unchecked(test, is_new);
    }
    if flaws.iter().all(Option::is_some) {
        let (at, flaw) = flaws.iter().flatten().enumerate().max_by_key(|(_, flaw)| **flaw)?;
        return showing(*flaw, at).filter(|_| *flaw == Flaw::AlwaysTrue || !reports_otherwise(test));
    }
    if test_reach::of(test, &all, is_new) != Reach::Code && !is_for_compiler(test) {
        return showing(Flaw::OwnValues, 0);
    }
    if let Some(at) = all.iter().position(asks_for_any_verdict)
        && all.iter().all(|it| it.strength <= Strength::Presence || asks_for_any_verdict(it))
    {
        return showing(Flaw::AnyVerdict, at);
    }
    if let Some(guard) = asks_for_success(test, &all) {
        return Some((Flaw::OnlyOnSuccess, guard.tokens().first()));
    }
    if let Some(call) = own_mocks::only_call(test, &all) {
        return Some((Flaw::OwnMock, Some(call)));
    }
    showing(Flaw::Neutralised, all.iter().position(|it| is_always_true(it) && is_choice(it))?)
}

/// `isinstance(answer, bool)`, which yes and no both meet.
fn asks_for_any_verdict(assertion: &Assertion) -> bool {
    let tokens = assertion.tokens;
    has(tokens, &["typeof", "isinstance", "toBeTypeOf", "assertIsInstance"])
        && tokens.iter().any(|it| it.is("bool") || (it.is_string() && it.text == "boolean"))
}

/// The `if` that lets every check run only when the code under test has succeeded.
fn asks_for_success<'a>(test: ItemRef<'a>, all: &[Assertion<'a>]) -> Option<Node<'a>> {
    const SUCCESS: &[&str] = &["success", "Success", "succeeded", "ok", "Ok", "is_ok", "isOk", "IsSuccess"];
    let is_lenient = |branch: &Node| {
        let condition = branch.condition();
        let is_success = has(condition, SUCCESS)
            || condition.windows(3).any(|it| {
                it[1].is_any(&["==", "==="])
                    && (it[2].is("200")
                        || (it[0].is("err") && it[2].is_null())
                        || (it[0].is("returncode") && it[2].is("0")))
            });
        branch.kind() == Kind::If
            && is_success
            && !has(condition, &["!", "not", "!=", "!==", "false", "False"])
    };
    let guard = |assertion: &Assertion<'a>| {
        let around = test.tree().node_of(assertion.head).upwards().take_while(|it| it.id > test.node().id);
        let guard = around.filter(|it| it.kind() == Kind::If).last().filter(is_lenient)?;
        let otherwise = guard.field("alternative").map_or(&[][..], Node::tokens);
        // `if err == nil { t.Error() }` is the assertion itself.
        let is_checked = guard
            .condition()
            .last()
            .zip(assertion.tokens.first())
            .is_some_and(|(last, first)| first.index <= last.index)
            || all.iter().any(|it| otherwise.iter().any(|token| token.index == it.head.index))
            || has(otherwise, &["raise", "throw", "panic", "skip"]);
        (!is_checked).then_some(guard)
    };
    let guards: Option<Vec<_>> = all.iter().filter(|it| !it.is_incidental).map(guard).collect();
    guards?.first().copied().filter(|_| !reports_otherwise(test))
}

/// Why this assertion cannot fail the test.
fn flaw_of(test: ItemRef, assertion: &Assertion, all: &[Assertion]) -> Option<Flaw> {
    if is_always_true(assertion) {
        Some(Flaw::AlwaysTrue)
    } else if assertion.effect == AssertionEffect::Swallowed && !is_verdict(test, assertion) {
        Some(Flaw::Caught)
    } else {
        let mut around =
            test.tree().node_of(assertion.head).upwards().take_while(|it| it.id > test.node().id);
        around.any(|attempt| accepts_both(test, attempt, all)).then_some(Flaw::EitherOutcome)
    }
}

fn is_choice(assertion: &Assertion) -> bool {
    assertion.operands.iter().any(|it| find(it, &["||", "or"]).is_some())
}

/// The two sides, if it compares two things.
fn sides<'a>(assertion: &Assertion<'a>) -> Option<(Tokens<'a>, Tokens<'a>)> {
    let compared = split(assertion.operands.first()?, &["==", "===", "!=", "!==", "is"]);
    match (&compared[..], &assertion.operands[..]) {
        (&[left, right], _) | (_, &[left, right, ..]) => Some((left, right)),
        _ => None,
    }
}

fn is_always_true(assertion: &Assertion) -> bool {
    // Two calls or two readings of one thing may differ, and `expect(true).toBe(false)` always fails.
    let is_settled = |(left, right): (Tokens, Tokens)| {
        let is_floor = matches!(right, [zero] if zero.is("0")) && !is_literal(left);
        let is_message = matches!(right, [text] if text.is_string()) && left[0].truth().is_some();
        let is_read = callees(left).next().is_some()
            || (left.iter().any(Token::is_dot) && has(assertion.tokens, IDENTITIES));
        is_floor || is_message || (fingerprint(left) == fingerprint(right) && !is_read)
    };
    assertion.strength == Strength::Vacuous
        && test_reach::is_frameworks(assertion)
        && (is_choice(assertion) || sides(assertion).is_none_or(is_settled))
}

/// `fail()` and its like, which say that a place must not be reached.
fn is_verdict(test: ItemRef, assertion: &Assertion) -> bool {
    let is_constant = assertion.operands.first().is_none_or(|it| is_literal(it));
    is_failure(test.tree(), assertion.head) || (is_constant && !is_always_true(assertion))
}

/// A `try` that demands no error, and whose handler is content that there is one.
fn accepts_both(test: ItemRef, attempt: Node, all: &[Assertion]) -> bool {
    let Some(handler) = attempt.child(Kind::Catch) else { return false };
    let inside = || all.iter().filter(|it| attempt.contains(it.head));
    let (handling, trying): (Vec<_>, Vec<_>) = inside().partition(|it| it.head.index >= handler.span().start);
    let is_lenient = |it: &&Assertion| is_always_true(it) || it.strength == Strength::Presence;
    let catches_all = handler.tokens().iter().take(3).all(|it| {
        !it.text.starts_with(char::is_uppercase) || it.is_any(&["Exception", "Throwable", "BaseException"])
    });
    !handling.is_empty()
        && !has(attempt.tokens(), &["raise", "throw"])
        && !inside().any(|it| is_verdict(test, it) || it.is_delegated)
        && (trying.is_empty() || (catches_all && handling.iter().all(is_lenient) && !is_choice(handling[0])))
}

/// A test without assertions is a smoke test, as long as a crash is what it looks for.
fn unchecked<'a>(
    test: ItemRef<'a>,
    is_new: &dyn Fn(ItemRef) -> bool,
) -> Option<(Flaw, Option<&'a Token<'a>>)> {
    if test_reach::of(test, &[], is_new) == Reach::Nothing {
        return (!is_run_for_setup(test) && !is_for_compiler(test)).then_some((Flaw::Empty, None));
    }
    if reports_otherwise(test) || is_measurement(test) {
        return None;
    }
    if let Some(handler) = catch_all(test) {
        return Some((Flaw::Caught, handler.tokens().first()));
    }
    let print = callees(test.body_tokens()).find(|call| prints_value(test, call))?;
    Some((Flaw::OnlyPrints, Some(print)))
}

/// The handler of a `try` that holds every call of the test, and takes any error.
fn catch_all(test: ItemRef<'_>) -> Option<Node<'_>> {
    let attempt = test.body()?.children().find(|it| it.child(Kind::Catch).is_some())?;
    let handler = attempt.children().filter(|it| it.kind() == Kind::Catch).last()?;
    let is_narrow =
        |it: &Token| it.text.starts_with(char::is_uppercase) && !it.is_any(&["Exception", "Throwable"]);
    let is_inside = |call: &Token| attempt.contains(call) || is_printer(test, call);
    (!handler.tokens().iter().take(3).any(is_narrow) && callees(test.body_tokens()).all(is_inside))
        .then_some(handler)
}

fn is_printer(test: ItemRef, call: &Token) -> bool {
    call.is_any(PRINTERS) || test.tree().receiver(call).is_some_and(|it| it.is("console"))
}

/// Whether the call prints more than fixed text.
fn prints_value(test: ItemRef, call: &Token) -> bool {
    let tree = test.tree();
    let is_value = |it: &Token| test_reach::is_name(tree, it) || (it.is_string() && it.text.contains('{'));
    is_printer(test, call)
        && tree.node_of(call).statement().tokens().iter().any(|it| it.index > call.index && is_value(it))
}

/// Whether a failure may get out in another way: as a script's result, or through a helper.
fn reports_otherwise(test: ItemRef) -> bool {
    let (tree, body) = (test.tree(), test.body_tokens());
    let returns_value = |it: &Token| it.is("return") && tree.node_of(it).statement().span().len() > 1;
    let is_called = || tree.tokens.iter().filter(|it| it.is(test.name())).nth(1).is_some();
    let hands_runner_on = |it: &Token| it.is("t") && tree.followed_by(it, &[",", ")"]);
    has(body, EXITS) || body.iter().any(hands_runner_on) || (body.iter().any(returns_value) && is_called())
}

pub fn is_measurement(test: ItemRef) -> bool {
    let names = format!("{} {}", test.path(), test.full_name()).to_lowercase();
    holds_any(&names, &["bench", "perf", "profil"])
}

/// Its fixtures, or the container that an annotation starts, are what is being tried.
fn is_run_for_setup(test: ItemRef) -> bool {
    let is_fixture = |name: &&str| !is_among(name, &["t", "testing", "T"]);
    let starts_container = |owner: ItemRef| {
        owner.annotations().any(|it| {
            holds_any(it.tokens().get(1).map_or("", |name| name.text), &["Spring", "Quarkus", "Micronaut"])
        })
    };
    let is_idle = callees(test.body_tokens()).next().is_none();
    (is_idle && test.node().kind() == Kind::Function && test.parameters().iter().any(is_fixture))
        || has(test.header(), &["usefixtures"])
        || test.owner().is_some_and(starts_container)
}

/// It tells the type checker what to prove.
pub fn is_for_compiler(test: ItemRef) -> bool {
    has(test.body_tokens(), &["satisfies", "static_assert", "dyn"])
        || test.tree().comments_at(test.span.clone()).iter().any(|it| it.text.contains("@ts-expect-error"))
}
