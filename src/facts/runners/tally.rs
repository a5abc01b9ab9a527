//! Lines that count tests, and whose they are.

use std::sync::LazyLock;

use super::Summary;
use super::descriptor::{OwnTally, Runner, TallyLine};
use super::figures::{Figures, Label};
use super::known::RUNNERS;

/// No runner's tally is longer.
const MAX_TALLY_BYTES: usize = 300;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// A whole run.
    Run,
    /// One figure of a summary that takes several lines.
    Figure,
    /// Files or classes, which a later tally of tests includes.
    Group,
    /// A running total, which replaces the one before.
    Running,
}

#[derive(Debug)]
pub struct Tally {
    pub counts: Summary,
    pub scope: Scope,
    /// Whether it tells how many passed, so that zero means none.
    pub is_conclusive: bool,
}

static OWN_TALLIES: LazyLock<Vec<OwnTally>> =
    LazyLock::new(|| RUNNERS.iter().filter_map(|runner| runner.own_tally).collect());

/// Every runner's lines, in the order in which they are tried.
static LINES: LazyLock<Vec<(&Runner, &TallyLine)>> = LazyLock::new(|| {
    let mut lines: Vec<_> =
        RUNNERS.iter().flat_map(|runner| runner.tallies.iter().map(move |line| (runner, line))).collect();
    lines.sort_by_key(|(_, line)| line.wording);
    lines
});

pub fn read(line: &str) -> Option<Tally> {
    if line.len() > MAX_TALLY_BYTES || !line.bytes().any(|c| c.is_ascii_digit()) {
        return None;
    }
    if let Some(own) = OWN_TALLIES.iter().find(|own| (own.claims)(line)) {
        return (own.read)(line);
    }
    let figures = Figures::read(line)?;
    let &(runner, &TallyLine { scope, .. }) = LINES.iter().find(|(_, known)| known.fits(line))?;
    if !(runner.is_tally)(line, &figures) {
        return None;
    }
    let count = |label| figures.sum(label).unwrap_or(0);
    let (failed, skipped) = (count(Label::Failed) + count(Label::Error), count(Label::Skipped));
    let total = figures.sum(Label::Total).filter(|_| !runner.repeats_total);
    let passed = figures.sum(Label::Passed);
    let is_conclusive = scope == Scope::Run || passed.or(total).is_some();
    let passed = passed.unwrap_or(total.unwrap_or(0).saturating_sub(failed + skipped));
    let counts = Summary { runner: runner.name, passed, failed, skipped, ..Summary::default() };
    Some(Tally { counts, scope, is_conclusive })
}
