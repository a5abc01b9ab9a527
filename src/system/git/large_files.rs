//! Remembers the ids of large files that git does not track, so that each prompt need not read them again.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::time::{Duration, SystemTime};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::Repo;
use crate::system::state;

/// A file that is younger could be written again without its times showing it.
const SETTLED: Duration = Duration::from_secs(1);

#[derive(Default, PartialEq, Serialize, Deserialize)]
struct Known {
    /// For each path, its stamp and its id.
    files: BTreeMap<String, (String, String)>,
}

impl Repo {
    /// The id of each file. Only with `remembers` is anything written.
    pub(super) fn hash_large_files(&self, paths: &[String], remembers: bool) -> Result<Vec<String>> {
        if paths.is_empty() {
            return Ok(Vec::new());
        }
        let file = self.place.state_dir().join("large-files.json");
        let known: Known = state::load(&file, &mut Vec::new());
        let stamps: Vec<_> = paths.iter().map(|path| stamp(&self.file(path))).collect();
        let recalled = |(path, stamp): (&String, &Option<String>)| {
            known.files.get(path).filter(|(then, _)| Some(then) == stamp.as_ref()).map(|(_, id)| id.clone())
        };
        let recalled: Vec<_> = paths.iter().zip(&stamps).map(recalled).collect();
        let unknown =
            paths.iter().zip(&recalled).filter(|(_, id)| id.is_none()).map(|(path, _)| path.clone());
        let mut hashed = self.hash_files(&unknown.collect::<Vec<_>>(), &[])?.into_iter();
        let ids: Vec<String> = recalled.into_iter().filter_map(|id| id.or_else(|| hashed.next())).collect();
        let entries = paths.iter().zip(stamps).zip(&ids);
        let now = Known {
            files: entries
                .filter_map(|((path, stamp), id)| Some((path.clone(), (stamp?, id.clone()))))
                .collect(),
        };
        if remembers && now != known {
            // Without it they are only read again.
            let _ = state::save(&file, &now);
        }
        Ok(ids)
    }
}

/// What changes whenever the file does. `None` while that cannot be relied on.
fn stamp(file: &Path) -> Option<String> {
    let about = fs::metadata(file).ok()?;
    // No program can set the time of the last change of status, as it can the time of writing.
    #[cfg(unix)]
    let changed = {
        use std::os::unix::fs::MetadataExt;
        SystemTime::UNIX_EPOCH
            + Duration::new(about.ctime().try_into().ok()?, about.ctime_nsec().try_into().ok()?)
    };
    #[cfg(not(unix))]
    let changed: SystemTime = about.modified().ok()?;
    (changed.elapsed().ok()? > SETTLED)
        .then(|| format!("{} {:?} {changed:?}", about.len(), about.modified().ok()))
}
