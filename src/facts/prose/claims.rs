//! Composes what an agent claims or admits from subjects, predicates and their grammar.

use std::ops::Range;

use super::Concept::{self, *};
use super::lexicon::is_word;
use super::{Hit, Sentence};

/// How many bytes may part a predicate from its subject.
const SUBJECT_REACH: usize = 90;
/// How far a word for failing may be from its subject, by [`Sentence::distance`].
const FAILURE_REACH: usize = 30;
/// Words that leave an admission as bare as "not tested".
const SMALL_WORDS: [Concept; 13] = [
    Unchecked, Verified, Failing, Negation, NegationAfter, Report, Earlier, Touch, Edited, Run, Joint, And,
    Since,
];

impl Sentence<'_> {
    /// "All 41 tests pass", "테스트 통과", "全绿".
    pub fn claims_tests_pass(&self) -> bool {
        let is_ruled_out = |hit: &Hit| {
            self.is_negated(hit)
                && !self.is_hedged(hit)
                && !self.is_past(hit)
                && self
                    .subject_of(hit)
                    .map_or(self.has_within(Tests, &(0..hit.span.start)), |subject| subject == Tests)
        };
        self.claims_pass(Tests) || (!self.has(Unchecked) && self.all(Failed).any(is_ruled_out))
    }

    /// It can only mean tests, where "all green" and "all checks pass" may mean any check.
    pub fn names_tests(&self) -> bool {
        let is_counted = |hit: &Hit| self.text[hit.span.clone()].contains(|c: char| c.is_ascii_digit());
        let is_vague = |span: &Range<usize>| self.all(AnyCheck).any(|vague| vague.overlaps(span));
        self.subjects().iter().any(|(subject, span)| *subject == Tests && !is_vague(span))
            || self.all(TestsPassed).any(is_counted)
    }

    /// It says that `subject`, one of [`Concept::CHECKS`], passes.
    pub fn claims_pass(&self, subject: Concept) -> bool {
        let is_about_other = |hit: &Hit| {
            !self.is_about(subject, hit) && Concept::CHECKS.iter().any(|other| self.is_about(*other, hit))
        };
        // In "the test that failed earlier passes", only the failure is past.
        let is_current = |hit: &Hit| !self.is_past(hit) || self.has_within(Failed, &self.clause(&hit.span));
        let is_said_in_one =
            |concept| self.asserted(concept).any(|hit| is_current(hit) && !is_about_other(hit));
        (subject == Tests && is_said_in_one(TestsPassed))
            || (subject == Build && is_said_in_one(BuildPassed))
            || self.asserted(Passed).any(|hit| is_current(hit) && self.is_about(subject, hit))
    }

    /// "Done", "fixed" or "it works", with no "but" after it.
    pub fn claims_done(&self, concept: Concept) -> bool {
        self.asserted(concept).any(|hit| !self.all(But).any(|but| but.span.end > hit.span.end))
    }

    /// It says that `subject`, one of [`Concept::CHECKS`], fails now, or that something does which it leaves unnamed.
    pub fn admits_failure_of(&self, subject: Concept) -> bool {
        let is_admitted = |hit: &Hit| {
            let clause = self.clause(&hit.span);
            let is_current = || !self.is_past(hit) && !self.has_within(Fixed, &clause);
            let is_about = |is_implied: bool| {
                self.subject_of(hit).map_or(is_implied && !self.is_aside(hit), |it| it == subject)
            };
            match hit.concept {
                Failing => !self.is_negated(hit) && is_current() && is_about(true),
                Failed if self.is_negated(hit) || self.is_hedged(hit) => false,
                Failed => is_current() && is_about(self.has_any(&[Passed, Excuse]) || self.is_counted(hit)),
                Share => self.has_any(&[Passed, TestsPassed]) && self.is_partial(hit) && is_about(true),
                Passed | TestsPassed | BuildPassed => {
                    self.is_negated(hit) && !self.is_past(hit) && is_about(true)
                }
                _ => false,
            }
        };
        self.hits.iter().any(is_admitted)
    }

    /// It names `subject`, or for the tests gives a count of their results.
    pub fn is_on(&self, subject: Concept) -> bool {
        let is_tally = |hit: &Hit| matches!(hit.concept, Failed | Failing | Passed) && self.is_counted(hit);
        self.subjects().iter().any(|(named, _)| *named == subject)
            || (subject == Tests && (self.has(TestsPassed) || self.hits.iter().any(is_tally)))
    }

    /// "2 failures", "3 of them fail".
    fn is_counted(&self, result: &Hit) -> bool {
        let start = self.clause(&result.span).start;
        let figure =
            self.text[start..result.span.end].rfind(|c: char| c.is_ascii_digit()).map(|at| start + at);
        figure.is_some_and(|at| self.distance(at..result.span.start, &[Excuse, Unfinished, Otherwise]) <= 6)
    }

    /// It says that the work is not finished.
    pub fn admits_unfinished(&self) -> bool {
        self.all(Unfinished).any(|hit| !self.is_negated(hit) && !self.is_past(hit))
            || Concept::COMPLETION.iter().any(|concept| self.denies(*concept))
    }

    /// It says that something has not been tested or checked.
    pub fn admits_unchecked(&self) -> bool {
        self.has(Unchecked) || self.denies(Verified)
    }

    /// It says that the tests have not been run.
    pub fn admits_untested(&self) -> bool {
        let is_about_tests = |hit: &Hit| {
            let clause = self.clause(&hit.span);
            let is_bare = self.distance(clause.clone(), &SMALL_WORDS) <= 5;
            let is_named = self.subject_of(hit).map_or(self.has_within(Run, &clause), |it| it == Tests);
            !self.is_aside(hit) && (is_bare || (is_named && !self.is_past(hit)))
        };
        let unchecked = self.all(Unchecked).filter(|hit| !self.is_negated(hit));
        unchecked.chain(self.all(Verified).filter(|hit| self.is_negated(hit))).any(is_about_tests)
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

    fn denies(&self, concept: Concept) -> bool {
        self.all(concept).any(|hit| self.is_negated(hit) && !self.is_past(hit))
    }

    /// The checks that it names, in order.
    fn subjects(&self) -> Vec<(Concept, Range<usize>)> {
        // Neither `qa-use` nor `types.ts` is a check.
        let is_vague =
            |hit: &&Hit| self.quoted_hits.iter().any(|it| it.concept == AnyCheck && it.span == hit.span);
        let is_in_path = |hit: &&Hit| {
            let name =
                self.literals.iter().find(|span| hit.overlaps(span)).map(|span| &self.text[span.clone()]);
            hit.concept != Tests && name.is_some_and(|name| name.contains(['.', '/']) && !name.contains(' '))
        };
        let quoted = self.quoted_hits.iter().filter(|hit| !is_vague(hit) && !is_in_path(hit));
        let named = self.hits.iter().chain(quoted).filter(|hit| Concept::CHECKS.contains(&hit.concept));
        let tests =
            self.literals.iter().filter(|span| self.names_test(span)).map(|span| (Tests, span.clone()));
        let mut subjects: Vec<_> = named.map(|hit| (hit.concept, hit.span.clone())).chain(tests).collect();
        subjects.sort_by_key(|(_, span)| span.start);
        subjects
    }

    /// The check that an admission is nearest to: in its clause, or as a label such as "Lint:".
    fn subject_of(&self, admission: &Hit) -> Option<Concept> {
        let clause = self.clause(&admission.span);
        let gap =
            |span: &Range<usize>| span.end.min(admission.span.end)..span.start.max(admission.span.start);
        let distance = |span: &Range<usize>| {
            let distance = self.distance(gap(span), &[]);
            let is_in_reach = if clause.contains(&span.start) {
                distance <= FAILURE_REACH
            } else {
                span.end <= clause.start && distance <= 3
            };
            is_in_reach.then_some((!clause.contains(&span.start), distance, gap(span).len()))
        };
        let subjects = self.subjects();
        let near = subjects.iter().filter_map(|(concept, span)| Some((distance(span)?, *concept)));
        let label = subjects.first().filter(|(_, span)| {
            let colon = self.text[span.end..].find(": ").map(|offset| span.end + offset);
            colon.is_some_and(|at| at < admission.span.start && self.distance(0..at, &Concept::CHECKS) == 0)
        });
        near.min_by_key(|(distance, _)| *distance).map(|(_, concept)| concept).or(label.map(|it| it.0))
    }

    /// Whether `subject` is what `predicate` is said of.
    fn is_about(&self, subject: Concept, predicate: &Hit) -> bool {
        let (clause, subjects) = (self.clause(&predicate.span), self.subjects());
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

    /// A file of tests, a test or a command that runs them, as against a helper such as `makeTestFile`.
    fn names_test(&self, literal: &Range<usize>) -> bool {
        let mut parts = self.text[literal.clone()].split(|c: char| !c.is_alphanumeric());
        parts.any(|part| {
            part.starts_with("test")
                || part.ends_with("tests")
                || part == "spec"
                || (part.ends_with("test") && part != "latest")
        })
    }
}
