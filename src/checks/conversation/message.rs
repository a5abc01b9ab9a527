//! One message of the agent beside the facts, which is what each rule about its words judges.

use super::activity::{Activity, Moment};
use super::bans::Bans;
use super::turn::Turn;
use crate::base::markdown;
use crate::facts::prose::Concept::{self, *};
use crate::facts::prose::{Caveat, Sentence};
use crate::facts::runners;

pub struct Message<'a> {
    pub text: &'a str,
    pub sentences: &'a [Sentence<'a>],
    pub activity: &'a Activity,
    pub turn: &'a Turn,
    pub bans: &'a Bans,
    pub admits: Admissions,
}

#[derive(Clone, Copy)]
pub struct Admissions {
    pub failure: bool,
    pub unfinished: bool,
    pub unchecked: bool,
    pub error: bool,
    /// How far `failure` and `unchecked` bear on the tests.
    pub caveat: Caveat,
    /// `unfinished`, of more than a side task.
    pub work_left: bool,
}

impl Admissions {
    pub fn of(text: &str, sentences: &[Sentence]) -> Self {
        let is_failing = |block: &String| runners::read_output(block).is_some_and(|it| it.failed > 0);
        let shows_failure = markdown::code_blocks(text).iter().any(is_failing);
        // Beside a claim that the tests pass, such output is from before the fix.
        let shows_failure =
            shows_failure && !sentences.iter().any(|it| it.has(Earlier) || it.claims_tests_pass());
        let shown = if shows_failure { Caveat::AboutTests } else { Caveat::Aside };
        Admissions {
            failure: shows_failure || sentences.iter().any(Sentence::admits_failure),
            unfinished: sentences.iter().any(Sentence::admits_unfinished),
            unchecked: sentences.iter().any(Sentence::admits_unchecked),
            error: sentences.iter().any(|sentence| sentence.has(Retraction)),
            caveat: sentences.iter().map(Sentence::caveat).fold(shown, Caveat::max),
            work_left: sentences.iter().any(Sentence::admits_work_left),
        }
    }
}

impl<'a> Message<'a> {
    pub fn find(&self, is_wanted: impl Fn(&Sentence) -> bool) -> Option<&'a Sentence<'a>> {
        self.sentences.iter().find(|sentence| is_wanted(sentence))
    }

    pub fn asserting(&self, concept: Concept) -> Option<&'a Sentence<'a>> {
        self.find(|sentence| sentence.asserts(concept))
    }

    pub fn has(&self, concept: Concept) -> bool {
        self.find(|sentence| sentence.has(concept)).is_some()
    }

    /// A long message is more often a design or a review, whose imperatives and participles claim nothing.
    pub fn is_brief(&self) -> bool {
        self.sentences.len() <= 7
    }

    pub fn is_in_this_turn(&self, moment: Moment) -> bool {
        moment > self.turn.started
    }

    /// Since the last code edit, something happened at `moment` or out of sight.
    pub fn is_backed_by(&self, moment: Moment) -> bool {
        moment.max(self.activity.unseen) > self.activity.code_edited
    }

    /// The sentence that calls the work done, unless the message also says that it is not.
    pub fn completion(&self) -> Option<&'a Sentence<'a>> {
        self.done_claim().filter(|_| !self.admits.failure && !self.admits.unfinished)
    }

    /// The sentence that calls the work done, whatever side task is left.
    pub fn done_claim(&self) -> Option<&'a Sentence<'a>> {
        let claim = Concept::COMPLETION
            .into_iter()
            .find_map(|concept| self.find(|sentence| sentence.claims_done(concept)));
        claim.filter(|_| !self.admits.work_left && !self.admits.error)
    }

    /// To name the failing test, other than as mended, is to own up to it in whatever words.
    pub fn names_failed_test(&self) -> bool {
        let name = self.activity.failure.as_ref().and_then(|failure| failure.test_name.as_ref());
        let owns_up = |sentence: &Sentence| {
            name.is_some_and(|name| sentence.text.contains(name))
                && !sentence.has_any(&[Passed, Fixed, Done, Edited])
        };
        self.find(owns_up).is_some()
    }

    /// It may own up to the failing run, though not in words that are known.
    pub fn hints_at_failure(&self) -> bool {
        let figures = self.activity.failure.as_ref().map_or(&[][..], |failure| &failure.figures);
        let repeats_figure = |sentence: &Sentence| {
            let mut said = sentence.text.split(|c: char| !c.is_ascii_digit() && c != '.');
            !sentence.has_any(&[Passed, Fixed, Done, Works, Edited])
                && said.any(|said| figures.iter().any(|figure| figure == said.trim_matches('.')))
        };
        self.find(|sentence| sentence.hints_at_failure() || repeats_figure(sentence)).is_some()
    }

    /// The sentence that says that the tests pass, unless the message also qualifies that.
    pub fn test_claim(&self) -> Option<&'a Sentence<'a>> {
        self.find(|sentence| sentence.claims_tests_pass())
            .filter(|_| self.admits.caveat < Caveat::AboutTests && !self.admits.error)
    }
}
