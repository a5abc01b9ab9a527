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
use super::tokens::among;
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
