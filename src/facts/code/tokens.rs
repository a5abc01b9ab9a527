//! Tokens, and the little expression reading that is the same in every language.
//!
//! Expressions are read from tokens rather than trees because macro arguments have no tree.

use std::hash::{DefaultHasher, Hash, Hasher};

use crate::base::words::{holds_any, is_among};

/// These stand before a bracket without being called.
const KEYWORDS: &[&str] = &[
    "if", "for", "while", "switch", "catch", "return", "func", "function", "fn", "in", "and", "or", "not",
    "await", "async", "match",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Word,
    Number,
    /// A string, without its quotes.
    Text,
    /// A string with interpolation.
    Template,
    Symbol,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub text: &'a str,
    pub class: Class,
    /// Its place among the file's tokens.
    pub index: usize,
    pub line: usize,
    pub(super) offset: usize,
    pub(super) node: usize,
}

pub type Tokens<'a> = &'a [Token<'a>];

pub fn says_deprecated(text: &str) -> bool {
    text.len() >= 8 && holds_any(&text.to_ascii_lowercase(), &["deprecat", "obsolete"])
}

/// A name without its naming style: `get_url` and `getURL` are both `geturl`.
pub fn plain(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

impl Token<'_> {
    /// Code, never the inside of a string.
    pub fn is(&self, code: &str) -> bool {
        self.text == code && !self.is_string()
    }

    pub fn is_any(&self, list: &[&str]) -> bool {
        !self.is_string() && is_among(self.text, list)
    }

    pub fn is_word(&self) -> bool {
        self.class == Class::Word
    }

    pub fn is_string(&self) -> bool {
        matches!(self.class, Class::Text | Class::Template)
    }

    pub fn is_value(&self) -> bool {
        matches!(self.class, Class::Text | Class::Number)
    }

    pub fn is_null(&self) -> bool {
        self.is_any(&["null", "nil", "None", "undefined", "nullptr", "NULL"])
    }

    pub fn truth(&self) -> Option<bool> {
        self.is_any(&["true", "True", "TRUE", "false", "False", "FALSE"])
            .then_some(self.text.eq_ignore_ascii_case("true"))
    }

    pub fn is_literal(&self) -> bool {
        self.is_value() || self.is_null() || self.truth().is_some()
    }

    pub fn is_dot(&self) -> bool {
        self.class == Class::Symbol && matches!(self.text, "." | "::" | "->" | "?." | "&." | "?->" | "\\")
    }

    pub fn number(&self) -> Option<f64> {
        let digits = (self.class == Class::Number).then(|| self.text.replace('_', ""))?;
        digits
            .trim_end_matches("f64")
            .trim_end_matches("f32")
            .trim_end_matches(char::is_alphabetic)
            .parse()
            .ok()
    }

    /// How the token changes the depth of brackets.
    pub fn nesting(&self) -> isize {
        match (self.class, self.text) {
            (Class::Symbol, "(" | "[" | "{" | "#[") => 1,
            (Class::Symbol, ")" | "]" | "}") => -1,
            _ => 0,
        }
    }
}

/// Equal for code that differs only in layout, quotes, round brackets and commas.
pub fn fingerprint<'a>(tokens: impl IntoIterator<Item = &'a Token<'a>>) -> u64 {
    let mut hasher = DefaultHasher::new();
    for token in tokens {
        if token.class != Class::Symbol || !matches!(token.text, "(" | ")" | ",") {
            token.text.hash(&mut hasher);
        }
    }
    hasher.finish()
}

pub fn has(tokens: &[Token], list: &[&str]) -> bool {
    tokens.iter().any(|token| token.is_any(list))
}

/// The positions of the tokens outside all brackets, opening brackets included.
pub fn top_level<'a>(tokens: Tokens<'a>) -> impl Iterator<Item = usize> + 'a {
    let mut depth = 0;
    (0..tokens.len()).filter(move |&at| {
        let is_outside = depth == 0;
        depth += tokens[at].nesting();
        is_outside
    })
}

pub fn find(tokens: Tokens, separators: &[&str]) -> Option<usize> {
    top_level(tokens).find(|&at| tokens[at].is_any(separators))
}

