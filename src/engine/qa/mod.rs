//! Runs test commands, and records what they tested.

mod job;
mod needed;
mod recording;
pub mod reports;
pub mod result;
pub mod watched;

use anyhow::{Context, Result};

use crate::facts::evidence::Suites;
use crate::facts::runners::test_command;
use crate::model::{Config, Snapshot, own_files};
use crate::system::echo::Echo;
use crate::system::git::Repo;
use crate::system::process::Ending;
pub use job::{DEFAULT_TIMEOUT_SECONDS, Job, subfolder};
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
pub fn record(repo: &Repo, config: &Config, order: Order, echo: &mut Echo) -> Result<Recorded> {
    let mut recording = Recording::begin(repo, config, repo.work_tree()?)?;
    let suites = Suites::new(&config.evidence)?;
    let scope = needed::scope(repo, config, &suites, &recording, matches!(order, Order::All))?;
    let mut commands = scope.commands();
    // Someone who asks for a run gets one.
    if matches!(order, Order::Needed) && !commands.iter().all(|command| recording.holds(command)) {
        commands.retain(|command| !recording.holds(command));
    }
    let jobs = match order {
        Order::Given(job) => vec![*job],
        _ if commands.is_empty() => vec![Job::script(&guess(repo, &recording.record.content)?, repo.root())],
        _ => commands.into_iter().map(|line| Job::script(line, repo.root())).collect(),
    };
    // From here on, being killed leaves no pass behind.
    recording.save()?;
    for job in jobs {
        if recording.has_run(&job.line) && !config.evidence.commands.contains(&job.line) {
            continue;
        }
        let (run, ending) = job::run(repo, config, job, echo);
        recording.add(run)?;
        if ending == Some(Ending::Interrupted) {
            return recording.conclude(&scope);
        }
    }
    recording.finish()?;
    recording.conclude(&scope)
}

pub fn guess(repo: &Repo, content: &Snapshot) -> Result<String> {
    let has_file = |path: &str| repo.file(path).exists();
    repo.query(content, |tree| test_command::detect(tree, &has_file))?.with_context(|| {
        format!(
            "no test command is known; give one, as in `harsh-critic qa -- pytest`, or set `evidence.default_command` in {}",
            own_files::CONFIG
        )
    })
}
