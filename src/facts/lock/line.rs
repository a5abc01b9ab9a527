//! The parts of one line of a checklist: marker, box, priority tag and `verify:` clause.
//!
//! A Markdown parser would not do here: it takes `[]`, `[~]` and indented items for plain text or code,
//! and an open requirement must never be missed.

use unicode_normalization::UnicodeNormalization;

use super::Priority;

const REQUIRED: [&str; 7] = ["must", "shall", "required", "mandatory", "필수", "必須", "必须"];
const OPTIONAL: [&str; 13] = [
    "should", "could", "nice", "opt", "optional", "if", "may", "won't", "wont", "선택", "권장", "任意",
    "可选",
];
/// Words that may follow a tag's first word, as in "Must have" and "Nice to have".
const FILLERS: [&str; 11] =
    ["not", "to", "have", "haves", "do", "fix", "pass", "items", "requirements", "features", "criteria"];
const EMPHASIS: [char; 4] = ['*', '_', '~', ' '];

/// Undoes what editors and input methods do to a line: odd spaces, wide forms, escapes and quoting.
pub fn normalise(line: &str) -> String {
    let uncoloured = line.contains('\u{1b}').then(|| anstream::adapter::strip_str(line).to_string());
    let plain = uncoloured.as_deref().unwrap_or(line).nfkc().filter_map(|c| match c {
        '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' | '\u{ad}' | '\u{fe0f}' => None,
        '【' | '〔' => Some('['),
        '】' | '〕' => Some(']'),
        '’' => Some('\''),
        _ => Some(c),
    });
    let mut line: String = plain.collect();
    for (written, meant) in [
        ("\t", "    "),
        ("&nbsp;", " "),
        ("\\[", "["),
        ("\\]", "]"),
        ("\\-", "-"),
        ("\\*", "*"),
        ("\\_", "_"),
    ] {
        if line.contains(written) {
            line = line.replace(written, meant);
        }
    }
    let mut unquoted = line.trim_end();
    while let Some(rest) = unquoted.trim_start().strip_prefix('>') {
        unquoted = rest.strip_prefix(' ').unwrap_or(rest);
    }
    unquoted.to_owned()
}

/// The text after the line's list markers, if it has any.
pub fn after_marker(line: &str) -> Option<&str> {
    std::iter::successors(after_one_marker(line), |rest| after_one_marker(rest)).last()
}

fn after_one_marker(line: &str) -> Option<&str> {
    let line = line.trim_start().trim_start_matches("~~");
    // `1.`, `2)`, `(3)` and `a.`
    let counted = line.trim_start_matches('(');
    let after_count = counted
        .strip_prefix(|c: char| c.is_ascii_lowercase())
        .unwrap_or_else(|| counted.trim_start_matches(|c: char| c.is_ascii_digit()));
    let rest = if after_count.len() < counted.len() {
        after_count.strip_prefix(['.', ')', '、'])?
    } else {
        line.strip_prefix(['-', '*', '+', '•', '・', '·', '–', '—', '−', '‐', '●', '◦', '▪'])?
    };
    let is_emphasis = line.starts_with("*[") && line[1..].contains('*');
    (rest.starts_with([' ', '[', '☐']) && !is_emphasis).then(|| rest.trim_start())
}

/// Whether the leading box is ticked, and the text after it.
pub fn leading_box(text: &str) -> Option<(bool, &str)> {
    let text = text.trim_start_matches(EMPHASIS);
    if let Some(rest) = text.strip_prefix(['☐', '□', '⬜']) {
        return Some((false, rest));
    }
    let (inside, rest) = text.strip_prefix('[')?.split_once(']')?;
    let mark = inside.trim();
    let is_link = !mark.is_empty() && rest.starts_with('(') && find_tag(rest).is_none_or(|tag| !tag.leads);
    // In spec-kit, `[P]` says that a task may run in parallel.
    let is_box = mark != "P"
        && mark.chars().count() <= 1
        && !mark.starts_with(|c: char| c.is_ascii_digit())
        && !is_link;
    is_box.then_some((mark.eq_ignore_ascii_case("x"), rest))
}

/// The priority that the whole of `words` names: "MUST NOT", "Nice to have", "must-1".
pub fn priority(words: &str) -> Option<Priority> {
    if words.len() > 40 {
        return None;
    }
    let words = words.to_lowercase();
    let mut words = words.split(|c: char| !c.is_alphanumeric() && c != '\'').filter(|word| !word.is_empty());
    let first = words.find(|word| !word.trim_start_matches('p').starts_with(|c: char| c.is_ascii_digit()))?;
    if !words.all(|word| FILLERS.contains(&word) || word.trim_start_matches('p').parse::<u8>().is_ok()) {
        return None;
    }
    let is_optional = OPTIONAL.contains(&first).then_some(Priority::Optional);
    REQUIRED.contains(&first).then_some(Priority::Required).or(is_optional)
}

pub struct Tag {
    pub priority: Priority,
    /// It comes first, or after nothing but a label such as `FR-03`.
    pub leads: bool,
    pub ends: bool,
    /// The text without the tag.
    pub rest: String,
}

/// The priority tag outside inline code: the first, unless a remark such as "(optional)" precedes a `[MUST]`.
pub fn find_tag(text: &str) -> Option<Tag> {
    let first = first_tag(text, false)?;
    Some(if first.priority == Priority::Optional { first_tag(text, true).unwrap_or(first) } else { first })
}

