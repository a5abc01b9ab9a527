//! Knows the changes that no test result depends on.

use anyhow::Result;

use crate::base::globs::Globs;
use crate::facts::evidence::sameness;
use crate::model::{Config, Delta, path_kind};
use crate::system::git::Repo;

pub struct Inert {
    locks: Globs,
    exempt: Globs,
}

impl Inert {
    pub fn new(config: &Config) -> Result<Inert> {
        Ok(Inert { locks: Globs::new(&config.lock.files)?, exempt: Globs::new(&config.evidence.exempt)? })
    }

    /// Whatever the file holds.
    pub fn holds(&self, path: &str) -> bool {
        path_kind::is_inert(path)
            || self.is_paperwork(path)
            || self.is_exempt(path)
            || (path_kind::is_task_list(path) && self.locks.matches(path))
    }

    pub fn is_exempt(&self, path: &str) -> bool {
        self.exempt.matches(path)
    }

    /// What a stored digest leaves out, and so frozen.
    pub fn is_paperwork(&self, path: &str) -> bool {
        path_kind::is_paperwork(path) || (path_kind::is_checklist(path) && self.locks.matches(path))
    }

    /// Whether a test could notice any of these changes.
    pub fn notices_any<'a>(&self, repo: &Repo, deltas: impl IntoIterator<Item = &'a Delta>) -> Result<bool> {
        for delta in deltas.into_iter().filter(|delta| !self.holds(&delta.path)) {
            if !is_cosmetic(repo, delta)? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// Whether the file differs only in layout, plain comments or the project's version.
pub fn is_cosmetic(repo: &Repo, delta: &Delta) -> Result<bool> {
    let (Some(before), Some(after)) = (&delta.before, &delta.after) else { return Ok(false) };
    if before.is_executable != after.is_executable {
        return Ok(false);
    }
    let (before, after) = (repo.content(&delta.path, Some(before))?, repo.content(&delta.path, Some(after))?);
    Ok(before
        .text()
        .zip(after.text())
        .is_some_and(|(one, other)| sameness::is_same_to_tests(&delta.path, one, other)))
}
