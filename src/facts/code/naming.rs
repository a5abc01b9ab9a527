//! What a text says about a name before it is parsed.

use super::languages;
use crate::base::text;
use crate::base::words::{identifiers, is_among};

/// Whether `source` holds `name` as a whole word.
pub fn is_named_in(source: &str, name: &str) -> bool {
    // For a single line, setting a search up costs more than this first look.
    source.contains(name) && places(source, name).next().is_some()
}

/// False only if each mention of `name` is plainly a call, so that a search for its definition need not parse.
pub fn may_define(path: &str, source: &str, name: &str) -> bool {
    let keywords = languages::of(path).map_or(&[][..], |language| language.function_keywords);
    let is_call = |at: usize| {
        // Minified code has no lines to speak of.
        let near = &source[source.floor_char_boundary(at.saturating_sub(200))..at];
        let lead = near.rsplit('\n').next().unwrap_or_default().trim();
        source[at + name.len()..].starts_with('(')
            && [".", "(", "=", "!", "await", "return"].iter().any(|mark| lead.ends_with(mark))
            // `def self.total(` and `fun Cart.total(`
            && !identifiers(lead).any(|word| is_among(word, keywords))
    };
    !places(source, name).all(|at| !keywords.is_empty() && is_call(at))
}

fn places<'a>(source: &'a str, name: &'a str) -> impl Iterator<Item = usize> + 'a {
    let found = (!name.is_empty()).then(|| memchr::memmem::find_iter(source.as_bytes(), name));
    found.into_iter().flatten().filter(|&at| text::is_whole_word(source, at..at + name.len()))
}

#[cfg(test)]
mod tests {
    use super::may_define;

    #[test]
    fn only_a_plain_call_is_no_definition() {
        for (path, source) in [
            ("a.py", "x = total(1)\ndef total(x): pass"),
            ("a.rb", "def self.total(x) end"),
            ("a.kt", "@JvmStatic fun Cart.total(x: Int) {}"),
            ("a.js", "exports.total = () => 1"),
            ("a.js", "class A { sum() {} total() {} }"),
            ("a.go", "func (c *Cart) total() {}"),
            ("a.cs", "int ICart.total() => 1;"),
        ] {
            assert!(may_define(path, source, "total"), "{source}");
        }
        assert!(!may_define("a.js", "cart.total();\nx = total(await total(1));\nsubtotal", "total"));
    }
}
