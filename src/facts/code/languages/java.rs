//! Java, with JUnit and TestNG.

use super::{Context, Item, Kind, Kinds, Language, Node, Reach, Role};
use crate::facts::code::tokens::has;

const TEST_ANNOTATIONS: &[&str] =
    &["Test", "ParameterizedTest", "RepeatedTest", "TestFactory", "TestTemplate", "Theory", "Property"];

pub static JAVA: Language = Language {
    extensions: &["java"],
    grammar: grammar!("java", tree_sitter_java::LANGUAGE),
    kinds: KINDS,
    vocabulary: super::vocabulary::JAVA,
    declare,
    suppressions: &[
        (Reach::Line, &["@SuppressWarnings", "NOSONAR", "NOPMD"]),
        (Reach::File, &["CHECKSTYLE:OFF"]),
    ],
    ..Language::DEFAULT
};

const KINDS: Kinds = &[
    (Kind::Function, &["method_declaration", "constructor_declaration"]),
    (Kind::Type, &["class_declaration", "interface_declaration", "enum_declaration", "record_declaration"]),
    (Kind::Annotation, &["annotation", "marker_annotation"]),
    (Kind::Parameters, &["formal_parameters"]),
    (Kind::Block, &["block", "constructor_body", "class_body"]),
    (Kind::Lambda, &["lambda_expression"]),
    (Kind::Call, &["method_invocation"]),
    (Kind::If, &["if_statement", "ternary_expression"]),
    (Kind::Loop, &["for_statement", "enhanced_for_statement", "while_statement"]),
    (Kind::Switch, &["switch_expression"]),
    (Kind::Case, &["switch_block_statement_group", "switch_rule"]),
    (Kind::Catch, &["catch_clause"]),
    (Kind::List, &["array_initializer", "element_value_array_initializer"]),
    (Kind::Text, &["string_literal", "character_literal"]),
    (Kind::Comment, &["line_comment", "block_comment"]),
    (Kind::Transparent, &["expression_statement"]),
];

fn declare(node: Node, context: &Context) -> Option<Item> {
    let mut item = Item::declared(node)?;
    let owner = node.tree.node(context.owner.node);
    let is_public = item.has_modifier(node, &["public", "default"]);
    // JUnit 3 goes by name, and TestNG's `@Test` on a class covers its public methods.
    let extends = owner.field("superclass").is_some_and(|base| has(base.tokens(), &["TestCase"]));
    let is_implied = (extends && item.name.starts_with("test"))
        || (context.owner.has_annotation(owner, &["Test"]) && item.annotations.is_empty());
    let is_test = item.has_annotation(node, TEST_ANNOTATIONS) || (is_public && is_implied);
    item.is_public =
        is_public && !context.path.contains("/internal/") && !item.has_annotation(node, &["Override"]);
    let is_inner = item.role == Role::Type && context.owner.role == Role::Type;
    item.is_hidden = (is_test && item.has_modifier(node, &["private", "static"]))
        || item.has_modifier(node, &["abstract"])
        || (is_inner && !item.has_modifier(node, &["static"]) && !item.has_annotation(node, &["Nested"]));
    Some(item.test_if(is_test))
}
