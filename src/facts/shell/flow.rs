//! Whether a command's failure reaches the exit status.
//!
//! The script is played in the abstract: the command in question fails, tests go either way, and
//! everything else succeeds. If some path then ends in failure, the failure counts.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::{Command, Join, Script};
use crate::base::words::is_among;

#[derive(Debug)]
pub enum Flow {
    /// An index into the script's commands.
    Run(usize),
    Sequence(Vec<Flow>),
    /// Each flow with the `&&` or `||` before it.
    Chain(Vec<(Join, Flow)>),
    Pipeline(Vec<Flow>),
    /// Condition, consequence and alternative.
    If(Box<[Flow; 3]>),
    AnyOf(Vec<Flow>),
    Not(Box<Flow>),
    Background(Box<Flow>),
    Subshell(Box<Flow>),
    /// Another shell, which inherits no options.
    Shell(Strictness, Box<Flow>),
    Call(Rc<Flow>),
    /// A test whose result is not known.
    Unknown,
}

impl Flow {
    pub const NOTHING: Flow = Flow::Sequence(Vec::new());
}

/// The shell's `-e` and `-o pipefail`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Strictness {
    pub errexit: bool,
    pub pipefail: bool,
}

impl Strictness {
    /// After `set` or a shell with these arguments.
    pub fn with<Word: AsRef<str>>(mut self, options: &[Word]) -> Self {
        let mut is_on = true;
        for option in options.iter().map(AsRef::as_ref).filter(|option| !option.starts_with("--")) {
            let is_letters = option.starts_with(['-', '+']);
            is_on = if is_letters { option.starts_with('-') } else { is_on };
            if option == "errexit" || (is_letters && option.contains('e')) {
                self.errexit = is_on;
            } else if option == "pipefail" {
                self.pipefail = is_on;
            }
        }
        self
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FailureEffect {
    Counts,
    Masked(Mask),
    Unreachable,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mask {
    Pipe,
    /// `|| true`, a negation or a condition.
    Handled,
    Background,
    /// A later command sets the exit status.
    Overwritten,
}

impl Mask {
    pub fn describe(self) -> &'static str {
        match self {
            Mask::Pipe => "a pipe hides its exit status",
            Mask::Handled => "its failure is swallowed",
            Mask::Background => "it runs in the background",
            Mask::Overwritten => "a later command replaces its exit status",
        }
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct State {
    has_run: bool,
    mask: Option<Mask>,
    failed: bool,
    has_exited: bool,
    has_returned: bool,
    strictness: Strictness,
}

type States = BTreeSet<State>;

/// Programs whose exit status is an answer, which may be either.
const QUESTIONS: &[&str] =
    &["test", "[", "grep", "rg", "command", "which", "type", "hash", "diff", "cmp", "read"];

/// Steps before the play is given up, with the benefit of the doubt.
const FUEL: usize = 100_000;

pub fn failure_effect(script: &Script, index: usize, strictness: Strictness) -> FailureEffect {
    let mut play = Play { commands: &script.commands, failing: index, fuel: FUEL };
    let mut ends = play.step(&script.flow, State { strictness, ..State::default() }, false);
    ends.retain(|end| end.has_run);
    if play.fuel == 0 || !script.is_complete || ends.iter().any(|end| end.failed) {
        return FailureEffect::Counts;
    }
    ends.last().map_or(FailureEffect::Unreachable, |end| {
        FailureEffect::Masked(end.mask.unwrap_or(Mask::Overwritten))
    })
}

struct Play<'a> {
    commands: &'a [Command],
    failing: usize,
    fuel: usize,
}

impl State {
    fn is_over(self) -> bool {
        self.has_exited || self.has_returned
    }

    fn failing(self, failed: bool) -> Self {
        State { failed, ..self }
    }

    fn masked(self, mask: Mask) -> Self {
        State { mask: self.mask.or((self.has_run && self.failed).then_some(mask)), ..self }
    }

    /// Applies `set -e`, which spares a command whose status is being tested.
    fn settled(self, is_tested: bool) -> Self {
        State {
            has_exited: self.has_exited || (self.failed && self.strictness.errexit && !is_tested),
            ..self
        }
    }
}

impl Play<'_> {
    fn each(&mut self, states: States, mut next: impl FnMut(&mut Self, State) -> States) -> States {
        states
            .into_iter()
            .flat_map(|state| if state.is_over() { [state].into() } else { next(self, state) })
            .collect()
    }

    fn subshell(&mut self, flow: &Flow, state: State, inner: Strictness, is_tested: bool) -> Vec<State> {
        let ends = self.step(flow, State { strictness: inner, ..state }, is_tested);
        let back =
            |end| State { has_exited: false, has_returned: false, strictness: state.strictness, ..end };
        ends.into_iter().map(back).collect()
    }

    fn step(&mut self, flow: &Flow, state: State, is_tested: bool) -> States {
        let Some(fuel) = self.fuel.checked_sub(1) else { return States::new() };
        self.fuel = fuel;
        let settled = |ends: Vec<State>| ends.into_iter().map(|end| end.settled(is_tested)).collect();
        match flow {
            Flow::Run(index) => settled(self.run(*index, state)),
            Flow::Unknown => settled(vec![state.failing(false), state.failing(true)]),
            Flow::Sequence(flows) if flows.is_empty() => [state.failing(false)].into(),
            Flow::Sequence(flows) => flows.iter().fold([state].into(), |states, flow| {
                self.each(states, |play, state| play.step(flow, state, is_tested))
            }),
            Flow::Chain(links) => {
                links.iter().enumerate().fold([state].into(), |states, (at, (join, flow))| {
                    let is_tested = is_tested || at + 1 < links.len();
                    self.each(states, |play, state| match (join, state.failed) {
                        (Join::And, true) | (Join::Or, false) => [state].into(),
                        (Join::Or, true) => play.step(flow, state.masked(Mask::Handled), is_tested),
                        _ => play.step(flow, state, is_tested),
                    })
                })
            }
            Flow::Pipeline(stages) => settled(Vec::from_iter(stages.iter().fold(
                States::from([state.failing(false)]),
                |states, stage| {
                    self.each(states, |play, before| {
                        let keeps = before.failed && before.strictness.pipefail;
                        let start = if keeps { before } else { before.masked(Mask::Pipe) };
                        let ends = play.subshell(stage, start, start.strictness, is_tested);
                        ends.into_iter().map(|end| end.failing(end.failed || keeps)).collect()
                    })
                },
            ))),
            Flow::If(parts) => {
                let [condition, consequence, alternative] = &**parts;
                let tested = self.step(condition, state, true);
                self.each(tested, |play, state| {
                    let branch = if state.failed { alternative } else { consequence };
                    play.step(branch, state.masked(Mask::Handled), is_tested)
                })
            }
            Flow::AnyOf(flows) => flows.iter().flat_map(|flow| self.step(flow, state, is_tested)).collect(),
            Flow::Not(flow) => {
                let ends = self.step(flow, state, true);
                self.each(ends, |_, end| [end.masked(Mask::Handled).failing(!end.failed)].into())
            }
            Flow::Background(flow) => (self.subshell(flow, state, state.strictness, false).into_iter())
                .map(|end| end.masked(Mask::Background).failing(false))
                .collect(),
            Flow::Subshell(flow) => settled(self.subshell(flow, state, state.strictness, is_tested)),
            Flow::Shell(strictness, flow) => settled(self.subshell(flow, state, *strictness, false)),
            Flow::Call(body) => {
                let ends = self.step(body, state, is_tested);
                settled(ends.into_iter().map(|end| State { has_returned: false, ..end }).collect())
            }
        }
    }

    fn run(&self, index: usize, state: State) -> Vec<State> {
        let command = &self.commands[index];
        let replaces_shell = command.wrappers.first().is_some_and(|word| word == "exec");
        let state = State { has_exited: replaces_shell, ..state };
        if index == self.failing {
            return vec![State { has_run: true, failed: true, ..state }];
        }
        let either = |state: State| vec![state.failing(false), state.failing(true)];
        match command.program() {
            "false" => vec![state.failing(true)],
            "set" => {
                vec![State { strictness: state.strictness.with(command.args()), failed: false, ..state }]
            }
            name @ ("exit" | "return") => {
                let state = State { has_exited: name == "exit", has_returned: name == "return", ..state };
                match command.args().first().map(|code| code.parse::<i64>()) {
                    None => vec![state],
                    Some(Ok(code)) => vec![state.failing(code != 0)],
                    Some(Err(_)) => either(state),
                }
            }
            // A sourced file may turn on `-e`, and a trap on ERR may do the same work.
            name if is_among(name, &["source", "."]) && !command.text().contains("activate")
                || command.text().ends_with(" ERR") =>
            {
                let strictness = Strictness { errexit: true, pipefail: true };
                vec![state.failing(false), State { strictness, failed: false, ..state }]
            }
            name if ["die", "fail", "abort", "error"].iter().any(|word| name.contains(word)) => either(state),
            "wait" if !command.args().is_empty() => either(state),
            // At the end of a pipe, a search is a filter far more often than a verdict.
            "grep" | "rg"
                if !command.args().iter().any(|word| word.starts_with("-q"))
                    && is_piped_into(self, index) =>
            {
                vec![state.failing(false)]
            }
            name if is_among(name, QUESTIONS) => either(state),
            _ => vec![state.failing(false)],
        }
    }
}

fn is_piped_into(play: &Play, index: usize) -> bool {
    index > 0 && play.commands[index - 1].join == Join::Pipe
}
