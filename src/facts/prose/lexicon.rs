//! Finds the terms of every word list in a normalised sentence, in one pass over a compiled trie.

use std::ops::Range;

use super::Concept;
use super::layout::{self, is_unspaced};
use crate::model::RuleId;

include!(concat!(env!("OUT_DIR"), "/lexicon.rs"));
static TRIE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/lexicon.bin"));

/// The most characters that a gap in a term stands for.
const GAP_CHARS: usize = 48;

/// A text in which a rule's phrase must, or must not, be found.
pub struct Sample {
    pub rule: RuleId,
    pub text: &'static str,
    pub fires: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hit {
    pub concept: Concept,
    pub span: Range<usize>,
}

/// A word list's place among the files. The default is English.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Language(u8);

/// The hits of English and of the sentence's own language, in order. `language` comes in as that of
/// the sentence before, which settles a tie.
pub fn scan(text: &str, language: &mut Language) -> Vec<Hit> {
    let mut scan = Scan { text, start: 0, matches: Vec::new(), scores: [0; _], latest: [(0, 0); _] };
    let mut in_word = false;
    for (at, c) in text.char_indices() {
        let continues_word = std::mem::replace(&mut in_word, is_word(c)) && in_word;
        if c != ' ' && !continues_word {
            scan.start = at;
            scan.walk(Node::at(ROOT), at);
        }
    }
    let rank = |index: &usize| (scan.scores[*index], *index == usize::from(language.0), *index == 0);
    *language = Language((0..LANGUAGES).max_by_key(rank).unwrap_or_default() as u8);

    scan.matches.retain(|found| found.language == 0 || found.language == language.0);
    let exceptions: Vec<_> = scan.matches.extract_if(.., |found| found.is_exception).collect();
    let mut hits: Vec<Hit> = Vec::with_capacity(scan.matches.len());
    for Match { hit, .. } in scan.matches {
        if !exceptions.iter().any(|other| other.hit.concept == hit.concept && hit.overlaps(&other.hit.span)) {
            hits.push(hit);
        }
    }
    hits
}

impl Hit {
    pub fn overlaps(&self, span: &Range<usize>) -> bool {
        self.span.start < span.end && span.start < self.span.end
    }
}

/// Part of a word in a script that puts spaces between words.
pub fn is_word(c: char) -> bool {
    c == '_' || (!is_unspaced(c) && c.is_alphanumeric())
}

/// Punctuation that ends a clause. Normalisation has folded the full-width forms and dashes into these.
pub fn is_stop(c: char) -> bool {
    matches!(c, ',' | ';' | ':' | '(' | ')' | '—' | '、' | '。' | '!' | '?')
}

struct Match {
    hit: Hit,
    language: u8,
    is_exception: bool,
}

struct Scan<'a> {
    text: &'a str,
    start: usize,
    matches: Vec<Match>,
    /// How much of the text each language knows.
    scores: [usize; LANGUAGES],
    /// Where each language last scored, and how much. A place counts once, for its weightiest term.
    latest: [(usize, usize); LANGUAGES],
}

