//! The edges: commands, hooks, installers and servers. They translate, and leave judging to the engine.

pub mod cli;
pub mod critic;
pub mod hooks;
pub mod improve;
pub mod install;
pub mod mcp;
