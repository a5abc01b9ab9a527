//! What the log teaches: each violation's story, and totals per rule.

use std::collections::{BTreeMap, HashMap, HashSet};

use jiff::civil::Date;
use jiff::tz::TimeZone;
use serde::Serialize;

use crate::model::LogLine;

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
    /// Findings without a waiver that a later clean run in the same repository no longer had.
    pub fixed: usize,
}

#[derive(Debug, Default)]
pub struct History {
    pub lines: usize,
    pub passes: usize,
    pub blocks_per_day: BTreeMap<Date, usize>,
    violations: HashMap<(Option<String>, String), Violation>,
    rules: BTreeMap<String, RuleStats>,
    last_pass: HashMap<Option<String>, usize>,
}

impl History {
    pub fn add(&mut self, line: LogLine) {
        self.lines += 1;
        match line.tier.to_ascii_uppercase().as_str() {
            "PASS" => {
                self.passes += 1;
                self.last_pass.insert(line.repository, self.lines);
            }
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
            violation.occasions.extend(line.conversation.clone().or(day.map(|day| day.to_string())));
            if let Some(day) = day.filter(|_| blocks) {
                *self.blocks_per_day.entry(day).or_default() += 1;
            }
        }
        (violation.line, violation.position) = (line, self.lines);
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
            let passed_since = self.last_pass.get(&violation.line.repository) > Some(&violation.position);
            rule.findings += 1;
            rule.repeats += usize::from(violation.reports > 1);
            rule.waived += usize::from(violation.waived);
            rule.fixed += usize::from(!violation.waived && passed_since);
        }
        let mut rules: Vec<_> = rules.into_iter().collect();
        rules.sort_by_key(|(_, rule)| std::cmp::Reverse((rule.blocks, rule.warnings)));
        rules
    }
}
