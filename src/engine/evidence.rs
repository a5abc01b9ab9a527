//! Gathers the facts about the evidence.

use anyhow::Result;

use super::Submission;
use super::freshness::Inert;
use super::gate::{CheckOutcome, Gate};
use crate::base::text;
use crate::checks;
use crate::checks::lock::Proof;
use crate::facts::evidence::{Evidence, Freshness, Run};
use crate::model::{Delta, Finding, Report};
use crate::system::store;

impl Gate<'_> {
    pub(super) fn evidence(&self, report: &mut Report) -> Result<CheckOutcome> {
        if self.needs_no_evidence()? {
            return Ok(CheckOutcome::Skipped("no code changed".to_owned()));
        }
        let code = self.changed_code()?;
        let (evidence, freshness) = self.tested()?;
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
        Ok(CheckOutcome::Ran(
            checks::evidence::check(evidence, freshness, &self.config.evidence)
                .into_iter()
                .map(tie)
                .collect(),
        ))
    }

    pub(super) fn needs_no_evidence(&self) -> Result<bool> {
        Ok(self.config.evidence.exempt_prose && self.changed_code()?.is_empty())
    }

    fn changed_code(&self) -> Result<Vec<&Delta>> {
        let inert = Inert::new(self.config)?;
        Ok(self.deltas.iter().filter(|delta| !inert.holds(&delta.path)).collect())
    }

    pub(super) fn proof(&self) -> Result<Proof<'_>> {
        Ok(match self.tested()? {
            (Evidence::Recorded(record), _) if record.failure().is_some() => {
                Proof::Lacking("the recorded run failed")
            }
            (Evidence::Recorded(record), freshness) if freshness.is_fresh() => Proof::Recorded(record),
            (Evidence::Recorded(_), _) => Proof::Lacking("the evidence is stale"),
            (Evidence::Stated { .. }, _) => Proof::Lacking("the evidence is self-reported"),
            (Evidence::Missing | Evidence::Unreadable(_), _) => Proof::Lacking("no test run is recorded"),
        })
    }

    fn tested(&self) -> Result<&(Evidence, Freshness)> {
        if let Some(tested) = self.tested.get() {
            return Ok(tested);
        }
        let evidence = store::evidence::read(self.repo.root());
        let freshness = match &evidence {
            Evidence::Recorded(record) if record.failure().is_none() => {
                let Submission { before, after, .. } = self.submission;
                let head = if self.submission.is_committed() { after } else { before };
                super::freshness::of(self.repo, record, head, after, &Inert::new(self.config)?)?
            }
            _ => Freshness::default(),
        };
        Ok(self.tested.get_or_init(|| (evidence, freshness)))
    }
}
