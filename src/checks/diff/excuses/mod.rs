//! Why a loss is no fault.

pub mod deprecations;
pub mod endpoint_replacements;
mod excuse;
pub mod item_replacements;
mod ledger;
pub mod namesakes;
pub mod non_features;
pub mod refactor_hints;
pub mod removed_source;
pub mod rewritten_files;
pub mod test_replacements;
pub mod unjudged;

pub use excuse::Excuse;
pub use ledger::Ledger;
