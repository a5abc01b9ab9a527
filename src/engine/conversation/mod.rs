//! Assembles, stores and judges one conversation.

pub mod assembly;
pub mod baseline;
mod instructions;
pub mod memory;
pub mod review;
pub mod running;

pub use memory::{last_fired, latest_removals};
pub use running::running_turn;

use crate::checks::conversation::Removals;
use crate::model::Finding;

/// What a commit's gate needs of the turn that makes it.
#[derive(Clone, Debug, Default)]
pub struct JudgedTurn {
    pub findings: Vec<Finding>,
    pub removals: Removals,
}
