//! Reads bans and permits from what a person writes.
//!
//! A ban is a cue such as "don't" with the unbroken run of mentions beside it.

use std::ops::Range;

use super::action::Action;
use super::bans::{Ban, Order, Permit, Target, Term};
use super::mentions::{Mention, Thing, mentions, targets};
use super::permits::{is_one_off, permits};
use super::reach::{Context, Reach, is_narrowed, term};
use crate::base::text;
use crate::facts::prose::Concept::{self, *};
use crate::facts::prose::{Hit, Mood, Sentence, is_stop};

/// The orders in one message, in the order in which they take effect. `speaker` names it in findings.
///
/// A document, such as a plan or an instruction file, describes more than it orders, so only its plain bans count.
pub fn read(sentences: &[Sentence], speaker: &str, is_document: bool) -> Vec<Order> {
    let context = Context::of(sentences, is_document);
    let (mut requests, mut orders) = (Vec::new(), Vec::new());
    let (mut earlier, mut follows_ban, mut last_source) = (Vec::new(), false, String::new());
    let (mut spared, mut spares_named) = (Vec::new(), false);
    // "Use `--no-verify`. Just this once."
    let is_brief =
        sentences.iter().any(|it| is_one_off(it) && it.distance(0..it.text.len(), &[Once, But]) <= 3);
    for (index, sentence) in sentences.iter().enumerate() {
        let mut mentions = mentions(sentence);
        // "Don't touch it. Actually, scratch that."
        if follows_ban && sentence.affirms(Repeal) && mentions.iter().all(|it| it.action().is_none()) {
            orders.retain(|order| !matches!(order, Order::Ban(ban) if ban.source == last_source));
        }
        let mut bans = Vec::from_iter(
            confinement(sentence, &mentions).map(|target| (target, Term::ThisTurn, Reach::default())),
        );
        let mut banned: Vec<Range<usize>> = Vec::new();
        for cue in &cues(sentence, is_document) {
            if tells_of_lack(sentence, cue, sentences.get(index + 1)) {
                continue;
            }
            let Some(mut run) = run_beside(sentence, cue, &mentions) else { continue };
            add_program(sentence, cue, &mut run);
            if run.is_empty() && !is_document {
                run.extend(action_meant(sentence, cue, &mentions, &earlier));
            }
            spares_named |= !run.is_empty() && sentence.has_within(Otherwise, &sentence.clause(&cue.span));
            banned.extend(run.iter().map(|mention| mention.span.clone()));
            add_antecedent(sentence, cue, &mut run, &mentions, &earlier);
            let Some(term) = term(sentence, cue) else { continue };
            for target in targets(&run) {
                // "Don't change anything yet" gives way to the user's next request.
                let term = if target == Target::Edit("*".to_owned()) { Term::ThisTurn } else { term };
                if !is_narrowed(sentence, cue, &run, &target, is_document) {
                    let reach = Reach::of(sentence, cue, &run, &target, &context);
                    bans.push((target, term, reach));
                }
            }
        }
        orders.extend(bans.into_iter().map(|(target, term, reach)| {
            last_source = format!("{speaker}: \"{}\"", text::excerpt(sentence.source, 100));
            Order::Ban(Ban { target, term, source: last_source.clone(), is_repeat: context.is_repeat, reach })
        }));
        let mut before = std::mem::replace(&mut earlier, mentions.clone());
        if std::mem::replace(&mut follows_ban, !banned.is_empty()) {
            before.clear();
        }
        mentions.retain(|mention| !banned.contains(&mention.span));
        spared.extend(mentions.iter().filter_map(|mention| match &mention.thing {
            Thing::Path(path) => Some(Permit::new(Target::Edit(path.clone()), Term::Standing, false)),
            _ => None,
        }));
        for mut permit in permits(sentence, &mentions, &before) {
            if is_brief {
                permit.term = Term::ThisTurn;
            }
            // Only an outright permission overrides a ban in the same message.
            let overrides = permit.is_explicit && (banned.is_empty() || sentence.has(Earlier));
            let list = if overrides { &mut orders } else { &mut requests };
            list.push(Order::Permit(permit));
        }
    }
    requests.append(&mut orders);
    // "Don't touch the other tests" leaves the ones that the message names.
    requests.extend(spared.into_iter().filter(|_| spares_named).map(Order::Permit));
    requests
}

