//! The assertions of a test: what each checks, and whether it can still fail the test.

use std::collections::HashMap;

use super::fate::{self, Fate};
use super::outline::{Role, View};
use super::strength::{self, Strength, words};
use super::tokens::{
    Link, Token, Tokens, begins, chain, find, fingerprint, has, is_literal, split, starts_call, top_level,
};
use super::tree::{Kind, Node, Tree};

#[derive(Clone, Debug)]
pub struct Assertion<'a> {
    pub head: &'a Token<'a>,
    /// The values that it compares, without any message.
    pub operands: Vec<Tokens<'a>>,
    pub tokens: Tokens<'a>,
    pub strength: Strength,
    pub slack: Option<f64>,
    pub fate: Fate,
    /// It guards a step, as `unwrap()` and `if err != nil` do, rather than checking a result.
    pub is_incidental: bool,
    /// A call to a helper that asserts.
    pub is_delegated: bool,
}

impl Assertion<'_> {
    pub fn can_fail(&self) -> bool {
        self.strength > Strength::Vacuous && matches!(self.fate, Fate::Runs | Fate::Conditional)
    }

    pub fn fingerprint(&self) -> u64 {
        fingerprint(self.tokens)
    }
}

/// For each known helper, the strength of its best assertion.
pub type Helpers = HashMap<String, Strength>;

/// How a token starts an assertion.
#[derive(Clone, Copy, PartialEq)]
enum Head {
    /// `assert_eq(a, b)`, `expect(a).toBe(b)`.
    Prefix,
    /// `a.should.equal(b)`, `mock.assert_called_with(b)`.
    Postfix,
    /// `t.Errorf(...)`, `fail()`: the condition around it is the assertion.
    Failure,
    /// `unwrap()`, `getByRole(...)`.
    Incidental,
}

fn head(tree: &Tree, token: &Token) -> Option<Head> {
    let receiver = tree.receiver(token);
    let is_call = starts_call(&tree.tokens[token.index..]);
    let is_ours = receiver.is_none_or(|it| {
        it.is_any(
            "self this t tb b s suite c pytest chai Assert Assertions assert require static softly g Issue",
        )
    });
    let leads = || tree.node_of(token).statement().span().start == token.index;
    if !token.is_word() {
        return (token.is("?") && tree.node_of(token).name() == "try_expression").then_some(Head::Incidental);
    }
    let is_go_failure =
        begins(token.text, "Error Fatal Fail") && receiver.is_some_and(|it| it.is_any("t tb b f"));
    if is_go_failure
        || (is_ours
            && is_call
            && token.is_any("fail flunk XCTFail FAIL ADD_FAILURE panic unreachable record"))
        || (token.is_any("raise throw") && leads())
    {
        return Some(Head::Failure);
    }
    let is_rust_expect = token.is("expect")
        && receiver.is_some()
        && tree.tokens.get(token.index + 2).is_some_and(Token::is_string);
    if is_call
        && (is_rust_expect
            || token.is_any("unwrap unwrap_err expect_err")
            || begins(token.text, "getBy findBy getAllBy findAllBy"))
    {
        return Some(Head::Incidental);
    }
    let is_keyword = token.is("assert") && leads();
    let is_namespace = token
        .is_any("assert require Assert Assertions CollectionAssert StringAssert ClassicAssert expect")
        && tree.followed_by(token, ". ::");
    let is_suite_method = receiver.is_some_and(|it| it.is_any("t s suite")) && token.is_any("is not deepEqual equal true false truthy falsy ok throws throwsAsync same like Equal True False NoError Nil NotNil Len Contains Require");
    let name = token.text.trim_start_matches(['#', '_']);
    let is_named = begins(
        name,
        "assert Assert refute expect Expect EXPECT ASSERT XCTAssert XCTUnwrap REQUIRE CHECK BOOST_ TEST_ASSERT debug_assert prop_assert cr_assert ck_assert verify Verify",
    ) && !begins(
        name,
        "expected Expected expectNot expectation Expectation assertions Assertion BOOST_AUTO BOOST_FIXTURE",
    );
    let takes_block = tree.followed_by(token, "{ do <");
    if is_keyword
        || is_namespace
        || (is_ours
            && (is_call || takes_block)
            && (is_named || is_suite_method || token.is_any("raises warns #require shouldThrow")))
    {
        return Some(Head::Prefix);
    }
    let is_fluent = begins(name, "should Should must_ wont_ andExpect is_expected")
        && !tree.followed_by(token, ": = , )");
    let is_infix = tree.node_of(token).parent().is_some_and(|parent| parent.name() == "infix_expression");
    let is_member = receiver.is_some() && is_call && (is_named || token.is_any("Received DidNotReceive"));
    (is_member
        || (is_fluent && (receiver.is_some() || is_infix || (leads() && !is_call) || token.is("should"))))
    .then_some(Head::Postfix)
}

