//! The steps that every reading of a conversation shares, whether its events come from a file or from hooks.

use std::path::Path;

use anyhow::Result;

use super::instructions;
use crate::checks::conversation::{self, Conversation, Instructions, REPEAT_DAYS};
use crate::facts::agents::Agent;
use crate::model::{Config, Finding};
use crate::system::store::log::{self, Origin};

/// An empty conversation in the work tree at `root`, under its standing bans.
pub fn begin(root: Option<&Path>, config: &Config, notes: &mut Vec<String>) -> Result<Conversation> {
    let mut conversation = Conversation::new(root);
    adopt_standing_bans(&mut conversation, root, None, config, notes)?;
    Ok(conversation)
}

/// The config's bans hold even if an instruction file cannot be read.
pub fn adopt_standing_bans(
    conversation: &mut Conversation,
    root: Option<&Path>,
    agent: Option<Agent>,
    config: &Config,
    notes: &mut Vec<String>,
) -> Result<()> {
    let mut found = root.map(|root| instructions::find(root, agent)).unwrap_or_default();
    let is_settled = |file: &Instructions| root.is_some_and(|root| instructions::is_settled(root, file));
    conversation.adopt(&config.agent, &found.files, &is_settled);
    notes.append(&mut found.notes);
    found.error.map_or(Ok(()), Err)
}

/// A conversation's findings at the config's tiers, with `same-mistake-repeat` for those that the log shows
/// in other conversations.
pub fn weigh(findings: Vec<Finding>, config: &Config, origin: &Origin) -> Vec<Finding> {
    let earlier = || origin.repository.iter().flat_map(|name| log::recent(name, REPEAT_DAYS)).collect();
    let id = origin.conversation.as_deref().unwrap_or_default();
    config.retier(conversation::with_repeats(config.retier(findings), id, earlier))
}
