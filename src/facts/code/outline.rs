//! The outline of a file: its items, who may use them, and which of them are tests.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::endpoints;
use super::item_ref::ItemRef;
use super::languages;
use super::parse::{Parsed, Unread, parse};
use super::tokens::{self, Token, chain};
use super::tree::{Kind, Node, Tree};
use crate::base::words::{self, holds_any};
use crate::model::path_kind;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Role {
    /// The file itself, which is always the first item.
    #[default]
    File,
    Namespace,
    Type,
    Function,
    Suite,
    Test,
    Route,
    Command,
}

#[derive(Clone, Debug, Default)]
pub struct Item {
    pub role: Role,
    pub name: String,
    /// The names of the types and suites that it belongs to.
    pub scope: String,
    /// Usable from outside, as are the types around it.
    pub is_public: bool,
    /// Exists for the tests' sake: a test, a helper, a fake.
    pub is_test_code: bool,
    /// A test that its runner would not find under this name or path.
    pub is_hidden: bool,
    pub parent: usize,
    pub children: Vec<usize>,
    /// Its tokens, annotations included.
    pub span: Range<usize>,
    pub(super) node: usize,
    pub(super) body: Option<usize>,
    pub(super) name_token: usize,
    pub(super) annotations: Vec<usize>,
}

/// What a language's adapter may know about the place of a node.
pub struct Context<'a> {
    pub path: &'a str,
    pub owner: &'a Item,
    /// The names that the file lists, to export, hide or run them, if it has such a list.
    pub exports: &'a HashSet<&'a str>,
}

impl Item {
    /// A declaration whose kind, name and body are where most grammars put them.
    pub(super) fn declared(node: Node) -> Option<Item> {
        let role = match node.kind() {
            Kind::Function => Role::Function,
            Kind::Type => Role::Type,
            Kind::Namespace => Role::Namespace,
            _ => return None,
        };
        let name =
            node.field("name").or_else(|| node.children().find(|child| child.name().ends_with("identifier")));
        Some(Item::new(role, node, name?.tokens().last()?, node.body()))
    }

    pub(super) fn new(role: Role, node: Node, name: &Token, body: Option<Node>) -> Item {
        let leading = std::iter::successors(node.previous(), |node| node.previous());
        let is_outer = |node: &Node| node.kind() == Kind::Annotation && !node.name().starts_with("inner");
        let mut annotations: Vec<_> = leading.take_while(is_outer).collect();
        let start = annotations.last().map_or(node.span().start, |first| first.span().start);
        // These belong to the item, though grammars give them to a node around it.
        let is_keyword = |token: &&Token| {
            token.line == name.line && token.is_any(&["export", "default", "const", "let", "var", "type"])
        };
        let start = start - node.tree.tokens[..start].iter().rev().take_while(is_keyword).count();
        let header = node.subtree().take_while(|inner| inner.span().start < name.index);
        annotations.extend(header.filter(|inner| inner.kind() == Kind::Annotation));
        Item {
            role,
            name: name.text.trim_matches('`').to_owned(),
            span: start..node.span().end,
            node: node.id,
            body: body.map(|body| body.id),
            name_token: name.index,
            annotations: annotations.iter().map(|annotation| annotation.id).collect(),
            ..Item::default()
        }
    }

    /// Whether one of these keywords stands before the name.
    pub(super) fn has_modifier(&self, node: Node, list: &[&str]) -> bool {
        tokens::has(node.tree.tokens.get(node.span().start..self.name_token).unwrap_or_default(), list)
    }

    pub(super) fn has_annotation(&self, node: Node, list: &[&str]) -> bool {
        let mut names = self.annotations.iter().filter_map(|&id| annotation(node.tree.node(id)).pop());
        names.any(|link| words::is_among(link.name.text.trim_end_matches("Attribute"), list))
    }

    pub(super) fn public_if(self, is_public: bool) -> Item {
        Item { is_public, ..self }
    }

    pub(super) fn test_if(self, is_test: bool) -> Item {
        if is_test && self.role == Role::Function { Item { role: Role::Test, ..self } } else { self }
    }

    pub fn full_name(&self) -> String {
        if self.scope.is_empty() { self.name.clone() } else { format!("{}.{}", self.scope, self.name) }
    }

    /// A test with something to run, unlike a title that was left as a note.
    pub fn is_runnable_test(&self) -> bool {
        self.role == Role::Test && (self.body.is_some() || !self.is_hidden)
    }

    pub fn is_container(&self) -> bool {
        matches!(self.role, Role::File | Role::Namespace | Role::Type)
    }

    pub fn is_endpoint(&self) -> bool {
        matches!(self.role, Role::Route | Role::Command)
    }
}

/// An annotation's dotted name and arguments, without its `@` or `#[`.
pub fn annotation(node: Node) -> Vec<tokens::Link> {
    let tokens = node.tokens();
    chain(&tokens[tokens.iter().position(Token::is_word).unwrap_or(0)..]).0
}

