//! One sentence with its terms, and the grammar that says whether it asserts them.

use std::ops::Range;

use super::Concept::{self, *};
use super::layout::is_unspaced;
use super::lexicon::{self, Hit, Language, is_stop, is_word};
use super::split;
use crate::base::markdown;

/// How many bytes a negation reaches ahead, and how many anything reaches back.
const REACH_AHEAD: usize = 36;
const REACH_BACK: usize = 27;

pub struct Sentence<'a> {
    /// As it was written.
    pub source: &'a str,
    /// The normalised text, into which every span points.
    pub text: String,
    /// The terms that the writer uses, in order.
    pub hits: Vec<Hit>,
    /// The terms that are only quoted, or are part of a name.
    pub quoted_hits: Vec<Hit>,
    /// Code spans, quotations, paths and options, without their marks.
    pub literals: Vec<Range<usize>>,
    /// `Plan` or `Forbid`, if it is an item in a list of things to do or not to do.
    pub lead_in: Option<Concept>,
    /// A bit for each concept in `hits`.
    concepts: [u64; 4],
}

/// The sentences that the writer of a Markdown text speaks.
pub fn read(text: &str) -> impl Iterator<Item = Sentence<'_>> {
    let (mut language, mut lead_in) = (Language::default(), None);
    let placed = markdown::spoken_lines(text)
        .flat_map(|(_, line)| split::sentences(line).map(move |source| (line, source)));
    placed.map(move |(line, source)| {
        let mut sentence = Sentence::new(source, &mut language);
        if is_list_item(line) {
            // Only an item's first sentence completes a ban.
            sentence.lead_in =
                lead_in.filter(|concept| *concept == Plan || line.trim_start().starts_with(source));
        } else {
            lead_in = sentence.as_lead_in(line);
        }
        sentence
    })
}

pub(super) fn is_list_item(line: &str) -> bool {
    let rest = line.trim_start().trim_start_matches(|c: char| c.is_ascii_digit());
    ["- ", "* ", ". ", ") ", "• ", "・", "、"].iter().any(|bullet| rest.starts_with(bullet))
}

impl<'a> Sentence<'a> {
    fn new(source: &'a str, language: &mut Language) -> Self {
        let text = split::normalise(source);
        let quotations = split::quotations(&text);
        let mut literals: Vec<_> = quotations.iter().map(|span| without_marks(&text, span)).collect();
        literals
            .extend(names(&text).filter(|name| !quotations.iter().any(|span| span.contains(&name.start))));
        literals.sort_by_key(|span| span.start);
        let mut hits = lexicon::scan(&text, language);
        let is_quoted = |hit: &mut Hit| {
            literals.iter().any(|span| span.start <= hit.span.start && hit.span.end <= span.end)
        };
        let quoted_hits = hits.extract_if(.., is_quoted).collect();
        let mut concepts = [0; 4];
        for index in hits.iter().map(|hit| hit.concept as usize) {
            concepts[index / 64] |= 1 << (index % 64);
        }
        Sentence { source, text, hits, quoted_hits, literals, lead_in: None, concepts }
    }

    /// What this sentence, the last of `line`, makes of a list that follows it.
    pub(super) fn as_lead_in(&self, line: &str) -> Option<Concept> {
        const BANS: [Concept; 4] = [Forbid, ForbidWithin, ForbidAfter, BanList];
        let is_heading = self.text.ends_with(':')
            || line.starts_with('#')
            || line.ends_with("**")
            || line.chars().nth(20).is_none();
        if is_heading
            && self.has_any(&BANS)
            && self.distance(0..self.text.len(), &[&BANS[..], &[Run]].concat()) <= 1
        {
            return Some(Forbid);
        }
        // "It is done when:"
        let is_open =
            |hit: &Hit| matches!(hit.concept, Hedge | Condition) && &self.text[hit.span.end..] == ":";
        (is_heading && (self.has(Plan) || self.hits.iter().any(is_open))).then_some(Plan)
    }

