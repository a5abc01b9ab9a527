//! PHP, with PHPUnit and Pest.

use super::{Context, Item, Kind, Kinds, Language, Node, Reach};
use crate::facts::code::specs::spec;

pub static PHP: Language = Language {
    extensions: &["php"],
    grammar: grammar!("php", tree_sitter_php::LANGUAGE_PHP),
    kinds: KINDS,
    function_keywords: &["function"],
    vocabulary: super::vocabulary::PHP,
    declare,
    refusal_marks_abstract: true,
    suppressions: &[
        (Reach::Line, &["@phpstan-ignore", "@psalm-suppress", "phpcs:ignore:", "@codeCoverageIgnore"]),
        (Reach::File, &["phpcs:ignoreFile", "phpcs:disable"]),
    ],
    base_keyword: "parent",
    twin_definitions_are_alternatives: true,
    ..Language::DEFAULT
};

const KINDS: Kinds = &[
    (Kind::Function, &["function_definition", "method_declaration"]),
    (Kind::Type, &["class_declaration", "trait_declaration", "interface_declaration", "enum_declaration"]),
    (Kind::Annotation, &["attribute"]),
    (Kind::Parameters, &["formal_parameters"]),
    (Kind::Block, &["compound_statement", "declaration_list"]),
    (Kind::Lambda, &["anonymous_function", "arrow_function"]),
    (Kind::Call, &["function_call_expression", "member_call_expression", "scoped_call_expression"]),
    (Kind::If, &["if_statement", "else_if_clause", "conditional_expression"]),
    (Kind::Loop, &["for_statement", "foreach_statement", "while_statement"]),
    (Kind::Switch, &["switch_statement", "match_expression"]),
    (Kind::Case, &["case_statement", "match_conditional_expression"]),
    (Kind::Catch, &["catch_clause"]),
    (Kind::List, &["array_creation_expression"]),
    (Kind::Text, &["string", "encapsed_string", "heredoc", "nowdoc", "text"]),
    (Kind::Comment, &["comment"]),
    (Kind::Transparent, &["expression_statement", "array_element_initializer"]),
];

fn declare(node: Node, context: &Context) -> Option<Item> {
    let in_tests = context.owner.is_test_code;
    let mut item = Item::declared(node).or_else(|| spec(node).filter(|_| in_tests))?;
    let notes = node.tree.comments_at(item.span.start..item.name_token + 1);
    let is_tagged = notes.iter().any(|note| note.text.split_whitespace().any(|word| word == "@test"));
    let is_test =
        in_tests && (item.name.starts_with("test") || is_tagged || item.has_annotation(node, &["Test"]));
    let is_private = node.kind() == Kind::Function && item.has_modifier(node, &["private", "protected"]);
    item.is_public = !is_private && (!item.name.starts_with('_') || item.name == "__invoke");
    item.is_hidden |= is_private || !context.path.ends_with("Test.php");
    Some(item.test_if(is_test))
}
