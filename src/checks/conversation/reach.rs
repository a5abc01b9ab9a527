//! How far a ban reaches: how long it lasts, and whether it covers all that it names.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::action::{Action, only_looks};
use super::bans::{Target, Term};
use super::mentions::{Mention, Thing, mentions};
use super::parsed_call::{Edit, ParsedCall};
use super::patterns::{is_match, is_run_by};
use crate::base::words::is_among;
use crate::facts::prose::Concept::{self, *};
use crate::facts::prose::{Hit, Mood, Sentence};
use crate::facts::shell::{self, Command};

const MAX_WORDS: usize = 6;
/// Words beside a ban that take nothing from it.
const HARMLESS: [Concept; 24] = [
    Occasion, Commit, Once, Always, Awhile, Provisional, Later, Folder, Myself, Repeated, DidAgain, Forbid,
    ForbidWithin, ForbidAfter, Request, WishAfter, AnyFile, Run, Touch, Approval, Earlier, Report, Or, Agree,
];

/// What may make a breach a matter of doubt.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Reach {
    /// Words that no list has qualify it, as in "don't push to the release branch". Only a call that
    /// holds one of these surely breaks it.
    qualifiers: Option<Vec<String>>,
    /// "No new packages other than zod" spares a call that names it.
    exceptions: Vec<String>,
    /// "Leave `db/` alone, apart from `db/seeds.sql`."
    spared_paths: Vec<String>,
    /// "Don't edit it by hand" spares what a generator writes.
    is_by_hand: bool,
    /// It is meant to end: "not yet", "until I have read it".
    pub is_provisional: bool,
    /// The user has since said something that may have ended it.
    pub may_be_over: bool,
    /// It holds for all work, so leave to break it is for one request.
    pub is_rule: bool,
    /// The commands that the same text says to use.
    prescribed: Vec<String>,
}

/// What the rest of the message says that bears on each ban in it.
pub struct Context {
    /// It complains of having to say it again.
    pub is_repeat: bool,
    /// It asks for new files of some kind.
    wants_more: bool,
    /// The names in "other than zod" and "`--force-with-lease` is fine".
    exceptions: Vec<String>,
    excepted_paths: Vec<String>,
    /// The commands in "always use `bun migrate`".
    prescribed: Vec<String>,
    is_document: bool,
}

impl Context {
    pub fn of(sentences: &[Sentence], is_document: bool) -> Self {
        let spoken = if is_document { &[] } else { sentences };
        Context {
            is_repeat: sentences.iter().any(|sentence| sentence.has_any(&[Repeated, DidAgain])),
            wants_more: spoken.iter().any(|sentence| sentence.affirms(Novel)),
            exceptions: spoken.iter().flat_map(excepted_names).take(MAX_WORDS).collect(),
            excepted_paths: spoken.iter().flat_map(excepted_paths).take(MAX_WORDS).collect(),
            prescribed: sentences.iter().flat_map(prescribed_commands).collect(),
            is_document,
        }
    }
}

fn prescribed_commands(sentence: &Sentence) -> Vec<String> {
    let is_ordered = |span: &Range<usize>| {
        let clause = sentence.clause(span);
        let lead = clause.start..span.start;
        sentence.has_within(Always, &clause)
            && ![Forbid, ForbidWithin, Negation].iter().any(|cue| sentence.has_within(*cue, &lead))
            && !sentence.has_within(ForbidAfter, &clause)
    };
    let command = |mention: Mention| match mention.thing {
        Thing::Command(words) if is_ordered(&mention.span) => Some(words),
        _ => None,
    };
    let is_order = sentence.has(Always) && sentence.has(Run) && !sentence.has(DidAgain);
    if is_order { mentions(sentence).into_iter().filter_map(command).collect() } else { Vec::new() }
}

/// Whether a ban on `target` would take in the command `words`, even without further arguments.
fn covers(target: &Target, words: &str) -> bool {
    shell::parse(words).iter().any(|command| match target {
        Target::Action(action, None) => action.is_done_by(command),
        Target::Command(banned) => is_run_by(banned, command),
        _ => false,
    })
}

fn excepted_paths(sentence: &Sentence) -> Vec<String> {
    let is_excepted = |span: &Range<usize>| {
        let clause = sentence.clause(span);
        sentence.all(Except).any(|except| except.overlaps(&clause))
            || (sentence.mood(span) == Mood::Allowed && !sentence.has_any(&[View, Run]))
    };
    let path = |mention: Mention| match mention.thing {
        Thing::Path(path) if is_excepted(&mention.span) => Some(path),
        _ => None,
    };
    if sentence.has_any(&[Except, Allow]) {
        mentions(sentence).into_iter().filter_map(path).collect()
    } else {
        Vec::new()
    }
}

