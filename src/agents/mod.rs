//! The gate inside coding agents: their hooks, protocols and settings.
