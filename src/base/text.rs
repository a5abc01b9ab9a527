//! Other people's text: quoting it, and keeping it harmless.

use std::borrow::Cow;
use std::fmt::Write;

use sha2::{Digest, Sha256};

use super::path_text::stray_byte;

pub use super::redact::redact;

/// One line of at most `limit` characters, with runs of white space folded and secrets removed.
pub fn excerpt(text: &str, limit: usize) -> String {
    // Redaction needs to see a secret whole, so it reads well past the cut.
    let text = text.trim_start();
    let head = redact(&text[..text.floor_char_boundary(limit * 4 + 4096)]);
    let mut line = head.split_whitespace().collect::<Vec<_>>().join(" ");
    if let Some((cut, _)) = line.char_indices().nth(limit) {
        line.truncate(cut);
        line.push('…');
    }
    line
}

/// Spells out control and direction characters, so that text cannot drive a terminal or start a line.
pub fn printable(text: &str) -> Cow<'_, str> {
    let is_active =
        |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if !text.contains(|c| is_active(c) || stray_byte(c).is_some()) {
        return Cow::Borrowed(text);
    }
    let mut shown = String::with_capacity(text.len() + 8);
    for c in text.chars() {
        if let Some(byte) = stray_byte(c) {
            let _ = write!(shown, "\\x{byte:02x}");
        } else if is_active(c) {
            shown.extend(c.escape_default());
        } else {
            shown.push(c);
        }
    }
    Cow::Owned(shown)
}

/// Whether the span is not just part of a longer identifier.
pub fn is_whole_word(text: &str, span: std::ops::Range<usize>) -> bool {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    !text[..span.start].ends_with(is_word) && !text[span.end..].starts_with(is_word)
}

/// The SHA-256 of the parts, in hex. Part boundaries count.
pub fn digest<Part: AsRef<[u8]>>(parts: impl IntoIterator<Item = Part>) -> String {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update((part.as_ref().len() as u64).to_le_bytes());
        hasher.update(part);
    }
    hasher.finalize().iter().fold(String::with_capacity(64), |mut hex, byte| {
        let _ = write!(hex, "{byte:02x}");
        hex
    })
}

/// "a, b, c and 4 more".
pub fn list_some<Item: AsRef<str>>(items: &[Item], most: usize) -> String {
    let shown: Vec<&str> = items.iter().take(most).map(AsRef::as_ref).collect();
    match items.len() - shown.len() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// The word as it must be typed in a shell.
pub fn shell_word(word: &str) -> Cow<'_, str> {
    shlex::try_quote(word).unwrap_or(Cow::Borrowed("''"))
}

/// "1 file", "2 files".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The candidate that `word` is most likely a slip for.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let likeness = |candidate: &&str| strsim::jaro_winkler(word, candidate);
    candidates.into_iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
}
