//! Chooses the policy that judges a change, and applies its waivers.

use anyhow::Result;

use super::{Subject, comparison};
use crate::checks;
use crate::config::Config;
use crate::finding::Finding;
use crate::git::{Delta, Repo, Snapshot};
use crate::report::{NewWaiver, Report, Waived};
use crate::waiver::Waiver;
use crate::{files, paths};

pub struct Policy {
    pub config: Config,
    /// How the change loosens the policy. Until these are waived, the old policy is in force.
    pub weakenings: Vec<Finding>,
}

impl Policy {
    pub fn of(repo: &Repo, subject: &Subject, deltas: &[Delta]) -> Result<Policy> {
        let untracked = untracked_config(repo, subject)?;
        let is_touched =
            untracked.is_some() || deltas.iter().any(|delta| paths::is_under(&delta.path, paths::POLICY));
        let new = match untracked {
            Some(source) => Some(source),
            None => repo.text(&subject.after, paths::CONFIG)?,
        };
        let new = new.as_deref().map(Config::parse).transpose()?.unwrap_or_default();
        if !is_touched {
            return Ok(Policy { config: new, weakenings: Vec::new() });
        }
        let weakenings = comparison::findings(repo, subject, |before, after| {
            let newer = if *after == subject.after { Some(new.clone()) } else { stored_config(repo, after) };
            Ok(checks::policy::check(
                stored_config(repo, before).as_ref(),
                &newer.unwrap_or_default(),
                &repo.tree(after),
            ))
        })?;
        let is_approved =
            weakenings.iter().all(|finding| matches!(waiver_for(repo, subject, finding), Ok(Some(_))));
        let config = if is_approved { new } else { stored_config(repo, &subject.before).unwrap_or_default() };
        Ok(Policy { config, weakenings })
    }
}

/// A config that is broken in an older revision must not stop the commit that mends it.
fn stored_config(repo: &Repo, snapshot: &Snapshot) -> Option<Config> {
    Config::parse(&repo.text(snapshot, paths::CONFIG).ok()??).ok()
}

/// The config that `init` has written and nobody has added to git yet.
fn untracked_config(repo: &Repo, subject: &Subject) -> Result<Option<String>> {
    for snapshot in [&subject.after, &subject.before] {
        if repo.entry(snapshot, paths::CONFIG)?.is_some() {
            return Ok(None);
        }
    }
    // An older or another branch's commit is not governed by the file that HEAD tracks.
    if subject.is_committed() && repo.entry(&repo.head()?, paths::CONFIG)?.is_some() {
        return Ok(None);
    }
    files::read_text(&repo.file(paths::CONFIG))
}

fn waiver_for(repo: &Repo, subject: &Subject, finding: &Finding) -> Result<Option<Waiver>> {
    Ok(read_waiver(repo, &subject.after, &Waiver::path_for(&finding.id))?
        .filter(|waiver| waiver.rule == finding.rule))
}

fn read_waiver(repo: &Repo, snapshot: &Snapshot, path: &str) -> Result<Option<Waiver>> {
    repo.text(snapshot, path)?.map(|source| Waiver::parse(path, &source)).transpose()
}

/// Moves each finding that a waiver covers to `report.waived`, and lists the waivers that the change adds.
pub fn apply_waivers(
    repo: &Repo,
    subject: &Subject,
    deltas: &[Delta],
    refuse_new: bool,
    report: &mut Report,
) -> Result<()> {
    let stored = if report.findings.is_empty() {
        Default::default()
    } else {
        repo.list(&subject.after, paths::WAIVERS)?
    };
    for delta in deltas.iter().filter(|delta| paths::is_under(&delta.path, paths::WAIVERS)) {
        if let Ok(Some(Waiver { id, rule, reason, .. })) = read_waiver(repo, &subject.after, &delta.path) {
            report.new_waivers.push(NewWaiver { id, rule, reason });
        }
    }
    for finding in std::mem::take(&mut report.findings) {
        let path = Waiver::path_for(&finding.id);
        let new = report.new_waivers.iter().any(|waiver| waiver.id == finding.id);
        match stored.get(&path).map(|_| waiver_for(repo, subject, &finding)) {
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
