//! The settings with which an agent turns hooks off while they stay installed.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use yaml_rust2::YamlLoader;

use crate::facts::agents::Agent;
use crate::system::files;

/// The setting that keeps the agent from running our hooks in this project, and its file.
pub fn turned_off(agent: Agent, root: &Path) -> Option<(&'static str, PathBuf)> {
    let (key, off, names): (_, _, &[&str]) = match agent {
        Agent::Claude => ("disableAllHooks", json!(true), &["settings.local.json", "settings.json"]),
        Agent::Gemini => ("hooksConfig.enabled", json!(false), &["settings.json"]),
        Agent::Codex => ("features.hooks", json!(false), &["config.toml"]),
        Agent::Hermes => return disabled_plugin(agent.user_folder()?.join("config.yaml")),
        Agent::Copilot | Agent::Opencode | Agent::Cursor => return None,
    };
    let folders =
        agent.project_folder().map(|folder| root.join(folder)).into_iter().chain(agent.user_folder());
    // The nearest file that has the setting decides.
    let (value, file) = folders
        .flat_map(|folder| names.iter().map(move |name| folder.join(name)))
        .find_map(|file| Some((setting(&file, key)?, file)))?;
    (value == off).then_some((key, file))
}

fn setting(file: &Path, key: &str) -> Option<Value> {
    let text = files::read_text(file).ok()??;
    let settings: Value = match file.extension()?.to_str()? {
        "toml" => toml::from_str(&text).ok()?,
        _ => super::settings::values(&text)?,
    };
    key.split('.').try_fold(&settings, |table, name| table.get(name)).cloned()
}

fn disabled_plugin(file: PathBuf) -> Option<(&'static str, PathBuf)> {
    let documents = YamlLoader::load_from_str(&files::read_text(&file).ok()??).ok()?;
    let disabled = documents.first()?["plugins"]["disabled"].as_vec()?;
    disabled.iter().any(|name| name.as_str() == Some("harsh-critic")).then_some(("plugins.disabled", file))
}
