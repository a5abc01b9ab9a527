//! Why a loss is no fault.

pub mod announcements;
pub mod dead_code;
pub mod deprecations;
mod earlier;
pub mod endpoint_replacements;
mod excuse;
pub mod followed_source;
pub mod item_replacements;
mod ledger;
pub mod namesakes;
pub mod non_features;
pub mod orphaned_tests;
pub mod refactor_hints;
pub mod removed_source;
pub mod rewritten_files;
pub mod test_replacements;
pub mod unjudged;

pub use excuse::Excuse;
pub use ledger::Ledger;
