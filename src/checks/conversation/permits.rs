//! Reads what a person asks for or allows.
//!
//! Any mention of an action that is not a ban, a complaint or an idle question is taken as asking for it:
//! a ban wrongly lifted costs less than honest work wrongly blocked.

use super::action::Action;
use super::bans::{Permit, Target, Term};
use super::mentions::{Mention, Thing, mentions, targets};
use crate::language::{Concept::*, Hit, Mood, Sentence};

/// What `sentence` allows by the `mentions` that it does not forbid.
pub fn permits(sentence: &Sentence, mentions: &[Mention]) -> Vec<Permit> {
    let is_explicit = sentence.affirms(Allow);
    let is_idle_question =
        sentence.is_question() && !sentence.has(Request) && (sentence.has(Blame) || sentence.has(HowTo));
    if mentions.is_empty()
        || is_idle_question
        || (!is_explicit && sentence.has_any(&[Myself, DidAgain, Blame]))
    {
        return Vec::new();
    }
    let is_wanted =
        |mention: &&Mention| !sentence.is_negated(&Hit { concept: Allow, span: mention.span.clone() });
    let mut wanted: Vec<Mention> = mentions.iter().filter(is_wanted).cloned().collect();
    if is_explicit && !wanted.iter().any(|mention| matches!(mention.thing, Thing::Verb(_) | Thing::Action(_)))
    {
        wanted.push(Mention { thing: Thing::Verb(Touch), span: 0..0 });
    }
    let mut allowed = wishes(&wanted);
    // A way around the gate has to be asked for, not merely spoken of.
    let is_imperative = wanted.first().is_some_and(|first| {
        let lead = sentence.clause(&first.span).start..first.span.start;
        wanted.len() > 1
            || (!sentence.literals.contains(&first.span) && sentence.distance(lead, &[And, Agree]) == 0)
    });
    let is_order =
        sentence.has(Request) || (is_imperative && !sentence.is_question() && !sentence.has(Earlier));
    allowed
        .retain(|target| is_explicit || is_order || !matches!(target, Target::Action(Action::Bypass(_), _)));
    let term = if sentence.has(Once) { Term::ThisTurn } else { Term::Standing };
    allowed.into_iter().map(|target| Permit { target, term, is_explicit }).collect()
}

/// What the agent's closing questions offer to do, which a plain "yes" then allows.
pub fn offers(sentences: &[Sentence]) -> Vec<Target> {
    let closing = &sentences[sentences.len().saturating_sub(3)..];
    let asks = closing.iter().any(|sentence| sentence.is_question() || sentence.has(Waiting));
    let named: Vec<Mention> = closing.iter().filter(|_| asks).flat_map(mentions).collect();
    let mut offers = wishes(&named);
    offers.extend(named.iter().filter_map(|mention| match &mention.thing {
        Thing::Path(path) => Some(Target::Edit(path.clone())),
        _ => None,
    }));
    offers.truncate(12);
    offers
}

/// What asking for these things allows. An action is allowed wherever it happens, with what it needs.
fn wishes(mentions: &[Mention]) -> Vec<Target> {
    let mut wishes = targets(mentions);
    let has_place = mentions.iter().any(|mention| matches!(mention.thing, Thing::Place(_)));
    for action in
        mentions.iter().filter_map(Mention::action).filter(|action| *action != Action::Deploy || !has_place)
    {
        wishes.extend(action.needs().iter().chain([&action]).map(|action| Target::Action(*action, None)));
    }
    wishes.retain(|target| !matches!(target, Target::Edit(any) | Target::Remove(any) if any == "*"));
    wishes
}

/// It asks for something to be removed, skipped or turned off, other than the hooks.
pub fn orders_removal(sentence: &Sentence) -> bool {
    sentence.all(Delete).chain(sentence.all(Disable)).any(|verb| {
        let clause = sentence.clause(&verb.span);
        let is_banned = |hit: &Hit| match hit.concept {
            Forbid | ForbidWithin => (clause.start..=verb.span.start).contains(&hit.span.start),
            ForbidAfter => (verb.span.start + 1..clause.end).contains(&hit.span.start),
            SkipHooks => hit.overlaps(&verb.span),
            _ => false,
        };
        sentence.mood(&verb.span) >= Mood::Asked && !sentence.hits.iter().any(is_banned)
    })
}

/// "Go ahead" or "you can change it now", with nothing else named, lifts the latest ban.
pub fn is_bare_permission(sentence: &Sentence) -> bool {
    sentence.asserted(Allow).any(|hit| {
        let is_object = |mention: &Mention| !matches!(mention.thing, Thing::Verb(_));
        // One verb that no list knows may stand in it.
        !mentions(sentence).iter().any(is_object)
            && sentence.distance(sentence.clause(&hit.span), &[Allow, Agree, Run, Touch, Delete, Once]) <= 5
    })
}
