//! All that touches the machine: files, processes, the environment, git and stored state.

pub mod ancestors;
pub mod environment;
pub mod files;
pub mod git;
pub mod process;
pub mod scratch;
pub mod store;
pub mod transcripts;
