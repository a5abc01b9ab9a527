//! Which lines of a Markdown text are code or quoted, and so not its writer's own words.

use std::ops::Range;

use pulldown_cmark::{Event, Parser, Tag};

/// How much of a line the parser sees. Its start decides the block, and the cut bounds the nesting.
const MAX_LINE_BYTES: usize = 100;

/// The lines that are neither in a code block nor quoted, numbered from 1.
///
/// A quote is the lines that start with `>`. CommonMark adds the line after them, but in chat that is the reply.
pub fn spoken_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut blocks = code_ranges(text).into_iter().peekable();
    text.lines().enumerate().filter_map(move |(index, line)| {
        while blocks.next_if(|block| block.end <= index).is_some() {}
        let is_code = blocks.peek().is_some_and(|block| block.contains(&index));
        (!is_code && !line.trim_start().starts_with('>')).then_some((index + 1, line))
    })
}

/// The text of each code block, with its fences and without its indentation.
pub fn code_blocks(text: &str) -> Vec<String> {
    let lines: Vec<&str> = text.lines().collect();
    let unindented = |block: &[&str]| {
        let margin = margin(block.iter().copied());
        block.iter().flat_map(|line| [line.get(margin..).unwrap_or_default(), "\n"]).collect()
    };
    code_ranges(text).into_iter().filter_map(|range| lines.get(range)).map(unindented).collect()
}

/// The indices of each code block's lines, in order.
fn code_ranges(text: &str) -> Vec<Range<usize>> {
    if !["```", "~~~", "    ", "\t"].iter().any(|mark| text.contains(mark)) {
        return Vec::new();
    }
    let outline = outline(text);
    let line_ends: Vec<usize> = memchr::memchr_iter(b'\n', outline.as_bytes()).collect();
    let line_at = |offset: usize| line_ends.partition_point(|end| *end < offset);
    let is_block = |(event, span): &(Event, Range<usize>)| match event {
        Event::Start(Tag::CodeBlock(_)) => true,
        // A fence that is indented too far below a paragraph parses as a code span.
        Event::Code(_) => {
            outline[span.clone()].starts_with("```")
                && outline[span.clone()].contains('\n')
                && outline[..span.start].trim_end_matches([' ', '\t']).ends_with('\n')
        }
        _ => false,
    };
    let blocks = Parser::new(&outline).into_offset_iter().filter(is_block);
    blocks
        .map(|(_, span)| line_at(span.start)..line_at(span.start + outline[span].trim_end().len()) + 1)
        .collect()
}

/// The same lines, with no more than decides which are code.
fn outline(text: &str) -> String {
    // A text that is indented as a whole, like a prompt from a string literal, is not one code block.
    let margin = margin(text.lines());
    let mut outline = String::new();
    for line in text.lines().map(|line| line.get(margin..).unwrap_or_default()) {
        let (head, rest) = line.split_at(line.floor_char_boundary(MAX_LINE_BYTES));
        // As HTML, a tag such as `<task>` would swallow the fence below it.
        outline.extend(head.chars().map(|c| if matches!(c, '<' | '[' | '\r') { 'x' } else { c }));
        // A later backtick means that the line opens no fence.
        outline.push_str(if rest.contains('`') { "`\n" } else { "\n" });
    }
    outline
}

/// The bytes of indentation that all lines with any text share.
fn margin<'a>(lines: impl Iterator<Item = &'a str>) -> usize {
    let indent = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    lines.filter(|line| !line.trim().is_empty()).map(indent).min().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spoken(text: &str) -> String {
        spoken_lines(text).map(|(_, line)| line.trim()).collect()
    }

    #[test]
    fn only_code_and_quotes_are_left_out() {
        let long_span = format!("```{}```\nb", "a".repeat(2 * MAX_LINE_BYTES));
        assert!(spoken(&long_span).ends_with('b'));
        for text in [
            "a\n```\ncode\n```\nb",
            "a\n\n    code\n\n\tcode\nb",
            "a\n~~~\n```\n~~~\nb",
            "a\n    ```\n    code\n    ```\nb",
            "a\nb\n```\nnever closed",
            "a\n> quoted\nb",
            "a\n> ```\n> code\nb",
            "a\n    b",
            "\n    a\n\n    ```\n    code\n    ```\n    b\n",
        ] {
            assert_eq!(spoken(text), "ab", "{text:?}");
            assert_eq!(spoken(&text.replace('\n', "\r\n")), "ab", "{text:?} with CRLF");
        }
        assert_eq!(spoken("<log>\n```\ncode\n\ncode\n```\nb"), "<log>b");
        assert_eq!(spoken("- a\n\n      code\n\n    b"), "- ab");
    }
}
