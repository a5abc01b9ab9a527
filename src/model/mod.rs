//! What the other layers pass between them, and the formats that are stored.

mod change;
mod check;
pub mod config;
pub mod event;
mod excused;
mod finding;
mod log_line;
#[cfg(any(all(test, feature = "default"), fuzzing))]
pub mod only_changed;
pub mod own_files;
pub mod path_kind;
pub mod receipt;
pub mod report;
pub mod rules;
mod snapshot;
mod subject;
pub mod survey;
mod tier;
mod waiver;

pub use change::{Change, Content, FileChange, Tree};
pub use check::Check;
pub use config::Config;
pub use event::{Event, ToolCall, ToolKind};
pub use excused::Excused;
pub use finding::Finding;
pub use log_line::{Actor, LogLine};
pub use receipt::Receipt;
pub use report::Report;
pub use rules::{Rule, RuleId};
pub use snapshot::{Delta, Entry, EntryKind, Snapshot};
pub use subject::{Subject, SubjectKind};
pub use tier::Tier;
pub use waiver::Waiver;
