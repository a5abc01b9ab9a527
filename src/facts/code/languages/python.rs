//! Python, with pytest and unittest.

use std::collections::HashSet;

use super::{Context, Item, Kind, Kinds, Language, Node, Reach, Role};
use crate::base::paths;
use crate::base::words::is_among;
use crate::facts::code::imports;
use crate::model::Tree;

pub static PYTHON: Language = Language {
    extensions: &["py"],
    grammar: grammar!("python", tree_sitter_python::LANGUAGE),
    kinds: KINDS,
    function_keywords: &["def"],
    vocabulary: super::vocabulary::PYTHON,
    declare,
    semicolons_are_optional: true,
    quotes_are_alike: true,
    refusal_marks_abstract: true,
    suppressions: &[
        (
            Reach::Line,
            &[
                "type:ignore", "noqa", "nosec", "pyright:ignore", "pylint:disable", "pragma:nocover",
                "ty:ignore",
            ],
        ),
        (
            Reach::File,
            &[
                "mypy:ignore-errors", "mypy:disable-error-code", "ruff:noqa", "flake8:noqa",
                "pylint:skip-file", "pyre-ignore-all-errors",
            ],
        ),
    ],
    exports,
    is_private_module,
    package_file: Some(PACKAGE_FILE),
    script_guard: Some("__main__"),
    imports: imports::of_python,
    has_docstrings: true,
    twin_definitions_are_alternatives: true,
    route_files: &["urls.py"],
    later_test_shadows: true,
    rewrites: Some(&super::rewrites::PYTHON),
    ..Language::DEFAULT
};

const KINDS: Kinds = &[
    (Kind::Function, &["function_definition"]),
    (Kind::Type, &["class_definition"]),
    (Kind::Annotation, &["decorator"]),
    (Kind::Parameters, &["parameters"]),
    (Kind::Block, &["block"]),
    (Kind::Lambda, &["lambda"]),
    (Kind::Call, &["call"]),
    (Kind::If, &["if_statement", "elif_clause", "conditional_expression"]),
    (Kind::Loop, &["for_statement", "while_statement"]),
    (Kind::Switch, &["match_statement"]),
    (Kind::Case, &["case_clause"]),
    (Kind::Catch, &["except_clause"]),
    (Kind::List, &["list", "tuple", "dictionary", "set"]),
    (Kind::Text, &["string"]),
    (Kind::Comment, &["comment", "line_continuation"]),
    (Kind::Transparent, &["decorated_definition", "expression_statement"]),
];

const PACKAGE_FILE: &str = "__init__.py";

/// Special methods that callers use, and that no decorator writes.
const PROTOCOLS: &[&str] =
    &["__call__", "__iter__", "__len__", "__getitem__", "__setitem__", "__contains__", "__enter__"];

fn exports(root: Node<'_>) -> HashSet<&str> {
    let lists = root.children().filter(|statement| statement.starts_with(&["__all__"]));
    lists.flat_map(Node::tokens).filter(|token| token.is_string()).map(|token| token.text).collect()
}

fn declare(node: Node, context: &Context) -> Option<Item> {
    let mut item = Item::declared(node)?;
    let is_listed = context.owner.role != Role::File
        || context.exports.is_empty()
        || context.exports.contains(&*item.name);
    item.is_public = is_listed
        && (!item.name.starts_with('_') || is_among(&item.name, PROTOCOLS))
        && !item.has_annotation(node, &["override"]);
    if item.role == Role::Type {
        let bases = node.field("superclasses").map_or(&[][..], Node::tokens);
        item.is_test_code = bases.iter().any(|base| base.text.ends_with("TestCase"));
        // Any base class may lead to `TestCase`.
        item.is_hidden =
            !item.name.starts_with("Test") && bases.iter().all(|base| !base.is_word() || base.is("object"));
    }
    let is_test = context.owner.is_test_code
        && item.name.starts_with("test")
        && !item.has_annotation(node, &["fixture"]);
    let file = paths::file_name(context.path);
    item.is_hidden |= !file.starts_with("test") && !file.ends_with("_test.py");
    Some(item.test_if(is_test))
}

/// `_utils.py`, unless its package imports all that it lists.
fn is_private_module(path: &str, project: &dyn Tree) -> bool {
    let name = paths::file_name(path);
    let Some(module) = name.strip_suffix(".py").filter(|_| name.starts_with('_') && !name.starts_with("__"))
    else {
        return false;
    };
    let package = project.text(&format!("{}{PACKAGE_FILE}", &path[..path.len() - name.len()]));
    !package.is_some_and(|package| package.contains(&format!("{module} import *")))
}
