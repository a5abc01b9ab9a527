//! Follows the test and build runs of a conversation, wherever their results show.

use serde::{Deserialize, Serialize};

use super::activity::{Activity, Moment, Run};
use super::command_hints::{
    CHECK_FAILED, does_work, failed_figures, hides_result, is_misfire, is_test_program, is_test_task,
    may_run_tests, picks_by_name, runs_git, says_passed, shows_hooks, with_remote_results,
    without_line_numbers,
};
use super::parsed_call::ParsedCall;
use crate::base::text;
use crate::facts::runners::{self, Invocation, Purpose, RunOutcome, RunVerdict, Summary};
use crate::facts::shell::Command;
use crate::model::RuleId;

const MAX_RUNNING: usize = 4;
const MAX_SEEN_PASSING: usize = 16;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Failure {
    pub run: Run,
    pub is_test: bool,
    pub is_subset: bool,
    /// Single tests failed, as against the runner itself.
    pub has_failed_tests: bool,
    /// The last part of the first failed test's name, in lower case.
    pub test_name: Option<String>,
    /// Figures from its failed assertions, which only a report of the failure would repeat.
    #[serde(default)]
    pub figures: Vec<String>,
    /// The agent or the user has said why it does not count: it is known, unrelated or wanted.
    pub is_excused: bool,
    /// The gate knows all that failed from before the change. The tests do not pass, but the work may be done.
    #[serde(default)]
    pub is_known: bool,
    /// The same for every run of the same tests.
    #[serde(default)]
    key: String,
    #[serde(default)]
    passed: u64,
    #[serde(default)]
    failed: u64,
}

/// A failing run that came to pass through its tests alone.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Repair {
    pub failed: Run,
    /// What failed no longer runs. Otherwise it expects something else.
    pub is_silenced: bool,
}

impl Failure {
    pub fn is_remote(&self) -> bool {
        self.run.reason == CHECK_FAILED
    }
}

impl Run {
    /// Completes "… but".
    pub fn failed(&self) -> String {
        format!("`{}` failed: {}", self.command, self.reason.trim_end_matches('.'))
    }

    pub fn of(parsed: &ParsedCall, at: Moment, reason: &str) -> Run {
        Run { at, command: text::excerpt(&parsed.quoted(), 100), reason: text::excerpt(reason, 100) }
    }
}

impl Activity {
    /// The tests of `failure` passed earlier in this conversation.
    pub fn has_seen_pass(&self, failure: &Failure) -> bool {
        failure.has_failed_tests && self.seen_passing.contains(&failure.key)
    }

    /// Other people's code has come in, or the tests have failed without the agent's.
    pub(super) fn forget_passes(&mut self) {
        self.seen_passing.clear();
    }

    /// Reading a log settles a run whose output went there.
    pub(super) fn read_log(&mut self, parsed: &ParsedCall) {
        let settled = self.code_edited.max(self.tests_passed);
        let hidden = self.empty_run.iter().map(|run| run.at).chain([self.maybe_tested]);
        let awaited = self.running.last().map(|run| run.at).or(hidden.filter(|at| *at > settled).max());
        // With no work of the agent's to vouch for, it is a log that the user points at.
        if parsed.reads_code() || (awaited.is_none() && self.code_edited > self.asked) {
            return;
        }
        let outcome = runners::outcome_by_name("", &without_line_numbers(parsed.output()));
        match (outcome.verdict, awaited) {
            (RunVerdict::Passed, _) => self.record_pass(parsed, &outcome, awaited.unwrap_or(self.now)),
            (RunVerdict::Failed, Some(at)) if outcome.summary.is_some() => {
                self.record_failure(parsed, &outcome, at)
            }
            (_, Some(at)) if says_passed(parsed.output()) => self.maybe_tested = self.maybe_tested.max(at),
            _ => return,
        }
        self.running.pop();
    }

