//! Coding agents. All that is particular to one is in its descriptor, under `known`.

pub mod descriptor;
pub mod history;
mod known;
mod payload;
mod reply;
mod transcripts;

use std::fmt;
use std::ops::Deref;

use clap::builder::PossibleValue;

use descriptor::Descriptor;
pub use payload::{Hook, Moment};
pub use reply::{Decision, Reply};
pub use transcripts::{Source, read_transcript};

#[derive(Clone, Copy)]
pub struct Agent(&'static Descriptor);

impl Agent {
    pub fn all() -> impl DoubleEndedIterator<Item = Agent> {
        known::ALL.iter().copied()
    }
}

impl Deref for Agent {
    type Target = Descriptor;

    fn deref(&self) -> &Descriptor {
        self.0
    }
}

impl PartialEq for Agent {
    fn eq(&self, other: &Agent) -> bool {
        self.name == other.name
    }
}

impl Eq for Agent {}

impl fmt::Display for Agent {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.name)
    }
}

impl fmt::Debug for Agent {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.name)
    }
}

impl clap::ValueEnum for Agent {
    fn value_variants<'a>() -> &'a [Agent] {
        known::ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(self.name))
    }
}
