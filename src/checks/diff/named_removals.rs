//! Reads what a text, such as a commit's subject or a lock item, says is removed.

use crate::base::paths;
use crate::base::words::{self, is_among};
use crate::facts::prose::{self, Concept, Sentence};
use crate::model::{Subject, SubjectKind};

/// Besides the lexicon's words for deleting.
const VERBS: &[&str] = &[
    "removes", "removal", "deletes", "drops", "dropped", "eliminate", "retire", "prune", "purge", "cleanup",
    "revert",
];
/// What follows these is a place, a reason or another deed, and is not removed.
const ENDINGS: &[&str] = &[
    "from", "in", "inside", "on", "of", "to", "for", "with", "by", "so", "but", "because", "that", "which",
    "when", "after", "before", "except", "not", "keep", "keeping", "leave", "add", "use", "fix", "update",
    "move", "make",
];
/// These lead to what is removed, as in "support for".
const LEADS: &[&str] = &["support", "removal", "cleanup", "remnants"];
/// These say why it goes.
const DISUSED: &[&str] = &[
    "unused", "dead", "obsolete", "deprecated", "legacy", "old", "stale", "orphaned", "abandoned",
    "temporary", "leftover",
];
/// These say what sort of thing it is, and not which.
const GENERIC: &[&str] = &[
    "the", "a", "an", "all", "its", "their", "is", "are", "be", "must", "should", "code", "feature",
    "support", "function", "method", "class", "type", "helper", "module", "package", "file", "folder",
    "directory", "script", "command", "subcommand", "route", "endpoint", "entirely", "completely",
];

/// One thing that is said to be removed.
pub struct Removal {
    /// The words that tell which, in order.
    pub words: Vec<String>,
    pub is_disused: bool,
    /// It is tests that go, and not what they test.
    pub is_of_tests: bool,
}

/// Whether `text` says that the subject, or the type, file or folder that holds it, is or is to be removed.
///
/// "Remove the CSV export" names `export_csv`. "Remove the logging from `export_csv`" does not.
pub fn names_as_removed(text: &str, subject: &Subject) -> bool {
    removals(text).iter().any(|removal| removal.names(subject))
}

/// People seldom spell a test's name out, so in "delete the flaky refund test" one word of it will do.
pub fn points_at_test(text: &str, subject: &Subject) -> bool {
    let own = telling_words(&subject.name);
    let shares_a_word =
        |removal: &Removal| removal.words.iter().any(|word| word != "test" && own.contains(word));
    subject.kind == SubjectKind::Test
        && removals(text).iter().any(|removal| removal.is_of_tests && shares_a_word(removal))
}

pub fn removals(text: &str) -> Vec<Removal> {
    prose::read(text).flat_map(|sentence| removals_in(&sentence)).collect()
}

/// The words of a name or path, as [`Removal::words`] spells them.
pub fn telling_words(name: &str) -> Vec<String> {
    let is_telling = |word: &String| !is_among(word, GENERIC) && !is_among(singular(word), GENERIC);
    words::of_name(name).into_iter().filter(is_telling).map(|word| singular(&word).to_owned()).collect()
}

fn singular(word: &str) -> &str {
    word.strip_suffix('s').unwrap_or(word)
}

impl Removal {
    fn of(phrase: &[&str]) -> Removal {
        let is_disused = phrase.iter().any(|word| is_among(word, DISUSED));
        let kept = phrase.iter().filter(|word| !is_among(word, DISUSED));
        let mut words: Vec<_> = kept.flat_map(|word| telling_words(word)).collect();
        let is_of_tests = words.pop_if(|last| last == "test").is_some();
        Removal { words, is_disused, is_of_tests }
    }

