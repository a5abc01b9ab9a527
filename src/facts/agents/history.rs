//! The folder in which an agent keeps its conversations, as its descriptor may search it.

use std::path::{Path, PathBuf};

use serde_json::Value;

/// How many of one agent's newest transcripts are opened in search of one from this work tree.
const MAX_OPENED: usize = 500;

/// What cannot be read counts as absent, since most people lack most agents.
pub trait History {
    /// The work tree whose conversations are wanted.
    fn root(&self) -> &Path;
    /// A path in the agent's own folder.
    fn path(&self, inside: &str) -> PathBuf;
    /// Last name first.
    fn children(&self, folder: &Path) -> Vec<PathBuf>;
    /// The JSON files among `paths`.
    fn newest_first(&self, paths: Vec<PathBuf>) -> Vec<PathBuf>;
    fn text(&self, file: &Path) -> Option<String>;
    fn first_records(&self, transcript: &Path) -> Box<dyn Iterator<Item = Value>>;
    fn is_in_work_tree(&self, folder: &Path) -> bool;
}

/// Where a conversation began, as one of its first records says.
pub struct Start<'a> {
    pub folder: &'a str,
    pub is_sub_agent: bool,
}

/// The newest of `files` that is a main agent's, and began in the work tree.
pub fn newest_begun_here(
    history: &dyn History,
    files: Vec<PathBuf>,
    start: fn(&Value) -> Option<Start<'_>>,
) -> Option<PathBuf> {
    let is_here = |start: Start| !start.is_sub_agent && history.is_in_work_tree(Path::new(start.folder));
    let began_here = |file: &PathBuf| {
        history.first_records(file).find_map(|record| start(&record).map(is_here)) == Some(true)
    };
    history.newest_first(files).into_iter().take(MAX_OPENED).find(began_here)
}

pub fn name_of(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

/// How Claude Code and Cursor name a project's folder. Claude Code cuts a long name and adds a hash.
pub fn dashed(root: &Path) -> String {
    let dash = |unit: u16| u8::try_from(unit).ok().filter(u8::is_ascii_alphanumeric).map_or('-', char::from);
    root.to_string_lossy().encode_utf16().map(dash).take(200).collect()
}
