//! Rust, with the built-in harness and attribute-based ones.

use std::ops::Range;

use super::{Context, Item, Kind, Kinds, Language, Node, Reach, Role};
use crate::facts::code::handlers;
use crate::facts::code::tokens::has;
use crate::facts::code::{ItemRef, Outline, reach};

const TEST_ATTRIBUTES: &[&str] =
    &["test", "rstest", "test_case", "quickcheck", "proptest", "wasm_bindgen_test"];

pub static RUST: Language = Language {
    extensions: &["rs"],
    grammar: grammar!("rust", tree_sitter_rust::LANGUAGE),
    kinds: KINDS,
    function_keywords: &["fn"],
    test_wrappers,
    vocabulary: super::vocabulary::RUST,
    declare,
    last_value_is_result: true,
    error_branch: handlers::error_arm,
    suppressions: &[(Reach::Line, &["#[allow(", "#[expect("]), (Reach::File, &["#![allow("])],
    sealed_names: private_types,
    is_closed: reach::is_closed_rust,
    module_files: |name| vec![format!("/{name}.rs"), format!("/{name}/mod.rs")],
    has_inline_tests: true,
    rewrites: Some(&super::rewrites::RUST),
    ..Language::DEFAULT
};

const KINDS: Kinds = &[
    (Kind::Function, &["function_item", "macro_definition"]),
    (Kind::Type, &["struct_item", "enum_item", "trait_item", "union_item"]),
    (Kind::Namespace, &["mod_item"]),
    (Kind::Annotation, &["attribute_item", "inner_attribute_item"]),
    (Kind::Parameters, &["parameters"]),
    (Kind::Block, &["block", "declaration_list"]),
    (Kind::Lambda, &["closure_expression"]),
    (Kind::Call, &["call_expression", "macro_invocation"]),
    (Kind::If, &["if_expression"]),
    (Kind::Loop, &["for_expression", "while_expression", "loop_expression"]),
    (Kind::Switch, &["match_expression"]),
    (Kind::Case, &["match_arm"]),
    (Kind::List, &["array_expression", "tuple_expression", "struct_expression"]),
    (Kind::Text, &["string_literal", "raw_string_literal", "char_literal"]),
    (Kind::Comment, &["line_comment", "block_comment"]),
    (Kind::Transparent, &["expression_statement"]),
];

fn declare(node: Node, context: &Context) -> Option<Item> {
    let mut item = if node.name() == "impl_item" {
        let name =
            node.field("type")?.tokens().iter().find(|word| word.text.starts_with(char::is_uppercase))?;
        Item::new(Role::Namespace, node, name, node.body())
    } else {
        Item::declared(node)?
    };
    let attributes = || item.annotations.iter().map(|&id| node.tree.node(id).tokens());
    let is_for_tests =
        attributes().any(|words| has(words, &["cfg"]) && has(words, &["test"]) && !has(words, &["not"]));
    let is_undocumented = attributes().any(|words| has(words, &["doc"]) && has(words, &["hidden"]));
    let is_pub = node.starts_with(&["pub"]) && !node.tree.followed_by(&node.tokens()[0], &["("]);
    let in_trait = context.owner.role == Role::Type;
    // What a private module holds may be re-exported.
    let is_open = item.role == Role::Namespace && item.body.is_some();
    let is_test = item.has_annotation(node, TEST_ATTRIBUTES);
    item.is_public =
        !is_undocumented && (is_pub || in_trait || is_open || item.has_annotation(node, &["macro_export"]));
    item.is_test_code = is_for_tests;
    if node.name() == "macro_definition" {
        item.body = Some(node.id);
    }
    Some(item.test_if(is_test))
}

/// The grammar leaves the inside of `proptest! { #[test] fn a(x in 0..9) { ... } }` unparsed. Without the
/// macro's name, its braces and the strategies, that is plain Rust.
fn test_wrappers(root: tree_sitter::Node, source: &str) -> Vec<Range<usize>> {
    fn parts(node: tree_sitter::Node) -> Vec<tree_sitter::Node> {
        node.children(&mut node.walk()).collect()
    }
    let text = |node: &tree_sitter::Node| source.get(node.byte_range()).unwrap_or_default();
    let (mut blanks, mut waiting) = (Vec::new(), vec![root]);
    while let Some(node) = waiting.pop() {
        match node.kind() {
            "source_file" | "mod_item" | "declaration_list" | "expression_statement" => {
                waiting.extend(parts(node))
            }
            "macro_invocation" => {
                let inside = parts(node).pop().map(parts).unwrap_or_default();
                let marks_test =
                    |pair: &[tree_sitter::Node]| text(&pair[0]) == "#" && text(&pair[1]).ends_with("test]");
                let [open, .., close] = inside[..] else { continue };
                if inside.windows(2).any(marks_test) {
                    blanks.extend([node.start_byte()..open.end_byte(), close.byte_range()]);
                    let lists = inside.windows(3).filter(|it| text(&it[0]) == "fn").map(|it| it[2]);
                    let strategies = lists.filter(|list| parts(*list).iter().any(|part| text(part) == "in"));
                    blanks.extend(strategies.map(|list| list.start_byte() + 1..list.end_byte() - 1));
                }
            }
            _ => {}
        }
    }
    blanks
}

/// What the `impl` of a private type holds is private too.
fn private_types<'a>(file: &'a Outline<'a>) -> Vec<&'a str> {
    let is_private = |item: &ItemRef| item.role == Role::Type && !item.is_public && !item.is_test_code;
    file.item_refs().filter(is_private).map(ItemRef::name).collect()
}
