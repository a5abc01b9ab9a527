//! What the evidence, and the runs that hooks saw, tell the lock check and the survey.

use anyhow::Result;

use super::Tested;
use crate::checks::lock::Proof;
use crate::engine::gate::Gate;
use crate::facts::evidence::{Evidence, Record, Run};
use crate::model::survey::{Coverage, Survey, TestRun};

impl Tested {
    fn proof(&self) -> Proof<'_> {
        match &self.evidence {
            Evidence::Recorded(_) if self.has_failed => Proof::Lacking("the recorded run failed"),
            Evidence::Recorded(record) if self.freshness.is_fresh() => Proof::Recorded(record),
            Evidence::Recorded(_) => Proof::Lacking("the evidence is stale"),
            Evidence::Stated { .. } => Proof::Lacking("the evidence is self-reported"),
            Evidence::Missing | Evidence::Unreadable(_) => Proof::Lacking("no test run is recorded"),
        }
    }
}

impl Gate<'_> {
    pub(in crate::engine) fn proof(&self, notes: &mut Vec<String>) -> Result<Proof<'_>> {
        if !self.options.saw_passing_run {
            return Ok(self.tested(notes)?.proof());
        }
        if !self.submission.is_edited() {
            return Ok(Proof::Witnessed);
        }
        let recorded = match self.tested(notes)?.proof() {
            Proof::Recorded(record) => &record.runs[..],
            _ => &[],
        };
        let witnessed = &self.options.witnessed;
        // A run that lists no names may have had any test.
        let lists_all = !witnessed.is_empty() && witnessed.iter().all(Run::names_its_passes);
        if !lists_all && !recorded.iter().any(Run::names_its_passes) {
            return Ok(Proof::Witnessed);
        }
        let runs = recorded.iter().chain(witnessed).filter(|run| run.names_its_passes()).cloned().collect();
        Ok(Proof::Recorded(self.witnessed.get_or_init(|| Record { runs, ..Record::default() })))
    }

    /// Why the tests are not known to pass on this content.
    pub(in crate::engine) fn untested(&self, notes: &mut Vec<String>) -> Result<Option<&'static str>> {
        if self.options.saw_passing_run {
            return Ok(None);
        }
        let tested = self.tested(notes)?;
        Ok(match tested.proof() {
            Proof::Lacking(why) => Some(why),
            _ => (!tested.vouches()).then_some("a command that the config asks for was not run"),
        })
    }

    pub(in crate::engine) fn survey_runs(&self, survey: &mut Survey, notes: &mut Vec<String>) -> Result<()> {
        let Tested { evidence, freshness, has_failed, .. } = self.tested(notes)?;
        survey.coverage = match evidence {
            Evidence::Missing | Evidence::Unreadable(_) => Coverage::NoRun,
            Evidence::Stated { .. } => Coverage::SelfReported,
            Evidence::Recorded(record) if record.runs.is_empty() => Coverage::NoRun,
            Evidence::Recorded(_) if freshness.is_exact() => Coverage::Current,
            Evidence::Recorded(_) if freshness.is_fresh() => Coverage::Partial(freshness.left_out.clone()),
            Evidence::Recorded(_) => {
                Coverage::Outdated([&freshness.untested[..], &freshness.changed_during_run].concat())
            }
        };
        let Evidence::Recorded(record) = evidence else { return Ok(()) };
        let describe = |run: &Run| TestRun {
            command: run.name(),
            result: run.outcome()
                + if run.names_its_failures() && !has_failed { "; every failure is known" } else { "" },
            passed: run.passed,
            failed: run.failed,
            skipped: run.skipped,
            failed_tests: run.failures().cloned().collect(),
            at: run.finished_at.or_else(|| record.finished_at.as_ref()?.parse().ok()),
        };
        survey.runs = record.runs.iter().map(describe).collect();
        Ok(())
    }
}
