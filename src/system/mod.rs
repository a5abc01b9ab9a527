//! All that touches the machine: files, processes, the environment, git and stored state.

pub mod ancestors;
pub mod echo;
pub mod environment;
pub mod files;
pub mod git;
pub mod memory;
pub mod process;
pub mod scratch;
pub mod state;
pub mod store;
pub mod transcripts;
