//! Finds the revision against which a CI job's branch is judged.

use std::path::Path;

use anyhow::{Result, bail, ensure};
use serde_json::Value;

use super::Submission;
use crate::system::environment::{is_set, variable};
use crate::system::files;
use crate::system::git::Repo;

/// What the host says about the job.
struct Job {
    /// Names for the base, best first. Empty for a tag, a scheduled run or a first push.
    bases: Vec<String>,
    /// The branch that a pull request is to join.
    target: Option<String>,
    default_branch: Option<String>,
    /// The branch that was pushed.
    branch: Option<String>,
}

/// The branch under test. Without a base this is an error, so that a job never passes by judging nothing.
pub fn submission(repo: &Repo) -> Result<Submission> {
    ensure_checkout_is_the_change(repo)?;
    let job = if is_set("GITHUB_ACTIONS") {
        github()
    } else if is_set("GITLAB_CI") {
        gitlab()
    } else {
        bail!(
            "this is a CI job and nothing is staged, so there is nothing to judge; \
             fetch the target branch and name it, as in `harsh-critic before_commit --base origin/main`"
        );
    };
    // A side branch answers for all of its commits, and for none that it merged in from the default branch.
    let is_side_branch =
        job.branch.is_some() && job.default_branch.is_some() && job.branch != job.default_branch;
    if let Some(default) =
        repo.default_branch(job.default_branch.as_deref()).filter(|_| is_side_branch && job.target.is_none())
    {
        return since_fork(repo, &default, "HEAD");
    }
    let target = job.target.iter().flat_map(|branch| [format!("origin/{branch}"), branch.clone()]);
    let bases: Vec<String> =
        job.bases.iter().filter(|id| !id.bytes().all(|digit| digit == b'0')).cloned().chain(target).collect();
    let present = bases.iter().find(|base| repo.commit_id(base).is_some());
    // After a forced push the old tip is gone from a full clone too, and the default branch has to serve.
    let required = bases.first().filter(|_| job.target.is_some() || repo.is_shallow());
    if let Some(base) = present.or(required) {
        let submission = Submission::range(repo, base, "HEAD")?;
        if job.target.is_some() || !submission.history().is_empty() {
            return Ok(submission);
        }
    }
    since_default_branch(repo, job.default_branch.as_deref())
}

fn since_default_branch(repo: &Repo, name: Option<&str>) -> Result<Submission> {
    let Some(default) = repo.default_branch(name).or_else(|| repo.default_branch(None)) else {
        bail!(
            "the default branch is not in this clone; fetch the whole history \
             (GitHub: `fetch-depth: 0`; GitLab: `GIT_DEPTH: 0`), or give --base"
        );
    };
    since(repo, &default, "HEAD")
}

/// On `pull_request_target` the checkout is the default branch, unless the job says otherwise.
pub fn ensure_checkout_is_the_change(repo: &Repo) -> Result<()> {
    if variable("GITHUB_EVENT_NAME").is_none_or(|event| event != "pull_request_target") {
        return Ok(());
    }
    let head = github_event()["pull_request"]["head"]["sha"].as_str().and_then(|head| repo.commit_id(head));
    ensure!(
        head.is_some_and(|head| repo.merge_base(&head, "HEAD") == Some(head.clone())),
        "this `pull_request_target` job has not checked the pull request out, so there is nothing to judge; \
         run the gate on `pull_request`"
    );
    Ok(())
}

/// As [`since`], but a branch with a history of its own, such as `gh-pages`, is all new.
pub fn since_fork(repo: &Repo, default_branch: &str, tip: &str) -> Result<Submission> {
    if repo.merge_base(default_branch, tip).is_none() && !repo.is_shallow() {
        return Submission::commits(repo, repo.commits(&["--topo-order", tip])?);
    }
    since(repo, default_branch, tip)
}

/// From the merge-base with the default branch, or from the tip's parent if the tip is on that branch.
pub fn since(repo: &Repo, default_branch: &str, tip: &str) -> Result<Submission> {
    let submission = Submission::range(repo, default_branch, tip)?;
    if !submission.history().is_empty() {
        return Ok(submission);
    }
    let parent = format!("{tip}^");
    if repo.commit_id(&parent).is_some() || repo.is_shallow() {
        return Submission::range(repo, &parent, tip);
    }
    Submission::commits(repo, repo.commits(&[tip])?)
}

fn github_event() -> Value {
    let payload = variable("GITHUB_EVENT_PATH").and_then(|path| files::read(Path::new(&path)).ok().flatten());
    payload.and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
}

fn github() -> Job {
    let event = github_event();
    let field = |pointer: &str| event.pointer(pointer).and_then(Value::as_str).map(str::to_owned);
    let target = variable("GITHUB_BASE_REF").or_else(|| field("/pull_request/base/ref"));
    let reference = variable("GITHUB_REF").or_else(|| field("/ref")).unwrap_or_default();
    let is_tag = reference.starts_with("refs/tags/");
    let branch = reference
        .strip_prefix("refs/heads/")
        .filter(|_| event.get("merge_group").is_none())
        .map(str::to_owned);
    let bases = [
        // The checkout merges the target's newest commit, which the event's own base may lag behind.
        target.as_ref().map(|branch| format!("origin/{branch}")),
        field("/pull_request/base/sha"),
        field("/merge_group/base_sha"),
        field("/before").filter(|_| target.is_none() && !is_tag),
    ];
    Job {
        bases: bases.into_iter().flatten().collect(),
        target,
        default_branch: field("/repository/default_branch"),
        branch,
    }
}

fn gitlab() -> Job {
    let target = variable("CI_MERGE_REQUEST_TARGET_BRANCH_NAME");
    let is_push = variable("CI_COMMIT_TAG").is_none()
        && variable("CI_PIPELINE_SOURCE").is_none_or(|source| source == "push");
    let bases = [
        variable("CI_MERGE_REQUEST_TARGET_BRANCH_SHA"),
        variable("CI_MERGE_REQUEST_DIFF_BASE_SHA"),
        variable("CI_COMMIT_BEFORE_SHA").filter(|_| target.is_none() && is_push),
    ];
    Job {
        bases: bases.into_iter().flatten().collect(),
        target,
        default_branch: variable("CI_DEFAULT_BRANCH"),
        branch: variable("CI_COMMIT_BRANCH"),
    }
}
