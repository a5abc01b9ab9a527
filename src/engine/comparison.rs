//! Runs a check of "before against after", so that a merge answers only for what it changes itself.

use std::collections::HashSet;

use anyhow::Result;

use super::Submission;
use crate::model::RuleId;
use crate::model::{Finding, Snapshot};
use crate::system::git::Repo;

/// One parent of a merge, and the revision from which it and the others set out.
pub struct Parent {
    pub content: Snapshot,
    pub fork: Snapshot,
}

/// HEAD and the commits being merged into it, or nothing if this is no merge.
pub fn merge_parents(repo: &Repo, submission: &Submission) -> Result<Vec<Parent>> {
    let Some(first_other) = submission.merging().first() else { return Ok(Vec::new()) };
    let pairs = submission.merging().iter().map(|other| (other.as_str(), "HEAD"));
    let parent = |(parent, other)| {
        let fork = repo.merge_base(parent, other).map(|fork| repo.snapshot(&fork)).transpose()?;
        Ok(Parent { content: repo.snapshot(parent)?, fork: fork.unwrap_or_default() })
    };
    [("HEAD", first_other.as_str())].into_iter().chain(pairs).map(parent).collect()
}

/// What `check` finds in the submission. In a merge, that is what it finds against any parent, less
/// what the parents had already done on their own.
pub fn findings(
    repo: &Repo,
    submission: &Submission,
    check: impl Fn(&Snapshot, &Snapshot) -> Result<Vec<Finding>>,
) -> Result<Vec<Finding>> {
    let parents = merge_parents(repo, submission)?;
    if parents.is_empty() {
        return check(&submission.before, &submission.after);
    }
    let settled = paths_taken_whole(repo, &parents, &submission.after)?;
    let mut found = Vec::new();
    let mut known = HashSet::new();
    for parent in &parents {
        known.extend(check(&parent.fork, &parent.content)?.into_iter().map(sameness));
        found.extend(check(&parent.content, &submission.after)?);
    }
    found.retain(|finding| {
        !finding.path.as_ref().is_some_and(|path| settled.contains(path))
            && known.insert(sameness(finding.clone()))
    });
    Ok(found)
}

/// The id may hash a body that the other side has edited since.
fn sameness(finding: Finding) -> (RuleId, String) {
    (finding.rule, finding.message)
}

/// Paths that only one parent changed, and that the merge takes just as that parent left them.
fn paths_taken_whole(repo: &Repo, parents: &[Parent], merged: &Snapshot) -> Result<HashSet<String>> {
    let (mut taken, mut contested) = (HashSet::new(), HashSet::new());
    for parent in parents {
        for delta in repo.deltas(&parent.fork, &parent.content)? {
            if repo.entry(merged, &delta.path)? == delta.after { &mut taken } else { &mut contested }
                .insert(delta.path);
        }
    }
    Ok(&taken - &contested)
}