fn first_tag(text: &str, only_square: bool) -> Option<Tag> {
    let start = text.len() - without_label(text).trim_start_matches(EMPHASIS).len();
    let cut = |priority, from: usize, to: usize| {
        let before = text[..from].trim_end_matches(['*', '_', '`']);
        let after = text[to..].trim_start_matches(['*', '_', '`', ':', ' ']);
        // "MUST NOT" and "MUST" differ in what they ask.
        let negation = if text[from..to].to_ascii_lowercase().contains("not") { "Not: " } else { "" };
        let is_ornament = |word: &str| word.starts_with('[') || !word.contains(char::is_alphanumeric);
        let leads = from <= start || text[start..from].split_whitespace().all(is_ornament);
        Tag { priority, leads, ends: after.is_empty(), rest: format!("{before}{negation}{after}") }
    };
    let lead = &text[start..];
    let named = lead.find([':', '*']).filter(|_| lead.starts_with(char::is_alphabetic));
    let shouted = lead.find(' ').filter(|end| ["MUST", "SHOULD", "COULD"].contains(&&lead[..*end]));
    if let Some((priority, end)) = named
        .into_iter()
        .chain(shouted)
        .filter(|_| !only_square)
        .find_map(|end| Some((priority(&lead[..end])?, end)))
    {
        return Some(cut(priority, start, start + end));
    }
    let mut in_code = false;
    text.char_indices().find_map(|(at, c)| {
        in_code ^= c == '`';
        let close = match c {
            '[' => ']',
            '(' if !only_square => ')',
            _ => return None,
        };
        let length = text[at..text.floor_char_boundary(at + 42)].find(close)?;
        let end = at + length + 1;
        let is_whole_span = at == start + 1 && text[end..].starts_with('`');
        let is_call = c == '(' && text[..at].ends_with(|c: char| c.is_ascii_alphanumeric());
        let priority =
            priority(&text[at + 1..at + length]).filter(|_| (!in_code || is_whole_span) && !is_call)?;
        let tag = cut(priority, if in_code { start } else { at }, end);
        let is_mention = priority == Priority::Optional && !tag.leads && describes_next_word(text, at..end);
        (!is_mention).then_some(tag)
    })
}

/// "Add the (optional) coupon field" is required, and "Add a cache (optional) for speed" is not.
fn describes_next_word(text: &str, span: std::ops::Range<usize>) -> bool {
    const LINKS: &[&str] = &[
        "and", "as", "at", "but", "by", "for", "from", "if", "in", "later", "on", "once", "only", "or", "so",
        "to", "using", "via", "when", "with",
    ];
    let next = text[span.end..].split_whitespace().next().unwrap_or_default();
    text[..span.start].trim_end().ends_with(char::is_alphabetic)
        && text[span].contains(char::is_lowercase)
        && next.starts_with(|c: char| c.is_alphabetic() || c == '`')
        && !LINKS.contains(&next)
}

/// The text after a leading number or id: `1.2`, `T001`, `FR-03:`.
pub fn without_label(text: &str) -> &str {
    let Some((first, rest)) = text.trim_start().split_once(' ') else { return text };
    let label = first.trim_matches(['*', '_', ':', '[', ']', '(', ')']);
    let is_id_part = |c: char| c.is_ascii_uppercase() || c.is_ascii_digit() || matches!(c, '.' | '-');
    let is_label = label.chars().all(is_id_part)
        && label.trim_end_matches('.').ends_with(|c: char| c.is_ascii_digit())
        && !label.bytes().all(|byte| byte.is_ascii_digit());
    if is_label { rest } else { text }
}

/// Takes every `(verify: a, b)` clause out of `text`, and returns the names.
pub fn take_verify(text: &mut String) -> Vec<String> {
    let mut names = Vec::new();
    let mut kept = String::new();
    let mut rest = text.as_str();
    while let Some((before, clause, after)) = next_verify_clause(rest) {
        kept.push_str(before.trim_end());
        names.extend(split_names(clause));
        rest = after;
    }
    *text = kept + rest;
    names
}

fn next_verify_clause(text: &str) -> Option<(&str, &str, &str)> {
    let (open, colon) = text.match_indices(['(', '[']).find_map(|(open, _)| {
        let colon = open + text[open..text.floor_char_boundary(open + 14)].find(':')?;
        text[open + 1..colon].trim_matches(EMPHASIS).eq_ignore_ascii_case("verify").then_some((open, colon))
    })?;
    let mut depth = 1;
    let length = text[colon..].find(|c| {
        depth += i32::from(matches!(c, '(' | '[')) - i32::from(matches!(c, ')' | ']'));
        depth == 0
    });
    let close = length.map_or(text.len(), |length| colon + length);
    Some((&text[..open], &text[colon + 1..close], text.get(close + 1..).unwrap_or_default()))
}

/// Commas separate names, except inside quotes, code and a parameter list.
pub fn split_names(clause: &str) -> Vec<String> {
    let (mut quoted, mut depth) = (false, 0);
    let names = clause.split(|c| {
        quoted ^= matches!(c, '"' | '`');
        depth += i32::from(matches!(c, '(' | '[')) - i32::from(matches!(c, ')' | ']'));
        c == ',' && !quoted && depth == 0
    });
    let names = names.map(|name| name.trim_matches([' ', '*', '`', '"', '\'', '“', '”']));
    names.filter(|name| !name.is_empty()).map(str::to_owned).collect()
}
