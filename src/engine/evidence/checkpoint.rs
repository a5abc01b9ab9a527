//! `--wip`: lets unfinished work be saved, and remembers that it was.

use anyhow::Result;

use super::Inert;
use crate::engine::gate::Gate;
use crate::model::{Check, Finding, Report, RuleId, Tier};
use crate::system::git::Repo;
use crate::system::store::checkpoints::{self, Checkpoint};

/// Enough to know the commit again, and few enough for a command line.
const MOST_FILES: usize = 50;

impl Gate<'_> {
    /// A commit that is already made gets no such grace.
    pub(in crate::engine) fn is_checkpoint(&self) -> bool {
        self.options.wip && !self.submission.is_committed()
    }

    /// Lowers open requirements, and what the evidence check finds, to warnings.
    pub(in crate::engine) fn apply_wip(&self, report: &mut Report) -> Result<()> {
        if !self.is_checkpoint() {
            return Ok(());
        }
        // One step below what blocks, as far as the tiers go.
        let lowered = if report.fail_on > Some(Tier::High) { Tier::High } else { Tier::Medium };
        let mut is_unproven = false;
        for finding in &mut report.findings {
            let is_unmet = is_of_evidence(finding) && finding.tier > Tier::Medium;
            if is_unmet || finding.rule == RuleId::RequirementOpen {
                finding.tier = finding.tier.min(lowered);
                finding.message.push_str(" (work in progress)");
            }
            is_unproven |= is_unmet;
        }
        report.add([]);
        let inert = Inert::new(self.config)?;
        let code = self.deltas.iter().filter(|delta| !inert.holds(&delta.path)).take(MOST_FILES);
        let checkpoint = Checkpoint {
            parent: self.repo.commit_id("HEAD"),
            branch: self.repo.branch(),
            files: code.map(|delta| (delta.path.clone(), delta.after.clone())).collect(),
        };
        if is_unproven && !checkpoint.files.is_empty() {
            checkpoints::add(&self.repo.place, checkpoint, &mut report.notes);
        }
        Ok(())
    }
}

fn is_of_evidence(finding: &Finding) -> bool {
    finding.rule.built_in().is_some_and(|rule| rule.check == Check::Evidence)
}

/// The checkpoints in the history of `tip` that no run has made good yet.
pub fn open_at(repo: &Repo, tip: &str, warnings: &mut Vec<String>) -> Vec<Checkpoint> {
    let mut open = checkpoints::load(&repo.place, warnings);
    open.retain(|Checkpoint { parent, branch, files }| {
        let commits =
            repo.commits_to(&Vec::from_iter(files.keys().map(String::as_str)), parent.as_deref(), tip);
        let holds_its_work = |commit: &String| {
            let content = repo.snapshot(commit).unwrap_or_default();
            files.iter().any(|(path, saved)| repo.entry(&content, path).is_ok_and(|entry| entry == *saved))
        };
        // A later hook may have reformatted what was saved.
        let is_its_branch = *branch == repo.branch() && repo.commit_id("HEAD") == repo.commit_id(tip);
        commits.iter().any(|commit| is_its_branch || holds_its_work(commit))
    });
    open
}
