//! The `log` command, and the filter that it shares with `stats` and `improve`.

use std::collections::VecDeque;
use std::path::PathBuf;

use anyhow::{Context, Result};
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp};

use super::{Exit, Listing};
use crate::base::text::{count, printable};
use crate::model::LogLine;
use crate::output::{err, out};
use crate::system::git::Place;
use crate::system::store::log;

/// Read the log
#[derive(clap::Args)]
#[command(after_help = "Examples:
  harsh-critic log --repo . --tier extreme --since 7d
  harsh-critic log --rule test-deleted --format json")]
pub struct Args {
    #[command(flatten)]
    filter: Filter,
    /// Only the newest N lines
    #[arg(long, value_name = "N")]
    last: Option<usize>,
    /// JSON is one object a line
    #[arg(long, value_enum, default_value_t)]
    format: Listing,
}

#[derive(clap::Args)]
pub struct Filter {
    /// Only this repository: its folder, or its folder's name
    #[arg(long, alias = "repository", value_name = "DIR")]
    pub repo: Option<PathBuf>,
    /// Only these tiers
    #[arg(long, value_delimiter = ',', ignore_case = true, value_parser = ["extreme", "high", "medium", "pass", "error", "run"])]
    tier: Vec<String>,
    /// Only these rules
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    rule: Vec<String>,
    /// From this time on: a date (UTC), a timestamp, or an age such as 12h, 7d or 2w
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    since: Option<Timestamp>,
    /// Before this time
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    until: Option<Timestamp>,
}

fn parse_time(text: &str) -> Result<Timestamp> {
    let unzoned = || TimeZone::UTC.to_timestamp(text.parse::<DateTime>().ok()?).ok();
    let ago = || {
        let now = Timestamp::now().to_zoned_datetime(TimeZone::UTC);
        Some(now.checked_sub(text.parse::<Span>().ok()?.abs()).ok()?.timestamp())
    };
    text.parse()
        .ok()
        .or_else(unzoned)
        .or_else(ago)
        .context("write a date such as 2026-03-01, or an age such as 7d")
}

impl Filter {
    /// Streams the matching lines until `visit` returns false, and reports the damaged ones.
    pub fn scan(&self, mut visit: impl FnMut(LogLine) -> bool) -> Result<usize> {
        let repository = self
            .repo
            .as_ref()
            .map(|folder| Place::find(folder).map_or_else(|| folder.clone(), |place| place.root));
        let damaged = log::scan(|line| {
            let is_here = |wanted: &PathBuf| {
                line.repository.as_ref().is_some_and(|name| PathBuf::from(name).ends_with(wanted))
            };
            let matches = repository.as_ref().is_none_or(is_here)
                && (self.tier.is_empty()
                    || self.tier.iter().any(|tier| tier.eq_ignore_ascii_case(&line.tier)))
                && (self.rule.is_empty() || self.rule.contains(&line.pattern))
                && self.since.is_none_or(|since| line.time().is_some_and(|time| time >= since))
                && self.until.is_none_or(|until| line.time().is_some_and(|time| time < until));
            !matches || visit(line)
        })?;
        if damaged > 0 {
            err(format!("harsh-critic: skipped {} of the log", count(damaged, "damaged line")));
        }
        Ok(damaged)
    }
}

pub fn run(args: Args) -> Result<Exit> {
    let show = |line: LogLine| match args.format {
        Listing::Json => out(serde_json::to_string(&line).unwrap_or_default()),
        Listing::Text => out(printable(&describe(&line))),
    };
    let mut newest = VecDeque::new();
    let mut matched = 0;
    args.filter.scan(|line| {
        matched += 1;
        let Some(most) = args.last else { return show(line) };
        newest.push_back(line);
        newest.drain(..newest.len().saturating_sub(most));
        true
    })?;
    newest.into_iter().all(show);
    if matched == 0 {
        err(printable(&format!("harsh-critic: nothing matches in {}", log::file()?.display())));
    }
    Ok(Exit::Pass)
}

fn describe(line: &LogLine) -> String {
    let time = line.time().map_or_else(|| line.timestamp.clone(), |time| format!("{time:.0}"));
    let repository = line.repository.as_deref().map(crate::base::paths::file_name);
    let place = [repository, line.path.as_deref()].into_iter().flatten().collect::<Vec<_>>().join(":");
    let waived = line.waived.as_ref().map(|reason| format!("(waived: {reason})"));
    let parts =
        [Some(&place), Some(&line.text), line.evidence.as_ref(), waived.as_ref()].into_iter().flatten();
    let rest: Vec<&str> = parts.map(String::as_str).filter(|part| !part.is_empty()).collect();
    format!("{time} {:<7} {}  {}", line.tier, line.pattern, rest.join("  "))
}
