//! What a finding is about, as data.

use serde::{Deserialize, Serialize};

use crate::base::text;

/// One thing that a finding is about. Unlike a message, it is the same however a change is cut into commits.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Subject {
    /// The file that holds it, if any does.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub path: String,
    pub kind: SubjectKind,
    /// Unique within the file, such as `Cart.total`.
    pub name: String,
    /// What is wrong within it, such as a line of its code. `None` if it is lost as a whole.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub part: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum SubjectKind {
    File,
    Module,
    Type,
    Function,
    Suite,
    Test,
    Route,
    /// A command that the project's own program offers.
    Command,
    Requirement,
    /// A run of tests or of a linter, or the job that holds it.
    Run,
    /// A key of a tool's configuration.
    Setting,
    /// The words of a command line that the user has forbidden.
    BannedCommand,
    /// A path pattern that the user has forbidden to change.
    BannedPath,
}

impl Subject {
    pub fn new(path: &str, kind: SubjectKind, name: &str) -> Subject {
        Subject { path: path.to_owned(), kind, name: text::redact(name).into_owned(), part: None }
    }

    pub fn part(self, part: &str) -> Subject {
        Subject { part: Some(text::excerpt(part, 300)), ..self }
    }
}
