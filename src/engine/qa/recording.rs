//! Builds the next record: the new runs, beside the earlier results that still hold.

use anyhow::{Result, ensure};
use jiff::Timestamp;

use crate::base::decode::MAX_FILE_BYTES;
use crate::base::text;
use crate::checks;
use crate::engine::evidence::{Inert, freshness, is_cosmetic, known};
use crate::facts::evidence::{
    Freshness, Known, Record, Run, RunResult, Scope, Suites, is_same_command, succession,
};
use crate::facts::runners::breadth::{self, Breadth};
use crate::facts::runners::workspace;
use crate::model::{Config, Delta, Finding, Snapshot, own_files, path_kind};
use crate::system::git::Repo;
use crate::system::{environment, store};

pub struct Recording<'a> {
    repo: &'a Repo,
    config: &'a Config,
    inert: Inert,
    pub record: Record,
    /// Newest first.
    earlier: Vec<Record>,
    /// How many of the record's first runs come from earlier records.
    carried: usize,
    known: Known,
    /// No code is uncommitted.
    is_of_head: bool,
    notes: Vec<String>,
}

/// A saved record, and what the gate will say of it.
pub struct Recorded {
    /// With the runs that matter to the change.
    pub record: Record,
    /// How many of its first runs were kept from earlier records.
    pub carried: usize,
    pub findings: Vec<Finding>,
    /// It ran on the unchanged commit, and its failures are known from now on.
    pub has_added_failures: bool,
    pub notes: Vec<String>,
}

