//! Words and lists of words.

/// Whether `word` is in a list of words separated by spaces.
pub fn is_among(word: &str, list: &str) -> bool {
    list.contains(word) && list.split(' ').any(|known| known == word)
}

/// Whether `text` holds any of a list of words separated by spaces.
pub fn holds_any(text: &str, list: &str) -> bool {
    list.split(' ').any(|part| text.contains(part))
}

pub fn starts_with_any(text: &str, list: &str) -> bool {
    list.split(' ').any(|part| text.starts_with(part))
}
