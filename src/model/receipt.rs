//! A record that some content has passed a `duck` review.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Entry;

/// Each path with the content that the critic saw, or `None` where it saw the path deleted.
pub type Reviewed = BTreeMap<String, Option<Entry>>;

#[derive(Serialize, Deserialize)]
pub struct Receipt {
    pub at: Timestamp,
    pub goal: String,
    pub critic: String,
    pub files: Reviewed,
}
