//! The gate guards itself: a change that loosens the policy is `gate-weakened`.

mod suites;

use std::collections::BTreeSet;

use serde::Deserialize;

use crate::base::paths;
use crate::facts::evidence::is_same_command;
use crate::facts::prose::OwnRules;
use crate::facts::prose::Speaker;
use crate::facts::runners::{self, Invocation, Purpose, test_command};
use crate::facts::shell;
use crate::model::RuleId;
use crate::model::config::{EvidencePolicy, Level};
use crate::model::report::NewWaiver;
use crate::model::{Check, Config, Finding, Tier, Tree, own_files};

pub const RULE: RuleId = RuleId::GateWeakened;

#[derive(Clone, Copy)]
pub struct Trees<'a> {
    pub before: &'a dyn Tree,
    pub after: &'a dyn Tree,
}

/// `old` is `None` when the project had no config.
pub fn check(old: Option<&Config>, new: &Config, own: &OwnRules, trees: Trees) -> Vec<Finding> {
    let tree = trees.after;
    let old = old.cloned().unwrap_or_else(|| adoption_baseline(new, tree));
    let mut loosened = Vec::new();
    for check in Check::ALL.into_iter().filter(|check| old.runs(*check) && !new.runs(*check)) {
        loosened.push(format!("turns off the {} check", check.name()));
    }
    if new.blocking_tier() > old.blocking_tier() {
        loosened.push(format!("stops blocking on {}", old.blocking_tier().name()));
    }
    loosened.extend(lowered_rules(&old, new, own));

    let switches = [
        (!old.trial && new.trial, "turns on `trial`, so that nothing blocks"),
        (old.lock.require_verify && !new.lock.require_verify, "turns off `lock.require_verify`"),
        (old.lock.require_proof && !new.lock.require_proof, "turns off `lock.require_proof`"),
        (old.prove.gut != Some(false) && new.prove.gut == Some(false), "turns off `prove.gut`"),
        (
            old.evidence.require_recorded && !new.evidence.require_recorded,
            "turns off `evidence.require_recorded`",
        ),
        (!old.evidence.exempt_prose && new.evidence.exempt_prose, "turns on `evidence.exempt_prose`"),
    ];
    loosened.extend(switches.into_iter().filter(|(flipped, _)| *flipped).map(|(_, what)| what.to_owned()));

    let demands = [
        ("lock.files", &old.lock.files, &new.lock.files),
        ("agent.forbid_commands", &old.agent.forbid_commands, &new.agent.forbid_commands),
        ("agent.forbid_paths", &old.agent.forbid_paths, &new.agent.forbid_paths),
        ("review.required", &old.review.required, &new.review.required),
    ];
    for (key, old, new) in demands {
        loosened.extend(only_in(old, new).map(|dropped| format!("drops `{dropped}` from `{key}`")));
    }
    let is_kept = |command: &&String| new.evidence.commands.iter().any(|kept| is_same_command(kept, command));
    let dropped = old.evidence.commands.iter().filter(|command| !is_kept(command));
    loosened.extend(dropped.map(|command| format!("drops `{command}` from `evidence.commands`")));
    loosened.extend(
        doubtful_commands(&old.evidence, &new.evidence, tree).map(|command| {
            format!("replaces the test command with `{command}`, which is no known test runner")
        }),
    );
    loosened.extend(suites::narrowings(&old.evidence, &new.evidence, trees));
    loosened.extend(widened(&old.ignore, &new.ignore).map(|pattern| format!("ignores `{pattern}`")));
    let exempted = widened(&old.evidence.exempt, &new.evidence.exempt);
    loosened.extend(exempted.map(|pattern| format!("adds `{pattern}` to `evidence.exempt`")));
    let allowed =
        only_in(&new.agent.allow, &old.agent.allow).filter_map(|bypass| serde_json::to_string(bypass).ok());
    loosened.extend(allowed.map(|bypass| format!("adds {bypass} to `agent.allow`")));

    loosened
        .into_iter()
        .map(|what| Finding::new(RULE, format!("The config {what}.")).in_file(own_files::CONFIG))
        .collect()
}

/// A command that the config names is trusted even when its output shows no tests.
fn doubtful_commands<'a>(
    old: &EvidencePolicy,
    new: &'a EvidencePolicy,
    tree: &dyn Tree,
) -> impl Iterator<Item = &'a String> {
    let is_sound = |command: &&String| {
        old.default_command.as_ref().is_none_or(|old| is_same_command(old, command))
            || calls_runner(command, tree, 0)
    };
    let mut doubtful: Vec<&String> =
        new.default_command.iter().filter(|command| !is_sound(command)).collect();
    // The first required commands take the place of the default one.
    if old.commands.is_empty() && !new.commands.iter().any(|command| is_sound(&command)) {
        let is_check =
            |command: &&String| matches!(runners::purpose(command), Purpose::Lint | Purpose::Build);
        doubtful.extend(new.commands.iter().filter(|command| !is_check(command)));
    }
    // A suite takes the place of whatever tested its paths before.
    let is_old = |command: &String| old.all_commands().any(|old| is_same_command(old, command));
    let suites =
        new.suites.iter().map(|suite| &suite.command).filter(|_| old.all_commands().next().is_some());
    doubtful.extend(suites.filter(|command| !is_old(command) && !calls_runner(command, tree, 0)));
    doubtful.into_iter()
}

