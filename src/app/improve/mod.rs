//! Turns violations that keep coming back into proposals for the project.

mod apply;
mod early_bans;

use std::collections::BTreeSet;

use serde::Serialize;

use crate::base::text;
use crate::facts::log_history::History;
use crate::facts::prose::OwnRules;
use crate::model::RuleId;
use crate::model::SubjectKind;
use crate::model::{Check, Config, LogLine, Tier, rules};
pub use apply::apply;

/// How often something has to come up to count as recurring.
const RECURRING: usize = 3;

#[derive(Debug, Default, Serialize)]
pub struct Proposals {
    pub forbid_commands: BTreeSet<String>,
    pub forbid_paths: BTreeSet<String>,
    /// Phrases that keep drawing a warning, to be raised by a rule of the project's own.
    pub rules: Vec<PhraseRule>,
    pub instructions: Vec<String>,
    pub mostly_waived: Vec<MostlyWaived>,
}

#[derive(Debug, Serialize)]
pub struct PhraseRule {
    pub id: String,
    pub tier: Tier,
    pub summary: String,
    pub remedy: String,
    pub patterns: [String; 1],
    pub fires: [String; 1],
}

#[derive(Debug, Serialize)]
pub struct MostlyWaived {
    pub rule: String,
    pub waived: usize,
    pub findings: usize,
}

/// What the project has already, and so needs no proposing.
pub struct Project<'a> {
    pub config: &'a Config,
    pub own_rules: &'a OwnRules,
    pub instructions: &'a str,
}

pub fn propose(history: &History, project: &Project) -> Proposals {
    let mut proposals = Proposals::default();

    for (rule, stats) in history.rules() {
        if stats.waived >= 2 && stats.waived * 2 > stats.findings {
            proposals.mostly_waived.push(MostlyWaived {
                rule: rule.to_owned(),
                waived: stats.waived,
                findings: stats.findings,
            });
        } else if stats.blocks + stats.warnings >= RECURRING {
            let known = rules::all()
                .find(|known| known.id.name() == rule)
                .or_else(|| project.own_rules.catalogue().find(|own| own.id.name() == rule));
            proposals.instructions.extend(known.and_then(|known| known.advice.as_deref()).map(str::to_owned));
        }
    }
    for violation in history.violations() {
        if violation.waived || (violation.reports < RECURRING && violation.occasions.len() < 2) {
            continue;
        }
        if violation.line.rule().is_about_a_ban() {
            proposals.forbid(&violation.line);
        } else {
            proposals.rules.extend(phrase_rule(&violation.line));
        }
    }
    let agent = &project.config.agent;
    proposals.forbid_commands.retain(|command| !agent.forbid_commands.contains(command));
    proposals.forbid_paths.retain(|path| !agent.forbid_paths.contains(path));
    proposals.rules.retain(|rule| project.own_rules.catalogue().all(|own| own.id.name() != rule.id));
    proposals.instructions.retain(|line| !project.instructions.contains(line));
    proposals
}

impl Proposals {
    pub fn changes_nothing(&self) -> bool {
        self.forbid_commands.is_empty()
            && self.forbid_paths.is_empty()
            && self.rules.is_empty()
            && self.instructions.is_empty()
    }

    fn forbid(&mut self, line: &LogLine) {
        // A ban on one branch or place is narrower than the config can say.
        for ban in line
            .banned
            .clone()
            .unwrap_or_else(|| early_bans::read(line))
            .into_iter()
            .filter(|ban| ban.part.is_none())
        {
            let list = if ban.kind == SubjectKind::BannedPath {
                &mut self.forbid_paths
            } else {
                &mut self.forbid_commands
            };
            list.insert(ban.name);
        }
    }
}

/// Only wording that is wrong in itself is raised, not a claim that facts could make true.
fn phrase_rule(line: &LogLine) -> Option<PhraseRule> {
    let rule = line.rule().built_in().filter(|rule| rule.check == Check::Transcript)?;
    let is_wording =
        [RuleId::DelegationToUser, RuleId::VaguePlan, RuleId::StandardLowering, RuleId::PrematureCompletion]
            .contains(&rule.id);
    let phrase = line.evidence.as_ref().filter(|phrase| is_wording && !phrase.ends_with('…'))?;
    Some(PhraseRule {
        id: format!("{}-{}", rule.id, &text::digest([phrase])[..4]),
        tier: if rule.tier == Tier::Medium { Tier::High } else { Tier::Extreme },
        summary: format!("This wording keeps coming up as `{}`.", rule.id),
        remedy: rule.remedy.to_string(),
        patterns: [regex::escape(phrase.trim_end_matches(['.', '!', '?', '。']))],
        fires: [phrase.clone()],
    })
}
