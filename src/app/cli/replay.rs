//! The `replay` command: the diff check, tried on past commits.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use indicatif::ProgressBar;
use serde_json::json;

use super::{Exit, Listing};
use crate::base::text::{count, printable};
use crate::engine::Policy;
use crate::engine::{self, Submission};
use crate::model::{Finding, RuleId, Tier};
use crate::output;
use crate::output::out;
use crate::system::git::{Commit, Repo};

/// Show what the diff check would have said about past commits
#[derive(clap::Args)]
#[command(after_help = "Example:\n  harsh-critic replay --last 200")]
pub struct Args {
    /// How many commits, not counting merges and the first commit
    #[arg(long, value_name = "N", default_value_t = 100)]
    last: usize,
    /// Where to start looking back
    #[arg(value_name = "REV", default_value = "HEAD")]
    tip: String,
    #[arg(long, value_enum, default_value_t)]
    format: Listing,
}

pub fn run(args: Args) -> Result<Exit> {
    let repo = Repo::current()?;
    ensure!(
        repo.commit_id(&args.tip).is_some(),
        "`{}` is not a commit, so there is no history to replay",
        args.tip
    );
    // Today's config applies, so that a team can try a policy before adopting it.
    let policy = Policy::draft(repo.root())?;
    let most = format!("--max-count={}", args.last.min(i32::MAX as usize));
    let commits =
        repo.commits(&["--min-parents=1", "--max-parents=1", &most, "--end-of-options", &args.tip])?;
    let progress = ProgressBar::new(commits.len() as u64);
    let mut judged = Vec::new();
    for commit in commits {
        let findings = Submission::commits(&repo, vec![commit.clone()])
            .and_then(|submission| engine::diff_findings(&repo, &submission, &policy));
        // One commit past a limit, or with a lost object, must not hide the others.
        let unjudged = |error| vec![Finding::new(RuleId::FileNotAnalysed, format!("Not judged: {error:#}"))];
        judged.push((commit, findings.unwrap_or_else(unjudged)));
        progress.inc(1);
    }
    progress.finish_and_clear();
    out(match args.format {
        Listing::Text => as_text(&judged),
        Listing::Json => as_json(&judged),
    });
    Ok(Exit::Pass)
}

type Judged = (Commit, Vec<Finding>);

fn worst(findings: &[Finding]) -> Option<Tier> {
    findings.iter().map(|finding| finding.tier).max()
}

/// The numbers of commits that would have been blocked, and only warned about.
fn tally(judged: &[Judged]) -> (usize, usize) {
    let flagged: Vec<Tier> = judged.iter().filter_map(|(_, findings)| worst(findings)).collect();
    let blocked = flagged.iter().filter(|tier| **tier == Tier::Extreme).count();
    (blocked, flagged.len() - blocked)
}

fn totals(judged: &[Judged]) -> BTreeMap<&str, usize> {
    let mut totals = BTreeMap::new();
    for finding in judged.iter().flat_map(|(_, findings)| findings) {
        *totals.entry(finding.rule.name()).or_default() += 1;
    }
    totals
}

fn as_text(judged: &[Judged]) -> String {
    let mut lines = Vec::new();
    for (commit, findings) in judged.iter().filter(|(_, findings)| !findings.is_empty()) {
        lines.push(format!("{} {}", commit.short_id(), commit.subject()));
        lines.extend(findings.iter().map(|finding| {
            let place = finding.location().unwrap_or_default();
            format!("  {:<7} {} {place}: {}", finding.tier.name(), finding.rule, finding.message)
        }));
        lines.push(String::new());
    }
    let (blocked, warned) = tally(judged);
    let share = 100.0 * blocked as f64 / judged.len().max(1) as f64;
    lines.push(format!(
        "{}: {blocked} would be blocked ({share:.1}%), {warned} only warned",
        count(judged.len(), "commit")
    ));
    lines.extend(totals(judged).into_iter().map(|(rule, total)| format!("  {total:>5}  {rule}")));
    lines.iter().map(|line| printable(line)).collect::<Vec<_>>().join("\n")
}

fn as_json(judged: &[Judged]) -> String {
    let describe = |(commit, findings): &Judged| {
        let verdict =
            worst(findings).map_or("pass", |tier| if tier == Tier::Extreme { "block" } else { "warn" });
        json!({"commit": commit.id, "subject": commit.subject(), "verdict": verdict, "findings": output::json::findings(findings)})
    };
    let (blocked, warned) = tally(judged);
    let commits: Vec<_> = judged.iter().map(describe).collect();
    format!(
        "{:#}",
        json!({"version": 1, "commits": commits, "blocked": blocked, "warned": warned, "totals": totals(judged)})
    )
}