/// A script's name proves nothing, so the script is read.
fn calls_runner(line: &str, tree: &dyn Tree, depth: usize) -> bool {
    shell::parse(line).iter().any(|command| match Invocation::of(command) {
        Invocation { script: Some(script), tool: None, .. } => {
            let source = tree.text(&shell::resolve(&command.dir, &script)).filter(|_| depth < 2);
            source.is_some_and(|source| calls_runner(&source, tree, depth + 1))
        }
        invocation => matches!(invocation.purpose, Purpose::Test { .. }),
    })
}

/// What `init` writes is not a weakening of the defaults.
fn adoption_baseline(new: &Config, tree: &dyn Tree) -> Config {
    let mut baseline = Config { trial: new.trial, ..Config::default() };
    baseline.evidence.exempt_prose = true;
    baseline.checks.evidence = new.checks.evidence || test_command::detect(tree, &|_| false).is_some();
    baseline
}

/// The rules of which some finding would be reported at a lower tier than before.
fn lowered_rules(old: &Config, new: &Config, own: &OwnRules) -> Vec<String> {
    let lowering = |name: &String| {
        let id = RuleId::from(name.as_str());
        let rule = id.built_in().or_else(|| own.catalogue().find(|rule| rule.id == id));
        // Of a rule that is gone, nothing is known.
        let tiers = rule.map_or([Tier::Extreme; 2], |rule| [rule.tier, rule.lowest_tier]);
        let found = tiers.into_iter().find(|found| new.tier_of(&id, *found) < old.tier_of(&id, *found))?;
        Some(match new.tier_of(&id, found) {
            None => format!("turns off `{id}`"),
            Some(tier) => format!("lowers `{id}` to {}", tier.name()),
        })
    };
    old.rules
        .keys()
        .chain(new.rules.keys())
        .collect::<BTreeSet<_>>()
        .into_iter()
        .filter_map(lowering)
        .collect()
}

fn only_in<'a, T: PartialEq>(these: &'a [T], others: &'a [T]) -> impl Iterator<Item = &'a T> {
    these.iter().filter(|item| !others.contains(item))
}

/// The new patterns, less those that only name things inside a folder that was listed already.
fn widened<'a>(old: &'a [String], new: &'a [String]) -> impl Iterator<Item = &'a String> {
    let is_within = |pattern: &str| {
        old.iter().any(|old| paths::is_under(pattern, old.trim_end_matches("/**").trim_end_matches('/')))
    };
    only_in(new, old).filter(move |pattern| !is_within(pattern))
}

/// Compares the project's own rule files, given as (path, text). A rule may move between them.
pub fn check_rules(old: &[(String, String)], new: &[(String, String)]) -> Vec<Finding> {
    let new = declared_rules(new);
    let loosened = |(path, old): (&str, Declared)| {
        let keeps_it = |(_, new): &(&str, Declared)| {
            new.id == old.id
                && new.speaker == old.speaker
                && new.tier() >= old.tier()
                && only_in(&old.patterns, &new.patterns)
                    .chain(only_in(&new.except, &old.except))
                    .next()
                    .is_none()
        };
        let message = format!("The project's rule `{}` is removed, lowered or narrowed.", old.id);
        (old.tier().is_some() && !new.iter().any(keeps_it)).then(|| Finding::new(RULE, message).in_file(path))
    };
    declared_rules(old).into_iter().filter_map(loosened).collect()
}

/// The parts of a project's own rule that decide when it fires.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Declared {
    id: String,
    tier: Option<Level>,
    speaker: Speaker,
    patterns: Vec<String>,
    except: Vec<String>,
}

impl Declared {
    fn tier(&self) -> Option<Tier> {
        self.tier.map_or_else(|| Some(RuleId::from(self.id.as_str()).built_in()?.tier), Level::tier)
    }
}

fn declared_rules(files: &[(String, String)]) -> Vec<(&str, Declared)> {
    #[derive(Default, Deserialize)]
    struct File {
        rule: Vec<Declared>,
    }
    let parsed =
        files.iter().map(|(path, text)| (path.as_str(), toml::from_str::<File>(text).unwrap_or_default()));
    parsed.flat_map(|(path, file)| file.rule.into_iter().map(move |rule| (path, rule))).collect()
}

/// What `--no-new-waivers` says about a waiver.
pub fn refused_waiver(waiver: &NewWaiver) -> Finding {
    Finding::new(
        RULE,
        format!("The change adds a waiver for `{}`, and new waivers are refused.", waiver.rule),
    )
    .in_file(&waiver.path)
    .evidence(&waiver.reason)
    .fix("Fix the finding and remove the waiver, or have a maintainer land the waiver first.")
}
