//! How alike two pieces of code are: the names and literals that they share.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use crate::base::words;
use crate::base::words::{is_among, starts_with_any};
use crate::facts::code::tokens::{Class, Token};
use crate::facts::code::{ItemRef, Role, assertion_words};

/// Words that any code may hold, and that say nothing about which code it is.
const COMMON: &[&str] = &[
    "self", "this", "return", "if", "else", "elif", "for", "in", "of", "let", "const", "var", "val", "def",
    "fn", "func", "function", "fun", "end", "do", "new", "public", "private", "static", "void", "async",
    "await", "mut", "pub", "t", "err", "nil", "null", "None", "not", "is", "and", "or", "to", "it", "test",
    "try", "string", "int", "Errorf", "Fatalf", "Fatal", "testing", "T", "eq", "toBe", "toEqual", "equal",
    "Equal", "import", "from", "export", "require",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Term {
    hash: u64,
    pub is_literal: bool,
}

impl Term {
    /// A name, in whichever naming style.
    pub fn name(text: &str) -> Self {
        let mut hasher = DefaultHasher::new();
        // RSpec's `be_draft` calls `draft?`.
        text.trim_start_matches("be_")
            .bytes()
            .filter(|byte| !b"_@?".contains(byte))
            .for_each(|byte| hasher.write_u8(byte.to_ascii_lowercase()));
        Term { hash: hasher.finish(), is_literal: false }
    }

    pub fn literal(text: &str) -> Self {
        let mut hasher = DefaultHasher::new();
        text.hash(&mut hasher);
        Term { hash: hasher.finish(), is_literal: true }
    }

    pub fn of(token: &Token) -> Option<Self> {
        if token.is_word() {
            let is_common = is_among(token.text, COMMON)
                || starts_with_any(token.text, &["assert", "Assert", "expect", "EXPECT", "XCTAssert"]);
            return (!is_common).then(|| Term::name(token.text));
        }
        if token.class == Class::Symbol {
            return token
                .is_any(&["+", "-", "*", "/", "%", "<=", ">=", "**", "//", "<<", "^"])
                .then(|| Term::name(token.text));
        }
        let number = || token.number().map(|number| Term::literal(&number.to_string()));
        Some(number().unwrap_or_else(|| Term::literal(token.text)))
    }
}

/// Terms in order, each as often as it occurs.
#[derive(Clone, Debug, Default)]
pub struct Bag(Vec<Term>);

impl FromIterator<Term> for Bag {
    fn from_iter<Terms: IntoIterator<Item = Term>>(terms: Terms) -> Self {
        let mut terms: Vec<_> = terms.into_iter().collect();
        terms.sort_unstable();
        Bag(terms)
    }
}

impl Bag {
    pub fn of<'a>(tokens: impl IntoIterator<Item = &'a Token<'a>>) -> Self {
        tokens.into_iter().filter_map(Term::of).collect()
    }

    /// What the item does, leaving out the items inside it, and what a refactor is free to change:
    /// its name, its parameters' names and its failure messages.
    pub fn of_item(item: ItemRef) -> Self {
        let body = item.body().filter(|_| item.role == Role::Function && !item.is_test_code);
        let (start, parameters) = body.map_or((0, Vec::new()), |body| (body.span().start, item.parameters()));
        let name = item.anchor().filter(|_| item.role != Role::File).map(|name| name.index);
        let is_telling = |token: &&Token| {
            let is_message =
                item.is_test_code && token.is_string() && assertion_words::is_in_message(item.tree(), token);
            let is_parameter =
                token.is_word() && parameters.contains(&token.text) && item.tree().receiver(token).is_none();
            token.index >= start && Some(token.index) != name && !is_message && !is_parameter
        };
        Bag::of(item.own_tokens().filter(is_telling))
    }

    /// The words of a name or title.
    pub fn of_name(name: &str) -> Self {
        let telling = words::of_name(name)
            .into_iter()
            .filter(|word| !is_among(word, &["test", "should", "it", "the", "a", "an", "to", "is", "get"]));
        telling.map(|word| Term::name(word.trim_end_matches('s'))).collect()
    }

    pub fn distinct(&self) -> impl Iterator<Item = Term> + '_ {
        self.0.chunk_by(|a, b| a == b).map(|run| run[0])
    }

    pub fn len(&self) -> usize {
        self.distinct().count()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn has(&self, term: Term) -> bool {
        self.0.binary_search(&term).is_ok()
    }

    pub fn literals(&self) -> Bag {
        self.distinct().filter(|term| term.is_literal).collect()
    }

    pub fn names(&self) -> Bag {
        self.distinct().filter(|term| !term.is_literal).collect()
    }

    /// What occurs more often here than in `other`.
    pub fn minus(&self, other: &Bag) -> Bag {
        let count =
            |term: &Term| other.0.partition_point(|it| it <= term) - other.0.partition_point(|it| it < term);
        self.0.chunk_by(|a, b| a == b).flat_map(|run| run.iter().skip(count(&run[0]))).copied().collect()
    }

    /// The share of these terms that `other` has too. Nothing is wholly inside anything.
    pub fn share_in(&self, other: &Bag) -> f64 {
        let shared = self.distinct().filter(|&term| other.has(term)).count();
        if self.is_empty() { 1.0 } else { shared as f64 / self.len() as f64 }
    }

    /// From 0 for nothing in common to 1 for the same terms.
    pub fn likeness(&self, other: &Bag) -> f64 {
        let shared = self.distinct().filter(|&term| other.has(term)).count();
        2.0 * shared as f64 / (self.len() + other.len()).max(1) as f64
    }
}

/// Finds the bags that resemble a given one without looking at them all.
#[derive(Default)]
pub struct Index(HashMap<Term, Vec<usize>>);

impl Index {
    const RAREST: usize = 12;
    const PER_TERM: usize = 24;
    const CANDIDATES: usize = 16;

    pub fn add(&mut self, place: usize, bag: &Bag) {
        bag.distinct().for_each(|term| self.0.entry(term).or_default().push(place));
    }

    /// A bounded number of places that share the bag's rarest terms. Among many equals, those
    /// near `hint` are preferred.
    pub fn candidates(&self, bag: &Bag, hint: usize) -> Vec<usize> {
        let mut lists: Vec<_> = bag.distinct().filter_map(|term| self.0.get(&term)).collect();
        lists.sort_by_key(|list| list.len());
        let mut votes: HashMap<usize, usize> = HashMap::new();
        for list in lists.into_iter().take(Self::RAREST) {
            let start = list.partition_point(|&place| place < hint).saturating_sub(Self::PER_TERM / 2);
            let start = start.min(list.len().saturating_sub(Self::PER_TERM));
            list[start..]
                .iter()
                .take(Self::PER_TERM)
                .for_each(|&place| *votes.entry(place).or_default() += 1);
        }
        let mut ranked: Vec<_> = votes.into_iter().collect();
        ranked.sort_by_key(|&(place, votes)| (std::cmp::Reverse(votes), place.abs_diff(hint), place));
        ranked.into_iter().take(Self::CANDIDATES).map(|(place, _)| place).collect()
    }
}
