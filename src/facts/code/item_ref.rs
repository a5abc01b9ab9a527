//! An item together with its file, and what can be asked of it.

use super::languages::Language;
use super::outline::{Item, Outline, Role, annotation};
use super::tokens::{self, Token, Tokens, says_deprecated};
use super::tree::{Kind, Node, Tree};
use super::unique_names;
use crate::base::words::{self, holds_any};

/// An item together with the file that it is in.
#[derive(Clone, Copy)]
pub struct ItemRef<'a> {
    pub outline: &'a Outline<'a>,
    pub id: usize,
    pub(super) item: &'a Item,
}

impl std::ops::Deref for ItemRef<'_> {
    type Target = Item;

    fn deref(&self) -> &Item {
        self.item
    }
}

impl<'a> ItemRef<'a> {
    pub fn path(self) -> &'a str {
        self.outline.path
    }

    pub fn name(self) -> &'a str {
        &self.item.name
    }

    /// Its full name, made unique among the file's items of its role.
    pub fn unique_name(self) -> &'a str {
        &self.outline.unique_names.get_or_init(|| unique_names::of(self.outline))[self.id]
    }

    pub fn tree(self) -> &'a Tree<'a> {
        &self.outline.tree
    }

    pub fn language(self) -> &'static Language {
        self.outline.tree.language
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

    pub fn owner(self) -> Option<ItemRef<'a>> {
        (self.id != 0).then(|| self.outline.item(self.parent))
    }

    /// This item, then each item around it.
    pub fn upwards(self) -> impl Iterator<Item = ItemRef<'a>> {
        std::iter::successors(Some(self), |item| item.owner())
    }

    pub fn members(self) -> impl Iterator<Item = ItemRef<'a>> {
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
    pub fn is_deprecated(self) -> bool {
        let says_so = |note: &str| announces_deprecation(note, self.role);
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
                    || constructors.flat_map(ItemRef::body_tokens).any(warns)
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

/// Whether a comment or docstring says that its item is deprecated or unused.
fn announces_deprecation(note: &str, role: Role) -> bool {
    let note = note.to_ascii_lowercase();
    let is_unused = ["no longer used", "unused:", "dead code"].iter().any(|phrase| note.contains(phrase));
    // What opens a file may be about anything in it.
    let is_about_item = role != Role::File
        || holds_any(&note, &["module", "file", "package", "@deprecated", "deprecated:"])
        || tokens::plain(&note).starts_with("deprecated");
    (says_deprecated(&note) || is_unused) && is_about_item
}
