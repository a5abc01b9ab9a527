//! What CI files, task runners and tool settings tell a machine to check.

pub mod comparison;
pub mod formats;
pub mod knobs;
pub mod patterns;
pub mod recipes;
pub mod runs;
pub mod settings;
