//! Reading and writing files without tearing them or following a link out of bounds.

use std::fs::{self, File, OpenOptions};
use std::io::{ErrorKind, Read, Write};
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, bail};
use walkdir::WalkDir;

use crate::base::decode;
use crate::base::decode::MAX_FILE_BYTES;
use crate::base::globs::{self, Globs};
use crate::base::path_text;

/// Who may do what with a file that is written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    /// The permissions that the file had, or the usual ones for a new file.
    Shared,
    Private,
    Executable,
}

/// The file's bytes, or `None` if there is no such file.
pub fn read(path: &Path) -> Result<Option<Vec<u8>>> {
    read_within(path, MAX_FILE_BYTES)
}

pub fn read_within(path: &Path, most_bytes: u64) -> Result<Option<Vec<u8>>> {
    let failed = || format!("cannot read {}", path.display());
    let metadata = match fs::metadata(path) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            return Ok(None);
        }
        other => other.with_context(failed)?,
    };
    if !metadata.is_file() {
        bail!("{}: it is not a regular file; replace it with one", failed());
    }
    if metadata.len() > most_bytes {
        bail!("{}: it is over the limit of {} MiB; make it smaller", failed(), most_bytes >> 20);
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    File::open(path).and_then(|mut file| file.read_to_end(&mut bytes)).with_context(failed)?;
    Ok(Some(bytes))
}

/// The text of a file that programs write, or `None` if there is no such file.
pub fn read_text(path: &Path) -> Result<Option<String>> {
    Ok(read(path)?.map(|bytes| decode::utf8(&bytes).into_owned()))
}

/// The text of a file that people write, which messages call `name`.
pub fn read_handwritten(path: &Path, name: &str, notes: &mut Vec<String>) -> Result<Option<String>> {
    Ok(read(path)?.map(|bytes| decode::handwritten(name, &bytes, notes)).transpose()?)
}

/// The text of a user's file that is going to be written back, and so must not lose a byte.
pub fn read_to_edit(path: &Path) -> Result<Option<String>> {
    let text = read(path)?.map(String::from_utf8).transpose();
    text.with_context(|| format!("{} is not UTF-8, so it was left alone; save it as UTF-8", path.display()))
}

/// The files in `folder`, which need not exist, sorted.
pub fn with_extension(folder: &Path, extension: &str) -> Result<Vec<PathBuf>> {
    let entries = match fs::read_dir(folder) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            return Ok(Vec::new());
        }
        other => other.with_context(|| format!("cannot list {}", folder.display()))?,
    };
    let mut found = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    found.retain(|path| path.extension().is_some_and(|own| own == extension));
    found.sort();
    Ok(found)
}

/// Replaces the file in one step, creating its folder. A link at `path` is replaced, not followed.
pub fn write(path: &Path, content: impl AsRef<[u8]>, access: Access) -> Result<()> {
    let replace = || -> std::io::Result<()> {
        let folder = folder_of(path);
        create_folder(folder, access)?;
        let mut builder = tempfile::Builder::new();
        builder.prefix(".harsh-critic-tmp");
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(match access {
            Access::Shared => 0o666,
            Access::Private => 0o600,
            Access::Executable => 0o755,
        }));
        let mut draft = builder.tempfile_in(folder)?;
        if access == Access::Shared
            && let Ok(old) = fs::symlink_metadata(path)
            && old.is_file()
        {
            draft.as_file().set_permissions(old.permissions())?;
        }
        draft.as_file_mut().write_all(content.as_ref())?;
        draft.persist(path)?;
        Ok(())
    };
    replace()
        .with_context(|| format!("cannot write {}; check its permissions and the free space", path.display()))
}

/// On Windows, any file is.
pub fn is_executable(file: &Path) -> bool {
    #[cfg(unix)]
    let may_run =
        |about: &fs::Metadata| std::os::unix::fs::PermissionsExt::mode(&about.permissions()) & 0o100 != 0;
    #[cfg(not(unix))]
    let may_run = |_: &fs::Metadata| true;
    fs::metadata(file).is_ok_and(|about| about.is_file() && may_run(&about))
}

/// Removes the file if it is there, and says whether it was.
pub fn remove(path: &Path) -> Result<bool> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(false),
        other => other.map(|()| true).with_context(|| format!("cannot remove {}", path.display())),
    }
}

/// Opens a private file for appending and waits for its exclusive lock, which ends with the handle.
pub fn lock(path: &Path) -> Result<File> {
    let open = || -> std::io::Result<File> {
        create_folder(folder_of(path), Access::Private)?;
        let mut options = OpenOptions::new();
        options.read(true).append(true).create(true);
        #[cfg(unix)]
        {
            use std::os::unix::fs::OpenOptionsExt;
            options.mode(0o600).custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK);
        }
        let file = options.open(path)?;
        #[cfg(unix)]
        {
            use std::os::unix::fs::PermissionsExt;
            if file.metadata().is_ok_and(|about| about.is_file() && about.permissions().mode() & 0o077 != 0) {
                // Only its owner can mend a file that something else made.
                let _ = file.set_permissions(fs::Permissions::from_mode(0o600));
            }
        }
        file.lock()?;
        Ok(file)
    };
    open().with_context(|| format!("cannot open {} for writing", path.display()))
}

/// `root/relative`, refused if `..` or a linked folder would lead out of `root`.
pub fn inside(root: &Path, relative: impl AsRef<Path>) -> Result<PathBuf> {
    let relative = relative.as_ref();
    let path = root.join(relative);
    let is_plain = relative.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
    let real_folder = path.ancestors().skip(1).find_map(|folder| folder.canonicalize().ok());
    let escapes =
        root.canonicalize().is_ok_and(|root| !real_folder.is_some_and(|real| real.starts_with(root)));
    if !is_plain || escapes {
        bail!("{} leads outside {}; use a real folder inside it", relative.display(), root.display());
    }
    Ok(path)
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

#[cfg_attr(not(unix), allow(unused_variables))]
fn create_folder(folder: &Path, access: Access) -> std::io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    if access == Access::Private {
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    }
    builder.recursive(true).create(folder)
}

/// The files below `root` that match, whether or not git ignores them. Links are not followed.
pub fn matching(root: &Path, patterns: &[String]) -> Result<Vec<String>> {
    let globs = Globs::new(patterns)?;
    let mut found = Vec::new();
    for folder in
        patterns.iter().map(|pattern| globs::fixed_folder(pattern)).filter(|folder| !folder.contains(".."))
    {
        // Dependencies and other work trees hold other projects' files.
        let is_ours = |entry: &walkdir::DirEntry| {
            let is_foreign = || entry.file_type().is_dir() && entry.path().join(".git").exists();
            entry.depth() == 0
                || !(entry.file_name() == ".git" || entry.file_name() == "node_modules" || is_foreign())
        };
        for entry in WalkDir::new(root.join(folder)).into_iter().filter_entry(is_ours).flatten() {
            let relative = entry
                .path()
                .strip_prefix(root)?
                .iter()
                .map(|part| path_text::from_bytes(part.as_encoded_bytes()));
            let path = relative.collect::<Vec<_>>().join("/");
            found.extend((entry.file_type().is_file() && globs.matches(&path)).then_some(path));
        }
    }
    found.sort();
    found.dedup();
    Ok(found)
}
