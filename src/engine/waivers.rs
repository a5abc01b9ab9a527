//! Applies the waivers that the judged content holds.

use std::collections::{BTreeSet, HashMap, HashSet};

use anyhow::Result;

use crate::base::paths;
use crate::checks;
use crate::model::report::{NewWaiver, Waived};
use crate::model::{Delta, Finding, Report, RuleId, Snapshot, Subject, Waiver, own_files};
use crate::system::git::Repo;

/// Waivers, filed by what they cover.
#[derive(Default)]
pub struct Waivers {
    all: Vec<Waiver>,
    by_finding: HashMap<(String, RuleId), usize>,
    by_loss: HashMap<(RuleId, Subject), usize>,
}

impl Waivers {
    /// Those in `content` that may cover one of `findings`. One that is broken or unstaged gets a note.
    pub fn for_findings(
        repo: &Repo,
        content: &Snapshot,
        findings: &[Finding],
        notes: &mut Vec<String>,
    ) -> Result<Waivers> {
        let mut waivers = Waivers::default();
        if findings.is_empty() {
            return Ok(waivers);
        }
        let mut unread = repo.list(content, own_files::WAIVERS)?;
        let of_runs = unread.keys().filter(|path| Waiver::is_id_of_a_run(paths::file_name(path))).cloned();
        let named: BTreeSet<String> =
            findings.iter().map(|finding| Waiver::path_for(&finding.id)).chain(of_runs).collect();
        for path in named {
            match unread.remove(&path).map(|_| read(repo, content, &path)) {
                Some(Ok(waiver)) => waivers.extend(waiver),
                Some(Err(error)) => notes.push(format!("a waiver was ignored: {error:#}")),
                None if repo.file(&path).exists() => {
                    notes.push(format!(
                        "{path} is not part of this commit, so it waives nothing; stage it too"
                    ));
                }
                None => {}
            }
        }
        if findings.iter().any(|finding| !finding.losses().is_empty() && waivers.covering(finding).is_empty())
        {
            waivers.extend(unread.keys().filter_map(|path| read(repo, content, path).ok().flatten()));
        }
        Ok(waivers)
    }

    fn extend(&mut self, waivers: impl IntoIterator<Item = Waiver>) {
        for waiver in waivers {
            let at = self.all.len();
            self.by_finding.extend(waiver.findings().map(|(id, rule)| ((id.to_owned(), rule.clone()), at)));
            self.by_loss.extend(waiver.losses().map(|(rule, subject)| ((rule.clone(), subject.clone()), at)));
            self.all.push(waiver);
        }
    }

    fn without(self, ids: &HashSet<String>) -> Waivers {
        let mut rest = Waivers::default();
        rest.extend(self.all.into_iter().filter(|waiver| !ids.contains(&waiver.id)));
        rest
    }

    /// The finding's own waiver, or else those that excuse all of its losses between them.
    pub fn covering(&self, finding: &Finding) -> Vec<&Waiver> {
        let own = self.by_finding.get(&(finding.id.clone(), finding.rule.clone()));
        let of_loss = |loss: &Subject| self.by_loss.get(&(finding.rule.clone(), loss.clone()));
        let used =
            own.map(|at| BTreeSet::from([at])).or_else(|| finding.losses().iter().map(of_loss).collect());
        used.into_iter().flatten().map(|at| &self.all[*at]).collect()
    }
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
            report.new_waivers.push(NewWaiver { id, rule, reason, path: delta.path.clone() });
        }
    }
    let new: HashSet<String> = report.new_waivers.iter().map(|waiver| waiver.id.clone()).collect();
    let mut waivers = Waivers::for_findings(repo, content, &report.findings, &mut report.notes)?;
    if refuse_new {
        waivers = waivers.without(&new);
    }
    for finding in std::mem::take(&mut report.findings) {
        let used = waivers.covering(&finding);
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
