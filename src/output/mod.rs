//! The formats that show a report.

pub mod feedback;
pub mod github;
pub mod json;
mod sarif;
pub mod status;
mod terminal;

use std::io::{self, ErrorKind, Write};

use anyhow::{Context, Result};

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

/// Shows the report on standard output. Warnings about the gate itself go to standard error.
pub fn print(report: &Report, format: Format) -> Result<()> {
    let printed = print_whole(&match format {
        Format::Text => terminal::render(report),
        Format::Json => format!("{:#}", json::report(report)),
        Format::Sarif => format!("{:#}", sarif::render(report)),
        Format::Github => github::annotations(report),
    });
    print_notes(&report.notes);
    printed
}

/// Prints what a command is for. A reader that has gone away is no error.
pub fn print_whole(text: &str) -> Result<()> {
    match write_line(text) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write the report"),
    }
}

/// Prints a line to standard output, in colour only on a terminal. False once the reader has gone.
pub fn out(line: impl AsRef<str>) -> bool {
    write_line(line.as_ref()).is_ok()
}

fn write_line(line: &str) -> io::Result<()> {
    writeln!(anstream::stdout().lock(), "{}", line.trim_end_matches('\n'))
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
