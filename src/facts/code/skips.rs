//! What keeps a test, a suite or a file from running.

use super::assertion_words::can_fail;
use super::item_ref::ItemRef;
use super::outline::{Role, annotation};
use super::tokens::{Token, Tokens, chain, has, plain, starts_call};
use super::tree::{Kind, Node};
use crate::base::words::{holds_any, is_among, starts_with_any};

/// How the plain names start of annotations that skip under a condition.
const CONDITIONAL_ANNOTATIONS: &[&str] = &[
    "skip", "disabledon", "disabledif", "disabledfor", "disabledin", "enabledon", "enabledif", "enabledfor",
    "requiresphp", "requiresos",
];

#[derive(Clone, Copy, Debug)]
pub struct Skip<'a> {
    /// Absent when the skip is a comment.
    pub token: Option<&'a Token<'a>>,
    pub line: usize,
    pub quote: &'a str,
    pub reach: Reach,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    /// Under a condition with this many alternatives. A single row counts as one.
    Sometimes(usize),
    Always,
}

/// The item's own skips, without those of the items around it.
pub fn of<'a>(item: ItemRef<'a>) -> Vec<Skip<'a>> {
    let tree = item.tree();
    let skip = |(token, reach): (&'a Token<'a>, Reach)| Skip {
        token: Some(token),
        line: token.line,
        quote: tree.line_of(token),
        reach,
    };
    let mut found: Vec<_> = item.annotations().flat_map(|node| in_annotation(item, node)).collect();
    found.extend(in_title(item));
    found.extend(item.own_tokens().filter_map(|token| Some((token, in_code(item, token)?))));
    found.extend(wrapping_condition(item));
    found.extend(early_exit(item));
    found.sort_by_key(|(token, _)| token.index);
    found.dedup_by_key(|(token, _)| token.index);
    let mut skips: Vec<_> = found.into_iter().map(skip).collect();
    // What prepares every test of a suite can skip them all.
    skips.extend(item.members().filter(|member| is_setup(*member)).flat_map(of));
    skips.extend(in_comments(item));
    skips
}

/// The `only` that keeps every other test from running.
pub fn focus(item: ItemRef<'_>) -> Option<&Token<'_>> {
    let tree = item.tree();
    let is_focus = |token: &&Token| {
        let is_option = token.is_any(&["only", "focus"])
            && !is_off(tree.tokens.get(token.index + 1..).unwrap_or_default());
        is_option || (token.is_value() && (token.text == "focus" || token.text.starts_with("f:")))
    };
    let head = item.tokens().first()?;
    let is_prefixed = head
        .is_any(&["fit", "fdescribe", "fcontext", "fspecify", "fexample", "FIt", "FDescribe", "FContext"]);
    (item.node().kind() == Kind::Call && matches!(item.role, Role::Test | Role::Suite))
        .then(|| Some(head).filter(|_| is_prefixed).or_else(|| around_body(item).find(is_focus)))?
}

/// It runs before every test around it.
pub fn is_setup(item: ItemRef) -> bool {
    const NAMES: &[&str] =
        &["setup", "testmain", "beforeeach", "beforeall", "pytestcollection", "pytestruntest"];
    const MARKS: &[&str] =
        &["autouse", "Before", "BeforeEach", "BeforeAll", "BeforeClass", "SetUp", "TestInitialize"];
    item.role == Role::Function && (starts_with_any(&plain(item.name()), NAMES) || has(item.header(), MARKS))
}

/// `: false` or `= false` after an option's name.
fn is_off(rest: Tokens) -> bool {
    matches!(rest, [sign, value, ..] if sign.is_any(&[":", "="]) && (value.truth() == Some(false) || value.is_null()))
}

fn reach_of(condition: Tokens) -> Reach {
    let is_constant =
        condition.iter().find(|token| token.is_word()).is_some_and(|first| first.truth().is_some());
    if is_constant {
        Reach::Always
    } else {
        Reach::Sometimes(1 + condition.iter().filter(|token| token.is_any(&["or", "||"])).count())
    }
}

fn in_annotation<'a>(item: ItemRef<'a>, node: Node<'a>) -> Vec<(&'a Token<'a>, Reach)> {
    let tokens = node.tokens();
    let links = annotation(node);
    let Some(last) = links.last() else { return Vec::new() };
    let name = plain(last.name.text);
    let arguments = &tokens[last.name.index + 1 - tokens[0].index..];
    let is_cfg = name == "cfg" && arguments.iter().any(|token| token.is_word() && !token.is("test"));
    if is_among(&name, &["skip", "ignore", "disabled", "xfail", "expectedfailure", "explicit", "pending"]) {
        let has_condition = name == "xfail"
            && last.arguments().first().is_some_and(|first| first.len() > 2 && !first[1].is("="));
        return vec![(last.name, if has_condition { reach_of(arguments) } else { Reach::Always })];
    }
    let is_conditional = starts_with_any(&name, CONDITIONAL_ANNOTATIONS)
        || (links.len() == 1 && is_skip_alias(item, last.name.text));
    if is_cfg || is_conditional {
        return vec![(last.name, reach_of(arguments))];
    }
    let option = |token: &'a Token<'a>| {
        let rest = &node.tree.tokens[token.index + 1..];
        let is_row_mark = token.is_any(&["skip", "skipif", "xfail"])
            && node.tree.receiver(token).is_some_and(|it| it.is("mark"));
        let is_trait =
            token.is_any(&["disabled", "enabled"]) && starts_call(&node.tree.tokens[token.index..]);
        let is_set = token.is_any(&["Skip", "Ignore", "IgnoreReason", "Explicit"])
            && rest.first().is_some_and(|it| it.is("="))
            && !is_off(rest);
        if is_row_mark
            || (token.is("ignore") && name == "cfgattr")
            || (is_trait && has(tokens, &["if"]))
            || (is_set && !is_among(&name, &["fact", "theory", "test"]))
        {
            Some((token, Reach::Sometimes(1)))
        } else {
            let is_switch = name == "test" && token.is("enabled") && is_off(rest);
            (is_set || is_trait || is_switch).then_some((token, Reach::Always))
        }
    };
    arguments.iter().filter_map(option).collect()
}

