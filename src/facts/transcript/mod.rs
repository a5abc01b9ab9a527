//! What the transcripts of all agents have in common: records, tool calls, and the order of events.

mod answers;
pub mod call;
pub mod jobs;
pub mod records;
pub mod speech;
pub mod timeline;
