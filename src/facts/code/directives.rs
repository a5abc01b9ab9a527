//! Tells the comments that tools read from those that only people do.

use crate::base::words::{holds_any, is_among};

/// How the words start with which a comment addresses a tool, where no punctuation gives it away.
const TOOLS: &[&str] = &[
    "noqa", "nosec", "nolint", "nosonar", "eslint", "oxlint", "biome-", "prettier-", "deno-", "pyre-",
    "clang-", "istanbul", "lcov_", "coding:", "coding=", "__pure__",
];
/// Tags that only documentation reads.
const PROSE_TAGS: &[&str] =
    &["@param", "@return", "@returns", "@throws", "@see", "@since", "@author", "@todo"];
const PROSE_LABELS: &[&str] = &["todo", "fixme", "note", "hack", "see", "http", "https"];

/// Whether any comment or docstring of this file may reach the program: C for cgo, or text for `__doc__`.
pub fn reads_own_comments(source: &str) -> bool {
    holds_any(source, &["import \"C\"", "__doc__"])
}

/// Whether a comment or docstring has an example that tests run, or a script's own settings.
pub fn holds_code(text: &str) -> bool {
    let is_indented_example = text.starts_with("///     ") || text.starts_with("//!     ");
    is_indented_example || holds_any(text, &["```", "~~~", ">>>", "Output:", "nordered output:", "# /// "])
}

pub fn is_directive(comment: &str) -> bool {
    comment.starts_with("#!") || comment.lines().any(is_directive_line)
}

fn is_directive_line(line: &str) -> bool {
    let words: Vec<&str> = line.split([' ', '\t', '#', '*', '/']).filter(|word| !word.is_empty()).collect();
    let is_tag = |word: &str| word.len() > 1 && word.starts_with('@') && !is_among(word, PROSE_TAGS);
    let is_tool = |word: &str| TOOLS.iter().any(|tool| word.to_ascii_lowercase().starts_with(tool));
    // As in `type: ignore`, `go:build` and `frozen_string_literal: true`.
    let is_setting = |word: &str| {
        let label = word.split([':', '=', '(']).next().unwrap_or(word);
        word.contains([':', '=']) && word.starts_with(char::is_lowercase) && !is_among(label, PROSE_LABELS)
    };
    words.first().is_some_and(|first| is_setting(first) || first.starts_with(['+', '<', '$', ':', '~']))
        || matches!(words[..], ["c8" | "v8", "ignore", ..])
        || words.iter().any(|word| is_tag(word) || is_tool(word))
}
