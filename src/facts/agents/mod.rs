//! The gate inside coding agents: their hooks, protocols and settings.

pub mod protocol;

use std::path::PathBuf;
use std::{env, fmt};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Agent {
    Claude,
    Codex,
    Gemini,
    Copilot,
    Opencode,
    Hermes,
    Cursor,
}

impl Agent {
    pub const ALL: [Agent; 7] = [
        Agent::Claude,
        Agent::Codex,
        Agent::Gemini,
        Agent::Copilot,
        Agent::Opencode,
        Agent::Hermes,
        Agent::Cursor,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Agent::Claude => "claude",
            Agent::Codex => "codex",
            Agent::Gemini => "gemini",
            Agent::Copilot => "copilot",
            Agent::Opencode => "opencode",
            Agent::Hermes => "hermes",
            Agent::Cursor => "cursor",
        }
    }

    /// Where a project keeps this agent's settings. Hermes reads only the user's.
    pub fn project_folder(self) -> Option<String> {
        match self {
            Agent::Hermes => None,
            Agent::Copilot => Some(".github".to_owned()),
            agent => Some(format!(".{agent}")),
        }
    }

    /// Where the user's settings and transcripts are.
    pub fn user_folder(self) -> Option<PathBuf> {
        let moved = |variable| env::var_os(variable).filter(|folder| !folder.is_empty()).map(PathBuf::from);
        let in_home = |folder: &str| Some(env::home_dir()?.join(folder));
        match self {
            Agent::Claude => moved("CLAUDE_CONFIG_DIR").or_else(|| in_home(".claude")),
            Agent::Codex => moved("CODEX_HOME").or_else(|| in_home(".codex")),
            Agent::Gemini => Some(moved("GEMINI_CLI_HOME").or_else(env::home_dir)?.join(".gemini")),
            Agent::Copilot => moved("COPILOT_HOME").or_else(|| in_home(".copilot")),
            Agent::Opencode => {
                Some(moved("XDG_CONFIG_HOME").or_else(|| in_home(".config"))?.join("opencode"))
            }
            Agent::Hermes => moved("HERMES_HOME").or_else(|| in_home(".hermes")),
            Agent::Cursor => in_home(".cursor"),
        }
    }
}

impl fmt::Display for Agent {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.name())
    }
}
