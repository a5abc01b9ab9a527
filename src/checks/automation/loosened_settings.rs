//! Settings that the change loosens, in configuration files and on command lines.

use std::collections::HashSet;

use super::finding;
use crate::base::paths::folder;
use crate::facts::automation::check_run::CheckRun;
use crate::facts::automation::comparison::Comparison;
use crate::facts::automation::formats::Format;
use crate::facts::automation::knobs::{self, KnobKind};
use crate::facts::automation::patterns;
use crate::facts::automation::settings::{self, Setting};
use crate::model::{Change, Content, FileChange, Finding, Subject, SubjectKind, Tier};

struct Difference<'a> {
    change: &'a Change<'a>,
    runs: &'a Comparison<'a>,
    before: &'a [Setting],
    after: &'a [Setting],
    removed: Vec<&'a Setting>,
    added: Vec<&'a Setting>,
}

pub fn findings(change: &Change, files: &[&FileChange], runs: &Comparison) -> Vec<Finding> {
    let side = |content: fn(&FileChange) -> &Content, runs: Vec<&CheckRun>| -> Vec<Setting> {
        let in_files =
            files.iter().filter_map(|file| Some(settings::in_file(&file.path, content(file).text()?)));
        in_files.chain(runs.into_iter().map(settings::of_run)).flatten().collect()
    };
    let before = side(|file| &file.before, runs.before().collect());
    let after = side(|file| &file.after, runs.after().collect());
    let (removed, added) = (only_in(&before, &after), only_in(&after, &before));
    let difference = Difference { change, runs, before: &before, after: &after, removed, added };
    let lost = difference.removed.iter().filter_map(|setting| difference.judge_removed(setting));
    lost.chain(difference.added.iter().filter_map(|setting| difference.judge_added(setting))).collect()
}

fn only_in<'a>(these: &'a [Setting], those: &[Setting]) -> Vec<&'a Setting> {
    let known: HashSet<_> =
        those.iter().map(|setting| (&setting.path, &setting.name, &setting.value)).collect();
    these.iter().filter(|setting| !known.contains(&(&setting.path, &setting.name, &setting.value))).collect()
}

/// `names` are what the message quotes, and `fault` tells it from other findings on the same setting.
fn report(setting: &Setting, message: String, names: &[&str], fault: &str) -> Finding {
    let Setting { path, line, key, value, .. } = setting;
    let part = format!("{fault}, in {}", setting.name);
    let subjects = names.iter().map(|name| Subject::new(path, SubjectKind::Setting, name).part(&part));
    finding(Tier::High, message, path, Some(*line), &format!("{key} = {value}")).about(subjects)
}

/// Whether `word` occurs in the file more often than it did.
fn gains_word(file: &FileChange, word: &str) -> bool {
    let count = |side: &Content| side.text().map_or(0, |text| text.matches(word).count());
    count(&file.after) > count(&file.before)
}

