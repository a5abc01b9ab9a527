//! Streamable HTTP, behind a bearer token.

use std::net::SocketAddr;
use std::sync::Arc;

use anyhow::{Context, Result};
use axum::Router;
use axum::extract::{Request, State};
use axum::http::{StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};
use tokio::net::TcpListener;

use super::Server;
use crate::app::critic::TOKEN_VARIABLES;
use crate::base::text;
use crate::output;
use crate::system::environment;

pub async fn serve(server: Server, address: SocketAddr) -> Result<()> {
    let listener = TcpListener::bind(address).await;
    let listener =
        listener.with_context(|| format!("cannot listen on {address}; give --http another port"))?;
    let token = token()?;
    // The token already keeps web pages out, and a proxy or tunnel in front sends a Host of its own.
    let config = StreamableHttpServerConfig::default().disable_allowed_hosts();
    let service = StreamableHttpService::new(
        move || Ok(server.clone()),
        Arc::new(LocalSessionManager::default()),
        config,
    );
    let guard = middleware::from_fn_with_state(text::digest([&token]), authorize);
    if !address.ip().is_loopback() {
        output::err(
            "harsh-critic: other machines can reach this address, and nothing is encrypted; put TLS in front",
        );
    }
    output::err(format!("harsh-critic: serving MCP at http://{}/mcp", listener.local_addr()?));
    Ok(axum::serve(listener, Router::new().nest_service("/mcp", service).layer(guard)).await?)
}

fn token() -> Result<String> {
    let given = TOKEN_VARIABLES
        .iter()
        .filter_map(|name| environment::variable(name))
        .find(|token| !token.trim().is_empty());
    if let Some(token) = given {
        return Ok(token.trim().to_owned());
    }
    let token = super::random_name()?;
    output::err(format!("harsh-critic: {} is not set, so the bearer token is {token}", TOKEN_VARIABLES[0]));
    Ok(token)
}

/// Digests are compared, so the time that it takes tells nothing about the token.
async fn authorize(State(expected): State<String>, request: Request, next: Next) -> Response {
    let credentials =
        request.headers().get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
    match credentials {
        Some((scheme, token))
            if scheme.eq_ignore_ascii_case("bearer") && text::digest([token.trim()]) == expected =>
        {
            next.run(request).await
        }
        _ => (StatusCode::UNAUTHORIZED, [(header::WWW_AUTHENTICATE, "Bearer")], "a bearer token is needed\n")
            .into_response(),
    }
}
