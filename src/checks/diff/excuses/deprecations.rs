//! What was already on its way out, when the notice is not on the item itself.

use std::collections::HashSet;

use crate::checks::diff::pairing::matching::Matching;
use crate::checks::diff::thresholds;
use crate::facts::code::tokens::{Token, says_deprecated};
use crate::facts::code::{ItemRef, Node, Outline};

pub struct Deprecations<'a> {
    /// The names in a deprecated declaration, or in a statement such as `deprecate :total`.
    announced: HashSet<&'a str>,
    /// The deprecated functions and types that the change removes.
    removed: HashSet<&'a str>,
}

impl<'a> Deprecations<'a> {
    pub fn new(matching: &Matching<'a>) -> Self {
        let notices = matching.sources.before.iter().flat_map(notices);
        let announced = notices.flat_map(Node::tokens).map(|token| token.text).collect();
        let removed =
            matching.gone.iter().filter(|item| !item.is_endpoint() && matching.was_deprecated(**item));
        Deprecations { announced, removed: removed.map(|item| item.name()).collect() }
    }

    pub fn is_announced(&self, item: ItemRef) -> bool {
        // Rails names a handler as `orders#feed`.
        let is_handler = |token: &Token| self.removed.contains(token.text.rsplit('#').next().unwrap_or(""));
        let is_registration = item.is_endpoint()
            && item.body().is_none()
            && item.tokens().len() < thresholds::REGISTRATION_TOKENS;
        self.announced.contains(item.name())
            || (item.is_endpoint() && is_notice(item.node().statement()))
            || (is_registration && item.tokens().iter().skip(1).any(is_handler))
    }
}

/// The deprecating statements of the file and its types, other than definitions.
fn notices<'a>(outline: &'a Outline<'a>) -> impl Iterator<Item = Node<'a>> {
    let holders = outline.item_refs().filter(|item| item.is_container() && !item.is_test_code);
    let statements = holders.filter_map(ItemRef::body).flat_map(Node::children);
    statements.filter(move |statement| {
        let is_definition = |token: &Token| {
            let item = outline.item_at(token.index);
            item.span.start >= statement.span().start && item.id != 0 && item.body().is_some()
        };
        is_notice(*statement)
            && !statement.starts_with(&["import", "from", "use", "using"])
            && !statement.tokens().iter().any(is_definition)
            && !outline.item_at(statement.span().start).annotations().any(|it| it.id == statement.id)
    })
}

fn is_notice(statement: Node) -> bool {
    let start = statement.span().start;
    statement.tree.comments_at(start..start + 1).iter().any(|comment| says_deprecated(comment.text))
        || (statement.span().len() <= thresholds::MAX_NOTICE_TOKENS
            && statement.tokens().iter().any(|token| statement.tree.deprecates(token)))
}
