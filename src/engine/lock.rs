//! Gathers the facts about the locks, and remembers what is unmet.

use std::collections::{BTreeSet, HashSet};

use anyhow::Result;

use super::{Gate, Outcome, comparison};
use crate::checks::lock::{self as check, Facts, Judgement, Proof};
use crate::finding::Tier;
use crate::git::Snapshot;
use crate::globs::{self, Globs};
use crate::lock::seen::{Memory, Seen};
use crate::lock::{self, Debt, Item, Lock, State};
use crate::report::Report;
use crate::waiver::Waiver;
use crate::{files, paths};

/// What the locks held before the change, and along the way.
#[derive(Default)]
struct Past {
    debts: Vec<Debt>,
    keys: HashSet<String>,
    finished: Vec<Item>,
}

impl Gate<'_> {
    pub(super) fn lock(&self, report: &mut Report) -> Result<Outcome> {
        let (locks, work_tree) = self.current_locks()?;
        let mut past = self.past()?;
        let memory = (!self.subject.is_committed()).then(|| Memory::open(self.repo, &mut report.notes));
        let seen = memory.as_ref().map(Memory::seen).unwrap_or_default();
        if locks.is_empty() && past.debts.is_empty() && seen.debts.is_empty() {
            return Ok(Outcome::Skipped(format!("there is no {}", paths::LOCK)));
        }
        past.keys.extend(seen.others.iter().cloned().chain(seen.debts.iter().map(|debt| debt.key.clone())));
        let needs_proof = locks.iter().flat_map(Lock::required).any(|item| !item.verify.is_empty());
        let judgement = check::check(&Facts {
            locks: &locks,
            work_tree: &work_tree,
            committed_debts: &past.debts,
            seen_debts: &seen.debts,
            earlier_keys: &past.keys,
            finished: &past.finished,
            proof: if needs_proof && !self.options.saw_passing_run {
                self.proof()?
            } else {
                Proof::Witnessed
            },
            tree: &self.repo.tree(&self.subject.after),
            require_verify: self.config.lock.require_verify,
        });
        if let Some(memory) = memory {
            memory.save(self.to_remember(&judgement, &locks), &judgement.met, &mut report.notes);
        }
        report.requirements = judgement.requirements;
        report.notes.extend(locks.into_iter().flat_map(|lock| lock.notes));
        Ok(Outcome::Ran(judgement.findings))
    }

    /// Lowers open requirements for a checkpoint commit. A commit that is already made gets no such grace.
    pub(super) fn apply_wip(&self, report: &mut Report) {
        if !self.options.wip || self.subject.is_committed() {
            return;
        }
        // One step below what blocks, as far as the tiers go.
        let lowered = if report.fail_on > Some(Tier::High) { Tier::High } else { Tier::Medium };
        for finding in report.findings.iter_mut().filter(|finding| finding.rule == "requirement-open") {
            finding.tier = finding.tier.min(lowered);
            finding.message.push_str(" (work in progress)");
        }
        report.add([]);
    }

    /// A dropped requirement is let go once the waiver for it is committed.
    fn to_remember(&self, judgement: &Judgement, locks: &[Lock]) -> Seen {
        let is_waived =
            |id: &String| matches!(self.repo.entry(&self.subject.before, &Waiver::path_for(id)), Ok(Some(_)));
        let kept = judgement.unmet.iter().filter(|(_, finding)| !finding.as_ref().is_some_and(is_waived));
        let done = locks.iter().flat_map(|lock| &lock.items).filter(|item| item.state == State::Done);
        Seen { debts: kept.map(|(debt, _)| debt.clone()).collect(), others: done.map(Item::key).collect() }
    }

    fn locks_in(&self, snapshot: &Snapshot) -> Result<Vec<Lock>> {
        let patterns = &self.config.lock.files;
        let globs = Globs::new(patterns)?;
        let mut names = BTreeSet::from([paths::LOCK.to_owned()]);
        for pattern in patterns {
            let below = self.repo.list(snapshot, globs::fixed_folder(pattern))?.into_keys();
            names.extend(below.filter(|path| globs.matches(path) && paths::is_checklist(path)));
        }
        let read = |path: String| {
            Some(self.repo.text(snapshot, &path).transpose()?.map(|text| lock::parse(&path, &text)))
        };
        names.into_iter().filter_map(read).collect()
    }

    /// The locks to judge, and the work tree's copies. An untracked lock is in both.
    fn current_locks(&self) -> Result<(Vec<Lock>, Vec<Lock>)> {
        let mut locks = self.locks_in(&self.subject.after)?;
        let mut names = BTreeSet::from([paths::LOCK.to_owned()]);
        names.extend(
            globs::on_disk(self.repo.root(), &self.config.lock.files)?
                .into_iter()
                .filter(|path| paths::is_checklist(path)),
        );
        let mut work_tree = Vec::new();
        for path in names {
            let is_tracked = locks.iter().any(|lock| lock.path == path)
                || (self.subject.is_committed() && self.repo.entry(&self.repo.head()?, &path)?.is_some());
            let text = match files::read_text(&self.repo.file(&path)) {
                Err(_) if is_tracked => None,
                read => read?,
            };
            let Some(lock) = text.map(|text| lock::parse(&path, &text)) else { continue };
            locks.extend((!is_tracked).then(|| lock.clone()));
            work_tree.extend((!self.subject.is_committed()).then_some(lock));
        }
        Ok((locks, work_tree))
    }

    fn past(&self) -> Result<Past> {
        let mut past = Past::default();
        let base = self.locks_in(&self.subject.before)?;
        past.keys.extend(base.iter().flat_map(|lock| &lock.items).map(Item::key));
        past.debts.extend(base.iter().flat_map(Lock::debts));
        // In a merge, what either side has finished or dropped on its own is not the merge's doing.
        let mut settled = HashSet::new();
        for parent in comparison::merge_parents(self.repo, self.subject)? {
            let debts: Vec<Debt> = self.locks_in(&parent.content)?.iter().flat_map(Lock::debts).collect();
            let at_fork = self.locks_in(&parent.fork)?.iter().flat_map(Lock::debts).collect::<Vec<_>>();
            settled.extend(
                at_fork
                    .into_iter()
                    .map(|debt| debt.key)
                    .filter(|key| debts.iter().all(|debt| debt.key != *key)),
            );
            past.debts.extend(debts);
        }
        past.debts.retain(|debt| !settled.contains(&debt.key));

        for commit in self.subject.history().iter().rev() {
            for lock in self.locks_in(&self.repo.snapshot(&commit.id)?)? {
                past.debts.extend(lock.debts());
                past.finished.extend(lock.required().filter(|item| item.state == State::Done).cloned());
            }
        }
        Ok(past)
    }
}
