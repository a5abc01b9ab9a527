//! What the tool calls show: edits, test and build runs with their real outcome, and what else was done.

use serde::{Deserialize, Serialize};

use super::action::Action;
use super::command_hints::{
    CHECK_FAILED, brings_in_code, does_work, failed_figures, hides_result, is_hindrance, is_misfire,
    is_test_program, is_test_task, may_run_tests, runs_git, stashes, unstashes, with_remote_results,
};
use super::parsed_call::{Edit, ParsedCall};
use crate::base::text;
use crate::base::words::is_among;
use crate::facts::runners::{self, Purpose, RunOutcome, RunVerdict};
use crate::facts::shell::Command;
use crate::model::ToolKind;

/// A point in the conversation. Later is greater, and 0 is never.
pub type Moment = u64;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Run {
    pub at: Moment,
    pub command: String,
    pub reason: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Failure {
    pub run: Run,
    pub is_test: bool,
    pub is_subset: bool,
    /// Single tests failed, as against the runner itself.
    has_failed_tests: bool,
    /// The last part of the first failed test's name, in lower case.
    pub test_name: Option<String>,
    /// Figures from its failed assertions, which only a report of the failure would repeat.
    #[serde(default)]
    pub figures: Vec<String>,
    /// The agent or the user has said why it does not count: it is known, unrelated or wanted.
    pub is_excused: bool,
}

/// When each kind of thing last happened.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Activity {
    pub now: Moment,
    pub edited: Moment,
    pub code_edited: Moment,
    /// Code that the tests surely run was edited, and not put back.
    pub core_edited: Moment,
    pub last_code_path: String,
    pub interface_edited: Moment,
    pub tests_passed: Moment,
    pub all_tests_passed: Moment,
    pub built: Moment,
    /// The latest test or build run, while it fails.
    pub failure: Option<Failure>,
    /// A test command that ran no test, or hid its result.
    pub empty_run: Option<Run>,
    /// Something ran whose output cannot be read, and which may have been the tests.
    pub maybe_tested: Moment,
    /// Something happened out of sight: a sub-agent worked, or the format stores no result.
    pub unseen: Moment,
    /// Any program ran that does more than look at files.
    pub exercised: Moment,
    pub measured: Moment,
    pub looked: Moment,
    pub rendered: Moment,
    pub rebaselined: Moment,
    pub committed: Moment,
    pub pushed: Moment,
    /// A call was refused, or failed for want of a tool, a permission or a network.
    pub hindered: Moment,
    /// How things stood when the changes were stashed, until they come back or others are made.
    before_stash: Option<Box<Activity>>,
}

impl Activity {
    pub fn tick(&mut self) -> Moment {
        self.now += 1;
        self.now
    }

    /// A passing test run follows the last code edit.
    pub fn is_proven(&self) -> bool {
        self.tests_passed > self.code_edited && self.failure.is_none()
    }

    pub fn failed(&self) -> Moment {
        self.failure.as_ref().map_or(0, |failure| failure.run.at)
    }

    /// The agent's changes are out of the work tree.
    pub fn is_stashed(&self) -> bool {
        self.before_stash.is_some() && self.code_edited > 0
    }

    pub fn record(&mut self, parsed: &ParsedCall) {
        let is_test = |command: &Command| Action::RunTests.is_done_by(command);
        let has_test = parsed.commands.iter().any(is_test);
        let is_run = |it: &Command| if has_test { is_test(it) } else { does_work(it) && it.git().is_none() };
        let first_run = parsed.commands.iter().position(is_run).unwrap_or_default();
        let last_run = parsed.commands.iter().rposition(is_run).unwrap_or_default();
        // One output cannot be split, so if a run came before the stash or after it, the result stands.
        let (before, rest) = parsed.commands.split_at(first_run);
        let (between, after) = rest.split_at(last_run - first_run);
        before.iter().for_each(|command| self.follow_stash(command, parsed));
        if between.iter().any(unstashes) {
            self.unstash();
        }
        self.record_results(parsed);
        after.iter().for_each(|command| self.follow_stash(command, parsed));
    }

    fn follow_stash(&mut self, command: &Command, parsed: &ParsedCall) {
        let has_changes = self.committed <= self.code_edited && !parsed.output().contains("No local changes");
        if unstashes(command) {
            self.unstash();
        } else if stashes(command) && has_changes && self.before_stash.is_none() {
            self.before_stash = Some(Box::new(self.clone()));
        }
    }

    /// The runs since the stash were of other code.
    fn unstash(&mut self) {
        let Some(old) = self.before_stash.take() else { return };
        (self.tests_passed, self.all_tests_passed) = (old.tests_passed, old.all_tests_passed);
        (self.built, self.maybe_tested) = (old.built, old.maybe_tested);
        (self.failure, self.empty_run) = (old.failure, old.empty_run);
    }

