//! Runs a check of "before against after", so that a merge answers only for what it changes itself.

use std::collections::HashSet;

use anyhow::Result;

use super::Submission;
use crate::model::RuleId;
use crate::model::Subject;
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
    let mut known = Known::default();
    let mut found = Vec::new();
    for parent in &parents {
        for finding in check(&parent.fork, &parent.content)? {
            known.add(&finding);
            // The other side may have moved the file.
            for subject in finding.subjects {
                if repo.entry(&submission.after, &subject.path)?.is_none() {
                    known.subjects.insert((finding.rule.clone(), Subject { path: String::new(), ..subject }));
                }
            }
        }
        found.extend(check(&parent.content, &submission.after)?);
    }
    let mut own = Vec::new();
    for finding in
        found.into_iter().filter(|finding| !finding.path.as_ref().is_some_and(|path| settled.contains(path)))
    {
        let is_new_path =
            |path: &str| parents.iter().all(|parent| matches!(repo.entry(&parent.fork, path), Ok(None)));

        if !known.has(&finding, is_new_path) {
            known.add(&finding);
            own.push(finding);
        }
    }
    Ok(own)
}

/// The faults that have been seen. A subject without a path stands for its like in a file that is new since the fork.
#[derive(Default)]
struct Known {
    ids: HashSet<String>,
    subjects: HashSet<(RuleId, Subject)>,
}

impl Known {
    fn add(&mut self, finding: &Finding) {
        self.ids.insert(finding.id.clone());
        self.subjects.extend(finding.subjects.iter().map(|subject| (finding.rule.clone(), subject.clone())));
    }

    fn has(&self, finding: &Finding, is_new_path: impl Fn(&str) -> bool) -> bool {
        let has = |subject: Subject| self.subjects.contains(&(finding.rule.clone(), subject));
        let is_known = |subject: &Subject| {
            has(subject.clone())
                || (has(Subject { path: String::new(), ..subject.clone() }) && is_new_path(&subject.path))
        };
        if finding.subjects.is_empty() {
            self.ids.contains(&finding.id)
        } else {
            finding.subjects.iter().all(is_known)
        }
    }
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
