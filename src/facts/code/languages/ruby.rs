//! Ruby, with RSpec and Minitest.

use std::collections::HashSet;

use super::{Context, Item, Kind, Kinds, Language, Node, Reach, Role};
use crate::base::words::holds_any;
use crate::facts::code::specs::spec;

pub static RUBY: Language = Language {
    extensions: &["rb", "rake"],
    grammar: grammar!("ruby", tree_sitter_ruby::LANGUAGE),
    kinds: KINDS,
    function_keywords: &["def", "it"],
    vocabulary: super::vocabulary::RUBY,
    declare,
    refusal_marks_abstract: true,
    last_value_is_result: true,
    suppressions: &[
        (Reach::Line, &["rubocop:disable", "rubocop:todo", ":nocov:"]),
        (Reach::File, &["typed:ignore"]),
    ],
    exports: hidden_names,
    calls_without_brackets: true,
    later_test_shadows: true,
    ..Language::DEFAULT
};

const KINDS: Kinds = &[
    (Kind::Function, &["method", "singleton_method"]),
    (Kind::Type, &["class"]),
    (Kind::Namespace, &["module"]),
    (Kind::Parameters, &["method_parameters"]),
    (Kind::Block, &["body_statement", "block_body", "then", "else", "begin", "do"]),
    (Kind::Lambda, &["block", "do_block"]),
    (Kind::Call, &["call"]),
    (Kind::If, &["if", "unless", "elsif", "if_modifier", "unless_modifier", "conditional"]),
    (Kind::Loop, &["for", "while", "until"]),
    (Kind::Switch, &["case"]),
    (Kind::Case, &["when"]),
    (Kind::Catch, &["rescue"]),
    (Kind::List, &["array", "hash"]),
    (
        Kind::Text,
        &[
            "string", "bare_string", "bare_symbol", "simple_symbol", "delimited_symbol", "regex",
            "heredoc_body",
        ],
    ),
    (Kind::Comment, &["comment"]),
];

const HIDING: &[&str] = &["private", "protected", "private_class_method", "private_constant"];

/// The symbols of `private :a, :b`.
fn hidden_names(root: Node<'_>) -> HashSet<&str> {
    let lists = root.subtree().filter(|node| node.name() == "argument_list");
    let hiding = lists.filter(|list| list.previous().is_some_and(|callee| callee.starts_with(HIDING)));
    let symbols = hiding.flat_map(Node::children).filter(|argument| argument.kind() == Kind::Text);
    symbols.flat_map(Node::tokens).map(|symbol| symbol.text).collect()
}

fn declare(node: Node, context: &Context) -> Option<Item> {
    let in_tests = context.owner.is_test_code;
    let is_statement = || node.statement().id == node.id;
    let mut item = Item::declared(node).or_else(|| spec(node).filter(|_| in_tests && is_statement()))?;
    if item.role == Role::Function {
        // An empty method has no body node. Its name stands in, as a block without statements would.
        item.body = item.body.or(Some(node.id));
    }
    item.is_public = !item.name.starts_with('_')
        && !context.exports.contains(&*item.name)
        && (item.role != Role::Function || !is_private(node));
    item.is_hidden |= !holds_any(context.path, &["_spec.rb", "_test.rb", "/test_", "/spec_"]);
    let is_test = in_tests && item.name.starts_with("test_");
    item.is_hidden |= is_test && !item.is_public;
    Some(item.test_if(is_test))
}

fn is_private(method: Node) -> bool {
    method.statement().starts_with(HIDING)
        || (method.name() == "method" && method.section().is_some_and(|section| section.starts_with(HIDING)))
}
