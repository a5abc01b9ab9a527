//! Whether a test reaches beyond itself, or works only on what it has made up.
//!
//! Every name that is not known to be the test's own or the language's counts as the project's.

use std::collections::HashSet;

use super::assertions::Assertion;
use super::item_ref::ItemRef;
use super::languages::Methods;
use super::outline::Role;
use super::tokens::{Class, Token, chain, starts_call};
use super::tree::{Kind, Node, Tree};
use crate::base::words::{self, is_among};

/// What a test uses of the project.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    Nothing,
    /// It names types and fills in records, which runs no code.
    Types,
    Code,
}

/// The words of which frameworks' own assertions are named. Any other may be the project's helper.
const ASSERTING: &[&str] = &[
    "assert", "assertions", "expect", "require", "refute", "check", "xct", "that", "is", "not", "equal",
    "equals", "eq", "ne", "same", "true", "false", "none", "null", "nil", "in", "includes", "greater",
    "less", "instance", "empty", "raises", "called", "once", "with", "error", "errorf", "fatal", "fatalf",
    "fail", "panic", "raise", "throw", "unreachable",
];
/// These only wrap or read a field's value.
const ACCESSORS: &[&str] = &[
    "len", "is_none", "is_some", "is_empty", "unwrap", "as_ref", "as_deref", "Some", "vec", "println",
    "matches",
];
/// How deep copies of code that call one another are followed.
const MAX_DEPTH: usize = 2;

pub fn is_frameworks(assertion: &Assertion) -> bool {
    !assertion.is_delegated && words::of_name(assertion.head.text).iter().all(|it| is_among(it, ASSERTING))
}

/// `is_own` says which functions beside the test count as part of it.
pub fn of(test: ItemRef, assertions: &[Assertion], is_own: &dyn Fn(ItemRef) -> bool) -> Reach {
    let mut checking = HashSet::new();
    for assertion in assertions.iter().filter(|it| is_frameworks(it)) {
        let (tree, head) = (test.tree(), assertion.head);
        let links = chain(&tree.tokens[head.index..test.span.end]).0;
        checking.extend(links.iter().map(|link| link.name.index));
        let runner = tree.receiver(head).filter(|it| it.is_any(&["self", "this", "t", "pytest"]));
        checking.extend(runner.map(|it| it.index));
    }
    Reader { item: test, checking, is_own, depth: 0 }.reach()
}

struct Reader<'a, 'o> {
    item: ItemRef<'a>,
    /// The places of the words that spell assertions.
    checking: HashSet<usize>,
    is_own: &'o dyn Fn(ItemRef) -> bool,
    depth: usize,
}

impl<'a> Reader<'a, '_> {
    fn reach(&self) -> Reach {
        let (item, tree) = (self.item, self.item.tree());
        let vocabulary = &tree.language.vocabulary;
        // A test's parameters are fixtures, which come from outside.
        let mut own: HashSet<_> = item.parameters().into_iter().filter(|_| self.depth > 0).collect();
        own.extend(Some(item.name()).filter(|_| self.depth > 0));
        own.extend(item.body_tokens().iter().filter(|it| is_bound(tree, it)).map(|it| it.text));
        let (mut standard, mut names_type, mut may_run_type) = (HashSet::new(), false, false);
        for token in item.body_tokens().iter().filter(|it| it.index != item.name_token) {
            let is_call = starts_call(&tree.tokens[token.index..]);
            if token.class == Class::Template {
                let is_known = |name| own.contains(name) || is_among(name, vocabulary.standard);
                if !token.text.contains('{') || !interpolated(token.text).all(is_known) {
                    return Reach::Code;
                }
            } else if !is_name(tree, token) || self.checking.contains(&token.index) {
                continue;
            } else if let Some(receiver) = tree.receiver(token) {
                let is_open = vocabulary.methods == Methods::Anything
                    && (is_call || tree.language.calls_without_brackets);
                let is_loader = receiver.is_any(&["vi", "jest"]) && !token.is("fn");
                if is_loader || (is_open && !token.is_any(vocabulary.standard)) {
                    return Reach::Code;
                }
                let is_field = tree.receiver(receiver).is_some() || receiver.is(")");
                let is_harmless = receiver.is("t")
                    || (receiver.is_string() && (token.is("to_string") || is_in_record(tree, token)))
                    || (is_field && token.is_any(ACCESSORS));
                may_run_type |= is_call && !is_harmless;
            } else if is_label(tree, token) || is_bound(tree, token) {
                continue;
            } else if own.contains(token.text) {
                // Operators and formatting may be the type's own code.
                may_run_type |= vocabulary.methods == Methods::Anything
                    && !tree.followed_by(token, &["."])
                    && !is_in_record(tree, token);
            } else if token.is_any(vocabulary.standard) {
                may_run_type |= is_call && !token.is_any(ACCESSORS);
                standard.extend(Some(token.text).filter(|_| is_call));
            } else if is_type(tree, token) && !is_call {
                names_type = true;
            } else if is_in_record(tree, token) && !is_call {
                names_type = true;
                own.insert(token.text);
            } else if is_call && self.is_copy(token) {
                own.insert(token.text);
            } else {
                return Reach::Code;
            }
        }
        let runs_type = names_type && may_run_type && vocabulary.methods != Methods::Values;
        match (runs_type || is_redefined(item, &standard), names_type) {
            (true, _) => Reach::Code,
            (_, true) => Reach::Types,
            _ => Reach::Nothing,
        }
    }

    /// Whether this names a function beside the test that reaches nothing either.
    fn is_copy(&self, name: &Token) -> bool {
        let mut beside = self.item.upwards().skip(1).flat_map(ItemRef::members);
        let function = beside.find(|it| it.role == Role::Function && it.name() == name.text);
        function.filter(|it| self.depth < MAX_DEPTH && it.is_test_code && (self.is_own)(*it)).is_some_and(
            |item| {
                let (checking, depth) = (HashSet::new(), self.depth + 1);
                Reader { item, checking, is_own: self.is_own, depth }.reach() == Reach::Nothing
            },
        )
    }
}

