//! The outline of a file: its items, who may use them, and which of them are tests.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::endpoints;
use super::languages::{self, Language};
use super::parse::{Parsed, Unread, parse};
use super::tokens::{self, Token, Tokens, chain, says_deprecated};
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
        let tree = parse(language, source, first_line, other_side)?;
        let mut items = declarations(language, path, &tree);
        endpoints::add(path, &tree, &mut items);
        Ok(Outline { path, tree, items, variables: OnceCell::new() })
    }

    pub fn item(&'a self, id: usize) -> View<'a> {
        View { outline: self, id, item: &self.items[id] }
    }

    pub fn views(&'a self) -> impl Iterator<Item = View<'a>> {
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
    pub fn item_at(&'a self, index: usize) -> View<'a> {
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

fn declarations(language: &Language, path: &str, tree: &Tree) -> Vec<Item> {
    let is_test_code = path_kind::is_test_code(path);
    let span = 0..tree.tokens.len();
    let mut items = vec![Item { is_public: true, is_test_code, span, body: Some(0), ..Item::default() }];
    let exports = (language.exports)(tree.root());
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
        let Some(mut item) = (language.declare)(node, &Context { path, owner, exports: &exports }) else {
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

/// Whether a comment or docstring says that its item is deprecated or unused.
fn retires(note: &str, role: Role) -> bool {
    let note = note.to_ascii_lowercase();
    let is_unused = ["no longer used", "unused:", "dead code"].iter().any(|phrase| note.contains(phrase));
    // What opens a file may be about anything in it.
    let is_about_item = role != Role::File
        || holds_any(&note, &["module", "file", "package", "@deprecated", "deprecated:"])
        || tokens::plain(&note).starts_with("deprecated");
    (says_deprecated(&note) || is_unused) && is_about_item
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

/// An item together with the file that it is in.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub outline: &'a Outline<'a>,
    pub id: usize,
    item: &'a Item,
}

impl std::ops::Deref for View<'_> {
    type Target = Item;

    fn deref(&self) -> &Item {
        self.item
    }
}

impl<'a> View<'a> {
    pub fn path(self) -> &'a str {
        self.outline.path
    }

    pub fn name(self) -> &'a str {
        &self.item.name
    }

    pub fn tree(self) -> &'a Tree<'a> {
        &self.outline.tree
    }

    pub fn node(self) -> Node<'a> {
        self.tree().node(self.item.node)
    }

    pub fn body(self) -> Option<Node<'a>> {
        self.item.body.map(|id| self.tree().node(id))
    }

    /// The token to point at. Only an empty file has none.
    pub fn anchor(self) -> Option<&'a Token<'a>> {
        self.tree().tokens.get(self.name_token)
    }

    pub fn annotations(self) -> impl Iterator<Item = Node<'a>> {
        self.item.annotations.iter().map(move |&id| self.tree().node(id))
    }

    pub fn tokens(self) -> Tokens<'a> {
        &self.tree().tokens[self.span.clone()]
    }

    pub fn body_tokens(self) -> Tokens<'a> {
        self.body().map_or(&[], Node::tokens)
    }

    /// Everything before the body.
    pub fn header(self) -> Tokens<'a> {
        let end = self.body().map_or(self.span.end, |body| body.span().start);
        self.tree().tokens.get(self.span.start..end).unwrap_or_default()
    }

    /// Its tokens without those of the items inside it.
    pub fn own_tokens(self) -> impl Iterator<Item = &'a Token<'a>> + Clone {
        let inner = self.item.children.iter().map(move |&child| &self.outline.items[child].span);
        let starts = [self.span.start].into_iter().chain(inner.clone().map(|span| span.end));
        let ends = inner.map(|span| span.start).chain([self.span.end]);
        starts.zip(ends).flat_map(move |(start, end)| self.tree().tokens.get(start..end).unwrap_or_default())
    }

    pub fn owner(self) -> Option<View<'a>> {
        (self.id != 0).then(|| self.outline.item(self.parent))
    }

    /// This item, then each item around it.
    pub fn upwards(self) -> impl Iterator<Item = View<'a>> {
        std::iter::successors(Some(self), |view| view.owner())
    }

    pub fn members(self) -> impl Iterator<Item = View<'a>> {
        self.item.children.iter().map(move |&child| self.outline.item(child))
    }

    /// The words of its parameter list, which hold the parameters' names.
    pub fn parameters(self) -> Vec<&'a str> {
        let end = self.body().map_or(self.span.end, |body| body.span().start);
        let header = self.node().subtree().take_while(|node| node.span().start < end);
        let lists =
            header.filter(|node| node.kind() == Kind::Parameters && node.span().start > self.name_token);
        let words = lists
            .flat_map(Node::tokens)
            .filter(|token| token.is_word() && !token.is_any(&["self", "cls", "mut", "void"]));
        words.map(|token| token.text).collect()
    }

    /// Whether the grammar failed somewhere inside it.
    pub fn is_damaged(self) -> bool {
        self.tree().errors.iter().any(|error| error.start < self.span.end && self.span.start <= error.end)
    }

    /// Marked, documented or warning as deprecated, or as unused.
    pub fn is_retired(self) -> bool {
        let says_so = |note: &str| retires(note, self.role);
        let tree = self.tree();
        let opening =
            self.body().and_then(|body| body.children().next()).filter(|first| first.kind() == Kind::Text);
        let is_documented =
            tree.comments_at(self.span.start..self.name_token + 1).iter().any(|c| says_so(c.text))
                || opening
                    .is_some_and(|docstring| docstring.tokens().iter().any(|token| says_so(token.text)));
        let is_marked = |token: &Token| {
            let is_allowed = || tree.behind(token, 2).is_some_and(|lint| lint.is("allow"));
            tree.deprecates(token) || token.is("dead_code") || (token.is("unused") && is_allowed())
        };
        let warns = |token: &Token| {
            tree.deprecates(token) && !tree.node_of(token).statement().starts_with(&["import", "from", "use"])
        };
        match self.role {
            // A comment at the top of a file may belong to its first item.
            Role::File => {
                let leads_item = self.members().next().is_some_and(|first| first.span.start == 0);
                (is_documented && !leads_item)
                    || self.own_tokens().any(|token| token.is("DeprecationWarning") && tree.deprecates(token))
            }
            Role::Function | Role::Route | Role::Command => {
                is_documented || self.header().iter().any(is_marked) || self.tokens().iter().any(warns)
            }
            _ => {
                let constructors = self.members().filter(|member| member.is_constructor());
                is_documented
                    || self.header().iter().any(is_marked)
                    || constructors.flat_map(View::body_tokens).any(warns)
            }
        }
    }

    pub fn is_constructor(self) -> bool {
        words::is_among(self.name(), &["__init__", "constructor", "initialize", "__construct", "init"])
            || self.scope.rsplit('.').next() == Some(self.name())
    }

    /// Under `#if 0`, `if False:` or `#[cfg(any())]`.
    pub fn is_compiled_out(self) -> bool {
        let is_never = |condition: &[Token]| {
            matches!(condition, [no] if no.is_any(&["false", "FALSE"]))
                || matches!(condition, [any, _, _] if any.is("any"))
        };
        let in_dead_branch = |outer: Node| {
            outer.is_ruled_out() && outer.field("alternative").is_none_or(|other| other.id > self.item.node)
        };
        let mut attributes = self.annotations().flat_map(annotation);
        attributes.any(|link| link.name.is("cfg") && link.arguments().iter().any(|it| is_never(it)))
            || self.node().upwards().any(in_dead_branch)
    }

    /// Declared for others to implement.
    pub fn is_abstract(self) -> bool {
        let in_protocol = self.owner().is_some_and(|owner| tokens::has(owner.header(), &["Protocol"]));
        self.item.body.is_none()
            || in_protocol
            || tokens::has(
                self.header(),
                &["abstractmethod", "abstract", "overload", "singledispatch", "singledispatchmethod"],
            )
    }
}
