//! The command line: one file per command, and the mapping of outcomes to exit codes.

mod allow;
pub mod before_commit;
pub mod before_push;
pub mod commit_msg;
mod doctor;
mod duck;
mod duet;
mod generate;
mod hook;
mod improve;
mod init;
mod install;
pub mod log;
mod mcp;
mod prove;
mod qa;
mod replay;
mod review;
mod rules;
mod stats;
mod status;

use std::fs::OpenOptions;
use std::io::{ErrorKind, Write};
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{Parser, Subcommand};

use crate::app::install::{Hook, probe};
use crate::base::text;
use crate::engine;
use crate::model::{Report, Tier};
use crate::output::{self, Format};
use crate::system::git::Place;
use crate::system::git::Repo;
use crate::system::store::log::Origin;
use crate::system::{environment, memory};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Pass = 0,
    CouldNotJudge = 1,
    Blocked = 2,
}

#[derive(Parser)]
#[command(name = "harsh-critic", version, about)]
#[command(after_help = "Exit status: 0 passed, 2 blocked, 1 could not judge.

Example:
  harsh-critic init && harsh-critic qa && git commit")]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    #[command(name = "before_commit", visible_alias = "before-commit")]
    BeforeCommit(before_commit::Args),
    Qa(qa::Args),
    Prove(prove::Args),
    Status(status::Args),
    Review(review::Args),
    Allow(allow::Args),
    Init(init::Args),
    Install(install::Install),
    Uninstall(install::Uninstall),
    Doctor(doctor::Args),
    Rules(rules::Args),
    #[command(name = "commit_msg", alias = "commit-msg")]
    CommitMsg(commit_msg::Args),
    #[command(name = "before_push", alias = "before-push")]
    BeforePush(before_push::Args),
    Hook(hook::Args),
    Replay(replay::Args),
    Log(log::Args),
    Stats(stats::Args),
    Improve(improve::Args),
    Duck(duck::Args),
    Duet(duet::Args),
    Mcp(mcp::Args),
    Completions(generate::Completions),
    Man(generate::Manual),
    Schema(generate::Schema),
}

// The options that every judging command shares. A doc comment here would replace theirs in `--help`.
#[derive(clap::Args)]
struct ReportFlags {
    /// The lowest tier that blocks [default: extreme, or the config's]
    #[arg(long, value_name = "TIER", ignore_case = true)]
    fail_on: Option<Tier>,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

/// The formats of commands that list things and judge nothing.
#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
enum Listing {
    #[default]
    Text,
    Json,
}

fn dispatch(command: Command) -> Result<Exit> {
    let hook = match command {
        Command::BeforeCommit(_) => Some(Hook::PreCommit),
        Command::CommitMsg(_) => Some(Hook::CommitMsg),
        Command::BeforePush(_) => Some(Hook::PrePush),
        _ => None,
    };
    if hook.map(probe::answer).transpose()? == Some(true) {
        return Ok(Exit::Blocked);
    }
    match command {
        Command::BeforeCommit(args) => before_commit::run(args),
        Command::Qa(args) => qa::run(args),
        Command::Prove(args) => prove::run(args),
        Command::Status(args) => status::run(args),
        Command::Review(args) => review::run(args),
        Command::Allow(args) => allow::run(args),
        Command::Init(args) => init::run(args),
        Command::Install(args) => install::install(args),
        Command::Uninstall(args) => install::uninstall(args),
        Command::CommitMsg(args) => commit_msg::run(args),
        Command::BeforePush(args) => before_push::run(args),
        Command::Hook(args) => hook::run(args),
        Command::Replay(args) => replay::run(args),
        Command::Duck(args) => duck::run(args),
        Command::Duet(args) => duet::run(args),
        Command::Log(args) => log::run(args),
        Command::Stats(args) => stats::run(args),
        Command::Completions(args) => generate::completions(args),
        Command::Man(_) => generate::manual(),
        Command::Schema(_) => generate::schema(),
        Command::Improve(args) => improve::run(args),
        Command::Doctor(args) => doctor::run(args),
        Command::Rules(args) => rules::run(args),
        Command::Mcp(args) => mcp::run(args),
    }
}

/// Prints lines that may hold other people's text.
fn say(lines: impl IntoIterator<Item = String>) {
    for line in lines {
        output::out(text::printable(&line));
    }
}

fn origin(command: &'static str, repo: &Repo) -> Origin {
    Origin { command, repository: Some(repo.place.name()), ..Origin::default() }
}

/// Logs and prints a report, and gives its exit code.
fn conclude(mut report: Report, place: Option<&Place>, origin: &Origin, format: Format) -> Result<Exit> {
    engine::conclude(&mut report, place, origin);
    output::print(&report, format);
    // The summary is the page of the whole gate.
    if format == Format::Github && !report.is_of_experiments_alone {
        append_job_summary(&report)?;
    }
    Ok(match report.own_experiments() {
        _ if report.blocks() => Exit::Blocked,
        Some(done) if done.is_spoiled => Exit::CouldNotJudge,
        _ => Exit::Pass,
    })
}

fn append_job_summary(report: &Report) -> Result<()> {
    let Some(file) = environment::path("GITHUB_STEP_SUMMARY") else { return Ok(()) };
    let opened = OpenOptions::new().create(true).append(true).open(&file);
    opened
        .and_then(|mut summary| summary.write_all(output::status::markdown(report).as_bytes()))
        .with_context(|| format!("cannot write the job summary to {}", file.display()))
}

fn parse_and_run() -> Exit {
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(usage) => {
            let is_lost = usage.print().is_err_and(|error| error.kind() != ErrorKind::BrokenPipe);
            // Clap's own 2 would read as a block.
            return if usage.use_stderr() || is_lost { Exit::CouldNotJudge } else { Exit::Pass };
        }
    };
    // Some agents deny a call whose hook fails.
    memory::watch(
        if matches!(cli.command, Command::Hook(_)) { Exit::Pass } else { Exit::CouldNotJudge } as i32
    );
    dispatch(cli.command).and_then(|exit| output::ensure_written().map(|()| exit)).unwrap_or_else(|error| {
        let message = format!("{error:#}");
        let lines: Vec<_> = message.lines().map(text::printable).collect();
        output::err(format!("harsh-critic: error: {}", text::redact(&lines.join("\n  | "))));
        Exit::CouldNotJudge
    })
}

/// Runs the program on this process's arguments.
pub fn run() -> ExitCode {
    ExitCode::from(std::panic::catch_unwind(parse_and_run).unwrap_or(Exit::CouldNotJudge) as u8)
}
