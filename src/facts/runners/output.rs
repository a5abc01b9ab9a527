//! Adds up the output of one or more runners, which may be cut at either end.
//!
//! A runner's tally speaks for the lines before it, so a test that logs "FAILED" fails nothing.
//! Lines about single tests decide only where no tally follows them.
//! Most runners need only their descriptor. Those named here have lines that depend on earlier ones.

use std::collections::{BTreeSet, HashSet};
use std::mem;

use super::descriptor::Counting;
use super::known::cargo::{self, NEXTEST};
use super::known::cpp::CTEST;
use super::known::generic::{self, TICK, UNNAMED};
use super::known::go::{self, GO, PackageEnd};
use super::known::javascript::{BUN, NODE};
use super::known::jvm::{self, GRADLE, GradleProgress};
use super::known::python::{self, UNITTEST};
use super::known::{self, RUNNERS};
use super::marks::{self, TestMark};
use super::names::Headings;
use super::tally::{self, Scope, Tally};
use super::{Status, Summary, lines, noisy, trouble};

#[derive(Debug, Default)]
pub struct Reading {
    pub summary: Option<Summary>,
    /// The runners whose tallies count a failure.
    pub failed_runners: BTreeSet<&'static str>,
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
    ctest: Summary,
    tap_plan: Option<u64>,
    /// Some producers of TAP add a tally that leaves out skips.
    tap_skipped: u64,
    /// Where the tallies begin that nextest quotes from its test binaries.
    nextest_start: Option<usize>,
    gradle_idled: bool,
    is_verbose_go: bool,
    headings: Headings,
    /// unittest prints the result beside the docstring, a line below the name.
    unittest_name: Option<String>,
}

pub fn read(output: &str) -> Reading {
    let mut reader = Reader::default();
    for raw in output.lines() {
        match go::event_text(raw) {
            Some(text) => reader.line(&text),
            None => reader.line(raw),
        }
    }
    reader.add_unmarked_names(output);
    reader.finish()
}

impl Reader {
    fn line(&mut self, raw: &str) {
        let shown = lines::shown(raw);
        let indented = lines::unlabelled(&shown);
        let line = indented.trim();
        let indent = indented.len() - indented.trim_start().len();
        if line.is_empty() {
            return;
        }
        self.is_verbose_go |= line.starts_with("=== RUN ");
        // What a Go test logs is indented, and may quote a result.
        let line =
            (self.is_verbose_go && indent == 0).then(|| go::result_within(line)).flatten().unwrap_or(line);
        if let Some(end) = go::package_end(line) {
            self.end_package(end);
        } else if let Some(tally) = tally::read(line).filter(|_| !generic::is_tap_result(line)) {
            // Behind a label, only a runner's own wording is told from a log message.
            if tally.counts.runner != UNNAMED.name || indented.len() == shown.len() {
                self.tally(tally);
            }
        } else if let Some(mark) = marks::read(line) {
            self.mark(&mark, indent);
        } else if let Some(runner) = trouble::empty_run(line) {
            self.push(Summary { runner, ..Summary::default() });
        } else if trouble::is_breakage(line) {
            self.reading.breakage.get_or_insert_with(|| line.to_owned());
            self.reading.clean_end = None;
        } else {
            self.other(line, indent);
        }
    }

    fn other(&mut self, line: &str, indent: usize) {
        if let Some(progress) = jvm::gradle_progress(line) {
            match progress {
                GradleProgress::TestTaskRan => self.reading.gradle_tested = true,
                GradleProgress::TestTaskIdled => self.gradle_idled = true,
                GradleProgress::Succeeded => self.reading.gradle_succeeded = true,
                GradleProgress::OtherTask => {}
            }
        } else if cargo::is_nextest_start(line) {
            self.nextest_start = Some(self.tallies.len());
        } else if let Some(plan) = line.strip_prefix("1..").filter(|_| indent == 0) {
            self.tap_plan = plan.parse::<u32>().ok().map(|plan| u64::from(plan) + self.tap_plan.unwrap_or(0));
        } else if self.reading.crash.is_none() && trouble::is_crash(line) {
            self.reading.crash = Some(line.to_owned());
        }
        self.unittest_name = python::is_unittest_name(line).then(|| line.to_owned());
        self.headings.note(line, indent);
    }

    fn push(&mut self, counts: Summary) {
        self.tallies.push(Tally { counts, scope: Scope::Run, is_conclusive: true });
    }

    fn end_package(&mut self, end: PackageEnd) {
        let package = &mut self.package;
        match end {
            PackageEnd::SomeFailed => {
                (self.loose.runner, self.loose.failed) = (GO.name, self.loose.failed.max(1));
                return;
            }
            PackageEnd::Failed => package.failed = package.failed.max(1),
            PackageEnd::Passed => {
                (package.passed, package.failed) = (package.passed.max(u64::from(package.skipped == 0)), 0)
            }
            PackageEnd::Empty => {}
        }
        let counts = Summary { runner: GO.name, ..mem::take(package) };
        self.loose = Summary::default();
        self.push(counts);
    }

