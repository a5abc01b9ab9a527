//! The JSONL log: one line per finding, and one for a clean run.

mod read;

use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use jiff::Timestamp;

use crate::base::text;
use crate::model::{Actor, Finding, LogLine, Report};
use crate::system::{environment, files};

pub use read::{recent, scan};

const VERSION: u32 = 1;
const STEM: &str = "harsh_critic_log";
/// A full file is renamed and kept, so no line is ever lost.
const ROTATE_BYTES: u64 = 8 << 20;

/// Where a run happened.
#[derive(Clone, Debug, Default)]
pub struct Origin {
    pub command: &'static str,
    /// `Place::name`.
    pub repository: Option<String>,
    pub conversation: Option<String>,
    /// Takes the place of a report's own.
    pub scope: Option<String>,
    pub is_trial: bool,
}

impl Origin {
    pub fn line(&self, tier: &str, pattern: &str, text: &str) -> LogLine {
        LogLine {
            timestamp: format!("{:.3}", Timestamp::now()),
            tier: tier.to_owned(),
            pattern: pattern.to_owned(),
            text: text::excerpt(text, 600),
            v: VERSION,
            repository: self.repository.clone(),
            command: Some(self.command.to_owned()),
            conversation: self.conversation.clone(),
            by: Some(self.actor()),
            scope: self.scope.clone(),
            trial: self.is_trial,
            ..LogLine::default()
        }
    }

    fn actor(&self) -> Actor {
        // Some agents' shells set `CI` too.
        if self.conversation.is_some() || self.command == "mcp" || environment::is_agents_shell() {
            Actor::Agent
        } else if environment::is_ci() {
            Actor::Ci
        } else {
            Actor::Person
        }
    }

    pub fn line_for(&self, finding: &Finding) -> LogLine {
        LogLine {
            id: Some(finding.id.clone()),
            path: finding.path.clone(),
            banned: finding.rule.is_about_a_ban().then(|| finding.subjects.clone()),
            evidence: Some(finding.evidence.clone()).filter(|quoted| !quoted.is_empty()),
            ..self.line(finding.tier.name(), finding.rule.name(), &finding.message)
        }
    }
}

pub fn file() -> Result<PathBuf> {
    let home = environment::own_folder().context("there is no home folder; set HOME or HARSH_CRITIC_HOME")?;
    Ok(home.join(format!("{STEM}.jsonl")))
}

/// Logs a report. A log that cannot be written adds a note and never changes the verdict.
pub fn record(origin: &Origin, report: &mut Report) {
    let scope = origin.scope.clone().or_else(|| report.scope.clone());
    let origin = Origin { scope, is_trial: report.is_trial, ..origin.clone() };
    let mut lines: Vec<LogLine> = report.findings.iter().map(|finding| origin.line_for(finding)).collect();
    lines.extend(report.waived.iter().map(|used| LogLine {
        waived: Some(text::excerpt(&used.reason, 300)),
        ..origin.line_for(&used.finding)
    }));
    if report.verdict() == "pass" {
        lines.push(origin.line("PASS", "none", "no findings"));
    }
    report.notes.extend(append_or_warn(&lines));
}

/// Logs that `duck`, `duet` or `prove` has run. Returns a warning if that cannot be written.
pub fn record_run(origin: &Origin, tool: &str, outcome: &str) -> Option<String> {
    append_or_warn(&[origin.line("RUN", tool, outcome)])
}

pub fn append_or_warn(lines: &[LogLine]) -> Option<String> {
    append(lines).err().map(|error| format!("warning: the log was not written: {error:#}"))
}

/// One locked write, so that parallel runs never interleave.
pub fn append(lines: &[LogLine]) -> Result<()> {
    let path = file()?;
    let mut bytes = Vec::new();
    for line in lines {
        serde_json::to_writer(&mut bytes, line)?;
        bytes.push(b'\n');
    }
    // The lock is a file of its own because rotation renames the log.
    let _held = files::lock(&path.with_extension("lock"))?;
    if fs::metadata(&path).is_ok_and(|about| about.is_file() && about.len() > ROTATE_BYTES) {
        fs::rename(&path, rotated_name(&path))?;
    }
    let mut log = files::lock(&path)?;
    let length = log.metadata()?.len();
    if length > 0 && !ends_with_newline(&mut log)? {
        bytes.insert(0, b'\n');
    }
    log.write_all(&bytes)
        .inspect_err(|_| drop(log.set_len(length)))
        .with_context(|| format!("cannot write {}", path.display()))
}

fn rotated_name(path: &Path) -> PathBuf {
    path.with_file_name(format!("{STEM}.{}.jsonl", Timestamp::now().strftime("%Y%m%dT%H%M%S%.6f")))
}

fn ends_with_newline(log: &mut File) -> std::io::Result<bool> {
    let mut last = [0];
    log.seek(SeekFrom::End(-1))?;
    log.read_exact(&mut last)?;
    Ok(last == *b"\n")
}