/// Whether the token fails the test outright, as `fail()` does.
pub(super) fn is_failure(tree: &Tree, token: &Token) -> bool {
    head(tree, token) == Some(Head::Failure)
}

/// Whether these tokens hold anything that fails a test.
pub fn can_fail<'a>(tree: &Tree, tokens: impl IntoIterator<Item = &'a Token<'a>>) -> bool {
    tokens.into_iter().any(|token| head(tree, token).is_some_and(|head| head != Head::Incidental))
}

/// Whether the token is part of a message that a failing test prints.
pub fn is_in_message(tree: &Tree, token: &Token) -> bool {
    let statement = tree.node_of(token).statement().tokens();
    statement.iter().take(3).any(|it| is_failure(tree, it) || it.is_any("Log Logf"))
}

/// The assertions among `tokens`, which are all or some of the item's.
pub fn of<'a>(
    item: View<'a>,
    tokens: impl Iterator<Item = &'a Token<'a>>,
    helpers: &Helpers,
) -> Vec<Assertion<'a>> {
    let tree = item.tree();
    let body = item.body().map_or(0..0, Node::span);
    let mut found = Vec::new();
    let mut read = HashMap::new();
    for token in tokens {
        let is_helper = token.index != item.name_token && tree.node_of(token).kind() != Kind::Function;
        let helper = || {
            helpers
                .get(token.text)
                .filter(|_| is_helper && token.is_word() && starts_call(&tree.tokens[token.index..]))
        };
        let assertion = if !body.contains(&token.index) || token.index == item.name_token {
            let is_expectation = token.is_any("should_panic ExpectedException expectedExceptions")
                || (token.is("expected") && tree.followed_by(token, "=") && has(item.header(), "Test"));
            is_expectation.then(|| {
                let annotation =
                    item.annotations().find(|it| it.contains(token)).map_or(&[][..], Node::tokens);
                simple(
                    token,
                    annotation,
                    if has(annotation, "= (") { Strength::Partial } else { Strength::Presence },
                )
            })
        } else if let Some(&strength) = helper() {
            let tokens = extent(tree, token);
            (strength > Strength::Vacuous)
                .then(|| Assertion { is_delegated: true, ..simple(token, tokens, strength) })
        } else {
            // Later heads in a statement belong to its first assertion, unless they are in a macro.
            let statement = tree.node_of(token).statement().id;
            let is_fresh = read.get(&statement).is_none_or(|&end| token.index >= end);
            let assertion =
                head(tree, token).filter(|_| is_fresh).and_then(|head| read_at(item, token, head));
            if let Some(last) =
                assertion.as_ref().filter(|it| !it.is_incidental).and_then(|it| it.tokens.last())
            {
                read.insert(statement, last.index + 1);
            }
            assertion
        };
        found.extend(assertion.map(|assertion| Assertion { fate: fate::of(item, &assertion), ..assertion }));
    }
    found
}

/// What the functions among `items` assert, directly or through one another.
pub fn helpers(items: &[View]) -> Helpers {
    let mut helpers = Helpers::new();
    for _ in 0..2 {
        let mut round = Helpers::new();
        for &helper in items.iter().filter(|item| item.role == Role::Function && item.body().is_some()) {
            let assertions = of(helper, helper.tokens().iter(), &helpers);
            // A fixture that unwraps is not a check.
            let best =
                assertions.iter().filter(|it| it.can_fail() && !it.is_incidental).map(|it| it.strength).max();
            let known = round.entry(helper.name.clone()).or_insert(Strength::Vacuous);
            *known = best.unwrap_or(Strength::Vacuous).max(*known);
        }
        // Of those that check nothing, only the ones named like a check need to be known.
        round.retain(|name, strength| {
            *strength > Strength::Vacuous || begins(name, "assert_ verify_ expect_")
        });
        helpers = round;
    }
    helpers
}

fn simple<'a>(head: &'a Token<'a>, tokens: Tokens<'a>, strength: Strength) -> Assertion<'a> {
    let operands = vec![tokens];
    Assertion {
        head,
        operands,
        tokens,
        strength,
        slack: None,
        fate: Fate::Runs,
        is_incidental: false,
        is_delegated: false,
    }
}

/// From the token to the end of its chain of calls.
fn extent<'a>(tree: &'a Tree<'a>, head: &Token) -> Tokens<'a> {
    let tokens = &tree.tokens[head.index..tree.node_of(head).statement().span().end.max(head.index + 1)];
    &tokens[..(tokens.len() - chain(tokens).1.len()).max(1)]
}

