//! The address and the bearer token of the server over HTTP.

use std::net::{SocketAddr, TcpListener};
use std::sync::Arc;

use anyhow::{Context, Result};
use harsh_critic_mcp::Service;

use crate::app::critic::TOKEN_VARIABLES;
use crate::base::text;
use crate::output;
use crate::system::environment;

pub fn serve(service: Service, address: SocketAddr) -> Result<()> {
    let listener = TcpListener::bind(address)
        .with_context(|| format!("cannot listen on {address}; give --http another port"))?;
    // Digests are compared, so the time that it takes tells nothing about the token.
    let expected = text::digest([token()?]);
    if !address.ip().is_loopback() {
        output::err(
            "harsh-critic: other machines can reach this address, and nothing is encrypted; put TLS in front",
        );
    }
    output::err(format!("harsh-critic: serving MCP at http://{}/mcp", listener.local_addr()?));
    service.serve_http(listener, Arc::new(move |token| text::digest([token]) == expected))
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
