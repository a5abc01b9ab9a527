//! Assembles, stores and judges one conversation.

pub mod assembly;
pub mod baseline;
pub mod memory;
pub mod review;
pub mod running;

pub use memory::last_fired;
pub use running::running_turn;