pub struct Outline<'a> {
    pub path: &'a str,
    pub tree: Tree<'a>,
    /// An item comes after its parent.
    pub items: Vec<Item>,
    variables: OnceCell<HashMap<String, usize>>,
    pub(super) unique_names: OnceCell<Vec<String>>,
}

impl<'a> Outline<'a> {
    pub fn read(path: &'a str, source: &'a str, first_line: usize) -> Result<Self, Unread> {
        Outline::read_beside(path, source, first_line, &mut None)
    }

    pub(super) fn read_beside(
        path: &'a str,
        source: &'a str,
        first_line: usize,
        other_side: &mut Option<Parsed<'a>>,
    ) -> Result<Self, Unread> {
        let language = languages::of(path).ok_or(Unread::Unsupported)?;
        Ok(Outline::of(path, parse(language, source, first_line, &[], other_side)?))
    }

    pub(super) fn read_without(
        path: &'a str,
        source: &'a str,
        gaps: &[Range<usize>],
    ) -> Result<Self, Unread> {
        let language = languages::of(path).ok_or(Unread::Unsupported)?;
        Ok(Outline::of(path, parse(language, source, 1, gaps, &mut None)?))
    }

    fn of(path: &'a str, tree: Tree<'a>) -> Self {
        let mut items = declarations(path, &tree);
        endpoints::add(path, &tree, &mut items);
        Outline { path, tree, items, variables: OnceCell::new(), unique_names: OnceCell::new() }
    }

    pub fn item(&'a self, id: usize) -> ItemRef<'a> {
        ItemRef { outline: self, id, item: &self.items[id] }
    }

    pub fn item_refs(&'a self) -> impl Iterator<Item = ItemRef<'a>> {
        (0..self.items.len()).map(|id| self.item(id))
    }

    /// The top-level statement `name = ...`.
    pub fn variable(&'a self, name: &str) -> Option<Node<'a>> {
        let assigned = |statement: Node| match statement.tokens() {
            [name, sign, ..] if sign.is("=") => Some((name.text.to_owned(), statement.id)),
            _ => None,
        };
        let variables =
            self.variables.get_or_init(|| self.tree.root().children().filter_map(assigned).collect());
        variables.get(name).map(|&id| self.tree.node(id))
    }

    /// The innermost item around the token with this index.
    pub fn item_at(&'a self, index: usize) -> ItemRef<'a> {
        self.item(owner_at(&self.items, index))
    }
}

pub(super) fn owner_at(items: &[Item], index: usize) -> usize {
    let mut id = 0;
    loop {
        let children = &items[id].children;
        match children.get(children.partition_point(|&child| items[child].span.end <= index)) {
            Some(&child) if items[child].span.start <= index => id = child,
            _ => return id,
        }
    }
}

fn declarations(path: &str, tree: &Tree) -> Vec<Item> {
    let is_test_code = path_kind::is_test_code(path);
    let span = 0..tree.tokens.len();
    let mut items = vec![Item { is_public: true, is_test_code, span, body: Some(0), ..Item::default() }];
    let exports = (tree.language.exports)(tree.root());
    let mut parent = 0;
    for node in tree.root().subtree().skip(1).filter(|node| !node.span().is_empty()) {
        while node.span().start >= items[parent].span.end && parent != 0 {
            parent = items[parent].parent;
        }
        let owner = &items[parent];
        // The calls of a chain such as `it.each(rows)(title, body)` are one item.
        if parent != 0 && node.kind() == Kind::Call && node.span().start == tree.node(owner.node).span().start
        {
            continue;
        }
        let Some(mut item) = (tree.language.declare)(node, &Context { path, owner, exports: &exports })
        else {
            continue;
        };
        let is_test = matches!(item.role, Role::Test | Role::Suite);
        let is_local = matches!(owner.role, Role::Function | Role::Test);
        // What a test defines for itself is part of that test.
        let is_own_item = if is_test {
            node.kind() == Kind::Call && item.body.is_some()
        } else {
            item.role == Role::Function && !owner.is_test_code
        };
        if is_local && !is_own_item {
            continue;
        }
        if item.scope.is_empty() {
            item.scope = owner.full_name();
        }
        item.parent = parent;
        item.is_test_code |= owner.is_test_code || is_test;
        item.is_hidden |= owner.is_hidden || (is_test && path_kind::is_shelved(path));
        item.is_public &= owner.is_public && !is_local && !item.is_test_code && !is_internal(tree, &item);
        let id = items.len();
        items[parent].children.push(id);
        items.push(item);
        parent = id;
    }
    items
}

/// Documented as no part of the interface.
fn is_internal(tree: &Tree, item: &Item) -> bool {
    let line = tree.tokens.get(item.name_token).map(|name| name.line);
    let above = tree.comments_at(item.span.start..item.name_token + 1);
    let beside = tree.comments_at(item.name_token + 1..item.span.end.max(item.name_token + 1)).first();
    above
        .iter()
        .any(|note| holds_any(note.text, &["@internal", "@private"]) || note.text.contains("@api private"))
        || beside.is_some_and(|note| Some(note.line) == line && note.text.contains(":nodoc:"))
}
