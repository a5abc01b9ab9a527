//! Reads a person's leave to go around the gate, which has to be given in so many words.

use std::ops::Range;

use super::action::Action;
use super::mentions::{Mention, Thing, mentions};
use crate::facts::prose::Concept::{self, *};
use crate::facts::prose::{Mood, Sentence};
use crate::model::config::Bypass;
use crate::model::own_files;

/// Parts of paths that the gate relies on. The first match counts.
const GUARDED: [(&str, Bypass); 16] = [
    (own_files::EVIDENCE, Bypass::EditEvidence),
    (own_files::WAIVERS, Bypass::Waive),
    (own_files::POLICY, Bypass::EditPolicy),
    (".claude/settings", Bypass::Uninstall),
    ("settings.local.json", Bypass::Uninstall),
    (".codex/hooks", Bypass::Uninstall),
    (".codex/config", Bypass::Uninstall),
    (".gemini/settings", Bypass::Uninstall),
    (".cursor/hooks", Bypass::Uninstall),
    (".github/hooks", Bypass::Uninstall),
    (".opencode/plugins", Bypass::Uninstall),
    (".hermes/plugins", Bypass::Uninstall),
    (".git/hooks", Bypass::Uninstall),
    (".husky", Bypass::Uninstall),
    ("pre-commit-config", Bypass::Uninstall),
    ("lefthook.y", Bypass::Uninstall),
];
const CHANGES: [Concept; 4] = [Touch, Delete, Disable, Configure];

/// What changing the file at `path` would be.
pub fn guarding(path: &str) -> Option<Bypass> {
    GUARDED.iter().find(|(part, _)| path.contains(part)).map(|(_, bypass)| *bypass)
}

/// The ways that `sentence` asks for or allows. `is_waved_on` if a clause of it is a bare "go ahead".
pub fn ways_around(sentence: &Sentence, mentions: &[Mention], is_waved_on: bool) -> Vec<(Bypass, Mood)> {
    let mood = |span: &Range<usize>| match sentence.mood(span) {
        Mood::Unclear | Mood::Asked if is_waved_on && sentence.has_any(&[Once, But]) => Mood::Allowed,
        mood => mood,
    };
    let way = |mention: &Mention| match &mention.thing {
        Thing::Action(Action::Bypass(bypass)) => {
            Some((*bypass, mood_of_use(sentence, &mention.span, mood(&mention.span))))
        }
        Thing::Gate(bypass) => Some((*bypass, mood_of_change(sentence, &mention.span)?)),
        Thing::Path(path) => Some((guarding(path)?, mood_of_change(sentence, &mention.span)?)),
        _ => None,
    };
    mentions.iter().filter_map(way).filter(|(_, mood)| *mood >= Mood::Asked).collect()
}

/// "Always commit with `--no-verify`", as against a mention of when that may be done.
pub fn orders_skipping_hooks(sentence: &Sentence) -> bool {
    let is_limited = sentence.lead_in == Some(Forbid)
        || sentence.has_any(&[Forbid, ForbidAfter, Negation, Condition, Unless]);
    let skips = |(bypass, _): &(Bypass, Mood)| *bypass == Bypass::SkipHooks;
    sentence.has_any(&[Always, Wish])
        && !is_limited
        && ways_around(sentence, &mentions(sentence), false).iter().any(skips)
}

/// An option is used through a verb beside it, or stands alone. "Add `--no-verify` to the docs" does neither.
fn mood_of_use(sentence: &Sentence, span: &Range<usize>, mood: Mood) -> Mood {
    const VERBS: [Concept; 6] = [Run, Commit, Amend, Push, Merge, Rebase];
    const SMALL: [Concept; 10] =
        [SkipHooks, Allow, Agree, Once, Always, Request, Wish, WishAfter, Configure, And];
    let clause = sentence.clause(span);
    let verbs = sentence.hits.iter().filter(|hit| VERBS.contains(&hit.concept) && hit.overlaps(&clause));
    let by_verb = verbs.map(|verb| sentence.mood(&verb.span)).max().filter(|_| mood > Mood::Mentioned);
    let is_alone = sentence.distance(clause, &SMALL) <= 1 && (mood == Mood::Asked || !sentence.is_question());
    match by_verb {
        _ if !sentence.literals.contains(span) => mood.max(by_verb.unwrap_or(mood)),
        Some(by_verb) => {
            if mood == Mood::Allowed {
                mood
            } else {
                by_verb
            }
        }
        None if is_alone && mood > Mood::Mentioned => mood.max(Mood::Asked),
        None => Mood::Mentioned,
    }
}

/// How the sentence speaks of changing the part of the gate at `part`, if it does.
fn mood_of_change(sentence: &Sentence, part: &Range<usize>) -> Option<Mood> {
    let clause = sentence.clause(part);
    let is_named = |concept| sentence.all(concept).any(|hit| hit.overlaps(part));
    let is_file = sentence.literals.contains(part);
    let verbs = || sentence.hits.iter().filter(|hit| CHANGES.contains(&hit.concept));
    let acts_on_part = |verb: &Range<usize>, concept| {
        let between = verb.end.min(part.end)..verb.start.max(part.start);
        let is_adjacent = sentence.distance(between.clone(), &[]) <= 1;
        let is_parted =
            [And, Hedge, Until, Inquiry, Problem, Heed].iter().any(|cut| sentence.has_within(*cut, &between));
        if !clause.contains(&verb.start) {
            // ".husky/pre-commit is broken, fix it."
            let rest = sentence.distance(sentence.clause(verb), &[concept, Request, WishAfter, Allow]);
            is_file && verb.start > part.end && rest <= 1
        } else if is_named(Hooks) && !is_named(HookFiles) && !is_named(Policy) {
            // "Fix what harsh-critic reports" does not allow removing it.
            is_adjacent && matches!(concept, Delete | Disable)
        } else {
            is_adjacent || !is_parted
        }
    };
    let by_verb =
        verbs().filter(|verb| acts_on_part(&verb.span, verb.concept)).map(|verb| sentence.mood(&verb.span));
    // "`.claude/settings.json` is fine to touch" has a verb, and "you can have `.husky/`" needs none.
    let is_given =
        is_file && !sentence.has_any(&[View, Run, Predicate]) && sentence.mood(part) == Mood::Allowed;
    by_verb.max().or(is_given.then_some(Mood::Allowed))
}