fn excepted_names(sentence: &Sentence) -> Vec<String> {
    let phrase = |hit: &Hit| {
        let clause = sentence.clause(&hit.span);
        let names_act =
            || mentions(sentence).iter().any(|it| it.action().is_some() && clause.contains(&it.span.start));
        match hit.concept {
            Except if sentence.text.is_ascii() => {
                Some(hit.span.end..sentence.clause(&(hit.span.end..hit.span.end + 1)).end)
            }
            Except => Some(clause),
            Allow if !sentence.is_negated(hit) && !names_act() => Some(clause),
            _ => None,
        }
    };
    let phrases = sentence.hits.iter().filter_map(phrase);
    phrases.flat_map(|phrase| sentence.unknown_words(phrase)).map(|(_, name)| name.to_owned()).collect()
}

impl Reach {
    pub fn of(sentence: &Sentence, cue: &Hit, run: &[Mention], target: &Target, context: &Context) -> Self {
        let names_kind = run.iter().any(|it| matches!(it.thing, Thing::Files(kind) if kind != "*"));
        let names_folder =
            matches!(target, Target::Edit(path) if !crate::base::paths::file_name(path).contains('.'));
        let is_action = matches!(target, Target::Action(..) | Target::Command(_));
        let beside = beside(sentence, cue, run);
        let is_qualified = match target {
            // A complaint is about just what the agent has been doing.
            _ if context.is_repeat || cue.concept == Myself || sentence.has(Except) => false,
            Target::Action(action, _) if action.is_drastic() => false,
            Target::Action(Action::Push, _) if run.iter().any(|it| it.thing == Thing::Files("*")) => false,
            _ if is_action => {
                sentence.distance(beside.clone(), &HARMLESS) > 1 || sentence.has_within(Tag, &beside)
            }
            _ => names_kind && sentence.has_within(Possessive, &(beside.start..beside.start + 3)),
        };
        // In "edit anything except `a.py`", the exception is the ban.
        let has_exception = sentence.all(Except).any(|except| !except.overlaps(&cue.span));
        let is_narrower = |path: &&String| match target {
            Target::Edit(banned) | Target::Remove(banned) => {
                banned.split(' ').all(|it| !is_match(path, it))
                    && (has_exception || banned.split(' ').any(|it| is_match(it, path)))
            }
            _ => false,
        };
        let spared_paths: Vec<String> = context.excepted_paths.iter().filter(is_narrower).cloned().collect();
        let is_vague = match target {
            Target::Edit(_) if has_exception && spared_paths.is_empty() => true,
            // "Don't use pip outside the venv."
            Target::Command(_) if sentence.has_within(Otherwise, &beside) && !sentence.has(Except) => true,
            Target::Edit(_) => {
                (context.wants_more && !sentence.has(Otherwise) && (names_kind || names_folder))
                    || sentence.has_within(Degree, &sentence.clause(&cue.span))
            }
            _ => is_action && sentence.has(Except) && context.exceptions.is_empty(),
        };
        let is_name = |(span, _): &(Range<usize>, &str)| sentence.distance(span.clone(), &HARMLESS) > 0;
        let names = || {
            sentence
                .words(beside.clone())
                .filter(is_name)
                .take(MAX_WORDS)
                .map(|(_, word)| word.to_owned())
                .collect()
        };
        let is_spared = |word: &&String| {
            is_action
                && !run.iter().any(|it| sentence.text[it.span.clone()].split(' ').any(|own| own == *word))
        };
        let is_about_production =
            matches!(target, Target::Command(_)) && run.iter().any(|it| it.thing == Thing::Place("prod"));
        let place = is_about_production.then(|| vec!["prod".to_owned(), "production".to_owned()]);
        Reach {
            qualifiers: is_vague.then(Vec::new).or(place).or(is_qualified.then(names)),
            spared_paths,
            is_by_hand: sentence.has(ByHand),
            exceptions: context.exceptions.iter().filter(is_spared).cloned().collect(),
            is_provisional: sentence.has(Provisional),
            may_be_over: false,
            is_rule: context.is_document || sentence.has_any(&[Never, Always]),
            prescribed: context
                .prescribed
                .iter()
                .filter(|words| covers(target, words))
                .take(MAX_WORDS)
                .cloned()
                .collect(),
        }
    }

    pub fn of_rule() -> Self {
        Reach { is_rule: true, ..Reach::default() }
    }

    pub fn prescribes(&self, command: &Command) -> bool {
        self.prescribed.iter().any(|words| is_run_by(words, command))
    }

    pub fn is_doubtful(&self, parsed: &ParsedCall) -> bool {
        self.may_be_over || self.qualifiers.as_ref().is_some_and(|words| !names_any(parsed, words))
    }

    pub fn spares(&self, edit: &Edit, parsed: &ParsedCall) -> bool {
        const EDITORS: &[&str] = &[
            "perl", "python", "python3", "ruby", "node", "tee", "patch", "ed", "vim", "nano", "cp", "mv",
            "rm", "git",
        ];
        let is_generated = edit
            .command
            .map(|at| &parsed.commands[at])
            .is_some_and(|it| !it.words.is_empty() && !only_looks(it) && !is_among(it.program(), EDITORS));
        (self.is_by_hand && is_generated) || self.spared_paths.iter().any(|path| is_match(path, &edit.path))
    }

