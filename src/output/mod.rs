//! The formats that show a report.

pub mod feedback;
pub mod github;
pub mod json;
mod sarif;
pub mod status;
mod terminal;

use std::io::{self, ErrorKind, Write};
use std::sync::OnceLock;

use anyhow::{Result, bail};

use crate::base::text;
use crate::model::Report;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
    Sarif,
    Github,
}

/// The first write to standard output that failed. A reader that has gone away is no failure.
static FAILURE: OnceLock<io::Error> = OnceLock::new();

/// Shows the report on standard output. Warnings about the gate itself go to standard error.
pub fn print(report: &Report, format: Format) {
    out(match format {
        Format::Text => terminal::render(report),
        Format::Json => format!("{:#}", json::report(report)),
        Format::Sarif => format!("{:#}", sarif::render(report)),
        Format::Github => github::annotations(report),
    });
    print_notes(&report.notes);
}

/// Prints a line to standard output, in colour only on a terminal. False if it could not be written.
pub fn out(line: impl AsRef<str>) -> bool {
    let Err(error) = writeln!(anstream::stdout().lock(), "{}", line.as_ref().trim_end_matches('\n')) else {
        return true;
    };
    if error.kind() != ErrorKind::BrokenPipe {
        FAILURE.get_or_init(|| error);
    }
    false
}

/// Every command ends with this, so that none passes with its output lost.
pub fn ensure_written() -> Result<()> {
    FAILURE.get().map_or(Ok(()), |error| bail!("cannot write the report: {error}"))
}

/// Prints a line to standard error. Unlike `eprintln!`, a closed pipe is no panic.
pub fn err(line: impl AsRef<str>) {
    let _ = writeln!(anstream::stderr().lock(), "{}", line.as_ref());
}

pub fn print_notes(notes: &[String]) {
    notes.iter().for_each(|note| err(format!("harsh-critic: {}", text::printable(note))));
}

/// Prints the notes of a step that has no report to put them in.
pub fn noting<T>(step: impl FnOnce(&mut Vec<String>) -> Result<T>) -> Result<T> {
    let mut notes = Vec::new();
    let result = step(&mut notes);
    print_notes(&notes);
    result
}