/// Whether the file imports or defines something under one of these standard names.
fn is_redefined(item: ItemRef, names: &HashSet<&str>) -> bool {
    let is_taken = |name: &str| names.contains(name) && !name.ends_with("Mock");
    let imports = item.tree().root().children().filter(|it| it.starts_with(&["import", "from", "use"]));
    !names.is_empty()
        && (imports.flat_map(Node::tokens).any(|it| it.is_word() && is_taken(it.text))
            || item.outline.item(0).members().any(|it| it.role != Role::Suite && is_taken(it.name())))
}

/// A word that is no keyword or literal.
pub fn is_name(tree: &Tree, token: &Token) -> bool {
    let node = tree.node_of(token);
    token.is_word()
        && !token.is_literal()
        && !token.is("_")
        && node.span().len() == 1
        && !["_type", "_statement", "_specifier"].iter().any(|ending| node.name().ends_with(ending))
}

fn is_type(tree: &Tree, token: &Token) -> bool {
    tree.node_of(token).name() == "type_identifier" && !tree.behind(token, 1).is_some_and(|it| it.is("new"))
}

/// The name of a field or an argument that is being given.
fn is_label(tree: &Tree, token: &Token) -> bool {
    let node = tree.node_of(token);
    let is_key = |pair: Node| {
        matches!(pair.name(), "keyword_argument" | "keyed_element") && pair.span().start == token.index
    };
    matches!(node.name(), "property_identifier" | "field_identifier" | "hash_key_symbol")
        || node.parent().is_some_and(is_key)
}

/// Whether the token is a name that is being declared.
fn is_bound(tree: &Tree, token: &Token) -> bool {
    if !token.is_word() || tree.receiver(token).is_some() || tree.followed_by(token, &[".", "::", "["]) {
        return false;
    }
    let binds = |outer: Node| {
        let name = outer.name();
        let mut fields = tree.language.vocabulary.bindings.iter().filter(|(binder, _)| *binder == name);
        fields.any(|(_, field)| field.is_empty() || outer.field(field).is_some_and(|it| it.contains(token)))
    };
    // Ruby's `@cart` may be read by a helper.
    !token.text.starts_with('@')
        && !is_type(tree, token)
        && tree.node_of(token).upwards().skip(1).take(3).any(binds)
}

/// Whether the token stands among the fields of `Type { ... }`.
fn is_in_record(tree: &Tree, token: &Token) -> bool {
    let list = tree.node_of(token).upwards().find(|outer| outer.kind() == Kind::List);
    let opening = list.and_then(|list| list.tokens().iter().take(2).find(|it| it.is("{")));
    opening
        .and_then(|it| tree.behind(it, 1))
        .is_some_and(|name| is_type(tree, name) && !tree.behind(name, 1).is_some_and(|before| before.is("]")))
}

/// The names that start expressions within a string's braces.
fn interpolated(text: &str) -> impl Iterator<Item = &str> {
    let code = text.split('{').skip(1).filter_map(|part| part.split('}').next());
    let paths = code.flat_map(|code| code.split(|c: char| !c.is_alphanumeric() && !"_.".contains(c)));
    paths.filter_map(|path| path.split('.').next()).filter(|it| it.starts_with(|c: char| !c.is_numeric()))
}
