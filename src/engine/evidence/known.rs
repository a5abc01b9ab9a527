//! Gathers the known failures, and adds to them: what a person accepts, and what fails on a commit itself.

use std::collections::HashMap;

use anyhow::{Result, ensure};

use super::freshness::Target;
use super::{Inert, checkpoint};
use crate::base::text::list_some;
use crate::checks;
use crate::facts::evidence::{AcceptedFailures, FailureSet, Known, Record, Run, RunResult, Suites};
use crate::model::config::Bypass;
use crate::model::{Config, Delta, Snapshot, Tier, own_files};
use crate::system::environment;
use crate::system::files::{self, Access};
use crate::system::git::Repo;
use crate::system::store::base_failures::Sighting;
use crate::system::store::{self, base_failures, checkpoints};

/// How far back a sighting still speaks for the base.
const MOST_ANCESTORS: usize = 5000;

pub fn accepted_in(repo: &Repo, content: &Snapshot, notes: &mut Vec<String>) -> Result<AcceptedFailures> {
    AcceptedFailures::parse(&repo.text(content, own_files::KNOWN_FAILURES, notes)?.unwrap_or_default())
}

pub fn accepted_in_work_tree(repo: &Repo, notes: &mut Vec<String>) -> Result<AcceptedFailures> {
    let path = own_files::KNOWN_FAILURES;
    AcceptedFailures::parse(&files::read_handwritten(&repo.file(path), path, notes)?.unwrap_or_default())
}

pub fn gather(config: &Config, accepted: AcceptedFailures, seen: Vec<FailureSet>) -> Known {
    let suites = config.evidence.suites.iter().map(|suite| suite.command.clone()).collect();
    Known { accepted: accepted.accepted, seen, suites, base_to_test: None }
}

/// For each command, what failed on the nearest ancestor of `base` on which `qa` has run it.
///
/// A change that takes a file back to how it was there may be undoing a fix, and gets no such excuse.
pub fn seen_on(
    repo: &Repo,
    base: Option<&str>,
    change: &[&Delta],
    notes: &mut Vec<String>,
) -> Vec<FailureSet> {
    let sightings = base_failures::load(&repo.place, notes);
    let Some(base) = base.filter(|_| sightings.iter().any(|it| !it.failures.tests.is_empty())) else {
        return Vec::new();
    };
    let is_at_base = |it: &Sighting| {
        sightings.iter().any(|other| {
            other.failures.is_for(&it.failures.command) && other.commits.iter().any(|id| id == base)
        })
    };
    // A day's grace is for clocks that disagree.
    let since = sightings.iter().filter(|it| !is_at_base(it)).map(|it| (it.since - 86_400).max(0)).min();
    let ancestry = since.map(|since| repo.ancestry(base, since, MOST_ANCESTORS)).unwrap_or_default();
    let distances: HashMap<String, usize> =
        ancestry.into_iter().zip(1..).chain([(base.to_owned(), 0)]).collect();
    let mut nearest: Vec<(usize, &String, &FailureSet)> = sightings
        .iter()
        .filter_map(|it| {
            let (distance, commit) =
                it.commits.iter().filter_map(|id| Some((*distances.get(id)?, id))).min()?;
            Some((distance, commit, &it.failures))
        })
        .collect();
    nearest.sort_by_key(|(distance, ..)| *distance);
    let mut seen: Vec<FailureSet> = Vec::new();
    for (_, commit, failures) in nearest {
        let then = repo.snapshot(commit).unwrap_or_default();
        let goes_back =
            |delta: &&Delta| repo.entry(&then, &delta.path).is_ok_and(|entry| entry == delta.after);
        if !seen.iter().any(|nearer| nearer.is_for(&failures.command)) && !change.iter().any(goes_back) {
            seen.push(failures.clone());
        }
    }
    seen
}

/// What is known for the work tree as it stands.
pub fn at_head(repo: &Repo, config: &Config, change: &[&Delta], notes: &mut Vec<String>) -> Result<Known> {
    let seen = seen_on(repo, repo.commit_id("HEAD").as_deref(), change, notes);
    Ok(Known {
        base_to_test: checkpoint::first_parent(repo),
        ..gather(config, accepted_in_work_tree(repo, notes)?, seen)
    })
}

/// What had been seen to fail before HEAD's code was committed.
pub fn seen_before_head(repo: &Repo, inert: &Inert, notes: &mut Vec<String>) -> Result<Vec<FailureSet>> {
    let oldest = repo.commit_id("HEAD").map(|head| oldest_with_same_code(repo, inert, head)).transpose()?;
    let parent = oldest.and_then(|commit| repo.commit_id(&format!("{commit}^")));
    Ok(seen_on(repo, parent.as_deref(), &[], notes))
}

