//! Where a work tree and its git directory are.

use std::fs;
use std::path::{Path, PathBuf};

const STATE_FOLDER: &str = "harsh-critic";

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
        self.git_dir.join(STATE_FOLDER)
    }

    /// For private state about commits, which all work trees share.
    pub fn shared_state_dir(&self) -> PathBuf {
        self.common_dir().join(STATE_FOLDER)
    }

    /// The git directory that all work trees of the repository share.
    pub fn common_dir(&self) -> &Path {
        let above = self.git_dir.parent().filter(|folder| folder.ends_with("worktrees"));
        above
            .and_then(Path::parent)
            .filter(|_| self.git_dir.join("commondir").exists())
            .unwrap_or(&self.git_dir)
    }

    /// The folders of private state of the repository's other work trees.
    pub fn sibling_state_dirs(&self) -> impl Iterator<Item = PathBuf> {
        let linked = fs::read_dir(self.common_dir().join("worktrees")).into_iter().flatten().flatten();
        let git_dirs = [self.common_dir().to_owned()].into_iter().chain(linked.map(|entry| entry.path()));
        git_dirs.filter(|git_dir| *git_dir != self.git_dir).map(|git_dir| git_dir.join(STATE_FOLDER))
    }

    /// The branch that is checked out, read without opening the repository.
    pub fn branch(&self) -> Option<String> {
        let head = fs::read_to_string(self.git_dir.join("HEAD")).ok()?;
        // With reftables, the file holds only this placeholder.
        head.trim_end().strip_prefix("ref: refs/heads/").filter(|name| *name != ".invalid").map(str::to_owned)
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
