//! The command behind the `pre-push` hook.

use std::io;
use std::io::IsTerminal;

use anyhow::Result;

use super::{Exit, Verdict};
use crate::engine::freshness::{self, Inert};
use crate::engine::{self, Options, Submission, ci};
use crate::facts::evidence::Evidence;
use crate::model::{Check, Config, own_files};
use crate::system::environment;
use crate::system::git::Repo;
use crate::system::store;

/// Judge the commits being pushed, as the pre-push hook does
#[derive(clap::Args)]
#[command(after_help = "Example:\n  harsh-critic before_push </dev/null")]
pub struct Args {
    #[command(flatten)]
    verdict: Verdict,
}

pub fn run(args: Args) -> Result<Exit> {
    let repo = Repo::current()?;
    let mut exit = Exit::Pass;
    for (tip, remote_tip) in pushed_tips()? {
        // A deleted branch has no tip.
        let Some(tip) = repo.commit_id(&tip) else { continue };
        let Some(submission) = unpushed(&repo, &tip, repo.commit_id(&remote_tip))? else { continue };
        // The evidence in the work tree can only speak for the branch that is checked out.
        let is_checked_out = repo.commit_id("HEAD").is_some_and(|head| head == tip);
        let is_unknown = !is_checked_out || has_later_evidence(&repo, &submission)?;
        let mut options =
            Options { saw_passing_run: is_unknown, fail_on: args.verdict.fail_on, ..Options::default() };
        options.skip.extend(is_unknown.then_some(Check::Evidence));
        options.skip.extend((!is_checked_out).then_some(Check::Review));
        let mut report = engine::judge(&repo, &submission, &options)?;
        if is_unknown {
            report.checks.retain(|check| check.name != Check::Evidence);
            report.skipped(Check::Evidence, "the recorded run is not of these commits");
            // Their `verify:` clauses were taken on trust, so none may be listed as proven.
            report.requirements.clear();
        }
        store::recent_findings::remember(&repo.place, &mut report);
        if super::conclude(report, &super::origin("before_push", &repo), args.verdict.format)?
            == Exit::Blocked
        {
            exit = Exit::Blocked;
        }
    }
    Ok(exit)
}

fn has_later_evidence(repo: &Repo, submission: &Submission) -> Result<bool> {
    let Evidence::Recorded(record) = store::evidence::read(repo.root()) else { return Ok(false) };
    let config =
        repo.text(&submission.after, own_files::CONFIG)?.and_then(|source| Config::parse(&source).ok());
    freshness::is_of_later_work(
        repo,
        &record,
        submission.history(),
        &Inert::new(&config.unwrap_or_default())?,
    )
}

/// Each local tip with the remote's. Git sends them on standard input; pre-commit and prek use variables.
fn pushed_tips() -> Result<Vec<(String, String)>> {
    let input = if io::stdin().is_terminal() { String::new() } else { io::read_to_string(io::stdin())? };
    let parse = |line: &str| match line.split(' ').collect::<Vec<_>>()[..] {
        [.., tip, _, remote_tip] => Some((tip.to_owned(), remote_tip.to_owned())),
        _ => None,
    };
    let mut tips: Vec<_> = input.lines().filter_map(parse).collect();
    if tips.is_empty() {
        let tip = environment::variable("PRE_COMMIT_TO_REF").unwrap_or_else(|| "HEAD".to_owned());
        tips.push((
            tip,
            environment::variable("PRE_COMMIT_FROM_REF").unwrap_or_else(|| "@{upstream}".to_owned()),
        ));
    }
    Ok(tips)
}

/// The commits that no remote has yet, or `None` if there are none.
fn unpushed(repo: &Repo, tip: &str, remote_tip: Option<String>) -> Result<Option<Submission>> {
    let mut selection = vec!["--topo-order", tip, "--not", "--remotes"];
    selection.extend(remote_tip.as_deref());
    let commits = repo.commits(&selection)?;
    if commits.is_empty() {
        Ok(None)
    } else if commits.iter().all(|commit| commit.parents.len() == 1) {
        Submission::commits(repo, commits).map(Some)
    } else {
        // A merge brings in other people's commits, and a first push the whole history.
        let default = repo.default_branch(None).unwrap_or_else(|| tip.to_owned());
        ci::since(repo, &default, tip).map(Some)
    }
}
