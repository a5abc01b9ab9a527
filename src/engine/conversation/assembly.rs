//! The steps that every reading of a conversation shares, whether its events come from a file or from hooks.

use std::path::Path;

use anyhow::Result;

use crate::checks::conversation::{self, Conversation, INSTRUCTION_FILES, REPEAT_DAYS};
use crate::model::{Config, Finding};
use crate::system::files;
use crate::system::store::log::{self, Origin};

/// An empty conversation in the work tree at `root`, under its standing bans.
pub fn begin(root: Option<&Path>, config: &Config, notes: &mut Vec<String>) -> Result<Conversation> {
    let mut conversation = Conversation::new(root);
    adopt_standing_bans(&mut conversation, root, config, notes)?;
    Ok(conversation)
}

/// The config's bans hold even if an instruction file cannot be read.
pub fn adopt_standing_bans(
    conversation: &mut Conversation,
    root: Option<&Path>,
    config: &Config,
    notes: &mut Vec<String>,
) -> Result<()> {
    let (mut instructions, mut result) = (Vec::new(), Ok(()));
    for (root, name) in
        root.into_iter().flat_map(|root| INSTRUCTION_FILES.iter().map(move |name| (root, name)))
    {
        match files::read_handwritten(&root.join(name), name, notes) {
            Ok(text) => instructions.extend(text.map(|text| (name.to_string(), text))),
            Err(error) => result = Err(error),
        }
    }
    conversation.adopt(&config.agent, &instructions);
    result
}

/// A conversation's findings at the config's tiers, with `same-mistake-repeat` for those that the log shows
/// in other conversations.
pub fn weigh(findings: Vec<Finding>, config: &Config, origin: &Origin) -> Vec<Finding> {
    let earlier = || origin.repository.iter().flat_map(|name| log::recent(name, REPEAT_DAYS)).collect();
    let id = origin.conversation.as_deref().unwrap_or_default();
    config.retier(conversation::with_repeats(config.retier(findings), id, earlier))
}