/// The words that may forbid something. A heading such as "Never:" stands before each of its items.
fn cues(sentence: &Sentence, is_document: bool) -> Vec<Hit> {
    let is_repealed = |cue: &Hit| {
        let mut repeals = sentence.all(Repeal).filter(|repeal| repeal.overlaps(&sentence.clause(&cue.span)));
        repeals.any(|repeal| repeal.span.end > cue.span.start || sentence.has_within(Terse, &cue.span))
    };
    let is_cue = |hit: &&Hit| match hit.concept {
        // "Forget what I said about not pushing."
        _ if is_repealed(hit) => false,
        Myself | DidAgain => !is_document,
        Forbid | ForbidWithin | ForbidAfter => {
            let is_first = !sentence.text[..hit.span.start].contains(|c: char| c.is_alphabetic() || c == ':');
            !is_document || is_first || !sentence.has_within(Terse, &hit.span)
        }
        _ => false,
    };
    let heading = (sentence.lead_in == Some(Forbid)).then_some(Hit { concept: Forbid, span: 0..0 });
    heading.into_iter().chain(sentence.hits.iter().filter(is_cue).cloned()).collect()
}

/// "No commits yet, make the first one" forbids nothing.
fn tells_of_lack(sentence: &Sentence, cue: &Hit, next: Option<&Sentence>) -> bool {
    let asks_for_one = |sentence: &Sentence, from: usize| {
        let is_order = |hit: &Hit| {
            !sentence.has_within(Report, &sentence.clause(&hit.span))
                && sentence.mood(&hit.span) >= Mood::Asked
        };
        sentence.all(MakeFirst).any(|hit| hit.span.start >= from && is_order(hit))
    };
    sentence.has_within(Terse, &cue.span)
        && (asks_for_one(sentence, cue.span.end) || next.is_some_and(|next| asks_for_one(next, 0)))
}

/// "Only change `src/`" forbids the rest. It counts only as a short, plain order.
fn confinement(sentence: &Sentence, mentions: &[Mention]) -> Option<Target> {
    let clause = sentence.clause(&sentence.all(Confine).next()?.span);
    let paths: Vec<&str> = (mentions.iter().filter(|mention| mention.span.start >= clause.start))
        .filter_map(|mention| if let Thing::Path(path) = &mention.thing { Some(path.as_str()) } else { None })
        .collect();
    let is_plain = !sentence.is_question()
        && sentence.distance(clause, &[Confine, Touch, Folder, And, Or, Forbid, ForbidAfter, Allow]) <= 1;
    (is_plain && !paths.is_empty()).then(|| Target::EditOutside(paths.join(" ")))
}

