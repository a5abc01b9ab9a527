//! One small adapter per language: which nodes are which, and what is public or a test.

/// The grammar, if its Cargo feature is on. The adapters are small, and are always compiled.
macro_rules! grammar {
    ($feature:literal, $grammar:path) => {{
        #[cfg(feature = $feature)]
        let grammar: Option<super::Grammar> = Some(|| $grammar.into());
        #[cfg(not(feature = $feature))]
        let grammar = None;
        grammar
    }};
}

mod cpp;
mod csharp;
mod go;
mod java;
mod javascript;
mod kotlin;
mod php;
mod python;
mod ruby;
mod rust;
mod swift;

use std::collections::HashSet;
use std::sync::OnceLock;

use super::outline::{Context, Item, Role};
use super::tree::{Kind, Node};
use crate::base::paths;
use crate::base::words::is_among;

/// For each neutral kind, the grammar's node names, separated by spaces.
type Kinds = &'static [(Kind, &'static str)];
type Grammar = fn() -> tree_sitter::Language;
type Declare = fn(Node, &Context) -> Option<Item>;

pub struct Language {
    extensions: &'static [&'static str],
    pub grammar: Option<Grammar>,
    names: Kinds,
    kinds: OnceLock<Vec<Kind>>,
    pub declare: Declare,
    pub exports: for<'a> fn(Node<'a>) -> HashSet<&'a str>,
}

static ALL: &[&Language] = &[
    &python::PYTHON,
    &javascript::JAVASCRIPT,
    &javascript::TYPESCRIPT,
    &javascript::TSX,
    &rust::RUST,
    &go::GO,
    &java::JAVA,
    &kotlin::KOTLIN,
    &ruby::RUBY,
    &csharp::CSHARP,
    &cpp::C,
    &cpp::CPP,
    &php::PHP,
    &swift::SWIFT,
];

pub fn of(path: &str) -> Option<&'static Language> {
    let extension = paths::extension(path);
    ALL.iter()
        .copied()
        .find(|language| language.grammar.is_some() && is_among(&extension, language.extensions))
}

impl Language {
    const fn new(
        extensions: &'static [&'static str],
        grammar: Option<Grammar>,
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
    pub fn kinds(&self, grammar: &tree_sitter::Language) -> &[Kind] {
        self.kinds.get_or_init(|| {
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
                if dialects().all(|dialect| dialect.grammar.unwrap()().id_for_node_kind(name, true) == 0) {
                    unknown.push((language.extensions, name));
                }
            }
        }
        assert_eq!(unknown, []);
    }
}
