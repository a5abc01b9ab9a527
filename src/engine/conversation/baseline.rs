//! Tells the agent's work from everyone else's, by keeping a snapshot of the content without it.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::base::{paths, text};
use crate::engine::Submission;
use crate::model::{Entry, Snapshot};
use crate::system::git::{Place, Repo};
use crate::system::state;

const MAX_RUNS: usize = 8;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Marks {
    /// The work tree without the work that has yet to be judged.
    baseline: Option<Snapshot>,
    /// The work tree when the user last spoke.
    turn_start: Option<Snapshot>,
    /// The work tree as the agent left it, when it stopped with work unfinished.
    left: Option<Snapshot>,
    /// The work tree before a git command that swaps its content.
    before_swap: Option<Snapshot>,
    /// The work tree as each test command that has not ended began, by a digest of the command.
    before_runs: Vec<(String, Snapshot)>,
    /// The agent's changes as they then stood, so that they are known when they come back.
    own: BTreeMap<String, Rewrite>,
}

#[derive(Serialize, Deserialize)]
struct Rewrite {
    from: Option<Entry>,
    to: Option<Entry>,
}

pub struct Baseline {
    pub repo: Repo,
    file: PathBuf,
    marks: Marks,
}

impl Baseline {
    pub fn open(place: &Place, file: PathBuf, warnings: &mut Vec<String>) -> Result<Baseline> {
        Ok(Baseline { repo: Repo::at(&place.root)?, marks: state::load(&file, warnings), file })
    }

    /// The user has spoken. Unfinished work carries over, without what changed in between. Of a turn that
    /// never ended, only the `edited` paths are known to be the agent's.
    pub fn begin_turn(&mut self, edited: &[String]) -> Result<()> {
        let now = self.repo.work_tree()?;
        match self.marks.left.take() {
            Some(left) if self.disown_since(&left, &now).is_ok() => {}
            _ => {
                let earlier = self.marks.baseline.as_ref().filter(|_| !edited.is_empty());
                let changes = earlier.and_then(|baseline| self.repo.deltas(baseline, &now).ok());
                let own = changes.into_iter().flatten().filter(|delta| is_covered(&delta.path, edited));
                let mut baseline = now.clone();
                baseline.changes.extend(own.map(|delta| (delta.path, delta.before)));
                self.marks = Marks { baseline: Some(baseline), ..Marks::default() };
            }
        }
        self.marks.turn_start = Some(now);
        self.save()
    }

    /// The hooks missed the prompt. Only the `edited` paths are known to be the agent's.
    pub fn begin_late(&mut self, edited: &[String]) -> Result<()> {
        if self.marks.baseline.is_some() { Ok(()) } else { self.begin_anew(edited) }
    }

    /// The agent has come to this work tree in the middle of a turn, and changed the `edited` paths.
    pub fn begin_anew(&mut self, edited: &[String]) -> Result<()> {
        let mut baseline = self.repo.work_tree()?;
        baseline.changes.retain(|path, _| !is_covered(path, edited));
        self.marks = Marks { baseline: Some(baseline), ..Marks::default() };
        self.save()
    }

    /// The agent stops without calling the work done.
    pub fn pause(&mut self) -> Result<Submission> {
        let submission = self.submission()?;
        self.marks.left = Some(submission.after.clone());
        self.save().map(|()| submission)
    }

    /// The agent calls the work done, so it is judged now and does not carry over.
    pub fn finish(&mut self) -> Result<Submission> {
        if self.marks.left.take().is_some() {
            self.save()?;
        }
        self.submission()
    }

    pub fn before_swap(&mut self) -> Result<()> {
        let Submission { before, after, .. } = self.submission()?;
        for delta in self.repo.deltas(&before, &after)? {
            self.marks.own.insert(delta.path, Rewrite { from: delta.before, to: delta.after });
        }
        self.marks.before_swap = Some(after);
        self.save()
    }

    /// What a pull, a merge, a stash or a switch of branches brought in is not the agent's work, unless it
    /// is the agent's own change coming back. The same call also changed the `edited` paths by hand.
    pub fn after_swap(&mut self, edited: &[String]) -> Result<()> {
        let Some(before) = self.marks.before_swap.take() else { return Ok(()) };
        let mut swapped = self.repo.deltas(&before, &self.repo.work_tree()?)?;
        swapped.retain(|delta| !is_covered(&delta.path, edited));
        let baseline = self.marks.baseline.get_or_insert(before);
        for delta in swapped {
            let returned = self.marks.own.get(&delta.path).filter(|own| own.to == delta.after);
            baseline.changes.insert(delta.path, returned.map_or(delta.after, |own| own.from.clone()));
        }
        self.save()
    }

    pub fn before_run(&mut self, line: &str) -> Result<()> {
        let (key, runs) = (text::digest([line]), &mut self.marks.before_runs);
        runs.retain(|(known, _)| *known != key);
        runs.insert(0, (key, self.repo.work_tree()?));
        runs.truncate(MAX_RUNS);
        self.save()
    }

    /// What the command tested, if its start was seen.
    pub fn after_run(&mut self, line: &str) -> Result<Option<Snapshot>> {
        let (key, runs) = (text::digest([line]), &mut self.marks.before_runs);
        let Some(at) = runs.iter().position(|(known, _)| *known == key) else { return Ok(None) };
        let (_, content) = runs.remove(at);
        self.save().map(|()| Some(content))
    }

    pub fn baseline(&self) -> Result<Snapshot> {
        self.marks.baseline.clone().map_or_else(|| self.repo.work_tree(), Ok)
    }

    /// The agent's work, committed or not.
    pub fn submission(&self) -> Result<Submission> {
        Ok(Submission::edited(self.baseline()?, self.repo.work_tree()?))
    }

    pub fn changed_paths(&self, Submission { before, after, .. }: &Submission) -> Result<Vec<String>> {
        Ok(self.repo.deltas(before, after)?.into_iter().map(|delta| delta.path).collect())
    }

    /// Those of the agent's paths that it has changed since the user last spoke.
    pub fn changed_in_turn(&self, submission: &Submission) -> Result<Vec<String>> {
        let mut paths = self.changed_paths(submission)?;
        if let Some(Ok(in_turn)) =
            self.marks.turn_start.as_ref().map(|start| self.repo.deltas(start, &submission.after))
        {
            paths.retain(|path| in_turn.binary_search_by(|delta| delta.path.cmp(path)).is_ok());
        }
        Ok(paths)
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

/// Whether `path` is one of `edited`, or in a folder that is.
fn is_covered(path: &str, edited: &[String]) -> bool {
    edited.iter().any(|own| own == path || paths::is_under(path, own))
}
