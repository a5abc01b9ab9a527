//! `--wip`: lets unfinished work be saved, and remembers that it was.

use std::collections::HashSet;

use anyhow::Result;

use super::Inert;
use crate::base::text;
use crate::engine::gate::Gate;
use crate::model::{Check, Content, Delta, FileChange, Finding, Report, RuleId, Tier};
use crate::system::git::Repo;
use crate::system::store::checkpoints::{self, Checkpoint};

/// Enough to know the commit again, and few enough for a command line.
const MOST_FILES: usize = 50;
const MOST_READ: usize = 5;
const MOST_LINES: usize = 20;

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
        if is_unproven { self.remember_checkpoint(&mut report.notes) } else { Ok(()) }
    }

    fn remember_checkpoint(&self, notes: &mut Vec<String>) -> Result<()> {
        let inert = Inert::new(self.config)?;
        let code: Vec<Delta> =
            self.deltas.iter().filter(|it| !inert.holds(&it.path)).take(MOST_FILES).cloned().collect();
        let added_lines = |FileChange { path, before, after }| {
            let old: HashSet<String> = line_digests(&before).collect();
            (path, line_digests(&after).filter(|line| !old.contains(line)).take(MOST_LINES).collect())
        };
        let checkpoint = Checkpoint {
            parent: self.repo.commit_id("HEAD"),
            branch: self.repo.branch(),
            lines: self.repo.load(&code[..code.len().min(MOST_READ)])?.into_iter().map(added_lines).collect(),
            files: code.into_iter().map(|delta| (delta.path, delta.after)).collect(),
        };
        if !checkpoint.files.is_empty() {
            checkpoints::add(&self.repo.place, checkpoint, notes);
        }
        Ok(())
    }
}

fn line_digests(content: &Content) -> impl Iterator<Item = String> {
    let lines =
        content.text().unwrap_or_default().lines().filter(|line| line.contains(char::is_alphanumeric));
    lines.map(|line| text::digest([line.trim()])[..12].to_owned())
}

fn is_of_evidence(finding: &Finding) -> bool {
    finding.rule.built_in().is_some_and(|rule| rule.check == Check::Evidence)
}

/// The commit before the oldest checkpoint that is open here.
pub fn first_parent(repo: &Repo) -> Option<String> {
    open_at(repo, "HEAD", &mut Vec::new()).into_iter().next()?.parent
}

/// The checkpoints in the history of `tip` that no run has made good yet.
pub fn open_at(repo: &Repo, tip: &str, warnings: &mut Vec<String>) -> Vec<Checkpoint> {
    let mut open = checkpoints::load(&repo.place, warnings);
    open.retain(|Checkpoint { parent, branch, files, lines }| {
        let commits =
            repo.commits_to(&Vec::from_iter(files.keys().map(String::as_str)), parent.as_deref(), tip);
        let holds_its_work = |commit: &String| {
            let content = repo.snapshot(commit).unwrap_or_default();
            let entry = |path| repo.entry(&content, path).ok().flatten();
            let has_lines = |(path, added): (_, &Vec<String>)| {
                let now = repo.content(path, entry(path).as_ref()).unwrap_or(Content::Absent);
                let now: HashSet<String> = line_digests(&now).collect();
                !added.is_empty() && added.iter().all(|line| now.contains(line))
            };
            files.iter().any(|(path, saved)| entry(path) == *saved)
                || lines.iter().map(|(path, added)| (path.as_str(), added)).any(has_lines)
        };
        // A later hook may have reformatted what was saved.
        let is_its_branch = *branch == repo.branch() && repo.commit_id("HEAD") == repo.commit_id(tip);
        commits.iter().any(|commit| is_its_branch || holds_its_work(commit))
    });
    open
}
