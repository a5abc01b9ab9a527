//! Puts written orders into the form in which they are read: one paragraph or item a line.

use super::Concept::{Forbid, Passed};
use super::sentence::{is_list_item, read};
use crate::base::markdown;

/// A shorter line was ended by its writer, not by the margin.
const MIN_WRAPPED_BYTES: usize = 40;

/// The spoken lines of `text`, with wrapped ones joined. The commands in a code block under "Never run
/// these" become items of that list.
pub fn unwrapped(text: &str) -> String {
    let mut spoken = markdown::spoken_lines(text).peekable();
    let (mut result, mut last) = (String::new(), "");
    let (mut lead_in, mut is_banned) = ("", None);
    for (index, line) in text.lines().enumerate() {
        if spoken.next_if(|(number, _)| *number == index + 1).is_some() {
            let is_joined = is_wrapped(last, line);
            result.extend([if is_joined { " " } else { "\n" }, line.trim_start()]);
            last = line;
            if !line.trim().is_empty() {
                (lead_in, is_banned) = (line, None);
            }
        } else {
            last = "";
            let is_banned = is_banned.get_or_insert_with(|| heads_bans(lead_in));
            let (command, remark) = line.split_once('#').unwrap_or((line, ""));
            // A block may go on to show the right way.
            *is_banned &= !command.trim().is_empty() || read(remark).all(|it| it.has(Forbid));
            let is_command =
                command.trim_start().starts_with(|c: char| c.is_ascii_lowercase() || c == '.' || c == '$')
                    && !command.contains(['(', '=', ';', ':', '`']);
            if *is_banned && is_command && !read(remark).any(|it| it.has(Passed)) {
                result.extend(["\n- `", command.trim().trim_start_matches("$ "), "`"]);
            }
        }
    }
    result
}

fn heads_bans(line: &str) -> bool {
    read(line).last().is_some_and(|sentence| sentence.as_lead_in(line) == Some(Forbid))
}

fn is_wrapped(line: &str, next: &str) -> bool {
    let (line, next) = (line.trim_end(), next.trim_start());
    let is_open = line.ends_with(|c: char| c.is_alphanumeric() || matches!(c, ',' | '`' | '*' | '、' | '，'))
        && !line.starts_with(['#', '|']);
    let continues = next.starts_with(|c: char| (c.is_alphabetic() && !c.is_uppercase()) || c == '`')
        && !is_list_item(next);
    // In chat, people leave out full stops.
    let starts_ban = || read(next).next().is_some_and(|it| it.all(Forbid).any(|cue| cue.span.start == 0));
    let ends_on_cue =
        || read(line).last().is_some_and(|it| it.all(Forbid).any(|cue| cue.span.end == it.text.len()));
    is_open
        && continues
        && (line.len() >= MIN_WRAPPED_BYTES || next.starts_with('`') || ends_on_cue())
        && !starts_ban()
}
