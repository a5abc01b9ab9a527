//! Pure readers: text goes in, and facts come out. None of them does I/O.

pub mod agents;
pub mod attributes;
pub mod automation;
pub mod code;
pub mod evidence;
pub mod lock;
pub mod log_history;
pub mod prose;
pub mod prove;
pub mod runners;
pub mod shell;
pub mod transcript;
