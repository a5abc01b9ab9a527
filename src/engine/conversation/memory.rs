//! What is remembered between the hook calls of one conversation, in the work tree's private state.

use std::collections::VecDeque;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::base::text;
use crate::checks::conversation::Conversation;
use crate::checks::conversation::Removals;
use crate::facts::agents::Agent;
use crate::facts::prose::tasks;
use crate::facts::transcript::jobs::Jobs;
use crate::system::files::{self, Access};
use crate::system::git::Place;
use crate::system::state;

const FOLDER: &str = "conversations";
const ORDERS_HOLD_FOR: Duration = Duration::from_secs(86_400);
const KEPT_FOR: Duration = Duration::from_secs(30 * 86_400);

/// Read and written on every tool call, so each part has a bound.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Memory {
    /// Set for a sub-agent, whose calls count towards this conversation.
    pub parent: Option<String>,
    pub id: String,
    pub agent: String,
    pub transcript: Option<PathBuf>,
    /// How much of the transcript the last stop had seen.
    pub transcript_read: u64,
    pub conversation: Conversation,
    /// A digest of the config that the conversation has adopted. Empty until the first call.
    pub policy: String,
    pub jobs: Jobs,
    pub turn: Turn,
    /// When the tests last passed.
    pub passed_at: Option<SystemTime>,
    /// When the last command ended that may have changed files without naming them.
    pub scripted_at: Option<SystemTime>,
    /// What has been said once, and is not said again.
    pub said: Said,
    pub deliveries: Deliveries,
}

/// Since the user last spoke.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Turn {
    pub is_running: bool,
    pub refusals: u32,
    pub was_corrected: bool,
    /// The calls recorded since work was last handed to a sub-agent.
    pub calls_since_delegating: Option<u32>,
    /// The length and digest of the last answer.
    pub answer: (usize, String),
    /// The latest paths that the agent is known to have changed, until it stops.
    pub edited: Vec<String>,
    /// Digests of the words of the prompt, which tell whether it asked for some file.
    words: Vec<String>,
    /// The user asks for every task of a list.
    pub asks_for_all_tasks: bool,
    /// Advice that the agent could not be given with the prompt, and gets after its next call.
    pub has_advice_pending: bool,
    /// The agent has changed the lock, and no code since.
    pub is_drafting_lock: bool,
    pub began_at: Option<SystemTime>,
    /// The roots of the work trees that have a baseline for this turn.
    pub work_trees: Vec<PathBuf>,
    /// How many sub-agents are at work.
    pub open_delegations: u32,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Said(VecDeque<String>);

/// Recent events, each with the sets of hooks that it has come through.
#[derive(Default, Serialize, Deserialize)]
pub struct Deliveries(VecDeque<(String, Vec<String>)>);

impl Turn {
    pub fn hear_prompt(&mut self, prompt: &str) {
        const MOST_WORDS: usize = 100;
        let words = prompt.split(|c: char| !c.is_alphanumeric()).filter(|word| word.len() > 2);
        let is_short = words.clone().nth(MOST_WORDS).is_none();
        // A long prompt is no errand, unless it is one about the lock.
        let kept = words.filter(|word| is_short || word.eq_ignore_ascii_case("lock")).take(MOST_WORDS);
        self.words = kept.map(|word| short_digest(&[&word.to_lowercase()])).collect();
        self.asks_for_all_tasks = tasks::asks_for_all(prompt);
    }

    pub fn mentions(&self, word: &str) -> bool {
        self.words.contains(&short_digest(&[&word.to_lowercase()]))
    }

    pub fn note_edits(&mut self, paths: &[String]) {
        self.edited.retain(|known| !paths.contains(known));
        self.edited.extend(paths.iter().filter(|path| path.len() <= 256).cloned());
        self.edited.drain(..self.edited.len().saturating_sub(64));
    }
}

impl Said {
    pub fn has(&self, occasion: &str, topic: &str) -> bool {
        self.0.contains(&short_digest(&[occasion, topic]))
    }

    /// Whether `topic` is new on this occasion. From now on it is not.
    pub fn first_time(&mut self, occasion: &str, topic: &str) -> bool {
        let key = short_digest(&[occasion, topic]);
        let is_new = !self.0.contains(&key);
        if is_new {
            self.0.push_front(key);
            self.0.truncate(512);
        }
        is_new
    }
}

impl Deliveries {
    /// Whether another set of hooks has already brought this event. The same set bringing it again
    /// means that it happened again.
    pub fn is_duplicate(&mut self, event: &[&str], route: &str) -> bool {
        let event = short_digest(event);
        let mut same = self.0.iter_mut().filter(|(known, _)| *known == event).map(|(_, routes)| routes);
        if let Some(routes) = same.find(|routes| routes.iter().all(|seen| seen != route)) {
            routes.push(route.to_owned());
            return true;
        }
        self.0.push_front((event, vec![route.to_owned()]));
        self.0.truncate(24);
        false
    }
}

