//! The edits that lead from one sequence of texts to another.

use similar::DiffOp;
use similar::algorithms::{Capture, Compact, Replace, myers};

/// The search is bounded by the size of its input, as in git.
pub fn between(old: &[&str], new: &[&str]) -> Vec<DiffOp> {
    // The library's shorter call would compile each of its algorithms.
    let mut edits = Compact::new(Replace::new(Capture::new()), old, new);
    let Ok(()) = myers::diff(&mut edits, old, 0..old.len(), new, 0..new.len());
    edits.into_inner().into_inner().into_ops()
}
