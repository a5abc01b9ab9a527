//! Tests of critic.
