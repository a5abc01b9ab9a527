//! Conversations, from each agent's own format to [`Event`]s.

mod event;

pub use event::{Event, ToolCall, ToolKind};
