//! Judges the commits of one branch that is being pushed.

use anyhow::Result;

use super::evidence::freshness::{self, Target};
use super::evidence::{Inert, checkpoint};
use super::{Options, Policy, Submission, ci, judge};
use crate::facts::evidence::Suites;
use crate::model::{Check, Report};
use crate::system::git::Repo;
use crate::system::store;

/// `None` if the push adds no commit.
pub fn judge_branch(repo: &Repo, tip: &str, remote_tip: &str, options: &Options) -> Result<Option<Report>> {
    // A deleted branch has no tip.
    let Some(tip) = repo.commit_id(tip) else { return Ok(None) };
    let Some(submission) = unpushed(repo, &tip, repo.commit_id(remote_tip))? else { return Ok(None) };
    let is_checked_out = repo.commit_id("HEAD").is_some_and(|head| head == tip);
    let holds_checkpoint = !checkpoint::open_at(repo, &tip, &mut Vec::new()).is_empty();
    let is_unknown = !holds_checkpoint && is_unknown(repo, &submission, is_checked_out)?;
    let mut options = Options {
        saw_passing_run: is_unknown,
        pushes_head: is_checked_out,
        holds_checkpoint,
        ..options.clone()
    };
    options.skip.extend(is_unknown.then_some(Check::Evidence));
    options.skip.extend((!is_checked_out).then_some(Check::Review));
    let mut report = judge(repo, &submission, &options)?;
    if is_unknown {
        report.checks.retain(|check| check.name != Check::Evidence);
        report.skipped(Check::Evidence, "the recorded run is not of these commits");
        // Their `verify:` clauses were taken on trust, so none may be listed as proven.
        report.requirements.clear();
    }
    Ok(Some(report))
}

/// Whether no record is of these commits, and the latest cannot be expected to be: it is of later work,
/// or another branch is checked out.
fn is_unknown(repo: &Repo, submission: &Submission, is_checked_out: bool) -> Result<bool> {
    let Some(latest) = store::evidence::read(repo.root()).into_record() else { return Ok(!is_checked_out) };
    let policy = Policy::of(repo, submission, &repo.deltas(&submission.before, &submission.after)?)?;
    let (inert, suites) = (Inert::new(&policy.config)?, Suites::new(&policy.config.evidence)?);
    let tip = &submission.after;
    let target = Target { repo, inert: &inert, scope: &suites.whole(), head: tip, committed: tip };
    for record in [latest.clone()].into_iter().chain(store::evidence::besides(&repo.place, &latest)) {
        if target.if_fresh(&record)?.is_some_and(|freshness| freshness.is_exact()) {
            return Ok(false);
        }
    }
    Ok(!is_checked_out || freshness::is_later_than(repo, &latest, submission.history(), &inert)?)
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
        ci::since_fork(repo, &default, tip).map(Some)
    }
}