    pub fn has(&self, concept: Concept) -> bool {
        self.concepts[concept as usize / 64] & 1 << (concept as usize % 64) != 0
    }

    /// It uses or quotes `concept`.
    pub fn refers_to(&self, concept: Concept) -> bool {
        self.has(concept) || self.quoted_hits.iter().any(|hit| hit.concept == concept)
    }

    pub fn has_any(&self, concepts: &[Concept]) -> bool {
        concepts.iter().any(|concept| self.has(*concept))
    }

    pub fn all(&self, concept: Concept) -> impl DoubleEndedIterator<Item = &Hit> {
        let hits = if self.has(concept) { &self.hits[..] } else { &[] };
        hits.iter().filter(move |hit| hit.concept == concept)
    }

    pub fn has_within(&self, concept: Concept, span: &Range<usize>) -> bool {
        self.all(concept).any(|hit| span.contains(&hit.span.start))
    }

    /// The uses of `concept` that are stated as fact.
    pub fn asserted(&self, concept: Concept) -> impl Iterator<Item = &Hit> {
        self.all(concept).filter(|hit| !self.is_negated(hit) && !self.is_hedged(hit))
    }

    pub fn asserts(&self, concept: Concept) -> bool {
        self.asserted(concept).next().is_some()
    }

    /// It uses `concept` without negating it, if only as a plan or a guess.
    pub fn affirms(&self, concept: Concept) -> bool {
        self.all(concept).any(|hit| !self.is_negated(hit))
    }

    pub fn is_listed(&self) -> bool {
        is_list_item(self.source)
    }

    pub fn is_question(&self) -> bool {
        self.text.trim_end_matches(['*', ')', ' ']).ends_with('?') || self.has(Question)
    }

    /// The stretch around `span` between punctuation and words such as "but".
    pub fn clause(&self, span: &Range<usize>) -> Range<usize> {
        let is_spoken = |(at, _): &(usize, &str)| !self.literals.iter().any(|literal| literal.contains(at));
        let stops = self.text.match_indices(is_stop).filter(is_spoken).map(|(at, stop)| at..at + stop.len());
        let mut clause = 0..self.text.len();
        for cut in stops.chain(self.all(Joint).map(|hit| hit.span.clone())) {
            if cut.end <= span.start {
                clause.start = clause.start.max(cut.end);
            } else if cut.end > span.end {
                clause.end =
                    clause.end.min(if cut.start < span.end || !self.text[cut.clone()].starts_with(is_stop) {
                        cut.end
                    } else {
                        cut.start
                    });
            }
        }
        clause
    }

    pub fn is_negated(&self, hit: &Hit) -> bool {
        let reaches = |negation: &Hit| {
            let between = negation.span.end..hit.span.start;
            between.len() <= REACH_AHEAD && !self.has_within(And, &between)
        };
        self.preceding(Negation, hit).any(reaches) || self.is_followed_by(NegationAfter, hit)
    }

    /// It is part of a question, a request, a condition, a plan, a guess or a report of someone's words.
    pub fn is_hedged(&self, hit: &Hit) -> bool {
        self.lead_in.is_some()
            || self.has(Hearsay)
            || self.all(Condition).any(|condition| condition.span.start < hit.span.start)
            || self.all(Request).any(|request| {
                self.has_within(Check, &(request.span.start..hit.span.start))
                    && !self.has_within(But, &(request.span.start..hit.span.start))
            })
            || self.preceding(Hedge, hit).next().is_some()
            || self.is_followed_by(HedgeAfter, hit)
            || (self.is_question() && !self.text[self.clause(&hit.span).end..].contains(char::is_alphabetic))
    }

    /// It is placed in the past, as a failure is that has since been fixed.
    pub fn is_past(&self, hit: &Hit) -> bool {
        self.has(Earlier) && self.has_within(Earlier, &self.clause(&hit.span))
    }

    fn preceding(&self, concept: Concept, hit: &Hit) -> impl Iterator<Item = &Hit> {
        let (at, from) = (hit.span.start, if self.has(concept) { self.clause(&hit.span).start } else { 0 });
        self.all(concept).filter(move |other| (from..at).contains(&other.span.start))
    }