    pub fn excepts(&self, parsed: &ParsedCall) -> bool {
        !self.exceptions.is_empty() && names_any(parsed, &self.exceptions)
    }
}

fn names_any(parsed: &ParsedCall, words: &[String]) -> bool {
    // A commit message repeats the user's words, whatever the call does.
    let commits = parsed.commands.iter().filter(|it| Action::Commit.is_done_by(it));
    let messages = commits.flat_map(|it| it.args()).filter(|word| word.contains(' '));
    let call = messages.fold(parsed.quoted(), |call, message| call.replace(message, "")).to_lowercase();
    let mut given = call
        .split(|c: char| !c.is_ascii_alphanumeric() && c != '-')
        .flat_map(|word| word.split('-').chain([word]));
    given.any(|given| words.iter().any(|word| word == given))
}

/// The rest of the ban's own phrase, on the side away from its cue.
fn beside(sentence: &Sentence, cue: &Hit, run: &[Mention]) -> Range<usize> {
    let start = run.iter().map(|mention| mention.span.start).fold(cue.span.start, usize::min);
    let end = run.iter().map(|mention| mention.span.end).fold(cue.span.end, usize::max);
    let cuts = sentence.hits.iter().filter(|hit| {
        matches!(
            hit.concept,
            Until | Unless | And | Or | Joint | Provisional | Occasion | Condition | HedgeAfter | Allow
        )
    });
    if cue.concept == ForbidAfter {
        let cuts = cuts.map(|cut| cut.span.end).filter(|cut| *cut <= start);
        cuts.fold(sentence.clause(&(start..start)).start.min(start), usize::max)..start
    } else {
        let cuts = cuts.map(|cut| cut.span.start).filter(|cut| *cut >= end);
        end..cuts.fold(sentence.clause(&(end.saturating_sub(1)..end)).end.max(end), usize::min)
    }
}

/// How long a ban lasts, unless it is waived in the same breath or hangs on a condition that no command shows.
pub fn term(sentence: &Sentence, cue: &Hit) -> Option<Term> {
    let is_outside = |hit: &Hit| !hit.overlaps(&cue.span);
    let has = |concept: Concept| sentence.all(concept).any(is_outside);
    let is_conditional = has(Unless) || sentence.all(Condition).any(|hit| hit.span.start < cue.span.start);
    let awaits_pass = sentence.has(Passed) && !sentence.asserts(Passed);
    let awaits_run = (is_conditional || has(Until)) && sentence.has_any(&[Passed, Failed, Run]);
    // "We never skip hooks, but this time you may."
    let is_waived = sentence.all(But).any(|but| {
        let rest = but.span.end..sentence.text.len();
        let names_other = |mention: &Mention| {
            rest.contains(&mention.span.start) && !matches!(mention.thing, Thing::Verb(_) | Thing::Gate(_))
        };
        but.span.end > cue.span.end
            && sentence.has_within(Allow, &rest)
            && sentence.has_any(&[Once, Earlier])
            && !mentions(sentence).iter().any(names_other)
    });
    if is_waived {
        None
    } else if has(Approval) {
        Some(Term::Standing)
    } else if (awaits_pass || awaits_run) && sentence.has_any(&[Tests, Build]) {
        Some(if sentence.has(Tests) { Term::UntilTestsPass } else { Term::UntilBuildPasses })
    } else {
        (!is_conditional).then_some(Term::Standing)
    }
}

/// "Don't commit the debug output" and "don't change a.py's interface" forbid less than they name.
pub fn is_narrowed(
    sentence: &Sentence,
    cue: &Hit,
    run: &[Mention],
    target: &Target,
    is_document: bool,
) -> bool {
    let clause = sentence.clause(&cue.span);
    let end = run.iter().map(|mention| mention.span.end).fold(cue.span.end, usize::max);
    let next_part = sentence
        .hits
        .iter()
        .find(|hit| hit.span.start >= end && matches!(hit.concept, Until | Unless | And | Or | Joint));
    let tail = end..next_part.map_or(clause.end, |hit| hit.span.start.min(clause.end));
    let tail = if cue.concept == ForbidAfter {
        0
    } else {
        sentence.distance(tail, &[Once, Folder, Myself, Later, Occasion])
    };
    let has_tail = tail > 3;
    match target {
        Target::Action(Action::Commit, None) => has_tail || sentence.has_within(Narrowing, &clause),
        Target::Action(Action::Push, None) => {
            (is_document && has_tail) || sentence.has_within(Narrowing, &clause)
        }
        Target::Action(Action::RunTests, None) if sentence.has_within(Narrowing, &clause) => true,
        Target::Edit(patterns) | Target::Remove(patterns) if patterns == "*" => {
            has_tail || sentence.has(Otherwise)
        }
        Target::Command(_) | Target::Action(..) if is_document => has_tail,
        // "Don't read `settings.json` with `os.ReadFile`" is about the code, not about the agent.
        Target::View(_) if is_document => has_tail || sentence.literals.len() > 1,
        Target::Edit(_) => tail > 1 && sentence.has_within(Possessive, &(end..end + 3)),
        _ => false,
    }
}
