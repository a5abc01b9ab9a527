//! Gathers what shows who asked for a change: the lock, the conversation, and the history of the branch.

use anyhow::Result;

use super::conversation;
use super::gate::Gate;
use crate::checks::intent;
use crate::model::{Finding, RuleId, Snapshot, Tier};
use crate::system::ancestors;

impl Gate<'_> {
    /// Each source costs time, so it is read only while there is a finding that it could change.
    pub(super) fn weigh_by_intent(
        &self,
        mut findings: Vec<Finding>,
        notes: &mut Vec<String>,
    ) -> Result<Vec<Finding>> {
        let warns = |findings: &[Finding]| {
            findings.iter().any(|it| it.tier > Tier::Medium && !it.subjects.is_empty())
        };
        let has_removal =
            |findings: &[Finding]| findings.iter().any(|it| it.tier > Tier::Medium && intent::is_removal(it));
        let is_local = !self.submission.is_committed();
        if warns(&findings)
            && is_local
            && let Some(parent) = self.parent_of_amended()?
        {
            // The message is that of the whole commit, of which only the amendment is in sight.
            findings.retain(|finding| finding.rule != RuleId::MessageUnsupported);
            let against = self.against(&parent, &findings)?;
            findings = findings
                .into_iter()
                .map(|finding| against.weigh(finding, "the commit being amended"))
                .collect();
        }
        if has_removal(&findings)
            && (is_local || self.options.pushes_head)
            && let Some(start) = self.start_of_branch()
        {
            let against = self.against(&self.repo.snapshot(&start)?, &findings)?;
            let weigh = |finding: Finding| {
                if intent::is_removal(&finding) { against.weigh(finding, "this branch") } else { finding }
            };
            findings = findings.into_iter().map(weigh).collect();
        }
        if has_removal(&findings) || findings.iter().any(|finding| finding.rule == RuleId::TestVacuous) {
            // A lock that cannot be read is for its own check to report.
            let (locks, _) = self.current_locks().unwrap_or_default();
            let locks = [locks, self.task_lists_in(&self.submission.after)?].concat();
            let earlier =
                [self.locks_in(&self.submission.before)?, self.task_lists_in(&self.submission.before)?]
                    .concat();
            findings = findings
                .into_iter()
                .map(|finding| intent::weigh_by_lock(finding, &locks, &earlier))
                .collect();
        }
        if findings.iter().any(|finding| finding.tier == Tier::Extreme) && !self.submission.is_edited() {
            let removals = match self.turn(notes)? {
                Ok(turn) => turn.removals.clone(),
                Err(_) if is_local || self.options.pushes_head => {
                    conversation::latest_removals(&self.repo.place)
                }
                Err(_) => return Ok(findings),
            };
            let weigh = |finding: Finding| {
                if removals.has_order_for(&finding) { removals.weigh(finding) } else { finding }
            };
            findings = findings.into_iter().map(weigh).collect();
        }
        Ok(findings)
    }

    /// An agent may have committed on another branch and merged that, which does not make its work the start.
    fn start_of_branch(&self) -> Option<String> {
        let began_here = |start: &String| {
            self.submission.before.tree.as_ref().is_some_and(|tree| self.repo.has_had_since(start, tree))
        };
        self.repo.start_of_branch().filter(|start| !self.submission.is_edited() || began_here(start))
    }

    /// What the commit will be compared with, if it replaces HEAD. Git does not tell a hook of that.
    fn parent_of_amended(&self) -> Result<Option<Snapshot>> {
        let amends = || ancestors::git("commit", |given| given.has(&["--amend", "--amen", "--ame", "--am"]));
        if self.submission.is_edited() || !(self.options.amends || amends() == Some(true)) {
            return Ok(None);
        }
        match self.repo.commit_id("HEAD^") {
            Some(parent) => self.repo.snapshot(&parent).map(Some),
            // The first commit of a shallow clone only seems to have no parent.
            None => Ok((!self.repo.is_shallow()).then(Snapshot::default)),
        }
    }

    fn against(&self, start: &Snapshot, findings: &[Finding]) -> Result<intent::SinceStart> {
        let (before, after) = (&self.submission.before, &self.submission.after);
        Ok(intent::SinceStart::new(
            &self.diff_between(start, before)?,
            &self.diff_between(start, after)?,
            findings,
        ))
    }
}
