//! Finds the JUnit XML and TAP files that a test command has just written.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Result, ensure};

use crate::base::{decode, path_text};
use crate::facts::runners::{self, Summary};
use crate::system::files;

/// Captured logs can make a report far larger than any other file that is read.
const MAX_REPORT_BYTES: u64 = 512 << 20;

#[derive(Default)]
pub struct Reports {
    pub sum: Option<Summary>,
    /// Each with its cause. They may hold failures.
    pub unreadable: Vec<String>,
}

/// The reports as they were before the command, so that an old one is never taken for its result.
pub struct Watch<'a> {
    root: &'a Path,
    patterns: Vec<String>,
    named: Vec<PathBuf>,
    before: BTreeMap<PathBuf, SystemTime>,
}

impl<'a> Watch<'a> {
    pub fn start(root: &'a Path, folder: &Path, command: &str, configured: &[String]) -> Watch<'a> {
        let usual = runners::usual_reports(command).map(str::to_owned);
        let words = command.split([' ', '=', '>', '\'', '"', ';']);
        let named = words
            .filter(|word| word.ends_with(".xml") || word.ends_with(".tap"))
            .map(|word| folder.join(word));
        let patterns = configured.iter().cloned().chain(usual).collect();
        let mut watch = Watch { root, patterns, named: named.collect(), before: BTreeMap::new() };
        watch.before = watch.stamps();
        watch
    }

    fn stamps(&self) -> BTreeMap<PathBuf, SystemTime> {
        let matched = files::matching(self.root, &self.patterns).unwrap_or_default();
        let files = matched
            .iter()
            .map(|path| self.root.join(path_text::to_path(path)))
            .chain(self.named.iter().cloned());
        files
            .filter_map(|file| Some((file.canonicalize().ok()?, fs::metadata(&file).ok()?.modified().ok()?)))
            .collect()
    }

    /// The sum of the reports written since the start.
    pub fn finish(self) -> Reports {
        let mut reports = Reports::default();
        for (file, _) in
            self.stamps().into_iter().filter(|(file, stamp)| self.before.get(file) != Some(stamp))
        {
            let name = file.strip_prefix(self.root).unwrap_or(&file).display();
            match read(&file) {
                Ok(Some(report)) => reports.sum.get_or_insert_default().add(report),
                Ok(None) => {}
                Err(cause) => reports.unreadable.push(format!("{name} ({cause:#})")),
            }
        }
        reports
    }
}

/// `None` for a file that is no report, which a wide pattern may match too.
fn read(file: &Path) -> Result<Option<Summary>> {
    let is_named_as_report = file.extension().is_some_and(|it| it == "xml" || it == "tap");
    let bytes = match files::read_within(file, MAX_REPORT_BYTES) {
        Err(_) if !is_named_as_report => return Ok(None),
        bytes => bytes?.unwrap_or_default(),
    };
    let text = decode::utf8(&bytes);
    let report = runners::read_report(&text);
    let is_lost = runners::begins_as_junit(&text) || (is_named_as_report && text.trim().is_empty());
    ensure!(report.is_some() || !is_lost, "it is empty, cut short or not well-formed");
    Ok(report)
}
