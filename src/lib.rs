//! A gate that stops coding agents from calling work done when it is not.
//!
//! The command line is the product, so the library offers only [`run`].
//! Data flows one way: facts are gathered, checks judge them, reports show the findings.

// Facts
mod change;
mod ci;
mod config;
mod evidence;
mod git;
mod lock;
mod runner;
mod shell;
mod syntax;
mod test_command;
mod transcript;
mod waiver;

// Judge
mod checks;
mod engine;
mod finding;
mod language;
mod rules;

// Report
mod log;
mod report;

// Edges
mod agents;
mod cli;
mod critic;
mod improve;
mod install;
mod mcp;

// Shared tools
mod files;
mod globs;
mod paths;
mod process;
mod state;
mod text;

#[cfg(fuzzing)]
mod fuzzing;

pub use cli::run;
