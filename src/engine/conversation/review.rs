//! Judges a whole conversation, or plain text.

use std::path::Path;

use anyhow::Result;

use super::assembly;
use crate::base::text;
use crate::checks::conversation::Removals;
use crate::checks::phrases;
use crate::engine::Policy;
use crate::facts::agents::{self, Source};
use crate::model::{Check, Event, Report};
use crate::system::git::Place;
use crate::system::store::log::Origin;
use crate::system::transcripts;

/// How many events name a conversation that has neither an id nor a file.
const NAMING_EVENTS: usize = 8;

#[derive(Clone, Copy)]
pub enum Input<'a> {
    /// `-` is the standard input.
    File(&'a Path),
    Text(&'a str),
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
    pub removals: Removals,
}

/// Judges a conversation or plain text, without printing or logging. `place` is the repository whose
/// instruction files and log apply.
pub fn judge(input: Input, span: Span, place: Option<&Place>, policy: &Policy) -> Result<Reviewed> {
    let (config, own) = (&policy.config, policy.own_rules()?);
    let mut report = Report { ignores_waivers: true, ..Report::under(config, None) };
    let mut conversation =
        assembly::begin(place.map(|place| place.root.as_path()), config, &mut report.notes)?;
    let mut opening = Vec::new();
    let mut take = |event: Event| {
        conversation.take(&event, &own);
        if opening.len() < NAMING_EVENTS {
            opening.push(event.digest());
        }
    };
    let source = match input {
        Input::File(path) => transcripts::read_ahead(path, &mut take)?,
        Input::Text(text) => agents::read_transcript(text.as_bytes(), &mut take)?,
    };
    match source {
        Source::Text { text, notes } => {
            report.ran(Check::Phrases);
            report.add(config.retier(phrases::check_plain_text(&text, &own)));
            report.notes.extend(notes);
            Ok(Reviewed { report, conversation: None, removals: Removals::default() })
        }
        Source::Conversation { id, notes } => {
            let findings = match span {
                Span::Whole => conversation.findings(),
                Span::LastCalls(count) => conversation.findings_in_last(count),
                Span::LastTurn => conversation.turn_findings(),
            };
            let removals = conversation.removals().clone();
            let conversation = Some(id.unwrap_or_else(|| name_of_unnamed(input, opening)));
            let origin = Origin { repository: place.map(Place::name), conversation, ..Origin::default() };
            report.ran(Check::Transcript);
            report.add(assembly::weigh(findings, config, &origin));
            report.notes.extend(notes);
            Ok(Reviewed { report, conversation: origin.conversation, removals })
        }
    }
}

/// A format without ids is known by its file, or else by how it starts, which stays as it grows.
fn name_of_unnamed(input: Input, mut opening: Vec<String>) -> String {
    if let Input::File(path) = input
        && let Ok(file) = path.canonicalize()
    {
        opening.truncate(1);
        opening.push(file.display().to_string());
    }
    text::digest(opening)[..16].to_owned()
}
