//! The `status` command.

use anyhow::Result;

use super::Exit;
use crate::engine;
use crate::output::{self, status};
use crate::system::git::Repo;

/// Show what was asked and what was proven, for the branch and the uncommitted work
#[derive(clap::Args)]
#[command(after_help = "Examples:
  harsh-critic status
  harsh-critic status --base origin/main --format markdown")]
pub struct Args {
    /// Start from the merge-base with REV [default: the default branch]
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    Markdown,
}

pub fn run(args: Args) -> Result<Exit> {
    let report = engine::status::report(&Repo::current()?, args.base.as_deref())?;
    output::out(match args.format {
        Format::Text => status::terminal(&report),
        Format::Json => format!("{:#}", status::json(&report)),
        Format::Markdown => status::markdown(&report),
    });
    Ok(Exit::Pass)
}
