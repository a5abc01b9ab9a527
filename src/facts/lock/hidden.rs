//! Blanks the closed code fences and comments of a lock. One that is never closed hides nothing.
//!
//! This is not `base::markdown`, which asks how a text renders. A lock asks what its writer surely meant to
//! hide, so indentation neither makes nor ends a block, and reading goes on after a fence that stays open.

use super::line::after_marker;
use super::list::list_item;

/// Returns the number of each hidden line that holds an open item, with what hides it.
pub fn blank(lines: &mut [String]) -> Vec<(usize, &'static str)> {
    let mut passed_over = Vec::new();
    // Each opening that is never closed is searched for only once.
    let mut unclosed: Vec<String> = Vec::new();
    let mut index = 0;
    while index < lines.len() {
        let Some(Region { column, more_lines, kind }) = region(&lines[index..], &mut unclosed) else {
            index += 1;
            continue;
        };
        for (offset, line) in lines[index..=index + more_lines].iter_mut().enumerate() {
            let hidden = line.split_off(if offset == 0 { column } else { 0 });
            let item = after_marker(hidden.trim_start().trim_start_matches("<!--")).and_then(list_item);
            passed_over.extend(
                item.filter(|item| item.is_open_and_not_optional()).map(|_| (index + offset + 1, kind)),
            );
            line.push_str(
                hidden.split_once("-->").filter(|_| offset == more_lines).map_or("", |(_, after)| after),
            );
        }
        index += more_lines + 1;
    }
    passed_over
}

struct Region {
    column: usize,
    more_lines: usize,
    kind: &'static str,
}

/// The fence or comment that opens in the first line, if something closes it.
fn region(lines: &[String], unclosed: &mut Vec<String>) -> Option<Region> {
    let line = &lines[0];
    let comment = || {
        Some((
            line.find("<!--").filter(|at| line[..*at].matches('`').count().is_multiple_of(2))?,
            "<!--",
            "a comment",
        ))
    };
    let (column, opening, kind) = fence(line).map(|mark| (0, mark, "a code block")).or_else(comment)?;
    if unclosed.iter().any(|mark| mark == opening) {
        return None;
    }
    let closes = |(offset, later): (usize, &String)| match opening {
        "<!--" => later[if offset == 0 { column } else { 0 }..].contains("-->"),
        _ => offset > 0 && fence(later) == Some(later.trim()) && later.trim().starts_with(opening),
    };
    let more_lines = lines.iter().enumerate().position(closes);
    unclosed.extend(more_lines.is_none().then(|| opening.to_owned()));
    Some(Region { column, more_lines: more_lines?, kind })
}

fn fence(line: &str) -> Option<&str> {
    let line = line.trim_start();
    let mark = line.chars().next().filter(|c| matches!(c, '`' | '~'))?;
    let length = line.len() - line.trim_start_matches(mark).len();
    (length >= 3 && !line[length..].contains(mark)).then(|| &line[..length])
}
