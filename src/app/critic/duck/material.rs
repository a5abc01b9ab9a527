//! The work under review: a plan, named files or the pending change.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use git2::{DiffOptions, Patch};
use serde::{Deserialize, Serialize};

use super::request::Request;
use crate::app::critic::{prompt, short_hash};
use crate::base::{path_text, paths, text};
use crate::engine::Submission;
use crate::model::{Content, Delta, Entry, FileChange};
use crate::system::files;
use crate::system::git::Repo;

/// How much text a loop keeps, to show the next round what changed.
const MOST_KEPT_BYTES: usize = 4 << 20;

pub struct Material {
    pub pieces: Vec<Piece>,
    /// The change as the gate would judge it, if there is a repository.
    pub submission: Option<Submission>,
}

pub struct Piece {
    pub change: FileChange,
    /// It was asked for by name, so it is shown in full.
    pub is_named: bool,
    /// What git would commit at the path, unless the piece is outside its reach. `Some(None)` is a deletion.
    pub tracked: Option<Option<Entry>>,
}

/// A piece as an earlier round saw it.
#[derive(Serialize, Deserialize)]
pub struct Seen {
    pub digest: String,
    /// Redacted, and absent if it is no text or there was no room.
    pub text: Option<String>,
}

impl Material {
    /// A saved packet, or a file with the hash of one of `replies`, is about the work and no part of it.
    pub fn gather(
        request: &Request,
        folder: &Path,
        repo: Option<&Repo>,
        replies: &BTreeSet<String>,
    ) -> Result<Material> {
        let submission = repo.map(|repo| pending(repo, request)).transpose()?;
        let project = repo.zip(submission.as_ref());
        let mut pieces = Vec::from_iter(
            request.plan.iter().map(|plan| Piece::loose("the plan", Content::Text(plan.clone()))),
        );
        for file in &request.files {
            pieces.extend(named(&folder.join(file), file, project)?);
        }
        if request.plan.is_none() && request.files.is_empty() {
            let (repo, submission) = project.context("this is no git work tree; name the files to review")?;
            let is_paperwork =
                |new: &str| new.starts_with(prompt::TITLE) || replies.contains(&short_hash(new));
            pieces = changed(repo, submission)?;
            pieces.retain(|piece| !piece.new_text().is_some_and(is_paperwork));
        }
        let is_blank = |piece: &Piece| {
            piece.is_named && piece.change.after.text().is_some_and(|text| text.trim().is_empty())
        };
        ensure!(
            !pieces.iter().all(is_blank),
            "there is nothing to review; change something, name a file that has content, or pass --base REV"
        );
        Ok(Material { pieces, submission })
    }

    /// A new empty file does not count: a shell makes one for `--packet > FILE` before we run.
    pub fn digest(&self) -> String {
        let counted = self.pieces.iter().filter(|piece| piece.new_text() != Some(""));
        text::digest(counted.flat_map(|piece| [piece.change.path.clone(), piece.digest()]))
    }

    /// What a packet calls this work, and a reply repeats.
    pub fn candidate_id(&self) -> String {
        self.digest()[..16].to_owned()
    }

    pub fn seen(&self) -> BTreeMap<String, Seen> {
        let mut kept = 0;
        let see = |piece: &Piece| {
            let text = piece.shown(&piece.change.after).filter(|text| kept + text.len() <= MOST_KEPT_BYTES);
            kept += text.as_ref().map_or(0, String::len);
            (piece.change.path.clone(), Seen { digest: piece.digest(), text })
        };
        self.pieces.iter().map(see).collect()
    }
}

impl Piece {
    fn loose(name: &str, after: Content) -> Piece {
        let change = FileChange { path: name.to_owned(), before: Content::Absent, after };
        Piece { change, is_named: true, tracked: None }
    }

    fn new_text(&self) -> Option<&str> {
        self.change.after.text().filter(|_| self.change.before == Content::Absent)
    }

    pub fn digest(&self) -> String {
        let entry = self.tracked.clone().flatten().map(String::from).unwrap_or_default();
        text::digest([&entry, self.change.after.text().unwrap_or_default()])
    }

