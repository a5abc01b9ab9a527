//! The files that the gate owns in a project.

pub const LOCK: &str = ".requirements-lock.md";
pub const EVIDENCE: &str = ".qa-evidence.json";
pub const INSTRUCTIONS: &str = "AGENTS.md";
pub const POLICY: &str = ".harsh-critic";
pub const CONFIG: &str = ".harsh-critic/config.toml";
pub const KNOWN_FAILURES: &str = ".harsh-critic/known-failures.toml";
pub const RULES: &str = ".harsh-critic/rules";
pub const WAIVERS: &str = ".harsh-critic/waivers";
