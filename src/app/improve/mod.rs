//! Turns violations that keep coming back into proposals for the project.

mod apply;
mod early_bans;

use std::collections::BTreeSet;

use serde::Serialize;

use crate::facts::log_history::History;
use crate::facts::prose::OwnRules;
use crate::model::{Config, LogLine, SubjectKind, rules};
pub use apply::apply;

/// How often something has to come up to count as recurring.
const RECURRING: usize = 3;

#[derive(Debug, Default, Serialize)]
pub struct Proposals {
    pub forbid_commands: BTreeSet<String>,
    pub forbid_paths: BTreeSet<String>,
    /// Part of the JSON format. None is proposed: a rule on wording alone also trips the honest use of those words.
    rules: [(); 0],
    pub instructions: Vec<String>,
    pub mostly_waived: Vec<MostlyWaived>,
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
        }
    }
    let agent = &project.config.agent;
    proposals.forbid_commands.retain(|command| !agent.forbid_commands.contains(command));
    proposals.forbid_paths.retain(|path| !agent.forbid_paths.contains(path));
    proposals.instructions.retain(|line| !project.instructions.contains(line));
    proposals
}

impl Proposals {
    pub fn changes_nothing(&self) -> bool {
        self.forbid_commands.is_empty() && self.forbid_paths.is_empty() && self.instructions.is_empty()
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