    /// No pattern knows every secret in a file that is made of them.
    pub fn holds_secrets(&self) -> bool {
        let name = paths::file_name(&self.change.path);
        let extension = paths::extension(name);
        let is_template = matches!(extension.as_str(), "example" | "sample" | "template" | "dist");
        (name.starts_with(".env") && !is_template)
            || extension == "env"
            || matches!(name, ".netrc" | ".pgpass")
    }

    /// One side as a model may see it. It is redacted whole, because a hunk can hold part of a key.
    pub fn shown(&self, side: &Content) -> Option<String> {
        match side {
            Content::Absent => Some(String::new()),
            Content::Text(text) if !self.holds_secrets() => Some(text::redact(text).into_owned()),
            _ => None,
        }
    }
}

pub fn unified_diff(path: &str, before: &str, after: &str) -> String {
    let mut options = DiffOptions::new();
    options.context_lines(8).force_text(true);
    let patch = Patch::from_buffers(before.as_bytes(), None, after.as_bytes(), None, Some(&mut options));
    let patch = patch.and_then(|mut patch| patch.to_buf()).expect("texts in memory can be compared");
    let path = text::printable(path);
    let headed = |(_, hunks)| format!("--- a/{path}\n+++ b/{path}\n@@{hunks}");
    String::from_utf8_lossy(&patch).split_once("\n@@").map(headed).unwrap_or_default()
}

fn pending(repo: &Repo, request: &Request) -> Result<Submission> {
    let before = match &request.base {
        Some(base) => Submission::range(repo, base, "HEAD")?.before,
        None => repo.head()?,
    };
    Ok(Submission::edited(before, if request.staged { repo.staged()? } else { repo.work_tree()? }))
}

fn changed(repo: &Repo, submission: &Submission) -> Result<Vec<Piece>> {
    let mut deltas = repo.deltas(&submission.before, &submission.after)?;
    deltas.retain(Delta::changes_content);
    // Untracked caches that nobody has ignored yet would crowd out the work.
    let staged = repo.staged()?;
    let is_tracked = |path: &str| repo.entry(&staged, path).is_ok_and(|entry| entry.is_some());
    let is_litter = |delta: &Delta| delta.is_leftover() && !is_tracked(&delta.path);
    deltas.retain(|delta| !is_litter(delta));
    let changes = repo.load(&deltas)?.into_iter().zip(deltas);
    Ok(changes.map(|(change, delta)| Piece { change, is_named: false, tracked: Some(delta.after) }).collect())
}

/// The file, or every file that git does not ignore in the folder.
fn named(file: &Path, name: &Path, project: Option<(&Repo, &Submission)>) -> Result<Vec<Piece>> {
    let real = file.canonicalize().with_context(|| format!("cannot read {}", name.display()))?;
    if let Some((repo, Submission { before, after, .. })) = project
        && let Ok(inside) = real.strip_prefix(repo.root().canonicalize()?)
    {
        let parts: Vec<_> =
            inside.iter().map(|part| path_text::from_bytes(part.as_encoded_bytes())).collect();
        let path = parts.join("/");
        let entries = if real.is_dir() {
            repo.list(after, &path)?
        } else {
            BTreeMap::from_iter(repo.entry(after, &path)?.map(|entry| (path, entry)))
        };
        let piece = |(path, entry): (String, Entry)| {
            let before = repo.content(&path, repo.entry(before, &path)?.as_ref())?;
            let after = repo.content(&path, Some(&entry))?;
            Ok(Piece {
                change: FileChange { path, before, after },
                is_named: true,
                tracked: Some(Some(entry)),
            })
        };
        if !entries.is_empty() {
            return entries.into_iter().map(piece).collect();
        }
    }
    ensure!(!real.is_dir(), "{} holds nothing that git would track; name the files", name.display());
    let bytes = files::read(&real)?.unwrap_or_default();
    Ok(vec![Piece::loose(&name.to_string_lossy(), Content::of_file(&name.to_string_lossy(), &bytes))])
}
