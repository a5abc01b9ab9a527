//! Reads git's index, as gitformat-index(5) describes it.
//!
//! libgit2 takes a checksum of the file and hides the ids that it holds for whole folders. Those ids let a comparison
//! skip all that is untouched, which makes the usual run quicker than starting git.

use std::collections::HashMap;

const ID_BYTES: usize = 20;
/// Times, device, inode, mode, owner and size.
const STAT_BYTES: usize = 40;
const MODE_AT: usize = 24;
const HAS_MORE_FLAGS: u16 = 0x4000;
const STAGE: u16 = 0x3000;
const IS_ONLY_INTENDED: u16 = 0x2000;

pub struct Index<'a> {
    /// Sorted by path, without those that are only intended to be added.
    pub files: Vec<File<'a>>,
    /// The tree of each folder whose files have not changed since git made it. A key is empty or ends in a slash.
    pub folders: HashMap<Vec<u8>, &'a [u8]>,
}

pub struct File<'a> {
    pub path: &'a [u8],
    pub mode: u32,
    pub id: &'a [u8],
}

impl<'a> Index<'a> {
    /// `None` leaves it to git: conflicts, version 4, a split or sparse index, and any damage.
    pub fn parse(bytes: &'a [u8]) -> Option<Self> {
        let mut rest = Rest(bytes);
        if rest.take(4)? != b"DIRC" || !matches!(rest.number()?, 2 | 3) {
            return None;
        }
        let count = rest.number()? as usize;
        let mut files = Vec::with_capacity(count.min(bytes.len() / STAT_BYTES));
        for _ in 0..count {
            let (file, more_flags) = rest.file()?;
            files.extend((more_flags & IS_ONLY_INTENDED == 0).then_some(file));
        }
        let mut folders = HashMap::new();
        while rest.0.len() != ID_BYTES {
            let (name, size) = (rest.take(4)?, rest.number()?);
            let data = rest.take(size as usize)?;
            if name == b"TREE" {
                folders = Rest(data).folders()?;
            } else if !name[0].is_ascii_uppercase() {
                // The entries mean something else with such an extension.
                return None;
            }
        }
        files.is_sorted_by(|one, next| one.path < next.path).then_some(Index { files, folders })
    }
}

struct Rest<'a>(&'a [u8]);

impl<'a> Rest<'a> {
    fn take(&mut self, count: usize) -> Option<&'a [u8]> {
        self.0.split_off(..count)
    }

    fn until(&mut self, end: u8) -> Option<&'a [u8]> {
        Some(self.take(memchr::memchr(end, self.0)? + 1)?.split_last()?.1)
    }

    fn number(&mut self) -> Option<u32> {
        Some(u32::from_be_bytes(self.take(4)?.try_into().ok()?))
    }

    fn flags(&mut self) -> Option<u16> {
        Some(u16::from_be_bytes(self.take(2)?.try_into().ok()?))
    }

    fn file(&mut self) -> Option<(File<'a>, u16)> {
        let left = self.0.len();
        let mode = Rest(&self.take(STAT_BYTES)?[MODE_AT..]).number()?;
        let (id, flags) = (self.take(ID_BYTES)?, self.flags()?);
        let more_flags = if flags & HAS_MORE_FLAGS == 0 { 0 } else { self.flags()? };
        let path = self.until(0)?;
        let length = left - self.0.len();
        self.take(length.next_multiple_of(8) - length)?;
        (flags & STAGE == 0).then_some((File { path, mode, id }, more_flags))
    }

    /// Each folder is followed by its subfolders. One that has changed has -1 files, and no id.
    fn folders(mut self) -> Option<HashMap<Vec<u8>, &'a [u8]>> {
        let (mut folders, mut path) = (HashMap::new(), Vec::new());
        // For each folder on the way down, the length of its path and how many of its subfolders are to come.
        let mut open: Vec<(usize, usize)> = Vec::new();
        while !self.0.is_empty() {
            let (name, files, subfolders) = (self.until(0)?, self.until(b' ')?, self.until(b'\n')?);
            while open.pop_if(|(_, to_come)| *to_come == 0).is_some() {}
            if let Some((length, to_come)) = open.last_mut() {
                *to_come -= 1;
                path.truncate(*length);
                path.extend([name, b"/"].concat());
            } else if !name.is_empty() || !path.is_empty() {
                return None;
            }
            open.push((path.len(), str::from_utf8(subfolders).ok()?.parse().ok()?));
            if !files.starts_with(b"-") {
                folders.insert(path.clone(), self.take(ID_BYTES)?);
            }
        }
        Some(folders)
    }
}
