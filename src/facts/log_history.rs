//! What the log teaches: each violation's story, and totals per rule.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use jiff::civil::Date;
use jiff::tz::TimeZone;
use serde::Serialize;

use crate::model::{Actor, LogLine};

/// One finding, however many runs reported it.
#[derive(Debug, Default)]
pub struct Violation {
    /// Its latest line.
    pub line: LogLine,
    pub reports: usize,
    /// The conversations, or else the days, in which it came up.
    pub occasions: HashSet<String>,
    pub waived: bool,
    /// The position of the last line that reported it.
    position: usize,
    /// Who met it, and with what effect.
    effects: BTreeSet<(Actor, Effect)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Effect {
    Stopped,
    StoppedButForTrial,
    Warned,
}

/// What the gate did to one kind of actor.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Totals {
    /// Distinct findings that blocked and got no waiver, apart from those that only ask for a run.
    pub shortcuts_stopped: usize,
    /// The same for findings that a trial let through.
    pub shortcuts_in_trial: usize,
    /// Blocks, in a trial too, that only asked for a test run or a review.
    pub runs_asked_for: usize,
    /// Distinct findings that only warned.
    pub warnings: usize,
    pub clean_runs: usize,
}

#[derive(Debug, Default, Serialize)]
pub struct RuleStats {
    pub blocks: usize,
    pub warnings: usize,
    /// Distinct findings.
    pub findings: usize,
    /// Findings that were reported more than once.
    pub repeats: usize,
    pub waived: usize,
    /// Findings without a waiver that a later clean run of the same work no longer had.
    pub fixed: usize,
}

#[derive(Debug, Default)]
pub struct History {
    pub lines: usize,
    pub passes: usize,
    pub blocks_per_day: BTreeMap<Date, usize>,
    /// How many of the blocks a trial let through.
    pub blocks_in_trial: usize,
    /// For `duck`, `duet` and `prove`, how often each outcome came.
    pub runs: BTreeMap<String, BTreeMap<String, usize>>,
    totals: BTreeMap<Actor, Totals>,
    violations: HashMap<(Option<String>, String), Violation>,
    rules: BTreeMap<String, RuleStats>,
    /// By repository and scope. Without a scope, the repository's last.
    last_pass: HashMap<(Option<String>, Option<String>), usize>,
}

impl History {
    pub fn add(&mut self, line: LogLine) {
        self.lines += 1;
        match line.tier.to_ascii_uppercase().as_str() {
            "PASS" => {
                self.passes += 1;
                self.totals.entry(line.actor()).or_default().clean_runs += 1;
                self.last_pass.insert((line.repository.clone(), None), self.lines);
                self.last_pass.insert((line.repository, line.scope), self.lines);
            }
            "RUN" => *self.runs.entry(line.pattern).or_default().entry(line.text).or_default() += 1,
            "ERROR" => {}
            tier => self.add_finding(tier == "EXTREME", line),
        }
    }

    fn add_finding(&mut self, blocks: bool, line: LogLine) {
        let day = line.time().map(|time| TimeZone::UTC.to_datetime(time).date());
        let rule = self.rules.entry(line.pattern.clone()).or_default();
        // The original four-field lines have no id.
        let name = line.id.clone().unwrap_or_else(|| format!("{} {}", line.pattern, line.text));
        let violation = self.violations.entry((line.repository.clone(), name)).or_default();
        if line.waived.is_some() {
            violation.waived = true;
        } else {
            *if blocks { &mut rule.blocks } else { &mut rule.warnings } += 1;
            violation.reports += 1;
            self.blocks_in_trial += usize::from(blocks && line.trial);
            let effect = match (blocks, line.trial) {
                (false, _) => Some(Effect::Warned),
                _ if line.rule().asks_for_a_run() => None,
                (true, false) => Some(Effect::Stopped),
                (true, true) => Some(Effect::StoppedButForTrial),
            };
            self.totals.entry(line.actor()).or_default().runs_asked_for += usize::from(effect.is_none());
            violation.effects.extend(effect.map(|effect| (line.actor(), effect)));
            violation.occasions.extend(line.conversation.clone().or(day.map(|day| day.to_string())));
            if let Some(day) = day.filter(|_| blocks) {
                *self.blocks_per_day.entry(day).or_default() += 1;
            }
        }
        (violation.line, violation.position) = (line, self.lines);
    }

    pub fn totals(&self) -> BTreeMap<Actor, Totals> {
        let mut all = self.totals.clone();
        let unwaived = self.violations.values().filter(|violation| !violation.waived);
        for (actor, effect) in unwaived.flat_map(|violation| &violation.effects) {
            let totals = all.entry(*actor).or_default();
            *match effect {
                Effect::Stopped => &mut totals.shortcuts_stopped,
                Effect::StoppedButForTrial => &mut totals.shortcuts_in_trial,
                Effect::Warned => &mut totals.warnings,
            } += 1;
        }
        all
    }

    /// Once a change is committed its findings are gone too, so only a run on the same base shows a fix.
    fn is_fixed(&self, Violation { line, position, waived, .. }: &Violation) -> bool {
        // Of the first release's findings, only a block is known to have kept its change out.
        let is_old_block = line.by.is_none() && line.tier.eq_ignore_ascii_case("EXTREME");
        let passed_since =
            self.last_pass.get(&(line.repository.clone(), line.scope.clone())) > Some(position);
        !waived && passed_since && (line.scope.is_some() || is_old_block)
    }

    /// Most reported first.
    pub fn violations(&self) -> Vec<&Violation> {
        let mut all: Vec<_> = self.violations.values().collect();
        all.sort_by_key(|violation| std::cmp::Reverse((violation.reports, violation.position)));
        all
    }

    /// Most blocks first.
    pub fn rules(&self) -> Vec<(&str, RuleStats)> {
        let counted = self.rules.iter().map(|(id, rule)| {
            (id.as_str(), RuleStats { blocks: rule.blocks, warnings: rule.warnings, ..RuleStats::default() })
        });
        let mut rules: BTreeMap<&str, RuleStats> = counted.collect();
        for violation in self.violations.values() {
            let rule = rules.entry(&violation.line.pattern).or_default();
            rule.findings += 1;
            rule.repeats += usize::from(violation.reports > 1);
            rule.waived += usize::from(violation.waived);
            rule.fixed += usize::from(self.is_fixed(violation));
        }
        let mut rules: Vec<_> = rules.into_iter().collect();
        rules.sort_by_key(|(_, rule)| std::cmp::Reverse((rule.blocks, rule.warnings)));
        rules
    }
}
