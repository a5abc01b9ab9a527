//! Finds transcripts where the agents keep them.

use std::cmp::Reverse;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::base::json;
use crate::facts::agents::Agent;
use crate::facts::agents::history::History;
use crate::system::environment;

/// How much of a transcript is read to learn where it began.
const MAX_HEAD_BYTES: u64 = 16 << 20;
const MAX_HEAD_RECORDS: usize = 50;

/// The newest transcript of a conversation that started in the work tree at `root`.
pub fn latest(root: &Path) -> Option<PathBuf> {
    let of_agent = |agent: Agent| (agent.finder.as_ref()?.latest)(&OnDisk::of(agent, root)?);
    newest_first(Agent::all().filter_map(of_agent).collect()).into_iter().next()
}

/// The transcript of the agent whose shell started this process, going by the variables that it sets.
pub fn of_this_shell(root: &Path) -> Option<PathBuf> {
    let of_agent = |agent: Agent| {
        let id =
            environment::variable(agent.shell.variables().next()?).filter(|id| !id.contains(['/', '\\']))?;
        (agent.finder.as_ref()?.running)(&OnDisk::of(agent, root)?, &id)
    };
    newest_first(Agent::all().filter_map(of_agent).collect()).into_iter().next()
}

struct OnDisk<'a> {
    folder: PathBuf,
    root: &'a Path,
}

impl OnDisk<'_> {
    fn of(agent: Agent, root: &Path) -> Option<OnDisk<'_>> {
        Some(OnDisk { folder: environment::agent_folder(agent)?, root })
    }
}

impl History for OnDisk<'_> {
    fn root(&self) -> &Path {
        self.root
    }

    fn path(&self, inside: &str) -> PathBuf {
        self.folder.join(inside)
    }

    fn children(&self, folder: &Path) -> Vec<PathBuf> {
        let mut paths: Vec<_> =
            fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
        paths.sort_by(|one, other| other.cmp(one));
        paths
    }

    fn newest_first(&self, paths: Vec<PathBuf>) -> Vec<PathBuf> {
        newest_first(paths)
    }

    fn text(&self, file: &Path) -> Option<String> {
        fs::read_to_string(file).ok()
    }

    fn first_records(&self, transcript: &Path) -> Box<dyn Iterator<Item = Value>> {
        let lines = File::open(transcript)
            .into_iter()
            .flat_map(|file| BufReader::new(file.take(MAX_HEAD_BYTES)).split(b'\n'));
        Box::new(
            lines.map_while(Result::ok).take(MAX_HEAD_RECORDS).filter_map(|line| json::parse(&line).ok()),
        )
    }

    /// A work tree inside another one is its own.
    fn is_in_work_tree(&self, folder: &Path) -> bool {
        let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let (folder, root) = (real(folder), real(self.root));
        folder.ancestors().find(|top| *top == root || top.join(".git").exists()) == Some(&root)
    }
}

fn newest_first(paths: Vec<PathBuf>) -> Vec<PathBuf> {
    let dated = paths.into_iter().filter_map(|path| {
        let metadata = path.metadata().ok().filter(fs::Metadata::is_file)?;
        let is_json = path.extension().is_some_and(|extension| extension == "jsonl" || extension == "json");
        is_json.then_some((Reverse(metadata.modified().ok()?), path))
    });
    let mut dated: Vec<_> = dated.collect();
    dated.sort();
    dated.into_iter().map(|(_, path)| path).collect()
}
