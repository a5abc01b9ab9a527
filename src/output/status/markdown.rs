//! The page for a pull request or a job summary.

use super::{NOTHING_ASKED, age, coverage, describe, experiments, progress, warnings};
use crate::base::text::printable;
use crate::model::report::{Requirement, Standing};
use crate::model::survey::Coverage;
use crate::model::{Finding, Report, RuleId};

/// GitHub drops a summary over 1 MiB.
const MOST_ROWS: usize = 300;

pub fn render(report: &Report) -> String {
    let survey = &report.survey;
    let runs = survey.runs.iter().map(|run| [format!("`{}`", run.command), run.result.clone(), age(run.at)]);
    let not_checked =
        survey.not_checked.iter().map(|it| format!("{}: {}", it.what, it.why)).chain(report.notes.clone());
    let not_checked: String =
        not_checked.take(MOST_ROWS).map(|line| format!("- {}\n", escape_markdown(&line))).collect();
    let tested = table(["Command", "Result", "When"], runs) + &paragraph(&coverage(&survey.coverage));
    let tested = tested + &experiments(report).map(|line| paragraph(&line)).unwrap_or_default();
    // The verdict on a conversation or a message has no survey.
    let is_of_a_change = survey.coverage != Coverage::NotLookedAt || !report.requirements.is_empty();
    [
        format!("## harsh-critic: {}\n\n", report.verdict()),
        crate::output::terminal::trial(report).map(|line| paragraph(&line)).unwrap_or_default(),
        survey.heading.iter().map(|heading| paragraph(&describe(heading))).collect(),
        if is_of_a_change {
            section("Asked", asked(report)) + &section("Tested", tested)
        } else {
            String::new()
        },
        section("Worth reading", worth_reading(report)),
        section("Not checked", not_checked),
    ]
    .concat()
}

fn asked(report: &Report) -> String {
    let row = |it: &Requirement, suffix: &str| {
        let sign = match it.standing {
            Standing::Proven => "✅",
            Standing::Ticked => "☑️",
            Standing::Open => "⬜",
            Standing::Unproven => "❌",
        };
        [
            format!("{sign} {}{suffix}", it.standing.name()),
            it.text.clone(),
            it.proof.clone(),
            format!("{}:{}", it.path, it.line),
        ]
    };
    let rows = report
        .requirements
        .iter()
        .map(|it| row(it, ""))
        .chain(report.wishes.iter().map(|it| row(it, ", optional")));
    let summary = progress(&report.requirements).map_or(NOTHING_ASKED.to_owned(), |it| it + ".");
    paragraph(&summary) + &table(["State", "Requirement", "Proof", "Where"], rows)
}

fn worth_reading(report: &Report) -> String {
    let findings = warnings(report).filter(|(it, _)| it.rule != RuleId::FileNotAnalysed).map(
        |(finding, was_ignored)| {
            let Finding { rule, id, message, evidence, fix, tier, .. } = finding;
            let tier = format!("{}{}", tier.name(), if was_ignored { ", ignored by the agent" } else { "" });
            [
                tier,
                rule.to_string(),
                finding.location().unwrap_or_default(),
                format!("{message} {evidence}"),
                fix.clone(),
                id.clone(),
            ]
        },
    );
    let new_waivers =
        report.new_waivers.iter().map(|new| [new.rule.name(), &new.id, &new.reason].map(str::to_owned));
    let waived = report.waived.iter().map(|used| {
        [used.finding.rule.name(), &used.finding.id, &used.finding.message, &used.reason].map(str::to_owned)
    });
    let facts = report.survey.facts.iter().map(|fact| [fact.place(), fact.text.clone()]);
    let parts = [
        ("⚠️ Waivers added by this branch", table(["Rule", "Id", "Reason"], new_waivers)),
        ("Findings", table(["Tier", "Rule", "Where", "What", "Fix", "Id"], findings)),
        ("Waivers used", table(["Rule", "Id", "Finding", "Reason"], waived)),
        ("Facts", table(["Where", "What"], facts)),
    ];
    parts
        .iter()
        .filter(|(_, table)| !table.is_empty())
        .map(|(title, table)| format!("**{title}**\n\n{table}"))
        .collect()
}

fn section(title: &str, body: String) -> String {
    format!("### {title}\n\n{}\n\n", if body.is_empty() { "Nothing." } else { body.trim_end() })
}

fn paragraph(text: &str) -> String {
    format!("{}\n\n", escape_markdown(text))
}

fn table<const N: usize>(header: [&str; N], rows: impl Iterator<Item = [String; N]>) -> String {
    let rows: Vec<_> =
        rows.map(|row| format!("| {} |\n", row.map(|cell| escape_markdown(&cell)).join(" | "))).collect();
    if rows.is_empty() {
        return String::new();
    }
    let cut = if rows.len() > MOST_ROWS {
        format!("\n{} more rows are left out.\n", rows.len() - MOST_ROWS)
    } else {
        String::new()
    };
    let rows = rows[..rows.len().min(MOST_ROWS)].concat();
    format!("| {} |\n|{}\n{rows}{cut}\n", header.join(" | "), "---|".repeat(N))
}

/// Code stays code, unless it holds a sign that could end a cell or be taken for markup.
fn escape_markdown(text: &str) -> String {
    let pieces: Vec<&str> = text.split('`').collect();
    let is_plain = |code: &&str| !code.is_empty() && !code.contains(['<', '>', '&', '|', '\\', '[', ']']);
    let is_separate = |between: &&str| !between.is_empty();
    let has_plain_code = pieces.len() % 2 == 1
        && pieces.iter().skip(1).step_by(2).all(is_plain)
        && pieces[..pieces.len() - 1].iter().skip(2).step_by(2).all(is_separate);
    if !has_plain_code {
        return escape_all(text);
    }
    let show = |(at, piece): (usize, &&str)| {
        if at % 2 == 1 { format!("`{}`", printable(piece)) } else { escape_all(piece) }
    };
    pieces.iter().enumerate().map(show).collect()
}

fn escape_all(text: &str) -> String {
    let mut escaped = String::new();
    let mut previous = ' ';
    for c in printable(text).chars() {
        match c {
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '&' => escaped.push_str("&amp;"),
            // Inside a word an underscore cannot open emphasis, and test names stay readable.
            '_' if previous.is_alphanumeric() => escaped.push(c),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' | '#' => escaped.extend(['\\', c]),
            _ => escaped.push(c),
        }
        previous = c;
    }
    escaped
}