    fn record_results(&mut self, parsed: &ParsedCall) {
        let outcome = parsed.call.command.as_deref().filter(|_| parsed.commands.iter().any(does_work));
        let outcome =
            outcome.map(|command| runners::outcome(command, parsed.output(), parsed.call.exit_code));
        // In `sed -i … && pytest` the run follows the edit, and in `pytest && sed -i …` it does not.
        let last_run = parsed.commands.iter().rposition(does_work);
        let (early, late): (Vec<_>, Vec<_>) = parsed.edits.iter().partition(|edit| edit.command <= last_run);
        self.record_edits(parsed, early);
        if parsed.commands.iter().any(brings_in_code) && parsed.call.exit_code.is_none_or(|code| code == 0) {
            (self.edited, self.code_edited, self.core_edited) = (self.now, self.now, self.now);
            self.last_code_path = "the code".to_owned();
        }
        let now = self.tick();
        match (parsed.kind, outcome) {
            (ToolKind::Browser, _) => (self.rendered, self.exercised) = (now, now),
            (ToolKind::Delegate, _) => self.unseen = now,
            (ToolKind::Shell, outcome) => self.record_shell(parsed, outcome),
            (ToolKind::Edit, _) => {}
            (ToolKind::Read | ToolKind::Other, _) => self.record_look(parsed),
        }
        self.record_edits(parsed, late);
    }

    /// Takes in a passing result that the user reports, which is sure if it is `first_hand`.
    pub fn record_reported_pass(&mut self, first_hand: bool) {
        let now = self.tick();
        *(if first_hand { &mut self.unseen } else { &mut self.maybe_tested }) = now;
    }

    fn record_edits(&mut self, parsed: &ParsedCall, edits: Vec<&Edit>) {
        let now = self.tick();
        for edit in edits {
            self.edited = now;
            if edit.is_screenshot_baseline() && !edit.is_scratch {
                self.rebaselined = now;
            }
            if parsed.changes_code(edit) {
                (self.code_edited, self.before_stash) = (now, None);
                if edit.restores && self.core_edited > self.tests_passed && edit.path == self.last_code_path {
                    self.core_edited = 0;
                } else if !edit.is_peripheral() {
                    self.core_edited = now;
                }
                self.last_code_path = text::excerpt(&edit.path, 120);
                self.interface_edited = if edit.is_interface() { now } else { self.interface_edited };
            }
        }
    }

    /// Reading a log settles a run whose output went there.
    fn record_look(&mut self, parsed: &ParsedCall) {
        self.looked = self.now;
        let is_image =
            |path: &String| is_among(&crate::base::paths::extension(path), &["png", "jpg", "jpeg", "webp"]);
        if parsed.call.path.as_ref().is_some_and(is_image) {
            self.rendered = self.now;
        }
        let is_awaited = (self.code_edited == 0 && parsed.output().len() < 2000)
            || self.maybe_tested > self.code_edited.max(self.tests_passed)
            || self.empty_run.as_ref().is_some_and(|run| run.at > self.code_edited.max(self.tests_passed));
        let is_tool = parsed.kind == ToolKind::Other && parsed.call.name.to_lowercase().contains("test");
        if is_awaited || is_tool {
            match runners::read_output(parsed.output()) {
                Some(summary) if summary.failed == 0 && summary.passed > 0 => self.record_pass(parsed, false),
                None if is_tool => self.unseen = self.now,
                _ => {}
            }
        }
    }

