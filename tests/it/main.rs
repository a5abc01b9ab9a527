//! The one integration-test binary. Every test drives the real program and real git.
#![cfg(unix)]

mod agents;
mod automation;
mod conversation;
mod critic;
mod diff;
mod gate;
mod layers;
mod prove;
mod snapshots;
mod support;
mod transcripts;
