//! Go, with `testing`, its subtests, testify suites and Ginkgo.

use super::{Context, Item, Kind, Kinds, Language, Node, Reach, Role};
use crate::base::paths;
use crate::facts::code::handlers;
use crate::facts::code::specs::spec;
use crate::facts::code::tokens::{chain, has};
use crate::facts::code::{imports, reach};

pub static GO: Language = Language {
    extensions: &["go"],
    grammar: grammar!("go", tree_sitter_go::LANGUAGE),
    kinds: KINDS,
    function_keywords: &["func"],
    vocabulary: super::vocabulary::GO,
    declare,
    is_closed: reach::is_closed_go,
    folders_are_packages: true,
    imports: imports::of_go,
    error_branch: handlers::checked_error,
    suppressions: &[(Reach::Line, &["nolint", "nosec", "lint:ignore"]), (Reach::File, &["lint:file-ignore"])],
    is_capitalised_function: |_, _| true,
    chained_skips: &["Skip"],
    errors_are_values: true,
    rewrites: Some(&super::rewrites::GO),
    ..Language::DEFAULT
};

const KINDS: Kinds = &[
    (Kind::Function, &["function_declaration", "method_declaration"]),
    (Kind::Type, &["type_spec"]),
    (Kind::Parameters, &["parameter_list"]),
    (Kind::Block, &["block"]),
    (Kind::Lambda, &["func_literal"]),
    (Kind::Call, &["call_expression"]),
    (Kind::If, &["if_statement"]),
    (Kind::Loop, &["for_statement"]),
    (Kind::Switch, &["expression_switch_statement"]),
    (Kind::Case, &["expression_case", "type_case", "communication_case", "default_case"]),
    (Kind::List, &["literal_value"]),
    (Kind::Text, &["interpreted_string_literal", "raw_string_literal", "rune_literal"]),
    (Kind::Comment, &["comment"]),
    (Kind::Transparent, &["expression_statement", "statement_list", "literal_element"]),
];

fn declare(node: Node, context: &Context) -> Option<Item> {
    if node.kind() == Kind::Call && context.owner.is_test_code {
        return subtest(node)
            .or_else(|| spec(node).filter(|item| item.body.is_some() && !node.starts_with(&["t"])));
    }
    let mut item = Item::declared(node)?;
    let receiver =
        node.field("receiver").and_then(|list| list.subtree().find(|part| part.name() == "type_identifier"));
    item.scope = receiver.and_then(|name| name.tokens().first()).map_or("", |name| name.text).to_owned();
    item.is_public = item.name.starts_with(char::is_uppercase) && !item.scope.starts_with(char::is_lowercase);
    let rest = item.name.strip_prefix("Test").or_else(|| item.name.strip_prefix("Fuzz"));
    let is_test = rest.is_some_and(|rest| !rest.starts_with(char::is_lowercase) && rest != "Main");
    let takes_t =
        receiver.is_some() || node.field("parameters").is_some_and(|list| has(list.tokens(), &["T", "F"]));
    item.is_hidden = paths::file_name(context.path).starts_with(['_', '.']);
    Some(item.test_if(is_test && takes_t && context.path.ends_with("_test.go")))
}

fn subtest(node: Node) -> Option<Item> {
    node.tokens().get(2).filter(|method| method.is("Run"))?;
    let run = chain(node.tokens()).0.pop().filter(|link| link.title().is_some())?;
    let lambda = node.field("arguments")?.child(Kind::Lambda)?;
    Some(Item::new(Role::Test, node, &run.arguments()[0][0], lambda.body()))
}
