//! Finds transcripts where the agents keep them.

use std::cmp::Reverse;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::{env, iter};

use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::base::json::{self, Fields};
use crate::facts::agents::Agent;

/// How many of one agent's newest transcripts are opened in search of one from this work tree.
const MAX_OPENED: usize = 500;

/// The newest transcript of a conversation that started in the work tree at `root`.
pub fn latest(root: &Path) -> Option<PathBuf> {
    let in_this_tree =
        |files: Vec<PathBuf>| newest_first(files).take(MAX_OPENED).find(|file| started_in(file, root));
    let slug = dashed(root);
    let claude_projects = claude_projects().filter(|folder| name_of(folder).starts_with(&slug));
    let copilot = children(copilot_sessions()).map(|session| session.join("events.jsonl"));
    let found = [
        in_this_tree(claude_projects.flat_map(children).collect()),
        in_this_tree(codex_rollouts().collect()),
        in_this_tree(copilot.collect()),
        latest_of_gemini(root),
        latest_of_cursor(&slug),
    ];
    newest_first(found.into_iter().flatten().collect()).next()
}

/// The transcript of the agent whose shell started this process, going by the variables that it sets.
pub fn of_this_shell(root: &Path) -> Option<PathBuf> {
    let id = |name| env::var(name).ok().filter(|id| !id.is_empty() && !id.contains(['/', '\\']));
    let claude = id("CLAUDE_CODE_SESSION_ID").and_then(|id| {
        let projects =
            iter::once(in_home(Agent::Claude, "projects").join(dashed(root))).chain(claude_projects());
        projects.map(|project| project.join(format!("{id}.jsonl"))).find(|file| file.is_file())
    });
    let codex =
        id("CODEX_THREAD_ID").and_then(|id| codex_rollouts().find(|file| name_of(file).contains(&id)));
    let copilot = id("COPILOT_AGENT_SESSION_ID").map(|id| copilot_sessions().join(id).join("events.jsonl"));
    let gemini = id("GEMINI_CLI").and_then(|_| latest_of_gemini(root));
    let with_folder = [claude, codex, copilot].into_iter().flatten().filter(|file| started_in(file, root));
    newest_first(with_folder.chain(gemini).collect()).next()
}

fn in_home(agent: Agent, path: &str) -> PathBuf {
    agent.user_folder().map(|folder| folder.join(path)).unwrap_or_default()
}

fn claude_projects() -> impl Iterator<Item = PathBuf> {
    children(in_home(Agent::Claude, "projects"))
}

fn copilot_sessions() -> PathBuf {
    in_home(Agent::Copilot, "session-state")
}

/// From the latest day back.
fn codex_rollouts() -> impl Iterator<Item = PathBuf> {
    children(in_home(Agent::Codex, "sessions")).flat_map(children).flat_map(children).flat_map(children)
}

fn latest_of_gemini(root: &Path) -> Option<PathBuf> {
    let hash = Sha256::digest(root.as_os_str().as_encoded_bytes());
    let hash: String = hash.iter().map(|byte| format!("{byte:02x}")).collect();
    let is_ours = |project: &PathBuf, chat: &Path| match fs::read_to_string(project.join(".project_root")) {
        Ok(folder) => is_in_tree(Path::new(folder.trim()), root),
        Err(_) => {
            name_of(project) == hash || first_records(chat).any(|record| record["projectHash"] == *hash)
        }
    };
    let chats = children(in_home(Agent::Gemini, "tmp")).filter_map(|project| {
        newest_first(children(project.join("chats")).collect()).next().filter(|chat| is_ours(&project, chat))
    });
    newest_first(chats.collect()).next()
}

fn latest_of_cursor(slug: &str) -> Option<PathBuf> {
    let project = in_home(Agent::Cursor, "projects").join(slug.trim_start_matches('-'));
    let entries = children(project.join("agent-transcripts"));
    newest_first(entries.flat_map(|entry| children(entry.clone()).chain([entry])).collect()).next()
}

/// Whether the transcript is a main agent's, started in this work tree.
fn started_in(transcript: &Path, root: &Path) -> bool {
    let verdict = first_records(transcript).find_map(|record| {
        let meta = &record["payload"];
        let folder =
            [&record, meta, &record["data"]["context"]].into_iter().find_map(|part| part["cwd"].as_str())?;
        let is_sub_agent = record["isSidechain"] == true || !meta.str("parent_thread_id").is_empty();
        Some(!is_sub_agent && is_in_tree(Path::new(folder), root))
    });
    verdict.unwrap_or(false)
}

/// A work tree inside another one is its own.
fn is_in_tree(folder: &Path, root: &Path) -> bool {
    let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let (folder, root) = (real(folder), real(root));
    folder.ancestors().find(|top| *top == root || top.join(".git").exists()) == Some(&root)
}

fn first_records(transcript: &Path) -> impl Iterator<Item = Value> {
    let lines =
        File::open(transcript).into_iter().flat_map(|file| BufReader::new(file.take(16 << 20)).split(b'\n'));
    lines.map_while(Result::ok).take(50).filter_map(|line| json::parse(&line).ok())
}

/// The JSON files among `paths`.
fn newest_first(paths: Vec<PathBuf>) -> impl Iterator<Item = PathBuf> {
    let dated = paths.into_iter().filter_map(|path| {
        let metadata = path.metadata().ok().filter(fs::Metadata::is_file)?;
        let is_json = path.extension().is_some_and(|extension| extension == "jsonl" || extension == "json");
        is_json.then_some((Reverse(metadata.modified().ok()?), path))
    });
    let mut dated: Vec<_> = dated.collect();
    dated.sort();
    dated.into_iter().map(|(_, path)| path)
}

/// Last name first. A folder that cannot be listed has none.
fn children(folder: PathBuf) -> impl Iterator<Item = PathBuf> {
    let mut paths: Vec<_> =
        fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.sort();
    paths.into_iter().rev()
}

fn name_of(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

/// How Claude Code and Cursor name a project's folder. Claude Code cuts a long name and adds a hash.
fn dashed(root: &Path) -> String {
    let dash = |unit: u16| u8::try_from(unit).ok().filter(u8::is_ascii_alphanumeric).map_or('-', char::from);
    root.to_string_lossy().encode_utf16().map(dash).take(200).collect()
}
