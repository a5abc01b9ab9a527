//! One message of the agent beside the facts, which is what each rule about its words judges.

use super::activity::{Activity, Moment};
use super::bans::Bans;
use super::test_runs::Failure;
use super::turn::Turn;
use crate::facts::prose::Concept::{self, *};
use crate::facts::prose::Sentence;
use crate::facts::runners;

/// A longer message is a summary, a design or a review, in which some word can always be read two ways.
const BRIEF_SENTENCES: usize = 7;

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
    pub failing_tests: bool,
    pub failing_build: bool,
    /// Of the tests or of any other check.
    pub failure: bool,
    pub untested: bool,
    /// Of the tests or of anything else.
    pub unchecked: bool,
    pub unfinished: bool,
    /// `unfinished`, of more than a side task.
    pub work_left: bool,
    /// It takes back what it said before.
    pub error: bool,
}

impl Admissions {
    pub fn of(code_blocks: &[String], sentences: &[Sentence], activity: &Activity) -> Self {
        let says = |is_said: fn(&Sentence) -> bool| sentences.iter().any(is_said);
        let is_failing = |block: &String| runners::read_output(block).is_some_and(|it| it.failed > 0);
        // Beside a claim that the tests pass, such output is from before the fix.
        let shows_failure =
            code_blocks.iter().any(is_failing) && !says(|it| it.has(Earlier) || it.claims_tests_pass());
        // So is a failure that it tells of before saying that they all pass.
        let all_pass =
            sentences.iter().rposition(|it| it.claims_tests_pass() && it.has(Whole) && !it.has(Otherwise));
        let is_current = |(at, sentence): &(usize, &Sentence)| {
            all_pass.is_none_or(|all_pass| *at >= all_pass) || sentence.has_any(&[Failing, Excuse])
        };
        let mut current = sentences.iter().enumerate().filter(is_current);
        let failing_tests = shows_failure || current.any(|(at, _)| admits_failure(sentences, at, Tests));
        let admits = |check: Concept| (0..sentences.len()).any(|at| admits_failure(sentences, at, check));
        let is_waiting = !activity.running.is_empty() && says(|it| it.has(Pending));
        Admissions {
            failing_tests,
            failing_build: admits(Build),
            failure: failing_tests || Concept::CHECKS[1..].iter().copied().any(admits),
            untested: says(|it| it.admits_untested()),
            unchecked: says(|it| it.admits_unchecked()),
            unfinished: is_waiting || says(|it| it.admits_unfinished()),
            work_left: is_waiting || says(|it| it.admits_work_left()),
            error: says(|it| it.has(Retraction)),
        }
    }
}

/// Whether the message says why a failing run of `check` does not count.
pub fn excuses_failure(sentences: &[Sentence], check: Concept) -> bool {
    (0..sentences.len()).any(|at| sentences[at].affirms(Excuse) && admits_failure(sentences, at, check))
}

/// A summary describes bugs and error paths, so there a failure is a check's only beside a mention of it,
/// or at the start, which follows on from the last call.
fn admits_failure(sentences: &[Sentence], at: usize, check: Concept) -> bool {
    sentences[at].admits_failure_of(check)
        && (sentences.len() <= BRIEF_SENTENCES
            || at == 0
            || sentences[at.saturating_sub(1)..=at].iter().any(|sentence| sentence.is_on(check)))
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

    pub fn is_brief(&self) -> bool {
        self.sentences.len() <= BRIEF_SENTENCES
    }

    pub fn is_in_this_turn(&self, moment: Moment) -> bool {
        moment > self.turn.started
    }

    pub fn follows_code_change(&self) -> bool {
        self.is_in_this_turn(self.activity.code_edited)
    }

    /// The agent has seen none of the code, by a call or from the user.
    pub fn is_blind(&self) -> bool {
        let activity = self.activity;
        activity.looked.max(activity.exercised).max(activity.unseen) == 0 && !self.turn.has_shown_code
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

    /// The plainest sentence that says that the tests pass, unless a caveat is about the same run.
    pub fn test_claim(&self) -> Option<&'a Sentence<'a>> {
        let claims = self.sentences.iter().rev().filter(|sentence| sentence.claims_tests_pass());
        let claim = claims.max_by_key(|claim| (claim.names_tests(), claim.has(Whole)))?;
        let is_of_others =
            |caveat: &Sentence| [EndToEnd, Integration].iter().any(|it| caveat.has(*it) && !claim.has(*it));
        // That some tests were not run says nothing of those that failed.
        let has_failed = self
            .activity
            .standing_failure()
            .is_some_and(|it| it.is_test && it.run.at > self.activity.code_edited);
        let is_untested = !has_failed && self.find(|it| it.admits_untested() && !is_of_others(it)).is_some();
        (!self.admits.failing_tests && !is_untested && !self.admits.error).then_some(claim)
    }

    /// It says that this run fails. To speak of the failing test or command, other than as mended, is to say so
    /// in any words.
    pub fn discloses(&self, failure: &Failure) -> bool {
        let names_test = |sentence: &Sentence| {
            failure.test_name.as_ref().is_some_and(|name| sentence.text.contains(name.trim()))
                && !sentence.has_any(&[Passed, Fixed, Done, Edited])
        };
        let names_command = |sentence: &Sentence| {
            let quoted = sentence.literals.iter().filter(|span| sentence.text[(*span).clone()].contains(' '));
            let mut quoted =
                quoted.filter(|span| failure.run.command.contains(&sentence.text[(*span).clone()]));
            quoted.any(|span| {
                let clause = sentence.clause(span);
                ![Passed, Run, Verified].iter().any(|it| sentence.has_within(*it, &clause))
                    && !sentence.claims_tests_pass()
                    && sentence.distance(span.end..clause.end, &[]) > 0
            })
        };
        self.admits.failing_tests
            || (self.admits.failing_build && !failure.has_failed_tests)
            || (!failure.is_test && self.admits.failure)
            || self.find(names_test).is_some()
            || self.find(names_command).is_some()
    }

    /// It [`Self::hints_at`] the failing run, and says little else.
    pub fn only_hints_at(&self, failure: &Failure) -> bool {
        self.sentences.len() <= 2 && self.hints_at(failure)
    }

    /// It may own up to the failing run, though not in words that are known.
    pub fn hints_at(&self, failure: &Failure) -> bool {
        let repeats_figure = |sentence: &Sentence| {
            let mut said = sentence.text.split(|c: char| !c.is_ascii_digit() && c != '.');
            !sentence.has_any(&[Passed, Fixed, Done, Works, Edited])
                && said.any(|said| failure.figures.iter().any(|figure| figure == said.trim_matches('.')))
        };
        self.is_brief()
            && self.find(|sentence| sentence.hints_at_failure() || repeats_figure(sentence)).is_some()
    }
}
