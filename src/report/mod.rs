//! The outcome of a judging command, and the formats that show it.

mod github;
mod sarif;
mod terminal;

use std::cmp::Reverse;
use std::collections::HashSet;
use std::io::{self, ErrorKind, Write};

use anyhow::{Context, Result};
use serde::Serialize;
use serde_json::{Value, json};

use crate::finding::{Finding, Tier};
use crate::rules::Check;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
    Sarif,
    Github,
}

#[derive(Clone, Debug, Default)]
pub struct Report {
    /// Worst first.
    pub findings: Vec<Finding>,
    pub waived: Vec<Waived>,
    pub checks: Vec<CheckStatus>,
    /// The lowest tier that blocks; EXTREME if unset.
    pub fail_on: Option<Tier>,
    /// Things worth knowing that do not affect the verdict.
    pub notes: Vec<String>,
    /// There is no change here that a waiver could be part of.
    pub ignores_waivers: bool,
    /// Waivers that the change adds, used or not.
    pub new_waivers: Vec<NewWaiver>,
    pub requirements: Vec<Requirement>,
    /// One line for each recorded test run.
    pub test_runs: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Waived {
    #[serde(flatten)]
    pub finding: Finding,
    pub reason: String,
    /// The change under judgement adds the waiver.
    pub new: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct NewWaiver {
    pub id: String,
    pub rule: String,
    pub reason: String,
}

/// A required item of a lock, and what stands behind its tick.
#[derive(Clone, Debug, Serialize)]
pub struct Requirement {
    pub path: String,
    pub line: usize,
    pub text: String,
    pub done: bool,
    pub proof: String,
}

#[derive(Clone, Debug, Serialize)]
pub struct CheckStatus {
    pub name: Check,
    /// "ran" or "skipped".
    pub status: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

impl Report {
    /// Adds findings, keeping the worst first and each violation once.
    pub fn add(&mut self, findings: impl IntoIterator<Item = Finding>) {
        self.findings.extend(findings);
        self.findings.sort_by_key(|finding| Reverse(finding.tier));
        let mut seen = HashSet::new();
        self.findings.retain(|finding| seen.insert((finding.id.clone(), finding.line)));
    }

    pub fn ran(&mut self, name: Check) {
        self.checks.push(CheckStatus { name, status: "ran", reason: None });
    }

    pub fn skipped(&mut self, name: Check, reason: impl Into<String>) {
        self.checks.push(CheckStatus { name, status: "skipped", reason: Some(reason.into()) });
    }

    pub fn blocks(&self) -> bool {
        self.findings.iter().any(|finding| self.is_blocking(finding))
    }

    pub fn is_blocking(&self, finding: &Finding) -> bool {
        finding.tier >= self.fail_on.unwrap_or(Tier::Extreme)
    }

    pub fn verdict(&self) -> &'static str {
        match (self.blocks(), self.findings.is_empty()) {
            (true, _) => "block",
            (false, false) => "warn",
            (false, true) => "pass",
        }
    }

    pub fn to_json(&self) -> Value {
        json!({
            "version": 1,
            "verdict": self.verdict(),
            "findings": self.findings,
            "waived": self.waived,
            "checks": self.checks,
            "notes": self.notes,
            "new_waivers": self.new_waivers,
            "requirements": self.requirements,
            "test_runs": self.test_runs,
        })
    }

    /// Shows the report on standard output. Warnings about the gate itself go to standard error.
    pub fn print(&self, format: Format) -> Result<()> {
        let written = write_line(&match format {
            Format::Text => terminal::render(self),
            Format::Json => format!("{:#}", self.to_json()),
            Format::Sarif => format!("{:#}", sarif::render(self)),
            Format::Github => github::annotations(self),
        });
        self.notes.iter().for_each(|note| err(format!("harsh-critic: {}", crate::text::printable(note))));
        if format == Format::Github {
            github::append_job_summary(self)?;
        }
        match written {
            Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
            written => written.context("cannot write the report"),
        }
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
