//! Serves tools over MCP, and knows nothing of what they do.
//!
//! The SDK is generic, so it is compiled with whichever crate calls it. Here that can happen without optimisation,
//! which shortens a source build. Keep this crate's own functions free of type parameters.

mod http;
mod server;

use std::net::TcpListener;
use std::sync::Arc;

use anyhow::{Context, Result};
use rmcp::ServiceExt;
use serde_json::{Map, Value};

use server::Server;

pub struct Service {
    pub name: &'static str,
    pub version: &'static str,
    pub tools: Vec<Tool>,
}

pub struct Tool {
    pub name: &'static str,
    pub description: &'static str,
    /// The JSON Schema of its arguments.
    pub schema: Map<String, Value>,
    pub effect: Effect,
    /// Fails if the arguments do not fit the schema.
    pub prepare: Box<dyn Fn(Value) -> serde_json::Result<Call> + Send + Sync>,
}

/// Clients decide by this whether to ask the user first.
#[derive(Clone, Copy)]
pub enum Effect {
    Reads,
    /// It changes only the server's memory, and a second call changes nothing more.
    Forgets,
    /// It calls a model, or runs the project's commands.
    ReachesOut,
}

pub struct Call {
    /// Runs on a thread of its own, and gives the answer or says what went wrong.
    pub run: Box<dyn FnOnce() -> Result<Value, String> + Send>,
    /// Makes `run` stop soon.
    pub cancel: Box<dyn FnOnce() + Send>,
}

/// Whether a bearer token is the right one.
pub type Guard = Arc<dyn Fn(&str) -> bool + Send + Sync>;

impl Service {
    /// Serves until the client leaves.
    pub fn serve_stdio(self) -> Result<()> {
        run(async {
            let session = Server::new(self).serve(rmcp::transport::stdio()).await;
            session.context("no MCP client opened a session on standard input")?.waiting().await?;
            Ok(())
        })
    }

    /// Serves at `/mcp` until the process is stopped.
    pub fn serve_http(self, listener: TcpListener, guard: Guard) -> Result<()> {
        run(http::serve(Server::new(self), listener, guard))
    }
}

fn run(serving: impl Future<Output = Result<()>>) -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let served = runtime.block_on(serving);
    // Nobody is left to hear the answer of a call that is still running.
    runtime.shutdown_background();
    served
}
