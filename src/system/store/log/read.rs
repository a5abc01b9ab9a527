//! Streams the log, rotated files included.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::PathBuf;

use anyhow::{Context, Result};
use jiff::Timestamp;

use super::STEM;
use crate::model::LogLine;

const MAX_LINE_BYTES: u64 = 1 << 20;
/// How far back [`recent`] looks, so that a large log never slows a judgement.
const RECENT_BYTES: u64 = 2 << 20;

/// Oldest first.
fn files() -> Result<Vec<PathBuf>> {
    let current = super::file()?;
    let entries =
        current.parent().and_then(|folder| fs::read_dir(folder).ok()).into_iter().flatten().flatten();
    let is_log = |name: &str| name.starts_with(&format!("{STEM}.")) && name.ends_with(".jsonl");
    let mut files: Vec<_> = entries
        .filter(|entry| entry.file_name().to_str().is_some_and(is_log))
        .map(|entry| entry.path())
        .collect();
    files.sort_by_key(|file| (*file == current, file.clone()));
    Ok(files)
}

/// Visits every line in order, until `visit` returns false. Returns the number of damaged lines skipped.
pub fn scan(mut visit: impl FnMut(LogLine) -> bool) -> Result<usize> {
    let mut damaged = 0;
    let mut bytes = Vec::new();
    for path in files()? {
        let unreadable = || format!("cannot read {}", path.display());
        let mut reader = BufReader::new(File::open(&path).with_context(unreadable)?);
        while (&mut reader).take(MAX_LINE_BYTES).read_until(b'\n', &mut bytes).with_context(unreadable)? > 0 {
            if !bytes.ends_with(b"\n") {
                reader.skip_until(b'\n')?;
            }
            let record = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes).trim_ascii();
            match serde_json::from_slice(record) {
                Ok(line) => {
                    if !visit(line) {
                        return Ok(damaged);
                    }
                }
                Err(_) => damaged += usize::from(!record.is_empty()),
            }
            bytes.clear();
        }
    }
    Ok(damaged)
}

/// The EXTREME lines of this repository's conversations in the last `days`, from the end of the log.
pub fn recent(repository: &str, days: i64) -> Vec<LogLine> {
    let since = Timestamp::now().as_second() - days * 86_400;
    let mut budget = RECENT_BYTES;
    let mut lines = Vec::new();
    for path in files().unwrap_or_default().into_iter().rev() {
        let Some(tail) = read_tail(path, budget) else { break };
        budget = budget.saturating_sub(tail.len() as u64);
        let tail = String::from_utf8_lossy(&tail);
        let likely =
            tail.lines().rev().filter(|line| line.contains("EXTREME") && line.contains("conversation"));
        lines.extend(likely.filter_map(|line| serde_json::from_str::<LogLine>(line).ok()).filter(|line| {
            line.tier == "EXTREME"
                && line.waived.is_none()
                && line.repository.as_deref() == Some(repository)
                && line.time().is_some_and(|time| time.as_second() >= since)
        }));
    }
    lines
}

fn read_tail(path: PathBuf, most: u64) -> Option<Vec<u8>> {
    let mut file = File::open(path).ok().filter(|_| most > 0)?;
    file.seek(SeekFrom::Start(file.metadata().ok()?.len().saturating_sub(most))).ok()?;
    let mut tail = Vec::new();
    file.take(most).read_to_end(&mut tail).ok()?;
    Some(tail)
}
