//! The settings with which an agent turns hooks off while they stay installed.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use yaml_rust2::{Yaml, YamlLoader};

use crate::facts::agents::Agent;
use crate::system::environment;
use crate::system::files;

/// The setting that keeps the agent from running our hooks in this project, and its file.
pub fn turned_off(agent: Agent, root: &Path) -> Option<(&'static str, PathBuf)> {
    let switch = agent.setup.switch.as_ref()?;
    let folders = agent
        .project_folder
        .map(|folder| root.join(folder))
        .into_iter()
        .chain(environment::agent_folder(agent));
    // The nearest file that has the setting decides.
    let (value, file) = folders
        .flat_map(|folder| switch.files.iter().map(move |name| folder.join(name)))
        .find_map(|file| Some((setting(&file, switch.key)?, file)))?;
    (switch.is_off)(&value).then_some((switch.key, file))
}

fn setting(file: &Path, key: &str) -> Option<Value> {
    let text = files::read_text(file).ok()??;
    let settings: Value = match file.extension()?.to_str()? {
        "toml" => toml::from_str(&text).ok()?,
        "yaml" => as_json(YamlLoader::load_from_str(&text).ok()?.first()?),
        _ => super::settings::values(&text)?,
    };
    key.split('.').try_fold(&settings, |table, name| table.get(name)).cloned()
}

/// As far as a switch needs: tables, lists, strings and flags.
fn as_json(node: &Yaml) -> Value {
    match node {
        Yaml::Hash(table) => {
            table.iter().filter_map(|(key, value)| Some((key.as_str()?, as_json(value)))).collect()
        }
        Yaml::Array(list) => list.iter().map(as_json).collect(),
        Yaml::String(text) => json!(text),
        Yaml::Boolean(flag) => json!(flag),
        _ => Value::Null,
    }
}
