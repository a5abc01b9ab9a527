//! Why something that looks like a fault was let through.

use super::Subject;

/// A loss that draws no finding, or a milder one.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Excused {
    pub subject: Subject,
    /// The excuse's name, such as `merged-into-table`.
    pub excuse: &'static str,
    /// A sentence for people, which names the successor if one is known.
    pub reason: String,
}
