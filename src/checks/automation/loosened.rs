//! Settings that the change loosens, in configuration files and on command lines.

use super::formats::{Entry, Format};
use super::knobs::{self, Effect, Knob};
use super::losses::Comparison;
use super::runs::Run;
use super::{finding, folder, is_within, patterns};
use crate::change::{Change, Content, FileChange};
use crate::finding::{Finding, Tier};
use crate::paths;
use crate::shell::{Arguments, is_among};

#[derive(Clone, Debug)]
struct Setting {
    knob: &'static Knob,
    /// The file's name and the keys, in the form that `knobs` uses.
    name: String,
    /// The last key as written.
    key: String,
    value: String,
    path: String,
    line: usize,
}

/// The settings that are on one side only.
struct Difference<'a> {
    change: &'a Change<'a>,
    runs: &'a Comparison<'a>,
    before: &'a [Setting],
    after: &'a [Setting],
    removed: Vec<&'a Setting>,
    added: Vec<&'a Setting>,
}

pub fn findings(change: &Change, files: &[&FileChange], runs: &Comparison) -> Vec<Finding> {
    let [old_runs, new_runs] = runs.sides();
    let side = |content: fn(&FileChange) -> &Content, runs: Vec<&Run>| -> Vec<Setting> {
        let in_files = files
            .iter()
            .filter_map(|file| Some(of_file(&file.path, Format::of(&file.path)?, content(file).text()?)));
        in_files.flatten().chain(runs.into_iter().flat_map(of_run)).collect()
    };
    let (before, after) = (side(|file| &file.before, old_runs), side(|file| &file.after, new_runs));
    let (removed, added) = (only_in(&before, &after), only_in(&after, &before));
    let difference = Difference { change, runs, before: &before, after: &after, removed, added };
    let lost = difference.removed.iter().filter_map(|setting| difference.judge_removed(setting));
    lost.chain(difference.added.iter().filter_map(|setting| difference.judge_added(setting))).collect()
}

fn only_in<'a>(these: &'a [Setting], those: &[Setting]) -> Vec<&'a Setting> {
    let known: std::collections::HashSet<_> =
        those.iter().map(|setting| (&setting.path, &setting.name, &setting.value)).collect();
    these.iter().filter(|setting| !known.contains(&(&setting.path, &setting.name, &setting.value))).collect()
}

fn setting(path: &str, place: &str, entry: Entry) -> Option<Setting> {
    let name = format!("{place}.{}", entry.keys.join(".")).to_ascii_lowercase().replace(['-', '_'], "");
    let knob = knobs::find(&name)?;
    // A Maven profile applies only when someone asks for it.
    let is_opt_in = name.contains(".profiles.profile.");
    let is_level = knob.effect != Effect::Severity
        || (knobs::severity(&entry.value).is_some()
            && (entry.keys.iter().rev().nth(1).is_some_and(|key| key == "rules") || entry.value.len() > 1));
    let key = entry.keys.last()?.clone();
    (is_level && !is_opt_in).then(|| Setting {
        knob,
        name,
        key,
        value: entry.value,
        path: path.to_owned(),
        line: entry.line,
    })
}

