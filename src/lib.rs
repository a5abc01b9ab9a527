//! A gate that stops coding agents from calling work done when it is not.
//!
//! The command line is the product, so the library offers only [`run`].
//! Each module imports only from those above it; `docs/architecture.md` explains them.

// Printing goes through `output`, which survives a closed pipe.
#![warn(clippy::print_stdout, clippy::print_stderr, clippy::dbg_macro)]
#![warn(clippy::disallowed_methods)]

mod base;

mod model;

mod facts;

mod system;

mod checks;

mod engine;

mod output;

mod app;

#[cfg(fuzzing)]
mod fuzzing;

pub use app::cli::run;