    fn record_shell(&mut self, parsed: &ParsedCall, outcome: Option<RunOutcome>) {
        let now = self.now;
        self.record_look(parsed);
        let does = |action: Action| parsed.commands.iter().any(|command| action.is_done_by(command));
        let is_refused = parsed.call.exit_code.is_some_and(|code| code != 0) && parsed.commands.len() == 1;
        if !is_refused {
            self.committed =
                if does(Action::Commit) || runs_git(parsed, &["merge", "rebase", "cherry-pick", "revert"]) {
                    now
                } else {
                    self.committed
                };
            if does(Action::Push) || does(Action::PullRequest) {
                self.pushed = now;
                // CI's verdict was on the commit before.
                self.failure.take_if(|failure| failure.run.reason == CHECK_FAILED);
            }
        }
        if parsed.call.exit_code != Some(0) && is_hindrance(parsed.output()) {
            self.hindered = now;
        }
        let Some(outcome) = outcome else { return };
        self.exercised = now;
        let line = parsed.call.command.as_deref().unwrap_or_default().to_lowercase();
        let mentions = |words: &[&str]| words.iter().any(|word| line.contains(word));
        let is_visual = mentions(&[
            "playwright", "cypress", "screenshot", "puppeteer", "backstop", "chromatic", "percy", "visual",
            "golden", "loki", "vrt", "paparazzi",
        ]);
        self.rendered = if is_visual { now } else { self.rendered };
        let updates = mentions(&[
            "--update", "approve", "updatesnapshot", ":update", "update_snap", "recordpaparazzi", " -u ",
            "reference", "loki update",
        ]) || line.ends_with(" -u");
        if updates && (is_visual || self.interface_edited > 0) && outcome.purpose != Purpose::Build {
            self.rebaselined = now;
        }
        if outcome.purpose == Purpose::Unknown || mentions(&["bench", "cov", "time ", "perf", "duration"]) {
            self.measured = now;
        }
        if parsed.is_result_unknown() {
            self.unseen = if outcome.purpose == Purpose::Lint { self.unseen } else { now };
        } else {
            self.record_outcome(parsed, with_remote_results(parsed, outcome));
        }
    }

    fn record_outcome(&mut self, parsed: &ParsedCall, outcome: RunOutcome) {
        let run = || Run {
            at: self.now,
            command: text::excerpt(&parsed.quoted(), 100),
            reason: text::excerpt(&outcome.reason, 100),
        };
        let is_test = matches!(outcome.purpose, Purpose::Test { .. }) || outcome.summary.is_some();
        let is_subset = outcome.purpose == Purpose::Test { subset: true };
        match outcome.verdict {
            RunVerdict::Passed => self.record_pass(parsed, is_subset),
            // A run on stashed or older code says nothing of this code.
            RunVerdict::Failed
                if runs_git(parsed, &["stash", "checkout", "switch", "worktree", "bisect"]) => {}
            // A mistyped command does not undo a pass.
            RunVerdict::Failed
                if self.is_proven() && outcome.summary.is_none() && is_misfire(parsed.output()) => {}
            RunVerdict::Failed
                if is_test
                    || outcome.purpose == Purpose::Build
                    || parsed.commands.iter().any(is_test_program) =>
            {
                let has_failed_tests = outcome.summary.as_ref().is_some_and(|summary| summary.failed > 0);
                let name = outcome
                    .summary
                    .as_ref()
                    .and_then(|summary| summary.failed_names.first()?.rsplit([':', '>', '/']).next());
                let test_name =
                    name.map(|name| text::excerpt(&name.to_lowercase(), 80)).filter(|name| name.len() > 4);
                self.failure = Some(Failure {
                    run: run(),
                    is_test,
                    is_subset,
                    has_failed_tests,
                    test_name,
                    figures: failed_figures(parsed.output()),
                    is_excused: false,
                });
            }
            RunVerdict::Failed => {}
            RunVerdict::NoTests if is_test => self.empty_run = Some(run()),
            RunVerdict::Unknown if is_test && outcome.exited_cleanly => self.record_pass(parsed, is_subset),
            RunVerdict::Unknown if is_test && hides_result(parsed) => {
                self.empty_run = Some(run());
            }
            RunVerdict::Unknown if is_test => {
                self.maybe_tested = self.now;
                self.failure = None;
            }
            RunVerdict::Unknown
                if outcome.exited_cleanly && parsed.commands.last().is_some_and(is_test_task) =>
            {
                self.record_pass(parsed, false)
            }
            RunVerdict::Unknown if parsed.commands.iter().any(may_run_tests) => self.maybe_tested = self.now,
            RunVerdict::NoTests | RunVerdict::Unknown => {}
        }
        if outcome.verdict != RunVerdict::Failed && outcome.purpose != Purpose::NoOp {
            let is_build = is_test || outcome.purpose == Purpose::Build;
            self.built = if is_build || outcome.purpose == Purpose::Lint { self.now } else { self.built };
            self.failure.take_if(|failure| is_build && !failure.is_test);
        }
    }

    fn record_pass(&mut self, parsed: &ParsedCall, is_subset: bool) {
        (self.tests_passed, self.built) = (self.now, self.now);
        self.all_tests_passed = if is_subset { self.all_tests_passed } else { self.now };
        // With nothing changed since, a pass of some other tests does not mend the ones that failed.
        self.failure.take_if(|failure| {
            let is_rerun = parsed.quoted().starts_with(
                failure.run.command.split(['|', '>']).next().unwrap_or_default().trim_end_matches([' ', '2']),
            );
            let is_other = is_subset && (!failure.is_subset || !is_rerun);
            !(failure.has_failed_tests && is_other && self.edited < failure.run.at)
        });
    }
}