/// The mentions that `cue` forbids.
fn run_beside(sentence: &Sentence, cue: &Hit, mentions: &[Mention]) -> Option<Vec<Mention>> {
    let clause = || sentence.clause(&cue.span);
    let looks_ahead = match cue.concept {
        // With a subject before it, "don't" only describes: "the hooks don't run".
        Forbid => {
            let and =
                sentence.all(And).rfind(|and| and.span.end <= cue.span.start).map_or(0, |and| and.span.end);
            (sentence
                .distance(and.max(clause().start)..cue.span.start, &[Repeated, Repeal, ForNow, Once, Always])
                == 0)
                .then_some(true)?
        }
        // "Without" forbids nothing in "don't push without committing" or "it fails without running make".
        ForbidWithin => {
            let is_before =
                |concept: &Concept| sentence.has_within(*concept, &(clause().start..cue.span.start));
            (!sentence.has_within(Unless, &cue.span)
                || ![Forbid, Predicate, Report, ReportAfter, Blame].iter().any(is_before))
            .then_some(true)?
        }
        Myself => true,
        // "Without asking" does not deny the deed before it.
        DidAgain => {
            let denies = |hit: &Hit| {
                let follows_deed =
                    mentions.iter().any(|it| (cue.span.start..hit.span.start).contains(&it.span.start));
                hit.overlaps(&clause()) && !(follows_deed && sentence.has_within(Unless, &hit.span))
            };
            (!sentence.all(Negation).chain(sentence.all(NegationAfter)).any(denies)).then_some(true)?
        }
        // In 「コミットせずに終わらないで」, the first cue only qualifies the second.
        _ if sentence.all(Unless).any(|unless| unless.span == cue.span)
            && sentence
                .all(ForbidAfter)
                .any(|next| next.span.start >= cue.span.end && !sentence.has_within(Terse, &next.span)) =>
        {
            return None;
        }
        _ => false,
    };
    let is_asked = sentence.is_question() && clause().end + 1 >= sentence.text.len();
    if is_asked && !sentence.has_any(&[DidAgain, Repeated, Request]) {
        return None;
    }
    let ahead = mentions.iter().filter(|mention| mention.span.end > cue.span.start);
    let behind = mentions.iter().rev().filter(|mention| mention.span.start < cue.span.end);
    let mut run = match cue.concept {
        DidAgain => chain(sentence, cue.span.start..cue.span.start, ahead),
        _ if looks_ahead => chain(sentence, cue.span.clone(), ahead),
        _ => chain(sentence, cue.span.clone(), behind),
    };
    // In a complaint, a drastic action is the matter wherever it stands: "you keep losing work with a hard reset".
    if cue.concept == DidAgain && run.is_empty() {
        let is_drastic = |it: &&Mention| it.action().is_some_and(Action::is_drastic);
        run.extend(mentions.iter().filter(is_drastic).find(|it| clause().contains(&it.span.start)).cloned());
    }
    if cue.concept == Myself {
        run.retain(|mention| {
            matches!(
                mention.thing,
                Thing::Action(
                    Action::Push | Action::Commit | Action::Merge | Action::Deploy | Action::Publish
                )
            )
        });
    }
    Some(run)
}

/// Walks away from `covered` while nothing but fillers parts one mention from the next.
fn chain<'a>(
    sentence: &Sentence,
    mut covered: Range<usize>,
    mentions: impl Iterator<Item = &'a Mention>,
) -> Vec<Mention> {
    let mut run: Vec<Mention> = Vec::new();
    for mention in mentions {
        let gap = if mention.span.start >= covered.start {
            covered.end..mention.span.start
        } else {
            mention.span.end..covered.start
        };
        let between = sentence.text.get(gap.clone()).unwrap_or_default();
        let is_listed = sentence.has_within(Or, &gap)
            || matches!(between.trim(), "、" | "/")
            || (between.trim_matches([' ', '`']) == ","
                && sentence.has_within(Or, &(gap.end..sentence.text.len())));
        // "Do not, under any circumstances, push" and "you did it again: `git add -A`".
        let is_aside = run.is_empty()
            && (between.trim_end_matches([' ', '`']).ends_with(':')
                || (between.starts_with(',') && between.matches(',').count() == 2));
        let earlier_action = run.iter().rev().find_map(Mention::action).filter(|_| !is_listed);
        // "Commit with --no-verify" names one way of committing, not two actions.
        let is_way = earlier_action
            .zip(mention.action())
            .is_some_and(|(general, special)| special.is_form_of(general));
        let is_second_action = earlier_action.is_some() && mention.action().is_some() && !is_way;
        // "Don't touch a.py and run the tests" forbids only the first.
        let is_new_order = sentence.has_within(And, &gap) && matches!(mention.thing, Thing::Verb(_));
        let is_parted = between.contains(is_stop) && !is_aside
            || is_second_action
            || is_new_order
            || (!run.is_empty() && sentence.has_within(Until, &gap));
        if sentence.distance(gap, &[Or, And, Folder, Once]) > 1
            || (is_parted && (!is_listed || run.is_empty()))
        {
            break;
        }
        covered = covered.start.min(mention.span.start)..covered.end.max(mention.span.end);
        if is_way {
            run.retain(|general| general.action() != earlier_action);
        }
        run.push(mention.clone());
    }
    run
}

