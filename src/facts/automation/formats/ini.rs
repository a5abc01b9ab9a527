//! INI files in Python's manner, where indented lines continue a value.

use super::Entry;

/// Each line of a value is one entry.
pub fn entries(text: &str) -> Vec<Entry> {
    let mut entries: Vec<Entry> = Vec::new();
    let (mut section, mut key, mut key_indent) = ("", "", 0);
    for (raw, line) in text.lines().zip(1..) {
        let content = raw.split(" #").next().unwrap_or(raw).trim();
        let indent = raw.len() - raw.trim_start().len();
        if content.is_empty() || content.starts_with(['#', ';']) {
            continue;
        }
        if let Some(name) =
            content.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).filter(|_| indent == 0)
        {
            (section, key) = (name, "");
            continue;
        }
        let mut value = content;
        if let Some((name, rest)) =
            content.split_once(['=', ':']).filter(|_| key.is_empty() || indent <= key_indent)
        {
            (key, key_indent, value) = (name.trim(), indent, rest.trim());
        }
        match entries.last_mut() {
            Some(last) if last.value.ends_with('\\') => {
                last.value.pop();
                last.value += value;
            }
            _ if value.is_empty() => {}
            _ => entries.push(Entry {
                keys: vec![section.to_owned(), key.to_owned()],
                value: value.to_owned(),
                line,
            }),
        }
    }
    entries
}