impl<'a> Recording<'a> {
    /// `content` is what the runs will test.
    pub fn begin(repo: &'a Repo, config: &'a Config, content: Snapshot) -> Result<Recording<'a>> {
        let (inert, mut notes) = (Inert::new(config)?, Vec::new());
        let mut earlier = Vec::from_iter(store::evidence::read(repo.root()).into_record());
        let mut record = Record { started_at: now(), content, has_modes: true, ..Record::default() };
        if let Some(latest) = earlier.first() {
            known::learn(repo, config, latest, &mut notes)?;
            record.previous.clone_from(&latest.previous);
            earlier.extend(store::evidence::besides(&repo.place, latest));
        }
        let change = repo.deltas(&repo.head()?, &record.content)?;
        let code: Vec<&Delta> = change.iter().filter(|delta| !inert.holds(&delta.path)).collect();
        let is_of_head = code.is_empty();
        let mut known = known::at_head(repo, config, &code, &mut notes)?;
        // A run of the unchanged commit must not pass merely because it is the second one.
        if is_of_head && !known.seen.is_empty() {
            known.seen = if environment::is_ci() {
                Vec::new()
            } else {
                known::seen_before_head(repo, &inert, &mut notes)?
            };
        }
        let runs = earlier.iter().take(1).flat_map(|latest| &latest.runs);
        let passing = runs.filter(|run| run.result == RunResult::Passed || known.excuses(run));
        record.previous.extend(passing.map(|run| (run.name(), run.counts())));
        let mut recording =
            Recording { repo, config, inert, record, earlier, carried: 0, known, is_of_head, notes };
        recording.carry_over()?;
        Ok(recording)
    }

    /// Keeps the latest result of each configured command while nothing that it depends on has changed.
    /// A failure is kept too, so that a smaller run does not undo it.
    fn carry_over(&mut self) -> Result<()> {
        let suites = Suites::new(&self.config.evidence)?;
        for earlier in self.earlier.iter().filter(|it| it.changed_during_run.is_empty()) {
            // Its tree may have been pruned.
            let Ok(mut deltas) = self.repo.deltas(&earlier.content, &self.record.content) else { continue };
            deltas.retain(|delta| {
                let is_output = earlier.outputs.binary_search(&delta.path).is_ok() && delta.after.is_none();
                !is_output && (earlier.has_modes || delta.changes_content())
            });
            let is_same_in = |scope: &Scope| {
                self.inert
                    .notices_any(self.repo, deltas.iter().filter(|delta| scope.holds(&delta.path)))
                    .map(|it| !it)
            };
            for run in &earlier.runs {
                let is_configured = earlier.finished_at.is_some()
                    && self.config.evidence.all_commands().any(|command| run.covers(command));
                let is_outdone = self.record.runs.iter().any(|newer| succession::outdoes(newer, run));
                if (is_configured || run.failed > 0) && !is_outdone && is_same_in(&suites.of_run(run))? {
                    self.record.runs.push(run.clone());
                }
            }
            // That record has carried over all that mattered before it.
            if earlier.finished_at.is_some() && !self.inert.notices_any(self.repo, &deltas)? {
                break;
            }
        }
        self.carried = self.record.runs.len();
        Ok(())
    }

    /// Whether this is a suite's command, and a result that was kept vouches for it.
    pub fn holds(&self, command: &str) -> bool {
        let mut runs = self.record.runs.iter().filter(|run| run.covers(command)).peekable();
        !self.config.evidence.suites.is_empty()
            && runs.peek().is_some()
            && runs.all(|run| run.result != RunResult::Failed || self.known.excuses(run))
    }

    /// The run that this one would replace.
    pub fn kept_like(&self, run: &Run) -> Option<&Run> {
        self.record.runs.iter().find(|kept| succession::is_repeat(kept, run))
    }

    /// Whether a run that has just been added has done this command's work.
    pub fn has_run(&self, command: &str) -> bool {
        self.record.runs[self.carried..].iter().any(|run| run.covers(command) && run.go_on_hint.is_none())
    }

    /// The configured commands whose tests the command line runs.
    pub fn commands_run_by(&self, line: &str) -> Result<Vec<String>> {
        let policy = &self.config.evidence;
        let mut lines = vec![line.to_owned()];
        if !policy.suites.is_empty() {
            lines.extend(self.repo.query(&self.record.content, |tree| workspace::suites_run_by(line, tree))?);
        }
        let is_run = |command: &&String| {
            lines
                .iter()
                .any(|line| is_same_command(line, command) || breadth::of(line, command) == Breadth::Covers)
        };
        Ok(policy.all_commands().filter(is_run).map(|command| text::redact(command).into_owned()).collect())
    }

    pub fn add(&mut self, mut run: Run) -> Result<()> {
        let policy = &self.config.evidence;
        run.finished_at = Some(Timestamp::now());
        run.stands_for = self.commands_run_by(&run.name())?;
        succession::measure(&mut run, &self.earlier, policy, &self.known);
        let new = self.record.runs.split_off(self.carried);
        self.record.runs.retain(|kept| !succession::replaces(&run, kept, policy));
        self.carried = self.record.runs.len();
        self.record.runs.extend(new.into_iter().chain([run]));
        Ok(())
    }

    pub fn save(&mut self) -> Result<()> {
        let _only_writer = store::evidence::lock(&self.repo.place);
        self.take_in_overlapping();
        loop {
            let sealed = self.record.seal()?;
            if sealed.len() as u64 <= MAX_FILE_BYTES {
                return store::evidence::save(&self.repo.place, &self.record, &sealed);
            }
            ensure!(
                self.record.shed_names(),
                "the record would be over {} MiB; commit or ignore the untracked files, or mend some failures first",
                MAX_FILE_BYTES >> 20
            );
            self.notes
                .push("there are too many test names to keep, so some cannot prove a `verify:`".to_owned());
        }
    }

    /// Another run may have ended on the same content meanwhile. Its failures stand as if it had come first.
    fn take_in_overlapping(&mut self) {
        let other = store::evidence::read(self.repo.root()).into_record();
        let Some(other) = other.filter(|it| it.started_at != self.record.started_at) else { return };
        let began = self.record.started_at.parse::<Timestamp>().ok();
        let mut runs: Vec<Run> = other.runs.into_iter().filter(|run| run.finished_at > began).collect();
        let is_same = || {
            let deltas = self.repo.deltas(&other.content, &self.record.content);
            deltas.and_then(|deltas| self.inert.notices_any(self.repo, &deltas)).is_ok_and(|it| !it)
        };
        if runs.is_empty() || !other.changed_during_run.is_empty() || !is_same() {
            return;
        }
        let (policy, new) = (&self.config.evidence, self.record.runs.split_off(self.carried));
        let is_kept = |run: &Run| run.failed > 0 || policy.all_commands().any(|command| run.covers(command));
        runs.retain(|run| is_kept(run) && !new.iter().any(|own| succession::replaces(own, run, policy)));
        self.record.runs.retain(|kept| !runs.iter().any(|run| succession::replaces(run, kept, policy)));
        self.record.runs.extend(runs);
        self.carried = self.record.runs.len();
        self.record.runs.extend(new);
    }

    /// Sorts what changed during the runs into code, which spoils them, and their own output.
    pub fn finish(&mut self) -> Result<()> {
        let Recording { repo, inert, record, .. } = self;
        let mut index = None;
        let deltas = repo.deltas(&record.content, &repo.work_tree()?)?;
        for delta in deltas.into_iter().filter(|delta| !inert.holds(&delta.path)) {
            let is_output = path_kind::is_run_output(&delta.path) || {
                let staged = index.take().map_or_else(|| repo.staged(), Ok)?;
                !path_kind::is_source(&delta.path) && repo.entry(index.insert(staged), &delta.path)?.is_none()
            };
            if is_output {
                record.outputs.push(delta.path.clone());
            } else if !is_cosmetic(repo, &delta)? {
                record.changed_during_run.push(delta.path.clone());
            }
            record.content.changes.insert(delta.path, delta.after);
        }
        if repo.entry(&repo.head()?, own_files::EVIDENCE)?.is_some() {
            record.content_digest = Some(freshness::digest(repo, &record.content, inert)?);
        }
        record.finished_at = Some(now());
        Ok(())
    }

    /// Whether failures that count against this run will be known for a change on top of it.
    fn has_added_failures(&self) -> Result<bool> {
        let unexcused = || self.record.runs.iter().filter(|run| !self.known.new_failures(run).is_empty());
        if !self.is_of_head || unexcused().next().is_none() {
            return Ok(false);
        }
        let now = known::at_head(self.repo, self.config, &[], &mut Vec::new())?;
        Ok(unexcused().any(|run| now.new_failures(run).is_empty()))
    }

    pub fn conclude(mut self, scope: &Scope) -> Result<Recorded> {
        self.save()?;
        known::learn(self.repo, self.config, &self.record, &mut self.notes)?;
        let has_added_failures = !environment::is_ci() && self.has_added_failures()?;
        if !self.config.evidence.suites.is_empty() {
            let suites = &self.config.evidence.suites;
            self.notes
                .extend(self.repo.query(&self.record.content, |tree| workspace::outdated(suites, tree))?);
        }
        let mut record = self.record;
        let new = record.runs.split_off(self.carried);
        record.runs.retain(|run| scope.heeds(run));
        let carried = record.runs.len();
        record.runs.extend(new);
        let facts = checks::evidence::Facts {
            freshness: &Freshness::default(),
            scope,
            known: &self.known,
            holds_checkpoint: false,
        };
        let findings = checks::evidence::check_record(&record, &facts);
        self.notes.dedup();
        Ok(Recorded { record, carried, findings, has_added_failures, notes: self.notes })
    }
}

fn now() -> String {
    format!("{:.3}", Timestamp::now())
}
