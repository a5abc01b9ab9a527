//! The rows of a table-driven test.

use super::item_ref::ItemRef;
use super::outline::{Role, annotation};
use super::tokens::{Token, Tokens, has, plain, split};
use super::tree::{Kind, Node};
use crate::base::words::holds_any;

const ROW_ANNOTATIONS: &[&str] = &["InlineData", "TestCase", "DataRow", "case", "test_case", "TestWith"];
const TABLE_TAKERS: &[&str] =
    &["parametrize", "each", "for", "with", "CsvSource", "ValueSource", "arguments", "params"];

/// The rows of the tables that the item itself holds.
pub fn of(item: ItemRef<'_>) -> Vec<Tokens<'_>> {
    let tree = item.tree();
    let is_row =
        |node: &Node| annotation(*node).first().is_some_and(|link| link.name.is_any(ROW_ANNOTATIONS));
    let mut rows: Vec<_> = item.annotations().filter(is_row).map(Node::tokens).collect();
    for opening in item.own_tokens().filter(|token| token.nesting() == 1) {
        let list = tree.node_of(opening);
        if list.kind() == Kind::List && is_table(item, list) {
            let inside =
                tree.tokens.get(opening.index + 1..list.span().end.saturating_sub(1)).unwrap_or_default();
            rows.extend(split(inside, &[","]).into_iter().filter(|row| row.iter().any(Token::is_literal)));
        }
    }
    rows
}

/// An outermost list that feeds a parametrised test or a loop, or is named as a list of cases.
fn is_table(item: ItemRef, list: Node) -> bool {
    let (tree, statement) = (list.tree, list.statement());
    let mut around = list.upwards().skip(1).take_while(|outer| outer.id >= statement.id);
    if around.any(|outer| outer.kind() == Kind::List) || list.starts_with(&["("]) {
        return false;
    }
    let lead = &tree.tokens[statement.span().start..list.span().start];
    let is_cases = |name: &str| {
        holds_any(&plain(name), &["cases", "tests", "provider", "scenarios"])
            || matches!(name, "table" | "tt" | "tcs")
    };
    let is_taken = lead
        .iter()
        .rev()
        .take(6)
        .any(|token| token.is_any(TABLE_TAKERS) && tree.followed_by(token, &["(", ":"]));
    let is_named =
        has(lead, &["=", ":="]) && lead.iter().take(3).any(|token| token.is_word() && is_cases(token.text));
    let is_looped = statement.kind() == Kind::Loop && list.children().all(|row| row.kind() == Kind::List);
    is_taken
        || is_named
        || is_looped
        || (item.role == Role::Function && statement.starts_with(&["return"]) && is_cases(item.name()))
}
