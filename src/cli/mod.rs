//! The command line: one file per command, and the mapping of outcomes to exit codes.

mod duck;
mod duet;
mod hook;
mod mcp;
mod review;

use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Pass = 0,
    CouldNotJudge = 1,
    Blocked = 2,
}

#[derive(Parser)]
#[command(name = "harsh-critic", version, about)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Review(review::Args),
    Hook(hook::Args),
    Duck(duck::Args),
    Duet(duet::Args),
    Mcp(mcp::Args),
}

fn dispatch(command: Command) -> Result<Exit> {
    match command {
        Command::Review(args) => review::run(args),
        Command::Hook(args) => hook::run(args),
        Command::Duck(args) => duck::run(args),
        Command::Duet(args) => duet::run(args),
        Command::Mcp(args) => mcp::run(args),
    }
}

/// Runs the program on this process's arguments.
pub fn run() -> ExitCode {
    let exit = dispatch(Cli::parse().command).unwrap_or_else(|error| {
        eprintln!("harsh-critic: {error:#}");
        Exit::CouldNotJudge
    });
    ExitCode::from(exit as u8)
}
