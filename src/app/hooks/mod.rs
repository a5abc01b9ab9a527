//! Answers the events of a coding agent's hooks.

pub mod commit;
pub mod session;
pub mod stop;
pub mod test_runs;
mod tools;
mod work_trees;

pub use session::answer;
