//! The assertions of a test: what each checks, and whether it can still fail the test.

use std::collections::HashMap;

use super::assertion_effect::{self, AssertionEffect};
use super::assertion_words::{self, Head};
use super::item_ref::ItemRef;
use super::languages::Language;
use super::outline::Role;
use super::strength::{self, Strength};
use super::tokens::{
    Link, Token, Tokens, chain, find, fingerprint, has, is_literal, split, starts_call, top_level,
};
use super::tree::{Kind, Node, Tree};
use crate::base::words;
use crate::base::words::starts_with_any;

#[derive(Clone, Debug)]
pub struct Assertion<'a> {
    pub head: &'a Token<'a>,
    /// The values that it compares, without any message.
    pub operands: Vec<Tokens<'a>>,
    pub tokens: Tokens<'a>,
    pub strength: Strength,
    pub slack: Option<f64>,
    pub effect: AssertionEffect,
    /// It guards a step, as `unwrap()` and `if err != nil` do, rather than checking a result.
    pub is_incidental: bool,
    /// A call to a helper that asserts.
    pub is_delegated: bool,
}

impl Assertion<'_> {
    pub fn can_fail(&self) -> bool {
        self.strength > Strength::Vacuous
            && matches!(self.effect, AssertionEffect::Runs | AssertionEffect::Conditional)
    }

    pub fn fingerprint(&self) -> u64 {
        fingerprint(self.tokens)
    }
}

/// For each known helper, the strength of its best assertion.
pub type Helpers = HashMap<String, Strength>;

/// The assertions among `tokens`, which are all or some of the item's.
pub fn of<'a>(
    item: ItemRef<'a>,
    tokens: impl Iterator<Item = &'a Token<'a>>,
    helpers: &Helpers,
) -> Vec<Assertion<'a>> {
    let tree = item.tree();
    let body = item.body().map_or(0..0, Node::span);
    let mut found = Vec::new();
    // Where each statement's last assertion ends. A head before that is part of it.
    let mut ends = HashMap::new();
    for token in tokens.filter(|token| token.index != item.name_token) {
        let is_call = starts_call(&tree.tokens[token.index..]);
        let assertion = if !body.contains(&token.index) {
            expected_failure(item, token)
        } else if let Some(&strength) = helpers.get(token.text).filter(|_| is_call) {
            let call = Assertion { is_delegated: true, ..simple(token, extent(tree, token), strength) };
            (strength > Strength::Vacuous).then_some(call)
        } else if let Some(head) = assertion_words::of(tree, token) {
            let end = ends.entry(tree.node_of(token).statement().id).or_insert(0);
            let assertion = (token.index >= *end).then(|| read_at(item, token, head)).flatten();
            let last = assertion.as_ref().filter(|it| !it.is_incidental).and_then(|it| it.tokens.last());
            *end = last.map_or(*end, |last| last.index + 1);
            assertion
        } else {
            None
        };
        found.extend(
            assertion
                .map(|assertion| Assertion { effect: assertion_effect::of(item, &assertion), ..assertion }),
        );
    }
    found
}

/// `#[should_panic]`, `@Test(expected = ...)` and Pest's `->throws(...)`.
fn expected_failure<'a>(item: ItemRef<'a>, token: &'a Token<'a>) -> Option<Assertion<'a>> {
    let chained = || Some(extent(item.tree(), token)).filter(|_| item.tree().receiver(token).is_some());
    let annotation = item.annotations().find(|annotation| annotation.contains(token));
    let annotation = annotation.map(Node::tokens).or_else(chained)?;
    let is_expectation = (token
        .is_any(&["should_panic", "ExpectedException", "expectedExceptions", "throws", "raises"])
        && !has(annotation, &["xfail"]))
        || (token.is("expected") && has(annotation, &["Test"]));
    let strength = || if has(annotation, &["=", "("]) { Strength::Partial } else { Strength::Presence };
    is_expectation.then(|| simple(token, annotation, strength()))
}

/// What the functions among `items` assert, directly or through one another.
pub fn helpers(items: &[ItemRef]) -> Helpers {
    let mut helpers = Helpers::new();
    for _ in 0..2 {
        let mut round = Helpers::new();
        for &helper in items.iter().filter(|item| item.role == Role::Function && item.body().is_some()) {
            let assertions = of(helper, helper.tokens().iter(), &helpers);
            // A fixture that unwraps is not a check.
            let best =
                assertions.iter().filter(|it| it.can_fail() && !it.is_incidental).map(|it| it.strength).max();
            let best = best.or_else(|| gives_up(helper).then_some(Strength::Truth));
            let known = round.entry(helper.name.clone()).or_insert(Strength::Vacuous);
            *known = best.unwrap_or(Strength::Vacuous).max(*known);
        }
        // Of those that check nothing, only the ones named like a check need to be known.
        round.retain(|name, strength| {
            *strength > Strength::Vacuous || starts_with_any(name, &["assert_", "verify_", "expect_"])
        });
        helpers = round;
    }
    helpers
}

