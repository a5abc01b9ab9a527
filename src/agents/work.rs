//! Tells the agent's work from everyone else's, by keeping a snapshot of the content without it.

use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::engine::Subject;
use crate::git::{Place, Repo, Snapshot};
use crate::{paths, state};

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Marks {
    /// The work tree without the work that has yet to be judged.
    baseline: Option<Snapshot>,
    /// The work tree as the agent left it, when it stopped with work unfinished.
    left: Option<Snapshot>,
    /// HEAD before a command that brings in other commits.
    head_before_move: Option<Snapshot>,
}

pub struct Work {
    pub repo: Repo,
    file: PathBuf,
    marks: Marks,
}

impl Work {
    pub fn open(place: &Place, file: PathBuf, warnings: &mut Vec<String>) -> Result<Work> {
        Ok(Work { repo: Repo::at(&place.root)?, marks: state::load(&file, warnings), file })
    }

    /// The user has spoken. Unfinished work carries over, without what changed in between.
    pub fn begin_turn(&mut self) -> Result<()> {
        let now = self.repo.work_tree()?;
        match self.marks.left.take() {
            Some(left) if self.disown_since(&left, &now).is_ok() => {}
            _ => self.marks.baseline = Some(now),
        }
        self.save()
    }

    /// The hooks missed the prompt. Only the `edited` paths are known to be the agent's.
    pub fn begin_late(&mut self, edited: &[String]) -> Result<()> {
        if self.marks.baseline.is_some() {
            return Ok(());
        }
        let mut baseline = self.repo.work_tree()?;
        baseline
            .changes
            .retain(|path, _| !edited.iter().any(|own| own == path || paths::is_under(path, own)));
        self.marks.baseline = Some(baseline);
        self.save()
    }

    /// The agent stops without calling the work done.
    pub fn pause(&mut self) -> Result<()> {
        self.marks.left = Some(self.repo.work_tree()?);
        self.save()
    }

    /// The agent calls the work done, so it is judged now and does not carry over.
    pub fn finish(&mut self) -> Result<Subject> {
        if self.marks.left.take().is_some() {
            self.save()?;
        }
        self.subject()
    }

    pub fn before_head_moves(&mut self) -> Result<()> {
        self.marks.head_before_move = Some(self.repo.head()?);
        self.save()
    }

    /// What a pull, a merge or a switch of branches brought in was written by others.
    pub fn after_head_moved(&mut self) -> Result<()> {
        let Some(before) = self.marks.head_before_move.take() else { return Ok(()) };
        // In an unfinished merge, they are in the index and not yet in HEAD.
        let after =
            if self.repo.merge_heads().is_empty() { self.repo.head()? } else { self.repo.work_tree()? };
        self.disown(&before, &after)?;
        self.save()
    }

    pub fn baseline(&self) -> Result<Snapshot> {
        self.marks.baseline.clone().map_or_else(|| self.repo.work_tree(), Ok)
    }

    /// The agent's work, committed or not.
    pub fn subject(&self) -> Result<Subject> {
        Ok(Subject::edited(self.baseline()?, self.repo.work_tree()?))
    }

    /// What the user has changed or committed since the agent left is the user's.
    fn disown_since(&mut self, left: &Snapshot, now: &Snapshot) -> Result<()> {
        let head = |snapshot: &Snapshot| Snapshot { tree: snapshot.tree.clone(), ..Snapshot::default() };
        self.disown(&head(left), &head(now))?;
        self.disown(left, now)
    }

    fn disown(&mut self, before: &Snapshot, after: &Snapshot) -> Result<()> {
        let others = self.repo.deltas(before, after)?.into_iter().map(|delta| (delta.path, delta.after));
        self.marks.baseline.get_or_insert_with(|| after.clone()).changes.extend(others);
        Ok(())
    }

    fn save(&self) -> Result<()> {
        state::save(&self.file, &self.marks)
    }
}
