//! Kotlin, with JUnit, kotlin.test and Kotest.

use super::{Context, Item, Kind, Kinds, Language, Node, Reach, Role};
use crate::facts::code::specs::spec;

pub static KOTLIN: Language = Language {
    extensions: &["kt", "kts"],
    grammar: grammar!("kotlin", tree_sitter_kotlin_sg::LANGUAGE),
    kinds: KINDS,
    function_keywords: &["fun"],
    vocabulary: super::vocabulary::KOTLIN,
    declare,
    suppressions: &[(Reach::Line, &["@Suppress"]), (Reach::File, &["@file:Suppress"])],
    disabling_title_prefixes: &["!"],
    ..Language::DEFAULT
};

const KINDS: Kinds = &[
    (Kind::Function, &["function_declaration"]),
    (Kind::Type, &["class_declaration", "object_declaration"]),
    (Kind::Annotation, &["annotation", "file_annotation"]),
    (Kind::Parameters, &["function_value_parameters"]),
    (
        Kind::Block,
        &["function_body", "statements", "class_body", "enum_class_body", "control_structure_body"],
    ),
    (Kind::Lambda, &["lambda_literal", "anonymous_function"]),
    (Kind::Call, &["call_expression"]),
    (Kind::If, &["if_expression"]),
    (Kind::Loop, &["for_statement", "while_statement"]),
    (Kind::Switch, &["when_expression"]),
    (Kind::Case, &["when_entry"]),
    (Kind::Catch, &["catch_block"]),
    (Kind::List, &["collection_literal"]),
    (Kind::Text, &["string_literal", "character_literal"]),
    (Kind::Comment, &["line_comment", "multiline_comment"]),
];

fn declare(node: Node, context: &Context) -> Option<Item> {
    if node.kind() == Kind::Call && context.owner.is_test_code {
        return spec(node).filter(|item| item.body.is_some()).or_else(|| string_spec(node));
    }
    let mut item = Item::declared(node)?;
    let is_test = item.has_annotation(node, &["Test", "ParameterizedTest", "RepeatedTest", "TestFactory"]);
    item.is_public = !item.has_modifier(node, &["private", "internal", "protected", "override"]);
    item.is_hidden = is_test && item.has_modifier(node, &["private"]);
    Some(item.test_if(is_test))
}

/// Kotest's `"adds" { ... }`.
fn string_spec(node: Node) -> Option<Item> {
    let title = node
        .tokens()
        .first()
        .filter(|first| first.is_string() && node.tree.followed_by(first, &["{", "."]))?;
    let is_configured = node.tokens().get(2).is_some_and(|method| method.is("config"));
    let lambda = node.subtree().find(|inner| inner.kind() == Kind::Lambda)?;
    (is_configured || node.tree.followed_by(title, &["{"]))
        .then(|| Item::new(Role::Test, node, title, lambda.body()))
}
