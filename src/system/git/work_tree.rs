//! Takes a snapshot of the work tree, untracked files included, without touching the index.

use std::cell::LazyCell;
use std::collections::HashMap;
use std::fs::{self, File};
use std::{panic, thread};

use anyhow::{Result, ensure};

use super::Repo;
use super::command::{Git, records};
use crate::base::path_text;
use crate::model::{Entry, EntryKind, Snapshot, own_files, path_kind};
use crate::system::files;

/// Larger files are hashed but not kept.
const MAX_KEPT_BYTES: u64 = 2 << 20;

/// What `git status` says, before any file is read.
struct Status {
    snapshot: Snapshot,
    /// Paths whose content only the work tree has.
    unhashed: Vec<String>,
    /// Whether each of those that git tracks is executable, as git sees it.
    modes: HashMap<String, bool>,
}

impl Repo {
    /// The content as `git add -A` would stage it, so line-ending and other filters apply.
    ///
    /// Changed files are kept as unreferenced git objects, so that they can be compared later.
    pub fn work_tree(&self) -> Result<Snapshot> {
        self.read_work_tree(&ask_status(&self.git)?, true)
    }

    /// The same, without writing anything, so only this `Repo` can read its changed files. `meanwhile` is
    /// called while git looks at the files.
    pub fn work_tree_unkept<T>(&self, meanwhile: impl FnOnce() -> T) -> Result<(Snapshot, T)> {
        let git = &self.git;
        let (status, result) = thread::scope(|scope| {
            let asking = scope.spawn(|| ask_status(git));
            let result = meanwhile();
            (asking.join().unwrap_or_else(|panic| panic::resume_unwind(panic)), result)
        });
        Ok((self.read_work_tree(&status?, false)?, result))
    }

    fn read_work_tree(&self, status: &[u8], keeps: bool) -> Result<Snapshot> {
        let Status { mut snapshot, unhashed, modes } = self.read_status(status)?;
        let (mut kept, mut only_hashed, mut large) = (Vec::new(), Vec::new(), Vec::new());
        for path in unhashed {
            let file = self.file(&path);
            let entry = match fs::symlink_metadata(&file) {
                Ok(about) if about.is_symlink() => {
                    let target = fs::read_link(&file)?;
                    let id =
                        self.git.feed(&["hash-object", "--stdin"], target.as_os_str().as_encoded_bytes())?;
                    Some(Entry::new(EntryKind::Link, path_text::from_bytes(id.trim_ascii())))
                }
                Ok(about) if about.is_dir() && file.join(".git").exists() => {
                    Git::at(&file).ask(&["rev-parse", "HEAD"]).map(|id| Entry::new(EntryKind::Submodule, id))
                }
                Ok(about) if about.is_file() && File::open(&file).is_ok() => {
                    match about.len() > MAX_KEPT_BYTES {
                        true => large.push(path),
                        false if keeps && !path_kind::is_run_output(&path) => kept.push(path),
                        false => only_hashed.push(path),
                    }
                    continue;
                }
                _ => None,
            };
            snapshot.changes.insert(path, entry);
        }
        // Some sandboxes make the git directory read-only.
        let kept_ids = self.hash_files(&kept, &["-w"]).or_else(|_| self.hash_files(&kept, &[]))?;
        let ids = kept_ids.into_iter().chain(self.hash_files(&only_hashed, &[])?);
        let ids = ids.chain(self.hash_large_files(&large, keeps)?);
        let heeds_modes = LazyCell::new(|| {
            self.git.ask(&["config", "--bool", "core.fileMode"]).is_none_or(|it| it == "true")
        });
        for (path, id) in kept.into_iter().chain(only_hashed).chain(large).zip(ids) {
            let on_disk = || cfg!(unix) && files::is_executable(&self.file(&path)) && *heeds_modes;
            self.unkept.borrow_mut().extend((!keeps).then(|| (id.clone(), self.file(&path))));
            let is_executable = modes.get(&path).copied().unwrap_or_else(on_disk);
            snapshot.changes.insert(path, Some(Entry { is_executable, ..Entry::new(EntryKind::File, id) }));
        }
        Ok(snapshot)
    }

    fn read_status(&self, output: &[u8]) -> Result<Status> {
        let mut status = Status { snapshot: self.head()?, unhashed: Vec::new(), modes: HashMap::new() };
        for record in records(output) {
            let fields = |count| record.splitn(count, |byte| *byte == b' ').collect::<Vec<_>>();
            let path = match record[0] {
                b'1' => match fields(9)[..] {
                    [_, [_, b'.'], _, _, mode, _, _, id, path] => {
                        status
                            .snapshot
                            .changes
                            .insert(path_text::from_bytes(path), Entry::from_fields(mode, id));
                        continue;
                    }
                    [_, _, _, _, _, mode, _, _, path] => {
                        status.modes.insert(path_text::from_bytes(path), mode == b"100755");
                        path
                    }
                    _ => continue,
                },
                b'u' => fields(11).pop().unwrap_or_default(),
                b'?' => record.get(2..).unwrap_or_default(),
                _ => continue,
            };
            let path = path_text::from_bytes(path.strip_suffix(b"/").unwrap_or(path));
            if path != own_files::EVIDENCE {
                status.unhashed.push(path);
            }
        }
        Ok(status)
    }

    pub(super) fn hash_files(&self, paths: &[String], flags: &[&str]) -> Result<Vec<String>> {
        if paths.is_empty() {
            return Ok(Vec::new());
        }
        let input: Vec<u8> = paths.iter().flat_map(|path| quoted_line(path)).collect();
        let args = [&["-c", "core.safecrlf=false", "hash-object", "--stdin-paths"], flags].concat();
        let ids: Vec<String> =
            String::from_utf8(self.git.feed(&args, &input)?)?.lines().map(str::to_owned).collect();
        ensure!(ids.len() == paths.len(), "git hashed {} of {} files", ids.len(), paths.len());
        Ok(ids)
    }
}

fn ask_status(git: &Git) -> Result<Vec<u8>> {
    git.run(&[
        "status", "--porcelain=v2", "-z", "--untracked-files=all", "--no-renames",
        "--ignore-submodules=dirty",
    ])
}

/// A path in git's C quoting, which lets it hold a newline.
fn quoted_line(path: &str) -> Vec<u8> {
    let mut line = vec![b'"'];
    for byte in path_text::to_bytes(path) {
        match byte {
            b'"' | b'\\' | ..b' ' => line.extend(format!("\\{byte:03o}").bytes()),
            _ => line.push(byte),
        }
    }
    line.extend(b"\"\n");
    line
}