/// `needs_db = pytest.mark.skipif(...)`, used as `@needs_db`.
fn is_skip_alias(item: ItemRef, name: &str) -> bool {
    item.outline
        .variable(name)
        .is_some_and(|it| has(it.tokens(), &["skip", "skipif", "xfail", "skipIf", "skipUnless"]))
}

/// A call's tokens outside its body and outside any table.
fn around_body<'a>(item: ItemRef<'a>) -> impl Iterator<Item = &'a Token<'a>> {
    let body = item.body().map_or(0..0, Node::span);
    let is_outside = move |token: &&Token| {
        let mut around = item.tree().node_of(token).upwards().take_while(|outer| outer.id > item.node().id);
        !body.contains(&token.index)
            && token.index != item.name_token
            && !around.any(|outer| {
                matches!(outer.kind(), Kind::Lambda | Kind::Function) || outer.starts_with(&["["])
            })
    };
    item.own_tokens().filter(is_outside)
}

/// `xit`, `it.skip`, `{ skip: true }`, `->skip()`, `DISABLED_`, `"[.]"`.
fn in_title<'a>(item: ItemRef<'a>) -> Vec<(&'a Token<'a>, Reach)> {
    let tree = item.tree();
    if !matches!(item.role, Role::Test | Role::Suite) {
        return Vec::new();
    }
    let is_call = item.node().kind() == Kind::Call;
    let mark = |token: &'a Token<'a>| {
        let rest = &tree.tokens[token.index + 1..];
        let is_head =
            token.index == item.span.start || tree.behind(token, 2).is_some_and(|it| it.is("RSpec"));
        let is_prefixed = is_call && is_head && token.text.starts_with(['x', 'X', 'P']);
        let is_option = (token
            .is_any(&["skip", "todo", "fixme", "pending", "fails", "failing", "ignore", "Pending"])
            && !is_off(rest))
            || (token.is("enabled") && is_off(rest))
            || (token.is_value() && is_among(token.text, &["skip", "pending"]));
        let is_hidden_tag = token.is_value()
            && (holds_any(token.text, &["[.]", "[!mayfail]", "[!shouldfail]", "[!hide]"])
                || token.text.starts_with("[."));
        if token.text.starts_with("DISABLED_") || is_prefixed || is_hidden_tag || (is_call && is_option) {
            let is_computed = matches!(rest, [sign, value, ..] if sign.is(":") && value.is_word() && value.truth().is_none());
            Some((token, if is_computed { Reach::Sometimes(1) } else { Reach::Always }))
        } else {
            let condition = chain(&tree.tokens[token.index..item.span.end])
                .0
                .first()
                .and_then(|link| link.arguments().first().copied());
            (is_call && token.is_any(&["skipIf", "runIf", "skipOnWindows", "enabledIf", "if", "unless"]))
                .then(|| (token, reach_of(condition.unwrap_or_default())))
        }
    };
    let title = item.anchor().filter(|title| {
        title.text.starts_with("DISABLED_")
            || starts_with_any(title.text, item.language().disabling_title_prefixes)
    });
    around_body(item).filter_map(mark).chain(title.map(|title| (title, Reach::Always))).collect()
}

