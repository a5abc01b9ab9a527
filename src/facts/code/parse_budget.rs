//! Bounds the parser's work by counting it, so that a slow or paused machine gives the same verdict.

use std::cell::Cell;
use std::ops::ControlFlow;

use tree_sitter::{ParseOptions, ParseState, Parser, Tree};

/// A few seconds of work on hostile text. Real source takes about half a step per byte, and dense tables one.
const MAX_STEPS: usize = 4_000_000;
/// tree-sitter reports its progress after this many steps.
const STEPS_PER_REPORT: usize = 100;
/// A step of recovery from a syntax error takes about this many times as long as another.
const RECOVERY_WEIGHT: usize = 16;
/// The lexer may scan the same text over and over within one step, so it pays for each chunk.
const CHUNK_BYTES: usize = 1024;
const STEPS_PER_CHUNK: usize = 16;

/// The work spent on one text.
#[derive(Default)]
pub struct Budget {
    steps: Cell<usize>,
}

impl Budget {
    /// `None` once the budget is spent.
    pub fn parse(&self, parser: &mut Parser, source: &str, reused: Option<&Tree>) -> Option<Tree> {
        let mut report = |state: &ParseState| {
            self.spend(STEPS_PER_REPORT * if state.has_error() { RECOVERY_WEIGHT } else { 1 });
            if self.is_spent() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let mut read = |at: usize, _| {
            self.spend(STEPS_PER_CHUNK);
            // Only the end of the text stops a lexer.
            let rest = source.as_bytes().get(at..).filter(|_| !self.is_spent()).unwrap_or_default();
            &rest[..rest.len().min(CHUNK_BYTES)]
        };
        let options = ParseOptions::new().progress_callback(&mut report);
        parser.parse_with_options(&mut read, reused, Some(options)).filter(|_| !self.is_spent())
    }

    fn spend(&self, steps: usize) {
        self.steps.set(self.steps.get().saturating_add(steps));
    }

    fn is_spent(&self) -> bool {
        self.steps.get() > MAX_STEPS
    }
}
