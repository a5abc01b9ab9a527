//! What `prove` tries on a change, and what it has seen.

mod new_code;
mod observations;
mod outcome;
mod plan;

pub use new_code::{AddedTest, NewFunction};
pub use observations::{Gap, Gutted, Observations, OnOldCode, Rewritten, Survival};
pub use outcome::{Failure, Outcome};
pub use plan::{Edit, Plan, Version, is_source_of_product};
