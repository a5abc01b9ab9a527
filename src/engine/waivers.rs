//! Applies the waivers that the judged content holds.

use anyhow::Result;

use super::Submission;
use crate::base::paths;
use crate::checks;
use crate::model::report::{NewWaiver, Waived};
use crate::model::{Delta, Finding, Report, Snapshot, Waiver, own_files};
use crate::system::git::Repo;

pub fn has_waiver(repo: &Repo, snapshot: &Snapshot, finding: &Finding) -> bool {
    read_waiver(repo, snapshot, &Waiver::path_for(&finding.id))
        .is_ok_and(|waiver| waiver.is_some_and(|waiver| waiver.rule == finding.rule))
}

fn find(repo: &Repo, submission: &Submission, finding: &Finding) -> Result<Option<Waiver>> {
    Ok(read_waiver(repo, &submission.after, &Waiver::path_for(&finding.id))?
        .filter(|waiver| waiver.rule == finding.rule))
}

fn read_waiver(repo: &Repo, snapshot: &Snapshot, path: &str) -> Result<Option<Waiver>> {
    repo.text(snapshot, path, &mut Vec::new())?.map(|source| Waiver::parse(path, &source)).transpose()
}

/// Moves each finding that a waiver covers to `report.waived`, and lists the waivers that the change adds.
pub fn apply(
    repo: &Repo,
    submission: &Submission,
    deltas: &[Delta],
    refuse_new: bool,
    report: &mut Report,
) -> Result<()> {
    let stored = if report.findings.is_empty() {
        Default::default()
    } else {
        repo.list(&submission.after, own_files::WAIVERS)?
    };
    for delta in deltas.iter().filter(|delta| paths::is_under(&delta.path, own_files::WAIVERS)) {
        if let Ok(Some(Waiver { id, rule, reason, .. })) = read_waiver(repo, &submission.after, &delta.path) {
            report.new_waivers.push(NewWaiver { id, rule, reason });
        }
    }
    for finding in std::mem::take(&mut report.findings) {
        let path = Waiver::path_for(&finding.id);
        let new = report.new_waivers.iter().any(|waiver| waiver.id == finding.id);
        match stored.get(&path).map(|_| find(repo, submission, &finding)) {
            Some(Ok(Some(waiver))) if !(new && refuse_new) => {
                report.waived.push(Waived { finding, reason: waiver.reason, new });
                continue;
            }
            Some(Err(error)) => report.notes.push(format!("a waiver was ignored: {error:#}")),
            None if repo.file(&path).exists() => {
                report
                    .notes
                    .push(format!("{path} is not part of this commit, so it waives nothing; stage it too"));
            }
            _ => {}
        }
        report.findings.push(finding);
    }
    if refuse_new {
        let refused: Vec<_> = report.new_waivers.iter().map(checks::policy::refused_waiver).collect();
        report.add(refused);
    }
    Ok(())
}