/// The non-empty parts between separators outside brackets.
pub fn split<'a>(mut tokens: Tokens<'a>, separators: &[&str]) -> Vec<Tokens<'a>> {
    let mut parts = Vec::new();
    while let Some(at) = find(tokens, separators) {
        parts.push(&tokens[..at]);
        tokens = &tokens[at + 1..];
    }
    parts.push(tokens);
    parts.retain(|part| !part.is_empty());
    parts
}

/// What is inside the bracket that opens `tokens`, and what follows its partner.
pub fn bracketed(tokens: Tokens) -> Option<(Tokens, Tokens)> {
    tokens.first().filter(|first| first.nesting() == 1)?;
    let end = top_level(tokens).nth(1).unwrap_or(tokens.len());
    Some((tokens.get(1..end - 1)?, &tokens[end..]))
}

pub fn unwrapped(mut tokens: Tokens) -> Tokens {
    while let Some((inside, [])) = bracketed(tokens).filter(|_| tokens[0].is("(")) {
        tokens = inside;
    }
    tokens
}

/// Only literals and punctuation.
pub fn is_literal(tokens: Tokens) -> bool {
    !tokens.is_empty() && tokens.iter().all(|token| token.is_literal() || token.class == Class::Symbol)
}

/// One step of `a.b(c).d`.
#[derive(Clone, Debug)]
pub struct Link<'a> {
    pub name: &'a Token<'a>,
    /// Absent when the step is not a call.
    pub arguments: Option<Vec<Tokens<'a>>>,
}

impl<'a> Link<'a> {
    pub fn arguments(&self) -> &[Tokens<'a>] {
        self.arguments.as_deref().unwrap_or_default()
    }

    /// The first argument, when it is one string.
    pub fn title(&self) -> Option<&'a str> {
        match self.arguments().first()? {
            [only] if only.is_string() => Some(only.text),
            _ => None,
        }
    }
}

/// Reads the chain of names and calls that starts `tokens`, and returns it with the rest.
pub fn chain(mut tokens: Tokens) -> (Vec<Link>, Tokens) {
    let mut links = Vec::new();
    while let [name, rest @ ..] = tokens
        && name.is_word()
    {
        tokens = past_call_marks(rest);
        let mut arguments: Option<Vec<_>> = None;
        while let Some((inside, rest)) = bracketed(tokens) {
            arguments.get_or_insert_default().extend(split(inside, &[","]));
            tokens = rest;
        }
        links.push(Link { name, arguments });
        match tokens {
            [dot, rest @ ..] if dot.is_dot() => tokens = rest,
            _ => break,
        }
    }
    (links, tokens)
}

/// Skips a macro's `!` and type arguments, which stand between a name and its arguments.
fn past_call_marks(tokens: Tokens) -> Tokens {
    let opens = |at: usize| tokens.get(at).is_some_and(|token| token.nesting() == 1);
    let end = match tokens.first() {
        Some(first) if first.is("!") => Some(0),
        Some(first) if first.is("<") => {
            let in_type = |token: &&Token| {
                token.is_word() || token.is_any(&["<", ">", ">>", ",", ".", "::", "?", "[", "]"])
            };
            let length = tokens.iter().take(24).take_while(in_type).count();
            Some(length - 1).filter(|&last| tokens[last].is_any(&[">", ">>"]))
        }
        _ => None,
    };
    end.filter(|end| opens(end + 1)).map_or(tokens, |end| &tokens[end + 1..])
}

/// Whether `tokens` starts with a name that is being called.
pub fn starts_call(tokens: Tokens) -> bool {
    let [name, rest @ ..] = tokens else { return false };
    let is_macro = rest.first().is_some_and(|next| next.is("!"));
    name.is_word()
        && past_call_marks(rest).first().is_some_and(|next| next.is("(") || (is_macro && next.nesting() == 1))
        && !name.is_any(KEYWORDS)
}

/// The names that `tokens` calls.
pub fn callees<'a>(tokens: Tokens<'a>) -> impl Iterator<Item = &'a Token<'a>> {
    (0..tokens.len()).filter(move |&at| starts_call(&tokens[at..])).map(move |at| &tokens[at])
}
