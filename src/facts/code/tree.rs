//! A syntax tree whose node kinds are the same in every language.
//!
//! Nodes are stored in pre-order, so a subtree is a range and no walk needs recursion.

use std::cell::OnceCell;
use std::ops::Range;

use super::languages::Language;
use super::tokens::{Token, Tokens, has, says_deprecated, unwrapped};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Function,
    Type,
    /// Groups items without being one that a user could miss: a namespace, an `impl` block.
    Namespace,
    Annotation,
    Parameters,
    /// Its children are statements.
    Block,
    Lambda,
    Call,
    If,
    Loop,
    Switch,
    Case,
    Catch,
    /// An array, tuple, map or record literal.
    List,
    Text,
    Comment,
    /// A wrapper that is left out of the tree, so that its children take its place.
    Transparent,
    Other,
}

#[derive(Debug)]
pub(super) struct Entry {
    pub kind: Kind,
    pub symbol: u16,
    pub field: u16,
    pub parent: usize,
    /// The first node after this one's descendants.
    pub end: usize,
    pub tokens: Range<usize>,
}

#[derive(Debug)]
pub struct Comment<'a> {
    pub text: &'a str,
    pub line: usize,
    /// The index of the token that follows it.
    pub before: usize,
}

pub struct Tree<'a> {
    pub tokens: Vec<Token<'a>>,
    pub comments: Vec<Comment<'a>>,
    /// The tokens that the grammar could not place.
    pub errors: Vec<Range<usize>>,
    pub language: &'static Language,
    pub(super) source: &'a str,
    pub(super) grammar: tree_sitter::Language,
    pub(super) entries: Vec<Entry>,
    /// The parent and id of each node that starts a section, in order.
    pub(super) sections: OnceCell<Vec<(usize, usize)>>,
}

impl<'a> Tree<'a> {
    pub fn root(&'a self) -> Node<'a> {
        self.node(0)
    }

    pub fn node(&'a self, id: usize) -> Node<'a> {
        Node { tree: self, id }
    }

    /// The smallest node that holds the token.
    pub fn node_of(&'a self, token: &Token) -> Node<'a> {
        self.node(token.node)
    }

    pub fn line_of(&self, token: &Token) -> &'a str {
        let start = self.source[..token.offset].rfind('\n').map_or(0, |at| at + 1);
        self.source[start..].lines().next().unwrap_or_default().trim()
    }

    /// The blanks that start the token's line.
    pub fn indent_of(&self, token: &Token) -> usize {
        let start = self.source[..token.offset].rfind('\n').map_or(0, |at| at + 1);
        self.source[start..].bytes().take_while(|byte| b" \t".contains(byte)).count()
    }

    /// How far into its line the comment starts.
    pub fn column_of(&self, comment: &Comment) -> usize {
        self.source
            .get(..self.offset_of(comment))
            .map_or(0, |before| before.bytes().rev().take_while(|&it| it != b'\n').count())
    }

    pub(super) fn offset_of(&self, comment: &Comment) -> usize {
        comment.text.as_ptr().addr().wrapping_sub(self.source.as_ptr().addr())
    }

    /// The token that stands `distance` places before this one.
    pub fn behind(&self, token: &Token, distance: usize) -> Option<&Token<'a>> {
        self.tokens.get(token.index.checked_sub(distance)?)
    }

    /// The `a` of `a.token`.
    pub fn receiver(&self, token: &Token) -> Option<&Token<'a>> {
        self.behind(token, 1).filter(|dot| dot.is_dot()).and_then(|dot| self.behind(dot, 1))
    }

    pub fn followed_by(&self, token: &Token, list: &[&str]) -> bool {
        self.tokens.get(token.index + 1).is_some_and(|next| next.is_any(list))
    }

    /// Whether the token announces a deprecation, rather than silencing the warning about one.
    pub fn deprecates(&self, token: &Token) -> bool {
        const SILENCERS: &[&str] = &[
            "SuppressWarnings", "Suppress", "allow", "expect", "filterwarnings", "simplefilter", "suppress",
        ];
        says_deprecated(token.text)
            && !has(&self.tokens[token.index.saturating_sub(6)..token.index], SILENCERS)
    }

    /// The comments that stand just before any of these tokens.
    pub fn comments_at(&self, tokens: Range<usize>) -> &[Comment<'a>] {
        let first = |index| self.comments.partition_point(|comment| comment.before < index);
        &self.comments[first(tokens.start)..first(tokens.end)]
    }
}

#[derive(Clone, Copy)]
pub struct Node<'a> {
    pub tree: &'a Tree<'a>,
    pub id: usize,
}

