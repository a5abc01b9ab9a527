//! The folder that holds one project's copy and its build caches.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use walkdir::WalkDir;

use crate::base::text;
use crate::system::environment;
use crate::system::files::{self, Access};

/// Names the project, and is locked while a run lasts.
const OWNER_FILE: &str = "owner";
const RUN_FOLDER: &str = "run";
const CACHES_LAST: Duration = Duration::from_secs(30 * 24 * 3600);

/// It is far from the work tree, since tools look for settings and packages in the folders above them.
pub struct Room {
    folder: PathBuf,
    /// Where the copy is. It is the same in every run, which keeps the build caches valid.
    pub root: PathBuf,
    _lock: File,
}

impl Room {
    /// Also clears what killed runs have left, in any project.
    pub fn open(project: &Path) -> Result<Room> {
        let all = environment::own_folder()
            .context("there is no home folder; set HARSH_CRITIC_HOME")?
            .join("prove");
        let folder = all.join(&text::digest([project.as_os_str().as_encoded_bytes()])[..10]);
        let owner = folder.join(OWNER_FILE);
        if !owner.exists() {
            files::write(&owner, project.as_os_str().as_encoded_bytes(), Access::Private)?;
        }
        let Some(lock) = try_lock(&owner) else {
            bail!("another `prove` is running for this work tree; wait for it to end");
        };
        lock.set_modified(std::time::SystemTime::now())?;
        let folder = folder.canonicalize()?;
        remove(&folder.join(RUN_FOLDER));
        fs::read_dir(&all)?.flatten().for_each(|other| clear_if_idle(&other.path()));
        // A gutted path helper may make a test's clean-up remove the folder above the project.
        let root =
            folder.join(RUN_FOLDER).join("in/here").join(project.file_name().unwrap_or("project".as_ref()));
        Ok(Room { folder, root, _lock: lock })
    }

    /// A folder that goes when the run ends.
    pub fn passing(&self, name: &str) -> PathBuf {
        self.folder.join(RUN_FOLDER).join(name)
    }

    /// A folder that later runs use too.
    pub fn cache(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }
}

impl Drop for Room {
    fn drop(&mut self) {
        remove(&self.folder.join(RUN_FOLDER));
    }
}

fn try_lock(owner: &Path) -> Option<File> {
    File::options().append(true).open(owner).ok().filter(|file| file.try_lock().is_ok())
}

fn clear_if_idle(folder: &Path) {
    let owner = folder.join(OWNER_FILE);
    let Some(lock) = try_lock(&owner) else { return };
    let age = lock.metadata().and_then(|about| about.modified()).ok().and_then(|at| at.elapsed().ok());
    let is_gone = fs::read_to_string(&owner).is_ok_and(|project| !Path::new(&project).exists());
    remove(&if is_gone || age > Some(CACHES_LAST) { folder.to_owned() } else { folder.join(RUN_FOLDER) });
}

/// Removes a file, a link or a folder, as far as that can be done. Tests leave read-only folders.
pub(super) fn remove(path: &Path) {
    if fs::remove_file(path).is_ok() || fs::remove_dir_all(path).is_ok() {
        return;
    }
    for folder in WalkDir::new(path).into_iter().flatten().filter(|entry| entry.file_type().is_dir()) {
        #[cfg(unix)]
        let _ = fs::set_permissions(folder.path(), std::os::unix::fs::PermissionsExt::from_mode(0o700));
    }
    let _ = fs::remove_dir_all(path);
}
