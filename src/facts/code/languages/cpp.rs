//! C and C++, with GoogleTest, Catch2, doctest, Boost.Test and Unity.

use std::collections::HashSet;

use super::{Context, Item, Kind, Kinds, Language, Node, Reach, Role};
use crate::facts::code::tokens::{Token, callees, chain, has};
use crate::facts::code::{ItemRef, Outline};

pub static C: Language = Language {
    extensions: &["c"],
    grammar: grammar!("cpp", tree_sitter_c::LANGUAGE),
    kinds: KINDS,
    declare,
    suppressions: &[(Reach::Line, &["NOLINT", "cppcheck-suppress", "LCOV_EXCL_LINE"])],
    exports: listed_tests,
    sealed_names: static_prototypes,
    is_capitalised_function,
    ..Language::DEFAULT
};

pub static CPP: Language = Language {
    extensions: &["h", "cc", "cpp", "cxx", "hh", "hpp", "hxx"],
    grammar: grammar!("cpp", tree_sitter_cpp::LANGUAGE),
    kinds: KINDS,
    declare,
    suppressions: C.suppressions,
    is_capitalised_function,
    ..Language::DEFAULT
};

const KINDS: Kinds = &[
    (Kind::Function, &["function_definition"]),
    (Kind::Type, &["class_specifier", "struct_specifier"]),
    (Kind::Annotation, &["attribute_declaration", "attribute_specifier"]),
    (Kind::Parameters, &["parameter_list"]),
    (Kind::Block, &["compound_statement", "declaration_list", "field_declaration_list"]),
    (Kind::Lambda, &["lambda_expression"]),
    (Kind::Call, &["call_expression"]),
    (Kind::If, &["if_statement", "conditional_expression", "preproc_if", "preproc_ifdef"]),
    (Kind::Loop, &["for_statement", "for_range_loop", "while_statement"]),
    (Kind::Switch, &["switch_statement"]),
    (Kind::Case, &["case_statement"]),
    (Kind::Catch, &["catch_clause"]),
    (Kind::List, &["initializer_list"]),
    (Kind::Text, &["string_literal", "raw_string_literal", "char_literal", "system_lib_string"]),
    (Kind::Comment, &["comment"]),
    (Kind::Transparent, &["expression_statement"]),
];

const TEST_MACROS: &[&str] = &[
    "TEST", "TEST_F", "TEST_P", "TYPED_TEST", "TYPED_TEST_P", "TEST_CASE", "TEST_CASE_METHOD",
    "TEST_CASE_FIXTURE", "TEMPLATE_TEST_CASE", "SCENARIO", "SECTION", "SUBCASE", "BOOST_AUTO_TEST_CASE",
    "BOOST_FIXTURE_TEST_CASE", "START_TEST", "Test",
];

/// Unity runs the tests that `main` lists.
fn listed_tests(root: Node<'_>) -> HashSet<&str> {
    root.tokens()
        .windows(3)
        .filter(|call| call[0].is_any(&["RUN_TEST", "cmocka_unit_test"]))
        .map(|call| call[2].text)
        .collect()
}

fn declare(node: Node, context: &Context) -> Option<Item> {
    if matches!(node.kind(), Kind::Function | Kind::Call) && node.starts_with(TEST_MACROS) {
        return test_macro(node);
    }
    let mut item = match node.kind() {
        Kind::Type => Item::declared(node).filter(|item| item.body.is_some())?,
        _ => function(node)?,
    };
    let hides = |outer: Node| {
        let is_private_name =
            outer.field("name").is_none_or(|name| name.starts_with(&["detail", "internal", "impl"]));
        outer.name() == "namespace_definition" && is_private_name
    };
    let is_visible = match context.owner.role {
        Role::Type => is_public_member(node, context.owner),
        // Whether a method defined outside its class is public is said where it is declared.
        _ if item.role == Role::Function => item.scope.is_empty() && !item.has_modifier(node, &["static"]),
        _ => context.path.contains(".h"),
    };
    item.is_public = is_visible && !item.name.starts_with('_') && !node.upwards().any(hides);
    let is_test = context.owner.is_test_code && item.name.starts_with("test_") && item.body.is_some();
    item.is_hidden = is_test && !context.exports.is_empty() && !context.exports.contains(&*item.name);
    Some(item.test_if(is_test))
}

/// A definition, or a method's declaration in its class.
fn function(node: Node) -> Option<Item> {
    if node.kind() != Kind::Function && node.name() != "field_declaration" {
        return None;
    }
    let declarator =
        node.field("declarator")?.subtree().find(|inner| inner.name() == "function_declarator")?;
    let path = chain(declarator.field("declarator")?.tokens()).0;
    let mut item = Item::new(Role::Function, node, path.last()?.name, node.body());
    item.scope = path.iter().rev().nth(1).map_or("", |class| class.name.text).to_owned();
    // An upper-case name is a macro that the grammar took for a function.
    item.name.contains(char::is_lowercase).then_some(item)
}

fn is_public_member(node: Node, class: &Item) -> bool {
    match node.statement().section() {
        Some(section) => section.starts_with(&["public"]),
        None => node.tree.node(class.node).starts_with(&["struct"]),
    }
}

/// With a string for a title, the grammar sees a call and then a block.
fn test_macro(node: Node) -> Option<Item> {
    let body = node.body().or_else(|| node.next().filter(|next| next.kind() == Kind::Block))?;
    let call = chain(node.tokens().get(..body.span().start - node.span().start)?).0.pop()?;
    let words = || call.arguments().iter().map(|argument| &argument[0]);
    let name = words().find(|word| word.is_string()).or_else(|| words().take(2).next_back())?;
    let mut item = Item::new(Role::Test, node, name, Some(body));
    item.span.end = body.span().end;
    if let Some(suite) = words().next().filter(|suite| suite.index != name.index) {
        item.scope = suite.text.trim_start_matches("DISABLED_").to_owned();
    }
    item.name = item.name.trim_start_matches("DISABLED_").to_owned();
    Some(item)
}

/// A definition is private if its prototype is.
fn static_prototypes<'a>(file: &'a Outline<'a>) -> Vec<&'a str> {
    let prototypes =
        file.tree.root().children().filter(|it| it.starts_with(&["static"]) && it.body().is_none());
    prototypes.filter_map(|it| callees(it.tokens()).next()).map(|name| name.text).collect()
}

/// Only the header tells a type from a function.
fn is_capitalised_function(caller: ItemRef, name: &Token) -> bool {
    !has(caller.header(), &[name.text])
}
