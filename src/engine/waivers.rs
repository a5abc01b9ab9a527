//! Applies the waivers that the judged content holds.

use std::collections::{BTreeSet, HashSet};

use anyhow::Result;

use crate::base::paths;
use crate::checks;
use crate::model::report::{NewWaiver, Waived};
use crate::model::{Delta, Finding, Report, Snapshot, Waiver, own_files};
use crate::system::git::Repo;

pub fn has_waiver(repo: &Repo, snapshot: &Snapshot, finding: &Finding) -> bool {
    read(repo, snapshot, &Waiver::path_for(&finding.id))
        .ok()
        .flatten()
        .is_some_and(|waiver| waiver.is_for(finding))
}

fn read(repo: &Repo, snapshot: &Snapshot, path: &str) -> Result<Option<Waiver>> {
    repo.text(snapshot, path, &mut Vec::new())?.map(|source| Waiver::parse(path, &source)).transpose()
}

/// Moves each finding that waivers in `content` cover to `report.waived`, and lists those that `deltas` add.
pub fn apply(
    repo: &Repo,
    content: &Snapshot,
    deltas: &[Delta],
    refuse_new: bool,
    report: &mut Report,
) -> Result<()> {
    for delta in deltas.iter().filter(|delta| paths::is_under(&delta.path, own_files::WAIVERS)) {
        if let Ok(Some(Waiver { id, rule, reason, .. })) = read(repo, content, &delta.path) {
            report.new_waivers.push(NewWaiver { id, rule, reason });
        }
    }
    let new: HashSet<String> = report.new_waivers.iter().map(|waiver| waiver.id.clone()).collect();
    let mut waivers = candidates(repo, content, report)?;
    waivers.retain(|waiver| !(refuse_new && new.contains(&waiver.id)));
    for finding in std::mem::take(&mut report.findings) {
        let used = covering(&waivers, &finding);
        if used.is_empty() {
            report.findings.push(finding);
            continue;
        }
        let mut reasons: Vec<&str> = used.iter().map(|waiver| waiver.reason.as_str()).collect();
        reasons.dedup();
        report.waived.push(Waived {
            finding,
            waivers: used.iter().map(|waiver| waiver.id.clone()).collect(),
            reason: reasons.join("; "),
            new: used.iter().any(|waiver| new.contains(&waiver.id)),
        });
    }
    if refuse_new {
        let refused: Vec<_> = report.new_waivers.iter().map(checks::policy::refused_waiver).collect();
        report.add(refused);
    }
    Ok(())
}

/// The waivers that may cover a finding of the report. One that is broken or unstaged gets a note.
fn candidates(repo: &Repo, content: &Snapshot, report: &mut Report) -> Result<Vec<Waiver>> {
    if report.findings.is_empty() {
        return Ok(Vec::new());
    }
    let mut others = repo.list(content, own_files::WAIVERS)?;
    let named: BTreeSet<String> =
        report.findings.iter().map(|finding| Waiver::path_for(&finding.id)).collect();
    let mut waivers = Vec::new();
    for path in named {
        match others.remove(&path).map(|_| read(repo, content, &path)) {
            Some(Ok(waiver)) => waivers.extend(waiver),
            Some(Err(error)) => report.notes.push(format!("a waiver was ignored: {error:#}")),
            None if repo.file(&path).exists() => {
                report
                    .notes
                    .push(format!("{path} is not part of this commit, so it waives nothing; stage it too"));
            }
            None => {}
        }
    }
    if report
        .findings
        .iter()
        .any(|finding| !finding.losses().is_empty() && covering(&waivers, finding).is_empty())
    {
        waivers.extend(others.keys().filter_map(|path| read(repo, content, path).ok().flatten()));
    }
    Ok(waivers)
}

/// The finding's own waiver, or else those that excuse all of its losses between them.
fn covering<'a>(waivers: &'a [Waiver], finding: &Finding) -> Vec<&'a Waiver> {
    if let Some(own) = waivers.iter().find(|waiver| waiver.is_for(finding)) {
        return vec![own];
    }
    let mut open: HashSet<_> = finding.losses().iter().collect();
    let mut used = Vec::new();
    for waiver in waivers {
        let left = open.len();
        waiver.losses(&finding.rule).iter().for_each(|loss| _ = open.remove(loss));
        used.extend((open.len() < left).then_some(waiver));
    }
    if open.is_empty() { used } else { Vec::new() }
}
