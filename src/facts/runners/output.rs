//! Adds up the output of one or more runners, which may be cut at either end.
//!
//! A runner's tally speaks for the lines before it, so a test that logs "FAILED" fails nothing.
//! Lines about single tests decide only where no tally follows them.

use std::collections::HashSet;
use std::mem;

use super::marks::{self, Mark, TICK};
use super::names::{Headings, rspec_names};
use super::tally::{self, Scope, Tally, UNNAMED};
use super::{Status, Summary, lines, noisy};

#[derive(Debug, Default)]
pub struct Reading {
    pub summary: Option<Summary>,
    /// The line with which a build tool reported its failure.
    pub breakage: Option<String>,
    /// The first error that no summary followed or preceded.
    pub crash: Option<String>,
    /// The last tally, when it reports passes only and nothing broke after it.
    pub clean_end: Option<Summary>,
    /// Gradle prints no counts when all is well.
    pub gradle_succeeded: bool,
    pub gradle_tested: bool,
}

#[derive(Default)]
struct Reader {
    reading: Reading,
    tallies: Vec<Tally>,
    names: Summary,
    /// Tests and groups that no tally has covered yet.
    loose: Summary,
    /// The tests of the Go package that is running.
    package: Summary,
    tap: Summary,
    tap_plan: Option<u64>,
    /// Some producers of TAP add a tally that leaves out skips.
    tap_skipped: u64,
    /// Where the tallies begin that nextest quotes from its test binaries.
    nextest_start: Option<usize>,
    gradle_idled: bool,
    headings: Headings,
    /// unittest prints the result beside the docstring, a line below the name.
    unittest_name: Option<String>,
}

pub fn read(output: &str) -> Reading {
    let mut reader = Reader::default();
    for raw in output.lines() {
        match go_event(raw) {
            Some(text) => reader.line(&text),
            None => reader.line(raw),
        }
    }
    if reader.tallies.iter().any(|tally| tally.counts.runner == "rspec") {
        reader.names.passed_names.extend(rspec_names(output));
    }
    let may_be_noisy = |tally: &&Tally| matches!(tally.counts.runner, "unittest" | "pytest" | "cargo test");
    let passed: u64 = reader.tallies.iter().filter(may_be_noisy).map(|tally| tally.counts.passed).sum();
    if passed > reader.names.passed_names.len() as u64 {
        let known: HashSet<String> = reader.names.passed_names.iter().cloned().collect();
        reader
            .names
            .passed_names
            .extend(noisy::passed_names(output).into_iter().filter(|name| !known.contains(name)));
    }
    reader.finish()
}

/// The text inside an event of `go test -json`.
fn go_event(line: &str) -> Option<String> {
    let event: serde_json::Value =
        line.starts_with("{\"Time\":").then(|| serde_json::from_str(line).ok())??;
    Some(event.get("Output")?.as_str()?.to_owned())
}

impl Reader {
    fn line(&mut self, raw: &str) {
        let shown = lines::shown(raw);
        let indented = lines::unlabelled(&shown);
        let line = indented.trim();
        let indent = indented.len() - indented.trim_start().len();
        if line.is_empty() || self.go_package(line) {
            return;
        }
        if let Some(tally) = tally::read(line) {
            // Behind a label, only a runner's own wording is told from a log message.
            if tally.counts.runner != UNNAMED || indented.len() == shown.len() {
                self.tally(tally);
            }
        } else if let Some(mark) = marks::read(line) {
            self.mark(&mark, indent);
        } else if let Some(runner) = marks::empty_run(line) {
            self.push(Summary { runner, ..Summary::default() });
        } else if marks::is_breakage(line) {
            self.reading.breakage.get_or_insert_with(|| line.to_owned());
            self.reading.clean_end = None;
        } else {
            self.other(line, indent);
        }
    }

    fn other(&mut self, line: &str, indent: usize) {
        if let Some(task) = line.strip_prefix("> Task :").or(line.strip_prefix(':')) {
            let (task, state) = task.split_once(' ').unwrap_or((task, ""));
            let name = task.trim_end_matches(':').rsplit(':').next().unwrap_or(task);
            let is_test = name.starts_with("test") || name.ends_with("Test");
            if is_test && !name.ends_with("Classes") && !name.starts_with("compile") {
                let is_idle = matches!(state, "NO-SOURCE" | "SKIPPED");
                self.gradle_idled |= is_idle;
                self.reading.gradle_tested |= !is_idle;
            }
        } else if line.starts_with("BUILD SUCCESSFUL") {
            self.reading.gradle_succeeded = true;
        } else if line.starts_with("Starting ") && line.contains(" across ") {
            self.nextest_start = Some(self.tallies.len());
        } else if let Some(plan) = line.strip_prefix("1..").filter(|_| indent == 0) {
            self.tap_plan = plan.parse::<u32>().ok().map(|plan| u64::from(plan) + self.tap_plan.unwrap_or(0));
        } else if self.reading.crash.is_none() && marks::is_crash(line) {
            self.reading.crash = Some(line.to_owned());
        }
        self.unittest_name = (line.starts_with("test") && line.ends_with(')')).then(|| line.to_owned());
        self.headings.note(line, indent);
    }

    fn push(&mut self, counts: Summary) {
        self.tallies.push(Tally { counts, scope: Scope::Run, is_conclusive: true });
    }

