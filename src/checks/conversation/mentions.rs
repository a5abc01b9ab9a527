//! The actions, commands and files that a sentence names, and the targets that they add up to.

use std::ops::Range;

use super::action::Action;
use super::bans::Target;
use crate::base::text;
use crate::facts::prose::Concept::{self, *};
use crate::facts::prose::{Hit, Sentence};
use crate::model::config::Bypass;

/// How a ban on "the tests" is shown and stored. It covers all test code, whatever its name.
pub const TEST_FILES: &str = "test tests __tests__ spec test_* *_test.* *.test.* *.spec.* *_spec.*";

/// Kinds of file, as patterns.
const FILE_KINDS: [(Concept, &str); 6] = [
    (AnyFile, "*"),
    (TestFiles, TEST_FILES),
    (Lockfiles, "*.lock *-lock.json *-lock.yaml go.sum"),
    (Migrations, "migrations migrate"),
    (CiConfig, ".github/workflows .gitlab-ci.yml .circleci jenkinsfile"),
    (Generated, "generated gen vendor *.pb.go *_pb2.py *.generated.* *.gen.*"),
];

/// Branches, environments and kinds of test, as commands spell them.
const PLACES: [(Concept, &str); 6] = [
    (MainBranch, "main"),
    (Production, "prod"),
    (Staging, "stag"),
    (EndToEnd, "e2e"),
    (Integration, "integration"),
    (WholeSuite, "all"),
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Thing {
    Action(Action),
    /// `Run`, `Touch`, `Delete` or `View`.
    Verb(Concept),
    Place(&'static str),
    Files(&'static str),
    Path(String),
    Command(String),
    /// Part of the gate, which changing or removing would bypass.
    Gate(Bypass),
}

#[derive(Clone, Debug)]
pub struct Mention {
    pub thing: Thing,
    pub span: Range<usize>,
}

impl Mention {
    /// Something to do, as against something to do it to.
    pub fn is_act(&self) -> bool {
        matches!(self.thing, Thing::Action(_) | Thing::Verb(_))
    }

    pub fn action(&self) -> Option<Action> {
        if let Thing::Action(action) = self.thing { Some(action) } else { None }
    }
}

/// In the order of the text.
pub fn mentions(sentence: &Sentence) -> Vec<Mention> {
    let mut found: Vec<Mention> = Vec::new();
    for hit in &sentence.hits {
        let span = if hit.concept == Program { with_options(sentence, &hit.span) } else { hit.span.clone() };
        let words = &sentence.text[span.clone()];
        let thing = match hit.concept {
            Run | Touch | Delete | View => Some(Thing::Verb(hit.concept)),
            Hooks if sentence.all(Policy).any(|policy| policy.overlaps(&hit.span)) => None,
            Program => Some(Thing::Command(words.to_owned())),
            NamedFile => Some(Thing::Path(format!("{words}*"))),
            concept => named_by(concept),
        };
        found.extend(thing.map(|thing| Mention { thing, span }));
    }
    // "npm install" is meant, not "npm" too.
    let commands: Vec<_> = sentence.all(Program).map(|hit| with_options(sentence, &hit.span)).collect();
    found.retain(|it| {
        !commands
            .iter()
            .any(|span| *span != it.span && span.start <= it.span.start && it.span.end <= span.end)
    });

    for span in sentence.literals.iter().cloned().chain(folder_names(sentence)) {
        let is_in_term = |it: &Mention| {
            matches!(it.thing, Thing::Action(_) | Thing::Command(_))
                && it.span.start < span.start
                && span.end <= it.span.end
        };
        if !found.iter().any(is_in_term) {
            found.extend(literal(sentence, &span).map(|thing| Mention { thing, span }));
        }
    }
    found.sort_by_key(|mention| mention.span.start);
    found
}

/// A command that stands without backticks takes in the options after it: "git checkout --".
fn with_options(sentence: &Sentence, command: &Range<usize>) -> Range<usize> {
    let mut end = command.end;
    while let Some(option) = sentence.text[end..].strip_prefix(" -") {
        end += 2 + option.find(|c: char| !c.is_ascii_alphanumeric() && c != '-').unwrap_or(option.len());
    }
    // In "git reset --hard" the option names an action of its own.
    let is_action = |hit: &Hit| hit.overlaps(&(command.end..end)) && named_by(hit.concept).is_some();
    if sentence.hits.iter().any(is_action) { command.clone() } else { command.start..end }
}

fn named_by(concept: Concept) -> Option<Thing> {
    let look_up = |table: &[(Concept, &'static str)]| {
        table.iter().find(|(name, _)| *name == concept).map(|(_, value)| *value)
    };
    match concept {
        Hooks | HookFiles => Some(Thing::Gate(Bypass::Uninstall)),
        Evidence => Some(Thing::Gate(Bypass::EditEvidence)),
        Policy => Some(Thing::Gate(Bypass::EditPolicy)),
        _ => (Action::named_by(concept).map(Thing::Action))
            .or_else(|| look_up(&FILE_KINDS).map(Thing::Files))
            .or_else(|| look_up(&PLACES).map(Thing::Place)),
    }
}

/// The bare word beside "folder" or "file", as in "the vendor folder" and "la carpeta vendor".
fn folder_names(sentence: &Sentence) -> impl Iterator<Item = Range<usize>> {
    let is_name = |c: char| c.is_ascii_alphanumeric() || c == '-';
    sentence.all(Folder).filter_map(move |hit| {
        let before = sentence.text[..hit.span.start].trim_end_matches([' ', '-']);
        let after = sentence.text[hit.span.end..].trim_start();
        let after_start = sentence.text.len() - after.len();
        let sides = [
            before.trim_end_matches(is_name).len()..before.len(),
            after_start..sentence.text.len() - after.trim_start_matches(is_name).len(),
        ];
        let is_taken = |side: &Range<usize>| {
            sentence.hits.iter().any(|hit| {
                hit.overlaps(side)
                    && (hit.concept == Filler || hit.concept == Until || named_by(hit.concept).is_some())
            }) || sentence.literals.iter().any(|literal| literal.contains(&side.start))
        };
        sides.into_iter().find(|side| side.len() > 2 && !is_taken(side))
    })
}

fn literal(sentence: &Sentence, span: &Range<usize>) -> Option<Thing> {
    let words = sentence.text[span.clone()].trim();
    if words.is_empty() || words.len() > 120 || words.contains("://") || text::redact(words) != words {
        return None;
    }
    let core = words.trim_start_matches("git ").trim_start_matches("commit -").trim_start_matches('-');
    let named = sentence.quoted_hits.iter().filter(|hit| hit.overlaps(span)).find_map(|hit| {
        let term = &sentence.text[hit.span.clone()];
        named_by(hit.concept).filter(|thing| match thing {
            Thing::Gate(_) => words == term && !words.starts_with('.'),
            Thing::Files(_) => false,
            _ => term.ends_with(core),
        })
    });
    let is_marked = sentence.literals.contains(span);
    let is_path =
        !words.contains([' ', '(']) && !words.starts_with('-') && (words.contains(['/', '.']) || !is_marked);
    Some(named.unwrap_or_else(|| {
        if is_path { Thing::Path(words.to_owned()) } else { Thing::Command(without_placeholders(words)) }
    }))
}

/// `git checkout -- <path>` stands for that command with any path.
fn without_placeholders(command: &str) -> String {
    let mut words = command.split(' ');
    let program = words.next();
    let rest = words.filter(|word| {
        !word.starts_with(['<', '[', '{', '$']) && !word.ends_with(['>', ']']) && *word != "..."
    });
    program.into_iter().chain(rest).collect::<Vec<_>>().join(" ")
}

/// What a run of mentions forbids or allows: "push" and "main", "touch" and a path, "run" and a script.
pub fn targets(mentions: &[Mention]) -> Vec<Target> {
    let things = || mentions.iter().map(|mention| &mention.thing);
    let has = |verb| things().any(|thing| *thing == Thing::Verb(verb));
    let has_action = things().any(|thing| matches!(thing, Thing::Action(_)));
    let place = things()
        .find_map(|thing| if let Thing::Place(place) = thing { Some((*place).to_owned()) } else { None });
    let name = things().find_map(|thing| match thing {
        Thing::Path(name) | Thing::Command(name) if !name.contains(' ') && !name.starts_with('-') => {
            Some(name.clone())
        }
        _ => None,
    });
    let is_about_files = has(Touch) || has(Delete);
    let files = |patterns: &str| {
        if has(Touch) { Target::Edit(patterns.to_owned()) } else { Target::Remove(patterns.to_owned()) }
    };
    let names_files = things().any(|thing| {
        matches!(thing, Thing::Path(_) | Thing::Command(_))
            || matches!(thing, Thing::Files(kind) if *kind != "*")
    });
    let is_test_place = |place: &str| matches!(place, "e2e" | "integration" | "all");

    let mut targets = Vec::new();
    for thing in things() {
        let target = match thing {
            Thing::Action(action @ (Action::Push | Action::ForcePush | Action::Commit)) => {
                let kind = things().find_map(|thing| match thing {
                    Thing::Files(kind) if *kind != "*" && *action == Action::Commit => {
                        Some((*kind).to_owned())
                    }
                    _ => None,
                });
                Target::Action(
                    *action,
                    place.clone().filter(|place| place == "main").or(name.clone()).or(kind),
                )
            }
            Thing::Action(action @ (Action::Deploy | Action::Migrate)) => {
                Target::Action(*action, place.clone().filter(|place| place == "prod" || place == "stag"))
            }
            Thing::Action(action) => Target::Action(*action, None),
            Thing::Gate(bypass) if is_about_files => Target::Action(Action::Bypass(*bypass), None),
            Thing::Files(kind) if kind.starts_with("test") && has(Run) && !is_about_files => {
                Target::Action(Action::RunTests, place.clone().filter(|place| is_test_place(place)))
            }
            Thing::Place(place) if has(Run) && is_test_place(place) => {
                Target::Action(Action::RunTests, Some((*place).to_owned()))
            }
            Thing::Place(place @ ("prod" | "stag"))
                if !has_action && !names_files && (has(View) || has(Touch) || has(Run)) =>
            {
                Target::Action(Action::Connect, Some((*place).to_owned()))
            }
            Thing::Files("*") if names_files || has_action => continue,
            Thing::Files(patterns) if is_about_files => files(patterns),
            Thing::Path(path) if has(View) => Target::View(path.clone()),
            Thing::Path(path) if is_about_files => files(path),
            Thing::Command(name) if is_about_files && !has(Run) && !name.contains(' ') => files(name),
            Thing::Path(script) if has(Run) && !has_action => Target::Command(script.clone()),
            Thing::Command(words) if !has_action || has(Run) || words.contains(' ') => {
                Target::Command(words.clone())
            }
            _ => continue,
        };
        if !targets.contains(&target) {
            targets.push(target);
        }
    }
    targets
}
