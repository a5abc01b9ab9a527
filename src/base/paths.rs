//! Paths as git spells them: from the repository's root, with forward slashes.

use std::path::{MAIN_SEPARATOR, Path};

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// The part of the name after its last dot, in lower case.
pub fn extension(path: &str) -> String {
    file_name(path).rsplit_once('.').map_or_else(String::new, |(_, extension)| extension.to_ascii_lowercase())
}

pub fn is_under(path: &str, folder: &str) -> bool {
    path.strip_prefix(folder).is_some_and(|rest| rest.starts_with('/'))
}

/// Where `relative` leads from the folder of `path`, or `None` if that is outside the repository.
pub fn beside(path: &str, relative: &str) -> Option<String> {
    let mut parts: Vec<&str> = path.split('/').collect();
    parts.pop();
    for (position, part) in relative.split('/').enumerate() {
        match part {
            "" if position == 0 => return None,
            "" | "." => {}
            ".." => _ = parts.pop()?,
            name => parts.push(name),
        }
    }
    Some(parts.join("/"))
}

pub fn folder(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// Whether `path` is `folder` or lies in it. The root is "".
pub fn is_within(path: &str, folder: &str) -> bool {
    folder.is_empty() || path == folder || is_under(path, folder)
}

/// A path as shell commands spell it, on Windows too.
pub fn slashed(path: &Path) -> String {
    path.to_string_lossy().trim_start_matches(r"\\?\").replace(MAIN_SEPARATOR, "/")
}
