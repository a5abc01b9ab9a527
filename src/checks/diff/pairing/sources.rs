//! Outlines the changed source files, and accounts for those that it cannot.

use std::collections::HashSet;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use crate::base::{paths, text};
use crate::checks::diff::subject;
use crate::checks::diff::thresholds;
use crate::facts::code::abridging::Omitted;
use crate::facts::code::{self, ItemRef, Outline, Reading, Sides, Unread, is_named_in};
use crate::model::{Content, FileChange, Finding, RuleId, path_kind};

/// With less text than this, starting threads costs more than it saves.
const BYTES_PER_THREAD: usize = 40_000;

#[derive(Default)]
pub struct Sources<'a> {
    pub before: Vec<Outline<'a>>,
    pub after: Vec<Outline<'a>>,
    unread: Vec<(&'a FileChange, Unread)>,
    /// The files whose outlines lack these untouched functions.
    pub abridged: Vec<(&'a FileChange, Vec<Omitted<'a>>)>,
}

impl<'a> Sources<'a> {
    pub fn read(files: &'a [FileChange], reading: Reading) -> Self {
        let may_differ = |file: &FileChange| file.before != file.after || file.after == Content::TooLarge;
        let sources = || files.iter().filter(|file| code::is_source(&file.path) && may_differ(file));
        let deleted = sources().filter(|file| file.after == Content::Absent && is_own(file));
        let deleted: HashSet<_> = deleted.map(|file| paths::file_name(&file.path)).collect();
        let has_moved_here = |file: &FileChange| {
            file.before == Content::Absent && deleted.contains(paths::file_name(&file.path))
        };
        let is_link = |file: &FileChange| {
            [&file.before, &file.after].iter().all(|side| matches!(side, Content::Opaque | Content::Absent))
        };
        let wanted: Vec<_> = sources()
            .filter(|file| {
                !is_link(file)
                    && !code::is_plain_script(&file.path, file.before.text())
                    && (is_own(file) || has_moved_here(file))
            })
            .collect();

        let mut read = Sources::default();
        // What is gone is looked for in whole files.
        read.add(&wanted, if deleted.is_empty() { reading } else { Reading::Whole });
        read
    }

    /// Reads the abridged files again, whole.
    pub fn complete(&mut self) {
        let files: Vec<_> = self.abridged.drain(..).map(|(file, _)| file).collect();
        let paths: HashSet<_> = files.iter().map(|file| file.path.as_str()).collect();
        self.before.retain(|outline| !paths.contains(outline.path));
        self.after.retain(|outline| !paths.contains(outline.path));
        self.add(&files, Reading::Whole);
        self.before.sort_by_key(|outline| outline.path);
        self.after.sort_by_key(|outline| outline.path);
        self.unread.sort_by_key(|(file, _)| &file.path);
    }

    fn add(&mut self, files: &[&'a FileChange], reading: Reading) {
        for (file, sides) in files.iter().zip(read_all(files, reading)) {
            match sides {
                Ok(sides) => {
                    if is_unparsable(&sides) {
                        self.unread.push((file, Unread::Unparsable));
                    }
                    self.before.extend(sides.before);
                    self.after.extend(sides.after);
                    self.abridged.extend((!sides.omitted.is_empty()).then_some((*file, sides.omitted)));
                }
                Err(reason) => self.unread.push((file, reason)),
            }
        }
    }

    /// Whether an item that seems gone may live on in code that could not be read.
    pub fn may_hide(&self, item: ItemRef) -> bool {
        let names_it = |content: &Content| content.text().is_some_and(|text| is_named_in(text, item.name()));
        self.unread.iter().any(|(file, _)| {
            // A Vue or Svelte component has its name in its path alone.
            (file.before == Content::Absent && is_named_in(paths::file_name(&file.path), item.name()))
                || (names_it(&file.after) && (file.path == item.path() || !names_it(&file.before)))
        })
    }

    pub fn not_analysed(&self) -> Option<Finding> {
        let names: Vec<_> =
            self.unread.iter().map(|(file, why)| format!("{} ({})", file.path, why.reason())).collect();
        let message = format!(
            "{} not analysed: {}",
            text::count(names.len(), "source file"),
            text::list_some(&names, 50)
        );
        let subjects = self.unread.iter().map(|(file, why)| subject::of_file(&file.path).part(why.reason()));
        let finding =
            |path: &str| Finding::new(RuleId::FileNotAnalysed, message).in_file(path).about(subjects);
        self.unread.first().map(|(file, _)| finding(&file.path))
    }
}

/// Grammars stumble over some valid code. That matters where the change adds to it, or where it
/// hides much of the file.
fn is_unparsable(sides: &Sides) -> bool {
    let Some(after) = sides.after.as_ref().map(|after| &after.tree) else { return false };
    let known = sides.before.as_ref().map_or(0, |before| before.tree.errors.len());
    after.errors.len() > known
        || after
            .errors
            .iter()
            .any(|error| error.len() * 100 > after.tokens.len() * thresholds::MAX_DAMAGED_PERCENT)
}

fn read_all<'a>(files: &[&'a FileChange], reading: Reading) -> Vec<Result<Sides<'a>, Unread>> {
    let bytes: usize =
        files.iter().filter_map(|file| file.after.text().or(file.before.text())).map(str::len).sum();
    let useful = (bytes / BYTES_PER_THREAD).min(files.len()).min(8);
    let threads =
        if useful > 1 { thread::available_parallelism().map_or(1, usize::from).min(useful) } else { 1 };
    let next = AtomicUsize::new(0);
    let work = || {
        let turns = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        turns.map_while(|at| Some((at, Sides::read(files.get(at)?, reading)))).collect::<Vec<_>>()
    };
    let mut read = thread::scope(|scope| {
        // If a thread cannot start, the others do its share.
        let others: Vec<_> =
            (1..threads).filter_map(|_| thread::Builder::new().spawn_scoped(scope, work).ok()).collect();
        let mut read = work();
        for other in others {
            read.extend(other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        read
    });
    read.sort_by_key(|(at, _)| *at);
    read.into_iter().map(|(_, sides)| sides).collect()
}

/// Whether the file is the project's own work.
pub fn is_own(file: &FileChange) -> bool {
    // The old text decides, so that adding a header hides nothing.
    let is_generated = file.before.text().or(file.after.text()).is_some_and(code::is_generated);
    !path_kind::is_incidental(&file.path) && !is_generated
}