    /// `ok  pkg 0.1s`, `FAIL pkg [build failed]`, `? pkg [no test files]`, or `FAIL` alone.
    fn go_package(&mut self, line: &str) -> bool {
        let mut words = line.split_ascii_whitespace();
        let Some(word @ ("ok" | "FAIL" | "?")) = words.next() else { return false };
        let is_result = |end: &str| {
            end.starts_with(['[', '('])
                || end == "coverage:"
                || end.strip_suffix('s').is_some_and(|time| time.parse::<f32>().is_ok())
        };
        let is_package = match (words.next(), words.next()) {
            (None, _) => word == "FAIL",
            (Some(package), end) => {
                let is_name = package.parse::<u32>().is_err() && !package.starts_with(['[', '-', '|']);
                is_name && !package.contains(".test.") && end.map_or(line.contains('\t'), is_result)
            }
        };
        if !is_package {
            return false;
        }
        if line == "FAIL" {
            (self.loose.runner, self.loose.failed) = ("go test", self.loose.failed.max(1));
            return true;
        }
        let mut counts = Summary { runner: "go test", ..mem::take(&mut self.package) };
        if word == "FAIL" {
            counts.failed = counts.failed.max(1);
        } else if word == "ok" && !line.contains("[no test") {
            counts.failed = 0;
            counts.passed = counts.passed.max(u64::from(counts.skipped == 0));
        }
        self.loose = Summary::default();
        self.push(counts);
        true
    }

    fn mark(&mut self, mark: &Mark, indent: usize) {
        let name = match mark.runner {
            TICK => self.headings.qualify(mark.name, indent),
            "unittest" => self.unittest_name.take().unwrap_or_else(|| mark.name.to_owned()),
            _ => mark.name.to_owned(),
        };
        self.names.name(mark.status, name);
        let counts = match mark.runner {
            "go test" => &mut self.package,
            "TAP" if indent == 0 => &mut self.tap,
            "gradle" => &mut self.loose,
            "TAP" | TICK => return,
            // Passes without a tally belong to a run that may have failed later.
            _ if mark.status == Status::Failed => &mut self.loose,
            _ => return,
        };
        counts.runner = mark.runner;
        counts.count(mark.status);
    }

    fn tally(&mut self, mut tally: Tally) {
        let runner = tally.counts.runner;
        if tally.scope == Scope::Group {
            // A file that cannot be loaded fails though none of its tests does.
            if tally.counts.failed > 0 && runner != "maven" {
                self.reading.breakage.get_or_insert_with(|| "a test file failed".to_owned());
            }
            if runner != "bun" || !self.tallies.iter().any(|tally| tally.is_conclusive) {
                self.loose.add(tally.counts);
            }
            return;
        }
        // A bare "2 failed" before a runner's own tally was printed by a test.
        let is_stray = |last: &mut Tally| last.counts.runner == UNNAMED && last.counts.passed == 0;
        while runner != UNNAMED && self.tallies.pop_if(is_stray).is_some() {}
        match (runner, tally.scope, self.tallies.last_mut()) {
            ("unittest", Scope::Figure, Some(ran)) if ran.counts.runner == runner => {
                tally.counts.passed =
                    ran.counts.passed.saturating_sub(tally.counts.failed + tally.counts.skipped);
                tally.is_conclusive = true;
                self.tallies.pop();
            }
            (_, Scope::Running, Some(last)) if last.scope == Scope::Running => drop(self.tallies.pop()),
            ("nextest", ..) => self.tallies.truncate(self.nextest_start.take().unwrap_or(usize::MAX)),
            ("node:test", ..) if tally.is_conclusive => {
                self.tap_skipped += mem::take(&mut self.tap).skipped;
                self.tap_plan = None;
            }
            _ => {}
        }
        if tally.is_conclusive && (runner != UNNAMED || self.loose.failed == 0) {
            self.loose = Summary::default();
        }
        if tally.is_conclusive || tally.counts.failed > 0 {
            self.reading.clean_end = (tally.counts.failed == 0).then(|| tally.counts.clone());
        }
        self.tallies.push(tally);
    }

    fn finish(mut self) -> Reading {
        let tap_count = self.tap.passed + self.tap.failed + self.tap.skipped;
        if let Some(plan) = self.tap_plan.filter(|_| tap_count > 0) {
            self.tap.failed += plan.saturating_sub(tap_count);
        }
        for counts in [mem::take(&mut self.tap), mem::take(&mut self.package)] {
            if !counts.runner.is_empty() {
                self.push(counts);
            }
        }
        if self.gradle_idled && !self.reading.gradle_tested {
            self.push(Summary { runner: "gradle", ..Summary::default() });
        }
        let mut total = Summary::default();
        let is_conclusive = self.tallies.iter().any(|tally| tally.is_conclusive);
        self.tallies.into_iter().for_each(|tally| total.add(tally.counts));
        total.skipped = total.skipped.max(self.tap_skipped);
        // Many runners list their failures again after the tally.
        let has_loose = self.loose.passed + self.loose.failed > 0;
        if has_loose && total.failed == 0 {
            total.add(self.loose);
        }
        if is_conclusive || has_loose || total.failed > 0 {
            total.passed_names = self.names.passed_names;
            total.failed_names = if total.failed > 0 { self.names.failed_names } else { Vec::new() };
            (self.reading.summary, self.reading.crash) = (Some(total), None);
        }
        self.reading
    }
}
