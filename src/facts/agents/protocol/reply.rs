//! Answers, always as JSON with exit 0: the meaning of other exit codes differs between agents.

use serde_json::{Value, json};

use super::{Hook, Moment};
use crate::facts::agents::Agent;

#[derive(Debug, Default)]
pub struct Reply {
    pub verdict: Verdict,
    /// For the user, where the agent can show one.
    pub notice: Option<String>,
}

#[derive(Debug, Default)]
pub enum Verdict {
    #[default]
    Allow,
    /// Tells the model, and lets it go on.
    Warn(String),
    /// Denies the call, objects to its result, or refuses the stop.
    Block(String),
}

impl From<Verdict> for Reply {
    fn from(verdict: Verdict) -> Self {
        Reply { verdict, notice: None }
    }
}

impl Hook {
    pub fn render(&self, reply: &Reply) -> Value {
        let mut answer = match (&reply.verdict, &self.moment) {
            (Verdict::Block(reason), Moment::BeforeTool(_)) => self.deny(reason),
            (Verdict::Block(reason), Moment::Stop(_)) if self.caller == Agent::Cursor => {
                json!({"followup_message": reason})
            }
            (Verdict::Block(reason), Moment::Stop(_)) => block(reason),
            (Verdict::Block(reason), _) if self.can_block_a_result() => block(reason),
            (Verdict::Block(text) | Verdict::Warn(text), Moment::AfterTool(..)) => self.context(text),
            _ => json!({}),
        };
        let is_warning_before_call = matches!(self.moment, Moment::BeforeTool(_));
        let unheard = match &reply.verdict {
            // No agent passes on words about a call that it is about to make.
            Verdict::Warn(text) if is_warning_before_call => Some(text),
            _ => None,
        };
        if let Some(notice) = reply.notice.as_ref().or(unheard) {
            answer[if self.caller == Agent::Cursor { "user_message" } else { "systemMessage" }] =
                json!(notice);
        }
        answer
    }

    fn can_block_a_result(&self) -> bool {
        matches!(self.caller, Agent::Claude | Agent::Codex | Agent::Gemini)
            && !self.event.ends_with("Failure")
    }

    fn deny(&self, reason: &str) -> Value {
        let decision = json!({"permissionDecision": "deny", "permissionDecisionReason": reason});
        match self.caller {
            Agent::Claude | Agent::Codex => self.nested(decision),
            Agent::Copilot => self.flat_and_nested(decision),
            Agent::Cursor => json!({"permission": "deny", "agent_message": reason, "user_message": reason}),
            Agent::Gemini | Agent::Opencode | Agent::Hermes => block(reason),
        }
    }

    fn context(&self, text: &str) -> Value {
        let context = json!({"additionalContext": text});
        match self.caller {
            Agent::Claude | Agent::Codex | Agent::Gemini => self.nested(context),
            Agent::Copilot => self.flat_and_nested(context),
            Agent::Cursor => json!({"additional_context": text}),
            Agent::Opencode | Agent::Hermes => context,
        }
    }

    fn nested(&self, mut fields: Value) -> Value {
        fields["hookEventName"] = json!(self.event);
        json!({"hookSpecificOutput": fields})
    }

    /// When Copilot names the event it is speaking Claude Code's protocol, and its editor reads only that.
    fn flat_and_nested(&self, mut fields: Value) -> Value {
        if !self.event.is_empty() {
            fields["hookSpecificOutput"] = self.nested(fields.clone())["hookSpecificOutput"].take();
        }
        fields
    }
}

fn block(reason: &str) -> Value {
    json!({"decision": "block", "reason": reason})
}
