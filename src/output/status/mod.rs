//! One page on a piece of work: what was asked, what was tested, what to read, and what was not checked.

mod json;
mod markdown;
mod terminal;

use jiff::Timestamp;

use crate::base::text::{count, list_some};
use crate::model::report::{Requirement, Standing};
use crate::model::survey::{Coverage, Heading};
use crate::model::{Finding, Report};
pub use json::render as json;
pub use markdown::render as markdown;
pub use terminal::render as terminal;

const NOTHING_ASKED: &str = "No requirement is written down for this work.";

/// "1 of 3 requirements proven, 1 only ticked", or nothing without requirements.
pub fn progress(requirements: &[Requirement]) -> Option<String> {
    let number = |standing| requirements.iter().filter(|it| it.standing == standing).count();
    let ticked = number(Standing::Ticked) + number(Standing::Unproven);
    let ticked = if ticked > 0 { format!(", {ticked} only ticked") } else { String::new() };
    let total = count(requirements.len(), "requirement");
    requirements.first().map(|_| format!("{} of {total} proven{ticked}", number(Standing::Proven)))
}

fn describe(Heading { branch, base, commits, files, uncommitted_files }: &Heading) -> String {
    let mut parts = vec![branch.clone().unwrap_or_else(|| "detached HEAD".to_owned())];
    parts.extend(base.as_ref().map(|base| format!("{} since {base}", count(*commits, "commit"))));
    parts.push(match (files, uncommitted_files) {
        (_, 0) => format!("{} changed", count(*files, "file")),
        _ => format!("{} changed, {uncommitted_files} uncommitted", count(*files, "file")),
    });
    parts.join(" · ")
}

fn coverage(coverage: &Coverage) -> String {
    match coverage {
        Coverage::NotLookedAt => "The evidence was not looked at.".to_owned(),
        Coverage::NoRun => "No test run is recorded.".to_owned(),
        Coverage::SelfReported => "The evidence only states a result; the gate recorded no run.".to_owned(),
        Coverage::Current => "That run is of this content.".to_owned(),
        Coverage::Partial(paths) => {
            format!("That run had changes that this content lacks: {}.", list_some(paths, 5))
        }
        Coverage::Outdated(paths) => {
            format!("That run does not cover this content. Changed since: {}.", list_some(paths, 5))
        }
    }
}

fn age(at: Option<Timestamp>) -> String {
    let Some(at) = at else { return "unfinished".to_owned() };
    let minutes = (Timestamp::now().as_second() - at.as_second()).max(0) as usize / 60;
    match minutes {
        0 => "just now".to_owned(),
        1..120 => format!("{} ago", count(minutes, "minute")),
        120..2880 => format!("{} ago", count(minutes / 60, "hour")),
        _ => format!("{} ago", count(minutes / 1440, "day")),
    }
}

/// A line on what `prove` did, if it has run on this content.
fn experiments(report: &Report) -> Option<String> {
    report
        .experiments
        .as_ref()
        .map(|done| format!("`prove` ran on this content. {}", super::terminal::experiments(done)))
}

/// The findings, and then the ignored warnings that are none of them. Each says whether an agent ignored it.
fn warnings(report: &Report) -> impl Iterator<Item = (&Finding, bool)> {
    let ignored = || report.survey.ignored.iter().map(|it| &it.finding);
    let current =
        report.findings.iter().map(move |finding| (finding, ignored().any(|it| it.id == finding.id)));
    current.chain(
        ignored().filter(|it| report.findings.iter().all(|finding| finding.id != it.id)).map(|it| (it, true)),
    )
}
