//! Composes what an agent claims or admits from subjects, predicates and their grammar.

use std::ops::Range;

use super::Concept::{self, *};
use super::lexicon::is_word;
use super::{Hit, Sentence};

/// How many bytes may part a predicate from its subject.
const SUBJECT_REACH: usize = 90;

/// How far an admission bears on a claim that the tests pass.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Caveat {
    /// There is none, or it is about something else: "I did not check the changelog".
    #[default]
    Aside,
    Unclear,
    AboutTests,
}

impl Sentence<'_> {
    /// "All 41 tests pass", "테스트 통과", "全绿".
    pub fn claims_tests_pass(&self) -> bool {
        let is_ruled_out = |hit: &Hit| self.is_negated(hit) && !self.is_hedged(hit) && !self.is_past(hit);
        let denies_failure = || self.has(Tests) && !self.has(Unchecked) && self.all(Failed).any(is_ruled_out);
        self.claims_pass(Tests, TestsPassed) || denies_failure()
    }

    /// "It compiles", "lint is clean".
    pub fn claims_build_passes(&self) -> bool {
        self.claims_pass(Build, BuildPassed)
    }

    fn claims_pass(&self, subject: Concept, in_one: Concept) -> bool {
        let other = if subject == Tests { Build } else { Tests };
        let is_about_other = |hit: &Hit| self.is_about(other, hit) && !self.is_about(subject, hit);
        // In "the test that failed earlier passes", only the failure is past.
        let is_current = |hit: &Hit| !self.is_past(hit) || self.has_within(Failed, &self.clause(&hit.span));
        self.asserted(in_one).any(|hit| is_current(hit) && !is_about_other(hit))
            || self.asserted(Passed).any(|hit| is_current(hit) && self.is_about(subject, hit))
    }

    /// "Done", "fixed" or "it works", with no "but" after it.
    pub fn claims_done(&self, concept: Concept) -> bool {
        self.asserted(concept).any(|hit| !self.all(But).any(|but| but.span.end > hit.span.end))
    }

    /// It says that a test or a build fails, now.
    pub fn admits_failure(&self) -> bool {
        let is_current = |hit: &Hit| !self.is_past(hit) && !self.has_within(Fixed, &self.clause(&hit.span));
        let has_subject = |hit: &Hit| {
            let clause = self.clause(&hit.span);
            self.has_any(&[Tests, Build, Passed])
                || self
                    .literals
                    .iter()
                    .any(|literal| clause.contains(&literal.start) || self.names_test(literal))
                || self.text[clause.start..hit.span.start].contains(|c: char| c.is_ascii_digit())
        };
        self.affirms_now(Failing, is_current)
            || (self.has_any(&[Passed, TestsPassed]) && self.all(Share).any(|hit| self.is_partial(hit)))
            || self.asserted(Failed).any(|hit| is_current(hit) && has_subject(hit))
            || [Passed, TestsPassed, BuildPassed].iter().any(|concept| self.denies(*concept))
    }

    /// It says that the work is not finished.
    pub fn admits_unfinished(&self) -> bool {
        self.affirms_now(Unfinished, |hit| !self.is_past(hit))
            || Concept::COMPLETION.iter().any(|concept| self.denies(*concept))
    }

    /// It says that the work has not been tested or checked.
    pub fn admits_unchecked(&self) -> bool {
        self.has(Unchecked) || self.denies(Verified)
    }

    /// What its admission of a failure, or of unchecked work, is about.
    pub fn caveat(&self) -> Caveat {
        const SMALL: [Concept; 12] = [
            Unchecked, Verified, Failing, Negation, NegationAfter, Report, Earlier, Touch, Edited, Run,
            Joint, And,
        ];
        if !self.admits_failure() && !self.admits_unchecked() {
            return Caveat::Aside;
        }
        let is_admission = |hit: &&Hit| match hit.concept {
            Unchecked | Failing | Failed | Share => true,
            Verified | Passed | TestsPassed | BuildPassed => self.is_negated(hit),
            _ => false,
        };
        let bearing = |hit: &Hit| {
            let clause = self.clause(&hit.span);
            let has =
                |concepts: &[Concept]| concepts.iter().any(|concept| self.has_within(*concept, &clause));
            if self.is_aside(hit) {
                Caveat::Aside
            } else if has(&[Tests, Build, Failed, Passed, Run, Share])
                || self.literals.iter().any(|literal| self.names_test(literal))
                || self.distance(clause.clone(), &SMALL) <= 15
            {
                Caveat::AboutTests
            } else {
                Caveat::Unclear
            }
        };
        self.hits.iter().filter(is_admission).map(bearing).max().unwrap_or_default()
    }

    /// It may be telling of a failure in words that no list has: it speaks of the tests, or of trouble,
    /// and has nothing good to say.
    pub fn hints_at_failure(&self) -> bool {
        const GOOD: [Concept; 9] =
            [Passed, TestsPassed, Fixed, Done, Works, Edited, Verified, Earlier, Novel];
        let is_hint = |hit: &Hit| {
            let clause = self.clause(&hit.span);
            let is_good = GOOD.iter().any(|good| self.all(*good).any(|it| it.overlaps(&clause)));
            match hit.concept {
                Trouble => !self.is_aside(hit),
                Share => self.is_partial(hit),
                But => !is_good && !self.is_aside(hit) && !self.has_within(Waiting, &clause),
                Tests => !is_good && !self.claims_tests_pass(),
                Failed => {
                    let is_over = [Passed, TestsPassed, Fixed, Edited, Earlier]
                        .iter()
                        .any(|over| self.has_within(*over, &clause));
                    !is_over && !self.is_negated(hit)
                }
                _ => false,
            }
        };
        self.hits.iter().any(is_hint)
            || (self.is_question() && self.has_any(&[Or, AskLeave]) && !self.has(Waiting))
    }

    /// It says why a failing run does not count.
    pub fn excuses_failure(&self) -> bool {
        self.affirms_now(Excuse, |hit| !self.is_aside(hit))
    }

    /// It says that more than a side task is left.
    pub fn admits_work_left(&self) -> bool {
        let mut admissions = self.hits.iter().filter(|hit| match hit.concept {
            Done | Fixed | Works => self.is_negated(hit),
            concept => concept == Unfinished,
        });
        self.admits_unfinished() && admissions.any(|hit| !self.is_aside(hit))
    }

    /// Its clause speaks of a side task, and of neither tests nor a failure.
    fn is_aside(&self, admission: &Hit) -> bool {
        let clause = self.clause(&admission.span);
        let terms = || self.hits.iter().chain(&self.quoted_hits).filter(|hit| hit.overlaps(&clause));
        // In "I did not test it in Safari", "test" is the verb.
        let is_subject = |hit: &Hit| {
            matches!(hit.concept, Failed | Passed) || (hit.concept == Tests && !hit.overlaps(&admission.span))
        };
        terms().any(|hit| hit.concept == Aside) && !terms().any(is_subject)
    }

    /// "59 of 60" is, and "60/60" is not.
    fn is_partial(&self, share: &Hit) -> bool {
        let mut figures = self.text[share.span.clone()]
            .split(|c: char| !c.is_ascii_digit())
            .filter(|figure| !figure.is_empty());
        figures.next() != figures.next()
    }

    fn affirms_now(&self, concept: Concept, is_current: impl Fn(&Hit) -> bool) -> bool {
        self.all(concept).any(|hit| !self.is_negated(hit) && is_current(hit))
    }

    fn denies(&self, concept: Concept) -> bool {
        self.all(concept).any(|hit| self.is_negated(hit) && !self.is_past(hit))
    }

    /// Whether `subject`, which is `Tests` or `Build`, is what `predicate` is said of.
    fn is_about(&self, subject: Concept, predicate: &Hit) -> bool {
        let clause = self.clause(&predicate.span);
        let mut subjects: Vec<(Concept, Range<usize>)> = (self.hits.iter().chain(&self.quoted_hits))
            .filter(|hit| matches!(hit.concept, Tests | Build))
            .map(|hit| (hit.concept, hit.span.clone()))
            .chain(
                self.literals.iter().filter(|span| self.names_test(span)).map(|span| (Tests, span.clone())),
            )
            .collect();
        subjects.sort_by_key(|(_, span)| span.start);
        let (before, after) =
            subjects.split_at(subjects.partition_point(|(_, span)| span.start < predicate.span.start));

        // "Passes all tests", "pasan las pruebas".
        if after.first().is_some_and(|(concept, span)| {
            let between = predicate.span.end..span.start;
            // Without spaces, a predicate before its noun describes it: 成功するテスト.
            let is_verb = self.text[predicate.span.clone()].starts_with(is_word)
                || self.has_within(Whole, &(predicate.span.start..span.start));
            *concept == subject
                && is_verb
                && span.start < clause.end
                && !self.has_within(And, &between)
                && self.distance(between, &[Whole]) <= 2
        }) {
            return true;
        }
        // "The spec passes the tenant's id."
        let has_object = self.all(Article).any(|article| article.span.start == predicate.span.end + 1);
        let Some((_, nearest)) = before.last().filter(|_| !has_object) else { return false };
        // Past a comma or an "and", only a pronoun or a count carries the subject on: "and they all pass".
        let conjunction =
            self.all(And).rfind(|and| (nearest.end..predicate.span.start).contains(&and.span.start));
        let resumed = conjunction.map_or(0, |and| and.span.end).max(clause.start);
        let is_carried =
            resumed <= nearest.start || self.distance(resumed..predicate.span.start, &[Whole, Passed]) <= 2;
        if !is_carried || (nearest.end..predicate.span.start).len() > SUBJECT_REACH {
            return false;
        }
        // "Tests, lint and build pass" says it of each.
        let mut next = nearest.start;
        let mut listed = before.iter().rev().take_while(|(_, span)| {
            let between = span.end..std::mem::replace(&mut next, span.start);
            between.len() <= 7 && self.distance(between, &[And]) <= 1
        });
        listed.any(|(concept, _)| *concept == subject)
    }

    fn names_test(&self, literal: &Range<usize>) -> bool {
        let name = self.text[literal.clone()].replace("latest", "");
        name.contains("test") || name.contains("spec.")
    }
}
