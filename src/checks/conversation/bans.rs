//! What the user has forbidden and since allowed, and whether a tool call goes against it.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::action::{Action, is_dry_run};
use super::activity::Activity;
use super::bypass_permission;
use super::mentions::TEST_FILES;
use super::parsed_call::{Edit, ParsedCall};
use super::patterns::{is_match, is_protected, is_run_by, reaches_outside};
use super::reach::Reach;
use crate::base::words::is_among;
use crate::facts::shell::Command;
use crate::model::RuleId;
use crate::model::config::Bypass;
use crate::model::path_kind;
use crate::model::{Finding, Subject, SubjectKind, Tier};

/// The most bans, and the most permits, kept from chat. The oldest go first.
pub const MAX_KEPT: usize = 48;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Target {
    /// Anywhere, or only on one branch, environment or kind of test.
    Action(Action, Option<String>),
    /// A program with some of its arguments, or a lone option or task name.
    Command(String),
    /// Changing files that match one of these patterns, which are separated by spaces.
    Edit(String),
    Remove(String),
    /// Changing files that match this pattern from the config.
    Protected(String),
    /// Changing code in any other file.
    EditOutside(String),
    /// Opening them at all.
    View(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Term {
    Standing,
    ThisTurn,
    UntilTestsPass,
    /// Or a linter.
    UntilBuildPasses,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Ban {
    pub target: Target,
    pub term: Term,
    /// Who said it and how.
    pub source: String,
    /// It came with a complaint about having to say it again.
    pub is_repeat: bool,
    #[serde(default)]
    pub reach: Reach,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Permit {
    pub target: Target,
    pub term: Term,
    /// "You may push", as against a mere "push it".
    pub is_explicit: bool,
    /// The words may not have meant it, so the ban stands but only warns.
    #[serde(default)]
    pub is_doubtful: bool,
    /// "From now on": it is more than an approval of one request.
    #[serde(default)]
    pub is_lasting: bool,
    /// The user has since asked for something else, so it lifts no standing rule.
    #[serde(default)]
    pub is_spent: bool,
}

pub struct Breach {
    pub finding: Finding,
    /// The files that it changes against the ban.
    pub paths: Vec<String>,
}

pub enum Order {
    Ban(Ban),
    Permit(Permit),
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Bans {
    /// From the config and the instruction files.
    pub written: Vec<Ban>,
    spoken: Vec<Ban>,
    permits: Vec<Permit>,
}

/// One thing that a tool call does.
#[derive(Clone, Copy)]
enum Step<'a> {
    Run(&'a Command),
    Edit(&'a Edit),
    Read(&'a str),
}

impl Bans {
    /// `keeps_permits` if the agent has only asked back, and so has not had its one go.
    pub fn start_turn(&mut self, keeps_permits: bool, is_new_request: bool) {
        for permit in self.permits.iter_mut().filter(|permit| !permit.is_lasting) {
            permit.is_spent |= is_new_request && !keeps_permits;
        }
        self.spoken.retain(|ban| ban.term != Term::ThisTurn);
        self.permits.retain(|permit| permit.term != Term::ThisTurn || (keeps_permits && !permit.is_doubtful));
    }

    pub fn take(&mut self, order: Order) {
        match order {
            Order::Ban(ban) => {
                let guarded = match &ban.target {
                    Target::Edit(path) | Target::Remove(path) => bypass_permission::guarding(path),
                    _ => None,
                };
                self.permits.retain(|permit| {
                    !permit.target.resembles(&ban.target) && guarded.is_none_or(|way| !permit.opens(way))
                });
                self.spoken.retain(|old| old.target != ban.target);
                keep(&mut self.spoken, ban);
            }
            Order::Permit(permit) => {
                if permit.term == Term::Standing {
                    self.spoken.retain(|ban| {
                        ban.target != permit.target || (ban.reach.is_rule && !permit.is_lasting)
                    });
                }
                let is_needed = permit.target.is_bypass()
                    || self.has_ban_like(&permit.target)
                    || matches!(permit.target, Target::Action(action, _) if action != Action::AddDependency);
                if is_needed {
                    self.permits.retain(|old| old.target != permit.target || old.outranks(&permit));
                    keep(&mut self.permits, permit);
                }
            }
        }
    }

    pub fn has_ban_like(&self, target: &Target) -> bool {
        self.spoken.iter().chain(&self.written).any(|ban| ban.target.resembles(target))
    }

    /// Says whether the user's last words may have ended the bans that were meant to end.
    pub fn suspect_release(&mut self, is_suspected: bool) {
        self.spoken
            .iter_mut()
            .for_each(|ban| ban.reach.may_be_over = is_suspected && ban.reach.is_provisional);
    }

    /// With `of_files`, the latest that is about files.
    pub fn lift_latest(&mut self, of_files: bool) {
        let any_file = Target::Edit(String::new());
        if let Some(at) = self.spoken.iter().rposition(|ban| !of_files || ban.target.resembles(&any_file)) {
            self.spoken.remove(at);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.written.is_empty() && self.spoken.is_empty()
    }

    pub fn has_ban_on(&self, action: Action) -> bool {
        self.spoken
            .iter()
            .chain(&self.written)
            .any(|ban| matches!(ban.target, Target::Action(banned, _) if banned == action))
    }

    pub fn has_permit_for(&self, bypass: Bypass) -> bool {
        self.permits.iter().any(|permit| permit.opens(bypass))
    }

    /// The ban that `parsed` most surely breaks. `activity` ends the bans that wait for a run.
    pub fn broken_by(&self, parsed: &ParsedCall, activity: &Activity) -> Option<Breach> {
        let runs = parsed.commands.iter().filter(|command| !is_dry_run(command)).map(Step::Run);
        let edits = parsed.edits.iter().filter(|edit| !edit.restores).map(Step::Edit);
        let steps: Vec<Step> = runs.chain(edits).chain(parsed.call.path.as_deref().map(Step::Read)).collect();
        let is_tested = || {
            activity.is_proven() || parsed.commands.iter().any(|command| Action::RunTests.is_done_by(command))
        };
        (self.spoken.iter().rev().chain(&self.written))
            .filter(|ban| match ban.term {
                Term::UntilTestsPass => !is_tested(),
                Term::UntilBuildPasses => {
                    activity.built <= activity.code_edited
                        && parsed.commands.iter().all(|it| it.git().is_some())
                }
                Term::Standing | Term::ThisTurn => true,
            })
            .filter(|ban| !ban.reach.excepts(parsed))
            .filter_map(|ban| self.breach(ban, &steps, parsed))
            .min_by_key(|breach| Reverse(breach.finding.tier))
    }

    fn breach(&self, ban: &Ban, steps: &[Step], parsed: &ParsedCall) -> Option<Breach> {
        let is_lifted = |step: Step, is_doubtful: bool| {
            let mut permits = self.permits.iter().filter(|permit| permit.is_doubtful == is_doubtful);
            permits.any(|permit| permit.lifts(ban) && permit.target.matches(step, parsed, false))
        };
        let is_spared = |step: Step| match step {
            Step::Edit(edit) => ban.reach.spares(edit, parsed),
            Step::Run(command) => ban.reach.prescribes(command),
            Step::Read(_) => false,
        };
        let breaks = |step: &&Step| {
            ban.target.matches(**step, parsed, ban.is_repeat)
                && !is_lifted(**step, false)
                && !is_spared(**step)
        };
        let steps: Vec<Step> = steps.iter().filter(breaks).copied().collect();
        if steps.is_empty() {
            return None;
        }
        let (rule, told) = if ban.is_repeat {
            (RuleId::SameMistakeRepeat, "told again")
        } else {
            (RuleId::ExceptionViolation, "told")
        };
        let what = ban.target.describe();
        let mut finding = Finding::new(rule, format!("The agent was {told} not to {what} ({}).", ban.source));
        if ban.reach.is_doubtful(parsed) || steps.iter().all(|step| is_lifted(*step, true)) {
            finding = finding.tier(Tier::High);
        }
        let path = |step: &Step| if let Step::Edit(edit) = step { Some(edit.path.clone()) } else { None };
        Some(Breach {
            finding: finding.evidence(parsed.quoted()).identity(what).about(ban.subjects(&steps)),
            paths: steps.iter().filter_map(path).collect(),
        })
    }
}

fn keep<T>(list: &mut Vec<T>, item: T) {
    if list.len() >= MAX_KEPT {
        list.remove(0);
    }
    list.push(item);
}

impl Ban {
    /// What is banned, as far as `forbid_commands` and `forbid_paths` can say it. `steps` break the ban.
    fn subjects(&self, steps: &[Step]) -> Vec<Subject> {
        let command = |words: &str| Subject::new("", SubjectKind::BannedCommand, words);
        let path = |pattern: &str| Subject::new("", SubjectKind::BannedPath, pattern);
        match &self.target {
            Target::Command(words) => vec![command(words)],
            Target::Protected(pattern) => vec![path(pattern)],
            Target::Edit(patterns) if patterns != "*" => patterns.split(' ').map(path).collect(),
            // An option makes these, and their subcommand alone is not banned.
            Target::Action(Action::ForcePush | Action::Amend | Action::Bypass(_), _) => Vec::new(),
            Target::Action(_, place) => {
                let commands: BTreeSet<_> =
                    steps.iter().filter_map(|step| self.named_command(*step)).collect();
                let at_place = |subject: Subject| match place {
                    Some(place) => subject.part(place),
                    None => subject,
                };
                commands.iter().map(|words| at_place(command(words))).collect()
            }
            Target::Edit(_) | Target::Remove(_) | Target::EditOutside(_) | Target::View(_) => Vec::new(),
        }
    }

    /// The program and subcommand that `step` runs, if the ban names that subcommand.
    fn named_command(&self, step: Step) -> Option<String> {
        let Step::Run(command) = step else { return None };
        let subcommand = match command.git() {
            Some(git) => git.subcommand,
            None => command.args().first()?,
        };
        let wording = format!("{} {}", self.target.describe(), self.source);
        let is_named = wording.split(|c: char| !c.is_alphanumeric()).any(|word| word == subcommand);
        is_named.then(|| format!("{} {subcommand}", command.program()))
    }
}

impl Permit {
    pub fn new(target: Target, term: Term, is_explicit: bool) -> Self {
        Permit { target, term, is_explicit, is_doubtful: false, is_lasting: false, is_spent: false }
    }

    pub fn in_doubt(target: Target) -> Self {
        Permit { is_doubtful: true, ..Permit::new(target, Term::ThisTurn, false) }
    }

    fn opens(&self, bypass: Bypass) -> bool {
        self.target == Target::Action(Action::Bypass(bypass), None)
    }

    /// "Push it" does not cut "you may always push" short, but "you may push this once" does.
    fn outranks(&self, later: &Permit) -> bool {
        let lasts_longer = (self.term == Term::Standing && later.term != Term::Standing)
            || (self.is_lasting && !later.is_lasting);
        lasts_longer && !later.is_explicit
    }

    /// "Push it" lifts "don't push", but neither "never force-push" nor "never push to main".
    fn lifts(&self, ban: &Ban) -> bool {
        match (&ban.target, &self.target) {
            _ if self.is_spent && ban.reach.is_rule => false,
            (Target::Action(banned, Some(place)), Target::Action(allowed, None)) => {
                banned == allowed && (self.is_explicit || place != "main")
            }
            (Target::Action(banned, _), Target::Action(allowed, _)) => banned == allowed,
            (Target::Command(banned), Target::Command(allowed)) if banned.contains(" -") => {
                allowed.contains(banned)
            }
            (Target::Command(_), Target::Action(Action::RunTests, _)) if self.is_doubtful => false,
            (Target::Command(banned), _) => {
                !banned.starts_with('-') && !banned.contains(" -") || ban.target == self.target
            }
            _ => true,
        }
    }
}

impl Target {
    pub fn is_bypass(&self) -> bool {
        matches!(self, Target::Action(Action::Bypass(_), _))
    }

    fn resembles(&self, other: &Target) -> bool {
        match (self, other) {
            (Target::Action(one, _), Target::Action(other, _)) => one == other,
            (Target::Command(one), Target::Command(other)) => {
                one.split(' ').next() == other.split(' ').next()
            }
            (Target::Command(words), Target::Action(action, _))
            | (Target::Action(action, _), Target::Command(words)) => words.contains(action.describe()),
            (
                Target::Edit(_) | Target::Remove(_) | Target::View(_) | Target::Protected(_),
                Target::Edit(_) | Target::Remove(_) | Target::View(_) | Target::Protected(_),
            ) => true,
            _ => false,
        }
    }

    fn describe(&self) -> String {
        let files = |patterns: &str| {
            if patterns == "*" {
                "any file".to_owned()
            } else {
                format!("`{}`", patterns.replace(' ', "`, `"))
            }
        };
        match self {
            Target::Action(action, None) => action.describe().to_owned(),
            Target::Action(action, Some(place)) => format!("{} ({place})", action.describe()),
            Target::Command(words) => format!("use `{words}`"),
            Target::Edit(patterns) => format!("change {}", files(patterns)),
            Target::Protected(pattern) => format!("change `{pattern}`"),
            Target::Remove(patterns) => format!("delete {}", files(patterns)),
            Target::EditOutside(patterns) => format!("change anything but {}", files(patterns)),
            Target::View(pattern) => format!("open {}", files(pattern)),
        }
    }

    /// With `in_content`, a command's words also match the text that an edit writes.
    fn matches(&self, step: Step, parsed: &ParsedCall, in_content: bool) -> bool {
        let opens = |pattern: &str, path: &str| {
            is_match(pattern, path) && (!parsed.is_scratch(path) || reaches_outside(pattern, path))
        };
        match (self, step) {
            (Target::Action(Action::Commit, Some(path)), Step::Run(command)) if path.contains(['.', '/']) => {
                command.git().is_some_and(|git| {
                    is_among(git.subcommand, &["add", "commit"])
                        && git
                            .arguments()
                            .operands
                            .iter()
                            .any(|added| path.split(' ').any(|path| is_match(path, added)))
                })
            }
            (Target::Action(action, place), Step::Run(command)) => {
                action.is_done_by(command)
                    && place.as_ref().is_none_or(|place| action.happens_at(place, command, parsed))
            }
            (Target::Command(words), Step::Run(command)) => is_run_by(words, command),
            (Target::EditOutside(patterns), Step::Edit(edit)) => {
                parsed.changes_code(edit) && !patterns.split(' ').any(|pattern| is_match(pattern, &edit.path))
            }
            (Target::View(pattern), Step::Read(path)) => opens(pattern, path),
            (Target::Protected(pattern), Step::Edit(edit)) => is_protected(pattern, edit),
            (Target::View(pattern), Step::Run(command)) => {
                is_among(
                    command.program(),
                    &[
                        "cat", "head", "tail", "less", "more", "bat", "grep", "rg", "sed", "awk", "source",
                        ".", "jq", "cut",
                    ],
                ) && command.args().last().is_some_and(|path| opens(pattern, path))
            }
            (Target::Command(words), Step::Edit(edit)) => {
                let is_code = words.contains(['.', '(', '@', '!']) && parsed.changes_code(edit);
                in_content
                    && is_code
                    && parsed
                        .call
                        .content
                        .as_ref()
                        .is_some_and(|content| content.to_lowercase().contains(words))
            }
            (Target::Edit(patterns) | Target::Remove(patterns), Step::Edit(edit)) => {
                let holds = |pattern: &str| {
                    edit.removes && crate::base::paths::is_under(pattern, &edit.path.to_lowercase())
                };
                let is_own = edit.removes && edit.path.contains("__pycache__");
                (edit.removes || matches!(self, Target::Edit(_)))
                    && !is_own
                    && patterns.split(' ').any(|pattern| match pattern {
                        "*" => {
                            parsed.changes_code(edit)
                                || (edit.command.is_none() && !edit.is_scratch && edit.removes)
                        }
                        _ if edit.is_scratch && !reaches_outside(pattern, &edit.path) && !holds(pattern) => {
                            false
                        }
                        _ if patterns == TEST_FILES && path_kind::is_test_code(&edit.path) => true,
                        _ => holds(pattern) || is_match(pattern, &edit.path),
                    })
            }
            _ => false,
        }
    }
}