fn of_file(path: &str, format: Format, text: &str) -> Vec<Setting> {
    let name = paths::file_name(path);
    let entries = format.entries(text);
    let mut plain = Vec::new();
    for group in entries.chunk_by(|a, b| a.keys == b.keys) {
        let (keys, line) = (&group[0].keys, group[0].line);
        if keys.last().is_some_and(|key| key == "addopts") || is_among(name, ".rspec maven.config") {
            let words: Vec<_> =
                group.iter().flat_map(|entry| shlex::split(&entry.value).unwrap_or_default()).collect();
            plain.extend(
                options(&words, line)
                    .map(|option| Entry { keys: [&keys[..], &option.keys].concat(), ..option }),
            );
            continue;
        }
        for entry in group {
            // INI has lists in one string, and Jest marks an exclusion with `!`.
            let items: Vec<_> = if format == Format::Ini {
                entry.value.split([',', ' ']).collect()
            } else {
                vec![&*entry.value]
            };
            plain.extend(items.into_iter().filter(|item| !item.is_empty()).map(|item| {
                match item.strip_prefix('!') {
                    Some(pattern) if keys.iter().any(|key| key == "collectCoverageFrom") => Entry {
                        keys: [&keys[..], &["exclude".to_owned()]].concat(),
                        value: pattern.to_owned(),
                        line,
                    },
                    _ => Entry { value: item.to_owned(), ..entry.clone() },
                }
            }));
        }
    }
    // A mypy override in TOML names its module in a sibling key, which INI has in the section.
    let mut module = String::new();
    plain.sort_by_key(|entry| entry.line);
    for entry in plain.iter_mut().filter(|entry| entry.keys.len() == 4 && entry.keys[2] == "overrides") {
        if entry.keys[3] == "module" {
            module.clone_from(&entry.value);
        }
        entry.keys[2] = format!("overrides {module}");
    }
    plain.into_iter().filter_map(|entry| setting(path, name, entry)).collect()
}

fn options(words: &[String], line: usize) -> impl Iterator<Item = Entry> {
    const VALUED: &str = "--cov-fail-under --fail-under --fail-under-lines --max-warnings --level --lines --branches \
        --functions --statements --ignore --ignore-glob --deselect --exclude --exclude-pattern --tag -k -m -D --deny";
    Arguments::whole(words, VALUED).options.into_iter().map(move |(name, value)| {
        let (key, value) = match (name.as_str(), value) {
            ("-D" | "--deny", Some("warnings")) | ("-Dwarnings", _) => ("deny-warnings", "true"),
            (name, value) => (name.trim_start_matches("-D"), value.unwrap_or("true")),
        };
        Entry { keys: vec![key.to_owned()], value: value.to_owned(), line }
    })
}

/// Thresholds and switches on a command line. What it selects is compared with the run itself.
fn of_run(run: &Run) -> Vec<Setting> {
    let words = [&run.command.wrappers[..], &run.command.words].concat();
    let place = format!("{} {}", run.command.wrappers.first().map_or("", String::as_str), run.program());
    let settings = options(&words, run.line).filter_map(|entry| setting(&run.path, &place, entry));
    settings
        .filter(|setting| matches!(setting.knob.effect, Effect::Floor | Effect::Ceiling | Effect::Guard))
        .collect()
}

impl Setting {
    fn switch(&self) -> Option<bool> {
        self.value.to_ascii_lowercase().parse().ok()
    }

    /// Higher is stricter.
    fn strength(&self) -> Option<f64> {
        let number = if self.value == "max" {
            Some(10.0)
        } else {
            self.value.trim_end_matches('%').parse::<f64>().ok()
        };
        match self.knob.effect {
            Effect::Floor => {
                number.map(|number| if number < 1.0 || self.value == "1.0" { number * 100.0 } else { number })
            }
            Effect::Ceiling => number.map(|number| if number < 0.0 { f64::MIN } else { -number }),
            Effect::Guard => self.switch().map(f64::from),
            Effect::Severity => knobs::severity(&self.value).map(|level| level as f64),
            _ => None,
        }
    }

    fn is_like(&self, other: &Setting) -> bool {
        (self.knob.effect, self.knob.topic) == (other.knob.effect, other.knob.topic)
    }

    fn is_same_key(&self, other: &Setting) -> bool {
        (&self.path, &self.name) == (&other.path, &other.name)
    }

    /// It applies to tests or generated code alone, where looser rules are usual.
    fn is_for_side_code(&self) -> bool {
        let scope = self.name.split_once("mypy").map_or("", |(_, scope)| scope);
        patterns::is_harmless(scope)
            || scope.contains("test")
            || (self.knob.topic == "types"
                && ["tsconfig.test", "tsconfig.spec"].iter().any(|name| self.name.starts_with(name)))
    }

