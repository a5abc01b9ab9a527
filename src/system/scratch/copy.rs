//! Copies a work tree with its ignored files, and puts the copy back as it was between runs.

use std::collections::{BTreeMap, HashSet};
use std::fs::{self, File, Metadata};
use std::io;
use std::path::{Component, Path, PathBuf};
use std::time::{Instant, SystemTime};

use anyhow::{Context, Result, bail, ensure};
use walkdir::{DirEntry, WalkDir};

use super::room::remove;
use super::variables::moved;
use crate::base::globs::Globs;
use crate::base::{path_text, paths};
use crate::system::environment;
use crate::system::git::Git;

const MAX_BYTES: u64 = 4 << 30;
const MAX_LAUNCHER_BYTES: u64 = 1 << 20;

/// `None` for a folder.
type Stamp = Option<(u64, SystemTime)>;

fn stamp(about: &Metadata) -> Stamp {
    Some((about.len(), about.modified().ok()?)).filter(|_| !about.is_dir())
}

struct Copied {
    original: Stamp,
    /// As it was last put into the copy.
    copy: Option<Stamp>,
    is_ignored: bool,
}

pub struct Copy {
    original: PathBuf,
    root: PathBuf,
    /// By their paths from the root, so that a folder comes before what it holds.
    entries: BTreeMap<PathBuf, Copied>,
}

impl Copy {
    /// Lists what is to be copied. `own` are the files that git does not ignore.
    pub fn plan<'a>(
        original: &Path,
        root: &Path,
        own: impl Iterator<Item = &'a String>,
        left_out: &Globs,
    ) -> Result<Copy> {
        let files: Vec<PathBuf> = own.map(|path| path_text::to_path(path)).collect();
        let own: HashSet<&Path> = files.iter().flat_map(|file| file.ancestors()).collect();
        let relative =
            |entry: &DirEntry| entry.path().strip_prefix(original).unwrap_or(entry.path()).to_owned();
        let is_wanted = |entry: &DirEntry| {
            let path = relative(entry);
            own.contains(&*path)
                || entry.depth() == 0
                || !(is_of_no_use(entry) || left_out.matches(&paths::slashed(&path)))
        };
        let (mut entries, mut bytes) = (BTreeMap::new(), 0);
        for entry in WalkDir::new(original).into_iter().filter_entry(is_wanted).flatten() {
            let Ok(about) = fs::symlink_metadata(entry.path()) else { continue };
            bytes += about.len();
            if bytes > MAX_BYTES {
                bail!(
                    "with its ignored files, the work tree is over {} GiB (at {}); list what tests do not need under `prove.leave_out`",
                    MAX_BYTES >> 30,
                    relative(&entry).display()
                );
            }
            // Sockets and pipes cannot be copied.
            if about.is_file() || about.is_dir() || about.is_symlink() {
                let is_ignored = !own.contains(&*relative(&entry));
                entries.insert(relative(&entry), Copied { original: stamp(&about), copy: None, is_ignored });
            }
        }
        Ok(Copy { original: original.to_owned(), root: root.to_owned(), entries })
    }

    /// Makes the copy equal to the work tree, whatever a run or an edit did to it. False if `deadline` came first.
    pub fn restore(&mut self, deadline: Instant) -> Result<bool> {
        let mut intact = HashSet::new();
        let mut walk = WalkDir::new(&self.root).follow_root_links(false).into_iter();
        while let Some(entry) = walk.next() {
            let Ok(entry) = entry else { continue };
            let path = entry.path().strip_prefix(&self.root)?;
            let now = fs::symlink_metadata(entry.path()).ok().map(|about| stamp(&about));
            if self.entries.get(path).is_some_and(|it| now.is_some() && it.copy == now) {
                intact.insert(path.to_owned());
                continue;
            }
            if entry.file_type().is_dir() {
                walk.skip_current_dir();
            }
            remove(entry.path());
        }
        for (path, entry) in self.entries.iter_mut().filter(|(path, _)| !intact.contains(*path)) {
            if Instant::now() > deadline {
                return Ok(false);
            }
            let (from, to) = (self.original.join(path), self.root.join(path));
            let is_unchanged = fs::symlink_metadata(&from).is_ok_and(|about| stamp(&about) == entry.original);
            ensure!(
                is_unchanged || entry.is_ignored,
                "{} changed while `prove` ran; run it again",
                path.display()
            );
            match copy(&from, &to, entry, [&self.original, &self.root]) {
                // An ignored file may be another user's, or a running program's.
                Err(error) if entry.is_ignored && error.kind() != io::ErrorKind::StorageFull => continue,
                copied => {
                    copied.with_context(|| format!("cannot copy {} to {}", path.display(), to.display()))?
                }
            }
            entry.copy = Some(stamp(&fs::symlink_metadata(&to)?));
        }
        // A test's own git commands must find this repository, not one above it.
        Git::at(&self.root).run(&["init", "--quiet", "--template="])?;
        Ok(true)
    }

    /// Replaces or removes a file until the next [`Copy::restore`].
    pub fn put(&self, path: &str, content: Option<&[u8]>, is_executable: bool) -> Result<()> {
        let path = path_text::to_path(path);
        // Where the other side has a link for one of these folders, it may lead out of the copy.
        let folders = path.ancestors().skip(1).map(|folder| self.root.join(folder));
        let in_the_way = Vec::from_iter(folders).into_iter().rev().find(|it| it.is_symlink() || it.is_file());
        let file = self.root.join(&path);
        remove(in_the_way.as_ref().unwrap_or(&file));
        let Some(content) = content else { return Ok(()) };
        fs::create_dir_all(file.parent().unwrap_or(&self.root))?;
        fs::write(&file, content).with_context(|| format!("cannot write {}", file.display()))?;
        #[cfg(unix)]
        if is_executable {
            fs::set_permissions(&file, std::os::unix::fs::PermissionsExt::from_mode(0o755))?;
        }
        Ok(())
    }
}

