//! The settings that `knobs` knows, read from configuration files and command lines.

use super::check_run::CheckRun;
use super::formats::{Entry, Format};
use super::knobs::{self, Knob, KnobKind};
use super::patterns;
use crate::base::paths;
use crate::base::words::is_among;
use crate::facts::shell::Arguments;

#[derive(Clone, Debug)]
pub struct Setting {
    pub knob: &'static Knob,
    /// The file's or the tool's name and the keys, in the form that `knobs` uses.
    pub name: String,
    /// The last key as written.
    pub key: String,
    pub value: String,
    pub path: String,
    pub line: usize,
    /// The tool on whose command line it stands.
    pub tool: Option<String>,
}

pub fn in_file(path: &str, text: &str) -> Vec<Setting> {
    let Some(format) = Format::of(path) else { return Vec::new() };
    let name = paths::file_name(path);
    let mut entries = Vec::new();
    for group in format.entries(text).chunk_by(|a, b| a.keys == b.keys) {
        let Entry { keys, line, .. } = &group[0];
        if keys.last().is_some_and(|key| key == "addopts") || is_among(name, &[".rspec", "maven.config"]) {
            let words: Vec<_> =
                group.iter().flat_map(|entry| shlex::split(&entry.value).unwrap_or_default()).collect();
            entries.extend(options(&words, keys, *line));
        } else {
            entries.extend(group.iter().flat_map(|entry| items(entry, format)));
        }
    }
    name_overrides(&mut entries);
    entries.into_iter().filter_map(|entry| Setting::new(path, name, entry)).collect()
}

/// Thresholds and switches on a command line. What it selects is compared with the run itself.
pub fn of_run(run: &CheckRun) -> Vec<Setting> {
    let words = [&run.command.wrappers[..], &run.command.words].concat();
    let place = format!("{} {}", words.first().map_or("", String::as_str), run.program());
    (options(&words, &[], run.line).into_iter())
        .filter_map(|entry| Setting::new(&run.path, &place, entry))
        .filter(|setting| matches!(setting.knob.kind, KnobKind::Floor | KnobKind::Ceiling | KnobKind::Guard))
        .map(|setting| Setting { tool: Some(run.name().to_owned()), ..setting })
        .collect()
}

/// INI keeps a list in one string, and Jest marks an exclusion from coverage with `!`.
fn items(entry: &Entry, format: Format) -> Vec<Entry> {
    let is_coverage = entry.keys.iter().any(|key| key == "collectCoverageFrom");
    if let Some(pattern) = entry.value.strip_prefix('!').filter(|_| is_coverage) {
        let keys = [&entry.keys[..], &["exclude".to_owned()]].concat();
        return vec![Entry { keys, value: pattern.to_owned(), line: entry.line }];
    }
    let values = entry.value.split(|c| format == Format::Ini && matches!(c, ',' | ' '));
    values
        .filter(|value| !value.is_empty())
        .map(|value| Entry { value: value.to_owned(), ..entry.clone() })
        .collect()
}

/// A mypy override in TOML names its module in a sibling key, which INI has in the section.
fn name_overrides(entries: &mut [Entry]) {
    let mut module = String::new();
    entries.sort_by_key(|entry| entry.line);
    for entry in entries.iter_mut().filter(|entry| entry.keys.len() == 4 && entry.keys[2] == "overrides") {
        if entry.keys[3] == "module" {
            module.clone_from(&entry.value);
        }
        entry.keys[2].clone_from(&module);
    }
}

fn options(words: &[String], keys: &[String], line: usize) -> Vec<Entry> {
    const VALUED: &[&str] = &[
        "--cov-fail-under", "--fail-under", "--fail-under-lines", "--max-warnings", "--level", "--lines",
        "--branches", "--functions", "--statements", "--ignore", "--ignore-glob", "--deselect", "--exclude",
        "--exclude-pattern", "--tag", "-k", "-m", "-D", "--deny",
    ];
    let entry = |(name, value): (String, Option<&str>)| {
        let (key, value) = match (name.as_str(), value) {
            ("-D" | "--deny", Some("warnings")) | ("-Dwarnings", _) => ("--deny-warnings", "true"),
            (name, value) => (name.trim_start_matches("-D"), value.unwrap_or("true")),
        };
        Entry { keys: [keys, &[key.to_owned()]].concat(), value: value.to_owned(), line }
    };
    Arguments::whole(words, VALUED).options.into_iter().map(entry).collect()
}

impl Setting {
    fn new(path: &str, place: &str, Entry { keys, value, line }: Entry) -> Option<Self> {
        let name = format!("{place}.{}", keys.join(".")).to_ascii_lowercase().replace(['-', '_'], "");
        let knob = knobs::find(&name)?;
        // A Maven profile or a branch of a build script applies only when someone asks for it.
        let is_opt_in =
            name.contains(".profiles.profile.") || name.contains("gradle") && name.contains(".if.");
        // A number is a level only as the rule's own value, not among its options.
        let is_rule = keys.iter().rev().nth(1).is_some_and(|key| key == "rules");
        let is_level = knobs::severity(&value).is_some() && (is_rule || value.len() > 1);
        let key = keys.last()?.clone();
        let is_read = !is_opt_in && (knob.kind != KnobKind::Severity || is_level);
        is_read.then(|| Setting { knob, name, key, value, path: path.to_owned(), line, tool: None })
    }

    pub fn switch(&self) -> Option<bool> {
        self.value.to_ascii_lowercase().parse().ok()
    }

    /// Higher is stricter.
    pub fn strength(&self) -> Option<f64> {
        let number = self.value.trim_end_matches('%').parse::<f64>().ok();
        let is_share = |number: f64| number <= 1.0 && self.value.contains('.');
        match self.knob.kind {
            KnobKind::Floor if self.value == "max" => Some(f64::MAX),
            KnobKind::Floor => number.map(|number| if is_share(number) { number * 100.0 } else { number }),
            KnobKind::Ceiling => number.map(|number| if number < 0.0 { f64::MIN } else { -number }),
            KnobKind::Guard => self.switch().map(f64::from),
            KnobKind::Severity => knobs::severity(&self.value).map(|level| level as f64),
            _ => None,
        }
    }

    pub fn is_like(&self, other: &Setting) -> bool {
        (self.knob.kind, self.knob.topic) == (other.knob.kind, other.knob.topic)
    }

    pub fn is_same_key(&self, other: &Setting) -> bool {
        (&self.path, &self.name) == (&other.path, &other.name)
    }

    /// It applies to tests or generated code alone, where looser rules are usual.
    pub fn is_for_side_code(&self) -> bool {
        let scoped = ["mypy.ini", "mypy", "perfileignores", "tsconfig"]
            .iter()
            .find_map(|tool| self.name.split_once(tool));
        let scope = scoped.map_or("", |(_, scope)| scope);
        patterns::names_side_code(scope)
            || ["test", "spec", "init.py"].iter().any(|word| scope.contains(word))
    }
}
