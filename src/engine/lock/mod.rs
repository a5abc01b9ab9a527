//! Gathers the facts about the locks, and remembers what is unmet.

mod backlog;
mod files;

use std::collections::{BTreeSet, HashSet};

use anyhow::Result;

use super::comparison;
use super::gate::{CheckOutcome, Gate};
use crate::base::paths;
use crate::checks::lock as check;
use crate::checks::lock::{Facts, Proof};
use crate::facts::lock::{Item, Lock, Owed, task_lists};
use crate::model::{Finding, Report, Snapshot, Waiver, own_files};
use crate::system;
use crate::system::store::unmet_requirements::Memory;
use files::LockFiles;

/// What the locks held before the change, and along the way.
#[derive(Default)]
struct Past {
    /// Newest first.
    owed: Vec<Owed>,
    /// Ticked in the base revision.
    settled: Vec<Item>,
    /// Ticked since, and perhaps cleared again.
    finished: Vec<Item>,
    /// In a merge, the keys of what one side has finished or dropped on its own.
    closed: HashSet<String>,
    /// In a merge, the keys of what a side left open.
    inherited: HashSet<String>,
}

fn ticked(locks: &[Lock]) -> impl Iterator<Item = Item> {
    locks.iter().flat_map(Lock::required).filter(|item| item.is_done()).cloned()
}

fn open_in(locks: &[Lock]) -> Owed {
    Owed::of(locks, |item| !item.is_done())
}

