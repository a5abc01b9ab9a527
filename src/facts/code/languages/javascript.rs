//! JavaScript and TypeScript, with Jest, Vitest, Mocha, node:test, Playwright and their kin.

use std::collections::HashSet;

use super::{Context, Grammar, Item, Kind, Kinds, Language, Node, Reach, Role};
use crate::base::words::holds_any;
use crate::facts::code::specs::spec;
use crate::facts::code::tokens::has;
use crate::facts::code::{imports, reach};

/// Parts of the paths in which runners look for tests by default.
const COLLECTED_PATHS: &[&str] = &[
    ".test.", ".spec.", "_test.", "-test.", "_spec.", "-spec.", ".cy.", ".e2e", "__tests__/", "/test.",
    "/test-",
];

pub static JAVASCRIPT: Language =
    dialect(&["js", "jsx", "mjs", "cjs"], grammar!("javascript", tree_sitter_javascript::LANGUAGE));
pub static TYPESCRIPT: Language =
    dialect(&["ts", "mts", "cts"], grammar!("typescript", tree_sitter_typescript::LANGUAGE_TYPESCRIPT));
pub static TSX: Language = dialect(&["tsx"], grammar!("typescript", tree_sitter_typescript::LANGUAGE_TSX));

const fn dialect(extensions: &'static [&'static str], grammar: Option<Grammar>) -> Language {
    Language {
        extensions,
        grammar,
        kinds: KINDS,
        function_keywords: &["function", "it", "test"],
        vocabulary: super::vocabulary::JAVASCRIPT,
        declare,
        semicolons_are_optional: true,
        quotes_are_alike: true,
        refusal_marks_abstract: true,
        suppressions: &[
            (
                Reach::Line,
                &[
                    "@ts-ignore", "@ts-expect-error", "eslint-disable-line", "eslint-disable-next-line",
                    "oxlint-disable-line", "oxlint-disable-next-line", "biome-ignorelint",
                    "istanbulignorenext", "c8ignorenext", "v8ignorenext",
                ],
            ),
            (
                Reach::File,
                &[
                    "@ts-nocheck", "eslint-disable", "oxlint-disable", "biome-ignore-all",
                    "deno-lint-ignore-file", "istanbulignorefile", "v8ignorefile",
                ],
            ),
        ],
        exports,
        is_closed: reach::is_closed_javascript,
        imports: imports::of_javascript,
        command_call_declares: true,
        rewrites: Some(&super::rewrites::JAVASCRIPT),
        ..Language::DEFAULT
    }
}

const KINDS: Kinds = &[
    (Kind::Function, &["function_declaration", "generator_function_declaration", "method_definition"]),
    (Kind::Type, &["class_declaration", "abstract_class_declaration", "class"]),
    (Kind::Annotation, &["decorator"]),
    (Kind::Parameters, &["formal_parameters"]),
    (Kind::Block, &["statement_block", "class_body"]),
    (Kind::Lambda, &["arrow_function", "function_expression", "generator_function"]),
    (Kind::Call, &["call_expression"]),
    (Kind::If, &["if_statement", "ternary_expression"]),
    (Kind::Loop, &["for_statement", "for_in_statement", "while_statement"]),
    (Kind::Switch, &["switch_statement"]),
    (Kind::Case, &["switch_case"]),
    (Kind::Catch, &["catch_clause"]),
    (Kind::List, &["array", "object"]),
    (Kind::Text, &["string", "template_string", "regex", "jsx_text"]),
    (Kind::Comment, &["comment"]),
    (Kind::Transparent, &["expression_statement"]),
];

/// The names in `export { a }`, `export default a` and `module.exports = { a }`.
fn exports(root: Node<'_>) -> HashSet<&str> {
    let is_list = |statement: &Node| {
        statement.starts_with(&["export", "module", "exports"])
            && statement.field("declaration").is_none()
            && statement.field("source").is_none()
    };
    let is_outside_code = |node: Node| node.upwards().all(|outer| outer.kind() != Kind::Block);
    let words = root.children().filter(is_list).flat_map(Node::tokens);
    words
        .filter(|word| word.is_word() && is_outside_code(root.tree.node_of(word)))
        .map(|word| word.text)
        .collect()
}

fn declare(node: Node, context: &Context) -> Option<Item> {
    if let Some(mut test) = spec(node).filter(|_| context.owner.is_test_code || has_runner(node)) {
        test.is_hidden |= !holds_any(context.path, COLLECTED_PATHS);
        return Some(test);
    }
    let item = Item::declared(node).or_else(|| bound_function(node))?;
    let is_reachable = context.owner.role == Role::Type || is_exported(node, &item, context);
    let is_private =
        item.name.starts_with(['_', '#']) || item.has_modifier(node, &["private", "protected", "override"]);
    Some(item.public_if(is_reachable && !is_private))
}

/// Outside test files, `test("name", () => ...)` is a test only if it asserts.
fn has_runner(node: Node) -> bool {
    has(node.tokens(), &["expect", "assert"])
}

/// A function that gets its name from a variable, a property or a default export.
fn bound_function(node: Node) -> Option<Item> {
    let (name, value) = match node.name() {
        "variable_declarator" | "public_field_definition" => (node.field("name")?, node.field("value")?),
        "field_definition" => (node.field("property")?, node.field("value")?),
        "pair" => (node.field("key")?, node.field("value")?),
        "assignment_expression" => (node.field("left")?, node.field("right")?),
        "export_statement" => (node, node.field("value")?),
        _ => return None,
    };
    // A wrapper such as `memo(() => ...)` still defines a function.
    let wrapped =
        || value.field("arguments")?.children().next().filter(|_| node.name() == "variable_declarator");
    let lambda = Some(value).filter(|value| value.kind() == Kind::Lambda).or_else(wrapped)?;
    let name = lambda.field("name").filter(|_| name.starts_with(&["module", "export"])).unwrap_or(name);
    let name = if name.id == node.id { node.tokens().get(1)? } else { name.tokens().last()? };
    (lambda.kind() == Kind::Lambda).then(|| Item::new(Role::Function, node, name, lambda.body()))
}

fn is_exported(node: Node, item: &Item, context: &Context) -> bool {
    let Some(top) = node.upwards().take_while(|outer| outer.id != 0).last() else { return false };
    // Callbacks among a call's arguments are its private business.
    let is_nested = node.upwards().skip(1).any(|outer| matches!(outer.kind(), Kind::Block | Kind::Call));
    let holder =
        top.tokens().iter().find(|word| !word.is_any(&["const", "let", "var", "async", "function", "class"]));
    let is_listed = |name: &str| context.exports.contains(name);
    !is_nested
        && (top.name() == "export_statement"
            || top.starts_with(&["module", "exports"])
            || is_listed(&item.name)
            || holder.is_some_and(|name| is_listed(name.text)))
}