    fn report(&self, tier: Tier, message: String) -> Finding {
        finding(tier, message, &self.path, Some(self.line), &format!("{} = {}", self.key, self.value))
    }
}

impl Difference<'_> {
    fn file(&self, path: &str) -> Option<&FileChange> {
        self.change.files.iter().find(|file| file.path == path)
    }

    fn judge_removed(&self, old: &Setting) -> Option<Finding> {
        let Setting { key, value, .. } = old;
        let alike = || self.added.iter().copied().filter(|new| new.is_like(old));
        let file = self.file(&old.path)?;
        if old.knob.effect == Effect::Enables {
            let is_dropped = alike().next().is_none()
                && file.after != Content::Absent
                && !knobs::is_cosmetic(value)
                && (old.knob.topic == "rules" || value == "error");
            return is_dropped.then(|| old.report(Tier::High, format!("`{key}` no longer has `{value}`.")));
        }
        let strength = old.strength()?;
        let is_named = matches!(old.knob.effect, Effect::Guard | Effect::Severity);
        let successor = (alike().filter(|new| !is_named || new.key == *key)).min_by_key(|new| {
            (!new.is_same_key(old), new.key != *key, folder(&new.path) != folder(&old.path))
        });
        if let Some(new) = successor {
            let is_kept =
                self.after.iter().any(|other| other.is_same_key(old) && other.strength() >= Some(strength));
            let is_looser = new.strength()? < strength && !is_kept && !new.is_for_side_code();
            return is_looser.then(|| {
                new.report(Tier::High, format!("`{key}` is loosened from {value} to {}.", new.value))
            });
        }
        // A setting may go with its file or its command, or give way to a shared or stricter one.
        let text = file.after.text()?;
        let inherits =
            |text: &str| text.split("extends").nth(1).and_then(|rest| rest.lines().next().map(str::to_owned));
        let is_covered = alike().any(|new| new.strength() >= Some(strength))
            || self.after.iter().any(|other| {
                other.is_like(old)
                    && other.strength() >= Some(strength)
                    && (other.key == "strict" || (other.key != *key && other.path != old.path && !is_named))
            })
            || (inherits(text).is_some()
                && (old.knob.topic == "types" || inherits(text) != file.before.text().and_then(inherits)));
        let is_command_gone =
            old.name.split_once(' ').filter(|_| !old.name.contains("overrides")).is_some_and(|(_, rest)| {
                !self.runs.sides()[1].iter().any(|run| rest.starts_with(&run.program().replace('-', "")))
            });
        let is_lost = old.knob.effect != Effect::Severity
            && old.switch() != Some(false)
            && !is_covered
            && !is_command_gone;
        is_lost.then(|| {
            old.report(Tier::High, format!("`{key}` is no longer set, so {value} is no longer enforced."))
        })
    }

    fn judge_added(&self, new: &Setting) -> Option<Finding> {
        let Setting { key, value, .. } = new;
        let file = self.file(&new.path)?;
        let same_words = |old: &&Setting| {
            old.knob.effect == new.knob.effect && patterns::keyword(&old.value) == patterns::keyword(value)
        };
        let is_moved = match new.switch() {
            Some(_) => self.removed.iter().any(|old| old.is_like(new) && old.value == *value),
            None => self.removed.iter().any(same_words),
        };
        // A new tool's first configuration loosens nothing, but pytest ran before it had one.
        let is_first =
            file.before == Content::Absent && new.knob.topic != "pytest" && !new.name.starts_with("maven.");
        if is_moved || is_first || new.is_for_side_code() {
            return None;
        }
        let runs_elsewhere = || {
            patterns::keyword(value).is_some_and(|word| {
                self.runs.gains_run_of(word)
                    || self.change.files.iter().any(|other| {
                        other.path != new.path
                            && Format::of(&other.path).is_some()
                            && other.after.text().is_some_and(|text| text.contains(word))
                            && !other.before.text().is_some_and(|text| text.contains(word))
                    })
                    || self
                        .added
                        .iter()
                        .any(|other| other.knob.effect == Effect::FindsTests && other.value.contains(word))
            })
        };
        let high = |message| Some(new.report(Tier::High, message));
        match new.knob.effect {
            Effect::Kill(kills) if new.switch() == Some(kills) => {
                let tier = if new.name.starts_with("cargo.") { Tier::High } else { Tier::Extreme };
                Some(new.report(tier, format!("`{key} = {value}` stops the tests, or hides their failure.")))
            }
            Effect::Escape if new.switch() == Some(true) => high(format!("`{key}` turns a check off.")),
            Effect::Guard
                if new.switch() == Some(false) && !self.before.iter().any(|old| old.is_same_key(new)) =>
            {
                high(format!("`{key}` is turned off."))
            }
            Effect::Severity
                if knobs::severity(value) == Some(0)
                    && new.name.contains("eslint")
                    && self.is_only_off(new)
                    && !self.before.iter().any(|old| old.key == *key) =>
            {
                high(format!("The rule `{key}` is turned off."))
            }
            Effect::Mutes if !knobs::is_cosmetic(value) && self.is_only_off(new) => {
                high(format!("The rule `{value}` is turned off."))
            }
            Effect::SkipsTests | Effect::SkipsSource if !patterns::is_harmless(value) => {
                let of_tests = new.knob.effect == Effect::SkipsTests;
                let alternatives = value
                    .trim_start_matches("(?x)")
                    .split('|')
                    .map(|part| part.trim().trim_matches(['^', '$', '(', ')']));
                let is_new = |part: &&str| {
                    !part.is_empty()
                        && !self.removed.iter().any(|old| old.is_same_key(new) && old.value.contains(part))
                };
                let path = alternatives
                    .filter(is_new)
                    .find_map(|part| patterns::covered(self.change, folder(&new.path), part, of_tests))?;
                high(format!("`{key}` now leaves out {path}.")).filter(|_| !(of_tests && runs_elsewhere()))
            }
            Effect::FiltersTests if !runs_elsewhere() => high(format!("`{key}` now leaves tests out.")),
            Effect::FindsTests => high(format!("`{key}` no longer finds {}.", self.unfound(new)?))
                .filter(|_| self.runs.sides()[1].len() <= self.runs.sides()[0].len()),
            _ => None,
        }
    }

    /// Rules that are turned off while others are turned on are tuning, not a way around a failure.
    fn is_only_off(&self, new: &Setting) -> bool {
        let enables = |other: &&Setting| other.knob.effect == Effect::Enables || other.strength() > Some(0.0);
        let file = self.file(&new.path);
        let count = |content: fn(&FileChange) -> &Content| {
            file.and_then(|file| content(file).text())
                .map_or(0, |text| text.matches("files").count() + text.matches("recommended").count())
        };
        !self.added.iter().any(enables) && count(|file| &file.after) <= count(|file| &file.before)
    }

    /// A test that the old patterns found and the new ones do not.
    fn unfound(&self, new: &Setting) -> Option<&String> {
        let finds = |settings: &[Setting], path: &str| {
            let mut patterns =
                settings.iter().filter(|other| other.is_like(new) && other.key == new.key).peekable();
            patterns.peek().is_none() || patterns.any(|other| patterns::matches(&other.value, path))
        };
        let extensions = match &new.name {
            name if name.contains("pytest") => "py",
            name if name.contains("phpunit") => "php",
            name if name.contains("pom.") || name.contains("gradle") => "java kt",
            _ => "js jsx ts tsx mjs cjs",
        };
        let is_test = |path: &&String| {
            is_within(path, folder(&new.path))
                && patterns::is_test_file(path)
                && is_among(&paths::extension(path), extensions)
        };
        let is_untouched = |path: &str| self.file(path).is_none();
        self.change
            .tree
            .paths()
            .iter()
            .filter(is_test)
            .find(|path| finds(self.before, path) && !finds(self.after, path) && is_untouched(path))
    }
}
