//! The literals of JSON, or of a configuration written in JavaScript, Groovy, Kotlin, Python or Ruby.
//!
//! Each literal is listed under the names that lead to it, so `test { exclude 'a' }`,
//! `test.exclude("a")` and `"test": { "exclude": ["a"] }` all read the same. Nothing is evaluated.

use super::{Entry, MAX_DEPTH};
use crate::base::words::is_among;

enum Token {
    Name(String),
    Literal(String),
    Mark(char),
}

/// The length of the string that starts `text`, and its value.
fn string(text: &str) -> (usize, String) {
    let quote = ["\"\"\"", "'''"].into_iter().find(|quote| text.starts_with(quote)).unwrap_or(&text[..1]);
    let mut value = String::new();
    let mut characters = text.char_indices().skip(quote.len());
    while let Some((at, c)) = characters.next() {
        match c {
            _ if text[at..].starts_with(quote) => return (at + quote.len(), value),
            // A quote inside a regular expression opens no string.
            '\n' if matches!(quote, "\"" | "'") => return (at, value),
            '\\' => value.extend(characters.next().map(|(_, c)| if c == 'n' { '\n' } else { c })),
            _ => value.push(c),
        }
    }
    (text.len(), value)
}

fn tokens(mut text: &str) -> Vec<(Token, usize)> {
    let (mut tokens, mut line) = (Vec::new(), 1);
    while let Some(first) = text.chars().next() {
        let run = |is_part: fn(char) -> bool| text.find(|c| !is_part(c)).unwrap_or(text.len());
        let (length, token) = match first {
            '/' if text.starts_with("/*") => (text.find("*/").map_or(text.len(), |end| end + 2), None),
            _ if first == '#' || text.starts_with("//") => (run(|c| c != '\n'), None),
            '"' | '\'' | '`' => {
                let (length, value) = string(text);
                (length, Some(Token::Literal(value)))
            }
            '0'..='9' => {
                let length = run(|c| c.is_ascii_digit() || c == '.');
                (length, Some(Token::Literal(text[..length].to_owned())))
            }
            _ if first.is_alphabetic() || first == '_' => {
                let word = &text[..run(|c| c.is_alphanumeric() || c == '_')];
                let is_literal = is_among(word, &["true", "false", "True", "False"]);
                (
                    word.len(),
                    Some(if is_literal {
                        Token::Literal(word.to_lowercase())
                    } else {
                        Token::Name(word.to_owned())
                    }),
                )
            }
            ' ' | '\t' | '\r' => (1, None),
            _ => (first.len_utf8(), Some(Token::Mark(first))),
        };
        tokens.extend(token.map(|token| (token, line)));
        line += text[..length].matches('\n').count();
        text = &text[length..];
    }
    tokens
}

/// One level of brackets.
#[derive(Default)]
struct Frame {
    /// The names of the statement or property being read.
    head: Vec<String>,
    is_assigned: bool,
    is_list: bool,
}

pub fn entries(text: &str) -> Vec<Entry> {
    let tokens = tokens(text);
    let mark = |at: usize| if let Some((Token::Mark(mark), _)) = tokens.get(at) { *mark } else { ' ' };
    let (mut entries, mut outer, mut frame) = (Vec::new(), Vec::<Frame>::new(), Frame::default());
    for (at, (token, line)) in tokens.iter().enumerate() {
        let (previous, next) = (mark(at.wrapping_sub(1)), mark(at + 1));
        match token {
            Token::Name(key) | Token::Literal(key) if next == ':' => {
                (frame.head, frame.is_assigned) = (vec![key.clone()], true)
            }
            Token::Name(_) if frame.is_assigned => {}
            Token::Name(name) => {
                if !matches!(previous, '.' | '<') || frame.head.len() >= MAX_DEPTH {
                    frame.head.clear();
                }
                if !is_among(name, &["append", "extend", "add", "set", "push"]) {
                    frame.head.push(name.clone());
                }
            }
            Token::Literal(value) => {
                let keys =
                    outer.iter().chain([&frame]).flat_map(|frame| frame.head.iter().cloned()).collect();
                entries.push(Entry { keys, value: value.clone(), line: *line });
                // `tasks.named("test") {` names its block by the argument.
                if let Some(parent) = outer.last_mut().filter(|parent| {
                    previous == '(' && next == ')' && mark(at + 2) == '{' && !parent.is_assigned
                }) {
                    parent.head.push(value.clone());
                }
            }
            Token::Mark('=') => frame.is_assigned = true,
            Token::Mark('(' | '[' | '{') if outer.len() == MAX_DEPTH => break,
            Token::Mark(open @ ('(' | '[' | '{')) => {
                outer
                    .push(std::mem::replace(&mut frame, Frame { is_list: *open != '{', ..Frame::default() }));
            }
            Token::Mark(')' | ']' | '}') => {
                let inner = std::mem::replace(&mut frame, outer.pop().unwrap_or_default());
                if next == '{' && !frame.is_assigned && frame.head.len() < MAX_DEPTH {
                    frame.head.extend(inner.head);
                }
            }
            // In `exclude 'a', 'b'` and after `key:` at the end of a line, the head goes on.
            Token::Mark(',') if !frame.is_list && !frame.is_assigned => {}
            Token::Mark('\n') if matches!(previous, ':' | '=') || next == '.' => {}
            Token::Mark(',' | ';' | '\n') => (frame.head, frame.is_assigned) = (Vec::new(), false),
            Token::Mark(_) => {}
        }
    }
    entries
}
