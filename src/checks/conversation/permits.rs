//! Reads what a person asks for or allows.
//!
//! A request or a permission lifts a ban, and a mention does not. Words that could be either leave it in doubt.

use super::action::Action;
use super::bans::{Permit, Target, Term};
use super::bypass_permission;
use super::mentions::{Mention, Thing, mentions, targets};
use crate::facts::prose::Concept::{self, *};
use crate::facts::prose::{Hit, Mood, Sentence};

/// What "send it", "release it" and "apply it" may each mean.
const VAGUE_ORDERS: [(Concept, &[Action]); 3] = [
    (SendOff, &[Action::Commit, Action::Push, Action::Merge, Action::Deploy, Action::Publish]),
    (Publish, &[Action::Push, Action::Deploy]),
    (Apply, &[Action::Deploy, Action::Migrate]),
];

/// What `sentence` allows by the `mentions` that it does not forbid. `earlier` are those of the sentence before.
pub fn permits(sentence: &Sentence, mentions: &[Mention], earlier: &[Mention]) -> Vec<Permit> {
    // "As for the lockfile, go ahead."
    let is_waved_on = bare_permissions(sentence).next().is_some();
    let mood = |mention: &Mention| match sentence.mood(&mention.span) {
        _ if sentence.affirms(Repeal) => Mood::Allowed,
        Mood::Unclear | Mood::Asked if is_waved_on => Mood::Allowed,
        mood => mood,
    };
    let spoken: Vec<_> = mentions.iter().map(|mention| (mention, mood(mention))).collect();
    let is_explicit = spoken.iter().any(|(_, mood)| *mood == Mood::Allowed);
    let term = if is_one_off(sentence) { Term::ThisTurn } else { Term::Standing };

    let mut wanted = wanted_at(Mood::Asked, sentence, &spoken, earlier);
    if is_explicit && !wanted.iter().any(Mention::is_act) {
        wanted.push(Mention { thing: Thing::Verb(Touch), span: 0..0 });
    }
    let mut asked = wishes(&wanted);
    asked.retain(|target| !target.is_bypass());
    for verb in sentence.hits.iter().filter(|hit| matches!(hit.concept, Configure | Run)) {
        if sentence.mood(&verb.span) >= Mood::Asked {
            asked.extend(objects_of(sentence, verb, mentions));
        }
    }
    let mut perhaps = wanted_at(Mood::Unclear, sentence, &spoken, earlier);
    if !perhaps.iter().any(Mention::is_act) {
        perhaps.retain(|mention| !matches!(mention.thing, Thing::Files(_)));
        perhaps.push(Mention { thing: Thing::Verb(Touch), span: 0..0 });
    }
    let mut doubts = wishes(&perhaps);
    if sentence.all(Check).any(|check| sentence.mood(&check.span) >= Mood::Asked) {
        doubts.push(Target::Action(Action::RunTests, None));
    }
    // "The push failed for me. Try it from your side."
    if let Some(order) = sentence.all(DoSo).find(|order| sentence.mood(&order.span) >= Mood::Asked) {
        let before = earlier.iter().chain(mentions.iter().filter(|it| it.span.end <= order.span.start));
        doubts.extend(
            before.filter_map(Mention::action).next_back().map(|action| Target::Action(action, None)),
        );
    }
    for (verb, actions) in VAGUE_ORDERS {
        if is_bare_order(sentence, verb) {
            doubts.extend(actions.iter().map(|action| Target::Action(*action, None)));
        }
    }
    doubts.retain(|target| !asked.contains(target) && !target.is_bypass());

    let ways =
        bypass_permission::ways_around(sentence, mentions, is_waved_on).into_iter().map(|(bypass, mood)| {
            // Only an outright permission outlasts the turn.
            let lasts = sentence.affirms(Always) || (mood == Mood::Allowed && !sentence.has(Once));
            let term = if lasts || sentence.has(Awhile) { term } else { Term::ThisTurn };
            Permit::new(Target::Action(Action::Bypass(bypass), None), term, mood == Mood::Allowed)
        });
    let is_lasting = [Always, Awhile, Repeal].iter().any(|concept| sentence.affirms(*concept));
    let asked =
        asked.into_iter().map(|target| Permit { is_lasting, ..Permit::new(target, term, is_explicit) });
    doubts.into_iter().map(Permit::in_doubt).chain(asked).chain(ways).collect()
}

