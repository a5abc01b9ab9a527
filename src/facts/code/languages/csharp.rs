//! C#, with xUnit, NUnit and MSTest.

use super::{Context, Item, Kind, Kinds, Language, Node, Reach, Role};

pub static CSHARP: Language = Language {
    extensions: &["cs"],
    grammar: grammar!("csharp", tree_sitter_c_sharp::LANGUAGE),
    kinds: KINDS,
    vocabulary: super::vocabulary::CSHARP,
    declare,
    suppressions: &[
        (Reach::Line, &["SuppressMessage", "ExcludeFromCodeCoverage", "ReSharperdisableonce"]),
        (Reach::File, &["ReSharperdisable"]),
    ],
    is_capitalised_function: |_, _| true,
    has_flat_directives: true,
    assumption_classes: &["Assume", "Skip"],
    ..Language::DEFAULT
};

const KINDS: Kinds = &[
    (Kind::Function, &["method_declaration", "constructor_declaration"]),
    (
        Kind::Type,
        &[
            "class_declaration", "struct_declaration", "record_declaration", "interface_declaration",
            "enum_declaration",
        ],
    ),
    (Kind::Annotation, &["attribute"]),
    (Kind::Parameters, &["parameter_list"]),
    (Kind::Block, &["block", "arrow_expression_clause", "declaration_list"]),
    (Kind::Lambda, &["lambda_expression", "anonymous_method_expression"]),
    (Kind::Call, &["invocation_expression"]),
    (Kind::If, &["if_statement", "conditional_expression", "preproc_if"]),
    (Kind::Loop, &["for_statement", "foreach_statement", "while_statement"]),
    (Kind::Switch, &["switch_statement", "switch_expression"]),
    (Kind::Case, &["switch_section", "switch_expression_arm"]),
    (Kind::Catch, &["catch_clause"]),
    (Kind::List, &["initializer_expression", "collection_expression", "tuple_expression"]),
    (
        Kind::Text,
        &[
            "string_literal",
            "verbatim_string_literal",
            "raw_string_literal",
            "interpolated_string_expression",
            "character_literal",
        ],
    ),
    (Kind::Comment, &["comment"]),
    (Kind::Transparent, &["expression_statement", "global_statement"]),
];

fn declare(node: Node, _: &Context) -> Option<Item> {
    const TESTS: &[&str] = &[
        "Fact", "Theory", "SkippableFact", "SkippableTheory", "Test", "TestCase", "TestCaseSource",
        "TestMethod", "DataTestMethod",
    ];
    let mut item = Item::declared(node).or_else(|| computed_property(node))?;
    let is_test = item.has_annotation(node, TESTS);
    let is_public = item.has_modifier(node, &["public"]);
    item.is_public = is_public && !item.has_modifier(node, &["override"]);
    item.is_hidden = !is_public;
    Some(item.test_if(is_test))
}

/// A property with code behind it. One without is a field.
fn computed_property(node: Node) -> Option<Item> {
    let name = node.field("name").filter(|_| node.name() == "property_declaration")?;
    let body = node.subtree().find(|inner| inner.kind() == Kind::Block)?;
    Some(Item::new(Role::Function, node, name.tokens().first()?, Some(body)))
}
