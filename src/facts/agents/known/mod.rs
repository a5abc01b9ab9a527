//! The agents that the gate knows, a folder or a file for each.

mod claude;
mod codex;
mod copilot;
mod cursor;
mod gemini;
mod hermes;
mod opencode;

use super::Agent;

pub static ALL: &[Agent] = &[
    Agent(&claude::AGENT),
    Agent(&codex::AGENT),
    Agent(&gemini::AGENT),
    Agent(&copilot::AGENT),
    Agent(&opencode::AGENT),
    Agent(&hermes::AGENT),
    Agent(&cursor::AGENT),
];
