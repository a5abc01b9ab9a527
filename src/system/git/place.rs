//! Where a work tree and its git directory are.

use std::fs;
use std::path::{Path, PathBuf};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    pub root: PathBuf,
    /// This work tree's own git directory, which for a linked work tree is not the shared one.
    pub git_dir: PathBuf,
}

impl Place {
    /// Finds the work tree that holds `folder` without opening the repository, in microseconds.
    pub fn find(folder: &Path) -> Option<Place> {
        folder.canonicalize().ok()?.ancestors().find_map(|root| {
            let marker = root.join(".git");
            let git_dir = if marker.is_file() {
                root.join(fs::read_to_string(&marker).ok()?.strip_prefix("gitdir:")?.trim())
                    .canonicalize()
                    .ok()?
            } else {
                marker
            };
            git_dir.join("HEAD").exists().then(|| Place { root: root.to_owned(), git_dir })
        })
    }

    /// The folder of private state.
    pub fn state_dir(&self) -> PathBuf {
        self.git_dir.join("harsh-critic")
    }

    /// Changes whenever git writes the index.
    pub fn index_stamp(&self) -> String {
        let about = fs::metadata(self.git_dir.join("index"));
        format!("{:?}", about.and_then(|about| Ok((about.len(), about.modified()?))).ok())
    }

    /// How the log names this repository.
    pub fn name(&self) -> String {
        self.root.to_string_lossy().into_owned()
    }
}
