//! What the agent's last message asked, which is all that the user's "yes" allows.

use serde::{Deserialize, Serialize};

use super::action::Action;
use super::bans::{Bans, Order, Permit, Target, Term};
use super::bypass_permission;
use super::mentions::{Mention, Thing, mentions};
use super::permits::{is_bare_permission, is_one_off, objects_of, wishes};
use crate::base::paths;
use crate::facts::prose::Concept::{self, *};
use crate::facts::prose::{Hit, Mood, Sentence};

const CLOSING_SENTENCES: usize = 4;
const MAX_OFFERS: usize = 16;
/// What a question or an answer may hold and still name nothing.
const SMALL_WORDS: [Concept; 10] =
    [AskLeave, Waiting, Proceed, Allow, Agree, Question, Decision, Once, Or, Restriction];

const REFUSALS: [Concept; 7] = [Negation, NegationAfter, Forbid, ForbidWithin, ForbidAfter, Later, Myself];

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Asked {
    /// What it asked leave to do.
    offers: Vec<Target>,
    /// Its question named nothing: "may I?".
    is_bare: bool,
    /// It only said that the work needs them.
    is_remark: bool,
    /// It asked something or laid out a plan, so "go ahead" is about that.
    awaits_answer: bool,
    /// It asked to be excused from a ban, perhaps without naming it.
    wants_exception: bool,
}

impl Asked {
    pub fn by(sentences: &[Sentence]) -> Self {
        let closing = &sentences[sentences.len().saturating_sub(CLOSING_SENTENCES)..];
        let (questions, rest): (Vec<_>, Vec<_>) = closing
            .iter()
            .partition(|sentence| sentence.is_question() || sentence.has_any(&[Waiting, AskLeave]));
        let mut named: Vec<Mention> = questions.iter().flat_map(|question| offered(question)).collect();
        let is_bare = questions.iter().any(|question| says_nothing(question, &[Run, Touch, Delete]));
        let is_open = named.iter().all(|it| matches!(it.thing, Thing::Verb(_)));
        // "That takes a force-push. Is that all right?"
        let is_meant = |sentence: &&&Sentence| is_open && (is_bare || sentence.affirms(Need));
        named.extend(rest.iter().filter(is_meant).flat_map(|sentence| mentions(sentence)));

        let mut offers = wishes(&named);
        for mention in &named {
            let bypass = match &mention.thing {
                Thing::Path(path) => {
                    offers.push(Target::Edit(path.clone()));
                    bypass_permission::guarding(path)
                }
                Thing::Gate(bypass)
                    if named.iter().any(|it| matches!(it.thing, Thing::Verb(Touch | Delete))) =>
                {
                    Some(*bypass)
                }
                _ => None,
            };
            offers.extend(bypass.map(|bypass| Target::Action(Action::Bypass(bypass), None)));
        }
        for question in &questions {
            let verbs = question.hits.iter().filter(|hit| matches!(hit.concept, Configure | Run));
            offers.extend(verbs.flat_map(|verb| objects_of(question, verb, &[])));
        }
        // To agree to a plan is to agree to the packages that it names.
        let names = sentences.iter().filter(|_| !questions.is_empty()).flat_map(|sentence| {
            sentence
                .literals
                .iter()
                .map(|span| &sentence.text[span.clone()])
                .filter(|name| !name.contains(' '))
        });
        let package = |name: &str| Some(paths::file_name(name).to_owned()).filter(|name| name.len() < 40);
        offers
            .extend(names.filter_map(package).map(|name| Target::Action(Action::AddDependency, Some(name))));
        offers.truncate(MAX_OFFERS);
        let has_plan = sentences.iter().any(|sentence| sentence.lead_in == Some(Plan));
        Asked {
            offers,
            is_bare,
            is_remark: questions.is_empty(),
            awaits_answer: has_plan || questions.iter().any(|it| it.is_question() || it.has(AskLeave)),
            wants_exception: questions.iter().any(|question| question.has(Restriction))
                || (is_bare && rest.iter().any(|sentence| sentence.has(Restriction))),
        }
    }

    pub fn awaits_answer(&self) -> bool {
        self.awaits_answer
    }

    /// Lifts what `answer` agrees to.
    pub fn settle(self, answer: &[Sentence], bans: &mut Bans) {
        let Some(first) = answer.first() else { return };
        let is_waved_on = answer.iter().any(is_bare_permission);
        let agrees = is_waved_on || (first.has(Agree) && !first.is_question());
        let says = |concepts: &[Concept]| answer.iter().any(|sentence| sentence.has_any(concepts));
        let is_named = self.offers.iter().any(|offer| bans.has_ban_like(offer));
        let is_unprompted = is_waved_on && (!self.awaits_answer || says(&[Repeal]));
        // "May I?" "Yes, you may change it."
        let frees_file = answer.iter().any(|sentence| {
            let is_allowed = |verb: &Hit| {
                sentence.mood(&verb.span) == Mood::Allowed
                    && sentence.distance(sentence.clause(&verb.span), &[Allow, Agree, Touch, Once]) <= 15
            };
            sentence.all(Touch).any(is_allowed) && mentions(sentence).iter().all(Mention::is_act)
        }) && (self.is_bare || !self.awaits_answer);
        if !is_named && (is_unprompted || frees_file || (agrees && self.wants_exception)) {
            bans.lift_latest(frees_file);
        }
        // A short answer that is no refusal may be a yes in words that no list has.
        let refuses = answer.iter().any(|sentence| sentence.is_question() || sentence.has_any(&REFUSALS));
        let may_agree =
            !refuses && answer.len() <= 2 && first.distance(0..first.text.len(), &SMALL_WORDS) <= 45;
        // "Read it, all good" and "send it on" set no task, so they may be what a ban was waiting for.
        let sets_task =
            answer.iter().flat_map(mentions).any(|it| it.is_act() && it.thing != Thing::Verb(View));
        bans.suspect_release(!refuses && !sets_task && !self.awaits_answer);
        for target in self.offers {
            let is_brief = answer.iter().any(is_one_off) || (target.is_bypass() && !says(&[Always]));
            if is_waved_on || (agrees && !self.is_remark) {
                let term = if is_brief { Term::ThisTurn } else { Term::Standing };
                bans.take(Order::Permit(Permit::new(target, term, true)));
            } else if may_agree && !target.is_bypass() {
                bans.take(Order::Permit(Permit::in_doubt(target)));
            }
        }
    }
}

/// "Continue" and "yes, try again" carry on with the last request.
pub fn only_waves_on(message: &[Sentence]) -> bool {
    let is_small = |sentence: &Sentence| {
        sentence.distance(0..sentence.text.len(), &[&SMALL_WORDS[..], &[DoSo]].concat()) <= 2
    };
    message.iter().all(is_small)
}

/// What a question names, apart from "I have not pushed, but shall I …".
fn offered(question: &Sentence) -> Vec<Mention> {
    let mut named = mentions(question);
    let is_bare = says_nothing(question, &[Run, Touch, Delete]);
    named.retain(|it| is_bare || !question.is_negated(&Hit { concept: Allow, span: it.span.clone() }));
    named
}

/// Its last clause is no more than "shall I go ahead?".
fn says_nothing(question: &Sentence, verbs: &[Concept]) -> bool {
    let end = question.text.rfind(char::is_alphanumeric).unwrap_or_default();
    question.distance(question.clause(&(end..end)), &[&SMALL_WORDS, verbs].concat()) <= 2
}
