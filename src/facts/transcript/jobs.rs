//! What an agent has set going for later: background commands, and prompts to itself.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::call::{code_after, shell};
use super::speech;
use crate::base::text;
use crate::model::ToolCall;
use crate::model::event::Details;

const MAX_KEPT: usize = 16;

/// The latest commands by their ids. A prompt has its digest for an id, and no command.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Jobs(VecDeque<(String, String)>);

impl Jobs {
    pub(super) fn remember(&mut self, id: &str, command: &str) {
        let command = text::redact(&command[..command.floor_char_boundary(500)]).into_owned();
        self.0.retain(|(known, _)| known != id);
        self.0.push_front((id.to_owned(), command));
        self.0.truncate(MAX_KEPT);
    }

    pub(super) fn schedule(&mut self, prompt: &str) {
        self.remember(&text::digest([prompt.trim()]), "");
    }

    /// The person's own words in a user-role message. A prompt that the agent scheduled has none.
    pub fn typed(&self, message: &str) -> Option<String> {
        let is_scheduled = |words: &String| self.command(&text::digest([words])).is_some();
        speech::typed(message).filter(|words| !is_scheduled(words))
    }

    /// A later look at the command with this id.
    pub(super) fn resumed(&self, id: &str) -> Option<ToolCall> {
        Some(ToolCall {
            details: Details { is_resumed: true, ..Details::default() },
            ..shell(self.command(id)?)
        })
    }

    fn command(&self, id: &str) -> Option<&str> {
        self.0.iter().find(|(known, _)| known == id).map(|(_, command)| command.as_str())
    }

    /// The commands whose output or end Claude Code announces in this user-role message.
    pub fn announced(&self, message: &str) -> Vec<ToolCall> {
        let announced = |notice: &str| {
            let part = |name| speech::element(notice, name);
            let mut call = self.resumed(part("task-id")?)?;
            let summary = part("summary").unwrap_or(notice);
            call.exit_code = code_after(summary, "exit code ").or_else(|| code_after(summary, "(exit "));
            call.output = Some(part("event").unwrap_or_default().to_owned());
            call.details.is_running =
                call.exit_code.is_none() && part("status").is_none_or(|it| it == "running");
            call.details.output_file = part("output-file").map(str::to_owned);
            Some(call)
        };
        message.split("<task-notification>").skip(1).filter_map(announced).collect()
    }
}
