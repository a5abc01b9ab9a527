//! Lets whoever asked for a piece of work call it off, without a signal to the whole program.

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

thread_local! {
    static CURRENT: RefCell<Cancellation> = RefCell::default();
}

#[derive(Clone, Default)]
pub struct Cancellation(Arc<AtomicBool>);

impl Cancellation {
    /// The one that governs this thread's work.
    pub fn current() -> Cancellation {
        CURRENT.with_borrow(Clone::clone)
    }

    pub fn govern<T>(self, work: impl FnOnce() -> T) -> T {
        let outer = CURRENT.replace(self);
        let result = work();
        CURRENT.set(outer);
        result
    }

    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}
