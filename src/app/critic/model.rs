//! How a model is named on the command line and in configs.

use std::fmt;
use std::str::FromStr;

use anyhow::{Result, bail};
use serde::Deserialize;

use crate::base::text;
use crate::facts::agents::Agent;

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub enum Model {
    /// An installed coding agent, with its own default model unless one is named.
    Agent(Agent, Option<String>),
    Api(Api, String),
    Command(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Api {
    OpenAi,
    Anthropic,
}

impl Api {
    fn name(self) -> &'static str {
        match self {
            Api::OpenAi => "openai",
            Api::Anthropic => "anthropic",
        }
    }
}

impl Model {
    /// A model named by a repository or an MCP client, neither of which may run a command.
    pub fn from_untrusted(name: &str) -> Result<Model> {
        match name.parse()? {
            Model::Command(_) => bail!(
                "`command:` is taken only from flags, the environment or your own config; \
                 pass it with --critic if you trust it"
            ),
            model => Ok(model),
        }
    }

    /// The vendor's name for the model, if one was given.
    pub fn name(&self) -> Option<&str> {
        match self {
            Model::Agent(_, name) => name.as_deref(),
            Model::Api(_, name) => Some(name),
            Model::Command(_) => None,
        }
    }

    /// The name in full. `Display` shortens a command and hides its secrets.
    pub fn spelling(&self) -> String {
        match self {
            Model::Agent(agent, None) => agent.name.to_owned(),
            Model::Agent(agent, Some(name)) => format!("{}:{name}", agent.name),
            Model::Api(api, name) => format!("{}:{name}", api.name()),
            Model::Command(script) => format!("command:{script}"),
        }
    }
}

impl FromStr for Model {
    type Err = anyhow::Error;

    fn from_str(spelling: &str) -> Result<Model> {
        let (provider, rest) = spelling.split_once(':').unwrap_or((spelling, ""));
        let name = Some(rest.trim().to_owned()).filter(|name| !name.is_empty());
        let agent = Agent::all().find(|agent| agent.name == provider && agent.headless.is_some());
        let api = [Api::OpenAi, Api::Anthropic].into_iter().find(|api| api.name() == provider);
        match (agent, api, name) {
            // The name becomes an argument of the agent's program.
            (Some(_), _, Some(name)) if name.starts_with('-') => bail!("`{name}` is not a model's name"),
            (Some(agent), _, name) => Ok(Model::Agent(agent, name)),
            (_, Some(api), Some(name)) => Ok(Model::Api(api, name)),
            (_, Some(_), None) => bail!("`{provider}` has no default model; write `{provider}:MODEL`"),
            (_, _, Some(script)) if provider == "command" => Ok(Model::Command(script)),
            _ => bail!(
                "`{}` names no model; use claude, codex, gemini, copilot or opencode (each with an optional \
                 :MODEL), openai:MODEL, anthropic:MODEL or command:SHELL",
                text::excerpt(spelling, 60)
            ),
        }
    }
}

impl TryFrom<String> for Model {
    type Error = anyhow::Error;

    fn try_from(spelling: String) -> Result<Model> {
        spelling.parse()
    }
}

impl fmt::Display for Model {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&text::excerpt(&self.spelling(), 80))
    }
}
