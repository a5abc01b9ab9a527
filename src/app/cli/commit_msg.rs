//! The command behind the `commit-msg` hook.

use std::path::PathBuf;

use anyhow::{Context, Result};

use super::{Exit, ReportFlags};
use crate::engine::{self, Options, Submission};
use crate::model::Check;
use crate::output;
use crate::system::git::Repo;
use crate::system::{ancestors, environment, files};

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
    let clean_up: &[&str] =
        if keeps_comments(&repo) { &["stripspace"] } else { &["stripspace", "--strip-comments"] };
    let message = String::from_utf8(repo.git.feed(clean_up, written.as_bytes())?)?;
    let options = Options {
        message: Some(message),
        judges_message_alone: true,
        fail_on: args.report.fail_on,
        ..Options::only(&[Check::Diff, Check::Phrases, Check::Prove])
    };
    let report = engine::judge(&repo, &Submission::staged(&repo)?, &options)?;
    super::conclude(report, Some(&repo.place), &super::origin("commit_msg", &repo), args.report.format)
}

/// Whether git will leave the lines that start with `#` in the message.
fn keeps_comments(repo: &Repo) -> bool {
    let given = ancestors::git("commit", |given| given.values(&["--cleanup"]).last().map(str::to_owned));
    match given.flatten().or_else(|| repo.git.ask(&["config", "commit.cleanup"])).as_deref() {
        // This is how git tells a hook that no editor was opened.
        None | Some("default") => environment::variable("GIT_EDITOR").is_some_and(|editor| editor == ":"),
        Some(mode) => mode != "strip",
    }
}
