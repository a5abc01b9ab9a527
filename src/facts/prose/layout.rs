//! The layout of the compiled word lists, shared by `build/lexicon.rs`, which writes them, and the lexicon.
//!
//! A trie node is: the number of entries, the number of edges, the entries, the edges' labels in
//! rising order, and each edge's target as a little-endian `u32` offset.

/// Concept, language, flags.
pub const ENTRY_BYTES: usize = 3;

// Flags of an entry.
pub const EXCEPTION: u8 = 1;
pub const STEM: u8 = 2;
pub const OPENS_CLAUSE: u8 = 4;
pub const CLOSES_CLAUSE: u8 = 8;
pub const OPENS_WORD: u8 = 16;
pub const CLOSES_WORD: u8 = 32;

// Wildcard labels. Normalised text holds no control characters, so they cannot be mistaken.
pub const NUMBER: u8 = 1;
pub const GAP: u8 = 2;
pub const LONG_GAP: u8 = 3;

/// Hangul, kana and Han, where spaces are absent or unreliable and a term may start anywhere.
pub fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{1100}'..='\u{11ff}' | '\u{3005}' | '\u{3040}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}')
}
