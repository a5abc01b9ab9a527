//! The MCP server: the same engine and loops as the command line, for clients that call tools.

mod arguments;
mod http;
mod server;
mod tools;
mod turns;

use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};
use rmcp::ServiceExt;

use crate::app::critic::Settings;
use server::Server;
use tools::Tools;

/// Serves until the client leaves or the process is stopped: over HTTP at `address`, or else on stdio.
pub fn serve(settings: Settings, folder: PathBuf, address: Option<SocketAddr>) -> Result<()> {
    let transport = if address.is_some() { "http" } else { "stdio" };
    let server = Server(Arc::new(Tools { settings, folder, transport }));
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let served = runtime.block_on(async {
        match address {
            Some(address) => http::serve(server, address).await,
            None => {
                let session = server.serve(rmcp::transport::stdio()).await;
                session.context("no MCP client opened a session on standard input")?.waiting().await?;
                Ok(())
            }
        }
    });
    // Nobody is left to hear the answer of a call that is still running.
    runtime.shutdown_background();
    served
}

/// 128 bits that nobody can guess, in hex.
fn random_name() -> Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes)
        .map_err(|error| anyhow::anyhow!("there is no source of randomness: {error}"))?;
    Ok(format!("{:032x}", u128::from_le_bytes(bytes)))
}
