//! Declares the tools to the SDK, and runs each call off the protocol's thread.

use std::sync::Arc;

use anyhow::Result;
use rmcp::handler::server::wrapper::Parameters;
use rmcp::model::{CallToolResult, Implementation, ServerCapabilities, ServerConfig};
use rmcp::{ServerHandler, tool, tool_handler, tool_router};
use serde_json::{Value, json};

use super::arguments::{CloseSession, Duck, Gate, Prove, ResumeTurn, Review, RunDuet, StartTurn, Status};
use super::{Tools, turns};
use crate::app::critic::Failure;
use crate::base::text;
use crate::system::process::Interrupted;

#[derive(Clone)]
pub struct Server(pub Arc<Tools>);

#[tool_router]
impl Server {
    /// Have the critic model take one turn of a duet. The status is `final` (the payload is a WorkProduct),
    /// `tool_request` (answer it with duet_gpt_resume_turn) or `error`.
    #[tool]
    async fn duet_gpt_start_turn(&self, Parameters(turn): Parameters<StartTurn>) -> CallToolResult {
        self.call(|tools| turns::start(tools, turn)).await
    }

    /// Answer the tool request at which a turn stopped, and let the turn go on.
    #[tool]
    async fn duet_gpt_resume_turn(&self, Parameters(turn): Parameters<ResumeTurn>) -> CallToolResult {
        self.call(|tools| turns::resume(tools, turn)).await
    }

    /// Forget a turn that is waiting for an answer.
    #[tool]
    async fn duet_gpt_close_session(&self, Parameters(session): Parameters<CloseSession>) -> CallToolResult {
        self.call(move |_| turns::close(&session.session_id)).await
    }

    /// Run a whole duet with the server's author, critic and verifier. It can take many minutes.
    #[tool]
    async fn duet_run(&self, Parameters(run): Parameters<RunDuet>) -> CallToolResult {
        self.call(|tools| tools.duet(run)).await
    }

    /// Show which models this server uses, without calling one.
    #[tool]
    async fn duet_health(&self) -> CallToolResult {
        self.call(Tools::health).await
    }

    /// Run the gate on the staged change. The verdict is `pass`, `warn` or `block`.
    #[tool]
    async fn before_commit(&self, Parameters(gate): Parameters<Gate>) -> CallToolResult {
        self.call(|tools| tools.gate(gate)).await
    }

    /// Show what was asked, what was tested, what is worth reading and what was not checked, for the branch and
    /// the uncommitted work. It changes nothing. `markdown` holds the page for a pull request.
    #[tool]
    async fn status(&self, Parameters(status): Parameters<Status>) -> CallToolResult {
        self.call(|tools| tools.status(status)).await
    }

    /// Find out whether the tests notice the change, by running the project's test command in a copy: the old
    /// tests on the new code, and the new tests on the old code. `prove.not_judged` lists what is no pass.
    #[tool]
    async fn prove(&self, Parameters(prove): Parameters<Prove>) -> CallToolResult {
        self.call(|tools| tools.prove(prove)).await
    }

    /// Judge a conversation or plain text for false claims of completion and broken instructions.
    #[tool]
    async fn review(&self, Parameters(review): Parameters<Review>) -> CallToolResult {
        self.call(|tools| tools.review(review)).await
    }

    /// Get one round of a second model's review of a plan, files or the pending change. `goal` is needed.
    /// After NEEDS_CHANGES, revise and call again with the same goal. BLOCKED means that nothing was reviewed.
    #[tool]
    async fn duck(&self, Parameters(duck): Parameters<Duck>) -> CallToolResult {
        self.call(|tools| tools.duck(duck)).await
    }
}

#[tool_handler]
impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("harsh-critic", env!("CARGO_PKG_VERSION")))
    }
}

impl Server {
    async fn call(&self, job: impl FnOnce(&Tools) -> Result<Value> + Send + 'static) -> CallToolResult {
        let tools = self.0.clone();
        match tokio::task::spawn_blocking(move || job(&tools)).await.unwrap_or_else(|panic| Err(panic.into()))
        {
            Ok(answer) => CallToolResult::structured(answer),
            // While another program runs, a signal is caught so as to end it. It was meant for us too.
            Err(error) if Failure::is_interruption(&error) || error.is::<Interrupted>() => {
                std::process::exit(1)
            }
            Err(error) => CallToolResult::structured_error(
                json!({"status": "error", "error": text::redact(&format!("{error:#}"))}),
            ),
        }
    }
}
