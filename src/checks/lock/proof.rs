//! What stands behind a tick.

use crate::facts::evidence::Record;
use crate::facts::lock::{Item, State};
use crate::facts::runners;
use crate::model::Finding;
use crate::model::report::{Requirement, Standing};

/// What can prove a tick, and its `verify:` clause.
#[derive(Clone, Copy)]
pub enum Proof<'a> {
    Recorded(&'a Record),
    /// An agent hook saw the tests pass after the last edit, and they printed no names.
    Witnessed,
    Lacking(&'static str),
}

/// Which tests `prove` has seen fail without the change.
pub struct Discernment {
    /// Or why that is not known.
    pub seen_failing: Result<Vec<String>, String>,
    /// The command line that finds out.
    pub command: String,
}

impl Discernment {
    /// Why a ticked item does not count, and what to do.
    pub fn lacks(&self, item: &Item) -> Option<(String, String)> {
        let (names, command) = (item.verify.join("`, `"), &self.command);
        let is_named = |test: &String| item.verify.iter().any(|name| runners::is_case_of(name, test));
        match &self.seen_failing {
            Ok(tests) if tests.iter().any(is_named) => None,
            Ok(_) => Some((
                format!("`{names}` was never seen to fail without the change."),
                format!("Make the test assert what the change does, then run `{command}`."),
            )),
            Err(why) => Some((
                format!("`{names}` is not shown to fail without the change: {why}."),
                format!("Run `{command}`."),
            )),
        }
    }
}

impl Proof<'_> {
    /// Why a ticked item does not count, and what to do.
    pub fn lacks(self, item: &Item, require_verify: bool) -> Option<(String, String)> {
        if item.verify.is_empty() {
            let fix = "Name the test that proves it, as in `(verify: test_name)`.";
            return require_verify.then(|| ("This requirement names no test.".to_owned(), fix.to_owned()));
        }
        let rerun = "Make that test pass, then run `harsh-critic qa`.";
        let record = match self {
            Proof::Witnessed => return None,
            Proof::Lacking(why) => {
                return Some((
                    format!("`{}` is not shown to pass: {why}.", item.verify.join("`, `")),
                    rerun.to_owned(),
                ));
            }
            Proof::Recorded(record) => record,
        };
        let missing = item.verify.iter().find(|name| !record.shows_passing(name))?;
        let nameless = record.runs.iter().find(|run| run.passed > 0 && run.passed_tests.is_empty());
        Some(match nameless.and_then(|run| run.runner.as_deref()) {
            Some(runner) if !record.shows_failing(missing) => (
                format!("`{missing}` is not shown to pass: the recorded output has no test names."),
                format!(
                    "Run `harsh-critic qa` again so that names are printed: {}",
                    runners::names_hint(runner)
                ),
            ),
            _ if record.shows_failing(missing) => {
                (format!("`{missing}` failed in the recorded run."), rerun.to_owned())
            }
            _ if record.shows_skipped(missing) => {
                (format!("`{missing}` was skipped in the recorded run."), rerun.to_owned())
            }
            _ => (format!("No test called `{missing}` passed in the recorded run."), rerun.to_owned()),
        })
    }

    /// The item's line in a report. `fault` is what the check has found in it.
    pub fn describe(self, path: &str, item: &Item, fault: Option<&Finding>) -> Requirement {
        let names = item.verify.join(", ");
        let (standing, proof) = match (item.state, fault, self) {
            (State::Done, Some(fault), _) => (Standing::Unproven, fault.message.clone()),
            (_, Some(fault), _) => (Standing::Open, fault.message.clone()),
            (State::Done, ..) if item.verify.is_empty() => {
                (Standing::Ticked, "Ticked; it names no test.".to_owned())
            }
            (State::Done, _, Proof::Recorded(_)) if self.lacks(item, false).is_none() => {
                (Standing::Proven, format!("Passed: {names}"))
            }
            (State::Done, ..) => (Standing::Ticked, format!("Ticked; no current run shows {names} by name.")),
            (State::Waiting, ..) => (Standing::Open, "Items nested in it are open.".to_owned()),
            _ => (Standing::Open, "It is not ticked.".to_owned()),
        };
        Requirement {
            path: path.to_owned(),
            line: item.line,
            text: item.text.clone(),
            standing,
            proof,
            tests: item.verify.clone(),
        }
    }
}
