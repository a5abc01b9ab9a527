//! Answers, always as JSON with exit 0: the meaning of other exit codes differs between agents.

use serde_json::{Value, json};

use super::{Hook, Moment};

#[derive(Debug, Default)]
pub struct Reply {
    pub decision: Decision,
    /// For the user, where the agent can show one.
    pub notice: Option<String>,
}

#[derive(Debug, Default)]
pub enum Decision {
    #[default]
    Allow,
    /// Tells the model, and lets it go on.
    Warn(String),
    /// Denies the call, objects to its result, or refuses the stop.
    Block(String),
}

impl From<Decision> for Reply {
    fn from(decision: Decision) -> Self {
        Reply { decision, notice: None }
    }
}

impl Hook {
    pub fn render(&self, reply: &Reply) -> Value {
        let (hooks, event) = (&self.caller.hooks, self.event.as_str());
        let can_block = hooks.can_block_a_result && !event.ends_with("Failure");
        let mut answer = match (&reply.decision, &self.moment) {
            (Decision::Block(reason), Moment::BeforeTool(_)) => (hooks.deny)(event, reason),
            (Decision::Block(reason), Moment::Stop(_)) => (hooks.refuse_stop)(event, reason),
            (Decision::Block(reason), _) if can_block => block(reason),
            (Decision::Block(text) | Decision::Warn(text), Moment::AfterTool(..) | Moment::Prompt(_)) => {
                (hooks.add_context)(event, text)
            }
            _ => json!({}),
        };
        let unheard = match (&reply.decision, &self.moment) {
            // No agent passes on words about a call that it is about to make.
            (Decision::Warn(text), Moment::BeforeTool(_)) => Some(text),
            _ => None,
        };
        if let Some(notice) = reply.notice.as_ref().or(unheard) {
            answer[hooks.notice_key] = json!(notice);
        }
        answer
    }
}

pub fn block(reason: &str) -> Value {
    json!({"decision": "block", "reason": reason})
}

pub fn denial(reason: &str) -> Value {
    json!({"permissionDecision": "deny", "permissionDecisionReason": reason})
}

pub fn context(text: &str) -> Value {
    json!({"additionalContext": text})
}

/// The fields under `hookSpecificOutput`.
pub fn nested(event: &str, mut fields: Value) -> Value {
    fields["hookEventName"] = json!(event);
    json!({"hookSpecificOutput": fields})
}
