//! The report for people: one banner per tier, worst first.

use std::collections::BTreeSet;

use owo_colors::{OwoColorize, Style};

use crate::base::text::{count, printable};
use crate::model::Waiver;
use crate::model::own_files;
use crate::model::report::Waived;
use crate::model::survey::Experiments;
use crate::model::{Finding, Report, Tier};

/// More than this many findings of a tier would bury the rest. The JSON has them all.
const MOST_PER_TIER: usize = 50;

pub fn render(report: &Report) -> String {
    let mut lines = Vec::new();
    for tier in Tier::WORST_FIRST {
        let findings: Vec<_> = report.findings.iter().filter(|finding| finding.tier == tier).collect();
        if findings.is_empty() {
            continue;
        }
        let (banner, style) = banner(tier);
        lines.extend([banner.style(style.bold()).to_string(), String::new()]);
        for finding in findings.iter().take(MOST_PER_TIER) {
            lines.extend(describe(finding));
            lines.push(String::new());
        }
        if let Some(more @ 1..) = findings.len().checked_sub(MOST_PER_TIER) {
            lines.push(format!("  … and {more} more; `--format json` lists them all.\n"));
        }
    }
    lines.extend(waivers(report));
    if let Some(done) = report.own_experiments() {
        let facts = done.facts.iter().take(MOST_PER_TIER);
        lines.extend(facts.map(|fact| printable(&format!("- {}: {}", fact.place(), fact.text)).into_owned()));
        lines.push(experiments(done));
    }
    lines.push(conclusion(report));
    lines.join("\n")
}

/// What `prove` did, in a sentence or two.
pub(super) fn experiments(done: &Experiments) -> String {
    let copy = if done.is_copy_confirmed { "Copy confirmed. " } else { "" };
    match done.runs {
        0 if !done.is_spoiled => {
            "The change leaves the code as it was, so there was nothing to run.".to_owned()
        }
        runs => format!("{copy}{}, {} s.", count(runs as usize, "run"), done.seconds),
    }
}

fn banner(tier: Tier) -> (&'static str, Style) {
    match tier {
        Tier::Extreme => ("[HARD BLOCK] Harsh Critic — EXTREME violation detected", Style::new().red()),
        Tier::High => ("[HIGH] Harsh Critic — correction required", Style::new().yellow()),
        Tier::Medium => ("[MEDIUM] Harsh Critic — warning", Style::new().cyan()),
    }
}

fn describe(finding: &Finding) -> Vec<String> {
    let (what, remedy) = match finding.tier {
        Tier::Extreme => ("Evidence:", "Required:"),
        Tier::High => ("Issue:", "Required:"),
        Tier::Medium => ("", "Suggestion:"),
    };
    let field = |label: &str, value: &str| format!("  {} {}", format!("{label:<9}").bold(), printable(value));
    let place = finding.location().map_or_else(String::new, |place| format!(" at {place}"));
    let mut lines = vec![
        field("Pattern:", &format!("{}{place} [{}]", finding.rule, finding.id)),
        // The bar keeps a CI runner from reading a leading `::` as a command.
        field(if what.is_empty() { "        |" } else { what }, &finding.message),
    ];
    if !finding.evidence.is_empty() {
        lines.push(field("        >", &finding.evidence));
    }
    lines.push(field(remedy, &finding.fix));
    lines
}

pub(super) fn waivers(report: &Report) -> Vec<String> {
    // A waiver for a whole run is one decision, and gets one line.
    let is_one_decision =
        |one: &Waived, next: &Waived| one.waivers == next.waivers && Waiver::is_id_of_a_run(&one.waivers[0]);
    let used = report.waived.chunk_by(is_one_decision).map(|group| {
        let Waived { finding, waivers, reason, new } = &group[0];
        let label = if *new { "NEW WAIVER" } else { "Waived" };
        if group.len() == 1 {
            return format!(
                "{label}: {} [{}] {} Reason: {reason}",
                finding.rule, finding.id, finding.message
            );
        }
        let rules: BTreeSet<_> = group.iter().map(|used| used.finding.rule.name()).collect();
        format!(
            "{label}: {} findings of {} [{}] Reason: {reason}",
            group.len(),
            Vec::from_iter(rules).join(", "),
            waivers.join(", ")
        )
    });
    let unused = report
        .new_waivers
        .iter()
        .filter(|new| report.waived.iter().all(|used| !used.waivers.contains(&new.id)));
    let unused = unused.map(|new| match new.path.as_str() {
        own_files::KNOWN_FAILURES => format!("NEW KNOWN FAILURES in {}. {}", new.path, new.reason),
        _ => format!("NEW WAIVER, unused: {} [{}] Reason: {}", new.rule, new.id, new.reason),
    });
    used.chain(unused).map(|line| printable(&line).into_owned()).collect()
}

/// The sentence by which each report of a trial says so.
pub(super) fn trial(report: &Report) -> Option<String> {
    report.is_trial.then(|| match report.blockers().count() {
        0 => "This is a trial, so nothing is blocked.".to_owned(),
        number => format!(
            "This is a trial, so nothing is blocked. Outside it, {} would block.",
            count(number, "finding")
        ),
    })
}

pub(super) fn conclusion(report: &Report) -> String {
    [verdict(report)].into_iter().chain(trial(report)).collect::<Vec<_>>().join("\n")
}

fn verdict(report: &Report) -> String {
    let blocking = report.blockers();
    if let (Some(first), total, false) = (blocking.clone().next(), blocking.count(), report.is_trial) {
        let verdict = format!("Blocked by {}. The task is not complete.", count(total, "finding"));
        let waiver = format!("harsh-critic allow {} --reason \"…\"", first.id);
        return match report.ignores_waivers {
            true => verdict,
            false if total > 1 => format!(
                "If a finding is intended, a person can waive it: {waiver}\n\
                 If all of them are: harsh-critic allow --all --reason \"…\"\n{verdict}"
            ),
            false => format!("If a finding is intended, a person can waive it: {waiver}\n{verdict}"),
        };
    }
    match (report.verdict(), report.own_experiments()) {
        ("not-judged", _) => return "harsh-critic: not judged".to_owned(),
        ("partial", Some(done)) => {
            return format!(
                "harsh-critic: no findings, with {} not judged",
                count(done.not_judged.len(), "part")
            );
        }
        _ => {}
    }
    let names = |has_run| {
        let checks = report.checks.iter().filter(|check| check.skipped.is_none() == has_run);
        checks.map(|check| check.name.name()).collect::<Vec<_>>().join(", ")
    };
    let scope = [("checked", names(true)), ("skipped", names(false))];
    let scope: Vec<_> = scope
        .iter()
        .filter(|(_, names)| !names.is_empty())
        .map(|(how, names)| format!("{how} {names}"))
        .collect();
    match report.findings.len() {
        0 => format!("harsh-critic: pass ({})", scope.join("; ")),
        warnings => format!("harsh-critic: pass with {} ({})", count(warnings, "warning"), scope.join("; ")),
    }
}
