//! A word's value, with its quotes and escapes removed.

use std::collections::HashMap;

use tree_sitter::Node;

pub type Variables = HashMap<String, String>;

/// Longer values are not filled in, so that `a=$a$a` cannot grow without end.
const MAX_VALUE_BYTES: usize = 1024;

pub fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.children(&mut node.walk()).collect()
}

pub fn text<'a>(node: Node, source: &'a str) -> &'a str {
    source.get(node.byte_range()).unwrap_or_default()
}

pub fn value(node: Node, source: &str, variables: &Variables) -> String {
    let written = text(node, source);
    match node.kind() {
        "word" => unescape(written, |_| true),
        "raw_string" => inside(written, "'").to_owned(),
        "ansi_c_string" => {
            inside(&written[1..], "'").replace("\\n", "\n").replace("\\t", "\t").replace("\\'", "'")
        }
        "simple_expansion" | "expansion" => {
            let name = written.trim_start().trim_start_matches(['$', '{']).trim_end_matches('}');
            let known = variables.get(name).filter(|value| value.len() <= MAX_VALUE_BYTES);
            // Inside quotes, the grammar counts leading blanks as part of the expansion.
            let blanks = &written[..written.len() - written.trim_start().len()];
            known.map_or_else(|| written.to_owned(), |value| format!("{blanks}{value}"))
        }
        "string" => {
            let literal = |range| unescape(source.get(range).unwrap_or_default(), |c| "\"\\$`\n".contains(c));
            let (mut joined, mut at) = (String::new(), node.start_byte() + 1);
            for part in children(node).into_iter().filter(|part| part.kind().ends_with("expansion")) {
                joined += &literal(at..part.start_byte());
                joined += &value(part, source, variables);
                at = part.end_byte();
            }
            joined + &literal(at..node.end_byte().saturating_sub(1))
        }
        "concatenation" | "command_name" | "variable_assignment" => {
            children(node).into_iter().map(|part| value(part, source, variables)).collect()
        }
        _ => written.to_owned(),
    }
}

fn inside<'a>(quoted: &'a str, quote: &str) -> &'a str {
    let opened = quoted.strip_prefix(quote).unwrap_or(quoted);
    opened.strip_suffix(quote).unwrap_or(opened)
}

fn unescape(written: &str, is_escapable: impl Fn(char) -> bool) -> String {
    let mut plain = String::with_capacity(written.len());
    let mut characters = written.chars().peekable();
    while let Some(c) = characters.next() {
        match characters.next_if(|next| c == '\\' && is_escapable(*next)) {
            Some('\n') => {}
            escaped => plain.push(escaped.unwrap_or(c)),
        }
    }
    plain
}