/// Notes what the latest records say of HEAD itself.
///
/// Only a run on the unchanged commit can add a failure, and not while a checkpoint is open. The run
/// that let the commit through can only take some off.
pub fn learn(repo: &Repo, config: &Config, latest: &Record, notes: &mut Vec<String>) -> Result<()> {
    let Some(commit) = repo.commit_id("HEAD") else { return Ok(()) };
    let open = checkpoint::open_at(repo, &commit, notes);
    let known = at_head(repo, config, &[], notes)?;
    if open.is_empty() && known.seen.is_empty() && !latest.runs.iter().any(Run::names_its_failures) {
        return Ok(());
    }
    let (head, inert, suites) = (repo.head()?, Inert::new(config)?, Suites::new(&config.evidence)?);
    let scope = suites.whole();
    let target = Target { repo, inert: &inert, scope: &scope, head: &head, committed: &head };
    for record in [latest.clone()].into_iter().chain(store::evidence::besides(&repo.place, latest)) {
        let is_on_head = record.content.tree == head.tree;
        let Some(freshness) = target.if_fresh(&record)?.filter(|it| it.is_exact() || !is_on_head) else {
            continue;
        };
        if record.finished_at.is_none() {
            continue;
        }
        let scope = suites.for_paths(open.iter().flat_map(|it| it.files.keys()).map(String::as_str));
        let facts = checks::evidence::Facts {
            freshness: &freshness,
            scope: &scope,
            known: &known,
            holds_checkpoint: true,
        };
        let is_sound =
            checks::evidence::check_record(&record, &facts).iter().all(|it| it.tier == Tier::Medium);
        let is_broad =
            |run: &Run| run.is_whole_suite() || config.evidence.all_commands().any(|it| run.covers(it));
        if !open.is_empty() && is_sound && record.runs.iter().any(is_broad) {
            checkpoints::remove(&repo.place, &open, notes);
        }
        let may_add = is_on_head && open.is_empty();
        let commit = oldest_with_same_code(repo, &inert, commit)?;
        let commit = (commit.as_str(), repo.committed_at(&commit).unwrap_or_default());
        for run in
            record.runs.iter().filter(|run| run.result == RunResult::Passed || run.names_its_failures())
        {
            let is_new = !known.new_failures(run).is_empty();
            let is_followed =
                run.names_its_failures() || known.seen.iter().any(|set| set.is_for(&run.name()));
            if is_followed && (may_add || !is_new) {
                base_failures::note(&repo.place, commit, FailureSet::of(run), notes);
            }
            // A test that has been mended under one command has been under all.
            let mended: Vec<&String> = known.seen.iter().flat_map(|set| set.mended_in(run)).collect();
            for set in known.seen.iter().filter(|set| !set.is_for(&run.name())) {
                let tests: Vec<String> =
                    set.tests.iter().filter(|test| !mended.contains(test)).cloned().collect();
                if tests.len() < set.tests.len() {
                    base_failures::note(&repo.place, commit, FailureSet { tests, ..set.clone() }, notes);
                }
            }
        }
        break;
    }
    Ok(())
}

/// The commit that adopts the gate changes no code, and a push of it builds on the one before.
fn oldest_with_same_code(repo: &Repo, inert: &Inert, mut commit: String) -> Result<String> {
    const MOST_STEPS: usize = 10;
    for _ in 0..MOST_STEPS {
        let Some(parent) = repo.commit_id(&format!("{commit}^")) else { break };
        if repo
            .deltas(&repo.snapshot(&parent)?, &repo.snapshot(&commit)?)?
            .iter()
            .any(|it| !inert.holds(&it.path))
        {
            break;
        }
        commit = parent;
    }
    Ok(commit)
}

/// Refuses an agent's shell, unless the config lets agents waive.
pub fn ensure_person(config: &Config) -> Result<()> {
    let mark = environment::agents_mark().filter(|_| !config.agent.allow.contains(&Bypass::Waive));
    ensure!(
        mark.is_none(),
        "only a person can accept a failure, and {} says that this is an agent's shell; run it in your own terminal",
        mark.unwrap_or_default()
    );
    Ok(())
}

/// Edits the tracked list and stages it. While a checkpoint is open, only what is known already may be added.
pub fn accept(
    repo: &Repo,
    config: &Config,
    edit: impl FnOnce(&mut Vec<FailureSet>),
    notes: &mut Vec<String>,
) -> Result<()> {
    ensure_person(config)?;
    let mut list = accepted_in_work_tree(repo, notes)?;
    edit(&mut list.accepted);
    if !checkpoint::open_at(repo, "HEAD", notes).is_empty() {
        let Known { accepted, seen, .. } = at_head(repo, config, &[], notes)?;
        let added = list.added_since(&AcceptedFailures::from([accepted, seen].concat()));
        ensure!(
            added.is_empty(),
            "{} may have come in through a `--wip` commit, and such a failure is never known; fix it, or run \
             `harsh-critic qa` on the commit before the checkpoint to show that it is older",
            list_some(&added, 5)
        );
    }
    let path = own_files::KNOWN_FAILURES;
    let file = files::inside(repo.root(), path)?;
    if file.exists() || list.accepted.iter().any(|set| !set.tests.is_empty()) {
        files::write(&file, list.to_toml()?, Access::Shared)?;
        repo.git.run(&["add", "--force", "--sparse", "--", path])?;
    }
    Ok(())
}
