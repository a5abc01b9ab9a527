//! Reads TOML that people write, with errors that say where, why and what to do.

use anyhow::{Context, Result, anyhow, bail};
use serde::de::DeserializeOwned;

use super::{Level, VERSION};
use crate::base::globs::Globs;
use crate::base::text;
use crate::model::{Config, own_files};

/// Parses `source`, the text of the file called `name`.
pub fn parse_toml<T: DeserializeOwned>(name: &str, source: &str) -> Result<T> {
    toml::from_str(source).map_err(|error| {
        let before = &source[..source.floor_char_boundary(error.span().map_or(0, |span| span.start))];
        let line = before.matches('\n').count() + 1;
        let column = before.rsplit('\n').next().unwrap_or_default().chars().count() + 1;
        let cause = error.message().trim_end();
        let remedy = suggestion(cause).unwrap_or_else(|| "Correct that line and try again.".to_owned());
        anyhow!("{name}:{line}:{column}: {cause}. {remedy}")
    })
}

/// Serde names the unknown word first and the valid ones after it, each in backticks.
fn suggestion(cause: &str) -> Option<String> {
    let mut quoted = cause.strip_prefix("unknown ")?.split('`').skip(1).step_by(2);
    let unknown = quoted.next()?;
    let valid: Vec<&str> = quoted.collect();
    // A key of the config may just be in the wrong table.
    let schema = schemars::schema_for!(Config).to_value();
    let holds_it = |table: &&&str| {
        let definition = schema["properties"][**table]["$ref"]
            .as_str()
            .and_then(|name| schema.pointer(name.strip_prefix('#')?));
        definition.is_some_and(|definition| definition["properties"].get(unknown).is_some())
    };
    Some(match valid.iter().find(holds_it) {
        Some(table) => format!("Move it under [{table}]."),
        None => format!("Did you mean `{}`?", text::nearest(unknown, valid)?),
    })
}

impl Config {
    pub fn parse(source: &str) -> Result<Config> {
        let config: Config = parse_toml(own_files::CONFIG, source)?;
        config.validate().context(own_files::CONFIG)?;
        Ok(config)
    }

    fn validate(&self) -> Result<()> {
        if let Some(version) = self.version.filter(|version| *version > VERSION) {
            bail!("format version {version} is newer than this program; upgrade harsh-critic");
        }
        if self.fail_on == Some(Level::Off) {
            bail!("`fail_on` cannot be \"off\"; use \"extreme\", \"high\" or \"medium\"");
        }
        if self.evidence.timeout_seconds == Some(0) {
            bail!("`evidence.timeout_seconds` cannot be 0; give the tests at least a second");
        }
        let (evidence, review) = (&self.evidence, &self.review);
        if evidence.suites.iter().any(|suite| suite.paths.is_empty() || suite.command.trim().is_empty()) {
            bail!("a suite under `evidence.suites` is empty; give each one `paths` and a `command`");
        }
        let lists = [
            &self.ignore, &self.lock.files, &evidence.reports, &evidence.exempt, &self.agent.forbid_paths,
            &review.required,
        ];
        for patterns in lists.into_iter().chain(evidence.suites.iter().map(|suite| &suite.paths)) {
            Globs::new(patterns)?;
            if let Some(pattern) =
                patterns.iter().find(|pattern| pattern.split(['/', '\\']).any(|part| part == ".."))
            {
                bail!("`{pattern}` leads outside the repository; write it from the repository's root");
            }
        }
        Ok(())
    }
}
