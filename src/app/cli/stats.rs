//! The `stats` command.

use std::collections::BTreeMap;

use anyhow::Result;
use jiff::ToSpan;
use serde_json::json;

use super::log::Filter;
use super::{Exit, Listing, say};
use crate::base::text::{count, excerpt};
use crate::facts::log_history::{History, Violation};
use crate::model::Actor;
use crate::output::out;

const TREND_ROWS: i64 = 14;
const BAR_WIDTH: usize = 40;

/// Summarise the log: what was stopped and whose it was, each rule, the trend and the repeats
#[derive(clap::Args)]
#[command(after_help = "Example:\n  harsh-critic stats --repo . --since 30d")]
pub struct Args {
    #[command(flatten)]
    filter: Filter,
    #[arg(long, value_enum, default_value_t)]
    format: Listing,
}

pub fn run(args: Args) -> Result<Exit> {
    let mut history = History::default();
    let damaged = args.filter.scan(|line| {
        history.add(line);
        true
    })?;
    let repeats: Vec<&Violation> =
        history.violations().into_iter().filter(|violation| violation.reports > 1).take(10).collect();
    if args.format == Listing::Json {
        let repeat = |Violation { line, reports, .. }: &&Violation| json!({"rule": line.pattern, "id": line.id, "text": line.text, "reports": reports});
        out(format!(
            "{:#}",
            json!({
                "version": 1,
                "lines": history.lines,
                "damaged": damaged,
                "passes": history.passes,
                "by": history.totals(),
                "blocks_in_trial": history.blocks_in_trial,
                "runs": history.runs,
                "rules": history.rules().into_iter().collect::<BTreeMap<_, _>>(),
                "blocks_per_day": history.blocks_per_day,
                "repeats": repeats.iter().map(repeat).collect::<Vec<_>>(),
            })
        ));
        return Ok(Exit::Pass);
    }
    say([format!("{}, {}", count(history.lines, "log line"), count(history.passes, "clean run"))]);
    say((history.blocks_in_trial > 0).then(|| {
        format!("{} fell in a trial, and stopped nothing.", count(history.blocks_in_trial, "block"))
    }));
    section("", actors(&history));
    section("", table(&history));
    section(
        "Second opinions and proofs",
        history.runs.iter().map(|(tool, outcomes)| runs(tool, outcomes)).collect(),
    );
    section("Blocks over time (UTC)", trend(&history));
    let describe = |Violation { line, reports, .. }: &&Violation| {
        let what = format!("{} {}", line.text, line.evidence.as_deref().unwrap_or_default());
        format!("{reports:>5}×  {}: {}", line.pattern, excerpt(&what, 100))
    };
    section("Most repeated", repeats.iter().map(describe).collect());
    Ok(Exit::Pass)
}

fn section(title: &str, lines: Vec<String>) {
    if !lines.is_empty() {
        say([String::new()].into_iter().chain((!title.is_empty()).then(|| title.to_owned())).chain(lines));
    }
}

fn actors(history: &History) -> Vec<String> {
    let has_trial = history.blocks_in_trial > 0;
    let row = |who: &str, [stopped, in_trial, others @ ..]: [String; 5]| {
        let cells = [stopped].into_iter().chain(has_trial.then_some(in_trial)).chain(others);
        format!("{who:<8}{}", cells.map(|cell| format!("{cell:>19}")).collect::<String>())
    };
    let header = ["shortcuts stopped", "shortcuts in trial", "runs asked for", "warnings", "clean runs"];
    let totals = history.totals();
    let rows = totals.iter().map(|(actor, it)| {
        let who = match actor {
            Actor::Agent => "agents",
            Actor::Person => "people",
            Actor::Ci => "CI",
            Actor::Unknown => "unknown",
        };
        let numbers =
            [it.shortcuts_stopped, it.shortcuts_in_trial, it.runs_asked_for, it.warnings, it.clean_runs];
        row(who, numbers.map(|number| number.to_string()))
    });
    (!totals.is_empty()).then(|| row("who", header.map(str::to_owned))).into_iter().chain(rows).collect()
}

fn runs(tool: &str, outcomes: &BTreeMap<String, usize>) -> String {
    let each: Vec<_> = outcomes.iter().map(|(outcome, number)| format!("{number} {outcome}")).collect();
    format!("{tool:<6}{}: {}", count(outcomes.values().sum(), "run"), each.join(", "))
}

fn table(history: &History) -> Vec<String> {
    let rules = history.rules();
    let Some(width) = rules.iter().map(|(id, _)| id.chars().count().clamp(4, 40)).max() else {
        return Vec::new();
    };
    let row = |id: &str, cells: [String; 6]| {
        format!("{id:<width$}{}", cells.map(|cell| format!("{cell:>10}")).concat())
    };
    let header =
        row("rule", ["blocks", "warnings", "findings", "repeats", "fixed", "waived"].map(str::to_owned));
    let rows = rules.iter().map(|(id, rule)| {
        row(
            id,
            [rule.blocks, rule.warnings, rule.findings, rule.repeats, rule.fixed, rule.waived]
                .map(|number| number.to_string()),
        )
    });
    [header].into_iter().chain(rows).collect()
}

/// One bar for each period, with as many days in a period as keeps the chart short.
fn trend(history: &History) -> Vec<String> {
    let days = &history.blocks_per_day;
    let (Some((first, _)), Some((last, _))) = (days.first_key_value(), days.last_key_value()) else {
        return Vec::new();
    };
    let period = i64::from((*last - *first).get_days()) / TREND_ROWS + 1;
    let starts = first.series(period.days()).take_while(|start| start <= last);
    let bars: Vec<_> = starts
        .map(|start| {
            (
                start,
                days.range(start..=start.saturating_add((period - 1).days()))
                    .map(|(_, blocks)| blocks)
                    .sum::<usize>(),
            )
        })
        .collect();
    let tallest = bars.iter().map(|(_, blocks)| *blocks).max().unwrap_or_default().max(BAR_WIDTH);
    bars.into_iter()
        .map(|(start, blocks)| {
            format!("{start} {blocks:>5} {}", "█".repeat((blocks * BAR_WIDTH).div_ceil(tallest)))
        })
        .collect()
}
