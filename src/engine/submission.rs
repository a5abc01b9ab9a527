//! What the gate is asked to judge.

use anyhow::{Context, Result};

use crate::model::Snapshot;
use crate::system::git::{Commit, Repo};

pub struct Submission {
    pub before: Snapshot,
    pub after: Snapshot,
    pub stage: Stage,
}

/// How far along the change is.
pub enum Stage {
    /// An agent's edits, which may not be staged yet.
    Edited,
    /// About to be committed, together with these other parents if it concludes a merge.
    Staged { merging: Vec<String> },
    /// A branch's commits, newest first, together with the work tree.
    Working { commits: Vec<Commit> },
    /// Already committed, newest first.
    Committed { commits: Vec<Commit> },
}

impl Submission {
    pub fn staged(repo: &Repo) -> Result<Submission> {
        Ok(Submission::about_to_commit(repo, repo.staged()?))
    }

    /// A commit of `after`, which is a snapshot relative to HEAD.
    pub fn about_to_commit(repo: &Repo, after: Snapshot) -> Submission {
        let before = Snapshot { tree: after.tree.clone(), ..Snapshot::default() };
        Submission { before, after, stage: Stage::Staged { merging: repo.merge_heads() } }
    }

    pub fn edited(before: Snapshot, after: Snapshot) -> Submission {
        Submission { before, after, stage: Stage::Edited }
    }

    /// Everything from the merge-base of `base` and `tip` up to `tip`.
    pub fn range(repo: &Repo, base: &str, tip: &str) -> Result<Submission> {
        let remedy = || {
            if repo.is_shallow() {
                "this clone is shallow: run `git fetch --unshallow` (GitHub: `fetch-depth: 0`; GitLab: `GIT_DEPTH: 0`)"
            } else {
                "fetch it, or give another revision with --base"
            }
        };
        let known = |revision| {
            repo.commit_id(revision)
                .with_context(|| format!("`{revision}` is not a commit here; {}", remedy()))
        };
        let (base_id, tip_id) = (known(base)?, known(tip)?);
        let commits = repo.commits(&[&tip_id, &format!("^{base_id}")])?;
        // A line of commits forks at the parent of its oldest, which saves asking.
        let is_line = commits.iter().all(|commit| commit.parents.len() == 1);
        let oldest = commits.last().filter(|_| is_line);
        let fork =
            oldest.map(|oldest| oldest.parents[0].clone()).or_else(|| repo.merge_base(&base_id, &tip_id));
        let fork =
            fork.with_context(|| format!("`{base}` and `{tip}` share no history here; {}", remedy()))?;
        Ok(Submission {
            before: repo.snapshot(&fork)?,
            after: repo.snapshot(&tip_id)?,
            stage: Stage::Committed { commits },
        })
    }

    /// The commits, given newest first, against the first parent of the oldest.
    pub fn commits(repo: &Repo, commits: Vec<Commit>) -> Result<Submission> {
        let after = repo.snapshot(&commits.first().context("there is no commit to judge")?.id)?;
        let parent = commits.last().and_then(|oldest| oldest.parents.first());
        let before = parent.map(|parent| repo.snapshot(parent)).transpose()?.unwrap_or_default();
        Ok(Submission { before, after, stage: Stage::Committed { commits } })
    }

    pub fn merging(&self) -> &[String] {
        match &self.stage {
            Stage::Staged { merging } => merging,
            _ => &[],
        }
    }

    pub fn history(&self) -> &[Commit] {
        match &self.stage {
            Stage::Committed { commits } | Stage::Working { commits } => commits,
            _ => &[],
        }
    }

    /// The commit that the change builds on, if there is one.
    pub fn base_commit(&self, repo: &Repo) -> Option<String> {
        if self.history().is_empty() {
            return repo.commit_id("HEAD");
        }
        let mut parents = self.history().iter().flat_map(|commit| &commit.parents);
        parents.rfind(|parent| repo.snapshot(parent).is_ok_and(|content| content == self.before)).cloned()
    }

    pub fn is_edited(&self) -> bool {
        matches!(self.stage, Stage::Edited)
    }

    pub fn is_committed(&self) -> bool {
        matches!(self.stage, Stage::Committed { .. })
    }
}
