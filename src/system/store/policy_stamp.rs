//! Remembers which policy was in force with which index. It only saves time, so a failure is no error.

use std::path::PathBuf;

use crate::system::files::{self, Access};
use crate::system::git::Place;

fn file(place: &Place) -> PathBuf {
    place.state_dir().join("policy.stamp")
}

pub fn is_current(place: &Place, stamp: &str) -> bool {
    files::read(&file(place)).is_ok_and(|saved| saved.as_deref() == Some(stamp.as_bytes()))
}

pub fn save(place: &Place, stamp: &str) {
    let _ = files::write(&file(place), stamp, Access::Private);
}
