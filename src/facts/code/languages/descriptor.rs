//! All that differs between languages. An adapter overrides what is not as in [`Language::DEFAULT`].

use std::collections::HashSet;
use std::ops::Range;

use super::rewrites::Rewrites;
use super::vocabulary::{self, Vocabulary};
use crate::facts::code::handlers::Handler;
use crate::facts::code::imports::Import;
use crate::facts::code::item_ref::ItemRef;
use crate::facts::code::outline::{Context, Item, Outline};
use crate::facts::code::suppressions::Directives;
use crate::facts::code::tokens::{Token, has};
use crate::facts::code::tree::{Kind, Node};
use crate::model::Tree;

/// For each neutral kind, the grammar's names for its nodes.
pub type Kinds = &'static [(Kind, &'static [&'static str])];
pub type Grammar = fn() -> tree_sitter::Language;

pub struct Language {
    // Reading a file.
    pub extensions: &'static [&'static str],
    /// Absent when its Cargo feature is off.
    pub grammar: Option<Grammar>,
    pub kinds: Kinds,
    /// The bytes to blank out, so that tests which a macro wraps are parsed as code.
    pub test_wrappers: fn(tree_sitter::Node, &str) -> Vec<Range<usize>>,
    /// The item that a node declares, if any.
    pub declare: fn(Node, &Context) -> Option<Item>,
    /// The names that a file lists, to export, hide or run them.
    pub exports: for<'a> fn(Node<'a>) -> HashSet<&'a str>,
    /// The words that begin a function or a test. Without any, an edited file is always parsed whole.
    pub function_keywords: &'static [&'static str],
    /// A formatter may add or drop the semicolon that ends a statement.
    pub semicolons_are_optional: bool,
    /// Single and double quotes make the same string.
    pub quotes_are_alike: bool,

    // Who may use an item.
    /// The names that a file declares as private in one place and fills in in another.
    pub sealed_names: for<'a> fn(&'a Outline<'a>) -> Vec<&'a str>,
    /// Whether the file at this path offers only what its package passes on.
    pub is_private_module: fn(&str, &dyn Tree) -> bool,
    /// The name of the file in which a package passes names on.
    pub package_file: Option<&'static str>,
    /// How the paths may end of a file that is compiled only while a module of this name is declared.
    pub module_files: fn(&str) -> Vec<String>,
    /// Whether only the project itself can use what this file offers, and only by naming it.
    pub is_closed: fn(&Outline, &dyn Tree) -> bool,
    /// Any folder can be imported, and its files have no names of their own.
    pub folders_are_packages: bool,
    /// The text by which a file asks whether it is run as a program.
    pub script_guard: Option<&'static str>,
    pub imports: for<'a> fn(&'a Outline<'a>, &dyn Tree) -> Vec<Import<'a>>,

    // Functions.
    /// A name alone may be a call, as in `skip` or `super`.
    pub calls_without_brackets: bool,
    /// A string that is a whole body documents it, and is not its value.
    pub has_docstrings: bool,
    /// Whether a call of this capitalised name, in this function, does work rather than build a value.
    pub is_capitalised_function: fn(ItemRef, &Token) -> bool,
    /// A body's last expression is its result, without `return`.
    pub last_value_is_result: bool,
    /// A method that only raises "not implemented" is the usual way to leave it to subclasses.
    pub refusal_marks_abstract: bool,
    /// The branch that a node is for any error that was returned rather than thrown.
    pub error_branch: fn(Node) -> Option<Handler>,
    /// The comments and annotations that silence its tools.
    pub suppressions: Directives,
    /// The keyword through which a method calls the one that it overrides.
    pub base_keyword: &'static str,
    /// Two plain definitions of one name are branches of a version check, and not overloads.
    pub twin_definitions_are_alternatives: bool,
    /// The parser puts `#if` beside what it covers, not around it.
    pub has_flat_directives: bool,

    // Routes and commands.
    /// Parts of a path that say that a file lists routes, besides the usual ones.
    pub route_files: &'static [&'static str],
    /// `command("a")` declares a command. Elsewhere it runs one.
    pub command_call_declares: bool,

    // Tests.
    /// Tests commonly stand in the files that they test.
    pub has_inline_tests: bool,
    /// A test silently replaces an earlier one of its name.
    pub later_test_shadows: bool,
    /// What tells a test's own names and the language's from the project's.
    pub vocabulary: Vocabulary,
    /// What switches a test off when its title starts with it.
    pub disabling_title_prefixes: &'static [&'static str],
    /// Classes whose every method skips the test under some condition.
    pub assumption_classes: &'static [&'static str],
    /// How the methods start that skip a test even when called on the result of a call.
    pub chained_skips: &'static [&'static str],
    /// A failed assertion throws, so a handler can swallow it.
    pub assertions_throw: bool,
    /// `expect(condition)` is a whole assertion, with no matcher to follow.
    pub expect_takes_condition: bool,
    /// An error fails a test only if the test looks at it.
    pub errors_are_values: bool,
    /// What `prove` needs to gut a function.
    pub rewrites: Option<&'static Rewrites>,
}

impl Language {
    pub(super) const DEFAULT: Language = Language {
        extensions: &[],
        grammar: None,
        kinds: &[],
        test_wrappers: |_, _| Vec::new(),
        declare: |node, _| Item::declared(node),
        exports: |_| HashSet::new(),
        function_keywords: &[],
        semicolons_are_optional: false,
        quotes_are_alike: false,
        sealed_names: |_| Vec::new(),
        is_private_module: |_, _| false,
        package_file: None,
        module_files: |_| Vec::new(),
        is_closed: |_, _| false,
        folders_are_packages: false,
        script_guard: None,
        imports: |_, _| Vec::new(),
        calls_without_brackets: false,
        has_docstrings: false,
        is_capitalised_function: |function, _| has(function.header(), &["Composable"]),
        last_value_is_result: false,
        refusal_marks_abstract: false,
        error_branch: |_| None,
        suppressions: &[],
        base_keyword: "super",
        twin_definitions_are_alternatives: false,
        has_flat_directives: false,
        route_files: &[],
        command_call_declares: false,
        has_inline_tests: false,
        later_test_shadows: false,
        vocabulary: vocabulary::UNKNOWN,
        disabling_title_prefixes: &[],
        assumption_classes: &[],
        chained_skips: &[],
        assertions_throw: true,
        expect_takes_condition: false,
        errors_are_values: false,
        rewrites: None,
    };
}
