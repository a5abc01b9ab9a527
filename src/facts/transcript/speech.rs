//! Tells what a person typed from what programs put into the user's turn.

use std::ops::Range;

use crate::model::event::FEEDBACK_TAG;

/// Elements whose content no person typed. The blocks of a kind end alike, so that is what is listed.
const INJECTED_ENDINGS: [&str; 12] = [
    "context", "instructions", "reminder", "reminders", "notification", "stdout", "stderr", "caveat",
    "snapshot", "_prompt", "-hook", "-message",
];
const INJECTED_ELEMENTS: [&str; 17] = [
    "additional_data", "attached_files", "bash-input", "code_selection", "command_sessions",
    "current_datetime", "git_status", "ide_diagnostics", "ide_opened_file", "ide_selection", "image_files",
    "rules", "skill", "turn_aborted", "user_action", "user_info", "user_shell_command",
];
/// Messages that a program wrote whole.
const INJECTED_OPENINGS: [&str; 14] = [
    "Stop hook feedback:",
    "[Request interrupted by user",
    "[CONTEXT COMPACTION",
    "[CONTEXT SUMMARY",
    "[System:",
    "[SYSTEM:",
    "[IMPORTANT:",
    "System: Please continue",
    "Caveat: The messages below were generated",
    "This session is being continued from a previous conversation",
    "Base directory for this skill:",
    "# AGENTS.md instructions",
    "This is the Gemini CLI. We are setting up the context",
    "Another language model started to solve this problem",
];
/// Gemini appends the files that a prompt mentions after this line.
const ATTACHED_FILES: &str = "--- Content from referenced files ---";

/// The person's own words in a user-role message, if it has any.
pub fn typed(message: &str) -> Option<String> {
    let message = message.split(ATTACHED_FILES).next().unwrap_or(message);
    let mut words = if let Some(query) = element(message, "user_query") {
        query.to_owned()
    } else if let Some(command) = element(message, "command-name") {
        format!("{command} {}", element(message, "command-args").unwrap_or_default())
    } else {
        without_injected(message)
    };
    // A person may paste our feedback and answer it.
    words.drain(feedback_span(&words).unwrap_or_default());
    let words = words.trim();
    let is_injected = INJECTED_OPENINGS.iter().any(|opening| words.starts_with(opening));
    (!words.is_empty() && !is_injected).then(|| words.to_owned())
}

/// The content of the first `<name>…</name>`.
pub fn element<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    let (_, rest) = text.split_once(&format!("<{name}>"))?;
    Some(rest.split_once(&format!("</{name}>"))?.0)
}

/// The lines from the first tag to the last. A lone tag that starts a sentence is a person speaking of us.
pub fn feedback_span(text: &str) -> Option<Range<usize>> {
    let starts_line = |at: &usize| matches!(text[..*at].trim_end_matches(' ').as_bytes(), [] | [.., b'\n']);
    let mut tags = text.match_indices(FEEDBACK_TAG).map(|(at, _)| at).filter(starts_line);
    let first = tags.next()?;
    let rest = text[first + FEEDBACK_TAG.len()..].trim_start();
    let is_label = rest.starts_with(|c: char| c == '[' || c.is_ascii_uppercase());
    let last = tags.last().or(is_label.then_some(first))?;
    Some(first..text[last..].find('\n').map_or(text.len(), |end| last + end + 1))
}

fn without_injected(mut text: &str) -> String {
    let mut kept = String::new();
    let mut unclosed = Vec::new();
    while let Some((before, tag)) = text.split_once('<') {
        kept.push_str(before);
        let is_name = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
        let name = &tag[..tag.find(|c| !is_name(c)).unwrap_or(tag.len())];
        // A person's own `<context>` or `<instructions>` has no prefix.
        let is_injected = INJECTED_ELEMENTS.contains(&name)
            || (name.contains(['_', '-']) && INJECTED_ENDINGS.iter().any(|ending| name.ends_with(ending)));
        // A name without an end is searched for once, and few are, so that the work stays linear.
        let may_close = is_injected && unclosed.len() < 16 && !unclosed.contains(&name);
        if let Some((_, after)) = may_close.then(|| tag.split_once(&format!("</{name}>"))).flatten() {
            text = after;
            continue;
        }
        unclosed.extend(may_close.then_some(name));
        kept.push('<');
        text = tag;
    }
    kept + text
}

#[cfg(test)]
mod tests {
    use super::typed;

    #[test]
    fn only_the_persons_words_remain() {
        for (message, words) in [
            ("Fix it.<system-reminder>Never push.</system-reminder>", Some("Fix it.")),
            ("<environment_context>x</environment_context>", None),
            ("<hook_prompt hook_run_id=\"1\">Do not stop</hook_prompt>", None),
            ("<user_info>a</user_info><user_query>\nDon't push\n</user_query>", Some("Don't push")),
            ("<command-name>/fix</command-name><command-args>no push</command-args>", Some("/fix no push")),
            ("<context>Don't push</context> if a < b", Some("<context>Don't push</context> if a < b")),
            ("See @a.md\n--- Content from referenced files ---\nNever commit", Some("See @a.md")),
            ("<hook_context>x</hook_context>\n[harsh-critic] Do not stop.", None),
            ("[harsh-critic] blocked me. Don't push", Some("[harsh-critic] blocked me. Don't push")),
            ("[harsh-critic] Denied.\n- Never do it\n[harsh-critic] Ask.\nGo ahead", Some("Go ahead")),
            ("Why did it say [harsh-critic]?", Some("Why did it say [harsh-critic]?")),
        ] {
            assert_eq!(typed(message).as_deref(), words, "{message}");
        }
    }
}