impl<'a> Node<'a> {
    fn entry(self) -> &'a Entry {
        &self.tree.entries[self.id]
    }

    pub fn kind(self) -> Kind {
        self.entry().kind
    }

    /// The grammar's own name for the node.
    pub fn name(self) -> &'a str {
        self.tree.grammar.node_kind_for_id(self.entry().symbol).unwrap_or_default()
    }

    pub fn span(self) -> Range<usize> {
        self.entry().tokens.clone()
    }

    pub fn tokens(self) -> Tokens<'a> {
        &self.tree.tokens[self.span()]
    }

    pub fn starts_with(self, list: &[&str]) -> bool {
        self.tokens().first().is_some_and(|first| first.is_any(list))
    }

    pub fn contains(self, token: &Token) -> bool {
        self.span().contains(&token.index)
    }

    pub fn parent(self) -> Option<Node<'a>> {
        (self.id != 0).then(|| self.tree.node(self.entry().parent))
    }

    /// This node, then each node around it.
    pub fn upwards(self) -> impl Iterator<Item = Node<'a>> {
        std::iter::successors(Some(self), |node| node.parent())
    }

    pub fn children(self) -> impl Iterator<Item = Node<'a>> {
        let within = move |id: usize| (id < self.entry().end).then(|| self.tree.node(id));
        std::iter::successors(within(self.id + 1), move |child| within(child.entry().end))
    }

    /// This node and all below it, in source order.
    pub fn subtree(self) -> impl Iterator<Item = Node<'a>> {
        (self.id..self.entry().end).map(move |id| self.tree.node(id))
    }

    pub fn previous(self) -> Option<Node<'a>> {
        let parent = self.parent()?.id;
        let before = self.tree.node(self.id - 1).upwards();
        before.take_while(|node| node.id != parent).last()
    }

    /// The nearest earlier sibling that governs what follows it: `private`, `public:` or C#'s `#if`.
    pub fn section(self) -> Option<Node<'a>> {
        let starts_section = |node: &Node| {
            (node.span().len() == 1 && node.starts_with(&["private", "protected", "public"]))
                || matches!(node.name(), "preproc_if" | "preproc_endif") && node.children().nth(1).is_none()
        };
        let sections = self.tree.sections.get_or_init(|| {
            let starts = self.tree.root().subtree().filter(starts_section);
            let mut sections: Vec<_> = starts.map(|node| (node.entry().parent, node.id)).collect();
            sections.sort_unstable();
            sections
        });
        let place = (self.entry().parent, self.id);
        let &(parent, id) = sections[..sections.partition_point(|&start| start < place)].last()?;
        (parent == place.0).then(|| self.tree.node(id))
    }

    pub fn next(self) -> Option<Node<'a>> {
        let next = self.entry().end;
        (next < self.parent()?.entry().end).then(|| self.tree.node(next))
    }

    pub fn field(self, name: &str) -> Option<Node<'a>> {
        let field = self.tree.grammar.field_id_for_name(name)?.get();
        self.children().find(|child| child.entry().field == field)
    }

    pub fn child(self, kind: Kind) -> Option<Node<'a>> {
        self.children().find(|child| child.kind() == kind)
    }

    /// The body of a function, type or lambda: its innermost block, or its one expression.
    pub fn body(self) -> Option<Node<'a>> {
        let mut body = self.field("body").or_else(|| self.child(Kind::Block))?;
        while let Some(inner) = body.children().next().filter(|_| body.kind() == Kind::Block)
            && inner.kind() == Kind::Block
            && inner.next().is_none()
        {
            body = inner;
        }
        Some(body)
    }

    pub fn statements(self) -> Vec<Node<'a>> {
        if self.kind() == Kind::Block { self.children().collect() } else { vec![self] }
    }

    /// The statement that this node is part of. A condition or a lambda's expression counts as one.
    pub fn statement(self) -> Node<'a> {
        let holds_statements = |parent: Node| {
            parent.id == 0 || matches!(parent.kind(), Kind::Block | Kind::Lambda | Kind::If | Kind::Case)
        };
        self.upwards().find(|node| node.parent().is_none_or(holds_statements)).unwrap_or(self)
    }

    /// An `if false` or `#if 0`.
    pub fn is_ruled_out(self) -> bool {
        let is_false = |condition: Tokens| matches!(unwrapped(condition), [only] if only.truth() == Some(false) || only.is("0"));
        self.kind() == Kind::If && !self.name().starts_with("unless") && is_false(self.condition())
    }

    /// What an `If` tests, what a `Switch` looks at, or what a `Case` matches.
    pub fn condition(self) -> Tokens<'a> {
        let named = self.field("condition").or_else(|| self.field("pattern"));
        // Python's `a if condition else b` has no field for it.
        let middle = || self.children().nth(1).filter(|_| self.name() == "conditional_expression");
        named.or_else(middle).or_else(|| self.children().next()).map_or(&[], Node::tokens)
    }
}