/// A statement that skips: `t.Skip()`, `pytest.skip()`, `assumeTrue(...)`, `pytestmark = ...`.
fn in_code(item: ItemRef, token: &Token) -> Option<Reach> {
    item.body().filter(|body| token.is_word() && body.contains(token))?;
    let reach = skip_call(item, token).or_else(|| skip_setting(item, token))?;
    if matches!(item.role, Role::File | Role::Suite) && is_in_titled_callback(item, token) {
        return None;
    }
    let statement = Some(item.tree().node_of(token).statement())
        .filter(|it| !it.starts_with(&["import", "from", "use", "using"]))?;
    let mut around = statement.upwards().take_while(|outer| outer.id > item.node().id);
    let guard = around.find(|outer| matches!(outer.kind(), Kind::If | Kind::Catch | Kind::Case));
    Some(guard.map_or(reach, |guard| reach_of(guard.condition())))
}

/// `itOnUnix("title", ...)` declares a test of its own, under a name that is not known here.
fn is_in_titled_callback(holder: ItemRef, token: &Token) -> bool {
    let body = holder.body().map_or(0, |body| body.id);
    let mut around = holder.tree().node_of(token).upwards().take_while(|outer| outer.id > body);
    around.any(|outer| {
        let links = if outer.kind() == Kind::Call { chain(outer.tokens()).0 } else { Vec::new() };
        matches!(&links[..], [only] if only.title().is_some()
            && only.arguments().len() > 1
            && starts_with_any(only.name.text, &["it", "test"]))
    })
}

fn skip_call(item: ItemRef, token: &Token) -> Option<Reach> {
    const UNMISTAKABLE: &[&str] = &[
        "skipTest", "SkipTest", "SkipException", "markTestSkipped", "markTestIncomplete", "XCTSkip",
        "XCTExpectFailure", "withKnownIssue", "GTEST_SKIP", "TEST_IGNORE", "TEST_IGNORE_MESSAGE",
        "TestAbortedException",
    ];
    const CONDITIONAL: &[&str] =
        &["assumeT", "assumeF", "assumeN", "XCTSkipIf", "XCTSkipUnless", "importorskip"];
    const ON_RUNNER: &[&str] = &[
        "skip", "Skip", "Skipf", "SkipNow", "xfail", "fixme", "Ignore", "Inconclusive", "Pass", "abort",
        "fail", "pending", "SKIP",
    ];
    const RUNNERS: &[&str] =
        &["t", "tb", "b", "pytest", "this", "ctx", "context", "test", "testInfo", "Assert", "Assumptions"];
    let tree = item.tree();
    let statement = || tree.node_of(token).statement().span();
    let onwards = || &tree.tokens[token.index + 1..statement().end.max(token.index + 1)];
    let is_assumption = token.is_any(tree.language.assumption_classes) && tree.followed_by(token, &["."]);
    if is_assumption || starts_with_any(token.text, CONDITIONAL) {
        return Some(reach_of(onwards()));
    }
    if !token.is_any(ON_RUNNER) {
        return token.is_any(UNMISTAKABLE).then_some(Reach::Always);
    }
    let Some(runner) = tree.receiver(token) else {
        let is_bare = token.is_any(&["skip", "pending", "Skip", "SKIP"]) && statement().start == token.index;
        let stands_alone = onwards().is_empty() && tree.language.calls_without_brackets;
        return (is_bare && (stands_alone || tree.followed_by(token, &["("]))).then_some(Reach::Always);
    };
    // `context.skip(1)` pages through rows, and only Playwright's `test.fail()` expects a failure.
    let is_query =
        statement().start + 6 < token.index || onwards().get(1).is_some_and(|it| it.number().is_some());
    let is_runner = runner.is_any(RUNNERS)
        || (runner.is(")") && starts_with_any(token.text, tree.language.chained_skips));
    let is_its_verb = match token.text {
        "fail" => runner.is("test"),
        "abort" => runner.is("Assumptions"),
        _ => true,
    };
    let skips = is_runner && is_its_verb && !is_query && tree.followed_by(token, &["("]);
    skips.then(|| if runner.is("test") && onwards().len() > 2 { reach_of(onwards()) } else { Reach::Always })
}

/// `pytestmark = pytest.mark.skip`, `marks=pytest.mark.xfail`, `__test__ = False`, `#![cfg(...)]`.
fn skip_setting(item: ItemRef, token: &Token) -> Option<Reach> {
    let tree = item.tree();
    let statement = token
        .is_any(&["skip", "skipif", "xfail", "__test__", "cfg"])
        .then(|| tree.node_of(token).statement())?;
    let onwards = tree.tokens.get(token.index + 1..statement.span().end)?;
    let is_mark = tree.receiver(token).is_some_and(|it| it.is("mark"));
    if is_mark && statement.starts_with(&["pytestmark"]) {
        Some(if token.is("skipif") { reach_of(onwards) } else { Reach::Always })
    } else if is_mark {
        has(statement.tokens(), &["marks", "add_marker"]).then_some(Reach::Sometimes(1))
    } else if statement.name() == "inner_attribute_item" {
        onwards.iter().any(|word| word.is_word() && !word.is("test")).then(|| reach_of(onwards))
    } else {
        (token.is("__test__") && is_off(onwards)).then_some(Reach::Always)
    }
}

