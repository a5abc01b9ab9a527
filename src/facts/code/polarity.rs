//! What an assertion says apart from whether it affirms or denies it.

use super::assertions::Assertion;
use super::tokens::{Token, Tokens, has, starts_call};
use crate::base::words::{self, is_among};

/// Each word that denies, with the one that affirms. An empty one is left out.
const OPPOSITES: &[(&str, &str)] = &[
    ("not", ""),
    ("no", ""),
    ("false", "true"),
    ("falsy", "truthy"),
    ("ne", "eq"),
    ("refute", "assert"),
    ("wont", "must"),
    ("rejects", "resolves"),
    ("undefined", "defined"),
];
const OPPOSITE_TOKENS: &[(&str, &str)] =
    &[("!=", "=="), ("!==", "==="), ("is_err", "is_ok"), ("is_none", "is_some"), ("Err", "Ok")];

pub struct Claim {
    pub words: Vec<String>,
    pub is_denied: bool,
}

impl Claim {
    pub fn of(assertion: &Assertion) -> Self {
        let tokens = without_message(assertion);
        // An `if` states when the test fails.
        let mut claim = Claim { words: Vec::new(), is_denied: has(&tokens[..tokens.len().min(1)], &["if"]) };
        for (at, token) in tokens.iter().enumerate() {
            let is_attached = || {
                let is_keyword =
                    |word: &Token| word.is("if") || (word.is("assert") && !starts_call(&tokens[at - 1..]));
                at > 0 && tokens[at - 1].is_word() && !is_keyword(&tokens[at - 1])
            };
            if token.is("!") {
                // A macro's mark and TypeScript's `a!.b` deny nothing.
                let is_mark = is_attached() || tokens.get(at + 1).is_none_or(Token::is_dot);
                claim.is_denied ^= !is_mark;
            } else if token.is_word()
                && !token.is_any(&["is_err", "is_ok", "is_none", "is_some", "Err", "Ok"])
            {
                words::of_name(token.text).iter().for_each(|word| claim.push(word, OPPOSITES));
            } else if token.is_string() {
                claim.words.push(token.text.to_owned());
            } else if !token.is_any(&["(", ")", ",", ".", "?."]) {
                claim.push(token.text, OPPOSITE_TOKENS);
            }
        }
        claim
    }

    fn push(&mut self, word: &str, opposites: &[(&str, &str)]) {
        let opposite = opposites.iter().find(|(denial, _)| *denial == word);
        self.is_denied ^= opposite.is_some();
        let word = opposite.map_or(word, |(_, affirmation)| affirmation);
        self.words.extend((!word.is_empty()).then(|| word.to_owned()));
    }

    pub fn contradicts(&self, other: &Claim) -> bool {
        self.words == other.words && self.is_denied != other.is_denied
    }

    /// Whether it asks for exactly nothing, or for an error. That is another result, not a vaguer one.
    pub fn demands_nothing(&self) -> bool {
        let says = |list| self.words.iter().any(|word| is_among(word, list));
        let wanted = self.words.rsplit(|word| is_among(word, &["==", "===", "be", "eq", "equal"])).next();
        let ends_empty = wanted.is_some_and(|it| !it.is_empty() && is_among(&it.concat(), &["", "[]", "{}"]));
        if says(&["&&", "||", "and", "or"]) {
            return false;
        }
        if self.is_denied {
            says(&["defined", "is_ok", "is_some"])
        } else {
            ends_empty || says(&["null", "nil", "none", "empty", "is_empty"])
        }
    }
}

/// Its tokens up to the sentence that it prints on failure, if that follows a condition.
pub fn without_message<'a>(assertion: &Assertion<'a>) -> Tokens<'a> {
    let is_equality = words::of_name(assertion.head.text).iter().any(|word| word.starts_with("eq"));
    let is_sentence =
        |operand: &&Tokens| matches!(operand, [text] if text.is_string() && text.text.contains(' '));
    let is_plain_call =
        assertion.head.text.to_ascii_lowercase().contains("assert") && !assertion.head.is("assertThat");
    let message = assertion.operands.iter().skip(1 + usize::from(is_equality)).find(is_sentence);
    let length =
        message.filter(|_| is_plain_call).and_then(|it| it[0].index.checked_sub(assertion.tokens[0].index));
    length.and_then(|length| assertion.tokens.get(..length)).unwrap_or(assertion.tokens)
}
