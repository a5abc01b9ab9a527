//! The JSONL log.
