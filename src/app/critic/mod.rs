//! Second opinions: models review the work, and the program counts rounds and computes verdicts.

mod caller;
pub mod duck;
pub mod duet;
mod family;
mod model;
pub mod product;
pub mod prompt;
mod provider;
mod settings;
pub mod tools;

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

pub use caller::{Caller, Failure, progress};
pub use model::Model;
pub use provider::TOKEN_VARIABLES;
pub use settings::{Flags, Settings};

use crate::base::decode;
use crate::base::text;
use crate::output;
use crate::system::git::Place;
use crate::system::store::log::{self, Origin};
use crate::system::{environment, files};

/// Where the loops started in `folder` keep their state: its git directory, or else the user's folder.
fn state_dir(folder: &Path) -> Result<PathBuf> {
    match Place::find(folder) {
        Some(place) => Ok(place.state_dir()),
        None => Ok(own_dir()?.join(short_hash(&folder.to_string_lossy()))),
    }
}

/// Returns a warning if the log cannot be written.
fn log_run(folder: &Path, tool: &'static str, outcome: &str) -> Option<String> {
    let repository = Place::find(folder).map(|place| place.name());
    log::record_run(&Origin { command: tool, repository, ..Origin::default() }, tool, outcome)
}

/// The part of the user's folder that holds review state.
pub fn own_dir() -> Result<PathBuf> {
    Ok(environment::own_folder()
        .context("there is no home folder for review state; set HARSH_CRITIC_HOME")?
        .join("reviews"))
}

/// The text of a file that the user named; `-` is standard input.
pub fn read_input(file: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    if file == "-" {
        io::stdin()
            .take(decode::MAX_FILE_BYTES)
            .read_to_end(&mut bytes)
            .context("cannot read standard input")?;
    } else {
        bytes = files::read(file)?.with_context(|| format!("{} does not exist", file.display()))?;
    }
    output::noting(|notes| Ok(decode::handwritten(&file.to_string_lossy(), &bytes, notes)?))
}

/// Text of many lines made safe for a terminal. Tabs are harmless, and code may need them.
pub fn printable_lines(lines: &str) -> String {
    let shown = |line: &str| line.split('\t').map(text::printable).collect::<Vec<_>>().join("\t");
    lines.lines().map(shown).collect::<Vec<_>>().join("\n")
}

/// Names a piece of content.
pub fn short_hash(content: &str) -> String {
    text::digest([content])[..16].to_owned()
}

/// The word by which JSON knows a variant, so that text reports use the same one.
fn word(variant: impl serde::Serialize) -> String {
    serde_json::json!(variant).as_str().unwrap_or("none").to_owned()
}

/// Property tests are seeded, so a failure repeats.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { rng_seed: RngSeed::Fixed(2026), failure_persistence: None, ..Config::default() }
}
