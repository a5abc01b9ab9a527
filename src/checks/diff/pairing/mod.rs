//! Reads both sides of a change, and says which item became which.

pub mod abridged;
pub mod likeness;
pub mod matching;
pub mod sources;
pub mod unrelated_tests;
