//! Checks switched off in CI files, package scripts, Makefiles and tool configs.
//!
//! `lost_runs` judges the tests and linters that no longer run or no longer count, `loosened_settings`
//! the thresholds, switches and exclusions, and `eased_gates` what scripts check by hand. All report
//! `check-disabled`, from what `facts::automation` reads.

mod eased_gates;
mod loosened_settings;
mod lost_runs;

use std::cmp::Reverse;
use std::collections::HashSet;

use super::folding::few_per_file;
use crate::facts::automation::{self, comparison, formats};
use crate::model::{Change, Content, FileChange, Finding, RuleId, Subject, Tier};

pub fn check(change: &Change) -> Vec<Finding> {
    let has_side = |file: &FileChange, side: Content| file.before == side || file.after == side;
    let (too_large, files): (Vec<_>, Vec<_>) = (change.files.iter())
        .filter(|file| automation::is_read(&file.path) && !has_side(file, Content::Opaque))
        .partition(|file| has_side(file, Content::TooLarge));
    let (files, unreadable): (Vec<_>, Vec<_>) = files.into_iter().partition(|file| !is_broken(file));
    let runs = comparison::Comparison::new(change, &files);
    let mut findings = lost_runs::findings(&runs);
    findings.extend(loosened_settings::findings(change, &files, &runs));
    findings.extend(eased_gates::findings(&files, &runs));
    debug_assert!(findings.iter().all(has_full_subjects), "{findings:?}");
    findings.extend(unreadable.iter().map(|file| {
        Finding::new(RuleId::FileNotAnalysed, "The file no longer parses, so its checks were not compared.")
            .in_file(&file.path)
    }));
    findings.extend(too_large.iter().map(|file| {
        Finding::new(RuleId::FileNotAnalysed, "The file is too large, so its checks were not compared.")
            .in_file(&file.path)
    }));
    let mut seen = HashSet::new();
    findings.sort_by_key(|finding| Reverse(finding.tier));
    findings.retain(|finding| seen.insert((finding.path.clone(), finding.evidence.clone())));
    few_per_file(findings)
}

/// A file that stops parsing fails loudly in its own tool, and must not read as emptied.
fn is_broken(file: &FileChange) -> bool {
    let parses = |side: &Content| side.text().map(|text| formats::is_well_formed(&file.path, text));
    parses(&file.after) == Some(false) && parses(&file.before) == Some(true)
}

fn finding(tier: Tier, message: String, path: &str, line: Option<usize>, evidence: &str) -> Finding {
    let finding = Finding::new(RuleId::CheckDisabled, message).tier(tier).evidence(evidence);
    match line {
        Some(line) => finding.at(path, line),
        None => finding.in_file(path),
    }
}

/// Merges are matched on subjects, and the user's orders on their names.
fn has_full_subjects(finding: &Finding) -> bool {
    let is_full = |subject: &Subject| subject.part.is_some() && finding.path.as_ref() == Some(&subject.path);
    !finding.subjects.is_empty() && finding.subjects.iter().all(is_full)
}