impl Gate<'_> {
    pub(super) fn lock(&self, report: &mut Report) -> Result<CheckOutcome> {
        Ok(match (self.strict_locks(report)?, self.backlogs(report)?) {
            (None, None) if self.config.lock.files.is_empty() => {
                CheckOutcome::Skipped(format!("there is no {}", own_files::LOCK))
            }
            (None, None) => {
                CheckOutcome::Skipped(format!("there is no {}, and no task list is touched", own_files::LOCK))
            }
            (strict, backlogs) => CheckOutcome::Ran(strict.into_iter().chain(backlogs).flatten().collect()),
        })
    }

    /// `None` if there is no such lock, and none was lost.
    fn strict_locks(&self, report: &mut Report) -> Result<Option<Vec<Finding>>> {
        let (locks, work_tree) = self.current_locks()?;
        let mut past = self.past()?;
        let memory = (!self.submission.is_committed()).then(|| Memory::open(self.repo, &mut report.notes));
        let mut seen = memory.as_ref().map(Memory::seen).unwrap_or_default();
        // The first release remembered the open tasks of backlogs too.
        seen.debts.retain(|debt| task_lists::may_be_strict(&debt.lock));
        let is_remembered = !seen.debts.is_empty();
        seen.debts.retain(|debt| !past.closed.contains(&debt.key));
        self.forget_what_moved(&mut seen, &locks)?;
        if is_remembered || past.owed.iter().any(|owed| !owed.debts.is_empty()) {
            past.finished.extend(self.finished_elsewhere(memory.as_ref().and_then(Memory::earlier_commit))?);
        } else if locks.is_empty() {
            return Ok(None);
        }
        let needs_proof = locks.iter().flat_map(Lock::required).any(|item| !item.verify.is_empty());
        let proof = if needs_proof { self.proof(&mut report.notes)? } else { Proof::Witnessed };
        let settled = if self.is_checkpoint() {
            past.settled
        } else {
            self.settled_before_branch(past.settled, proof)?
        };
        let discernment = self.discernment(&mut report.notes)?;
        let mut judgement = self.repo.query(&self.submission.after, |tree| {
            check::check(&Facts {
                locks: &locks,
                work_tree: &work_tree,
                committed: &past.owed,
                seen: &seen,
                settled: &settled,
                finished: &past.finished,
                inherited: &past.inherited,
                proof,
                tree,
                require_verify: self.config.lock.require_verify,
                discernment: discernment.as_ref(),
            })
        })?;
        if let Some(memory) = memory.filter(|_| !self.options.is_read_only) {
            // A dropped requirement is let go once the waiver for it is committed.
            let is_waived = |id: &String| {
                matches!(self.repo.entry(&self.submission.before, &Waiver::path_for(id)), Ok(Some(_)))
            };
            let lost =
                judgement.lost.into_iter().filter(|(_, finding)| !finding.as_ref().is_some_and(is_waived));
            judgement.owed.debts.extend(lost.map(|(debt, _)| debt));
            // A merge may be aborted, and if it is not, the commit will hold these.
            judgement.owed.debts.retain(|debt| !past.inherited.contains(&debt.key));
            memory.save(judgement.owed, &judgement.met, &mut report.notes);
        }
        (report.requirements, report.wishes) = (judgement.requirements, judgement.wishes);
        report.notes.extend(locks.into_iter().flat_map(|lock| lock.notes));
        Ok(Some(judgement.findings))
    }

    /// The lock, and those of the other files that may be as strict.
    fn lock_paths(&self, snapshot: &Snapshot) -> Result<BTreeSet<String>> {
        let mut names = LockFiles::new(self.config)?.list(self.repo, snapshot)?;
        names.retain(|path| task_lists::may_be_strict(path));
        names.insert(own_files::LOCK.to_owned());
        Ok(names)
    }

    /// The task lists, whose items may ask for a removal as a lock's do.
    pub(super) fn task_lists_in(&self, snapshot: &Snapshot) -> Result<Vec<Lock>> {
        let paths = LockFiles::new(self.config)?.list(self.repo, snapshot)?;
        Ok(paths.iter().filter_map(|path| files::read_in(self.repo, snapshot, path).ok()?).collect())
    }

    /// The ticks that are older than the branch. Those of its own commits still owe their tests.
    fn settled_before_branch(&self, mut settled: Vec<Item>, proof: Proof) -> Result<Vec<Item>> {
        let is_lost = |item: &Item| matches!(proof, Proof::Recorded(_)) && proof.lacks(item, false).is_some();
        if self.submission.history().is_empty()
            && settled.iter().any(is_lost)
            && let Some(start) = self.repo.start_of_branch()
        {
            let older: HashSet<String> =
                ticked(&self.locks_in(&self.repo.snapshot(&start)?)?).map(|it| it.key()).collect();
            settled.retain(|item| !is_lost(item) || older.contains(&item.key()));
        }
        Ok(settled)
    }

    /// The locks of another revision. One that is no text there must not stop the commit that mends it.
    pub(super) fn locks_in(&self, snapshot: &Snapshot) -> Result<Vec<Lock>> {
        let mut locks = Vec::new();
        for path in self.lock_paths(snapshot)? {
            locks.extend(self.repo.bytes(snapshot, &path)?.and_then(|bytes| files::read(&path, &bytes).ok()));
        }
        locks.retain(Lock::is_strict);
        Ok(locks)
    }

    /// The locks to judge, and the work tree's copies. An untracked lock is in both.
    pub(super) fn current_locks(&self) -> Result<(Vec<Lock>, Vec<Lock>)> {
        let mut locks = Vec::new();
        for path in self.lock_paths(&self.submission.after)? {
            locks.extend(
                self.repo
                    .bytes(&self.submission.after, &path)?
                    .map(|bytes| files::read(&path, &bytes))
                    .transpose()?,
            );
        }
        let mut names = BTreeSet::from([own_files::LOCK.to_owned()]);
        names.extend(
            system::files::matching(self.repo.root(), &self.config.lock.files)?
                .into_iter()
                .filter(|path| task_lists::may_be_strict(path)),
        );
        let mut work_tree = Vec::new();
        for path in names {
            let is_tracked = locks.iter().any(|lock| lock.path == path)
                || (self.submission.is_committed() && self.repo.entry(&self.repo.head()?, &path)?.is_some());
            let read = system::files::read(&self.repo.file(&path))
                .and_then(|bytes| bytes.map(|bytes| files::read(&path, &bytes)).transpose());
            let Some(lock) = (if is_tracked { read.ok().flatten() } else { read? }) else { continue };
            locks.extend((!is_tracked).then(|| lock.clone()));
            work_tree.extend((!self.submission.is_committed()).then_some(lock));
        }
        locks.retain(Lock::is_strict);
        Ok((locks, work_tree))
    }

    fn past(&self) -> Result<Past> {
        let base = self.locks_in(&self.submission.before)?;
        let mut past = Past { settled: ticked(&base).collect(), ..Past::default() };
        let settled: HashSet<String> = past.settled.iter().map(Item::key).collect();
        for commit in self.submission.history() {
            let locks = self.locks_in(&self.repo.snapshot(&commit.id)?)?;
            // A tick that the branch made still owes the test that it names.
            let owed = Owed::of(&locks, |item| {
                !item.is_done() || !(item.verify.is_empty() || settled.contains(&item.key()))
            });
            if past.owed.last() != Some(&owed) {
                past.owed.push(owed);
                past.finished.extend(ticked(&locks).filter(|item| !settled.contains(&item.key())));
            }
        }
        past.owed.push(open_in(&base));

        // In a merge, what either side has finished or dropped on its own is not the merge's doing.
        for parent in comparison::merge_parents(self.repo, self.submission)? {
            let owed = open_in(&self.locks_in(&parent.content)?);
            let at_fork = open_in(&self.locks_in(&parent.fork)?).debts.into_iter().map(|debt| debt.key);
            let open: HashSet<String> = owed.debts.iter().map(|debt| debt.key.clone()).collect();
            past.closed.extend(at_fork.filter(|key| !open.contains(key)));
            past.inherited.extend(open);
            past.owed.push(owed);
        }
        past.owed.iter_mut().for_each(|owed| owed.debts.retain(|debt| !past.closed.contains(&debt.key)));
        past.inherited.retain(|key| !past.closed.contains(key));
        Ok(past)
    }

    /// An item that was seen here, and that another branch has committed, is that branch's to answer for.
    fn forget_what_moved(&self, seen: &mut Owed, locks: &[Lock]) -> Result<()> {
        let mut gone: HashSet<String> = seen.debts.iter().map(|debt| debt.key.clone()).collect();
        locks.iter().flat_map(|lock| &lock.items).for_each(|item| _ = gone.remove(&item.key()));
        if gone.is_empty() {
            return Ok(());
        }
        let mut moved = HashSet::new();
        for commit in self.repo.commits(&["--max-count=100", "--branches", "^HEAD"]).unwrap_or_default() {
            let theirs = self.locks_in(&self.repo.snapshot(&commit.id)?)?;
            moved.extend(
                theirs.iter().flat_map(Lock::required).map(Item::key).filter(|key| gone.contains(key)),
            );
        }
        seen.debts.retain(|debt| !moved.contains(&debt.key));
        Ok(())
    }

    /// Items ticked out of the gate's sight: in commits that arrived since it last looked, in the commits
    /// being squashed, or in a lock that this change moves away, as into an archive.
    fn finished_elsewhere(&self, last_seen_at: Option<&str>) -> Result<Vec<Item>> {
        let arrived = last_seen_at
            .and_then(|then| self.repo.commits(&["--max-count=500", "HEAD", &format!("^{then}")]).ok());
        let mut finished = Vec::new();
        for id in arrived.into_iter().flatten().map(|commit| commit.id).chain(self.repo.squashed_commits()) {
            finished.extend(ticked(&self.locks_in(&self.repo.snapshot(&id)?)?));
        }
        let named = LockFiles::new(self.config)?;
        let gone = self.deltas.iter().filter(|delta| {
            delta.after.is_none() && named.names(&delta.path) && task_lists::may_be_strict(&delta.path)
        });
        let names: HashSet<&str> = gone.map(|delta| paths::file_name(&delta.path)).collect();
        for moved in self
            .deltas
            .iter()
            .filter(|delta| delta.before.is_none() && names.contains(paths::file_name(&delta.path)))
        {
            let bytes = self.repo.bytes(&self.submission.after, &moved.path)?.unwrap_or_default();
            finished.extend(ticked(&[files::read(&moved.path, &bytes)?]));
        }
        Ok(finished)
    }
}
