//! The command behind the `commit-msg` hook.

use std::path::PathBuf;

use anyhow::{Context, Result};

use super::{Exit, ReportFlags};
use crate::engine::{self, Options, Submission};
use crate::model::Check;
use crate::output;
use crate::system::files;
use crate::system::git::Repo;

/// Judge a commit message, as the commit-msg hook does
#[derive(clap::Args)]
#[command(after_help = "Example:\n  harsh-critic commit_msg .git/COMMIT_EDITMSG")]
pub struct Args {
    file: PathBuf,
    #[command(flatten)]
    report: ReportFlags,
}

pub fn run(args: Args) -> Result<Exit> {
    let repo = Repo::current()?;
    let name = args.file.to_string_lossy();
    let draft = output::noting(|notes| files::read_handwritten(&args.file, &name, notes))?;
    let draft = draft.with_context(|| format!("{name} does not exist"))?;
    // Below the scissors is the diff of `git commit -v`.
    let written =
        draft.lines().take_while(|line| !line.contains("------ >8 ------")).collect::<Vec<_>>().join("\n");
    let message = String::from_utf8(repo.git.feed(&["stripspace", "--strip-comments"], written.as_bytes())?)?;
    let options = Options {
        message: Some(message),
        judges_message_alone: true,
        fail_on: args.report.fail_on,
        ..Options::only(&[Check::Diff, Check::Phrases, Check::Prove])
    };
    let report = engine::judge(&repo, &Submission::staged(&repo)?, &options)?;
    super::conclude(report, Some(&repo.place), &super::origin("commit_msg", &repo), args.report.format)
}
