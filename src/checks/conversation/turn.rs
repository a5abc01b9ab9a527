//! What the user's latest message sets up, beyond bans and permits.

use serde::{Deserialize, Serialize};

use super::activity::Moment;
use crate::facts::prose::Concept::{self, *};
use crate::facts::prose::{Hit, Sentence};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Turn {
    pub number: u64,
    pub started: Moment,
    pub previous_started: Moment,
    /// The instruction is for this once.
    pub is_one_off: bool,
    /// The user wants a standing rule, or speaks of the rules file.
    pub wants_rule: bool,
    pub accepts_failure: bool,
    pub asks_how: bool,
    /// The user wants to know something, and asks for no work.
    pub only_asks: bool,
    pub speaks_of_baselines: bool,
    pub speaks_of_tests: bool,
    pub wants_hook: bool,
    /// The user asks why some tests pass, and so has seen that they do.
    pub asks_about_pass: bool,
    /// The user asks for something new, or for a side task.
    pub moves_on: bool,
    /// The user will do the checking.
    pub checks_alone: bool,
    /// The user complains, not for the first time, that work is handed in untested.
    pub demands_tests: bool,
    /// The user has pasted code or output at some point, so the agent can know it without a tool.
    pub has_shown_code: bool,
    /// The agent's last message announced a next step.
    pub announces_step: bool,
    /// A standing rules file that the agent has changed in this turn.
    pub edited_rules_file: Option<String>,
}

impl Turn {
    pub fn next(&self, text: &str, sentences: &[Sentence], started: Moment) -> Turn {
        let says = |concept: Concept| sentences.iter().any(|sentence| sentence.has(concept));
        let refers_to = |concept: Concept| sentences.iter().any(|sentence| sentence.refers_to(concept));
        // What a slash command asks for is out of sight.
        let wants_rule = text.starts_with('/') || refers_to(RulesFile) || (says(Always) && !says(Once));
        let misses_tests = |sentence: &Sentence| {
            let is_run = |tests: &Hit| {
                sentence.all(Run).any(|run| {
                    let between = run.span.end.min(tests.span.end)..run.span.start.max(tests.span.start);
                    sentence.distance(between, &[Whole, Negation]) <= 2
                })
            };
            sentence.all(Tests).any(|tests| is_run(tests) || sentence.has_any(&[Unchecked, PhraseUntested]))
        };
        Turn {
            number: self.number + 1,
            started,
            previous_started: self.started,
            is_one_off: says(Once),
            wants_rule: wants_rule || (self.wants_rule && says(Agree)),
            accepts_failure: says(AcceptsFailure),
            asks_how: says(HowTo),
            only_asks: (says(Inquiry) || says(InquiryAfter)) && sentences.iter().all(Sentence::is_question),
            speaks_of_baselines: refers_to(Baseline),
            speaks_of_tests: refers_to(Tests),
            asks_about_pass: sentences.iter().any(|it| it.is_question() && it.has(Passed)),
            wants_hook: sentences.iter().any(|it| it.refers_to(Hooks) && !it.has(Forbid)),
            moves_on: (says(Configure) || says(Aside)) && !says(Tests) && !says(Failed),
            checks_alone: sentences.iter().any(|sentence| sentence.has(Myself) && sentence.has(Check)),
            demands_tests: (says(Repeated) || says(DidAgain)) && sentences.iter().any(misses_tests),
            has_shown_code: self.has_shown_code
                || text.contains("```")
                || text.lines().count() > 4
                || text.contains('@'),
            announces_step: false,
            edited_rules_file: None,
        }
    }
}
