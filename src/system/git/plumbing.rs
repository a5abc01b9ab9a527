//! The reader that asks git itself: for layouts that libgit2 cannot open, and for large indexes.

use std::cell::RefCell;
use std::collections::{HashMap, hash_map};
use std::ffi::OsStr;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Stdio};

use anyhow::{Context, Result, bail};

use super::command::{Git, records};
use super::reader::{Blob, Reader};
use crate::base::decode::MAX_FILE_BYTES;
use crate::base::path_text;
use crate::model::{Delta, Entry};

const RAW: [&str; 5] = ["--raw", "-z", "--no-abbrev", "--no-renames", "--ignore-submodules=none"];

pub struct Plumbing {
    git: Git,
    /// One `git cat-file --batch`, started on first use.
    objects: RefCell<Option<Batch>>,
    /// The files of each folder that has been asked about, by tree and folder.
    folders: RefCell<HashMap<(String, String), HashMap<String, Entry>>>,
}

struct Batch {
    process: Child,
    replies: BufReader<ChildStdout>,
}

impl Drop for Batch {
    fn drop(&mut self) {
        // It may be in the middle of a reply that nobody will read.
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

impl Plumbing {
    pub fn new(git: Git) -> Self {
        Plumbing { git, objects: RefCell::new(None), folders: RefCell::default() }
    }

    /// The empty tree's id depends on the repository's hash function.
    fn or_empty(&self, tree: Option<&str>) -> Result<String> {
        let empty = || self.git.ask(&["hash-object", "-t", "tree", "--stdin"]);
        tree.map(str::to_owned).or_else(empty).context("git cannot name the empty tree")
    }

    fn ls_tree(&self, flags: &str, tree: &str, path: &str) -> Result<Vec<(String, Entry)>> {
        let path = path_text::to_path(if path.is_empty() { "." } else { path });
        let args = ["ls-tree", flags, "--full-tree", "--end-of-options", tree].map(OsStr::new);
        let output = self.git.run(&[&args[..], &[path.as_os_str()]].concat())?;
        let parse = |record: &[u8]| {
            let tab = memchr::memchr(b'\t', record)?;
            let fields: Vec<_> = record[..tab].split(|byte| *byte == b' ').collect();
            Some((
                path_text::from_bytes(&record[tab + 1..]),
                Entry::from_fields(fields.first()?, fields.get(2)?)?,
            ))
        };
        Ok(records(&output).filter_map(parse).collect())
    }

    fn start_batch(&self) -> Result<Batch> {
        let mut command = self.git.command();
        command
            .args(["cat-file", "--batch"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        let mut process = command.spawn().context("cannot run git")?;
        let replies = BufReader::new(process.stdout.take().context("git has no output")?);
        Ok(Batch { process, replies })
    }
}

/// Reads `:MODE MODE ID ID STATUS`, each followed by its path.
fn parse_raw(output: &[u8]) -> Result<Vec<Delta>> {
    let mut deltas = Vec::new();
    let mut records = records(output);
    while let (Some(header), Some(path)) = (records.next(), records.next()) {
        let path = path_text::from_bytes(path);
        match header[1..].split(|byte| *byte == b' ').collect::<Vec<_>>()[..] {
            [.., b"U"] => bail!("{path} has unresolved conflicts; resolve them and stage the file"),
            [old_mode, new_mode, old_id, new_id, _] => deltas.push(Delta {
                path,
                before: Entry::from_fields(old_mode, old_id),
                after: Entry::from_fields(new_mode, new_id),
            }),
            _ => bail!("git described {path} in a form that is not understood"),
        }
    }
    Ok(deltas)
}

impl Reader for Plumbing {
    fn resolve(&self, revision: &str) -> Option<String> {
        self.git.ask(&["rev-parse", "--quiet", "--verify", "--end-of-options", revision])
    }

    fn branch(&self) -> Option<String> {
        Some(self.git.ask(&["symbolic-ref", "--quiet", "HEAD"])?.strip_prefix("refs/heads/")?.to_owned())
    }

    fn staged(&self, tree: Option<&str>) -> Result<Vec<Delta>> {
        let tree = self.or_empty(tree)?;
        let args = [&["diff-index", "--cached", "--ita-invisible-in-index"], &RAW[..], &[&tree, "--"]];
        parse_raw(&self.git.run(&args.concat())?)
    }

    fn compare(&self, before: Option<&str>, after: Option<&str>) -> Result<Vec<Delta>> {
        let (before, after) = (self.or_empty(before)?, self.or_empty(after)?);
        let args = [&["diff-tree", "-r"], &RAW[..], &["--end-of-options", &before, &after, "--"]];
        parse_raw(&self.git.run(&args.concat())?)
    }

    fn entry(&self, tree: &str, path: &str) -> Result<Option<Entry>> {
        let folder = &path[..path.rfind('/').map_or(0, |slash| slash + 1)];
        let mut folders = self.folders.borrow_mut();
        let files = match folders.entry((tree.to_owned(), folder.to_owned())) {
            hash_map::Entry::Occupied(known) => known.into_mut(),
            hash_map::Entry::Vacant(new) => {
                new.insert(self.ls_tree("-z", tree, folder)?.into_iter().collect())
            }
        };
        Ok(files.get(path).cloned())
    }

    fn list(&self, tree: &str, folder: &str) -> Result<Vec<(String, Entry)>> {
        let mut files = self.ls_tree("-rz", tree, folder)?;
        files.retain(|(path, _)| path != folder);
        Ok(files)
    }

    fn blob(&self, id: &str) -> Result<Blob> {
        let mut batch = self.objects.take().map_or_else(|| self.start_batch(), Ok)?;
        writeln!(batch.process.stdin.as_mut().context("git has no input")?, "{}", id.escape_debug())?;
        let mut header = String::new();
        batch.replies.read_line(&mut header)?;
        let blob = match header.split_whitespace().nth(2).and_then(|size| size.parse::<u64>().ok()) {
            // Dropping the batch is cheaper than reading to the end of a huge object.
            Some(size) if size > MAX_FILE_BYTES => return Ok(Blob::TooLarge),
            Some(size) => {
                let mut bytes = vec![0; size as usize + 1];
                batch.replies.read_exact(&mut bytes)?;
                bytes.pop();
                Blob::Bytes(bytes)
            }
            None => return Ok(Blob::Missing),
        };
        self.objects.replace(Some(batch));
        Ok(blob)
    }
}
