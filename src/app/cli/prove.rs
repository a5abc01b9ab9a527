//! The `prove` command.

use std::cell::Cell;
use std::time::Duration;

use anyhow::Result;
use jiff::SignedDuration;

use super::{Exit, ReportFlags};
use crate::app::critic::progress;
use crate::base::text::printable;
use crate::engine::prove::{self, Request};
use crate::engine::qa::Job;
use crate::output;
use crate::system::environment;
use crate::system::git::Repo;

const LONGEST_BUDGET: Duration = Duration::from_secs(7 * 24 * 3600);

/// Find out whether the tests notice the change, by running them in a copy
#[derive(clap::Args)]
#[command(after_help = "Examples:
  harsh-critic prove --gut
  harsh-critic prove --base HEAD~1 --same-behaviour -- pytest")]
pub struct Args {
    /// Judge the work since the merge-base with REV [default: the default branch]
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// The time for everything, such as 90s or 5m [default: twenty test runs, or a minute if that is more]
    #[arg(long, value_name = "TIME", value_parser = budget)]
    budget: Option<Duration>,
    /// Also gut each new function. Gutted code can misbehave outside the copy [default: on in CI]
    #[arg(long)]
    gut: bool,
    /// Declare that the change alters no behaviour, so that an old test that fails blocks
    #[arg(long, alias = "same-behavior")]
    same_behaviour: bool,
    #[command(flatten)]
    report: ReportFlags,
    /// Run CMD with `bash -eo pipefail`, as a CI step would, so that any failing line fails it
    #[arg(long, requires = "command")]
    bash: bool,
    /// The test command; without one, the config's commands that the change needs
    #[arg(value_name = "CMD", trailing_var_arg = true)]
    command: Vec<String>,
}

/// A bare number is seconds.
fn budget(text: &str) -> Result<Duration, &'static str> {
    let time = text.parse::<SignedDuration>().or_else(|_| format!("{text}s").parse());
    let time = time.ok().and_then(|time| Duration::try_from(time).ok()).filter(|time| !time.is_zero());
    time.map(|time| time.min(LONGEST_BUDGET)).ok_or("give a time above zero, such as 90s or 5m")
}

pub fn run(args: Args) -> Result<Exit> {
    let (repo, folder) = (Repo::current()?, environment::current_folder()?);
    let request = Request {
        base: args.base,
        budget: args.budget,
        guts: args.gut,
        same_behaviour: args.same_behaviour,
        command: (!args.command.is_empty()).then(|| Job::from_words(&args.command, &folder, args.bash)),
        fail_on: args.report.fail_on,
    };
    let (spinner, steps) = (progress("reading the change"), Cell::new(0));
    let report = prove::report(&repo, request, &|purpose| {
        let line = format!("[{}] {}", steps.replace(steps.get() + 1) + 1, printable(purpose));
        if spinner.is_hidden() {
            output::err(format!("harsh-critic: {line}"))
        } else {
            spinner.set_message(line)
        }
    });
    drop(spinner);
    super::conclude(report?, Some(&repo.place), &super::origin("prove", &repo), args.report.format)
}
