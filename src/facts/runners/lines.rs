//! A line of output without what terminals and task runners add to it.

use std::borrow::Cow;

/// No runner's result line is longer.
const MAX_LINE_BYTES: usize = 2000;

/// The line as a terminal would show it.
pub fn shown(raw: &str) -> Cow<'_, str> {
    let line = raw.trim_end();
    let line = memchr::memrchr(b'\r', line.as_bytes()).map_or(line, |at| &line[at + 1..]);
    let line = &line[..line.floor_char_boundary(MAX_LINE_BYTES)];
    if line.contains('\x1b') { anstream::adapter::strip_str(line).to_string().into() } else { line.into() }
}

/// Drops `[INFO]`, a time stamp, or the label of Compose, BuildKit, Turborepo or pnpm.
pub fn unlabelled(mut line: &str) -> &str {
    while let Some(rest) = after_label(line) {
        line = rest.strip_prefix(' ').unwrap_or(rest);
    }
    line
}

fn after_label(line: &str) -> Option<&str> {
    if line.starts_with('[') {
        let (label, rest) = line.split_once(']')?;
        let is_googletest = label.len() == 11 && label.starts_with("[ ") && !label.contains('%');
        return (!is_googletest && rest.starts_with(' ')).then_some(rest);
    }
    let (first, rest) = line.split_once(' ')?;
    let (second, after_second) = rest.trim_start().split_once(' ').unwrap_or_default();
    let ends_in_digit = first.ends_with(|c: char| c.is_ascii_digit());
    let is_task = |word: &str| word.ends_with(':') && word.starts_with("test");
    let is_stamp = first.len() > 19 && first.ends_with('Z') && first.as_bytes()[10] == b'T';
    if is_stamp
        || (first.ends_with(':')
            && first.split_once(':').is_some_and(|(package, task)| !package.is_empty() && is_task(task)))
    {
        return Some(rest);
    }
    let is_compose = ends_in_digit && second == "|" && first.contains(['-', '_']);
    let is_buildkit = ends_in_digit && first.starts_with('#') && second.parse::<f32>().is_ok();
    (is_compose || is_buildkit || (first.contains('/') && is_task(second))).then_some(after_second)
}
