//! A gate that stops coding agents from calling work done when it is not.
//!
//! The command line is the product, so the library offers only [`run`].
//! Data flows one way: facts are gathered, checks judge them, reports show the findings.

// Facts
mod change;
mod config;
mod runner;
mod shell;
mod syntax;
mod transcript;

// Judge
mod checks;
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
mod mcp;

// Shared tools
mod files;
mod globs;
mod paths;
mod text;

pub use cli::run;
