//! Receipts: which content has passed a `duck` review in this work tree.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::model::Receipt;
use crate::system::git::Place;
use crate::system::state;

const MOST_KEPT: usize = 100;

#[derive(Default, Serialize, Deserialize)]
struct Receipts {
    receipts: Vec<Receipt>,
}

fn file(place: &Place) -> PathBuf {
    place.state_dir().join("receipts.json")
}

pub fn load(place: &Place, warnings: &mut Vec<String>) -> Vec<Receipt> {
    state::load::<Receipts>(&file(place), warnings).receipts
}

/// The latest review of some content counts, so one that failed withdraws an earlier pass.
pub fn record(place: &Place, review: Receipt, passed: bool, warnings: &mut Vec<String>) {
    state::update(&file(place), warnings, |Receipts { receipts }| {
        receipts.retain(|earlier| earlier.files != review.files);
        receipts.extend(passed.then_some(review));
        receipts.drain(..receipts.len().saturating_sub(MOST_KEPT));
    });
}