impl Difference<'_> {
    fn file(&self, path: &str) -> Option<&FileChange> {
        self.change.files.iter().find(|file| file.path == path)
    }

    fn added_like(&self, setting: &Setting) -> impl Iterator<Item = &Setting> {
        self.added.iter().copied().filter(move |new| new.is_like(setting))
    }

    fn judge_removed(&self, old: &Setting) -> Option<Finding> {
        let Setting { key, value, .. } = old;
        let is_named = matches!(old.knob.kind, KnobKind::Guard | KnobKind::Severity);
        let distance =
            |new: &&Setting| (!new.is_same_key(old), new.key != *key, folder(&new.path) != folder(&old.path));
        let successor = self.added_like(old).filter(|new| !is_named || new.key == *key).min_by_key(distance);
        // Each measure of complexity has its own scale, and a default that holds without the setting.
        let successor = match old.knob.topic {
            "complexity" => Some(successor.filter(|new| new.is_same_key(old))?),
            _ => successor,
        };
        match (old.knob.kind, successor) {
            (KnobKind::FindsTests, None) => self.judge_search(old),
            (KnobKind::Enables, None) => {
                let is_rule = !knobs::is_cosmetic(value) && (old.knob.topic == "rules" || value == "error");
                self.file(&old.path)?.after.text()?;
                let message = format!("`{key}` no longer has `{value}`.");
                is_rule.then(|| report(old, message, &[key, value], &format!("lost {value}")))
            }
            (_, Some(new)) => {
                let is_kept = self
                    .after
                    .iter()
                    .any(|other| other.is_same_key(old) && other.strength() >= old.strength());
                let is_looser = new.strength()? < old.strength()? && !is_kept && !new.is_for_side_code();
                let message = format!("`{key}` is loosened from {value} to {}.", new.value);
                is_looser.then(|| report(new, message, &[key], &format!("loosened to {}", new.value)))
            }
            (KnobKind::Floor | KnobKind::Ceiling | KnobKind::Guard, None) => {
                let message = format!("`{key}` was {value} and is no longer set.");
                self.is_lost(old)?.then(|| report(old, message, &[key], "unset"))
            }
            _ => None,
        }
    }

    /// A setting may go with its file or its command, or give way to a shared or a stricter one.
    fn is_lost(&self, old: &Setting) -> Option<bool> {
        let (file, strength) = (self.file(&old.path)?, old.strength()?);
        let inherits = file.after.text()?.contains("\"extends\"")
            && (old.knob.topic == "types" || gains_word(file, "extends"));
        let is_as_strict = |other: &&Setting| other.is_like(old) && other.strength() >= Some(strength);
        let is_replaced = self.added.iter().any(is_as_strict)
            || self
                .after
                .iter()
                .filter(is_as_strict)
                .any(|other| other.key == "strict" || other.tool != old.tool);
        let is_tool_gone =
            old.tool.as_ref().is_some_and(|tool| self.runs.after().all(|run| run.name() != tool));
        Some(
            old.switch() != Some(false)
                && !inherits
                && !is_replaced
                && !is_tool_gone
                && !old.is_for_side_code(),
        )
    }

    fn judge_added(&self, new: &Setting) -> Option<Finding> {
        let Setting { key, value, .. } = new;
        let file = self.file(&new.path)?;
        let is_moved = self.removed.iter().any(|old| match new.switch() {
            Some(_) => old.is_like(new) && old.value == *value,
            None => old.knob.kind == new.knob.kind && patterns::gist(&old.value).eq(patterns::gist(value)),
        });
        // A new tool's first configuration loosens nothing, but pytest and Maven run without one.
        let is_first =
            file.before == Content::Absent && new.knob.topic != "pytest" && !new.name.starts_with("maven.");
        let is_for_new_hook = new.name.contains("precommit")
            && new.name.contains(".hooks.")
            && gains_word(file, "id:")
            && !self.removed.iter().any(|old| old.is_same_key(new));
        if is_moved || is_first || is_for_new_hook || new.is_for_side_code() {
            return None;
        }
        let is_unheard_of = !self.before.iter().any(|old| old.key == *key);
        let message = match new.knob.kind {
            KnobKind::Kill(kills) if new.switch() == Some(kills) => return self.judge_kill(new),
            KnobKind::FindsTests => return self.judge_search(new),
            KnobKind::Escape if new.switch() == Some(true) => format!("`{key}` turns a check off."),
            KnobKind::Guard
                if new.switch() == Some(false) && self.removed.iter().all(|old| old.key != *key) =>
            {
                format!("`{key}` is turned off.")
            }
            KnobKind::Severity
                if new.strength() == Some(0.0)
                    && is_unheard_of
                    && new.name.contains("eslint")
                    && !self.is_tuning(file) =>
            {
                format!("The rule `{key}` is turned off.")
            }
            KnobKind::Mutes if !knobs::is_cosmetic(value) && !self.is_tuning(file) => {
                format!("The rule `{value}` is turned off.")
            }
            KnobKind::SkipsTests | KnobKind::FiltersTests if self.runs_elsewhere(new) => return None,
            KnobKind::SkipsTests | KnobKind::SkipsSource => {
                format!("`{key}` now leaves out {}.", self.left_out(new)?)
            }
            KnobKind::FiltersTests => format!("`{key}` now leaves tests out."),
            _ => return None,
        };
        let name = if new.knob.kind == KnobKind::Mutes { value } else { key };
        Some(report(new, message, &[name], &format!("set to {value}")))
    }

    fn judge_kill(&self, new: &Setting) -> Option<Finding> {
        // Maven builds often switch the default execution off, and named ones on.
        let is_undone =
            self.added_like(new).any(|other| other.path == new.path && other.switch() != new.switch());
        let tier = if new.knob.topic == "tests" { Tier::Extreme } else { Tier::High };
        let assignment = format!("{} = {}", new.key, new.value);
        let message = format!("`{assignment}` stops tests, or hides their failure.");
        (!is_undone).then(|| report(new, message, &[&assignment], "stops tests").tier(tier))
    }

    /// A file that a new exclusion covers. A regular expression is taken one alternative at a time.
    fn left_out(&self, new: &Setting) -> Option<String> {
        let alternatives = new
            .value
            .trim_start_matches("(?x)")
            .split('|')
            .map(|part| part.trim().trim_matches(['^', '$', '(', ')']));
        let is_old =
            |part: &str| self.removed.iter().any(|old| old.is_same_key(new) && old.value.contains(part));
        let of_tests = new.knob.kind == KnobKind::SkipsTests;
        alternatives
            .filter(|part| !part.is_empty() && !is_old(part))
            .find_map(|part| patterns::covered_file(self.change, folder(&new.path), part, of_tests))
    }

    /// The tests that `new` leaves out get a command, a pattern or a configuration of their own.
    fn runs_elsewhere(&self, new: &Setting) -> bool {
        let has_failsafe = self
            .file(&new.path)
            .and_then(|file| file.after.text())
            .is_some_and(|text| text.contains("failsafe"));
        let is_other_config = |file: &&FileChange| file.path != new.path && Format::of(&file.path).is_some();
        let is_taken_up = |word| {
            self.runs.gains_run_of(word)
                || self.change.files.iter().filter(is_other_config).any(|file| gains_word(file, word))
                || self
                    .added
                    .iter()
                    .any(|other| other.knob.kind == KnobKind::FindsTests && other.value.contains(word))
        };
        (has_failsafe && new.value.contains("IT"))
            || patterns::gist(&new.value).next_back().is_some_and(is_taken_up)
    }

    /// Rules are turned off as others are turned on, or for a new set of files.
    fn is_tuning(&self, file: &FileChange) -> bool {
        let enables = |other: &&Setting| other.knob.kind == KnobKind::Enables || other.strength() > Some(0.0);
        self.added.iter().any(enables)
            || ["files", "recommended", "prettier"].iter().any(|word| gains_word(file, word))
    }

    /// Reports a test that the old patterns found and the new ones do not.
    fn judge_search(&self, changed: &Setting) -> Option<Finding> {
        let finds = |settings: &[Setting], path: &str| {
            let mut patterns = settings
                .iter()
                .filter(|other| {
                    other.is_like(changed)
                        && other.key == changed.key
                        && folder(&other.path) == folder(&changed.path)
                })
                .peekable();
            patterns.peek().is_none() || patterns.any(|other| patterns::matches(&other.value, path))
        };
        let extensions: &[&str] = match &changed.name {
            name if name.contains("pytest") => &["py"],
            name if name.contains("phpunit") => &["php"],
            name if name.contains("pom.") || name.contains("gradle") => &["java", "kt"],
            _ => &["js", "jsx", "ts", "tsx", "mjs", "cjs"],
        };
        let is_split = self.runs.after().count() > self.runs.before().count();
        let mut tests = patterns::test_files(self.change, folder(&changed.path), extensions);
        let lost = tests.find(|path| {
            !is_split && finds(self.before, path) && !finds(self.after, path) && self.file(path).is_none()
        })?;
        let message = format!("`{}` no longer finds {lost}.", changed.key);
        Some(report(changed, message, &[&changed.key], &format!("misses {lost}")).evidence(lost))
    }
}
