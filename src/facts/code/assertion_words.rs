//! The words that start an assertion, across frameworks.

use super::tokens::{Token, starts_call};
use super::tree::Tree;
use crate::base::words::starts_with_any;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Head {
    /// `assert_eq(a, b)`, `expect(a).toBe(b)`.
    Prefix,
    /// `a.should.equal(b)`, `mock.assert_called_with(b)`.
    Postfix,
    /// `t.Errorf(...)`, `fail()`: the condition around it is the assertion.
    Failure,
    /// `unwrap()`, `getByRole(...)`.
    Incidental,
}

/// What may stand before the dot of a framework's own function.
const FRAMEWORKS: &[&str] = &[
    "self", "this", "t", "tb", "b", "s", "suite", "c", "g", "pytest", "chai", "Assert", "Assertions",
    "assert", "require", "static", "softly", "Issue",
];
const FAILURES: &[&str] =
    &["fail", "flunk", "XCTFail", "FAIL", "ADD_FAILURE", "panic", "unreachable", "record"];
const NAMESPACES: &[&str] = &[
    "assert", "require", "expect", "Assert", "Assertions", "CollectionAssert", "StringAssert",
    "ClassicAssert",
];
const PREFIXES: &[&str] = &[
    "assert", "Assert", "refute", "expect", "Expect", "EXPECT", "ASSERT", "XCTAssert", "XCTUnwrap",
    "REQUIRE", "CHECK", "BOOST_", "TEST_ASSERT", "debug_assert", "prop_assert", "cr_assert", "ck_assert",
    "verify", "Verify",
];
/// These start like an assertion without being one.
const LOOKALIKES: &[&str] = &[
    "expected", "Expected", "expectNot", "expectation", "Expectation", "assertions", "Assertion",
    "BOOST_AUTO", "BOOST_FIXTURE",
];
/// AVA, tape and testify put these on the test's own object.
const METHODS: &[&str] = &[
    "is", "not", "deepEqual", "equal", "true", "false", "truthy", "falsy", "ok", "throws", "throwsAsync",
    "same", "like", "Equal", "True", "False", "NoError", "Nil", "NotNil", "Len", "Contains", "Require",
];

pub fn of(tree: &Tree, token: &Token) -> Option<Head> {
    if !token.is_word() {
        return (token.is("?") && tree.node_of(token).name() == "try_expression").then_some(Head::Incidental);
    }
    let word = Word {
        tree,
        token,
        receiver: tree.receiver(token),
        is_call: starts_call(&tree.tokens[token.index..]),
    };
    if word.fails() {
        Some(Head::Failure)
    } else if word.is_incidental() {
        Some(Head::Incidental)
    } else if word.is_prefix() {
        Some(Head::Prefix)
    } else {
        word.is_postfix().then_some(Head::Postfix)
    }
}

/// Whether the token fails the test outright, as `fail()` does.
pub fn is_failure(tree: &Tree, token: &Token) -> bool {
    of(tree, token) == Some(Head::Failure)
}

/// Whether these tokens hold anything that is meant to fail a test.
pub fn can_fail<'a>(tree: &Tree, tokens: impl IntoIterator<Item = &'a Token<'a>>) -> bool {
    tokens.into_iter().any(|token| of(tree, token).is_some_and(|head| head != Head::Incidental))
}

/// Whether the token is part of a message that a failing test prints.
pub fn is_in_message(tree: &Tree, token: &Token) -> bool {
    let statement = tree.node_of(token).statement().tokens();
    statement.iter().take(3).any(|it| is_failure(tree, it) || it.is_any(&["Log", "Logf"]))
}

/// A word in its surroundings.
struct Word<'a> {
    tree: &'a Tree<'a>,
    token: &'a Token<'a>,
    receiver: Option<&'a Token<'a>>,
    is_call: bool,
}

impl Word<'_> {
    fn is_on(&self, receivers: &[&str]) -> bool {
        self.receiver.is_some_and(|receiver| receiver.is_any(receivers))
    }

    fn is_frameworks(&self) -> bool {
        self.receiver.is_none() || self.is_on(FRAMEWORKS)
    }

    fn leads_statement(&self) -> bool {
        self.tree.node_of(self.token).statement().span().start == self.token.index
    }

    fn is_named_as_assertion(&self) -> bool {
        let name = self.token.text.trim_start_matches(['#', '_']);
        starts_with_any(name, PREFIXES) && !starts_with_any(name, LOOKALIKES)
    }

    fn fails(&self) -> bool {
        (self.is_on(&["t", "tb", "b", "f"]) && starts_with_any(self.token.text, &["Error", "Fatal", "Fail"]))
            || (self.is_call && self.token.is_any(FAILURES) && self.is_frameworks())
            || (self.token.is_any(&["raise", "throw"]) && self.leads_statement())
    }

    fn is_incidental(&self) -> bool {
        let has_message =
            || self.tree.tokens.get(self.token.index + 2).is_some_and(|it| it.is_string() || it.is("&"));
        let is_rust_expect = self.token.is("expect") && self.receiver.is_some() && has_message();
        let is_query = || starts_with_any(self.token.text, &["getBy", "findBy", "getAllBy", "findAllBy"]);
        self.is_call
            && (is_rust_expect || self.token.is_any(&["unwrap", "unwrap_err", "expect_err"]) || is_query())
    }

    fn is_prefix(&self) -> bool {
        let is_applied = self.is_call || self.tree.followed_by(self.token, &["{", "do", "<"]);
        let is_known = || {
            self.is_named_as_assertion()
                || self.token.is_any(&["raises", "warns", "#require", "shouldThrow"])
                || (self.is_on(&["t", "s", "suite"]) && self.token.is_any(METHODS))
        };
        (self.token.is("assert") && self.leads_statement())
            || (self.token.is_any(NAMESPACES) && self.tree.followed_by(self.token, &[".", "::"]))
            || (is_applied && self.is_frameworks() && is_known())
    }

    fn is_postfix(&self) -> bool {
        let is_member_call = self.receiver.is_some() && self.is_call;
        if is_member_call
            && (self.is_named_as_assertion() || self.token.is_any(&["Received", "DidNotReceive"]))
        {
            return true;
        }
        let is_infix =
            || self.tree.node_of(self.token).parent().is_some_and(|it| it.name() == "infix_expression");
        starts_with_any(self.token.text, &["should", "Should", "must_", "wont_", "andExpect", "is_expected"])
            && !self.tree.followed_by(self.token, &[":", "=", ",", ")"])
            && (self.is_call || !self.is_on(&["this", "self"]))
            && (self.receiver.is_some()
                || is_infix()
                || self.token.is("should")
                || (!self.is_call && self.leads_statement()))
    }
}
