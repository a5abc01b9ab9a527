//! Answers the events of a coding agent's hooks.

pub mod advice;
mod commit;
mod facts_line;
pub mod session;
pub mod stop;
pub mod test_runs;
mod tools;
mod work;
mod work_trees;

pub use session::answer;