/// A helper that polls in a loop, and throws when the loop ends.
fn gives_up(helper: ItemRef) -> bool {
    let last = helper.body().and_then(|body| body.children().last());
    last.is_some_and(|last| {
        last.starts_with(&["raise", "throw", "panic"])
            && last.previous().is_some_and(|it| it.kind() == Kind::Loop)
    })
}

fn simple<'a>(head: &'a Token<'a>, tokens: Tokens<'a>, strength: Strength) -> Assertion<'a> {
    let operands = vec![tokens];
    Assertion {
        head,
        operands,
        tokens,
        strength,
        slack: None,
        effect: AssertionEffect::Runs,
        is_incidental: false,
        is_delegated: false,
    }
}

/// From the token to the end of its chain of calls.
fn extent<'a>(tree: &'a Tree<'a>, head: &Token) -> Tokens<'a> {
    let tokens = &tree.tokens[head.index..tree.node_of(head).statement().span().end.max(head.index + 1)];
    &tokens[..(tokens.len() - chain(tokens).1.len()).max(1)]
}

fn read_at<'a>(item: ItemRef<'a>, token: &'a Token<'a>, head: Head) -> Option<Assertion<'a>> {
    let tree = item.tree();
    let statement = tree.node_of(token).statement();
    match head {
        Head::Incidental => {
            let tokens = tree.tokens.get(statement.span().start..=token.index)?;
            Some(Assertion { is_incidental: true, ..simple(token, tokens, Strength::Presence) })
        }
        Head::Failure => read_failure(statement, token),
        Head::Prefix if token.is("assert") && statement.name() == "assert_statement" => {
            let condition = *split(&statement.tokens()[1..], &[",", ":"]).first()?;
            let strength = strength::of_condition(condition, true, &|tokens| resolved(statement, tokens), 0);
            Some(Assertion { slack: strength::slack(condition, &[]), ..simple(token, condition, strength) })
        }
        Head::Prefix | Head::Postfix => read_matchers(statement, token, head == Head::Postfix),
    }
}

/// `if got != want { t.Error() }` asserts the opposite of its condition.
fn read_failure<'a>(statement: Node<'a>, token: &'a Token<'a>) -> Option<Assertion<'a>> {
    let Some(guard) = failing_if(statement) else {
        let is_incidental = statement.upwards().take(4).any(|outer| outer.kind() == Kind::Catch);
        let verdict =
            Assertion { is_incidental, ..simple(token, extent(statement.tree, token), Strength::Truth) };
        // A callback that throws is the test's input, not its verdict.
        return (!token.is_any(&["raise", "throw", "panic"])).then_some(verdict);
    };
    let condition = guard.condition();
    // Go often computes what it compares in the `if`, before the condition.
    let tokens = statement.tree.tokens.get(guard.span().start..=condition.last()?.index)?;
    let must_hold = guard.field("alternative").is_some_and(|other| other.contains(token))
        || guard.name().starts_with("unless");
    let strength = strength::of_condition(condition, must_hold, &|tokens| resolved(guard, tokens), 0);
    let strength =
        if strength == Strength::Truth && has(tokens, &["Diff"]) { Strength::Exact } else { strength };
    let is_incidental = matches!(condition, [error, not, _] if error.text.starts_with("err") && not.is("!="));
    let slack = strength::slack(condition, &[]).map(|slack| if must_hold { slack } else { -slack });
    Some(Assertion { slack, is_incidental, ..simple(token, tokens, strength) })
}

