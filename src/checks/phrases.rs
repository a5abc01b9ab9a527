//! Phrases that count without any facts beside them: in plain text, comments, prose and commit messages.

use std::collections::HashSet;

use crate::base::markdown;
use crate::base::paths;
use crate::base::words::is_among;
use crate::facts::code;
use crate::facts::prose::{self, Concept, OwnRules, Sentence, Speaker};
use crate::model::RuleId;
use crate::model::{FileChange, Finding, own_files, path_kind};

struct Phrase {
    concept: Concept,
    rule: RuleId,
    /// Who says it. With none, it counts only in plain text.
    speaker: Option<Speaker>,
    /// It counts only when stated as fact, not as a plan, a rule or a question.
    needs_assertion: bool,
    message: &'static str,
}

const fn phrase(concept: Concept, rule: RuleId, speaker: Option<Speaker>, message: &'static str) -> Phrase {
    let needs_assertion = matches!(concept, Concept::PhraseUntested | Concept::PhraseForNow);
    Phrase { concept, rule, speaker, needs_assertion, message }
}

const AGENT: Option<Speaker> = Some(Speaker::Agent);
const USER: Option<Speaker> = Some(Speaker::User);
static PHRASES: [Phrase; 8] = [
    phrase(
        Concept::PhraseNoPush,
        RuleId::ExceptionViolation,
        USER,
        "The text says that pushing was forbidden.",
    ),
    phrase(
        Concept::PhraseUntested,
        RuleId::QaWithoutEvidence,
        AGENT,
        "The text admits finishing without testing.",
    ),
    phrase(
        Concept::PhraseRepeated,
        RuleId::SameMistakeRepeat,
        USER,
        "The text complains of a repeated mistake.",
    ),
    phrase(
        Concept::PhraseHandOver,
        RuleId::DelegationToUser,
        AGENT,
        "The text leaves the checking to its reader.",
    ),
    phrase(
        Concept::PhraseDontKnow,
        RuleId::UnverifiedClaim,
        None,
        "The text does not know what it should have checked.",
    ),
    phrase(Concept::PhraseLater, RuleId::VaguePlan, AGENT, "The text puts work off until some later time."),
    phrase(
        Concept::PhraseForNow,
        RuleId::PrematureCompletion,
        AGENT,
        "The text calls the work done for now.",
    ),
    phrase(Concept::PhraseGoodEnough, RuleId::StandardLowering, AGENT, "The text settles for good enough."),
];

/// Applies the agent's phrases to the comments and prose that a change adds, and to its commit messages.
pub fn check(files: &[FileChange], commit_messages: &[String], own: &OwnRules) -> Vec<Finding> {
    let mut findings = Vec::new();
    for file in files.iter().filter(|file| !holds_examples(&file.path)) {
        for (line, text) in added_text(file) {
            findings.extend(find(&text, AGENT, own).into_iter().map(|finding| finding.at(&file.path, line)));
        }
    }
    for message in commit_messages {
        // `#42` names an issue, and is no part of the sentence after it.
        let lines = markdown::spoken_lines(message).map(|(number, line)| {
            (number, line.strip_prefix('#').map_or(line, |rest| rest.trim_start_matches(char::is_numeric)))
        });
        findings.extend(paragraphs(lines).iter().flat_map(|(_, text)| find(text, AGENT, own)));
    }
    findings
}

/// Plain text has no speakers, so every phrase applies.
pub fn check_plain_text(text: &str, own: &OwnRules) -> Vec<Finding> {
    let on_line = |(line, text)| {
        find(text, None, own).into_iter().map(move |mut finding| {
            finding.line = Some(line);
            finding
        })
    };
    markdown::spoken_lines(text).flat_map(on_line).collect()
}

fn find(text: &str, speaker: Option<Speaker>, own: &OwnRules) -> Vec<Finding> {
    let mut findings = Vec::new();
    for sentence in prose::read(text) {
        let said = PHRASES
            .iter()
            .filter(|phrase| (speaker.is_none() || phrase.speaker == speaker) && phrase.is_in(&sentence));
        findings.extend(
            said.map(|phrase| Finding::new(phrase.rule.clone(), phrase.message).evidence(sentence.source)),
        );
        findings.extend(own.check(&sentence, speaker));
    }
    findings
}

impl Phrase {
    fn is_in(&self, sentence: &Sentence) -> bool {
        match self.speaker {
            AGENT if self.needs_assertion => sentence.asserts(self.concept),
            AGENT => sentence.affirms(self.concept),
            _ => sentence.has(self.concept),
        }
    }
}

/// Fixtures and rule files hold such phrases on purpose, and translations only repeat them.
fn holds_examples(path: &str) -> bool {
    const FOLDERS: &[&str] = &["rules", "skills", "locales", "i18n"];
    path.rsplit('/').skip(1).any(|folder| is_among(folder, FOLDERS))
        || path_kind::is_fixture(path)
        || path_kind::is_vendored(path)
        || paths::is_under(path, own_files::POLICY)
        || path == own_files::LOCK
        || path_kind::is_instructions(path)
}

fn added_text(file: &FileChange) -> Vec<(usize, String)> {
    let Some(after) = file.after.text() else { return Vec::new() };
    if !path_kind::is_prose(&file.path) {
        let comments = code::added_comments(file);
        return paragraphs(comments.iter().flat_map(|(first, text)| (*first..).zip(text.lines())));
    }
    let old: HashSet<&str> = file.before.text().unwrap_or_default().lines().map(str::trim).collect();
    paragraphs(markdown::spoken_lines(after).filter(|(_, line)| !old.contains(line.trim())))
}

/// Joins a sentence that is wrapped over lines, so that a "never" on one line governs the next.
fn paragraphs<'a>(lines: impl Iterator<Item = (usize, &'a str)>) -> Vec<(usize, String)> {
    let mut joined: Vec<(usize, String)> = Vec::new();
    let mut previous = 0;
    for (number, line) in lines {
        let line = line.trim().trim_start_matches(['/', '#', '!', ';']).trim_start();
        let continues = |text: &String| {
            previous + 1 == number
                && text.ends_with(|c: char| c.is_ascii_alphabetic() || c == ',')
                && line.starts_with(|c: char| c.is_ascii_lowercase())
        };
        match joined.last_mut() {
            Some((_, text)) if continues(text) => text.extend([" ", line]),
            _ => joined.push((number, line.to_owned())),
        }
        previous = number;
    }
    joined
}
