//! Changes that need a review receipt.
