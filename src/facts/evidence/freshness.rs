//! How what was tested differs from what is being committed.

#[derive(Debug, Default)]
pub struct Freshness {
    /// Committed in a form that was never tested.
    pub untested: Vec<String>,
    /// Edited while the tests ran.
    pub changed_during_run: Vec<String>,
    /// Tested, and left out of the commit in whole or in part.
    pub left_out: Vec<String>,
}

impl Freshness {
    /// Fresh, with nothing left out.
    pub fn is_exact(&self) -> bool {
        self.is_fresh() && self.left_out.is_empty()
    }

    pub fn is_fresh(&self) -> bool {
        self.untested.is_empty() && self.changed_during_run.is_empty()
    }
}
