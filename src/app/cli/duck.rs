//! The `duck` command.

use std::path::PathBuf;

use anyhow::Result;

use super::{Exit, Listing};
use crate::app::critic::duck::{Duck, Outcome, Request, Verdict};
use crate::app::critic::{self, Caller, Flags, Model, Settings};
use crate::output;
use crate::system::environment;

/// Get one round of a second model's review of a plan, files or the pending change
#[derive(clap::Args)]
#[command(
    after_help = "Revise, then run it again with the same goal: three rounds, or up to five while converging.
Exit status: 0 PASS, PASS_WITH_NOTES or skipped, 2 NEEDS_CHANGES, 1 BLOCKED or an error.
Critics reply with WorkProduct JSON; --packet shows the format.

Examples:
  harsh-critic duck --goal \"Retry failed uploads\"
  harsh-critic duck --goal \"Split the billing service\" --critic codex --depth deep plan.md
  harsh-critic duck --goal \"Retry failed uploads\" --reject 3fa9c2d1=\"the caller holds the lock\""
)]
pub struct Args {
    #[command(flatten)]
    request: Request,
    /// Take the answer to the packet from this file, and call no model; - reads standard input
    #[arg(long, value_name = "FILE")]
    reply: Option<PathBuf>,
    #[command(flatten)]
    flags: Flags,
    /// A critic to try if the one before gives no usable reply (repeatable)
    #[arg(long, value_name = "MODEL")]
    fallback: Vec<Model>,
    /// Set this goal's rounds aside and begin a new loop; the report says so
    #[arg(long)]
    restart: bool,
    #[arg(long, value_enum, default_value_t)]
    format: Listing,
}

pub fn run(mut args: Args) -> Result<Exit> {
    if let Some(stdin) = args.request.files.iter().position(|file| file == "-") {
        args.request.plan = Some(critic::read_input(&args.request.files.remove(stdin))?);
    }
    let reply = args.reply.as_deref().map(critic::read_input).transpose()?;
    // A critic from the environment is a standing choice, not one made for this call.
    let insists = args.flags.critic.is_some() && !environment::has("HARSH_CRITIC_CRITIC");
    let mut settings = Settings::load(args.flags)?;
    settings.fallback.splice(..0, args.fallback);
    let caller = Caller::new(&settings, &environment::current_folder()?);
    let duck = Duck {
        request: &args.request,
        caller: &caller,
        reply: reply.as_deref(),
        insists,
        restart: args.restart,
    };
    let outcome = duck.run()?;
    output::out(match (&outcome, args.format) {
        (Outcome::Packet(packet), Listing::Text) => critic::printable_lines(packet),
        (Outcome::Report(report), Listing::Text) => report.to_text(),
        (outcome, Listing::Json) => format!("{:#}", outcome.to_json()),
    });
    Ok(match outcome {
        Outcome::Report(report) if report.verdict == Some(Verdict::NeedsChanges) => Exit::Blocked,
        Outcome::Report(report) if report.verdict == Some(Verdict::Blocked) => Exit::CouldNotJudge,
        _ => Exit::Pass,
    })
}
