//! The `allow` command.

use std::collections::HashSet;

use anyhow::{Context, Result, ensure};

use super::Exit;
use crate::base::text::{count, printable};
use crate::engine::evidence::known;
use crate::engine::{self, Options, Policy, Stage, Submission};
use crate::facts::evidence::{AcceptedFailures, FailureSet};
use crate::model::Finding;
use crate::model::Report;
use crate::model::{LogLine, RuleId, Subject, Waiver, own_files};
use crate::output::{err, out, print_notes};
use crate::system::files::{self, Access};
use crate::system::git::Repo;
use crate::system::store::{log, recent_findings};

/// Waive findings: a person's decision, written to a tracked file and staged
#[derive(clap::Args)]
#[command(after_help = "Examples:
  harsh-critic allow 3fa9c2d1 --reason \"The v1 export was retired\"
  harsh-critic allow --all --reason \"The v1 API was retired\"
  harsh-critic allow --prune")]
pub struct Args {
    /// The ids of the findings, as the report shows them
    #[arg(value_name = "ID", required_unless_present_any = ["prune", "all"], requires = "reason")]
    ids: Vec<String>,
    /// Waive every finding of the last blocked run, in one file
    #[arg(long, conflicts_with_all = ["ids", "prune"], requires = "reason")]
    all: bool,
    /// Why the finding is acceptable
    #[arg(long, value_name = "TEXT")]
    reason: Option<String>,
    /// Remove the waivers that neither the staged change nor this branch needs
    #[arg(long, conflicts_with = "ids")]
    prune: bool,
    /// Where this branch began [default: the default branch]
    #[arg(long, value_name = "REV")]
    base: Option<String>,
}

pub fn run(args: Args) -> Result<Exit> {
    let repo = Repo::current()?;
    if args.prune {
        return prune(&repo, args.base);
    }
    let reason = args.reason.unwrap_or_default();
    ensure!(!reason.trim().is_empty(), "a waiver needs a reason; say why with --reason");
    if args.all {
        let findings = recent_findings::of_last_blocked_run(&repo.place);
        let waiver = Waiver::for_run(&findings, &reason)
            .context("no run has been blocked here; run `harsh-critic before_commit` first")?;
        for finding in &findings {
            out(printable(&format!("Waived {}: {}", finding.rule, finding.message)));
        }
        let path = stage(&repo, &waiver, &findings)?;
        out(format!("Staged {path}, for {}.", count(findings.len(), "finding")));
        return Ok(Exit::Pass);
    }
    let mut known = recent_findings::findings(&repo.place);
    if !args.ids.iter().all(|id| known.iter().any(|finding| finding.id == *id)) {
        for report in current_reports(&repo, args.base)? {
            known.extend(
                report.findings.into_iter().chain(report.waived.into_iter().map(|used| used.finding)),
            );
        }
    }
    let find = |id: &String| {
        let finding = known.iter().find(|finding| finding.id == *id);
        finding.with_context(|| {
            format!("no finding has the id `{id}`; run `harsh-critic before_commit` to see the ids")
        })
    };
    for finding in args.ids.iter().map(find).collect::<Result<Vec<_>>>()? {
        let path = stage(&repo, &Waiver::new(finding, &reason), std::slice::from_ref(finding))?;
        out(printable(&format!("Waived {}: {} Staged {path}", finding.rule, finding.message)));
    }
    Ok(Exit::Pass)
}

/// Writes, stages and logs the waiver of these findings, and returns its path.
fn stage(repo: &Repo, waiver: &Waiver, findings: &[Finding]) -> Result<String> {
    let path = Waiver::path_for(&waiver.id);
    files::write(&files::inside(repo.root(), &path)?, waiver.to_toml()?, Access::Shared)?;
    repo.git.run(&["add", "--force", "--sparse", "--", &path])?;
    accept_failures(repo, findings, &waiver.reason);
    let origin = super::origin("allow", repo);
    let line = |finding| LogLine { waived: Some(waiver.reason.clone()), ..origin.line_for(finding) };
    if let Some(warning) = log::append_or_warn(&Vec::from_iter(findings.iter().map(line))) {
        err(format!("harsh-critic: {warning}"));
    }
    Ok(path)
}

/// The failed tests that the findings name are known from now on. The waiver holds either way.
fn accept_failures(repo: &Repo, findings: &[Finding], reason: &str) {
    let is_failure =
        |finding: &&Finding| matches!(finding.rule, RuleId::EvidenceFailing | RuleId::EvidenceKnownFailures);
    let tests: Vec<&Subject> =
        findings.iter().filter(is_failure).flat_map(|finding| &finding.subjects).collect();
    if tests.is_empty() {
        return;
    }
    let add = |sets: &mut Vec<FailureSet>| {
        for of_run in tests.chunk_by(|one, next| one.part == next.part) {
            let new = AcceptedFailures::from(vec![FailureSet {
                command: of_run[0].part.clone().unwrap_or_default(),
                reason: Some(reason.to_owned()),
                tests: of_run.iter().map(|test| test.name.clone()).collect(),
            }]);
            let tests = new.added_since(&AcceptedFailures::from(sets.clone())).into_iter().cloned().collect();
            sets.push(FailureSet { tests, ..new.accepted[0].clone() });
        }
    };
    let mut notes = Vec::new();
    match Policy::in_force(repo.root())
        .and_then(|policy| known::accept(repo, &policy.config, add, &mut notes))
    {
        Ok(()) => _ = out(format!("Staged {}, so that only new failures block.", own_files::KNOWN_FAILURES)),
        Err(error) => notes.push(format!("the waiver holds for this change alone: {error:#}")),
    }
    print_notes(&notes);
}

/// What the gate says about the staged change and about the branch.
fn current_reports(repo: &Repo, base: Option<String>) -> Result<Vec<Report>> {
    let mut submissions = vec![Submission::staged(repo)?];
    if let Some(base) = base.or_else(|| repo.default_branch(None)) {
        let branch = Submission::range(repo, &base, "HEAD")?;
        if !branch.history().is_empty() {
            let stage = Stage::Committed { commits: branch.history().to_vec() };
            submissions.push(Submission { before: branch.before.clone(), after: repo.staged()?, stage });
            submissions.push(branch);
        }
    }
    submissions.iter().map(|submission| engine::judge(repo, submission, &Options::default())).collect()
}

fn prune(repo: &Repo, base: Option<String>) -> Result<Exit> {
    let mut needed = HashSet::new();
    for report in current_reports(repo, base)? {
        let used = report.waived.iter().flat_map(|used| &used.waivers);
        needed.extend(
            report.findings.iter().map(|finding| &finding.id).chain(used).map(|id| Waiver::path_for(id)),
        );
    }
    let stored = repo.list(&repo.staged()?, own_files::WAIVERS)?.into_keys();
    let spent: Vec<String> =
        stored.filter(|path| path.ends_with(".toml") && !needed.contains(path)).collect();
    for path in &spent {
        files::inside(repo.root(), path)?;
        repo.git.run(&["rm", "--quiet", "--force", "--", path])?;
        out(printable(&format!("Removed {path}")));
    }
    out(format!("{} removed from the work tree and the index.", count(spent.len(), "spent waiver")));
    Ok(Exit::Pass)
}
