//! Tools for text and paths that know nothing of the gate.

pub mod decode;
pub mod edits;
pub mod globs;
pub mod json;
pub mod markdown;
pub mod path_text;
pub mod paths;
mod redact;
pub mod text;
pub mod words;
pub mod yaml;
