//! The `review` command.

use std::path::PathBuf;

use anyhow::{Context, Result};

use super::{Exit, ReportFlags};
use crate::engine::Policy;
use crate::engine::conversation::review::{Input, Reviewed, Span, judge};
use crate::system::environment;
use crate::system::git::Place;
use crate::system::store::log::Origin;
use crate::system::transcripts;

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
    report: ReportFlags,
}

pub fn run(args: Args) -> Result<Exit> {
    let folder = environment::current_folder()?;
    let place = Place::find(&folder);
    let root = place.as_ref().map_or(&folder, |place| &place.root);
    let file = args.file.or_else(|| transcripts::latest(root)).with_context(|| {
        format!(
            "no agent has a conversation about {}; name a transcript, as in `harsh-critic review FILE`",
            root.display()
        )
    })?;
    let policy = Policy::in_force(root)?;
    let span = args.last.map_or(Span::Whole, |last| Span::LastCalls(last as usize));
    let Reviewed { mut report, conversation, .. } = judge(Input::File(&file), span, place.as_ref(), &policy)?;
    report.notes.extend(policy.notes);
    report.fail_on = args.report.fail_on.or(report.fail_on);
    let origin = Origin {
        command: "review",
        repository: place.as_ref().map(Place::name),
        conversation,
        ..Origin::default()
    };
    super::conclude(report, place.as_ref(), &origin, args.report.format)
}
