//! Lists of words, and the words that a name is made of.

pub fn is_among(word: &str, list: &[&str]) -> bool {
    list.contains(&word)
}

pub fn holds_any(text: &str, parts: &[&str]) -> bool {
    parts.iter().any(|part| text.contains(part))
}

pub fn starts_with_any(text: &str, openings: &[&str]) -> bool {
    openings.iter().any(|opening| text.starts_with(opening))
}
