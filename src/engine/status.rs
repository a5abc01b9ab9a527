//! Judges a branch together with its uncommitted work, and changes nothing.

use anyhow::Result;

use super::evidence::checkpoint;
use super::{Options, Stage, Submission, judge};
use crate::model::Report;
use crate::model::survey::Heading;
use crate::system::git::Repo;

/// Without `base`, the branch starts where it left the default branch.
pub fn report(repo: &Repo, base: Option<&str>) -> Result<Report> {
    let (head, tip) = (repo.head()?, repo.commit_id("HEAD"));
    let named = base.map(str::to_owned).or_else(|| repo.default_branch_name(None));
    let (after, branch) = repo.work_tree_unkept(|| {
        let name = named.as_ref().filter(|name| repo.commit_id(name) != tip || tip.is_none());
        name.map(|name| Submission::range(repo, name, "HEAD")).transpose()
    })?;
    // A branch with a history of its own, such as `gh-pages`, has only its uncommitted work to show.
    let branch = if base.is_some() { branch? } else { branch.unwrap_or_default() };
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
