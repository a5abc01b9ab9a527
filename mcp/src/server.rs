//! Declares the tools to the SDK, and runs each call off the protocol's thread.

use std::sync::Arc;
use std::time::Duration;

use rmcp::handler::server::router::tool::{ToolRoute, ToolRouter};
use rmcp::handler::server::tool::ToolCallContext;
use rmcp::model::{
    CallToolResult, ContentBlock, Implementation, ProgressNotificationParam, ServerCapabilities,
    ServerConfig, ToolAnnotations,
};
use rmcp::service::RequestContext;
use rmcp::{RoleServer, ServerHandler, tool_handler};
use serde_json::{Value, json};

use crate::{Call, Effect, Service, Tool};

const SECONDS_BETWEEN_REPORTS: u64 = 5;

type Request = RequestContext<RoleServer>;

#[derive(Clone)]
pub struct Server {
    identity: Implementation,
    router: Arc<ToolRouter<Server>>,
}

impl Server {
    pub fn new(service: Service) -> Self {
        let router = service.tools.into_iter().map(route).fold(ToolRouter::new(), ToolRouter::with_route);
        Server { identity: Implementation::new(service.name, service.version), router: Arc::new(router) }
    }
}

#[tool_handler(router = self.router)]
impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(self.identity.clone())
    }
}

fn route(Tool { name, description, schema, effect, prepare }: Tool) -> ToolRoute<Server> {
    let hints = ToolAnnotations::new();
    let hints = match effect {
        Effect::Reads => hints.read_only(true).open_world(false),
        Effect::Forgets => hints.destructive(false).idempotent(true).open_world(false),
        Effect::ReachesOut => hints.destructive(false).open_world(true),
    };
    let declared = rmcp::model::Tool::new(name, description, schema).annotate(hints);
    ToolRoute::new_dyn(declared, move |context: ToolCallContext<Server>| {
        let call = prepare(Value::Object(context.arguments.unwrap_or_default()));
        let request = context.request_context;
        Box::pin(async move {
            let result = match call {
                Ok(call) => answer(call, &request).await,
                Err(error) => {
                    let reason = format!("failed to deserialize parameters: {error}");
                    CallToolResult::error(vec![ContentBlock::text(reason)])
                }
            };
            Ok(result.into())
        })
    })
}

async fn answer(Call { run, cancel }: Call, request: &Request) -> CallToolResult {
    let outcome = tokio::select! {
        done = tokio::task::spawn_blocking(run) => {
            done.unwrap_or_else(|_| Err("the tool has a fault; see the server's standard error".to_owned()))
        }
        () = report_progress_until_cancelled(request) => {
            cancel();
            Err("the call was cancelled".to_owned())
        }
    };
    match outcome {
        Ok(answer) => CallToolResult::structured(answer),
        Err(reason) => CallToolResult::structured_error(json!({"status": "error", "error": reason})),
    }
}

/// Clients give up on a call that stays silent.
async fn report_progress_until_cancelled(request: &Request) {
    let (mut seconds, mut pause) = (0, 1);
    while tokio::time::timeout(Duration::from_secs(pause), request.ct.cancelled()).await.is_err() {
        (seconds, pause) = (seconds + pause, SECONDS_BETWEEN_REPORTS);
        if let Some(token) = request.meta.get_progress_token() {
            // A client that has gone cancels the call too.
            let _ = request.peer.notify_progress(ProgressNotificationParam::new(token, seconds as f64)).await;
        }
    }
}
