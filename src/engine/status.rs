//! Judges a branch together with its uncommitted work, and changes nothing.

use anyhow::Result;

use super::evidence::checkpoint;
use super::{Options, Stage, Submission, judge};
use crate::model::Report;
use crate::model::survey::Heading;
use crate::system::git::Repo;

/// The commits since `base`, or since the default branch, and the name of that start.
pub(super) fn branch(repo: &Repo, base: Option<&str>) -> Result<(Option<Submission>, Option<String>)> {
    let tip = repo.commit_id("HEAD");
    let named = base.map(str::to_owned).or_else(|| repo.default_branch_name(None));
    let name = named.as_ref().filter(|name| repo.commit_id(name) != tip || tip.is_none());
    let branch = name.map(|name| Submission::range(repo, name, "HEAD")).transpose();
    // A branch with a history of its own, such as `gh-pages`, has only its uncommitted work to show.
    Ok((if base.is_some() { branch? } else { branch.unwrap_or_default() }, named))
}

pub fn report(repo: &Repo, base: Option<&str>) -> Result<Report> {
    let head = repo.head()?;
    let (after, branch) = repo.work_tree_unkept(|| branch(repo, base))?;
    let (branch, named) = branch?;
    let commits = branch.as_ref().map(|branch| branch.history().to_vec()).unwrap_or_default();
    let before = branch.map_or_else(|| head.clone(), |branch| branch.before);
    let heading = Heading {
        branch: repo.branch(),
        base: named
            .map(|name| name.trim_start_matches("refs/remotes/").trim_start_matches("refs/heads/").to_owned())
            .filter(|_| !commits.is_empty()),
        commits: commits.len(),
        files: repo.deltas(&before, &after)?.len(),
        uncommitted_files: repo.deltas(&head, &after)?.len(),
    };
    let holds_checkpoint = !checkpoint::open_at(repo, "HEAD", &mut Vec::new()).is_empty();
    let options = Options { surveys: true, is_read_only: true, holds_checkpoint, ..Options::default() };
    let mut report = judge(repo, &Submission { before, after, stage: Stage::Working { commits } }, &options)?;
    report.survey.heading = Some(heading);
    Ok(report)
}