fn short_digest(parts: &[&str]) -> String {
    text::digest(parts)[..10].to_owned()
}

/// The files of one conversation.
pub struct Store {
    folder: PathBuf,
    name: String,
}

impl Store {
    pub fn new(state_folder: &Path, conversation: &str) -> Store {
        Store { folder: state_folder.join(FOLDER), name: text::digest([conversation])[..16].to_owned() }
    }

    /// A conversation stays with the work tree in which it began, when the agent moves to a linked one.
    pub fn find(place: &Place, conversation: &str) -> Store {
        let own = Store::new(&place.state_dir(), conversation);
        if own.exists() {
            return own;
        }
        place
            .sibling_state_dirs()
            .map(|folder| Store::new(&folder, conversation))
            .find(Store::exists)
            .unwrap_or(own)
    }

    fn exists(&self) -> bool {
        self.file("json").exists()
    }

    /// The conversations that are in the middle of a turn.
    pub fn running(state_folder: &Path) -> impl Iterator<Item = Store> {
        let folder = state_folder.join(FOLDER);
        let marks = fs::read_dir(folder.join("running")).into_iter().flatten().flatten();
        marks.filter_map(move |mark| {
            Some(Store { folder: folder.clone(), name: mark.file_name().into_string().ok()? })
        })
    }

    fn file(&self, extension: &str) -> PathBuf {
        self.folder.join(format!("{}.{extension}", self.name))
    }

    pub fn work_file(&self) -> PathBuf {
        self.file("work")
    }

    pub fn runs_file(&self) -> PathBuf {
        self.file("runs")
    }

    fn running_mark(&self) -> PathBuf {
        self.folder.join("running").join(&self.name)
    }

    pub fn lock(&self) -> Result<File> {
        files::lock(&self.file("lock"))
    }

    pub fn load(&self, warnings: &mut Vec<String>) -> Memory {
        state::load(&self.file("json"), warnings)
    }

    pub fn save(&self, memory: &Memory) -> Result<()> {
        state::save(&self.file("json"), memory)?;
        match (memory.turn.is_running, self.running_mark().exists()) {
            (true, false) => files::write(&self.running_mark(), "", Access::Private),
            (false, true) => files::remove(&self.running_mark()).map(drop),
            _ => Ok(()),
        }
    }

    pub fn saved_at(&self) -> Option<SystemTime> {
        modified(&self.file("json"))
    }

    /// The time since the last event was recorded.
    pub fn idle_for(&self) -> Option<Duration> {
        age(&self.file("json"))
    }

    /// Removes what other conversations left long ago.
    pub fn prune(&self) {
        for entry in fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            let path = entry.path();
            let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
            let other = Store { folder: self.folder.clone(), name };
            if other.name != self.name
                && other.idle_for().or_else(|| age(&path)).is_some_and(|age| age > KEPT_FOR)
            {
                for file in
                    [other.file("lock"), other.work_file(), other.running_mark(), other.file("json"), path]
                {
                    let _ = fs::remove_file(file);
                }
            }
        }
    }
}

/// When the agent's hooks last recorded an event in this work tree.
pub fn last_fired(agent: Agent, place: &Place) -> Option<SystemTime> {
    let own =
        memory_files(place).filter(|file| state::load::<Memory>(file, &mut Vec::new()).agent == agent.name);
    own.filter_map(|file| modified(&file)).max()
}

/// What the user asked to have removed in this work tree's latest conversation. A person often commits
/// after the agent has finished.
pub fn latest_removals(place: &Place) -> Removals {
    let recent =
        memory_files(place).filter_map(|file| Some((age(&file).filter(|age| *age < ORDERS_HOLD_FOR)?, file)));
    let memory = recent.min().map(|(_, file)| state::load::<Memory>(&file, &mut Vec::new()));
    memory.map(|memory| memory.conversation.removals().clone()).unwrap_or_default()
}

fn memory_files(place: &Place) -> impl Iterator<Item = PathBuf> {
    let files = fs::read_dir(place.state_dir().join(FOLDER))
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path());
    files.filter(|file| file.extension().is_some_and(|extension| extension == "json"))
}

fn modified(file: &Path) -> Option<SystemTime> {
    file.metadata().ok()?.modified().ok()
}

fn age(file: &Path) -> Option<Duration> {
    Some(modified(file)?.elapsed().unwrap_or_default())
}
