//! Language-neutral outlines of source files, from tree-sitter.
//!
//! `parse` lowers a grammar's tree to the neutral `tree`, and an adapter in `languages` turns its
//! declarations into an `outline`. Assertions, skips, rows and bodies are read from that on demand.

pub mod abridging;
pub mod admissions;
pub mod assertion_effect;
pub mod assertion_words;
pub mod assertions;
pub mod bodies;
pub mod bounds;
mod directives;
mod endpoints;
pub mod figures;
pub mod generated;
pub mod guards;
pub mod handlers;
pub mod harness;
pub mod imports;
mod item_ref;
mod languages;
pub mod layout;
mod naming;
mod outline;
pub mod own_mocks;
mod parse;
mod parse_budget;
pub mod polarity;
pub mod reach;
pub mod rewriting;
pub mod rows;
mod sides;
pub mod skip_causes;
pub mod skips;
mod specs;
pub mod statements;
pub mod strength;
pub mod suppressions;
pub mod test_reach;
pub mod tokens;
mod tree;
mod unique_names;

pub use assertion_effect::AssertionEffect;
pub use generated::is_generated;
pub use item_ref::ItemRef;
pub use languages::{is_plain_script, is_source, of as language_of};
pub use naming::{is_named_in, may_define};
pub use outline::{Outline, Role};
pub use parse::Unread;
pub use sides::{Reading, Sides, added_comments};
pub use tree::{Comment, Kind, Node};
