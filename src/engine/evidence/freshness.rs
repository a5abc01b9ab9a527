//! Compares what was tested with what is being committed.

use anyhow::Result;
use jiff::Timestamp;

use super::inert::{Inert, is_cosmetic};
use crate::base::{paths, text};
use crate::facts::evidence::{Freshness, Record, Scope, hunks};
use crate::model::{Content, Delta, Entry, Snapshot, path_kind};
use crate::system::files;
use crate::system::git::{Commit, Repo};

/// Past this many untested files, the rest are listed without being read.
const MOST_READ: usize = 8;

/// The content that records are held against.
pub struct Target<'a> {
    pub repo: &'a Repo,
    pub inert: &'a Inert,
    pub scope: &'a Scope<'a>,
    /// What the commit builds on.
    pub head: &'a Snapshot,
    pub committed: &'a Snapshot,
}

impl Target<'_> {
    pub fn freshness(&self, record: &Record) -> Result<Freshness> {
        self.compare(record, MOST_READ)
    }

    /// Quicker, for a record that is of interest only if it is fresh.
    pub fn if_fresh(&self, record: &Record) -> Result<Option<Freshness>> {
        Ok(Some(self.compare(record, 1)?).filter(Freshness::is_fresh))
    }

    fn compare(&self, record: &Record, most_read: usize) -> Result<Freshness> {
        let &Target { repo, committed, .. } = self;
        let mut freshness =
            Freshness { changed_during_run: spoiled(repo, record, committed)?, ..Freshness::default() };
        let base = Snapshot { tree: record.content.tree.clone(), ..Snapshot::default() };
        if base.tree != committed.tree && base.tree.as_ref().is_some_and(|tree| repo.snapshot(tree).is_err())
        {
            if record.content_digest != Some(digest(repo, committed, self.inert)?) {
                freshness.untested.push("the project (the tested revision is not in this clone)".to_owned());
            }
            return Ok(freshness);
        }
        let as_recorded =
            |entry: Option<Entry>| entry.map(|it| if record.has_modes { it } else { it.without_mode() });
        for Delta { path, before, after } in repo.deltas(&record.content, committed)? {
            let delta = Delta { path, before: as_recorded(before), after: as_recorded(after) };
            let is_own_output = [&record.outputs, &record.changed_during_run]
                .iter()
                .any(|written| written.binary_search(&delta.path).is_ok());
            // A log of the run goes on growing after it.
            let is_log = is_own_output && paths::extension(&delta.path) == "log";
            if delta.before == delta.after
                || self.inert.holds(&delta.path)
                || !self.scope.holds(&delta.path)
                || is_log
                || freshness.changed_during_run.contains(&delta.path)
            {
                continue;
            }
            let reads = freshness.untested.len() < most_read;
            if reads && is_cosmetic(repo, &delta)? {
                continue;
            }
            // The commit may stop short of what was tested, but it may not move away from it.
            let starts =
                [repo.entry(&base, &delta.path)?, repo.entry(self.head, &delta.path)?].map(as_recorded);
            let mut is_on_the_way = true;
            for start in starts.iter().filter(|start| **start != delta.after) {
                is_on_the_way &= reads && is_part_of_tested(repo, &delta, start.as_ref())?;
            }
            if !is_on_the_way {
                freshness.untested.push(delta.path);
            } else if starts[0] != delta.after {
                freshness.left_out.push(format!("part of {}", delta.path));
            } else if !is_own_output && !path_kind::is_run_output(&delta.path) {
                freshness.left_out.push(delta.path);
            }
        }
        Ok(freshness)
    }
}

/// What changed during the run, less the files that it left outside `committed`, such as a build's.
pub fn spoiled(repo: &Repo, record: &Record, committed: &Snapshot) -> Result<Vec<String>> {
    let mut spoiled = Vec::new();
    for path in &record.changed_during_run {
        if repo.entry(committed, path)?.is_some()
            || record.content.changes.get(path).is_none_or(Option::is_none)
        {
            spoiled.push(path.clone());
        }
    }
    Ok(spoiled)
}

/// Whether the run began after the last of these commits, newest first, that changed code.
pub fn is_later_than(repo: &Repo, record: &Record, commits: &[Commit], inert: &Inert) -> Result<bool> {
    for commit in commits {
        let parent =
            commit.parents.first().map(|parent| repo.snapshot(parent)).transpose()?.unwrap_or_default();
        if repo.deltas(&parent, &repo.snapshot(&commit.id)?)?.iter().any(|delta| !inert.holds(&delta.path)) {
            return Ok(
                record.started_at.parse().ok().map(Timestamp::as_second) >= repo.committed_at(&commit.id)
            );
        }
    }
    Ok(true)
}

/// The delta leads from what was tested to what is staged.
fn is_part_of_tested(repo: &Repo, delta: &Delta, start: Option<&Entry>) -> Result<bool> {
    let mode = |entry: Option<&Entry>| entry.map(|entry| entry.is_executable);
    if ![mode(start), mode(delta.before.as_ref())].contains(&mode(delta.after.as_ref())) {
        return Ok(false);
    }
    let original = repo.content(&delta.path, start)?;
    let tested = repo.content(&delta.path, delta.before.as_ref())?;
    let staged = repo.content(&delta.path, delta.after.as_ref())?;
    let base = if original == Content::Absent { Some("") } else { original.text() };
    let (Some(base), Some(staged), Some(tested)) = (base, staged.text(), tested.text()) else {
        return Ok(false);
    };
    // A smaller piece than a hunk is only "part" while the rest still waits in the work tree.
    let rest_is_waiting = || {
        files::read_text(&repo.file(&delta.path))
            .ok()
            .flatten()
            .is_some_and(|now| now.lines().eq(tested.lines()))
    };
    Ok(hunks::is_some_hunks(base, staged, tested)
        || (rest_is_waiting() && hunks::is_some_lines(base, staged, tested)))
}

/// A hash of every file that tests could depend on.
pub fn digest(repo: &Repo, snapshot: &Snapshot, inert: &Inert) -> Result<String> {
    let files = repo.list(snapshot, "")?.into_iter();
    let code = files.filter(|(path, _)| !inert.is_paperwork(path) && !path_kind::is_run_output(path));
    Ok(text::digest(code.flat_map(|(path, entry)| [path, entry.id])))
}
