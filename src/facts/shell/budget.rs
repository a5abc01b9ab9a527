//! Bounds the work on one script, with the scripts inside it.
//!
//! Work is counted and not timed, so that a script reads the same on a busy machine. A step takes roughly
//! a microsecond. Real scripts take under 1,000 steps for each kilobyte.

use std::cell::Cell;

const MAX_STEPS: usize = 1_000_000;
/// How many bytes can be copied or compared in one step.
const BYTES_PER_STEP: usize = 512;

#[derive(Default)]
pub struct Budget {
    spent: Cell<usize>,
}

impl Budget {
    pub fn spend(&self, steps: usize) {
        self.spent.set(self.spent.get().saturating_add(steps));
    }

    pub fn spend_on_bytes(&self, bytes: usize) {
        self.spend(bytes / BYTES_PER_STEP);
    }

    pub fn is_spent(&self) -> bool {
        self.spent.get() > MAX_STEPS
    }
}
