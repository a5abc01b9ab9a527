//! Streamable HTTP, behind a bearer token.

use std::net::TcpListener;
use std::sync::Arc;

use anyhow::Result;
use axum::Router;
use axum::extract::{Request, State};
use axum::http::{StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};

use crate::{Guard, Server};

pub async fn serve(server: Server, listener: TcpListener, guard: Guard) -> Result<()> {
    listener.set_nonblocking(true)?;
    let listener = tokio::net::TcpListener::from_std(listener)?;
    // A proxy or tunnel in front sends a Host of its own. Only browsers send an Origin.
    let local_pages = ["http://localhost:*", "http://127.0.0.1:*", "http://[::1]:*"];
    let config =
        StreamableHttpServerConfig::default().disable_allowed_hosts().with_allowed_origins(local_pages);
    let service = StreamableHttpService::new(
        move || Ok(server.clone()),
        Arc::new(LocalSessionManager::default()),
        config,
    );
    let guard = middleware::from_fn_with_state(guard, authorize);
    Ok(axum::serve(listener, Router::new().nest_service("/mcp", service).layer(guard)).await?)
}

async fn authorize(State(accepts): State<Guard>, request: Request, next: Next) -> Response {
    let credentials =
        request.headers().get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
    match credentials {
        Some((scheme, token)) if scheme.eq_ignore_ascii_case("bearer") && accepts(token.trim()) => {
            next.run(request).await
        }
        _ => (StatusCode::UNAUTHORIZED, [(header::WWW_AUTHENTICATE, "Bearer")], "a bearer token is needed\n")
            .into_response(),
    }
}
