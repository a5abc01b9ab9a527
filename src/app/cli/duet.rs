//! The `duet` command.

use std::path::PathBuf;

use anyhow::{Result, anyhow};

use super::{Exit, Listing};
use crate::app::critic::duet::{self, Duet};
use crate::app::critic::prompt::Document;
use crate::app::critic::{self, Caller, Flags, Model, Settings};
use crate::output;
use crate::system::environment;

/// Have two models draft and critique until they agree, then a third reading verify the result
#[derive(clap::Args)]
#[command(after_help = "Exit status: 0 accepted and verified, 2 cap reached or verification failed, 1 error.
Models reply with WorkProduct JSON; docs/review-loops.md has the format.

Examples:
  harsh-critic duet --spec spec.md --author claude --critic codex
  harsh-critic duet --spec spec.md --author claude --critic codex --resume")]
pub struct Args {
    /// What is to be written; - reads standard input
    #[arg(long, value_name = "FILE")]
    spec: PathBuf,
    #[command(flatten)]
    cast: Cast,
    /// A source that every model is given (repeatable)
    #[arg(long = "document", value_name = "FILE")]
    documents: Vec<PathBuf>,
    /// The score, from 1 to 100, that both sides and the verifier must give
    #[arg(long, value_name = "SCORE", default_value_t = duet::THRESHOLD)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=100))]
    threshold: u32,
    /// The most candidates to draft
    #[arg(long, visible_alias = "iteration-cap", value_name = "N", default_value_t = duet::CAP)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    cap: u32,
    /// Continue the last run of this spec, author and critic, without repeating a finished model call
    #[arg(long)]
    resume: bool,
    #[arg(long, value_enum, default_value_t)]
    format: Listing,
}

// The models of a duet. A doc comment here would replace the command's in `--help`.
#[derive(clap::Args)]
pub struct Cast {
    /// The drafting model, named like the critic
    #[arg(long, value_name = "MODEL", env = "HARSH_CRITIC_AUTHOR", hide_env_values = true)]
    author: Option<Model>,
    #[command(flatten)]
    flags: Flags,
    /// The model that signs off [default: the critic, in a fresh context]
    #[arg(long, value_name = "MODEL", env = "HARSH_CRITIC_VERIFIER", hide_env_values = true)]
    verifier: Option<Model>,
}

impl Cast {
    pub fn settings(self) -> Result<Settings> {
        let own = Settings::load(self.flags)?;
        Ok(Settings { author: self.author.or(own.author), verifier: self.verifier.or(own.verifier), ..own })
    }
}

pub fn run(args: Args) -> Result<Exit> {
    let settings = args.cast.settings()?;
    let caller = Caller::new(&settings, &environment::current_folder()?);
    let document = |file: &PathBuf| {
        Ok(Document {
            name: file.display().to_string(),
            content: critic::read_input(file)?,
            ..Document::default()
        })
    };
    let documents = args.documents.iter().map(document).collect::<Result<_>>()?;
    let duet = Duet::new(&caller, critic::read_input(&args.spec)?, documents)?;
    let duet = Duet { threshold: args.threshold, cap: args.cap, ..duet };
    let result = duet.run(&caller, duet.journal(&caller, args.resume)?);
    if let (Err(error), Listing::Json) = (&result, args.format) {
        output::out(format!("{:#}", duet::error_report(error)));
    }
    let result =
        result.map_err(|error| anyhow!("{error:#}\nRepeat the command with --resume to go on from here."))?;
    result.notes.iter().for_each(|note| output::err(format!("harsh-critic: {note}")));
    output::out(match args.format {
        Listing::Text => result.to_text(),
        Listing::Json => serde_json::to_string_pretty(&result)?,
    });
    Ok(if result.accepted { Exit::Pass } else { Exit::Blocked })
}
