//! The agent’s phrases in added comments, added prose and commit messages.