    fn mark(&mut self, mark: &TestMark, indent: usize) {
        let runner = mark.runner.name;
        let name = if runner == TICK.name {
            self.headings.qualify(mark.name, indent)
        } else {
            self.unittest_name.take_if(|_| runner == UNITTEST.name).unwrap_or_else(|| mark.name.to_owned())
        };
        self.names.name(mark.status, name);
        if runner == CTEST.name {
            self.ctest.count(mark.status);
        }
        let counts = match mark.runner.counting {
            Counting::ByPackage => &mut self.package,
            Counting::ByPlan if indent == 0 => &mut self.tap,
            Counting::All => &mut self.loose,
            Counting::Failures if mark.status == Status::Failed => &mut self.loose,
            Counting::ByPlan | Counting::Failures | Counting::Nothing => return,
        };
        counts.runner = runner;
        counts.count(mark.status);
    }

    fn tally(&mut self, mut tally: Tally) {
        let runner = tally.counts.runner;
        if tally.scope == Scope::Group {
            // A file that cannot be loaded fails though none of its tests does.
            if tally.counts.failed > 0
                && !known::named(runner).is_some_and(|runner| runner.groups_count_tests)
            {
                self.reading.breakage.get_or_insert_with(|| "a test file failed".to_owned());
            }
            self.reading.failed_runners.extend((tally.counts.failed > 0).then_some(runner));
            if runner != BUN.name || !self.tallies.iter().any(|tally| tally.is_conclusive) {
                self.loose.add(tally.counts);
            }
            return;
        }
        // A bare "2 failed" before a runner's own tally was printed by a test.
        let is_stray = |last: &mut Tally| last.counts.runner == UNNAMED.name && last.counts.passed == 0;
        while runner != UNNAMED.name && self.tallies.pop_if(is_stray).is_some() {}
        match (tally.scope, self.tallies.last_mut()) {
            (Scope::Figure, Some(ran)) if runner == UNITTEST.name && ran.counts.runner == runner => {
                tally.counts.passed =
                    ran.counts.passed.saturating_sub(tally.counts.failed + tally.counts.skipped);
                tally.is_conclusive = true;
                self.tallies.pop();
            }
            (Scope::Running, Some(last)) if last.scope == Scope::Running => drop(self.tallies.pop()),
            _ if runner == NEXTEST.name => {
                self.tallies.truncate(self.nextest_start.take().unwrap_or(usize::MAX))
            }
            // Its tally counts a skipped test as passed, and a disabled one not at all.
            _ if runner == CTEST.name && self.ctest.skipped > 0 => {
                let listed = mem::take(&mut self.ctest);
                (tally.counts.passed, tally.counts.skipped) =
                    (tally.counts.passed.min(listed.passed), listed.skipped);
            }
            _ if runner == NODE.name && tally.is_conclusive => {
                self.tap_skipped += mem::take(&mut self.tap).skipped;
                self.tap_plan = None;
            }
            _ => {}
        }
        if tally.is_conclusive && (runner != UNNAMED.name || self.loose.failed == 0) {
            self.loose = Summary::default();
        }
        if tally.is_conclusive || tally.counts.failed > 0 {
            self.reading.clean_end = (tally.counts.failed == 0).then(|| tally.counts.clone());
        }
        self.tallies.push(tally);
    }

    /// Reads the output again for the passes that no line of their own reports.
    fn add_unmarked_names(&mut self, output: &str) {
        let names = &mut self.names.passed_names;
        let mut noisy_passes = 0;
        for runner in RUNNERS.iter().filter(|runner| runner.may_be_noisy || runner.passed_names.is_some()) {
            let own = self.tallies.iter().filter(|tally| tally.counts.runner == runner.name);
            let Some(passed) = own.map(|tally| tally.counts.passed).reduce(|a, b| a + b) else { continue };
            if let Some(passed_names) = runner.passed_names {
                names.extend(passed_names(output));
            }
            if runner.may_be_noisy {
                noisy_passes += passed;
            }
        }
        if noisy_passes > names.len() as u64 {
            let known: HashSet<String> = names.iter().cloned().collect();
            names.extend(noisy::passed_names(output).into_iter().filter(|name| !known.contains(name)));
        }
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
            self.push(Summary { runner: GRADLE.name, ..Summary::default() });
        }
        let mut total = Summary::default();
        let is_conclusive = self.tallies.iter().any(|tally| tally.is_conclusive);
        let failing = self.tallies.iter().filter(|tally| tally.counts.failed > 0);
        self.reading.failed_runners.extend(failing.map(|tally| tally.counts.runner));
        self.tallies.into_iter().for_each(|tally| total.add(tally.counts));
        total.skipped = total.skipped.max(self.tap_skipped);
        // Many runners list their failures again after the tally.
        let has_loose = self.loose.passed + self.loose.failed > 0;
        if has_loose && total.failed == 0 {
            total.add(self.loose);
        }
        if is_conclusive || has_loose || total.failed > 0 {
            total.passed_names = self.names.passed_names;
            total.skipped_names = self.names.skipped_names;
            total.failed_names = if total.failed > 0 { self.names.failed_names } else { Vec::new() };
            (self.reading.summary, self.reading.crash) = (Some(total), None);
        }
        self.reading
    }
}