/// An `if` around the whole test or suite.
fn wrapping_condition<'a>(item: ItemRef<'a>) -> Option<(&'a Token<'a>, Reach)> {
    let owner = item.owner()?.node().id;
    let mut around = item.node().upwards().skip(1).take_while(|outer| outer.id > owner);
    let directive = || {
        item.language().has_flat_directives.then(|| item.node().section())?.filter(|it| it.kind() == Kind::If)
    };
    let guard = around.find(|outer| outer.kind() == Kind::If).or_else(directive)?;
    Some((guard.tokens().first()?, reach_of(guard.condition())))
}

/// A `return` or `continue` that leaves before anything is checked, or that always leaves early.
fn early_exit<'a>(item: ItemRef<'a>) -> Option<(&'a Token<'a>, Reach)> {
    const WITHOUT_VALUE: &[&str] =
        &["return", "continue", "next", "Ok", "done", "Promise", "resolve", "Task", "CompletedTask"];
    let (tree, body) = (item.tree(), item.body()?);
    let mut exits = item
        .own_tokens()
        .filter(|token| token.is_any(&["return", "continue", "next", "Exit"]) && body.contains(token));
    if item.role == Role::Function && item.name() == "TestMain" {
        let is_quiet = |exit: &&Token| {
            exit.is("return") || tree.tokens.get(exit.index + 2).is_some_and(|code| code.is("0"))
        };
        let exit = exits
            .find(is_quiet)
            .filter(|exit| !has(&tree.tokens[body.span().start..exit.index], &["Run"]))?;
        return Some((exit, Reach::Sometimes(1)));
    }
    exits.filter(|_| matches!(item.role, Role::Test | Role::Suite)).find_map(|exit| {
        let statement = tree.node_of(exit).statement();
        let around = || statement.upwards().take_while(|outer| outer.id > body.id);
        let is_value = |token: &Token| {
            token.is_value() || (token.is_word() && !token.is_null() && !token.is_any(WITHOUT_VALUE))
        };
        // A row's callback is part of the test. Any other is its input.
        let runs_row = |lambda: Node| {
            lambda.statement().tokens().iter().take(4).any(|it| it.is_any(&["Run", "forEach", "each"]))
        };
        let is_callback = |outer: Node| {
            outer.kind() == Kind::Function || (outer.kind() == Kind::Lambda && !runs_row(outer))
        };
        let follows_skip = statement.previous().is_some_and(|previous| {
            previous.kind() != Kind::If
                && previous.tokens().iter().take(3).any(|it| skip_call(item, it) == Some(Reach::Always))
        });
        if statement.tokens().iter().any(is_value) || around().any(is_callback) || follows_skip {
            return None;
        }
        let is_guard = |outer: &Node| {
            matches!(outer.kind(), Kind::If | Kind::Case | Kind::Catch) || outer.name() == "let_declaration"
        };
        let Some(guard) = around().find(is_guard) else {
            return statement.next().map(|_| (exit, Reach::Always));
        };
        let scope = around().find(|outer| outer.kind() == Kind::Lambda).unwrap_or(body);
        let is_first = !can_fail(tree, &tree.tokens[body.span().start..guard.span().end]);
        let checks_later = can_fail(tree, tree.tokens.get(guard.span().end..scope.span().end)?);
        let is_loop_logic = exit.is_any(&["continue", "next"])
            && !guard.condition().iter().any(|it| it.is_string() || it.is_any(&["skip", "Skip"]));
        (is_first && checks_later && !is_loop_logic).then(|| (exit, reach_of(guard.condition())))
    })
}

/// Go's build constraints, and PHPUnit's `@requires`.
fn in_comments(item: ItemRef<'_>) -> Option<Skip<'_>> {
    let comments = item.tree().comments_at(item.span.start..item.span.start + 1);
    let is_constraint = |text: &str| {
        item.role == Role::File && (text.starts_with("//go:build") || text.starts_with("// +build"))
    };
    let comment = comments.iter().find(|comment| {
        is_constraint(comment.text) || (item.role == Role::Test && comment.text.contains("@requires "))
    })?;
    let reach = if comment.text.ends_with(" ignore") { Reach::Always } else { Reach::Sometimes(1) };
    Some(Skip { token: None, line: comment.line, quote: comment.text, reach })
}
