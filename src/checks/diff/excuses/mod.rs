//! Why a loss is no fault.

pub mod deprecations;
pub mod endpoint_replacements;
pub mod item_replacements;
pub mod namesakes;
pub mod refactor_hints;
pub mod removed_source;
pub mod rewritten_files;
pub mod test_replacements;
