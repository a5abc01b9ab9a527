//! Cuts a line into sentences, and folds their spelling.

use std::ops::Range;

use unicode_normalization::UnicodeNormalization;

use super::lexicon::is_word;

/// A longer run without a full stop is cut here, which keeps the work on each sentence bounded.
const MAX_SENTENCE_BYTES: usize = 1200;

/// The sentences of one line. A full stop inside a quotation does not end one.
pub fn sentences(line: &str) -> impl Iterator<Item = &str> {
    let mut rest = line.trim();
    std::iter::from_fn(move || {
        let head = &rest[..rest.floor_char_boundary(MAX_SENTENCE_BYTES)];
        let (sentence, tail) = rest.split_at(sentence_end(head));
        rest = tail.trim_start();
        (!sentence.is_empty()).then_some(sentence)
    })
}

fn sentence_end(text: &str) -> usize {
    let mut at = 0;
    while let Some(c) = text[at..].chars().next() {
        if let Some(end) = quotation_end(text, at, c) {
            at = end;
            continue;
        }
        let before = &text[..at];
        at += c.len_utf8();
        let is_followed_by_space =
            || text[at..].trim_start_matches(['*', ')']).starts_with(char::is_whitespace);
        let is_label = || {
            before.bytes().all(|byte| byte.is_ascii_digit())
                || ["e.g", "i.e", " vs", "z. B", "z.B", " z"].iter().any(|short| before.ends_with(short))
        };
        match c {
            '。' | '！' | '？' => break,
            '.' | '!' | '?' if is_followed_by_space() && !is_label() => break,
            '!' | '?' if text[at..].starts_with(super::layout::is_unspaced) => break,
            _ => {}
        }
    }
    at
}

/// Where the quotation or code span that `opener` starts at `at` ends, if it is one.
fn quotation_end(text: &str, at: usize, opener: char) -> Option<usize> {
    let closers: &[char] = match opener {
        '`' => &['`'],
        '"' => &['"'],
        '“' | '„' => &['”', '“'],
        '「' => &['」'],
        '『' => &['』'],
        '«' => &['»'],
        '\'' | '‘' if !text[..at].ends_with(is_word) => &['\'', '’'],
        _ => return None,
    };
    let inside = at + opener.len_utf8();
    let mut ends = text[inside..].match_indices(closers).map(|(offset, mark)| inside + offset + mark.len());
    // An apostrophe inside a word closes nothing.
    ends.find(|end| closers[0] != '\'' || !text[*end..].starts_with(is_word))
}

/// Quotations and code spans, with their marks.
pub fn quotations(text: &str) -> Vec<Range<usize>> {
    let mut spans: Vec<Range<usize>> = Vec::new();
    for (at, c) in text.char_indices() {
        if spans.last().is_none_or(|last| last.end <= at)
            && let Some(end) = quotation_end(text, at, c)
        {
            spans.push(at..end);
        }
    }
    spans
}

/// NFKC in lower case, with single spaces, plain punctuation and no emphasis marks or invisible characters.
pub fn normalise(sentence: &str) -> String {
    let mut text = String::with_capacity(sentence.len());
    let mut push = |c: char| match c {
        '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{fe0f}' | '\u{feff}' => {}
        '’' | '‘' => text.push('\''),
        '“' | '”' | '„' => text.push('"'),
        '–' if text.ends_with(|c: char| c.is_ascii_digit()) => text.push('-'),
        '–' | '→' | '―' => text.push('—'),
        '|' => text.push(':'),
        '*' if text.ends_with('*') => drop(text.pop()),
        _ if c.is_whitespace() || c.is_control() => {
            if text.ends_with(" -") {
                text.pop();
                text.push('—');
            }
            if !text.is_empty() && !text.ends_with(' ') {
                text.push(' ');
            }
        }
        _ if c.is_ascii() => text.push(c.to_ascii_lowercase()),
        _ => text.extend(c.to_lowercase()),
    };
    // A loop runner's signal, such as `<promise>LOOP_COMPLETE</promise>`, is words.
    let signal = sentence.trim_start_matches("<promise>").trim_end_matches("</promise>");
    if signal.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_') {
        signal.replace('_', " ").chars().for_each(&mut push)
    } else if sentence.is_ascii() {
        sentence.chars().for_each(&mut push)
    } else {
        sentence.nfkc().for_each(&mut push)
    }
    text
}