/// Repositories, bytecode that could hide an edit, and caches such as Cargo's build folder.
fn is_of_no_use(entry: &DirEntry) -> bool {
    let (path, name) = (entry.path(), entry.file_name());
    let has = |file: &str| path.join(file).exists();
    let is_installed = || {
        path.components()
            .any(|part| ["site-packages", "node_modules"].iter().any(|it| part.as_os_str() == *it))
    };
    let is_cache = || {
        name == "__pycache__"
            || has(".git")
            || has(".rustc_info.json")
            || (has("CACHEDIR.TAG") && !has("pyvenv.cfg"))
    };
    name == ".git"
        || (entry.file_type().is_dir()
            && !is_installed()
            && (is_cache() || environment::own_folder().is_some_and(|own| own == path)))
}

fn copy(from: &Path, to: &Path, entry: &Copied, [original, root]: [&Path; 2]) -> io::Result<()> {
    let Some((bytes, modified)) = entry.original else { return fs::create_dir_all(to) };
    if let Ok(target) = fs::read_link(from) {
        return link(&relinked(from, target, original, root), to);
    }
    fs::copy(from, to)?;
    // The project's own files are new, so that no build takes them for what it has already seen.
    let modified = if entry.is_ignored { modified } else { SystemTime::now() };
    if entry.is_ignored
        && bytes < MAX_LAUNCHER_BYTES
        && may_name_the_project(from)
        && let Ok(text) = fs::read_to_string(from)
    {
        fs::write(to, moved(&text, original, root))?;
    }
    File::open(to)?.set_modified(modified)
}

/// Launchers and editable installs hold the project's absolute path.
fn may_name_the_project(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let in_folder = |folder: &str| file.parent().is_some_and(|parent| parent.ends_with(folder));
    ["bin", ".bin", "Scripts"].into_iter().any(in_folder)
        || [".pth", ".egg-link"].iter().any(|end| name.ends_with(end))
        || (name.contains("editable") && in_folder("site-packages"))
}

/// A link within the project stays within the copy. One that leads out keeps its target.
fn relinked(link: &Path, target: PathBuf, original: &Path, root: &Path) -> PathBuf {
    let mut whole = PathBuf::new();
    for part in link.parent().unwrap_or(original).join(&target).components() {
        if part == Component::ParentDir { _ = whole.pop() } else { whole.push(part) }
    }
    let real = whole.parent().and_then(|folder| folder.canonicalize().ok()).zip(whole.file_name());
    let real = real.map_or_else(|| whole.clone(), |(folder, name)| folder.join(name));
    match whole.strip_prefix(original).or(real.strip_prefix(original)) {
        Ok(_) if target.is_relative() && whole.starts_with(original) => target,
        Ok(inside) => root.join(inside),
        Err(_) => whole,
    }
}

#[cfg(unix)]
fn link(target: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

#[cfg(not(unix))]
fn link(target: &Path, link: &Path) -> io::Result<()> {
    std::os::windows::fs::symlink_dir(target, link)
}
