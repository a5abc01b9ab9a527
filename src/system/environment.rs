//! The environment variables, and the folders that they name.
#![expect(clippy::disallowed_methods, reason = "this is the one place that reads them")]

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::facts::agents::Agent;

const CI_MARKERS: [&str; 9] = [
    "CI", "GITHUB_ACTIONS", "GITLAB_CI", "TF_BUILD", "JENKINS_URL", "BUILDKITE", "CIRCLECI",
    "TEAMCITY_VERSION", "CODEBUILD_BUILD_ID",
];

/// An empty value counts as none.
fn value(name: &str) -> Option<OsString> {
    env::var_os(name).filter(|value| !value.is_empty())
}

pub fn variable(name: &str) -> Option<String> {
    value(name)?.into_string().ok()
}

pub fn path(name: &str) -> Option<PathBuf> {
    value(name).map(PathBuf::from)
}

pub fn all() -> impl Iterator<Item = (String, String)> {
    env::vars_os().filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()))
}

pub fn has(name: &str) -> bool {
    env::var_os(name).is_some()
}

/// Whether the variable is set to something other than a "no".
pub fn is_set(name: &str) -> bool {
    variable(name)
        .is_some_and(|value| !["0", "false", "no", "off"].contains(&value.to_ascii_lowercase().as_str()))
}

pub fn is_ci() -> bool {
    CI_MARKERS.into_iter().any(is_set)
}

/// The variable which shows that a known agent's shell started this process.
pub fn agents_mark() -> Option<&'static str> {
    let marks = Agent::all().flat_map(|agent| [agent.shell.id_variable, agent.shell.mark_variable]);
    marks.flatten().find(|name| has(name))
}

/// `AI_AGENT` is what several other agents set.
pub fn is_agents_shell() -> bool {
    agents_mark().is_some() || has("AI_AGENT")
}

pub fn current_folder() -> Result<PathBuf> {
    env::current_dir().context("the current folder no longer exists")
}

pub fn home() -> Option<PathBuf> {
    env::home_dir()
}

/// The folders on PATH.
pub fn program_folders() -> Vec<PathBuf> {
    value("PATH").iter().flat_map(env::split_paths).collect()
}

/// The user's own folder, which holds the log, personal rules and the personal config.
pub fn own_folder() -> Option<PathBuf> {
    path("HARSH_CRITIC_HOME").or_else(|| Some(home()?.join(".drewgent")))
}

/// Where the user's settings and transcripts of this agent are.
pub fn agent_folder(agent: Agent) -> Option<PathBuf> {
    let folder = &agent.user_folder;
    let moved =
        folder.moved_by.and_then(|(name, inside)| Some(path(name)?.join(inside).components().collect()));
    moved.or_else(|| Some(home()?.join(folder.in_home)))
}
