//! Swift, with XCTest, Swift Testing and Quick.

use std::collections::HashSet;

use super::{Context, Item, Kind, Kinds, Language, Node, Reach, Role};
use crate::base::words::holds_any;
use crate::facts::code::specs::spec;

pub static SWIFT: Language = Language {
    extensions: &["swift"],
    grammar: grammar!("swift", tree_sitter_swift::LANGUAGE),
    kinds: KINDS,
    function_keywords: &["func"],
    vocabulary: super::vocabulary::SWIFT,
    declare,
    last_value_is_result: true,
    suppressions: &[(Reach::Line, &["swiftlint:disable:"]), (Reach::File, &["swiftlint:disable"])],
    exports: access_levels,
    assertions_throw: false,
    expect_takes_condition: true,
    ..Language::DEFAULT
};

const KINDS: Kinds = &[
    (Kind::Function, &["function_declaration"]),
    (Kind::Type, &["class_declaration", "protocol_declaration"]),
    (Kind::Annotation, &["attribute"]),
    (Kind::Parameters, &["parameter"]),
    (Kind::Block, &["function_body", "statements", "class_body", "enum_class_body", "computed_property"]),
    (Kind::Lambda, &["lambda_literal"]),
    (Kind::Call, &["call_expression", "macro_invocation"]),
    (Kind::If, &["if_statement", "guard_statement", "ternary_expression"]),
    (Kind::Loop, &["for_statement", "while_statement"]),
    (Kind::Switch, &["switch_statement"]),
    (Kind::Case, &["switch_entry"]),
    (Kind::Catch, &["catch_block"]),
    (Kind::List, &["array_literal", "dictionary_literal", "tuple_expression"]),
    (Kind::Text, &["line_string_literal", "multi_line_string_literal", "raw_string_literal"]),
    (Kind::Comment, &["comment", "multiline_comment"]),
];

/// A library marks its interface `public`. An app marks nothing, so there all but the private counts.
fn access_levels(root: Node<'_>) -> HashSet<&str> {
    root.tokens().iter().filter(|token| token.is_any(&["public", "open"])).map(|token| token.text).collect()
}

fn declare(node: Node, context: &Context) -> Option<Item> {
    let owner = context.owner;
    let quick = || spec(node).filter(|item| owner.is_test_code && item.body.is_some());
    let mut item = Item::declared(node).or_else(quick).or_else(|| computed_property(node))?;
    // An operator has no name field, so the grammar offers its return type.
    if let Some(name) =
        node.tokens().iter().skip_while(|it| !it.is("func")).nth(1).filter(|_| node.kind() == Kind::Function)
    {
        item = Item::new(Role::Function, node, name, node.body());
    }
    if item.has_modifier(node, &["extension"]) {
        item.role = Role::Namespace;
    }
    let is_private = item.has_modifier(node, &["private", "fileprivate"]);
    let inherits =
        owner.role == Role::Namespace && owner.has_modifier(node.tree.node(owner.node), &["public"]);
    let is_app = context.exports.is_empty() && !holds_any(context.path, &["Sources/", "Plugins/", "Package"]);
    let is_marked = inherits || item.role == Role::Namespace || item.has_modifier(node, &["public", "open"]);
    item.is_public = !is_private && !item.has_modifier(node, &["override"]) && (is_marked || is_app);
    let takes_nothing = node.kind() == Kind::Function && node.child(Kind::Parameters).is_none();
    let is_xctest = owner.is_test_code && item.name.starts_with("test") && takes_nothing;
    let is_test = item.has_annotation(node, &["Test"]);
    item.is_hidden = is_xctest && is_private && !is_test;
    Some(item.test_if(is_test || is_xctest))
}

fn computed_property(node: Node) -> Option<Item> {
    node.field("computed_value")?;
    Some(Item::new(Role::Function, node, node.field("name")?.tokens().first()?, node.body()))
}
