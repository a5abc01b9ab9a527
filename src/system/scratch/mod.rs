//! A private copy of the work tree, in which tests can do no harm.

mod copy;
mod room;
mod variables;

pub use copy::Copy;
pub use room::Room;
pub use variables::{isolate, moved};
