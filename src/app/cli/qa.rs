//! The `qa` command.

use anyhow::{Result, bail};

use super::Exit;
use crate::base::text::{list_some, printable};
use crate::checks;
use crate::engine::Policy;
use crate::engine::freshness;
use crate::engine::qa::{self, Job};
use crate::facts::evidence::{Evidence, Freshness, Run, is_same_command};
use crate::facts::runners::test_command;
use crate::model::{Config, own_files};
use crate::output;
use crate::output::err;
use crate::system::environment;
use crate::system::git::Repo;

/// Run the tests, and record what was tested as evidence
#[derive(clap::Args)]
#[command(after_help = "Examples:
  harsh-critic qa
  harsh-critic qa -- pytest -v")]
pub struct Args {
    /// End a command, and all that it started, after this long [default: 3600, or the config's]
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u64).range(1..))]
    timeout: Option<u64>,
    /// Also read the JUnit XML or TAP files that the command writes here
    #[arg(long, value_name = "PATTERN")]
    report: Vec<String>,
    /// The test command; without one, the config's commands
    #[arg(value_name = "CMD", trailing_var_arg = true)]
    command: Vec<String>,
}

pub fn run(args: Args) -> Result<Exit> {
    let repo = Repo::current()?;
    let mut config = config(&repo)?;
    config.evidence.timeout_seconds = args.timeout.or(config.evidence.timeout_seconds);
    config.evidence.reports.extend(args.report);
    let jobs = if args.command.is_empty() {
        usual_commands(&repo, &config)?.iter().map(|line| Job::script(line, repo.root())).collect()
    } else {
        vec![Job::from_words(&args.command, &environment::current_folder()?)]
    };
    let record = qa::record(&repo, &config, jobs)?;

    let say = |line: String| err(format!("harsh-critic: {}", printable(&line)));
    if let Some(failure) = record.failure() {
        say(format!("FAILED. {failure}"));
        return Ok(Exit::Blocked);
    }
    let changed = &record.changed_during_run;
    let spoiled =
        if changed.is_empty() { Vec::new() } else { freshness::spoiled(&repo, &record, &repo.staged()?)? };
    if !spoiled.is_empty() {
        say(format!("STALE. Changed while the tests ran: {}. Run them again.", list_some(&spoiled, 8)));
        return Ok(Exit::Blocked);
    }
    if !changed.is_empty() {
        say(format!(
            "written while the tests ran, and so untested if you commit it: {}",
            list_some(changed, 8)
        ));
    }
    say(format!(
        "recorded in {}: {}",
        own_files::EVIDENCE,
        record.runs.iter().map(Run::describe).collect::<Vec<_>>().join("; ")
    ));
    // What the gate will say about this run is better heard now.
    for finding in checks::evidence::check(
        &Evidence::Recorded(Box::new(record)),
        &Freshness::default(),
        &config.evidence,
    ) {
        say(format!("{}: {} {}", finding.rule, finding.message, finding.fix));
    }
    Ok(Exit::Pass)
}

/// The config as it is being edited, plus the commands that the gate will demand all the same.
fn config(repo: &Repo) -> Result<Config> {
    let demanded = Policy::in_force(repo.root()).map(|policy| policy.config);
    if !repo.file(own_files::CONFIG).exists() {
        return demanded;
    }
    let Policy { mut config, notes, .. } = Policy::draft(repo.root())?;
    output::print_notes(&notes);
    for demanded in demanded.unwrap_or_default().evidence.commands {
        if !config.evidence.commands.iter().any(|command| is_same_command(command, &demanded)) {
            config.evidence.commands.push(demanded);
        }
    }
    Ok(config)
}

fn usual_commands(repo: &Repo, config: &Config) -> Result<Vec<String>> {
    let policy = &config.evidence;
    if !policy.commands.is_empty() {
        return Ok(policy.commands.clone());
    }
    if let Some(command) = &policy.default_command {
        return Ok(vec![command.clone()]);
    }
    match repo.query(&repo.work_tree()?, test_command::detect)? {
        Some(command) => Ok(vec![command]),
        None => bail!(
            "no test command is known; give one, as in `harsh-critic qa -- pytest`, or set `evidence.default_command` in {}",
            own_files::CONFIG
        ),
    }
}
