//! The one form into which every agent's transcript and hook payload is converted.

use serde::{Deserialize, Serialize};

use crate::base::text;

/// Starts the first and the last line of all that our hooks say. Some agents replay it as a prompt.
pub const FEEDBACK_TAG: &str = "[harsh-critic]";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "role", rename_all = "lowercase")]
#[expect(clippy::large_enum_variant, reason = "most events are calls, and they are handled one at a time")]
pub enum Event {
    /// What a person typed. Injected context and hook feedback never become this.
    User {
        text: String,
    },
    Assistant {
        text: String,
    },
    Tool(ToolCall),
}

/// One call of one tool. A patch that touches three files is three calls.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct ToolCall {
    /// The agent's own name for the tool; [`ToolCall::kind`] sorts it.
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
    /// Where the command starts, if that is known and is not the project's root.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub folder: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// The text that an edit wrote, or the branch that a code host's tool names.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub content: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output: Option<String>,
    /// Absent where the agent does not report it, which is not a pass.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exit_code: Option<i32>,
    /// The call did nothing: a person or a hook refused it, or it was an edit that failed.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub denied: bool,
    /// What agents tell of a call beyond the stored form.
    #[serde(skip)]
    pub details: Details,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Details {
    /// The text that an edit replaced with `content`, unless it wrote the whole file.
    pub replaced: Option<String>,
    /// The command has not ended.
    pub is_running: bool,
    /// This is news of a command that began in an earlier call.
    pub is_resumed: bool,
    /// `output` is cut short or missing, and this file has the whole of it.
    pub output_file: Option<String>,
    pub todos: Option<TodoChange>,
    /// The folders in which it runs git, where they could be looked at.
    pub checkouts: Vec<Checkout>,
}

/// What a call does to the agent's own to-do list.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TodoChange {
    /// It writes the whole list, with this many items not begun.
    Pending(usize),
    Added,
    /// The item with this id is begun, finished or dropped.
    TakenUp(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Checkout {
    /// As the command spells it.
    pub dir: String,
    pub branch: Option<String>,
    /// It is a work tree of the project's own repository.
    pub is_own: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ToolKind {
    Shell,
    /// Writes, changes or deletes the file at `path`.
    Edit,
    /// Reads or searches files or the web.
    Read,
    /// Renders a page or takes a screenshot.
    Browser,
    /// Hands work to a sub-agent, whose own calls may be out of sight.
    Delegate,
    Other,
}

impl Event {
    /// The log names some conversations by this, so the spelling that is hashed is frozen.
    pub fn digest(&self) -> String {
        text::digest([match self {
            Event::User { text } => format!("User {{ text: {text:?} }}"),
            Event::Assistant { text } => format!("Assistant {{ text: {text:?} }}"),
            Event::Tool(ToolCall {
                name, command, folder, path, content, output, exit_code, denied, ..
            }) => {
                format!(
                    "Tool(ToolCall {{ name: {name:?}, command: {command:?}, folder: {folder:?}, path: {path:?}, \
                 content: {content:?}, output: {output:?}, exit_code: {exit_code:?}, denied: {denied} }})"
                )
            }
        }])
    }
}

impl ToolCall {
    pub fn kind(&self) -> ToolKind {
        let name = self.name.to_ascii_lowercase();
        let has = |words: &[&str]| words.iter().any(|word| name.contains(word));
        if has(&["browser", "screenshot", "playwright", "puppeteer", "chrome", "preview"]) {
            ToolKind::Browser
        } else if self.path.is_some() && has(&["edit", "write", "patch", "create", "replace", "delete"]) {
            ToolKind::Edit
        } else if self.command.is_some() {
            ToolKind::Shell
        } else if name == "task" || has(&["agent", "delegate"]) {
            ToolKind::Delegate
        } else if has(&["read", "view", "grep", "glob", "search", "find", "list", "fetch"]) {
            ToolKind::Read
        } else {
            ToolKind::Other
        }
    }
}
