//! Runs test commands, and records what they tested.

mod job;
mod recording;
pub mod reports;
mod result;
pub mod watched;

use anyhow::{Context, Result};

use super::Submission;
use super::evidence::{Inert, is_cosmetic};
use crate::facts::evidence::{Record, Suites};
use crate::facts::runners::test_command;
use crate::model::{Config, Snapshot, own_files, path_kind};
use crate::system::git::Repo;
use crate::system::process::Ending;
pub use job::Job;
pub use recording::Recorded;
use recording::Recording;

/// What to run.
pub enum Order {
    Given(Box<Job>),
    /// The configured commands that the change needs, less the suites whose results still hold.
    Needed,
    /// All the configured commands.
    All,
}

/// Runs the commands and writes the evidence file.
pub fn record(repo: &Repo, config: &Config, order: Order) -> Result<Recorded> {
    let mut recording = Recording::begin(repo, config, repo.work_tree()?)?;
    let suites = Suites::new(&config.evidence)?;
    let changed = changed_paths(repo, config, &recording.record.content)?;
    let scope = suites.for_paths(changed.iter().map(String::as_str).filter(|_| !matches!(order, Order::All)));
    let jobs = match order {
        Order::Given(job) => vec![*job],
        _ if scope.commands().is_empty() => vec![Job::script(&guess(repo, &recording.record)?, repo.root())],
        order => {
            let mut commands = scope.commands();
            // Someone who asks for a run gets one.
            if matches!(order, Order::Needed) && !commands.iter().all(|command| recording.holds(command)) {
                commands.retain(|command| !recording.holds(command));
            }
            commands.into_iter().map(|line| Job::script(line, repo.root())).collect()
        }
    };
    // From here on, being killed leaves no pass behind.
    recording.save()?;
    for job in jobs {
        let (run, ending) = job::run(repo, config, job);
        recording.add(run);
        if ending == Some(Ending::Interrupted) {
            return recording.conclude(&scope);
        }
    }
    recording.finish()?;
    recording.conclude(&scope)
}

/// What the work tree changes, with what the branch has changed, since a push needs that too.
/// Nothing if the work tree is clean, as in CI, or if there are no suites to choose among.
fn changed_paths(repo: &Repo, config: &Config, content: &Snapshot) -> Result<Vec<String>> {
    let inert = Inert::new(config)?;
    let since = |start: &Snapshot| -> Result<Vec<String>> {
        let mut paths = Vec::new();
        for delta in repo.deltas(start, content)? {
            let is_leftover = delta.before.is_none() && path_kind::is_run_output(&delta.path);
            if !inert.holds(&delta.path) && !is_leftover && !is_cosmetic(repo, &delta)? {
                paths.push(delta.path);
            }
        }
        Ok(paths)
    };
    let mut paths = if config.evidence.suites.is_empty() { Vec::new() } else { since(&repo.head()?)? };
    if !paths.is_empty()
        && let Some(start) = repo.commit_id("@{upstream}").or_else(|| repo.default_branch(None))
        && let Ok(branch) = Submission::range(repo, &start, "HEAD")
    {
        paths.extend(since(&branch.before)?);
    }
    Ok(paths)
}

fn guess(repo: &Repo, record: &Record) -> Result<String> {
    let has_file = |path: &str| repo.file(path).exists();
    repo.query(&record.content, |tree| test_command::detect(tree, &has_file))?.with_context(|| {
        format!(
            "no test command is known; give one, as in `harsh-critic qa -- pytest`, or set `evidence.default_command` in {}",
            own_files::CONFIG
        )
    })
}