fn read_at<'a>(item: View<'a>, token: &'a Token<'a>, head: Head) -> Option<Assertion<'a>> {
    let tree = item.tree();
    let statement = tree.node_of(token).statement();
    let resolve = |tokens| resolved(statement, tokens);
    let before = tree.tokens.get(statement.span().start..token.index).unwrap_or_default();
    let onwards = tree.tokens.get(token.index..statement.span().end).unwrap_or_default();
    if head == Head::Incidental {
        let tokens = &tree.tokens[token.index - before.len()..=token.index];
        return Some(Assertion { is_incidental: true, ..simple(token, tokens, Strength::Presence) });
    }
    if head == Head::Failure {
        let Some(guard) = failing_if(statement) else {
            // A callback that throws is the test's input, not its verdict.
            let is_incidental = statement.upwards().take(4).any(|outer| outer.kind() == Kind::Catch);
            let verdict = Assertion { is_incidental, ..simple(token, extent(tree, token), Strength::Truth) };
            return (!token.is_any("raise throw panic")).then_some(verdict);
        };
        let condition = guard.condition();
        let in_else = guard.field("alternative").is_some_and(|other| other.contains(token));
        let strength = strength::of_condition(
            condition,
            in_else || guard.name().starts_with("unless"),
            &|tokens| resolved(guard, tokens),
            0,
        );
        let is_incidental =
            matches!(condition, [error, not, _] if error.text.starts_with(['e', 'E']) && not.is("!="));
        let slack = strength::slack(condition, &[]).map(|slack| -slack);
        // Go states what it compares in the `if`, before the condition.
        let tokens = &tree.tokens[guard.span().start.min(condition.first()?.index)..=condition.last()?.index];
        return Some(Assertion { slack, is_incidental, ..simple(token, tokens, strength) });
    }
    if token.is("assert") && statement.name() == "assert_statement" {
        let condition = *split(&onwards[1..], ", :").first()?;
        let (strength, slack) =
            (strength::of_condition(condition, true, &resolve, 0), strength::slack(condition, &[]));
        return Some(Assertion { slack, ..simple(token, condition, strength) });
    }
    let (mut links, rest) = chain(onwards);
    let mut operands = Vec::new();
    let mut tokens = extent(tree, token);
    if head == Head::Postfix {
        let subject =
            before.split_last().filter(|(dot, _)| dot.is_dot()).map_or(before, |(_, subject)| subject);
        operands.extend([subject, rest].into_iter().filter(|side| !side.is_empty()));
        tokens = statement.tokens();
    }
    let is_unfinished =
        token.is_any("expect assertThat") && head == Head::Prefix && is_unfinished(&links, rest, item.path());
    links = with_inner_matchers(links);
    operands.extend(links.iter().flat_map(|link| link.arguments()).copied().filter(|it| !is_aside(it)));
    // The expected type of `assertThrows<E>` and `Assert.Throws<E>` is not among the arguments.
    operands
        .extend(tokens.iter().take(4).position(|it| it.is("<")).and_then(|at| tokens.get(at + 1..at + 2)));
    let strength =
        if is_unfinished { Strength::Vacuous } else { strength::of_matchers(&links, &operands, &resolve) };
    let is_incidental =
        links.iter().any(|link| link.name.is_any("NoError assertions hasAssertions assertDoesNotThrow"))
            || has(tokens, "DeprecationWarning");
    let slack = strength::slack(tokens, &operands);
    Some(Assertion { operands, slack, is_incidental, ..simple(token, tokens, strength) })
}

/// `expect(a)` with no matcher, or with one that is named and not called.
fn is_unfinished(links: &[Link], rest: Tokens, path: &str) -> bool {
    let is_uncalled = |last: &Link| {
        last.arguments.is_none()
            && last.name.text.len() > 2
            && last.name.text.starts_with("to")
            && !path.ends_with(".rb")
    };
    let is_alone = matches!(links, [only] if only.arguments().len() == 1) && !path.ends_with(".swift");
    rest.is_empty() && (is_alone || links.last().is_some_and(is_uncalled))
}

/// Unfolds matchers that are passed as arguments: `to eq(1)`, `assertThat(a, is(1))`.
fn with_inner_matchers(links: Vec<Link>) -> Vec<Link> {
    let mut unfolded = Vec::new();
    for mut link in links {
        let place = match words(link.name.text).join(" ").as_str() {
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
        || (argument.len() > 2 && argument[0].is_any("msg message") && argument[1].is_any("= :"))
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
        let Some(at) = find(tokens, "= :=").filter(|_| earlier.kind() != Kind::If) else { break };
        let (target, value) = (&tokens[..at], &tokens[at + 1..]);
        if name.is_word() && has(target, name.text) {
            let is_plain = top_level(target).all(|at| !target[at].is_any(", . [")) && !value.is_empty();
            // A call may have filled in a list or raised a counter since.
            return if is_plain && !(has_run_code && is_literal(value)) { value } else { variable };
        }
        has_run_code |= has(value, "(");
    }
    variable
}
