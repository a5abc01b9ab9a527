//! Any configuration file as a flat list of settings.

mod code;
mod ini;
mod xml;

use crate::base::paths;
use crate::base::words::is_among;
use crate::base::yaml::{self, Node};

/// One scalar, or one item of a list.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// The enclosing keys, outermost first.
    pub keys: Vec<String>,
    pub value: String,
    pub line: usize,
}

/// Deeper keys are not read. No tool nests its settings so far.
const MAX_DEPTH: usize = 32;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Toml,
    Yaml,
    /// PHPStan's YAML, which may be indented with tabs.
    Neon,
    Ini,
    Xml,
    /// JSON, or a program that mostly assigns literals.
    Code,
    /// One pattern on each line.
    Patterns,
}

impl Format {
    /// The format of a file that configures tests, coverage, types or lints.
    pub fn of(path: &str) -> Option<Self> {
        const TOOLS: &[&str] = &[
            "pyproject", "setup", "tox", "pytest", "mypy", "pyrightconfig", "ruff", "flake8", "pylintrc",
            "coveragerc", "package", "composer", "tsconfig", "jsconfig", "jest", "vitest", "vite", "next",
            "nuxt", "playwright", "karma", "eslint", "eslintrc", "biome", "deno", "mocharc", "nycrc", "c8rc",
            "cargo", "nextest", "tarpaulin", "golangci", "codecov", "phpunit", "phpstan", "psalm", "rubocop",
            "pom",
        ];
        let name = paths::file_name(path).to_ascii_lowercase();
        let name = name.trim_start_matches('.').trim_end_matches(".dist");
        let (stem, extension) = (name.split('.').next()?, name.rsplit('.').next()?);
        Some(match extension {
            "gradle" | "simplecov" => Format::Code,
            "csproj" | "props" | "runsettings" => Format::Xml,
            "eslintignore" | "rspec" => Format::Patterns,
            _ if name.ends_with(".gradle.kts")
                || is_among(name, &["conftest.py", "spec_helper.rb", "rakefile"]) =>
            {
                Format::Code
            }
            _ if name == "pre-commit-config.yaml" => Format::Yaml,
            _ if name == "maven.config" => Format::Patterns,
            _ if !is_among(stem, TOOLS) => return None,
            "toml" => Format::Toml,
            "yml" | "yaml" => Format::Yaml,
            "ini" | "cfg" | "flake8" | "pylintrc" | "coveragerc" => Format::Ini,
            "neon" => Format::Neon,
            "xml" => Format::Xml,
            "json" | "jsonc" | "eslintrc" | "nycrc" | "c8rc" => Format::Code,
            "js" | "cjs" | "mjs" | "ts" | "mts" | "cts" if name.contains(".conf") || stem.ends_with("rc") => {
                Format::Code
            }
            _ => return None,
        })
    }

    pub fn entries(self, text: &str) -> Vec<Entry> {
        let mut entries = Vec::new();
        match self {
            Format::Toml => {
                if let Ok(document) = toml::de::DeTable::parse(text) {
                    let ends: Vec<_> = memchr::memchr_iter(b'\n', text.as_bytes()).collect();
                    flatten_toml(
                        &toml::de::DeValue::Table(document.into_inner()),
                        &mut Vec::new(),
                        1,
                        &ends,
                        &mut entries,
                    );
                }
            }
            Format::Yaml => {
                yaml::parse(text).iter().for_each(|root| flatten_yaml(root, &mut Vec::new(), &mut entries))
            }
            Format::Neon => entries = Format::Yaml.entries(&text.replace('\t', "  ").replace('%', "")),
            Format::Ini => entries = ini::entries(text),
            Format::Xml => entries = xml::entries(text).unwrap_or_default(),
            Format::Code => entries = code::entries(text),
            Format::Patterns => {
                let lines = text
                    .lines()
                    .map(str::trim)
                    .zip(1..)
                    .filter(|(text, _)| !text.is_empty() && !text.starts_with('#'));
                entries.extend(lines.map(|(text, line)| Entry {
                    keys: vec!["line".to_owned()],
                    value: text.to_owned(),
                    line,
                }));
            }
        }
        entries
    }
}

/// False for a file whose format is strict and whose text breaks it.
pub fn is_well_formed(path: &str, text: &str) -> bool {
    match paths::extension(path).as_str() {
        "toml" => toml::de::DeTable::parse(text).is_ok(),
        "yml" | "yaml" => yaml::parse(text).is_some(),
        "xml" => xml::entries(text).is_some(),
        _ => true,
    }
}

pub fn flatten_yaml(node: &Node, keys: &mut Vec<String>, entries: &mut Vec<Entry>) {
    match node {
        Node::Text(text, line) => {
            entries.push(Entry { keys: keys.clone(), value: text.to_string(), line: *line })
        }
        Node::List(items) => items.iter().for_each(|item| flatten_yaml(item, keys, entries)),
        Node::Map(_) => {
            for (key, value) in node.pairs() {
                keys.push(key.to_owned());
                flatten_yaml(value, keys, entries);
                keys.pop();
            }
        }
    }
}

fn flatten_toml(
    value: &toml::de::DeValue,
    keys: &mut Vec<String>,
    line: usize,
    line_ends: &[usize],
    entries: &mut Vec<Entry>,
) {
    use toml::de::DeValue;
    let line_of = |offset| line_ends.partition_point(|end| *end < offset) + 1;
    let value = match value {
        DeValue::Table(table) => {
            for (key, item) in table {
                keys.push(key.get_ref().to_string());
                flatten_toml(item.get_ref(), keys, line_of(item.span().start), line_ends, entries);
                keys.pop();
            }
            return;
        }
        DeValue::Array(items) => {
            return items.iter().for_each(|item| {
                flatten_toml(item.get_ref(), keys, line_of(item.span().start), line_ends, entries)
            });
        }
        DeValue::String(text) => text.to_string(),
        DeValue::Integer(number) => number.to_string(),
        DeValue::Float(number) => number.to_string(),
        DeValue::Boolean(switch) => switch.to_string(),
        DeValue::Datetime(_) => return,
    };
    entries.push(Entry { keys: keys.clone(), value, line });
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn every_format_reads_a_setting_alike(key in "[a-z]{9}", value in "[a-z][a-z/*é.]{0,9}", blanks in 0..4_usize) {
            for (format, text) in [
                (Format::Toml, format!("tool.{key} = ['{value}']")),
                (Format::Yaml, format!("tool: {{{key}: ['{value}']}}")),
                (Format::Ini, format!("[tool]\n{key} = {value}")),
                (Format::Xml, format!("<tool><{key}>{value}</{key}></tool>")),
                (Format::Code, format!("{{\"tool\": {{\"{key}\": [\"{value}\"]}}}}")),
                (Format::Code, format!("tool {{ /* x = 1 */ {key} '{value}' }}")),
            ] {
                let line = blanks + text.lines().count();
                let expected = Entry { keys: vec!["tool".to_owned(), key.clone()], value: value.clone(), line };
                prop_assert_eq!(format.entries(&("\n".repeat(blanks) + &text)), [expected], "{}", text);
            }
        }
    }
}