impl Scan<'_> {
    fn walk(&mut self, mut node: Node, mut at: usize) {
        let bytes = self.text.as_bytes();
        loop {
            for entry in node.entries {
                self.accept(*entry, at);
            }
            if node.labels.first().is_some_and(|label| *label <= layout::LONG_GAP) {
                self.walk_wildcards(&node, at);
            }
            if bytes.get(at) == Some(&b' ') && self.is_loose_space(at) {
                at += 1;
            }
            match bytes.get(at).and_then(|byte| node.follow(*byte)) {
                Some(next) => (node, at) = (next, at + 1),
                None => return,
            }
        }
    }

    fn is_loose_space(&self, at: usize) -> bool {
        self.text[..at].ends_with(is_unspaced) || self.text[at + 1..].starts_with(is_unspaced)
    }

    fn walk_wildcards(&mut self, node: &Node, at: usize) {
        let (before, rest) = self.text.split_at(at);
        if let Some(next) = node.follow(layout::NUMBER) {
            let number = if before.ends_with(is_unspaced) { rest.trim_start() } else { rest };
            if number.starts_with(|c: char| c.is_ascii_digit()) {
                let length = number.find(|c: char| !c.is_ascii_digit() && c != '.' && c != ',');
                let digits = number[..length.unwrap_or(number.len())].trim_end_matches(['.', ',']);
                self.walk(next, self.text.len() - number.len() + digits.len());
            }
        }
        for label in [layout::GAP, layout::LONG_GAP] {
            let Some(next) = node.follow(label).filter(|_| !self.splits_word(at)) else { continue };
            for (offset, c) in rest.char_indices().take(GAP_CHARS) {
                if c != ' ' && !self.splits_word(at + offset) {
                    self.walk(next, at + offset);
                }
                if label == layout::GAP && is_stop(c) {
                    break;
                }
            }
        }
    }

    fn splits_word(&self, at: usize) -> bool {
        self.text[at..].starts_with(is_word) && self.text[..at].ends_with(is_word)
    }

    fn accept(&mut self, [concept, language, flags]: [u8; 3], mut end: usize) {
        let (before, mut after) = (&self.text[..self.start], &self.text[end..]);
        if flags & layout::STEM != 0 {
            after = after.trim_start_matches(is_word);
            end = self.text.len() - after.len();
        }
        let is_wording = |c: char| c.is_alphanumeric() || matches!(c, '`' | '[' | '"' | '「' | '」');
        let lacks = |flag: u8| flags & flag == 0;
        let fits = !self.splits_word(end)
            && (lacks(layout::OPENS_WORD) || !before.ends_with(is_unspaced))
            && (lacks(layout::CLOSES_WORD) || !after.starts_with(is_unspaced))
            && (lacks(layout::OPENS_CLAUSE) || !before.trim_end().ends_with(is_wording))
            && (lacks(layout::CLOSES_CLAUSE) || !after.trim_start().starts_with(is_wording));
        if !fits {
            return;
        }
        let (concept, index) = (CONCEPTS[usize::from(concept)], usize::from(language));
        // English terms are at home in every language, and most of all in the unspaced ones, so they weigh least.
        let weight = match (concept == Concept::Common, self.text[..end].ends_with(is_unspaced)) {
            // Options are the same in every language.
            _ if before.ends_with('-') || self.text[self.start..].starts_with("--") => 0,
            (true, true) => 40,
            (false, true) => 10,
            (true, false) => 4,
            (false, false) => 1 + usize::from(language != 0),
        };
        let (scored_at, scored) = &mut self.latest[index];
        let already = if std::mem::replace(scored_at, self.start) == self.start { *scored } else { 0 };
        *scored = weight.max(already);
        self.scores[index] += *scored - already;
        if concept != Concept::Common {
            let hit = Hit { concept, span: self.start..end };
            self.matches.push(Match { hit, language, is_exception: !lacks(layout::EXCEPTION) });
        }
    }
}

#[derive(Clone, Copy)]
struct Node {
    entries: &'static [[u8; layout::ENTRY_BYTES]],
    labels: &'static [u8],
    targets: &'static [[u8; 4]],
}

impl Node {
    fn at(offset: usize) -> Node {
        let (entries, rest) = TRIE[offset + 2..].split_at(usize::from(TRIE[offset]) * layout::ENTRY_BYTES);
        let (labels, rest) = rest.split_at(usize::from(TRIE[offset + 1]));
        Node { entries: entries.as_chunks().0, labels, targets: rest.as_chunks().0 }
    }

    fn follow(&self, label: u8) -> Option<Node> {
        let edge = self.labels.binary_search(&label).ok()?;
        Some(Node::at(u32::from_le_bytes(self.targets[edge]) as usize))
    }
}
