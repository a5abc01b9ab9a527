//! The `qa` command.

use anyhow::Result;

use super::Exit;
use crate::base::globs::Globs;
use crate::base::text::{count, list_some, printable};
use crate::engine::Policy;
use crate::engine::evidence::{freshness, known};
use crate::engine::qa::{self, Job, Order, Recorded};
use crate::facts::evidence::{FailureSet, Record, Run, RunResult, is_same_command};
use crate::model::{Config, RuleId, own_files};
use crate::output;
use crate::output::err;
use crate::system::echo::Echo;
use crate::system::environment;
use crate::system::git::Repo;

/// Run the tests, and record what was tested as evidence
#[derive(clap::Args)]
#[command(after_help = "Examples:
  harsh-critic qa
  harsh-critic qa -- pytest -v
  harsh-critic qa --baseline")]
pub struct Args {
    /// End a command, and all that it started, after this long [default: 3600, or the config's]
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u64).range(1..))]
    timeout: Option<u64>,
    /// Also read the JUnit XML or TAP files that the command writes here
    #[arg(long, value_name = "PATTERN")]
    report: Vec<String>,
    /// Accept what fails as known, in a tracked list: a person's decision
    #[arg(long)]
    baseline: bool,
    /// Run CMD with `bash -eo pipefail`, as a CI step would, so that any failing line fails it
    #[arg(long, requires = "command")]
    bash: bool,
    /// The test command; without one, the config's commands that the change needs
    #[arg(value_name = "CMD", trailing_var_arg = true)]
    command: Vec<String>,
}

pub fn run(args: Args) -> Result<Exit> {
    let repo = Repo::current()?;
    let mut config = config(&repo)?;
    config.evidence.timeout_seconds = args.timeout.or(config.evidence.timeout_seconds);
    Globs::new(&args.report)?;
    config.evidence.reports.extend(args.report);
    if args.baseline {
        known::ensure_person(&config)?;
    }
    let order = match (&args.command[..], args.baseline) {
        ([], true) => Order::All,
        ([], false) => Order::Needed,
        (words, _) => {
            Order::Given(Box::new(Job::from_words(words, &environment::current_folder()?, args.bash)))
        }
    };
    let mut echo = Echo::start();
    let recorded = qa::record(&repo, &config, order, &mut echo);
    output::print_notes(echo.finish()?.as_slice());
    let recorded = recorded?;
    output::print_notes(&recorded.notes);
    if args.baseline { accept(&repo, &config, recorded) } else { report(&repo, recorded) }
}

fn say(line: impl AsRef<str>) {
    err(format!("harsh-critic: {}", printable(line.as_ref())));
}

fn report(
    repo: &Repo,
    Recorded { record, carried, findings, has_added_failures, .. }: Recorded,
) -> Result<Exit> {
    if let Some(failure) = findings.iter().find(|finding| finding.rule == RuleId::EvidenceFailing) {
        say(format!("FAILED. {}", failure.message));
        if has_added_failures {
            say(
                "This is the unchanged commit, so these failures are now known, and do not block commits on top of it. \
                 To share them with CI, have a person run `harsh-critic qa --baseline`.",
            );
        } else {
            say(&failure.fix);
        }
        return Ok(Exit::Blocked);
    }
    let changed = &record.changed_during_run;
    let spoiled =
        if changed.is_empty() { Vec::new() } else { freshness::spoiled(repo, &record, &repo.staged()?)? };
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
    let (kept, new) = record.runs.split_at(carried);
    let describe = |runs: &[Run]| runs.iter().map(Run::describe).collect::<Vec<_>>().join("; ");
    say(format!("recorded in {}: {}", own_files::EVIDENCE, describe(new)));
    if !kept.is_empty() {
        say(format!("kept, since nothing that they test has changed: {}", describe(kept)));
    }
    // What the gate will say about this run is better heard now.
    for finding in findings {
        say(format!("{}: {} {}", finding.rule, finding.message, finding.fix));
    }
    Ok(Exit::Pass)
}

/// Makes the tracked list say, for each command that has just run, what failed under it.
fn accept(repo: &Repo, config: &Config, Recorded { record, carried, .. }: Recorded) -> Result<Exit> {
    let Record { runs, finished_at, .. } = record;
    let runs = &runs[carried..];
    let is_unnamed =
        |run: &&Run| finished_at.is_none() || (run.result == RunResult::Failed && !run.names_its_failures());
    if let Some(run) = runs.iter().find(is_unnamed) {
        say(format!(
            "FAILED. {}. Nothing was accepted: that needs a run in which some tests pass, and each failure has a name.",
            run.describe()
        ));
        return Ok(Exit::Blocked);
    }
    let mut notes = Vec::new();
    let replace = |sets: &mut Vec<FailureSet>| {
        // What still fails keeps the reason that it was given.
        for run in runs {
            let mut new = FailureSet::of(run);
            for set in sets.iter_mut().filter(|set| run.covers(&set.command)) {
                set.tests.retain(|test| {
                    new.tests.iter().position(|it| it == test).map(|at| new.tests.remove(at)).is_some()
                });
            }
            match sets.iter_mut().find(|set| set.is_for(&new.command) && set.reason.is_none()) {
                Some(set) => set.tests.extend(new.tests),
                None => sets.push(new),
            }
        }
    };
    known::accept(repo, config, replace, &mut notes)?;
    output::print_notes(&notes);
    let failed: Vec<&String> = runs.iter().flat_map(Run::failures).collect();
    say(match failed.len() {
        0 => "Nothing fails, so nothing is accepted.".to_owned(),
        number => format!(
            "Accepted {}: {}. Staged {}; commit it, so that CI shares it.",
            count(number, "failure"),
            list_some(&failed, 8),
            own_files::KNOWN_FAILURES
        ),
    });
    runs.iter()
        .filter_map(|run| run.go_on_hint.as_ref())
        .for_each(|hint| say(format!("A failure kept later tests from running: {hint}.")));
    Ok(Exit::Pass)
}

/// The config as it is being edited, plus what the gate will demand all the same.
fn config(repo: &Repo) -> Result<Config> {
    let demanded = Policy::in_force(repo.root()).map(|policy| policy.config);
    if !repo.file(own_files::CONFIG).exists() {
        return demanded;
    }
    let Policy { mut config, notes, .. } = Policy::draft(repo.root())?;
    output::print_notes(&notes);
    let in_force = demanded.unwrap_or_default().evidence;
    // A result must not be kept, or a failure learnt, on the word of a loosening that nobody has waived.
    config.evidence.exempt.retain(|pattern| in_force.exempt.contains(pattern));
    let dropped: Vec<_> =
        in_force.suites.into_iter().filter(|it| !config.evidence.suites.contains(it)).collect();
    config.evidence.suites.extend(dropped);
    for demanded in in_force.commands {
        if !config.evidence.commands.iter().any(|command| is_same_command(command, &demanded)) {
            config.evidence.commands.push(demanded);
        }
    }
    Ok(config)
}
