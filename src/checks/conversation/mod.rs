//! What the agent says, against what it did.
