//! Gathers the facts about the evidence.

pub mod checkpoint;
pub mod freshness;
mod inert;
pub mod known;
mod proof;

use anyhow::Result;

use super::Submission;
use super::gate::{CheckOutcome, Gate};
use crate::base::text;
use crate::checks;
use crate::checks::evidence::Facts;
use crate::facts::evidence::{Evidence, Freshness, Known, Record, Run, Scope, Suites};
use crate::model::report::NewWaiver;
use crate::model::{Delta, Finding, Report, RuleId, Snapshot, Tier, own_files};
use crate::system::store;
use freshness::Target;
pub use inert::{Inert, is_cosmetic};

/// The evidence that speaks for a submission, and the verdict on it.
pub struct Tested {
    evidence: Evidence,
    freshness: Freshness,
    has_failed: bool,
    findings: Vec<Finding>,
}

impl Tested {
    fn vouches(&self) -> bool {
        self.findings.iter().all(|finding| finding.tier < Tier::Extreme)
    }
}

impl Gate<'_> {
    pub(super) fn evidence(&self, report: &mut Report) -> Result<CheckOutcome> {
        self.report_new_known_failures(report)?;
        let code = self.changed_code()?;
        // Telling a change of layout takes a parse, which a clean run makes needless.
        if (code.is_empty() || !self.tested(&mut report.notes)?.findings.is_empty())
            && self.needs_no_evidence()?
        {
            return Ok(CheckOutcome::Skipped("no code changed".to_owned()));
        }
        let Tested { evidence, findings, .. } = self.tested(&mut report.notes)?;
        if let Evidence::Recorded(record) = evidence {
            report.test_runs = record.runs.iter().map(Run::describe).collect();
        }
        // The id is tied to this change, or one waiver would excuse every later commit.
        let tie = |finding: Finding| {
            let sides = code
                .iter()
                .flat_map(|delta| [delta.path.as_str(), delta.after.as_ref().map_or("", |entry| &entry.id)]);
            let identity = text::digest(sides.chain([finding.message.as_str()]));
            finding.identity(identity)
        };
        Ok(CheckOutcome::Ran(findings.iter().cloned().map(tie).collect()))
    }

    pub(super) fn needs_no_evidence(&self) -> Result<bool> {
        if self.options.holds_checkpoint {
            return Ok(false);
        }
        let inert = Inert::new(self.config)?;
        if self.config.evidence.exempt_prose {
            return Ok(!inert.notices_any(self.repo, self.deltas)?);
        }
        Ok(!self.deltas.is_empty() && self.deltas.iter().all(|delta| inert.is_exempt(&delta.path)))
    }

    fn changed_code(&self) -> Result<Vec<&Delta>> {
        let inert = Inert::new(self.config)?;
        Ok(self.deltas.iter().filter(|delta| !inert.holds(&delta.path)).collect())
    }

    /// An accepted failure is a waiver of a kind, and is shown or refused as one.
    fn report_new_known_failures(&self, report: &mut Report) -> Result<()> {
        if self.deltas.iter().any(|delta| delta.path == own_files::KNOWN_FAILURES) {
            let old =
                known::accepted_in(self.repo, &self.submission.before, &mut Vec::new()).unwrap_or_default();
            let new = known::accepted_in(self.repo, &self.submission.after, &mut Vec::new())?;
            let added = new.added_since(&old);
            report.new_waivers.extend((!added.is_empty()).then(|| NewWaiver {
                id: "known-failures".to_owned(),
                rule: RuleId::EvidenceFailing,
                reason: format!("Accepted as failing: {}", text::list_some(&added, 8)),
                path: own_files::KNOWN_FAILURES.to_owned(),
            }));
        }
        Ok(())
    }

    fn tested(&self, notes: &mut Vec<String>) -> Result<&Tested> {
        if let Some(tested) = self.tested.get() {
            return Ok(tested);
        }
        let (suites, code) = (Suites::new(&self.config.evidence)?, self.changed_code()?);
        let mut needing = Vec::new();
        for delta in code.iter().copied() {
            // Only with suites does it matter which paths changed in earnest.
            if self.config.evidence.suites.is_empty() || !is_cosmetic(self.repo, delta)? {
                needing.push(delta.path.as_str());
            }
        }
        // Without a change of code, each suite may speak for itself.
        let is_for_suites = needing.is_empty()
            && self.config.evidence.exempt_prose
            && !self.config.evidence.suites.is_empty();
        let scope = if is_for_suites { suites.all_suites() } else { suites.for_paths(needing) };
        let tested = match store::evidence::read(self.repo.root()) {
            Evidence::Recorded(latest) => self.choose(*latest, &scope, &self.known(&code, notes)?)?,
            evidence => {
                let (freshness, known) = (Freshness::default(), Known::default());
                let findings = checks::evidence::check(
                    &evidence,
                    &Facts { freshness: &freshness, scope: &scope, known: &known, holds_checkpoint: false },
                );
                Tested { evidence, freshness, has_failed: false, findings }
            }
        };
        Ok(self.tested.get_or_init(|| tested))
    }

    fn known(&self, code: &[&Delta], notes: &mut Vec<String>) -> Result<Known> {
        let Submission { before, after, .. } = self.submission;
        let accepted =
            known::accepted_in(self.repo, if self.options.no_new_waivers { before } else { after }, notes)?;
        let base = self.submission.base_commit(self.repo);
        let mut known =
            known::gather(self.config, accepted, known::seen_on(self.repo, base.as_deref(), code, notes));
        known.base_to_test =
            if self.submission.history().is_empty() { checkpoint::first_parent(self.repo) } else { base };
        Ok(known)
    }

    /// The latest record of this very content speaks, or else the latest that it is a part of.
    fn choose(&self, latest: Record, scope: &Scope, known: &Known) -> Result<Tested> {
        let committed = &self.submission.after;
        let head = Snapshot { tree: committed.tree.clone(), ..Snapshot::default() };
        let inert = Inert::new(self.config)?;
        let target = Target { repo: self.repo, inert: &inert, scope, head: &head, committed };
        let holds_checkpoint = self.options.holds_checkpoint;
        let judge = |mut record: Record, mut freshness: Freshness| {
            record.runs.retain(|run| scope.heeds(run));
            // A fix that is not committed does not make a checkpoint good.
            if holds_checkpoint && record.content.tree == committed.tree {
                freshness.untested.append(&mut freshness.left_out);
            }
            let findings = checks::evidence::check_record(
                &record,
                &Facts { freshness: &freshness, scope, known, holds_checkpoint },
            );
            let has_failed = record.failure(known).is_some();
            Tested { evidence: Evidence::Recorded(Box::new(record)), freshness, has_failed, findings }
        };
        let earlier = store::evidence::besides(&self.repo.place, &latest);
        let freshness = target.freshness(&latest)?;
        let mut chosen = judge(latest, freshness);
        if chosen.freshness.is_exact() {
            return Ok(chosen);
        }
        for record in earlier {
            let Some(freshness) = target.if_fresh(&record)? else { continue };
            let other = judge(record, freshness);
            if other.freshness.is_exact() {
                // What failed alone has since passed as a part of more.
                return Ok(if chosen.vouches() && !other.vouches() { chosen } else { other });
            }
            if !chosen.freshness.is_fresh() {
                chosen = other;
            }
        }
        Ok(chosen)
    }
}
