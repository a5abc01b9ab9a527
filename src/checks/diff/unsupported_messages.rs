//! `message-unsupported`: a commit message names added code or files that the change does not have.

use crate::base::words::{self, is_among};
use crate::base::{markdown, paths, text};
use crate::checks::diff::thresholds;
use crate::facts::code::is_named_in;
use crate::model::{Change, Finding, RuleId, Subject, SubjectKind, path_kind};

const VERBS: &[&str] = &[
    "add", "adds", "added", "implement", "implements", "implemented", "create", "creates", "created",
    "introduce", "introduces", "introduced",
];
/// What follows these explains what is added, and is no part of it.
const ENDINGS: &[&str] = &[
    "for", "from", "in", "on", "of", "with", "without", "by", "as", "at", "so", "that", "which", "when",
    "if", "using", "via", "like", "instead", "because", "since", "but", "after", "before", "about", "per",
    "remove", "drop", "rename", "replace", "replacing", "fix", "-", "—",
];
/// After a name, these say that it is one of the code's, and no product's.
const CODE_NOUNS: &[&str] = &[
    "function", "method", "class", "struct", "type", "interface", "helper", "constant", "component", "test",
];

/// A name that a line of the message says was added.
struct Claim<'a> {
    name: &'a str,
    line: &'a str,
}

/// Only the newest message is judged, since a later commit may rename or take back what an earlier one added.
/// People say "add" of a new use too, so a name that the project has is no fault if any code changes.
pub fn find(change: &Change) -> Option<Finding> {
    let mut claims = claims(change.messages.first()?);
    claims.truncate(thresholds::MAX_CLAIMS);
    drop_changed(change, &mut claims);
    let has_code = change.files.is_empty() || change.files.iter().any(|file| !is_paperwork(&file.path));
    // One name beside a tracker entry may be what the entry is about.
    if has_code || claims.len() < 2 {
        drop_present(change, &mut claims);
    }
    let first = claims.first()?;
    let names: Vec<_> = claims.iter().map(|claim| format!("`{}`", claim.name)).collect();
    let message = format!("The message adds {}, which the change does not have", text::list_some(&names, 4));
    let subject = |claim: &Claim| {
        let kind = if is_file(claim.name) { SubjectKind::File } else { SubjectKind::Function };
        Subject::new("", kind, claim.name).part("only in the message")
    };
    Some(
        Finding::new(RuleId::MessageUnsupported, message)
            .evidence(first.line)
            .about(claims.iter().map(subject)),
    )
}

fn claims(message: &str) -> Vec<Claim<'_>> {
    let mut found: Vec<Claim> = Vec::new();
    let mut is_planned = false;
    for (number, (_, line)) in markdown::spoken_lines(message).enumerate() {
        let line = line.trim();
        // A squashed branch lists its commits, oldest first, and the later ones may undo the earlier.
        if line.starts_with("* ") && message.matches("\n\n* ").count() > 1 {
            break;
        }
        if number > 0 && (line.ends_with(':') || line.starts_with('#')) {
            is_planned = announces_plans(line);
        }
        for name in added_names(line).into_iter().filter(|_| !is_planned) {
            if found.iter().all(|claim| claim.name != name) {
                found.push(Claim { name, line });
            }
        }
    }
    found
}

fn announces_plans(heading: &str) -> bool {
    const WORDS: &[&str] =
        &["next", "todo", "future", "remaining", "follow", "later", "planned", "not", "issues", "tasks"];
    words::of_name(heading).iter().any(|word| is_among(word, WORDS))
}

/// The names that follow the verb with which the line starts, after any bullet or label.
fn added_names(line: &str) -> Vec<&str> {
    let all: Vec<_> =
        line.split_whitespace().skip_while(|word| !word.contains(char::is_alphabetic)).collect();
    let is_verb = |at: &usize| all.get(*at).is_some_and(|word| is_among(&word.to_ascii_lowercase(), VERBS));
    let is_labelled = all.first().is_some_and(|label| label.ends_with(':') && !announces_plans(label));
    let Some(verb) = (0..=usize::from(is_labelled)).find(is_verb) else { return Vec::new() };
    let mut names = Vec::new();
    for (at, &word) in all.iter().enumerate().skip(verb + 1) {
        let next = all.get(at + 1).map_or("", |next| next.trim_end_matches([',', ':', '.', 's']));
        // "to" leads to a place, or else to a purpose.
        let is_purpose = word == "to" && !is_code_name(bare(next));
        if is_among(word, ENDINGS) || is_purpose || word.starts_with('(') {
            break;
        }
        let name = bare(word);
        let is_marked = word.contains("()") || is_among(next, CODE_NOUNS) || name.starts_with("Test");
        let is_compound = name.chars().all(is_name_part) && words::of_name(name).len() > 1;
        // `GitHub` and `macOS` are spelled like code, so such names count only where the text says so.
        if is_file(name) || is_code_name(name) || (is_compound && is_marked) {
            names.push(name);
        }
        if word.ends_with(['.', ';']) {
            break;
        }
    }
    names
}

fn bare(word: &str) -> &str {
    word.trim_matches(['`', '\'', '"', ',', '.', ':', ';', '*']).trim_end_matches("()")
}

fn is_name_part(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}

/// `parse_date` or `parseDate`.
fn is_code_name(name: &str) -> bool {
    let words = words::of_name(name);
    let is_camel =
        name.starts_with(char::is_lowercase) && !name.ends_with(char::is_uppercase) && words[0].len() > 1;
    name.chars().all(is_name_part) && words.len() > 1 && (name.contains('_') || is_camel)
}

/// A source file of the project. `Node.js` and its like are not.
fn is_file(name: &str) -> bool {
    let is_plain = name.chars().all(|letter| is_name_part(letter) || "/.-".contains(letter));
    is_plain
        && !name.starts_with(['/', '.'])
        && path_kind::is_source(name)
        && (paths::extension(name) != "js"
            || name.contains(['/', '_', '-'])
            || path_kind::is_named_as_test(name))
}

/// Trackers and change logs repeat what a message says, so they bear nothing out.
fn is_witness(path: &str) -> bool {
    let is_log =
        path_kind::is_prose(path) && paths::file_name(path).to_ascii_lowercase().starts_with("change");
    !is_log && paths::extension(path) != "jsonl"
}

fn is_paperwork(path: &str) -> bool {
    !is_witness(path)
        || (paths::is_under(path, "docs") && !path_kind::is_source(path) && !path_kind::is_prose(path))
}

/// Drops the names that the change holds on either side, in whichever naming style.
fn drop_changed(change: &Change, claims: &mut Vec<Claim>) {
    let styleless = |text: &str| text.replace(['_', '-'], "").to_ascii_lowercase();
    let witnesses = || change.files.iter().filter(|file| is_witness(&file.path));
    let texts = || witnesses().flat_map(|it| [Some(&*it.path), it.after.text(), it.before.text()]).flatten();
    claims.retain(|claim| !texts().any(|text| text.contains(claim.name)));
    for text in texts() {
        if claims.is_empty() {
            return;
        }
        let text = styleless(text);
        claims.retain(|claim| !text.contains(&styleless(paths::file_name(claim.name))));
    }
}

fn drop_present(change: &Change, claims: &mut Vec<Claim>) {
    let tree = change.tree;
    claims.retain(|claim| !tree.paths().iter().any(|path| is_named_in(path, paths::file_name(claim.name))));
    claims.retain(|claim| is_file(claim.name) || tree.mentions(&[claim.name], &is_witness).next().is_none());
}
