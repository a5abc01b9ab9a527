//! Finds the JUnit XML and TAP files that a test command has just written.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::base::path_text;
use crate::facts::runners::{self, Summary};
use crate::system::files;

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
    pub fn finish(self) -> Option<Summary> {
        let written = self.stamps().into_iter().filter(|(file, stamp)| self.before.get(file) != Some(stamp));
        written.filter_map(|(file, _)| runners::read_report(&files::read_text(&file).ok()??)).reduce(
            |mut sum, report| {
                sum.add(report);
                sum
            },
        )
    }
}
