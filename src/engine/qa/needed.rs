//! Chooses the suites that `qa` has to answer for.

use anyhow::Result;

use super::recording::Recording;
use crate::engine::Submission;
use crate::engine::evidence::{Inert, is_cosmetic};
use crate::facts::evidence::{Scope, Suites};
use crate::model::{Config, Snapshot};
use crate::system::environment;
use crate::system::git::Repo;

/// Those of the paths that the work tree changes, and that the branch has, since a push needs them too.
/// In a clean work tree, or with `wants_all`, that is every suite.
pub fn scope<'a>(
    repo: &Repo,
    config: &Config,
    suites: &'a Suites<'a>,
    recording: &Recording,
    wants_all: bool,
) -> Result<Scope<'a>> {
    let policy = &config.evidence;
    if policy.suites.is_empty() {
        return Ok(suites.whole());
    }
    let inert = Inert::new(config)?;
    let changed_since = |start: &Snapshot| changed_paths(repo, &inert, start, &recording.record.content);
    let mut paths = changed_since(&repo.head()?)?;
    let is_all = wants_all || paths.is_empty();
    if let Some(start) = repo.commit_id("@{upstream}").or_else(|| repo.default_branch(None))
        && let Ok(branch) = Submission::range(repo, &start, "HEAD")
    {
        paths.extend(changed_since(&branch.before)?);
    }
    if !is_all {
        return Ok(suites.for_paths(paths.iter().map(String::as_str)));
    }
    // Single suites are kept and compared one by one, so they are preferred to a command that only sums them up.
    let summed = recording.commands_run_by(policy.default_command.as_deref().unwrap_or_default())?;
    let is_sum = policy.suites.iter().all(|suite| summed.contains(&suite.command));
    let needs_default =
        environment::is_ci() || !policy.exempt_prose || paths.iter().any(|path| !suites.claims(path));
    Ok(if is_sum && !needs_default { suites.all_suites() } else { suites.whole() })
}

fn changed_paths(repo: &Repo, inert: &Inert, start: &Snapshot, content: &Snapshot) -> Result<Vec<String>> {
    let mut paths = Vec::new();
    for delta in repo.deltas(start, content)? {
        if !inert.holds(&delta.path) && !delta.is_leftover() && !is_cosmetic(repo, &delta)? {
            paths.push(delta.path);
        }
    }
    Ok(paths)
}
