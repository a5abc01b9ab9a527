//! The MCP server: the same engine and loops as the command line, for clients that call tools.

mod arguments;
mod catalogue;
mod http;
mod tools;
mod turns;

use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use harsh_critic_mcp::Service;

use crate::app::critic::Settings;
use tools::Tools;

/// Serves until the client leaves or the process is stopped: over HTTP at `address`, or else on stdio.
pub fn serve(settings: Settings, folder: PathBuf, address: Option<SocketAddr>) -> Result<()> {
    let transport = if address.is_some() { "http" } else { "stdio" };
    let tools = catalogue::of(&Arc::new(Tools { settings, folder, transport }));
    let service = Service { name: "harsh-critic", version: env!("CARGO_PKG_VERSION"), tools };
    match address {
        Some(address) => http::serve(service, address),
        None => service.serve_stdio(),
    }
}

/// 128 bits that nobody can guess, in hex.
fn random_name() -> Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes)
        .map_err(|error| anyhow::anyhow!("there is no source of randomness: {error}"))?;
    Ok(format!("{:032x}", u128::from_le_bytes(bytes)))
}
