//! The user's own settings, and the choice of models. Flags outrank the environment, then the file.

use std::num::{NonZeroU32, NonZeroUsize};
use std::path::Path;

use anyhow::{Context, Result, bail};
use serde::Deserialize;

use super::family::Identity;
use super::model::Model;
use super::provider;
use crate::engine::Policy;
use crate::facts::agents::Agent;
use crate::model::{config, own_files};
use crate::output;
use crate::system::git::Place;
use crate::system::{environment, files};

// What every command that calls a model accepts. A doc comment here would replace theirs in `--help`.
#[derive(clap::Args)]
pub struct Flags {
    /// The reviewing model: claude, codex, gemini, copilot or opencode (each with an optional :MODEL),
    /// openai:MODEL, anthropic:MODEL or command:SHELL [default: the config's, or an installed agent]
    #[arg(long, value_name = "MODEL", env = "HARSH_CRITIC_CRITIC", hide_env_values = true)]
    pub critic: Option<Model>,
    /// How long one model call may take [default: 300]
    #[arg(long, value_name = "SECONDS", env = "HARSH_CRITIC_TIMEOUT")]
    pub timeout: Option<NonZeroU32>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct OwnConfig {
    version: u32,
    review: Settings,
}

/// The `[review]` table of `config.toml` in the user's own folder.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub critic: Option<Model>,
    /// Tried in order when `duck`'s critic gives no usable reply.
    pub fallback: Vec<Model>,
    pub author: Option<Model>,
    pub verifier: Option<Model>,
    pub timeout_seconds: Option<NonZeroU32>,
    pub max_output_tokens: Option<NonZeroU32>,
    pub max_work_chars: Option<NonZeroUsize>,
    pub openai_base_url: Option<String>,
    pub anthropic_base_url: Option<String>,
}

impl Settings {
    pub fn load(flags: Flags) -> Result<Settings> {
        let own = Settings::from_file()?;
        Ok(Settings {
            critic: flags.critic.or(own.critic),
            timeout_seconds: flags.timeout.or(own.timeout_seconds),
            ..own
        })
    }

    fn from_file() -> Result<Settings> {
        let Some(file) = environment::own_folder().map(|home| home.join("config.toml")) else {
            return Ok(Settings::default());
        };
        let name = file.display().to_string();
        let source = output::noting(|notes| files::read_handwritten(&file, &name, notes))?;
        let own: OwnConfig = config::parse_toml(&name, &source.unwrap_or_default())?;
        if own.version > config::VERSION {
            bail!("{name}: format version {} is newer than this program; upgrade harsh-critic", own.version);
        }
        Ok(own.review)
    }

    /// How much of the work, or of a candidate, one prompt holds.
    pub fn work_limit(&self) -> usize {
        self.max_work_chars.map_or(200_000, NonZeroUsize::get)
    }

    /// The critics to try, best first. Installed agents are used only if nobody named a critic.
    pub fn critics(&self, folder: &Path, producer: &Identity) -> Result<Vec<Model>> {
        let named = self.critic.clone().map_or_else(|| named_by_project(folder), |own| Ok(Some(own)))?;
        let first = named.map_or_else(|| installed_agents(producer), |named| vec![named]);
        Ok(first.into_iter().chain(self.fallback.iter().cloned()).collect())
    }

    /// The one critic of a duet with `author`.
    pub fn critic_for(&self, folder: &Path, author: Option<&Model>) -> Result<Model> {
        let producer =
            author.map_or_else(|| Identity::of_producer(None), |author| Identity::of(author, None));
        self.critics(folder, &producer)?.into_iter().next().context(NO_CRITIC)
    }
}

pub const NO_CRITIC: &str = "no critic is named and none of claude, codex, gemini, copilot and opencode \
    is on PATH; pass --critic MODEL or set HARSH_CRITIC_CRITIC";

fn named_by_project(folder: &Path) -> Result<Option<Model>> {
    let Some(place) = Place::find(folder) else { return Ok(None) };
    let named = Policy::in_force(&place.root)?.config.review.critic;
    let critic = named.as_deref().map(Model::from_untrusted).transpose();
    critic.with_context(|| format!("{}: `review.critic` is refused", own_files::CONFIG))
}

fn installed_agents(producer: &Identity) -> Vec<Model> {
    let installed =
        Agent::all().filter(|agent| agent.headless.is_some() && provider::find_program(*agent).is_some());
    let mut models: Vec<Model> = installed.map(|agent| Model::Agent(agent, None)).collect();
    models.sort_by_key(|model| producer.independence_of(&Identity::of(model, None)));
    models
}