    fn is_followed_by(&self, concept: Concept, hit: &Hit) -> bool {
        self.all(concept).any(|other| {
            let between = hit.span.end..other.span.start;
            // A verb's ending may share letters with its stem, but a negation inside a term belongs to it.
            let earliest = if concept == NegationAfter { hit.span.end } else { hit.span.start + 1 };
            other.span.end > hit.span.end
                && other.span.start >= earliest
                && between.len() <= REACH_BACK
                && other.span.start < self.clause(&hit.span).end
                && !self.has_within(And, &between)
        })
    }

    /// The ASCII words in `span`.
    pub fn words(&self, span: Range<usize>) -> impl Iterator<Item = (Range<usize>, &str)> {
        let words =
            self.text.get(span).unwrap_or_default().split(|c: char| !c.is_ascii_alphanumeric() && c != '-');
        words.filter(|word| (2..24).contains(&word.len())).map(|word| {
            let start = word.as_ptr() as usize - self.text.as_ptr() as usize;
            (start..start + word.len(), word)
        })
    }

    /// Those that are in no word list, such as the name of a package.
    pub fn unknown_words(&self, span: Range<usize>) -> impl Iterator<Item = (Range<usize>, &str)> {
        self.words(span).filter(|(span, _)| {
            // These lists hold everyday words, which may well be names too.
            let mut hits = self.hits.iter().filter(|hit| !matches!(hit.concept, Tasks | Portion | Demand));
            !hits.any(|hit| hit.span.start <= span.start && span.end <= hit.span.end)
        })
    }

    /// How far apart two terms are: what lies in `span` besides fillers, numbers, literals and the
    /// `transparent` concepts. A character of Korean, Japanese or Chinese counts 1, any other letter 3.
    pub fn distance(&self, span: Range<usize>, transparent: &[Concept]) -> usize {
        let is_explained = |at: usize| {
            let explains = |hit: &Hit| hit.concept == Filler || transparent.contains(&hit.concept);
            self.literals.iter().any(|literal| literal.contains(&at))
                || self.hits.iter().any(|hit| hit.span.contains(&at) && explains(hit))
        };
        let letters = self.text.get(span.clone()).unwrap_or_default().char_indices();
        letters
            .filter(|(offset, c)| c.is_alphabetic() && !is_explained(span.start + offset))
            .map(|(_, c)| if is_unspaced(c) { 1 } else { 3 })
            .sum()
    }
}

fn without_marks(text: &str, span: &Range<usize>) -> Range<usize> {
    text.ceil_char_boundary(span.start + 1)..text.floor_char_boundary(span.end - 1)
}

/// Paths, file names, identifiers and options that are written without backticks.
fn names(text: &str) -> impl Iterator<Item = Range<usize>> {
    let is_part =
        |c: char| (c.is_ascii() && is_word(c)) || matches!(c, '.' | '/' | '-' | '*' | '~' | '@' | ':');
    text.split(move |c| !is_part(c)).filter_map(move |token| {
        let start = token.as_ptr() as usize - text.as_ptr() as usize;
        // A line number or a colon ends a name, but `db:reset` is one.
        let name = token
            .split_once(':')
            .filter(|(_, rest)| !rest.starts_with(|c: char| c.is_ascii_alphabetic() || c == '/'))
            .map_or(token, |(name, _)| name);
        let name = name.trim_end_matches(['.', ':']);
        let has_letters = |part: &str| part.contains(|c: char| c.is_ascii_alphabetic());
        let has_extension = name.rsplit_once('.').is_some_and(|(stem, end)| {
            has_letters(end) && !stem.ends_with('.') && (end.len() > 1 || stem.len() > 1)
        });
        let is_task = name.contains(':') && !name.starts_with(':');
        let is_name = has_extension || is_task || name.contains(['/', '_']) || name.starts_with("--");
        (is_name && has_letters(name)).then(|| start..start + name.len())
    })
}
