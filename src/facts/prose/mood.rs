//! Tells asking for a thing from merely speaking of it.

use std::ops::Range;

use super::Concept::{self, *};
use super::{Hit, Sentence};

/// From the weakest to the strongest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mood {
    /// "Why did the push fail?", "I will push later".
    Mentioned,
    /// The words might ask for it.
    Unclear,
    /// "Push it".
    Asked,
    /// "You may push".
    Allowed,
}

impl Sentence<'_> {
    /// How the writer speaks of the act at `span`.
    pub fn mood(&self, span: &Range<usize>) -> Mood {
        let clause = self.clause(span);
        let lead = self.lead(span);
        let rest = span.end..clause.end;
        let is_near = |concept: Concept| self.all(concept).any(|hit| hit.overlaps(&clause));
        let is_idle = self.has_within(Inquiry, &lead)
            || self.has_within(HowTo, &lead)
            || self.has_within(InquiryAfter, &rest)
            || [Myself, DidAgain, Blame]
                .iter()
                .any(|concept| self.all(*concept).any(|hit| hit.overlaps(span)));
        if is_idle || self.is_negated(&Hit { concept: Allow, span: span.clone() }) {
            return Mood::Mentioned;
        }
        let is_asked = self.is_question() && !self.text[clause.end..].contains(char::is_alphabetic);
        if self.all(Allow).any(|hit| hit.overlaps(&clause) && !self.is_negated(hit)) {
            let is_unsure = is_asked && !self.has_any(&[Request, Wish, WishAfter]);
            return if is_unsure { Mood::Unclear } else { Mood::Allowed };
        }
        let is_wished = self.is_wished(span);
        let is_named_only = self.is_subject(span) && !is_near(Need);
        if is_named_only
            || (!is_wished
                && (self.is_told(span) || is_near(Myself) || (is_near(Later) && !self.is_imperative(span))))
        {
            Mood::Mentioned
        } else if is_wished || (!is_asked && self.is_imperative(span)) {
            Mood::Asked
        } else {
            Mood::Unclear
        }
    }

    /// What stands before `span` in its clause, after the last "and".
    fn lead(&self, span: &Range<usize>) -> Range<usize> {
        let and = self.all(And).rfind(|and| and.span.end <= span.start).map_or(0, |and| and.span.end);
        and.max(self.clause(span).start)..span.start
    }

    /// "Please push", "I want it pushed", "푸시해 줘".
    fn is_wished(&self, span: &Range<usize>) -> bool {
        let clause = self.clause(span);
        let is_cue = |hit: &&Hit| matches!(hit.concept, Request | Wish | WishAfter);
        self.hits.iter().filter(is_cue).any(|cue| {
            if cue.concept == Wish || (cue.concept == Request && !self.is_verb_last()) {
                return (clause.start..=span.start).contains(&cue.span.start) && !self.is_noun(span);
            }
            // One ending serves a row of verbs: "푸시하고 PR 열어 줘".
            cue.span.end >= span.end
                && !self.has_within(ReportAfter, &(span.end..cue.span.start.min(clause.end)))
                && self.distance(span.end..cue.span.start.min(clause.end), &[Joint]) <= 2
        })
    }

    /// Only small words stand before it: "now push it".
    fn is_imperative(&self, span: &Range<usize>) -> bool {
        let is_alone = || self.distance(span.end..self.clause(span).end, &[]) == 0;
        self.distance(self.lead(span), &[Agree, Once, Run, Always]) == 0
            && (!self.is_verb_last() || is_alone())
    }

    /// "The push failed", "pushing to main is slow".
    fn is_subject(&self, span: &Range<usize>) -> bool {
        const PLACES: [Concept; 3] = [MainBranch, Production, Staging];
        self.all(Predicate).filter(|hit| hit.span.start >= span.end).any(|hit| {
            let between = span.end..hit.span.start;
            !self.text[between.clone()].contains(char::is_alphanumeric)
                || (PLACES.iter().any(|place| self.has_within(*place, &between))
                    && self.distance(between, &PLACES) == 0)
        })
    }

    /// It is something that happened, or that someone else does.
    fn is_told(&self, span: &Range<usize>) -> bool {
        self.has_within(Report, &self.lead(span))
            || self.has_within(ReportAfter, &(span.start..self.clause(span).end))
            || self.is_noun(span)
    }

    /// It is part of a name: "the deploy script".
    fn is_noun(&self, span: &Range<usize>) -> bool {
        let next_word = self.text[span.end..].split(' ').nth(1).map_or(0, |word| word.len() + 1);
        self.all(Article).any(|article| article.span.end + 1 == span.start)
            && self.text[span.end..].starts_with(' ')
            && self.distance(span.end..span.end + next_word, &[Once, Until, And]) > 0
    }

    /// Korean and Japanese put the verb last, so what comes first is no order.
    fn is_verb_last(&self) -> bool {
        self.text.contains(|c| matches!(c, '가'..='힣' | 'ぁ'..='ヿ'))
    }
}