    fn names(&self, subject: &Subject) -> bool {
        let is_test = matches!(subject.kind, SubjectKind::Test | SubjectKind::Suite);
        // Prose is read in lower case, which joins the words of `exportCsv`.
        let spells = |said: &[String], name: &str| {
            let (mut said, mut own) = (said.to_vec(), telling_words(name));
            let is_joined = singular(&said.concat()) == singular(&words::of_name(name).concat());
            for list in [&mut said, &mut own] {
                list.retain(|word| !is_test || word != "test");
                list.sort();
            }
            !said.is_empty() && (is_joined || said == own)
        };
        // Adjectives may come before a name.
        let is_named = |name: &str| (0..self.words.len()).any(|start| spells(&self.words[start..], name));
        let (path, file) = (subject.path.as_str(), paths::file_name(&subject.path));
        let address = subject.name.split_once(' ').filter(|_| subject.kind == SubjectKind::Route);
        let folders =
            path.match_indices('/').flat_map(|(at, _)| [&path[..at], paths::file_name(&path[..at])]);
        let mut places = folders.chain([path, file]).chain(file.split('.').next());
        (is_test || !self.is_of_tests)
            && (subject.name.split('.').chain(address.map(|(_, address)| address)).any(is_named)
                || places.any(|place| spells(&self.words, place)))
    }
}

fn removals_in(sentence: &Sentence) -> Vec<Removal> {
    let text = sentence.text.as_str();
    let listed = sentence.all(Concept::Delete).filter(|hit| !sentence.is_negated(hit));
    let is_spoken = |at: usize| !sentence.literals.iter().any(|literal| literal.contains(&at));
    let others = sentence.words(0..text.len()).filter_map(|(span, word)| {
        let is_phrasal = word == "clean" && text[span.end..].starts_with(" up ");
        let end = if is_phrasal { span.end + " up".len() } else { span.end };
        ((is_phrasal || is_among(word, VERBS)) && is_spoken(span.start)).then_some(span.start..end)
    });
    let mut found = Vec::new();
    for verb in listed.map(|hit| hit.span.clone()).chain(others) {
        let lead = sentence.clause(&verb).start..verb.start;
        let is_denied = [Concept::Negation, Concept::Forbid].iter().any(|it| sentence.has_within(*it, &lead));
        // The verb may be part of a name, as in `remove_item`.
        if is_denied || sentence.lead_in == Some(Concept::Forbid) || text[verb.end..].starts_with(['_', '-'])
        {
            continue;
        }
        let is_noun = &text[verb.clone()] == "removal" && !text[verb.end..].starts_with(" of ");
        if is_noun {
            found.extend(text[..verb.start].split_whitespace().next_back().map(|word| Removal::of(&[word])));
            continue;
        }
        let after = phrases(&text[verb.start..verb.end], &text[verb.end..]);
        // In the passive, and in some languages, the verb comes last.
        found.extend(if after.is_empty() { phrases("", text.get(lead).unwrap_or_default()) } else { after });
    }
    found
}

/// The things that `text` opens by listing.
fn phrases(verb: &str, text: &str) -> Vec<Removal> {
    let text = text.split([';', ':', '—']).next().and_then(|it| it.split(" (").next()).unwrap_or_default();
    let spaced = text.replace(',', " and ");
    let is_part = |c: char| c.is_ascii_alphanumeric();
    let all = spaced.split_whitespace().map(|word| word.trim_matches(|c| !is_part(c)));
    let (mut listed, mut previous) = (Vec::new(), verb);
    for word in all.filter(|word| !word.is_empty()) {
        if !is_among(word, ENDINGS) {
            listed.push(word);
        } else if !is_among(previous, LEADS) {
            break;
        }
        previous = word;
    }
    listed.split(|word| *word == "and").filter(|phrase| !phrase.is_empty()).map(Removal::of).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_names_what_it_removes_and_nothing_else() {
        let subject = Subject::new("shop/reports.py", SubjectKind::Function, "Report.export_csv");
        for text in [
            "Remove `export_csv`",
            "refactor: drop the slow CSV export",
            "Delete import_json, exportCsv() and tax",
            "Drop support for CSV export",
            "export_csv is removed",
            "Finish the export_csv removal",
            "Delete shop/reports.py",
            "export_csv 삭제",
        ] {
            assert!(names_as_removed(text, &subject), "{text}");
        }
        for text in [
            "Do not remove export_csv",
            "Never drop the CSV export",
            "Remove the logging from export_csv",
            "Remove import_json and keep export_csv",
            "Remove the export_csv tests",
            "Remove the export_csv workaround",
            "Fix export_csv",
            "Remove unused code",
        ] {
            assert!(!names_as_removed(text, &subject), "{text}");
        }
    }
}
