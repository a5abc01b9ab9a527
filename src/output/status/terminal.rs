//! The page for a terminal, cut to about one screen.

use owo_colors::{OwoColorize, Style};

use super::{NOTHING_ASKED, age, coverage, describe, experiments, progress, warnings};
use crate::base::text::{count, excerpt, list_some, printable};
use crate::model::report::{Requirement, Standing};
use crate::model::survey::Coverage;
use crate::model::{Check, Finding, Report, RuleId, Tier};
use crate::output::terminal::waivers;

const MOST_ROWS: usize = 10;
const MOST_CHARS: usize = 160;

struct Row {
    label: &'static str,
    style: Style,
    text: String,
}

fn row(label: &'static str, text: String) -> Row {
    Row { label, style: Style::new(), text }
}

pub fn render(report: &Report) -> String {
    let is_shown_elsewhere = |finding: &Finding| {
        let is_at =
            |it: &Requirement| finding.path.as_ref() == Some(&it.path) && finding.line == Some(it.line);
        match finding.rule {
            RuleId::RequirementOpen | RuleId::RequirementUnproven => report.requirements.iter().any(is_at),
            RuleId::EvidenceMissing => report.survey.coverage == Coverage::NoRun,
            RuleId::EvidenceStale | RuleId::EvidencePartial | RuleId::FileNotAnalysed => true,
            _ => false,
        }
    };
    let is_of_tests = |(finding, _): &(&Finding, bool)| {
        finding.rule.built_in().is_some_and(|rule| rule.check == Check::Evidence)
    };
    let (of_tests, others): (Vec<_>, Vec<_>) =
        warnings(report).filter(|(finding, _)| !is_shown_elsewhere(finding)).partition(is_of_tests);

    let runs = report
        .survey
        .runs
        .iter()
        .map(|run| row("", format!("`{}`: {} ({})", run.command, run.result, age(run.at))));
    let tested = runs
        .chain([row("", coverage(&report.survey.coverage))])
        .chain(experiments(report).map(|line| row("", line)))
        .chain(of_tests.into_iter().map(warning));
    let facts =
        report.survey.facts.iter().map(|fact| row("fact", format!("{}: {}", fact.place(), fact.text)));
    let waived = waivers(report).into_iter().map(|line| row("waiver", line));
    let not_checked = report
        .survey
        .not_checked
        .iter()
        .map(|it| format!("{}: {}", it.what, it.why))
        .chain(report.notes.clone());
    let asked_title = progress(&report.requirements).map_or("Asked".to_owned(), |it| format!("Asked: {it}"));
    [
        report
            .survey
            .heading
            .iter()
            .map(|heading| printable(&describe(heading)).bold().to_string())
            .collect(),
        section(&asked_title, asked(report), NOTHING_ASKED),
        section("Tested", tested.collect(), ""),
        section(
            "Worth reading",
            others.into_iter().map(warning).chain(waived).chain(facts).collect(),
            "Nothing.",
        ),
        section("Not checked", not_checked.map(|line| row("", line)).collect(), "Nothing."),
        verdict(report),
    ]
    .join("\n\n")
}

fn asked(report: &Report) -> Vec<Row> {
    let mut required: Vec<&Requirement> = report.requirements.iter().collect();
    // What is cut off is then what matters least.
    if required.len() > MOST_ROWS {
        required.sort_by_key(|it| (it.standing == Standing::Open, it.standing));
    }
    let describe = |it: &Requirement, is_optional: bool| {
        let (style, detail) = match it.standing {
            Standing::Proven => (Style::new().green(), format!(" · by {}", it.tests.join(", "))),
            Standing::Unproven => (Style::new().red(), format!(" · {}", it.proof)),
            Standing::Open if !is_optional => (Style::new().yellow(), String::new()),
            Standing::Open | Standing::Ticked => (Style::new(), String::new()),
        };
        let optional = if is_optional { " (optional)" } else { "" };
        let text =
            format!("{}{optional}{detail} · {}:{}", excerpt(&it.text, MOST_CHARS / 2), it.path, it.line);
        Row { label: it.standing.name(), style, text }
    };
    required
        .into_iter()
        .map(|it| describe(it, false))
        .chain(report.wishes.iter().map(|it| describe(it, true)))
        .collect()
}

fn warning((finding, was_ignored): (&Finding, bool)) -> Row {
    let style = match finding.tier {
        Tier::Extreme => Style::new().red(),
        Tier::High => Style::new().yellow(),
        Tier::Medium => Style::new().cyan(),
    };
    let place = finding.location().map(|place| format!("{place}: ")).unwrap_or_default();
    let ignored = if was_ignored { ", which the agent ignored" } else { "" };
    let text = format!(
        "{place}{} ({} {}{ignored})",
        excerpt(&finding.message, MOST_CHARS),
        finding.rule,
        finding.id
    );
    Row { label: finding.tier.name(), style, text }
}

fn section(title: &str, rows: Vec<Row>, if_empty: &str) -> String {
    let mut lines = vec![title.bold().to_string()];
    lines.extend(rows.iter().take(MOST_ROWS).map(|Row { label, style, text }| match *label {
        // The sign keeps a CI runner from reading a leading `::` as a command.
        "" => format!("  - {}", printable(text)),
        _ => format!("  {} {}", format!("{label:<8}").style(*style), printable(text)),
    }));
    lines.extend(match rows.len() {
        0 => Some(format!("  {if_empty}")),
        length if length > MOST_ROWS => {
            Some(format!("  … and {} more; `--format markdown` lists them.", length - MOST_ROWS))
        }
        _ => None,
    });
    lines.join("\n")
}

fn verdict(report: &Report) -> String {
    if let Some(trial) = crate::output::terminal::trial(report) {
        return trial;
    }
    let blocking: Vec<&Finding> =
        report.findings.iter().filter(|finding| report.is_blocking(finding)).collect();
    let mut rules: Vec<&str> = blocking.iter().map(|finding| finding.rule.name()).collect();
    rules.sort_unstable();
    rules.dedup();
    match blocking.len() {
        0 => "Nothing here blocks.".to_owned(),
        number => format!(
            "The gate would block on {}: {}.",
            count(number, "finding"),
            printable(&list_some(&rules, 5))
        ),
    }
}
