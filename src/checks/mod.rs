//! Checks turn facts into findings. None of them does I/O.

pub mod automation;
pub mod conversation;
pub mod diff;
pub mod evidence;
mod folding;
pub mod intent;
pub mod lock;
pub mod phrases;
pub mod policy;
pub mod prove;
pub mod review;
pub mod samples;
