//! The `review` command.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::{Exit, Verdict};
use crate::checks::conversation::{Conversation, INSTRUCTION_FILES, REPEAT_DAYS, with_repeats};
use crate::checks::phrases;
use crate::config::Config;
use crate::finding::Finding;
use crate::git::Place;
use crate::language::OwnRules;
use crate::log::{self, Origin};
use crate::report::Report;
use crate::rules::Check;
use crate::transcript::{self, Event, Source};
use crate::{files, text};

/// Judge what an agent said against what it did, in a conversation or in plain text
#[derive(clap::Args)]
#[command(after_help = "Examples:
  harsh-critic review
  harsh-critic review session.jsonl --last 20
  echo 'Done without testing.' | harsh-critic review -")]
pub struct Args {
    /// A transcript or plain text, or - for standard input [default: this repository's latest conversation]
    file: Option<PathBuf>,
    /// Report only on the last N tool calls and what was said since; earlier bans still hold
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    last: Option<u32>,
    #[command(flatten)]
    verdict: Verdict,
}

pub fn run(args: Args) -> Result<Exit> {
    let folder = std::env::current_dir().context("cannot tell the current folder")?;
    let place = Place::find(&folder);
    let root = place.as_ref().map_or(&folder, |place| &place.root);
    let file = args.file.or_else(|| transcript::latest(root)).with_context(|| {
        format!(
            "no agent has a conversation about {}; name a transcript, as in `harsh-critic review FILE`",
            root.display()
        )
    })?;
    let config = Config::in_work_tree(root)?;
    let request = Request {
        input: Input::File(&file),
        place: place.as_ref(),
        config: &config,
        last: args.last.map(|last| last as usize),
    };
    let Reviewed { mut report, conversation } = judge(&request)?;
    report.fail_on = args.verdict.fail_on.or(report.fail_on);
    let origin = Origin { command: "review", repository: place.as_ref().map(Place::name), conversation };
    super::conclude(report, &origin, args.verdict.format)
}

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
    /// How many of the last tool calls to report on.
    pub last: Option<usize>,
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
        Input::File(path) => transcript::read(path, &mut observe)?,
        Input::Text(text) => transcript::read_from(text.as_bytes(), &mut observe)?,
    };

    let mut report = Report { fail_on: Some(request.config.blocking_tier()), ..Report::default() };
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
            let findings = request
                .last
                .map_or_else(|| conversation.findings(), |last| conversation.findings_in_last(last));
            let earlier =
                || request.place.map(|place| log::recent(&place.name(), REPEAT_DAYS)).unwrap_or_default();
            report.ran(Check::Transcript);
            report.add(retiered(with_repeats(retiered(findings), &id, earlier)));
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
