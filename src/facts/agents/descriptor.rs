//! What has to be said of an agent. Each part has the usual values as a constant, to fill in the rest.

use std::path::PathBuf;

use serde_json::Value;

use super::history::History;
use super::payload::{self, Moment};
use super::reply;
use crate::facts::transcript::call::CallResult;
use crate::facts::transcript::records::Record;
use crate::facts::transcript::timeline::Timeline;

pub struct Descriptor {
    /// Also the name of its program.
    pub name: &'static str,
    /// Where a project keeps its settings, unless it reads only the user's.
    pub project_folder: Option<&'static str>,
    pub user_folder: UserFolder,
    pub shell: Shell,
    pub setup: Setup,
    pub hooks: Hooks,
    /// `None` if it writes another agent's format.
    pub format: Option<Format>,
    /// `None` if it keeps its conversations in a database.
    pub finder: Option<Finder>,
    /// `None` if it cannot serve as a critic.
    pub headless: Option<Headless>,
}

/// Where the user's settings and transcripts are.
pub struct UserFolder {
    pub in_home: &'static str,
    /// A variable that moves it, and the path from the folder that the variable names.
    pub moved_by: Option<(&'static str, &'static str)>,
    /// Patterns of the files in it that hold the user's own instructions for every project.
    pub instructions: &'static [&'static str],
}

/// The shell in which it runs commands.
pub struct Shell {
    /// Set there to the conversation's id.
    pub id_variable: Option<&'static str>,
    /// Set there, to nothing of use.
    pub mark_variable: Option<&'static str>,
    /// If not, its commits are gated before the command runs.
    pub runs_git_hooks: bool,
}

impl Shell {
    pub const USUAL: Shell = Shell { id_variable: None, mark_variable: None, runs_git_hooks: true };

    /// The variables that give it away, the more telling one first.
    pub fn variables(&self) -> impl Iterator<Item = &'static str> {
        self.id_variable.into_iter().chain(self.mark_variable)
    }
}

/// What `install` writes, and `doctor` examines.
pub struct Setup {
    /// The files that hold its hooks, from its folder.
    pub files: &'static [(&'static str, HookFile)],
    /// Other agents run the hooks in these files too.
    pub is_shared: bool,
    pub switch: Option<Switch>,
    /// What to tell the user after installing in a project, and in their own settings.
    pub caveats: [Option<&'static str>; 2],
}

impl Setup {
    pub const USUAL: Setup = Setup { files: &[], is_shared: false, switch: None, caveats: [None, None] };
}

#[derive(Clone, Copy)]
pub enum HookFile {
    /// JSON with a list of hooks for each event.
    Settings(Entry),
    /// YAML with a list of enabled plugins.
    PluginList,
    /// A file that is ours alone, with this text.
    Plugin(&'static str),
}

/// How one hook is written in the settings.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Entry {
    /// In a group of its own: `{"hooks": [{"type": …, "command": …}]}`.
    Grouped,
    /// `{"command": …}`, in a file that states its version.
    Plain,
    /// A command for each shell, in a file that states its version. A hook that fails denies the call.
    PerShell,
}

/// A setting that turns hooks off while they stay installed.
pub struct Switch {
    /// Dotted.
    pub key: &'static str,
    pub is_off: fn(&Value) -> bool,
    /// Nearest first.
    pub files: &'static [&'static str],
}

