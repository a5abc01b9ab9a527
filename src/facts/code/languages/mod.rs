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
mod descriptor;
mod go;
mod java;
mod javascript;
mod kotlin;
mod php;
mod python;
mod rewrites;
mod ruby;
mod rust;
mod swift;
mod vocabulary;

use std::sync::OnceLock;

use super::outline::{Context, Item, Role};
use super::suppressions::Reach;
use super::tree::{Kind, Node};
use crate::base::paths;
use crate::base::words::{holds_any, is_among};
use crate::model::path_kind;
pub use descriptor::Language;
use descriptor::{Grammar, Kinds};
pub use vocabulary::Methods;

const ALL: &[&Language] = &[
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

/// Source in a language that has an adapter, or that is common enough to be named when it is passed over.
pub fn is_source(path: &str) -> bool {
    path_kind::is_source(path) || of(path).is_some()
}

/// A shell script or SQL file whose `old_text` defines no function, and so has no outline to lose.
pub fn is_plain_script(path: &str, old_text: Option<&str>) -> bool {
    const SCRIPTS: &[&str] = &["sh", "bash", "zsh", "ps1", "sql"];
    const DEFINITIONS: &[&str] = &["() {", "(){", "function ", "FUNCTION ", "PROCEDURE "];
    is_among(&paths::extension(path), SCRIPTS) && !old_text.is_some_and(|text| holds_any(text, DEFINITIONS))
}

/// The neutral kind of each of the grammar's symbols.
pub fn kinds_by_symbol(language: &Language, grammar: &tree_sitter::Language) -> &'static [Kind] {
    static TABLES: [OnceLock<Vec<Kind>>; ALL.len()] = [const { OnceLock::new() }; ALL.len()];
    let place = ALL.iter().position(|known| known.extensions == language.extensions);
    TABLES[place.expect("every language comes from `ALL`")].get_or_init(|| {
        let mut kinds = vec![Kind::Other; grammar.node_kind_count()];
        for (kind, names) in language.kinds {
            // Dialects share a table, so a name may be unknown, which gives symbol 0.
            let symbols = names.iter().map(|name| grammar.id_for_node_kind(name, true));
            symbols.filter(|&symbol| symbol != 0).for_each(|symbol| kinds[usize::from(symbol)] = *kind);
        }
        kinds
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[cfg(feature = "default")]
    fn every_node_name_exists_in_a_grammar_that_uses_it() {
        let mut unknown = Vec::new();
        for language in ALL {
            let dialects = || ALL.iter().filter(|other| other.kinds == language.kinds);
            for name in language.kinds.iter().flat_map(|(_, names)| *names) {
                if dialects().all(|dialect| dialect.grammar.unwrap()().id_for_node_kind(name, true) == 0) {
                    unknown.push((language.extensions, name));
                }
            }
        }
        assert_eq!(unknown, []);
    }
}