    pub(super) fn record_run(&mut self, parsed: &ParsedCall, outcome: RunOutcome) {
        if parsed.is_result_unknown() {
            self.unseen = if outcome.purpose == Purpose::Lint { self.unseen } else { self.now };
            return;
        }
        let run = self.begin_or_resume(parsed, &outcome);
        if parsed.call.details.is_running {
            // A runner that watches files never ends, but it may have shown a pass.
            if outcome.verdict == RunVerdict::Passed {
                self.maybe_tested = self.maybe_tested.max(run.at);
            }
            return;
        }
        let outcome = with_remote_results(parsed, outcome);
        let is_test = matches!(outcome.purpose, Purpose::Test { .. }) || outcome.summary.is_some();
        let is_cut = parsed.call.details.output_file.is_some();
        let shows_no_test =
            outcome.summary.as_ref().is_none_or(|it| it.passed == 0 && it.failed_names.is_empty());
        let shows_only_passes = outcome.summary.as_ref().is_some_and(|it| it.passed > 0 && it.failed == 0);
        let has = |is_wanted: fn(&_) -> bool| parsed.commands.iter().any(is_wanted);
        match outcome.verdict {
            RunVerdict::Passed if is_cut && !outcome.exited_cleanly => self.maybe_tested = run.at,
            RunVerdict::Passed => self.record_pass(parsed, &outcome, run.at),
            // A run on stashed or older code says nothing of this code.
            RunVerdict::Failed
                if runs_git(parsed, &["stash", "checkout", "switch", "worktree", "bisect"]) =>
            {
                self.forget_passes();
            }
            // One output holds a run and its repeat, and the last of them counts.
            RunVerdict::Failed if repeats_a_run(parsed) => (self.maybe_tested, self.failure) = (run.at, None),
            // The tests passed, and a later command on the line failed.
            RunVerdict::Failed if shows_only_passes && is_followed_by_check(parsed) => {
                self.record_pass(parsed, &outcome, run.at);
            }
            RunVerdict::Failed if shows_no_test && is_misfire(parsed.output()) => {
                self.hindered = self.now;
                self.empty_run = is_test.then_some(run).or(self.empty_run.take());
            }
            RunVerdict::Failed if is_test || outcome.purpose == Purpose::Build || has(is_test_program) => {
                self.record_failure(parsed, &outcome, run.at);
            }
            RunVerdict::NoTests if !is_test && self.failure.is_none() && shows_hooks(parsed) => {
                self.maybe_tested = run.at;
            }
            RunVerdict::NoTests if is_test => self.empty_run = Some(run),
            RunVerdict::Unknown
                if outcome.exited_cleanly
                    && (is_test || parsed.commands.last().is_some_and(is_test_task)) =>
            {
                self.record_pass(parsed, &outcome, run.at);
            }
            RunVerdict::Unknown if is_test && hides_result(parsed) => self.empty_run = Some(run),
            RunVerdict::Unknown if is_test => (self.maybe_tested, self.failure) = (run.at, None),
            RunVerdict::Unknown if self.failure.is_none() && has(may_run_tests) => self.maybe_tested = run.at,
            RunVerdict::Unknown if says_passed(parsed.output()) && has(may_run_tests) => {
                self.maybe_tested = run.at
            }
            RunVerdict::Failed | RunVerdict::NoTests | RunVerdict::Unknown => {}
        }
        if outcome.verdict != RunVerdict::Failed && outcome.purpose != Purpose::NoOp {
            let is_build = is_test || outcome.purpose == Purpose::Build;
            self.built = if is_build || outcome.purpose == Purpose::Lint { self.now } else { self.built };
            self.failure.take_if(|failure| is_build && !failure.is_test);
        }
    }

    /// A run dates from its start, since it cannot have seen what was edited later.
    fn begin_or_resume(&mut self, parsed: &ParsedCall, outcome: &RunOutcome) -> Run {
        let (mut run, details) = (Run::of(parsed, self.now, &outcome.reason), &parsed.call.details);
        if let Some(at) = self.running.iter().position(|begun| begun.command == run.command) {
            let begun = self.running.remove(at);
            run.at = if details.is_resumed { begun.at } else { run.at };
        }
        let is_check = matches!(outcome.purpose, Purpose::Test { .. } | Purpose::Build)
            || parsed.commands.iter().any(may_run_tests);
        if details.is_running && is_check {
            self.running.push(run.clone());
            self.running.drain(..self.running.len().saturating_sub(MAX_RUNNING));
        }
        run
    }