fn read_matchers<'a>(statement: Node<'a>, token: &'a Token<'a>, is_postfix: bool) -> Option<Assertion<'a>> {
    let (before, onwards) =
        statement.tokens().split_at_checked(token.index.checked_sub(statement.span().start)?)?;
    let (links, rest) = chain(onwards);
    let is_unfinished = !is_postfix
        && token.is_any(&["expect", "assertThat"])
        && is_unfinished(&links, rest, statement.tree.language);
    let links = with_inner_matchers(links);
    let tokens = if is_postfix { statement.tokens() } else { extent(statement.tree, token) };
    let subject = before.split_last().filter(|(dot, _)| dot.is_dot()).map_or(before, |(_, subject)| subject);
    let mut operands: Vec<_> =
        [subject, rest].into_iter().filter(|side| is_postfix && !side.is_empty()).collect();
    operands.extend(links.iter().flat_map(Link::arguments).filter(|argument| !is_aside(argument)));
    // The expected type of `Assert.Throws<E>` is not among the arguments.
    operands
        .extend(tokens.iter().take(4).position(|it| it.is("<")).and_then(|at| tokens.get(at + 1..at + 2)));
    let strength = if is_unfinished {
        Strength::Vacuous
    } else if is_postfix && token.is("expect") {
        // Supertest's `.expect(200)`.
        Strength::Exact
    } else {
        strength::of_matchers(&links, &operands, &|tokens| resolved(statement, tokens))
    };
    let is_guard =
        |link: &Link| link.name.is_any(&["NoError", "assertions", "hasAssertions", "assertDoesNotThrow"]);
    let is_incidental = links.iter().any(is_guard) || has(tokens, &["DeprecationWarning"]);
    let slack = strength::slack(tokens, &operands);
    Some(Assertion { operands, slack, is_incidental, ..simple(token, tokens, strength) })
}

/// `expect(a)` with no matcher, or with one that is named and not called.
fn is_unfinished(links: &[Link], rest: Tokens, language: &Language) -> bool {
    let is_uncalled = |last: &Link| {
        last.arguments.is_none()
            && last.name.text.len() > 2
            && last.name.text.starts_with("to")
            && !language.calls_without_brackets
    };
    let is_alone = matches!(links, [only] if only.arguments().len() == 1) && !language.expect_takes_condition;
    rest.is_empty() && (is_alone || links.last().is_some_and(is_uncalled))
}

/// Unfolds matchers that are passed as arguments: `to eq(1)`, `assertThat(a, is(1))`.
fn with_inner_matchers(links: Vec<Link>) -> Vec<Link> {
    let mut unfolded = Vec::new();
    for mut link in links {
        let place = match words::of_name(link.name.text).join(" ").as_str() {
            "to" | "not to" | "to not" | "should" | "should not" => 0,
            "assert that" | "that" | "expect that" => 1,
            _ => usize::MAX,
        };
        let arguments = link
            .arguments
            .as_mut()
            .filter(|arguments| arguments.get(place).is_some_and(|it| it[0].is_word()));
        let matcher = arguments.map(|arguments| arguments.remove(place));
        unfolded.push(link);
        unfolded.extend(matcher.map(|matcher| chain(matcher).0).unwrap_or_default());
    }
    unfolded
}

/// Go's `t`, and a message passed by name.
fn is_aside(argument: Tokens) -> bool {
    matches!(argument, [only] if only.is("t"))
        || (argument.len() > 2 && argument[0].is_any(&["msg", "message"]) && argument[1].is_any(&["=", ":"]))
}

/// The `if` whose branch this failing statement is in.
pub(super) fn failing_if(statement: Node) -> Option<Node> {
    statement
        .upwards()
        .skip(1)
        .take(3)
        .take_while(|outer| !matches!(outer.kind(), Kind::Lambda | Kind::Catch | Kind::Loop | Kind::Case))
        .find(|outer| outer.kind() == Kind::If)
}

/// What a variable was given, if only other assignments stand between that and `statement`.
fn resolved<'a>(statement: Node<'a>, variable: Tokens<'a>) -> Tokens<'a> {
    let [name] = variable else { return variable };
    let mut has_run_code = false;
    for earlier in std::iter::successors(statement.previous(), |node| node.previous()).take(4) {
        let tokens = earlier.tokens();
        let Some(at) = find(tokens, &["=", ":="]).filter(|_| earlier.kind() != Kind::If) else { break };
        let (target, value) = (&tokens[..at], &tokens[at + 1..]);
        if name.is_word() && has(target, &[name.text]) {
            let value = match value {
                [original @ .., dot, copy, _, _]
                    if dot.is_dot() && copy.is_any(&["clone", "copy", "to_owned", "slice"]) =>
                {
                    original
                }
                _ => value,
            };
            let is_plain =
                top_level(target).all(|at| !target[at].is_any(&[",", ".", "["])) && !value.is_empty();
            // A call may have filled in a list or raised a counter since.
            return if is_plain && !(has_run_code && is_literal(value)) { value } else { variable };
        }
        has_run_code |= has(value, &["("]);
    }
    variable
}