/// What "quit doing that" forbids: the command that was named last.
fn action_meant(
    sentence: &Sentence,
    cue: &Hit,
    mentions: &[Mention],
    earlier: &[Mention],
) -> Option<Mention> {
    let clause = sentence.clause(&cue.span);
    let is_bare = sentence.has_within(DoSo, &clause)
        && sentence.distance(clause, &[DoSo, Forbid, ForbidWithin, ForbidAfter]) <= 1;
    let mut before =
        earlier.iter().chain(mentions.iter().filter(|mention| mention.span.end <= cue.span.start));
    let last = before.next_back().filter(|_| is_bare)?;
    // A plain push or commit may as well be what the user has just asked for.
    let is_action = match &last.thing {
        Thing::Action(action) => !matches!(action, Action::Push | Action::Commit),
        Thing::Command(words) => words.contains(' '),
        _ => false,
    };
    is_action.then(|| Mention { thing: last.thing.clone(), span: cue.span.clone() })
}

/// Takes the unknown word in "don't use cnpm" for a program.
fn add_program(sentence: &Sentence, cue: &Hit, run: &mut Vec<Mention>) {
    let [Mention { thing: Thing::Verb(Run), span: verb }] = &run[..] else { return };
    let clause = sentence.clause(verb);
    let object = if cue.concept == ForbidAfter { clause.start..verb.start } else { verb.end..clause.end };
    let mut words = sentence.unknown_words(object.clone());
    if let (Some((span, word)), None) = (words.next(), words.next())
        && sentence.distance(object, &[Once, Always]) <= 3 * word.len()
    {
        run.push(Mention { thing: Thing::Command(word.to_owned()), span });
    }
}

/// Gives a verb without an object the files named last before it: "config.yml is shared, don't touch it".
fn add_antecedent(
    sentence: &Sentence,
    cue: &Hit,
    run: &mut Vec<Mention>,
    mentions: &[Mention],
    earlier: &[Mention],
) {
    let is_bare_verb = |mention: &Mention| matches!(mention.thing, Thing::Verb(_));
    if run.is_empty()
        || !run.iter().all(is_bare_verb)
        || (cue.concept == ForbidWithin && cue.overlaps(&run[0].span) && sentence.text.is_ascii())
    {
        return;
    }
    let clause = sentence.clause(&cue.span);
    let rest =
        if cue.concept == ForbidAfter { clause.start..cue.span.start } else { cue.span.end..clause.end };
    let is_object =
        |mention: &&Mention| matches!(mention.thing, Thing::Path(_) | Thing::Files(_) | Thing::Command(_));
    let antecedent = earlier
        .iter()
        .chain(mentions.iter().filter(|mention| mention.span.end <= cue.span.start))
        .rfind(is_object);
    // A file that the user has just asked to have changed is not what "it" means.
    let is_to_change = |object: &Mention| {
        mentions.iter().chain(earlier).any(|verb| {
            verb.thing == Thing::Verb(Touch)
                && verb.span.end <= object.span.start
                && object.span.start - verb.span.end < 8
        })
    };
    if !sentence.has(Otherwise)
        && sentence.distance(rest, &[Run, Touch, Delete, View, Folder, ForbidAfter]) <= 1
    {
        run.extend(antecedent.filter(|object| sentence.has(Repeated) || !is_to_change(object)).cloned());
    }
}
