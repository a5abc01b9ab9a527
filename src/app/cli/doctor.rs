//! The `doctor` command.

use anyhow::Result;
use serde_json::json;

use super::{Exit, Listing, say};
use crate::app::install::doctor::{self, Health};
use crate::output::out;
use crate::system::git::Repo;

/// Prove that the gate is live, and say how to fix what is not
#[derive(clap::Args)]
#[command(after_help = "Example:\n  harsh-critic doctor")]
pub struct Args {
    #[arg(long, value_enum, default_value_t)]
    format: Listing,
}

pub fn run(args: Args) -> Result<Exit> {
    let results = doctor::examine(&Repo::current()?)?;
    let is_healthy = results.iter().all(|result| result.status != Health::Broken);
    if args.format == Listing::Json {
        out(format!("{:#}", json!({"version": 1, "healthy": is_healthy, "checks": results})));
    } else {
        for result in results {
            let label = match result.status {
                Health::Ok => "ok",
                Health::Note => "note",
                Health::Broken => "FAIL",
            };
            say([format!("{label:<5}{}: {}", result.name, result.detail)]);
            say(result.fix.map(|fix| format!("     Fix: {fix}")));
        }
    }
    Ok(if is_healthy { Exit::Pass } else { Exit::CouldNotJudge })
}