/// The protocol of its hooks.
pub struct Hooks {
    /// The events that we listen to.
    pub events: &'static [(&'static str, Meaning)],
    /// Reads the events whose payloads are not in the usual form.
    pub own_moment: fn(event: &str, payload: &Value) -> Option<Moment>,
    /// Tells the event from a payload that does not name it.
    pub unnamed_event: fn(&Value) -> &'static str,
    /// Keys that show a payload to be this agent's when it comes through shared settings.
    pub signature: &'static [&'static str],
    pub conversation: fn(&Value) -> Option<&str>,
    /// The tool's name and input.
    pub tool: fn(&Value) -> (&str, &Value),
    /// No two agents say alike how a call ended, and "success" seldom means exit 0.
    pub result: fn(&Value) -> CallResult,
    pub logged_exit_code: Option<LoggedExitCode>,
    pub final_words: FinalWords,
    /// Each of these is given the event's name, and the words to say.
    pub deny: fn(&str, &str) -> Value,
    pub add_context: fn(&str, &str) -> Value,
    pub refuse_stop: fn(&str, &str) -> Value,
    /// A sub-agent calls under a new id, and nothing says whose it is.
    pub has_unnamed_sub_agents: bool,
    pub can_block_a_result: bool,
    /// `add_context` reaches the model at a prompt too.
    pub adds_context_to_prompt: bool,
    /// The key of words that are meant for the user.
    pub notice_key: &'static str,
}

impl Hooks {
    pub const USUAL: Hooks = Hooks {
        events: &[],
        own_moment: |_, _| None,
        unnamed_event: |_| "",
        signature: &[],
        conversation: payload::usual_conversation,
        tool: payload::usual_tool,
        result: |payload| payload::result_of_streams(&payload["tool_response"]),
        logged_exit_code: None,
        final_words: FinalWords::InPayload,
        deny: |_, reason| reply::block(reason),
        add_context: |_, text| reply::context(text),
        refuse_stop: |_, reason| reply::block(reason),
        has_unnamed_sub_agents: false,
        can_block_a_result: false,
        adds_context_to_prompt: false,
        notice_key: "systemMessage",
    };
}

/// What an event stands for.
#[derive(Clone, Copy)]
pub enum Meaning {
    Prompt,
    BeforeTool,
    AfterTool,
    Stop,
    End,
    /// Whatever `own_moment` makes of it.
    Own,
}

/// For an agent that writes a command's exit code to its transcript, and leaves it out of the payload.
pub struct LoggedExitCode {
    /// The id of the call that a payload reports on, if it is a command.
    pub call_id: fn(&Value) -> Option<&str>,
    pub in_record: fn(record: &Value, call_id: &str) -> Option<i32>,
}

/// Where the last message is when the agent wants to stop.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FinalWords {
    InPayload,
    /// The payload has all that was said since the prompt, refused answers included.
    SincePrompt,
    InEarlierEvent,
    /// It reaches the transcript up to a second after the hook is called.
    InLateTranscript,
}

/// The format of its transcripts.
pub struct Format {
    /// Whether only this format has such a record.
    pub is_own: fn(&Record) -> bool,
    pub translator: fn() -> Box<dyn Translator>,
}

pub trait Translator {
    fn take(&mut self, record: Record, timeline: &mut Timeline);

    /// Passes on what it has held back, and says what it had to leave out.
    fn finish(&mut self, _timeline: &mut Timeline) -> Option<String> {
        None
    }
}

/// Finds its transcripts of one work tree.
pub struct Finder {
    pub latest: fn(&dyn History) -> Option<PathBuf>,
    /// Given the value of its shell's first variable.
    pub running: fn(&dyn History, &str) -> Option<PathBuf>,
}

/// How it answers one prompt from standard input, allowed only to read.
pub struct Headless {
    pub arguments: &'static [&'static str],
    /// A temporary file, whose path is one more argument.
    pub file: Option<TemporaryFile>,
    pub environment: &'static [(&'static str, &'static str)],
    /// Reads one event of its output.
    pub read: fn(&Value) -> Said<'_>,
}

pub enum TemporaryFile {
    /// It writes its answer there.
    Answer,
    /// It reads this TOML from there.
    Policy(&'static str),
}

pub enum Said<'a> {
    Answer { text: &'a Value, model: Option<&'a str> },
    Failure(&'a Value),
    Nothing,
}

/// The model in a table of usage. An agent that used several does not say which one wrote the answer.
pub fn only_model(usage: &Value) -> Option<&str> {
    usage.as_object().filter(|models| models.len() == 1)?.keys().next().map(String::as_str)
}
