//! The evidence file in the work tree, and private copies of the records before it.

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::facts::evidence::{Evidence, Record};
use crate::model::own_files;
use crate::system::files::{self, Access};
use crate::system::git::Place;

const MOST_KEPT: usize = 16;

pub fn read(root: &Path) -> Evidence {
    read_file(&root.join(own_files::EVIDENCE))
}

fn read_file(file: &Path) -> Evidence {
    match files::read_text(file) {
        Ok(None) => Evidence::Missing,
        Ok(Some(text)) => Evidence::parse(&text),
        Err(error) => Evidence::Unreadable(format!("{error:#}")),
    }
}

/// Held from reading the file to replacing it. `None` where the git directory is read-only.
pub fn lock(place: &Place) -> Option<File> {
    files::lock(&place.state_dir().join("evidence.lock")).ok()
}

/// `sealed` is the text of `record`.
pub fn save(place: &Place, record: &Record, sealed: &str) -> Result<()> {
    files::write(&place.root.join(own_files::EVIDENCE), sealed, Access::Shared)?;
    // Some sandboxes make the git directory read-only, and a lost copy costs only a run.
    let _ = keep(place, record, sealed);
    Ok(())
}

/// Adds the record to the copies, which are named so that they sort by age.
fn keep(place: &Place, record: &Record, sealed: &str) -> Result<()> {
    let name: String = record.started_at.chars().filter(char::is_ascii_digit).collect();
    files::write(&folder(place).join(format!("{name}.json")), sealed, Access::Private)?;
    for old in copies(place).skip(MOST_KEPT) {
        files::remove(&old)?;
    }
    Ok(())
}

/// The other records, newest first. Each is read when it is asked for.
pub fn besides(place: &Place, latest: &Record) -> impl Iterator<Item = Record> + use<> {
    let latest = latest.started_at.clone();
    copies(place).filter_map(|file| read_file(&file).into_record()).filter(move |it| it.started_at != latest)
}

fn folder(place: &Place) -> PathBuf {
    place.state_dir().join("evidence")
}

fn copies(place: &Place) -> impl Iterator<Item = PathBuf> + use<> {
    files::with_extension(&folder(place), "json").unwrap_or_default().into_iter().rev()
}
