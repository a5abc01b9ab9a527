//! Tests and suites that are written as a call with a title and a lambda: `it("adds", () => ...)`.

use super::outline::{Item, Role};
use super::tokens::{Link, Token, chain, has};
use super::tree::{Kind, Node};
use crate::base::words::is_among;

const TESTS: &[&str] = &["it", "test", "specify", "example", "scenario", "should", "its", "then"];
const SUITES: &[&str] = &[
    "describe", "context", "suite", "feature", "given", "when", "shared_examples", "shared_examples_for",
    "shared_context", "describetable",
];
const HOOKS: &[&str] =
    &["beforeEach", "afterEach", "beforeAll", "afterAll", "step", "extend", "use", "configure"];

pub fn spec(node: Node) -> Option<Item> {
    let call = Some(node.tokens()).filter(|_| node.kind() == Kind::Call)?;
    let call = call.get(if node.starts_with(&["RSpec", "Deno", "QUnit", "t"]) { 2 } else { 0 }..)?;
    let head = call.first().filter(|head| head.is_word())?;
    let word = head.text.to_ascii_lowercase();
    // `xit`, `fit` and Ginkgo's `PIt` are skipped or focused forms.
    let is_in = |list| {
        is_among(&word, list) || word.strip_prefix(['x', 'f', 'p']).is_some_and(|rest| is_among(rest, list))
    };
    let is_postponed = head.is_any(&["skip", "pending"]);
    if !is_in(TESTS) && !is_in(SUITES) && !is_postponed {
        return None;
    }
    let links = chain(call).0;
    let has_link = |list| links.iter().any(|link| link.name.is_any(list));
    let (code, title) = (code_of(node), title_of(&links));
    let is_bare = matches!(&links[..], [only] if only.arguments().len() == 1);
    // Playwright's `test.skip(condition, "why")` has its string last, and is no test.
    let is_titled = links.iter().any(|link| link.title().is_some());
    if has_link(&["skip", "fixme", "fail"]) && title.is_some() && !is_titled {
        return None;
    }
    let is_reminder = is_titled
        && node.statement().id == node.id
        && (head.is_any(&["it", "test"]) || (!is_bare && is_in(TESTS)));
    if has_link(HOOKS) || (code.is_none() && !is_reminder) {
        return None;
    }
    // RSpec's `describe Cart do` is named after its subject.
    let subject = || call.get(2).filter(|name| name.is_word() && call[1].is("("));
    let role = if is_in(SUITES) || has_link(&["describe"]) { Role::Suite } else { Role::Test };
    let body = code.map(|code| code.body().unwrap_or(code));
    let item = Item::new(role, node, title.or_else(subject).unwrap_or(head), body);
    // A title alone is a note, which no runner can fail.
    Some(Item { is_hidden: code.is_none() && (is_bare || has_link(&["todo"])), ..item })
}

/// The first string argument, or the `name` of Deno's options object.
fn title_of<'a>(links: &[Link<'a>]) -> Option<&'a Token<'a>> {
    let arguments = || links.iter().flat_map(|link| link.arguments().iter().copied());
    let named = || {
        let options = arguments().next().filter(|options| options[0].is("{"))?;
        options
            .windows(3)
            .find(|option| option[0].is("name") && option[2].is_string())
            .map(|option| &option[2])
    };
    arguments().find(|argument| argument[0].is_string()).map(|title| &title[0]).or_else(named)
}

/// The last lambda that is not inside another one, or inside a table.
fn code_of(call: Node) -> Option<Node> {
    let is_code = |node: &Node| matches!(node.kind(), Kind::Lambda | Kind::Function);
    let mut pending = vec![call];
    while let Some(node) = pending.pop() {
        if is_code(&node) {
            return Some(node);
        }
        if node.kind() != Kind::List || (node.starts_with(&["{"]) && has(node.tokens(), &["fn"])) {
            pending.extend(node.children());
        }
    }
    None
}
