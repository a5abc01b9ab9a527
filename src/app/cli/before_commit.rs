//! The `before_commit` command.

use std::path::PathBuf;

use anyhow::Result;

use super::{Exit, ReportFlags};
use crate::engine::TurnSource;
use crate::engine::{self, Options, Submission, ci};
use crate::model::Check;
use crate::output::Format;
use crate::system::environment;
use crate::system::git::Repo;

/// Judge the staged change, or a whole branch in CI
#[derive(clap::Args)]
#[command(after_help = "Examples:
  harsh-critic before_commit
  harsh-critic before_commit --base origin/main --format github")]
pub struct Args {
    /// Judge the commits from the merge-base with REV to HEAD, instead of what is staged
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// Run only these checks
    #[arg(long, value_name = "CHECKS", value_delimiter = ',', ignore_case = true)]
    only: Vec<Check>,
    /// Leave these checks out
    #[arg(long, value_name = "CHECKS", value_delimiter = ',', ignore_case = true)]
    skip: Vec<Check>,
    /// Also judge this conversation or plain text
    #[arg(long, value_name = "FILE")]
    transcript: Option<PathBuf>,
    /// A checkpoint commit: open requirements and untested or red work only warn (also HARSH_CRITIC_WIP=1; never with --base)
    #[arg(long)]
    wip: bool,
    /// Refuse waivers that the change itself adds
    #[arg(long)]
    no_new_waivers: bool,
    /// Also say why each removed test or public item was excused
    #[arg(long)]
    explain: bool,
    #[command(flatten)]
    report: ReportFlags,
}

pub fn run(args: Args) -> Result<Exit> {
    let repo = Repo::current()?;
    // Git names the index for its hooks. Some agents' shells set `CI`.
    let is_job = environment::is_ci() && !environment::has("GIT_INDEX_FILE");
    let submission = match &args.base {
        // In CI an empty range would pass by judging nothing.
        Some(base) if is_job => {
            ci::ensure_checkout_is_the_change(&repo)?;
            ci::since(&repo, base, "HEAD")?
        }
        Some(base) => Submission::range(&repo, base, "HEAD")?,
        None => match Submission::staged(&repo)? {
            staged if staged.after.changes.is_empty() && is_job => ci::submission(&repo)?,
            staged => staged,
        },
    };
    let options = Options {
        only: args.only,
        skip: args.skip,
        fail_on: args.report.fail_on,
        wip: args.wip || environment::is_set("HARSH_CRITIC_WIP"),
        no_new_waivers: args.no_new_waivers,
        explains: args.explain,
        surveys: args.report.format == Format::Github,
        turn: args.transcript.map_or(TurnSource::Running, TurnSource::File),
        ..Options::default()
    };
    let mut report = engine::judge(&repo, &submission, &options)?;
    if submission.is_committed() && submission.history().is_empty() {
        report.notes.push(
            "HEAD has no commits that the base lacks; without --base, the staged change is judged".to_owned(),
        );
    }
    super::conclude(report, Some(&repo.place), &super::origin("before_commit", &repo), args.report.format)
}
