//! Judges a whole conversation, or plain text.

use std::path::Path;

use anyhow::Result;

use crate::base::text;
use crate::checks::conversation::{self, Conversation, INSTRUCTION_FILES, REPEAT_DAYS};
use crate::checks::phrases;
use crate::facts::agents::{self, Source};
use crate::facts::prose::OwnRules;
use crate::model::{Check, Config, Event, Finding, Report};
use crate::system::git::Place;
use crate::system::store::log::{self, Origin};
use crate::system::{files, transcripts};

pub enum Input<'a> {
    /// `-` is the standard input.
    File(&'a Path),
    Text(&'a str),
}

pub struct Request<'a> {
    pub input: Input<'a>,
    /// The repository whose instruction files, own rules and log apply.
    pub place: Option<&'a Place>,
    pub config: &'a Config,
    pub span: Span,
}

/// What is reported on. Earlier bans hold all the same.
#[derive(Clone, Copy)]
pub enum Span {
    Whole,
    LastCalls(usize),
    /// Since the user last spoke.
    LastTurn,
}

pub struct Reviewed {
    /// With the config's tiers applied.
    pub report: Report,
    /// What the log calls the conversation. Plain text is none.
    pub conversation: Option<String>,
}

/// Judges a conversation or plain text, without printing or logging.
pub fn judge(request: &Request) -> Result<Reviewed> {
    let root = request.place.map(|place| place.root.as_path());
    let own = OwnRules::load(root)?;
    let mut conversation = Conversation::new(root);
    conversation.adopt(&request.config.agent, &instructions(root)?);
    // A format without ids is known by its file, or else by how it starts, which stays as it grows.
    let mut opening = Vec::new();
    let mut observe = |event: Event| {
        conversation.observe(&event);
        conversation.apply(&own, &event);
        if opening.len() < 8 {
            opening.push(text::digest([format!("{event:?}")]));
        }
    };
    let source = match request.input {
        Input::File(path) => transcripts::read_ahead(path, &mut observe)?,
        Input::Text(text) => agents::read_transcript(text.as_bytes(), &mut observe)?,
    };

    let fail_on = Some(request.config.blocking_tier());
    let mut report = Report { fail_on, ignores_waivers: true, ..Report::default() };
    let retiered = |findings: Vec<Finding>| -> Vec<Finding> {
        findings.into_iter().filter_map(|finding| request.config.retier(finding)).collect()
    };
    let id = match source {
        Source::Text(text) => {
            report.ran(Check::Phrases);
            report.add(retiered(phrases::check_plain_text(&text, &own)));
            None
        }
        Source::Conversation { id, notes, .. } => {
            let file = if let Input::File(path) = request.input { path.canonicalize().ok() } else { None };
            opening.truncate(if file.is_some() { 1 } else { usize::MAX });
            opening.extend(file.map(|path| path.display().to_string()));
            let id = id.unwrap_or_else(|| text::digest(opening)[..16].to_owned());
            let findings = match request.span {
                Span::Whole => conversation.findings(),
                Span::LastCalls(count) => conversation.findings_in_last(count),
                Span::LastTurn => conversation.turn_findings(),
            };
            let origin = Origin {
                repository: request.place.map(Place::name),
                conversation: Some(id.clone()),
                ..Origin::default()
            };
            report.ran(Check::Transcript);
            report.add(retiered(with_repeats(retiered(findings), &origin)));
            report.notes = notes;
            Some(id)
        }
    };
    Ok(Reviewed { report, conversation: id })
}

/// The name and text of each instruction file at `root`.
pub fn instructions(root: Option<&Path>) -> Result<Vec<(String, String)>> {
    let mut found = Vec::new();
    for name in INSTRUCTION_FILES {
        let text = root.map(|root| files::read_text(&root.join(name))).transpose()?.flatten();
        found.extend(text.map(|text| (name.to_owned(), text)));
    }
    Ok(found)
}

/// Adds `same-mistake-repeat` for violations that the log shows in other conversations.
pub fn with_repeats(findings: Vec<Finding>, origin: &Origin) -> Vec<Finding> {
    let earlier = || origin.repository.iter().flat_map(|name| log::recent(name, REPEAT_DAYS)).collect();
    conversation::with_repeats(findings, origin.conversation.as_deref().unwrap_or_default(), earlier)
}
