//! How independent a critic is of the model whose work it reviews.

use serde::{Deserialize, Serialize};

use super::model::{Api, Model};
use crate::facts::agents::Agent;
use crate::system::environment;

/// Words that mark a vendor's line of models. The first of each row names the family.
const FAMILIES: [&[&str]; 10] = [
    &["claude", "anthropic", "opus", "sonnet", "haiku"],
    &["gpt", "chatgpt", "codex"],
    &["gemini", "gemma"],
    &["deepseek"],
    &["llama", "codellama"],
    &["mistral", "mixtral", "codestral", "devstral"],
    &["qwen"],
    &["grok"],
    &["kimi"],
    &["glm"],
];

/// Best first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Independence {
    DifferentFamily,
    #[default]
    Unknown,
    SameFamily,
    SelfReview,
}

/// What is known of a model.
#[derive(Clone, Debug, Default)]
pub struct Identity {
    family: Option<&'static str>,
    exact: Option<String>,
}

pub fn family_of(name: &str) -> Option<&'static str> {
    let name = name.to_lowercase();
    let words: Vec<&str> = name.split(|c: char| !c.is_alphabetic()).collect();
    FAMILIES.iter().find(|marks| marks.iter().any(|mark| words.contains(mark))).map(|marks| marks[0])
}

impl Identity {
    /// `answered` is the name that the provider itself reported, which outranks what was asked for.
    pub fn of(model: &Model, answered: Option<&str>) -> Identity {
        let usual = match model {
            Model::Agent(agent, _) => family_of(agent.name),
            Model::Api(Api::Anthropic, _) => Some("claude"),
            // Any vendor's model can sit behind this protocol.
            Model::Api(Api::OpenAi, _) => None,
            Model::Command(script) => return Identity { family: None, exact: Some(script.clone()) },
        };
        Identity {
            family: answered.into_iter().chain(model.name()).find_map(family_of).or(usual),
            exact: model.name().or(answered).map(str::to_owned),
        }
    }

    /// The producer as the user named it, or else the agent that is running this program.
    pub fn of_producer(named: Option<&str>) -> Identity {
        let Some(name) = named else {
            let mut running = Agent::all().filter(|agent| agent.shell.variables().any(environment::has));
            return Identity { family: running.find_map(|agent| family_of(agent.name)), exact: None };
        };
        match name.parse() {
            Ok(model) => Identity::of(&model, None),
            Err(_) => Identity { family: family_of(name), exact: Some(name.to_owned()) },
        }
    }

    pub fn independence_of(&self, critic: &Identity) -> Independence {
        match (self.family, critic.family) {
            _ if self.exact.is_some() && self.exact == critic.exact => Independence::SelfReview,
            (Some(own), Some(other)) if own == other => Independence::SameFamily,
            (Some(_), Some(_)) => Independence::DifferentFamily,
            _ => Independence::Unknown,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Independence::*;
    use super::*;

    #[test]
    fn independence_is_claimed_only_when_both_sides_are_known() {
        for (producer, critic, answered, expected) in [
            ("claude", "codex", None, DifferentFamily),
            ("claude", "anthropic:some-model", None, SameFamily),
            ("claude", "copilot", None, Unknown),
            ("claude", "copilot", Some("claude-next"), SameFamily),
            ("gpt-9", "openai:qwen9:7b", None, DifferentFamily),
            ("gpt-9", "openai:gpt-9", None, SelfReview),
            ("codex", "openai:local", None, Unknown),
            ("claude", "command:claude -p", None, Unknown),
            ("command:./a", "command:./a", None, SelfReview),
        ] {
            let reviewer = Identity::of(&critic.parse().unwrap(), answered);
            let found = Identity::of_producer(Some(producer)).independence_of(&reviewer);
            assert_eq!(found, expected, "{producer} reviewed by {critic}");
        }
    }
}
