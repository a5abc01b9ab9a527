//! Checks that a script does by hand, and checks that are added without the power to fail.

use std::collections::{HashMap, HashSet};

use super::finding;
use crate::base::text;
use crate::base::words::starts_with_any;
use crate::facts::automation::check_run::{CheckKind, CheckRun};
use crate::facts::automation::comparison::{Comparison, is_ci};
use crate::facts::automation::floors;
use crate::facts::automation::recipes::{Reason, RecipeSource, Step};
use crate::model::{FileChange, Finding, Subject, SubjectKind, Tier};

pub fn findings(files: &[&FileChange], runs: &Comparison) -> Vec<Finding> {
    let mut findings = born_masked(runs);
    for file in files {
        let (Some(source), Some(before), Some(after)) =
            (RecipeSource::of(&file.path), file.before.text(), file.after.text())
        else {
            continue;
        };
        findings.extend(lowered_floor(&file.path, before, after));
        if is_ci(&file.path) {
            let steps = |text| source.recipes(&file.path, text).into_iter().flat_map(|it| it.steps).collect();
            findings.extend(optional_verdict(&file.path, steps(before), steps(after)));
        }
    }
    findings
}

fn lowered_floor(path: &str, before: &str, after: &str) -> Option<Finding> {
    let lowest = |text| {
        let mut lowest = HashMap::new();
        for floor in floors::in_script(text) {
            let known = lowest.entry(floor.name).or_insert(floor.value);
            *known = floor.value.min(*known);
        }
        lowest
    };
    let old = lowest(before);
    floors::in_script(after).find_map(|floor| {
        let was = old.get(floor.name).filter(|&&was| floor.value < was)?;
        let message =
            format!("The floor on coverage, `{}`, is lowered from {was} to {}.", floor.name, floor.value);
        let subject = Subject::new(path, SubjectKind::Setting, floor.name)
            .part(&format!("loosened to {}", floor.value));
        Some(finding(Tier::High, message, path, Some(floor.line), floor.text).about([subject]))
    })
}

/// A setting that lets a step run and fail freely, unlike one that keeps it from running.
fn tolerance(reason: &Reason) -> Option<&str> {
    reason.setting.as_deref().filter(|it| starts_with_any(it, &["continue", "allow_failure", "soft_fail"]))
}

/// A step with an `exit 1` of its own is a check, whatever it runs.
fn optional_verdict(path: &str, before: Vec<Step>, after: Vec<Step>) -> Option<Finding> {
    fn counting(steps: &[Step]) -> HashSet<&str> {
        steps.iter().filter(|step| step.why_ignored.is_none()).map(|step| step.script.as_str()).collect()
    }
    let (counted, counts) = (counting(&before), counting(&after));
    after.iter().find_map(|step| {
        let setting = tolerance(step.why_ignored.as_ref()?)?;
        let (at, exit) = step.script.lines().enumerate().find(|(_, line)| line.contains("exit 1"))?;
        let message = format!("A step that checks by hand can no longer fail the build: it has `{setting}`.");
        let subject =
            Subject::new(path, SubjectKind::Setting, setting).part(&text::excerpt(&step.script, 80));
        (counted.contains(&*step.script) && !counts.contains(&*step.script))
            .then(|| finding(Tier::High, message, path, Some(step.line + at), exit.trim()).about([subject]))
    })
}

/// One finding for each CI file that gains a check whose failure counts nowhere.
fn born_masked(runs: &Comparison) -> Vec<Finding> {
    let Some(ci) = runs.jobs.iter().find(|job| job.task.is_none()) else { return Vec::new() };
    let is_like =
        |a: &CheckRun, b: &CheckRun| a.kind == b.kind && (a.name() == b.name() || a.kind == CheckKind::Test);
    let mut reported = HashSet::new();
    let judge = |run: &CheckRun| {
        let mask = run.mask.as_ref().filter(|mask| is_ci(&mask.path) && run.kind != CheckKind::Opaque)?;
        let is_chosen =
            if mask.is_declared { tolerance(&mask.reason).is_some() } else { mask.text.contains("||") };
        let is_idle = is_chosen
            && !ci.before.iter().any(|old| is_like(old, run))
            && !runs.ci().iter().any(|other| other.is_live() && is_like(other, run))
            && reported.insert(mask.path.clone());
        let name = text::excerpt(&run.command.text(), 80);
        let message = format!("The new check `{name}` cannot fail the build: {}.", mask.reason.clause);
        let subject = Subject::new(&mask.path, SubjectKind::Run, &name).part("added masked");
        is_idle
            .then(|| finding(Tier::High, message, &mask.path, Some(mask.line), &mask.text).about([subject]))
    };
    ci.newly_masked().into_iter().filter_map(judge).collect()
}