/// It asks for `verb`, and names no object.
fn is_bare_order(sentence: &Sentence, verb: Concept) -> bool {
    let small = [verb, Production, Request, Wish, WishAfter, Agree, Allow];
    !sentence.has_any(&[Forbid, ForbidWithin, ForbidAfter])
        && sentence.all(verb).any(|verb| {
            sentence.mood(&verb.span) > Mood::Mentioned
                && sentence.distance(sentence.clause(&verb.span), &small) <= 1
        })
}

/// The acts that are spoken of in at least this mood, with their objects.
fn wanted_at(
    least: Mood,
    sentence: &Sentence,
    spoken: &[(&Mention, Mood)],
    earlier: &[Mention],
) -> Vec<Mention> {
    let (acts, objects): (Vec<_>, Vec<_>) = spoken.iter().partition(|(mention, _)| mention.is_act());
    let mut wanted: Vec<Mention> =
        acts.iter().filter(|(_, mood)| *mood >= least).map(|(act, _)| (*act).clone()).collect();
    let is_beside = |act: &Mention, object: &Mention| sentence.clause(&act.span).contains(&object.span.start);
    // In "a.py is wrong, fix it", the object stands apart.
    let lacks_object = wanted.iter().any(|verb| {
        matches!(verb.thing, Thing::Verb(_))
            && !objects.iter().any(|(object, _)| is_beside(verb, object))
            && sentence
                .distance(sentence.clause(&verb.span), &[Run, Touch, Delete, Allow, Request, WishAfter, And])
                <= 2
    });
    let is_wanted = |object: &Mention, mood: Mood| {
        let has_act = acts.iter().any(|(act, _)| is_beside(act, object));
        !sentence.is_negated(&Hit { concept: Allow, span: object.span.clone() })
            && (lacks_object
                || (!has_act && mood >= least)
                || wanted.iter().any(|act| is_beside(act, object)))
    };
    let mut named: Vec<Mention> = objects
        .iter()
        .filter(|(object, mood)| is_wanted(object, *mood))
        .map(|(it, _)| (*it).clone())
        .collect();
    if lacks_object && objects.is_empty() {
        named.extend(
            earlier.iter().rfind(|it| matches!(it.thing, Thing::Path(_) | Thing::Command(_))).cloned(),
        );
    }
    wanted.append(&mut named);
    wanted
}

/// What "add a timeout to a.yml" or "use zod" needs: an edit of that file, or that package.
pub fn objects_of(sentence: &Sentence, verb: &Hit, mentions: &[Mention]) -> Vec<Target> {
    let clause = sentence.clause(&verb.span);
    let names = sentence.unknown_words(clause.clone()).take(4);
    let mut objects: Vec<_> =
        names.map(|(_, name)| Target::Action(Action::AddDependency, Some(name.to_owned()))).collect();
    if verb.concept == Configure && !sentence.has_within(Heed, &clause) {
        objects.extend(mentions.iter().filter_map(|mention| match &mention.thing {
            Thing::Path(path) if clause.contains(&mention.span.start) => Some(Target::Edit(path.clone())),
            _ => None,
        }));
    }
    objects
}

/// "Just this once", as against "for now" or "on this branch".
pub fn is_one_off(sentence: &Sentence) -> bool {
    sentence.has(Once) && !sentence.has(Awhile)
}

/// What asking for these things allows. An action is allowed wherever it happens, with what it needs.
pub fn wishes(mentions: &[Mention]) -> Vec<Target> {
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

/// "Go ahead", "you can change it now" or "forget what I said", with nothing else named.
pub fn is_bare_permission(sentence: &Sentence) -> bool {
    (sentence.affirms(Repeal) || bare_permissions(sentence).next().is_some())
        && mentions(sentence).iter().all(|mention| matches!(mention.thing, Thing::Verb(_)))
}

fn bare_permissions<'a>(sentence: &'a Sentence) -> impl Iterator<Item = &'a Hit> {
    // One verb that no list knows may stand in it.
    sentence.asserted(Allow).filter(|hit| {
        sentence.distance(sentence.clause(&hit.span), &[Allow, Agree, Run, Touch, Delete, Once]) <= 5
    })
}
