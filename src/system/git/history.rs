//! Questions about commits.

use std::fs;

use anyhow::Result;

use super::Repo;
use super::command::records;
use crate::base::path_text;

#[derive(Clone, Debug)]
pub struct Commit {
    pub id: String,
    pub parents: Vec<String>,
    pub message: String,
}

impl Commit {
    pub fn short_id(&self) -> &str {
        &self.id[..self.id.len().min(10)]
    }

    pub fn subject(&self) -> &str {
        self.message.lines().next().unwrap_or_default()
    }
}

impl Repo {
    pub fn commit_id(&self, revision: &str) -> Option<String> {
        self.resolve(&format!("{revision}^{{commit}}"))
    }

    /// The commits that these `git rev-list` arguments select, newest first.
    pub fn commits(&self, selection: &[&str]) -> Result<Vec<Commit>> {
        let format = ["rev-list", "--no-commit-header", "--encoding=UTF-8", "--format=%x00%H %P%n%B"];
        let output = self.git.run(&[&format[..], selection, &["--"]].concat())?;
        let parse = |record: &[u8]| {
            let record = path_text::from_bytes(record);
            let (ids, message) = record.split_once('\n')?;
            let mut ids = ids.split_whitespace().map(str::to_owned);
            Some(Commit { id: ids.next()?, parents: ids.collect(), message: message.trim_end().to_owned() })
        };
        Ok(records(&output).filter_map(parse).collect())
    }

    /// The ids of `tip` and its nearest ancestors that were committed at `since` or later, newest first.
    pub fn ancestry(&self, tip: &str, since: i64, most: usize) -> Vec<String> {
        let limits = [format!("--max-age={since}"), format!("--max-count={most}")];
        let listed = self.git.ask(&["rev-list", &limits[0], &limits[1], tip, "--"]);
        listed.unwrap_or_default().lines().map(str::to_owned).collect()
    }

    /// The ids of the latest commits of `tip` that change one of these paths, and that `start` lacks.
    pub fn commits_to(&self, paths: &[&str], start: Option<&str>, tip: &str) -> Vec<String> {
        let args = [
            &["--literal-pathspecs", "rev-list", "--max-count=50", "--ignore-missing", tip, "--not"],
            start.as_slice(),
            &["--"],
            paths,
        ];
        self.git.ask(&args.concat()).unwrap_or_default().lines().map(str::to_owned).collect()
    }

    pub fn merge_base(&self, one: &str, other: &str) -> Option<String> {
        self.git.ask(&["merge-base", "--end-of-options", one, other])
    }

    /// The commits being merged into HEAD, if a merge is being concluded.
    pub fn merge_heads(&self) -> Vec<String> {
        let heads = fs::read_to_string(self.place.git_dir.join("MERGE_HEAD")).unwrap_or_default();
        heads.split_whitespace().map(str::to_owned).collect()
    }

    /// The commits that `git merge --squash` has staged.
    pub fn squashed_commits(&self) -> Vec<String> {
        let message = fs::read(self.place.git_dir.join("SQUASH_MSG")).unwrap_or_default();
        let message = String::from_utf8_lossy(&message);
        message.lines().filter_map(|line| self.commit_id(line.strip_prefix("commit ")?)).collect()
    }

    /// The reflog of a reference, oldest first: when it moved, and git's words for why.
    pub fn moves(&self, reference: &str) -> Vec<(i64, String)> {
        let format = ["--no-show-signature", "--date=unix", "--format=%gd %gs"];
        let log = self.git.ask(&[&["log", "-g"], &format[..], &[reference, "--"]].concat());
        let parse = |line: &str| {
            let (at, why) = line.split_once("@{")?.1.split_once('}')?;
            Some((at.parse().ok()?, why.trim().to_owned()))
        };
        log.unwrap_or_default().lines().rev().filter_map(parse).collect()
    }

    pub fn committed_at(&self, commit: &str) -> Option<i64> {
        self.git.ask(&["rev-list", "--no-commit-header", "--format=%ct", "-1", commit, "--"])?.parse().ok()
    }

    /// The newest commit of the checked-out branch that is not its alone. `None` if that cannot be told, or if
    /// the branch has no commit of its own.
    pub fn start_of_branch(&self) -> Option<String> {
        const SHARED: &[&str] =
            &["main", "master", "trunk", "dev", "develop", "development", "next", "staging", "release"];
        let branch = self.branch()?;
        let default = self.git.ask(&["symbolic-ref", "--quiet", "--short", "refs/remotes/origin/HEAD"]);
        let is_shared =
            SHARED.contains(&branch.split(['/', '-']).next()?) || default == Some(format!("origin/{branch}"));
        let (local, remote) = (format!("--exclude={branch}"), format!("--exclude=*/{branch}"));
        // Of a branch that people share, only what has not been pushed is its alone.
        let others =
            if is_shared { vec!["@{upstream}"] } else { vec![&local, "--branches", &remote, "--remotes"] };
        let listed =
            self.git.ask(&[&["rev-list", "--boundary", "HEAD", "--not"], &others[..], &["--"]].concat())?;
        let boundary: Vec<&str> = listed.lines().filter_map(|line| line.strip_prefix('-')).collect();
        let newest = self.git.ask(&[&["merge-base", "--independent"], &boundary[..]].concat())?;
        (!newest.contains('\n')).then_some(newest)
    }

    /// Whether `start`, or a commit between it and HEAD, has this tree.
    pub fn has_had_since(&self, start: &str, tree: &str) -> bool {
        let trees = self.git.ask(&["log", "--format=%T", "HEAD", "--not", &format!("{start}^@"), "--"]);
        trees.is_some_and(|trees| trees.lines().any(|it| it == tree))
    }

    pub fn is_shallow(&self) -> bool {
        self.git.ask(&["rev-parse", "--is-shallow-repository"]).is_some_and(|answer| answer == "true")
    }

    /// The tip of the default branch, preferring the remote's copy. `name` is the host's word for it.
    pub fn default_branch(&self, name: Option<&str>) -> Option<String> {
        self.commit_id(&self.default_branch_name(name)?)
    }

    /// Its full reference.
    pub fn default_branch_name(&self, name: Option<&str>) -> Option<String> {
        let names = name.map_or(vec!["HEAD", "main", "master", "trunk"], |name| vec![name]);
        let remote = names.iter().map(|name| format!("refs/remotes/origin/{name}"));
        let local = names.iter().map(|name| format!("refs/heads/{name}"));
        let mut found =
            remote.chain(local).filter_map(|reference| Some((self.commit_id(&reference)?, reference)));
        let (id, first) = found.next()?;
        // `origin/HEAD` is better known by the branch that it points to.
        let twin = first.ends_with("/HEAD").then(|| found.find(|(other, _)| *other == id)).flatten();
        Some(twin.map_or(first, |(_, reference)| reference))
    }
}
