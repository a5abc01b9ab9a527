//! One call of one model, whichever way it is reached.

mod agent;
mod api;
mod http;
mod program;
mod proxy;

pub use agent::find_program;
pub use program::TOKEN_VARIABLES;

use serde_json::Value;

use super::prompt::Prompt;
use super::tools::{MOST_REQUESTS, ToolRequest};
use super::{Caller, Failure, Model};
use crate::system::environment;
use crate::system::process::{self, Cancellation};

/// The most that is read of a response, or of a program's output.
const MAX_REPLY_BYTES: usize = 8 << 20;

#[derive(Debug, Default)]
pub struct Reply {
    pub text: String,
    /// Who answered, if the provider says.
    pub model: Option<String>,
    /// A tool call made through the provider's own protocol.
    pub request: Option<ToolRequest>,
    /// The message that made it, as the provider wants it back.
    pub message: Option<Value>,
}

pub fn send(caller: &Caller, model: &Model, prompt: &Prompt) -> Result<Reply, Failure> {
    if environment::is_set(program::IN_REVIEW) {
        let cause = format!("a critic cannot ask for a review of its own ({} is set)", program::IN_REVIEW);
        return Err(Failure::Unavailable(cause));
    }
    if Cancellation::current().is_cancelled() {
        return Err(Failure::Interrupted);
    }
    match model {
        Model::Agent(agent, name) => agent::send(caller, *agent, name.as_deref(), prompt),
        Model::Api(api, name) => api::send(caller, *api, name, prompt),
        Model::Command(script) => {
            let text = program::run(caller, process::shell(script), prompt)?.checked()?;
            Ok(Reply { text, ..Reply::default() })
        }
    }
}

fn too_large() -> Failure {
    Failure::Incomplete(format!("it is over the limit of {} MiB", MAX_REPLY_BYTES >> 20))
}

/// The turn so far as one text, for a program, or a model that takes no tools.
fn flattened(prompt: &Prompt) -> String {
    let mut whole = prompt.clone();
    let exchanges = prompt.exchanges.as_deref().unwrap_or_default();
    for exchange in exchanges {
        let asked =
            format!("{} {}", exchange.request.tool_name, serde_json::json!(exchange.request.tool_args));
        whole.instruct(&format!("## Result of your request: {asked}\n\n{}", exchange.result));
    }
    if exchanges.len() >= MOST_REQUESTS {
        whole.instruct("You have no requests left. Give your final answer now.");
    }
    whole.text
}
