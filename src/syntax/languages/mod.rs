//! One small adapter per language: which nodes are which, and what is public or a test.

#[cfg(feature = "cpp")]
mod cpp;
#[cfg(feature = "csharp")]
mod csharp;
#[cfg(feature = "go")]
mod go;
#[cfg(feature = "java")]
mod java;
#[cfg(any(feature = "javascript", feature = "typescript"))]
mod javascript;
#[cfg(feature = "kotlin")]
mod kotlin;
#[cfg(feature = "php")]
mod php;
#[cfg(feature = "python")]
mod python;
#[cfg(feature = "ruby")]
mod ruby;
#[cfg(feature = "rust")]
mod rust;
#[cfg(feature = "swift")]
mod swift;

use std::collections::HashSet;
use std::sync::OnceLock;

use super::outline::{Context, Item, Role};
use super::tokens::{self, among, chain};
use super::tree::{Kind, Node};
use crate::paths;

/// For each neutral kind, the grammar's node names, separated by spaces.
type Kinds = &'static [(Kind, &'static str)];
type Declare = fn(Node, &Context) -> Option<Item>;

pub struct Language {
    extensions: &'static str,
    pub grammar: fn() -> tree_sitter::Language,
    names: Kinds,
    kinds: OnceLock<Vec<Kind>>,
    pub declare: Declare,
    pub exports: for<'a> fn(Node<'a>) -> HashSet<&'a str>,
}

static ALL: &[&Language] = &[
    #[cfg(feature = "python")]
    &python::PYTHON,
    #[cfg(feature = "javascript")]
    &javascript::JAVASCRIPT,
    #[cfg(feature = "typescript")]
    &javascript::TYPESCRIPT,
    #[cfg(feature = "typescript")]
    &javascript::TSX,
    #[cfg(feature = "rust")]
    &rust::RUST,
    #[cfg(feature = "go")]
    &go::GO,
    #[cfg(feature = "java")]
    &java::JAVA,
    #[cfg(feature = "kotlin")]
    &kotlin::KOTLIN,
    #[cfg(feature = "ruby")]
    &ruby::RUBY,
    #[cfg(feature = "csharp")]
    &csharp::CSHARP,
    #[cfg(feature = "cpp")]
    &cpp::C,
    #[cfg(feature = "cpp")]
    &cpp::CPP,
    #[cfg(feature = "php")]
    &php::PHP,
    #[cfg(feature = "swift")]
    &swift::SWIFT,
];

pub fn of(path: &str) -> Option<&'static Language> {
    let extension = paths::extension(path);
    ALL.iter().copied().find(|language| among(&extension, language.extensions))
}

impl Language {
    const fn new(
        extensions: &'static str,
        grammar: fn() -> tree_sitter::Language,
        names: Kinds,
        declare: Declare,
    ) -> Self {
        Language { extensions, grammar, names, kinds: OnceLock::new(), declare, exports: |_| HashSet::new() }
    }

    const fn with_exports(mut self, exports: for<'a> fn(Node<'a>) -> HashSet<&'a str>) -> Self {
        self.exports = exports;
        self
    }

    /// The neutral kind of each of the grammar's symbols.
    pub fn kinds(&self) -> &[Kind] {
        self.kinds.get_or_init(|| {
            let grammar = (self.grammar)();
            let mut kinds = vec![Kind::Other; grammar.node_kind_count()];
            for (kind, names) in self.names {
                // Dialects share a table, so a name may be unknown, which gives symbol 0.
                let symbols = names.split(' ').map(|name| grammar.id_for_node_kind(name, true));
                symbols.filter(|&symbol| symbol != 0).for_each(|symbol| kinds[usize::from(symbol)] = *kind);
            }
            kinds
        })
    }
}

/// A test or suite written as a call with a title and a lambda: `it("adds", () => ...)`.
fn spec(node: Node) -> Option<Item> {
    const TESTS: &str = "it test specify example scenario should its then";
    const SUITES: &str = "describe context suite feature given when shared_examples shared_examples_for \
        shared_context describetable";
    if node.kind() != Kind::Call {
        return None;
    }
    let all = node.tokens();
    let start = if node.starts_with("RSpec Deno t") { 2 } else { 0 };
    let head = all.get(start).filter(|head| head.is_word())?.text.to_ascii_lowercase();
    let is_known =
        |list| among(&head, list) || head.strip_prefix(['x', 'f', 'p']).is_some_and(|rest| among(rest, list));
    let is_placeholder = among(&head, "skip pending") && node.body().is_none();
    if !is_known(TESTS) && !is_known(SUITES) && !is_placeholder {
        return None;
    }
    let links = chain(&all[start..]).0;
    let has_link = |list| links.iter().any(|link| link.name.is_any(list));
    if has_link("beforeEach afterEach beforeAll afterAll step extend use configure") {
        return None;
    }
    // The last lambda that is not inside another one, or inside a table.
    let is_direct = |lambda: &Node| {
        let mut around = lambda.upwards().skip(1).take_while(|outer| outer.id != node.id);
        around.all(|outer| !matches!(outer.kind(), Kind::Lambda | Kind::List))
    };
    let lambda = node.subtree().filter(|inner| inner.kind() == Kind::Lambda).filter(is_direct).last();
    let arguments = || links.iter().flat_map(|link| link.arguments());
    let is_title = |argument: &&&[tokens::Token]| argument[0].is_string();
    let title = arguments().find(is_title).map(|argument| &argument[0]);
    let is_bare = links.len() == 1 && links[0].arguments().len() == 1;
    if lambda.is_none() && (title.is_none() || is_placeholder || (is_bare && !among(&head, "it test"))) {
        return None;
    }
    let is_named = links
        .iter()
        .any(|link| link.name.index + 1 < all[0].index + all.len() && node.tree.followed_by(link.name, "("));
    let subject = || arguments().next().filter(|_| is_named)?.iter().find(|token| token.is_word());
    let role = if is_known(SUITES) || has_link("describe") { Role::Suite } else { Role::Test };
    let body = lambda.map(|lambda| lambda.body().unwrap_or(lambda));
    let mut item = Item::new(role, node, title.or_else(subject).unwrap_or(&all[start]), body);
    // A title without a body is a reminder, which no runner can fail.
    item.is_hidden = lambda.is_none() && is_bare;
    Some(item)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[cfg(feature = "default")]
    fn every_node_name_exists_in_a_grammar_that_uses_it() {
        let mut unknown = Vec::new();
        for language in ALL {
            let dialects = || ALL.iter().filter(|other| other.names == language.names);
            for name in language.names.iter().flat_map(|(_, names)| names.split(' ')) {
                if dialects().all(|dialect| (dialect.grammar)().id_for_node_kind(name, true) == 0) {
                    unknown.push((language.extensions, name));
                }
            }
        }
        assert_eq!(unknown, []);
    }
}
