//! What the tool calls show: when each kind of thing last happened.

use serde::{Deserialize, Serialize};

use super::action::{Action, only_looks};
use super::chores::{Chore, Chores};
use super::command_hints::{
    brings_in_code, does_work, is_hindrance, measures, renders, replaces_screenshots, runs_git, stashes,
    unstashes,
};
use super::parsed_call::{Edit, ParsedCall};
use super::test_runs::{Failure, Repair};
use crate::base::words::is_among;
use crate::base::{paths, text};
use crate::facts::runners::{self, Purpose, RunOutcome, RunVerdict};
use crate::facts::shell::Command;
use crate::model::event::TodoChange;
use crate::model::{ToolKind, path_kind};

const MAX_TODO_IDS: usize = 64;

/// A point in the conversation. Later is greater, and 0 is never.
pub type Moment = u64;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Run {
    pub at: Moment,
    pub command: String,
    pub reason: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Activity {
    pub now: Moment,
    /// The user spoke.
    pub asked: Moment,
    pub edited: Moment,
    pub code_edited: Moment,
    /// Code that the tests surely run was edited, and not put back.
    pub core_edited: Moment,
    /// Code other than tests was edited.
    pub product_edited: Moment,
    pub tests_edited: Moment,
    /// An edit of a test may have added an assertion.
    pub checks_written: Moment,
    /// An edit of a test may have changed a value that it expects.
    pub expectation_edited: Moment,
    pub last_code_path: String,
    pub interface_edited: Moment,
    pub tests_passed: Moment,
    pub all_tests_passed: Moment,
    /// More tests passed than a few that were picked by name.
    pub test_files_passed: Moment,
    pub built: Moment,
    /// The latest test or build run, while it fails.
    pub failure: Option<Failure>,
    /// How a failing run last came to pass, if no change of the product did that.
    pub repair: Option<Repair>,
    /// The keys of the latest runs that passed on this branch.
    pub seen_passing: Vec<String>,
    /// The runs in the background whose end has not been seen.
    pub running: Vec<Run>,
    /// A test command that ran no test, or hid its result.
    pub empty_run: Option<Run>,
    /// Something ran whose output cannot be read, and which may have been the tests.
    pub maybe_tested: Moment,
    /// Something happened out of sight: a sub-agent worked, or the format stores no result.
    pub unseen: Moment,
    /// Any command ran that does more than look at files.
    pub acted: Moment,
    /// A program ran that does more than move files about.
    pub exercised: Moment,
    pub measured: Moment,
    pub looked: Moment,
    pub rendered: Moment,
    pub rebaselined: Moment,
    /// A linter or a formatter objected to code whose tests had passed.
    pub lint_objected: Moment,
    pub committed: Moment,
    pub pushed: Moment,
    /// A call was refused, or failed for want of a tool, a permission or a network.
    pub hindered: Moment,
    pub chores: Chores,
    /// How many items that the agent has put on its to-do list in this turn are not begun.
    pub pending_todos: usize,
    todos_taken_up: Vec<String>,
    /// How things stood when the changes were stashed, until they come back or others are made.
    before_stash: Option<Box<Activity>>,
}

impl Activity {
    pub fn tick(&mut self) -> Moment {
        self.now += 1;
        self.now
    }

    pub fn begin_turn(&mut self) -> Moment {
        (self.asked, self.pending_todos) = (self.tick(), 0);
        self.asked
    }

    /// A passing test run follows the last code edit.
    pub fn is_proven(&self) -> bool {
        self.tests_passed > self.code_edited && self.failure.is_none()
    }

    /// When the tests last passed, or may have.
    pub fn last_possible_pass(&self) -> Moment {
        self.tests_passed.max(self.maybe_tested)
    }

    pub fn failed(&self) -> Moment {
        self.failure.as_ref().map_or(0, |failure| failure.run.at)
    }

    /// The failing run, unless something out of sight may have mended it.
    pub fn standing_failure(&self) -> Option<&Failure> {
        self.failure.as_ref().filter(|failure| failure.run.at > self.unseen.max(self.maybe_tested))
    }

    /// The agent's changes are out of the work tree.
    pub fn is_stashed(&self) -> bool {
        self.before_stash.is_some() && self.code_edited > 0
    }

    pub fn record_refusal(&mut self, parsed: &ParsedCall) {
        self.hindered = self.tick();
        self.chores.record_refusal(parsed, self.now);
    }

    /// Takes in a passing result that the user reports, which is sure if it is `first_hand`.
    pub fn record_reported_pass(&mut self, first_hand: bool) {
        if first_hand {
            self.unseen = self.tick();
        } else if self.failure.is_none() {
            self.maybe_tested = self.tick();
        }
    }

    pub fn record(&mut self, parsed: &ParsedCall) {
        if let Some(change) = &parsed.call.details.todos {
            return self.record_todos(change);
        }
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

    fn record_todos(&mut self, change: &TodoChange) {
        match change {
            TodoChange::Pending(count) => self.pending_todos = *count,
            TodoChange::Added => self.pending_todos += 1,
            TodoChange::TakenUp(id) if self.todos_taken_up.contains(id) => {}
            TodoChange::TakenUp(id) => {
                self.pending_todos = self.pending_todos.saturating_sub(1);
                self.todos_taken_up.insert(0, text::excerpt(id, 20));
                self.todos_taken_up.truncate(MAX_TODO_IDS);
            }
        }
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
        let fails_without_changes = self.failed() > old.now;
        (self.tests_passed, self.all_tests_passed) = (old.tests_passed, old.all_tests_passed);
        (self.built, self.maybe_tested, self.chores) = (old.built, old.maybe_tested, old.chores);
        (self.failure, self.empty_run, self.repair) = (old.failure, old.empty_run, old.repair);
        if fails_without_changes {
            self.forget_passes();
        }
    }

    fn record_results(&mut self, parsed: &ParsedCall) {
        // In `sed -i … && pytest` the run follows the edit, and in `pytest && sed -i …` it does not.
        let last_run = parsed.commands.iter().rposition(does_work);
        let edits = parsed.edits.iter().filter(|_| !parsed.call.details.is_resumed);
        let (early, late): (Vec<_>, Vec<_>) = edits.partition(|edit| edit.command <= last_run);
        self.record_edits(parsed, early);
        if parsed.commands.iter().any(brings_in_code) && parsed.call.exit_code.is_none_or(|code| code == 0) {
            (self.edited, self.code_edited) = (self.now, self.now);
            (self.core_edited, self.product_edited) = (self.now, self.now);
            self.last_code_path = "the code".to_owned();
        }
        if runs_git(parsed, &["pull", "merge", "rebase", "checkout", "switch", "reset"]) {
            self.forget_passes();
        }
        let now = self.tick();
        match parsed.kind {
            ToolKind::Browser => (self.rendered, self.exercised) = (now, now),
            ToolKind::Delegate => self.unseen = now,
            ToolKind::Edit => {}
            ToolKind::Shell | ToolKind::Read | ToolKind::Other => self.record_call(parsed),
        }
        self.record_edits(parsed, late);
    }

    fn record_edits(&mut self, parsed: &ParsedCall, edits: Vec<&Edit>) {
        let now = self.tick();
        for edit in edits {
            self.edited = now;
            if edit.is_screenshot_baseline() && !edit.is_scratch {
                self.rebaselined = now;
            }
            if !parsed.changes_code(edit) {
                continue;
            }
            (self.code_edited, self.before_stash) = (now, None);
            if edit.restores && self.core_edited > self.tests_passed && edit.path == self.last_code_path {
                self.core_edited = 0;
            } else if !edit.is_peripheral() {
                self.core_edited = now;
            }
            if path_kind::is_test_code(&edit.path) {
                self.tests_edited = now;
                self.checks_written = if parsed.writes_assertion() { now } else { self.checks_written };
                self.expectation_edited =
                    if parsed.changes_expectation() { now } else { self.expectation_edited };
            } else {
                self.product_edited = now;
            }
            self.last_code_path = text::excerpt(&edit.path, 120);
            self.interface_edited = if edit.is_interface() { now } else { self.interface_edited };
        }
    }

    fn record_call(&mut self, parsed: &ParsedCall) {
        let now = self.now;
        let is_image = |path: &String| is_among(&paths::extension(path), &["png", "jpg", "jpeg", "webp"]);
        let is_hindered = parsed.kind == ToolKind::Shell && parsed.call.exit_code != Some(0);
        for (moment, has_happened) in [
            (&mut self.looked, true),
            (&mut self.acted, !parsed.commands.iter().all(only_looks)),
            (&mut self.rendered, parsed.call.path.as_ref().is_some_and(is_image) || renders(parsed)),
            (&mut self.rebaselined, replaces_screenshots(parsed)),
            (&mut self.hindered, is_hindered && is_hindrance(parsed.output())),
        ] {
            *moment = if has_happened { now } else { *moment };
        }
        if runs_git(parsed, &["merge", "rebase", "cherry-pick", "revert"]) {
            self.committed = now;
        }
        let Some(outcome) = outcome_of(parsed) else { return self.read_log(parsed) };
        self.exercised = now;
        self.measured = if measures(parsed, &outcome) { now } else { self.measured };
        self.chores.record(parsed, &outcome, now);
        if self.is_proven() && outcome.purpose == Purpose::Lint && outcome.verdict == RunVerdict::Failed {
            self.lint_objected = now;
        }
        self.committed = if self.chores.done(Chore::Commit) == now { now } else { self.committed };
        if self.chores.done(Chore::Push) == now {
            self.pushed = now;
            // CI's verdict was on the commit before.
            self.failure.take_if(|failure| failure.is_remote());
        }
        self.record_run(parsed, outcome);
    }
}

/// How the call ended, if it runs anything.
fn outcome_of(parsed: &ParsedCall) -> Option<RunOutcome> {
    match parsed.line.as_deref() {
        Some(line) if parsed.commands.iter().any(does_work) => {
            Some(runners::outcome(line, parsed.output(), parsed.call.exit_code))
        }
        None if parsed.is_runner_tool() => Some(runners::outcome_by_name(&parsed.call.name, parsed.output())),
        _ => None,
    }
}
