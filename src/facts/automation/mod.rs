//! What CI files, task runners and tool settings tell a machine to check.
//!
//! Two models cover them all. For commands, `recipes` turns each file into shell scripts, `project` follows
//! those to each `check_run` and its `masking`, and `comparison` sets before against after. For settings,
//! `formats` flattens any configuration, and `settings` picks out what `knobs` lists. Both ask `patterns`
//! which files an exclusion covers.

pub mod check_run;
pub mod comparison;
pub mod floors;
pub mod formats;
pub mod knobs;
pub mod masking;
pub mod patterns;
mod project;
pub mod recipes;
pub mod settings;

/// Whether the file is one of the project's own that may run or configure a check.
pub fn is_read(path: &str) -> bool {
    (recipes::RecipeSource::of(path).is_some() || formats::Format::of(path).is_some())
        && !crate::model::path_kind::is_incidental(path)
}
