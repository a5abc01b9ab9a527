//! A gate that stops coding agents from calling work done when it is not.
//!
//! The command line is the product, so the library offers only [`run`].
//! Each module imports only from those above it; `docs/architecture.md` explains them.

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
