//! Loads both sides of a change, within what memory allows.

use anyhow::{Result, ensure};

use super::Repo;
use crate::facts::{automation, code};
use crate::model::{Content, Delta, FileChange, path_kind};

/// Both sides count. Parsed, a byte of source takes about 33 bytes of memory.
const MAX_SOURCE_BYTES: usize = 64 << 20;
/// For all other text. Files past it are left unread.
const MAX_OTHER_BYTES: usize = 128 << 20;

impl Repo {
    /// Both sides of each delta. What existed comes first, so that a limit can only cut new files.
    pub fn load(&self, deltas: &[Delta]) -> Result<Vec<FileChange>> {
        self.prefetch(deltas.iter().flat_map(|delta| [&delta.before, &delta.after]).flatten());
        let is_source = |path: &str| code::is_source(path) && !path_kind::is_incidental(path);
        let deletes_source = deltas.iter().any(|delta| delta.after.is_none() && is_source(&delta.path));
        let mut order: Vec<(usize, &Delta)> = deltas.iter().enumerate().collect();
        order.sort_by_key(|(_, delta)| (delta.before.is_none(), !automation::is_read(&delta.path)));
        let (mut source_bytes, mut other_bytes, mut loaded) = (0, 0, Vec::new());
        for (place, Delta { path, before, after }) in order {
            let is_spent =
                if is_source(path) { source_bytes > MAX_SOURCE_BYTES } else { other_bytes > MAX_OTHER_BYTES };
            // A new file that is left unread may be where deleted code has gone.
            ensure!(
                !is_spent || !is_source(path) || (before.is_none() && !deletes_source),
                "the change holds over {} MiB of source, counting old and new; commit it in parts, or add \
                 what is not your own to `ignore` in the config",
                MAX_SOURCE_BYTES >> 20
            );
            // CI files and tools' settings never give way to data.
            let is_cut = is_spent && !(before.is_some() && automation::is_read(path));
            let side = |entry: &Option<_>| match entry {
                Some(_) if is_cut => Ok(Content::TooLarge),
                entry => self.content_to_judge(path, entry.as_ref()),
            };
            let file = FileChange { path: path.clone(), before: side(before)?, after: side(after)? };
            let texts = || [&file.before, &file.after].into_iter().filter_map(Content::text);
            let bytes: usize = texts().map(str::len).sum();
            // Telling what is generated has a cost, and matters only for large files.
            let is_parsed = is_source(path) && !(bytes > 100_000 && texts().take(1).any(code::is_generated));
            *if is_parsed { &mut source_bytes } else { &mut other_bytes } += bytes;
            loaded.push((place, file));
        }
        loaded.sort_by_key(|(place, _)| *place);
        Ok(loaded.into_iter().map(|(_, file)| file).collect())
    }
}
