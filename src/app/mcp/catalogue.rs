//! The tools as a client sees them. The descriptions are what its model reads.

use std::sync::Arc;

use anyhow::Result;
use harsh_critic_mcp::Effect::{self, Forgets, ReachesOut, Reads};
use harsh_critic_mcp::{Call, Tool};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::arguments::{CloseSession, Nothing};
use super::{Tools, turns};
use crate::app::critic::Failure;
use crate::base::text;
use crate::system::process::{Cancellation, Interrupted};

type Job = Box<dyn FnOnce() -> Result<Value> + Send>;

pub fn of(tools: &Arc<Tools>) -> Vec<Tool> {
    vec![
        tools.offer(
            "duet_gpt_start_turn",
            "Have the critic model take one turn of a duet. The status is `final` (the payload is a WorkProduct), \
             `tool_request` (answer it with duet_gpt_resume_turn) or `error`.",
            ReachesOut,
            turns::start,
        ),
        tools.offer(
            "duet_gpt_resume_turn",
            "Answer the tool request at which a turn stopped, and let the turn go on.",
            ReachesOut,
            turns::resume,
        ),
        tools.offer(
            "duet_gpt_close_session",
            "Forget a turn that is waiting for an answer.",
            Forgets,
            |_, session: CloseSession| turns::close(&session.session_id),
        ),
        tools.offer(
            "duet_run",
            "Run a whole duet with the server's author, critic and verifier. It can take many minutes.",
            ReachesOut,
            Tools::duet,
        ),
        tools.offer(
            "duet_health",
            "Show which models this server uses, without calling one.",
            Reads,
            |tools, Nothing {}| tools.health(),
        ),
        tools.offer(
            "before_commit",
            "Run the gate on the staged change. The verdict is `pass`, `warn` or `block`.",
            Reads,
            Tools::gate,
        ),
        tools.offer(
            "status",
            "Show what was asked, what was tested, what is worth reading and what was not checked, for the branch \
             and the uncommitted work. It changes nothing. `markdown` holds the page for a pull request.",
            Reads,
            Tools::status,
        ),
        tools.offer(
            "prove",
            "Find out whether the tests notice the change, by running the project's test command in a copy: the \
             old tests on the new code, and the new tests on the old code. `prove.not_judged` lists what is no pass.",
            ReachesOut,
            Tools::prove,
        ),
        tools.offer(
            "review",
            "Judge a conversation or plain text for false claims of completion and broken instructions.",
            Reads,
            Tools::review,
        ),
        tools.offer(
            "duck",
            "Get one round of a second model's review of a plan, files or the pending change. `goal` is needed. \
             After NEEDS_CHANGES, revise and call again with the same goal. BLOCKED means that nothing was reviewed.",
            ReachesOut,
            Tools::duck,
        ),
    ]
}

impl Tools {
    fn offer<Arguments: DeserializeOwned + JsonSchema + Send + 'static>(
        self: &Arc<Self>,
        name: &'static str,
        description: &'static str,
        effect: Effect,
        job: fn(&Tools, Arguments) -> Result<Value>,
    ) -> Tool {
        let mut schema = std::mem::take(schemars::schema_for!(Arguments).ensure_object());
        // The name and the comment of our type tell the model nothing.
        schema.retain(|key, _| key != "title" && key != "description");
        // Some clients refuse a tool without this key.
        schema.entry("properties").or_insert(json!({}));
        let tools = self.clone();
        let prepare = move |arguments| {
            let (tools, arguments) = (tools.clone(), serde_json::from_value(arguments)?);
            Ok(cancellable(Box::new(move || job(&tools, arguments))))
        };
        Tool { name, description, schema, effect, prepare: Box::new(prepare) }
    }
}

fn cancellable(job: Job) -> Call {
    let cancellation = Cancellation::default();
    let governing = cancellation.clone();
    let run = move || {
        governing.clone().govern(job).map_err(|error| {
            // While another program runs, a signal is caught so as to end it. It was meant for us too.
            if (Failure::is_interruption(&error) || error.is::<Interrupted>()) && !governing.is_cancelled() {
                std::process::exit(1)
            }
            text::redact(&format!("{error:#}")).into()
        })
    };
    Call { run: Box::new(run), cancel: Box::new(move || cancellation.cancel()) }
}