    fn record_failure(&mut self, parsed: &ParsedCall, outcome: &RunOutcome, at: Moment) {
        if at < self.tests_passed {
            return;
        }
        let Summary { passed, failed, failed_names, .. } = outcome.summary.clone().unwrap_or_default();
        let name = failed_names.first().and_then(|name| name.rsplit([':', '>']).next());
        let key = key_of(parsed);
        // What has been explained stays so when it fails again.
        let is_excused =
            self.failure.as_ref().is_some_and(|old| old.is_excused && (1..=old.failed).contains(&failed));
        self.maybe_tested = self.maybe_tested.min(at - 1);
        self.failure = Some(Failure {
            run: Run::of(parsed, at, &outcome.reason),
            is_test: matches!(outcome.purpose, Purpose::Test { .. }) || outcome.summary.is_some(),
            is_subset: outcome.purpose == Purpose::Test { subset: true },
            has_failed_tests: failed > 0,
            test_name: name.map(|name| text::excerpt(&name.to_lowercase(), 80)).filter(|name| name.len() > 4),
            figures: failed_figures(parsed.output()),
            is_excused,
            is_known: is_known_to_gate(parsed),
            key,
            passed,
            failed,
        });
    }

    fn record_pass(&mut self, parsed: &ParsedCall, outcome: &RunOutcome, at: Moment) {
        let (key, is_subset) = (key_of(parsed), outcome.purpose == Purpose::Test { subset: true });
        for (moment, applies) in [
            (&mut self.tests_passed, true),
            (&mut self.built, true),
            (&mut self.all_tests_passed, !is_subset),
            (&mut self.test_files_passed, !parsed.commands.iter().any(picks_by_name)),
        ] {
            *moment = if applies { at.max(*moment) } else { *moment };
        }
        // With nothing changed since, a pass of some other tests does not mend the ones that failed.
        let mended = self.failure.take_if(|failure| {
            let is_other = is_subset && (!failure.is_subset || failure.key != key);
            failure.run.at <= at && !(failure.has_failed_tests && is_other && self.edited < failure.run.at)
        });
        match mended.filter(|failure| failure.key == key).zip(outcome.summary.as_ref()) {
            Some((failure, now)) => self.repair = self.repair_of(failure, now),
            None => drop(self.repair.take_if(|repair| self.product_edited > repair.failed.at)),
        }
        self.seen_passing.retain(|known| *known != key);
        self.seen_passing.insert(0, key);
        self.seen_passing.truncate(MAX_SEEN_PASSING);
    }

    fn repair_of(&self, failure: Failure, now: &Summary) -> Option<Repair> {
        let is_by_tests =
            failure.has_failed_tests && !failure.is_excused && self.tests_edited > failure.run.at;
        let is_silenced = now.passed == failure.passed;
        let is_rewritten = self.expectation_edited > failure.run.at && self.product_edited < self.asked;
        (is_by_tests && (is_silenced || is_rewritten)).then_some(Repair { failed: failure.run, is_silenced })
    }
}

fn test_runs<'a>(parsed: &'a ParsedCall) -> impl Iterator<Item = &'a Command> {
    parsed.commands.iter().filter(|command| matches!(Invocation::of(command).purpose, Purpose::Test { .. }))
}

/// `qa` ends with this rule, and without "FAILED", when nothing new fails.
fn is_known_to_gate(parsed: &ParsedCall) -> bool {
    let verdict = format!("harsh-critic: {}", RuleId::EvidenceKnownFailures);
    parsed.commands.iter().any(|command| command.program() == "harsh-critic")
        && parsed.output().contains(&verdict)
        && !parsed.output().contains("harsh-critic: FAILED")
}

fn repeats_a_run(parsed: &ParsedCall) -> bool {
    let mut runs = test_runs(parsed);
    runs.next()
        .zip(runs.last())
        .is_some_and(|(first, last)| first.words == last.words && first.dir == last.dir)
}

fn is_followed_by_check(parsed: &ParsedCall) -> bool {
    let last = parsed.commands.iter().rfind(|command| does_work(command));
    test_runs(parsed).count() == 1 && last.is_some_and(|last| Invocation::of(last).purpose == Purpose::Lint)
}

/// Which tests a call runs, whatever it does with their output.
fn key_of(parsed: &ParsedCall) -> String {
    let runs = parsed.commands.iter().map(|command| (&command.dir, Invocation::of(command)));
    let runs = runs.filter(|(_, run)| run.purpose >= Purpose::Build).flat_map(|(dir, run)| {
        let named = run.tool.map(str::to_owned).into_iter().chain(run.script).chain(run.tasks);
        named.chain(run.selection).chain(run.exclusions).chain([dir.clone()])
    });
    text::digest(runs)[..10].to_owned()
}
