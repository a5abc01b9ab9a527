//! Compares what was tested with what is being committed.

use anyhow::Result;
use jiff::Timestamp;

use crate::base::globs::Globs;
use crate::base::{paths, text};
use crate::facts::evidence::Freshness;
use crate::facts::evidence::{Record, hunks};
use crate::model::{Config, Content, Delta, Snapshot, path_kind};
use crate::system::files;
use crate::system::git::{Commit, Repo};

/// Knows the files that no test result depends on.
pub struct Inert {
    locks: Globs,
}

impl Inert {
    pub fn new(config: &Config) -> Result<Inert> {
        Ok(Inert { locks: Globs::new(&config.lock.files)? })
    }

    pub fn holds(&self, path: &str) -> bool {
        path_kind::is_inert(path) || (path_kind::is_checklist(path) && self.locks.matches(path))
    }
}

/// `head` is what the commit builds on.
pub fn of(
    repo: &Repo,
    record: &Record,
    head: &Snapshot,
    committed: &Snapshot,
    inert: &Inert,
) -> Result<Freshness> {
    let mut freshness =
        Freshness { changed_during_run: spoiled(repo, record, committed)?, ..Freshness::default() };
    let base = Snapshot { tree: record.content.tree.clone(), ..Snapshot::default() };
    if base.tree != committed.tree && base.tree.as_ref().is_some_and(|tree| repo.snapshot(tree).is_err()) {
        if record.content_digest != Some(digest(repo, committed, inert)?) {
            freshness.untested.push("the project (the tested revision is not in this clone)".to_owned());
        }
        return Ok(freshness);
    }
    for delta in repo.deltas(&record.content, committed)? {
        let is_own_output = [&record.outputs, &record.changed_during_run]
            .iter()
            .any(|written| written.binary_search(&delta.path).is_ok());
        // A log of the run goes on growing after it.
        let is_log = is_own_output && paths::extension(&delta.path) == "log";
        if inert.holds(&delta.path) || is_log || freshness.changed_during_run.contains(&delta.path) {
            continue;
        }
        // The commit may stop short of what was tested, but it may not move away from it.
        let starts = [repo.entry(&base, &delta.path)?, repo.entry(head, &delta.path)?];
        let mut is_on_the_way = true;
        for start in starts.iter().filter(|start| **start != delta.after) {
            is_on_the_way &= is_part_of_tested(repo, &delta, repo.content(&delta.path, start.as_ref())?)?;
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

/// Whether the run tested other code after these commits, newest first, were made. It has then replaced
/// whatever evidence they had, and says nothing about them.
pub fn is_of_later_work(repo: &Repo, record: &Record, commits: &[Commit], inert: &Inert) -> Result<bool> {
    let Some(tip) = commits.first().map(|tip| repo.snapshot(&tip.id)).transpose()? else { return Ok(false) };
    let freshness = of(repo, record, &tip, &tip, inert)?;
    if freshness.is_fresh() && freshness.left_out.is_empty() {
        return Ok(false);
    }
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
fn is_part_of_tested(repo: &Repo, delta: &Delta, original: Content) -> Result<bool> {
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
    let code = files.filter(|(path, _)| !inert.holds(path) && !path_kind::is_run_output(path));
    Ok(text::digest(code.flat_map(|(path, entry)| [path, entry.id])))
}
