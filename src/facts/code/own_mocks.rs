//! Whether a test calls only what it has itself told how to answer.

use super::assertions::Assertion;
use super::item_ref::ItemRef;
use super::test_reach;
use super::tokens::{Token, Tokens, callees, chain};
use crate::base::words::starts_with_any;

/// How the words start that give a mock its answer.
const ANSWERS: &[&str] = &[
    "return_value", "mockReturnValue", "mockResolvedValue", "thenReturn", "willReturn", "and_return",
    "Returns",
];
const MAKERS: &[&str] = &["Mock", "MagicMock", "AsyncMock", "mock", "fn", "double", "createMock"];

/// The first call of a mock, if the test calls nothing else.
pub fn only_call<'a>(test: ItemRef<'a>, assertions: &[Assertion<'a>]) -> Option<&'a Token<'a>> {
    let (tree, body) = (test.tree(), test.body_tokens());
    // What each such statement names before the answer, and where the statement ends.
    let stub = |answer: &Token| {
        let statement = tree.node_of(answer).statement();
        let end = statement.body().map_or(statement.span().end, |block| block.span().start);
        (&tree.tokens[statement.span().start..answer.index], end)
    };
    let answers = body.iter().filter(|it| it.is_word() && starts_with_any(it.text, ANSWERS));
    let stubs: Vec<(Tokens, usize)> = answers.map(stub).collect();
    if stubs.is_empty() {
        return None;
    }
    let checking = assertions.iter().filter(|it| test_reach::is_frameworks(it));
    let checking = checking.flat_map(|it| chain(&tree.tokens[it.head.index..test.span.end]).0);
    let checking: Vec<_> = checking.map(|link| link.name.index).collect();
    let is_stubbing = |call: &Token| {
        stubs.iter().any(|(head, end)| head.first().is_some_and(|it| (it.index..*end).contains(&call.index)))
    };
    let is_stubbed = |call: &Token| {
        let is_named_last = |head: Tokens| {
            let mut names = head.iter().rev().filter(|it| it.is_word() || it.is_string());
            let mut names = names.by_ref().filter(|it| !it.is_any(MAKERS) && !it.is_any(&["vi", "jest"]));
            names.next().is_some_and(|name| name.text == call.text)
                && tree.receiver(call).is_none_or(|on| names.next().is_some_and(|it| it.text == on.text))
        };
        stubs.iter().any(|&(head, end)| end <= call.index && is_named_last(head))
    };
    let mut calls = callees(body).filter(|call| {
        !is_stubbing(call) && !checking.contains(&call.index) && !call.is_any(MAKERS) && !call.is("len")
    });
    let first = calls.next().filter(|call| is_stubbed(call))?;
    calls.all(is_stubbed).then_some(first)
}
