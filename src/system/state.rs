//! Private state: small versioned JSON files in the git directory, which can always be rebuilt.

use std::path::Path;

use anyhow::Result;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::system::files::{self, Access};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Stored<T> {
    version: u32,
    #[serde(flatten)]
    value: T,
}

/// The stored value. Damaged state counts as empty, and `warnings` says so.
pub fn load<T: DeserializeOwned + Default>(file: &Path, warnings: &mut Vec<String>) -> T {
    let read = || -> Result<T> {
        let Some(bytes) = files::read(file)? else { return Ok(T::default()) };
        Ok(serde_json::from_slice::<Stored<T>>(&bytes)?.value)
    };
    read().unwrap_or_else(|error| {
        warnings.push(format!("{} was damaged ({error:#}) and is being rebuilt", file.display()));
        let _ = files::remove(file);
        T::default()
    })
}

pub fn save<T: Serialize>(file: &Path, value: &T) -> Result<()> {
    files::write(file, serde_json::to_vec(&Stored { version: VERSION, value })?, Access::Private)
}

/// Changes the stored value under a lock. State is an aid, so a failure only adds a warning.
pub fn update<T>(file: &Path, warnings: &mut Vec<String>, change: impl FnOnce(&mut T))
where
    T: Serialize + DeserializeOwned + Default,
{
    let saved = files::lock(&file.with_extension("lock")).and_then(|_held| {
        let mut value = load(file, warnings);
        change(&mut value);
        save(file, &value)
    });
    if let Err(error) = saved {
        warnings.push(format!("private state was not saved: {error:#}"));
    }
}
