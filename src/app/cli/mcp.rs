//! The `mcp` command.

use std::net::SocketAddr;

use anyhow::{Context, Result};

use super::Exit;
use super::duet::Cast;
use crate::app::mcp;
use crate::system::environment;

/// Serve the gate, review, duck and duet as MCP tools, on stdio or over HTTP
#[derive(clap::Args)]
#[command(
    after_help = "Over HTTP the endpoint is /mcp, and each request needs `Authorization: Bearer TOKEN`. The token
is HARSH_CRITIC_MCP_TOKEN or DUET_MCP_BEARER; without either, one is made up and printed.
--critic answers duet_gpt_start_turn and duck. duet_run also needs --author.

Examples:
  harsh-critic mcp --critic codex
  HARSH_CRITIC_MCP_TOKEN=$(openssl rand -hex 24) harsh-critic mcp --http --author claude --critic codex"
)]
pub struct Args {
    /// Serve streamable HTTP at IP:PORT, or at PORT on loopback [default when given: 127.0.0.1:8765]
    #[arg(long, value_name = "ADDRESS", num_args = 0..=1, default_missing_value = "8765", value_parser = address)]
    http: Option<SocketAddr>,
    #[command(flatten)]
    cast: Cast,
}

fn address(given: &str) -> Result<SocketAddr> {
    match given.strip_prefix("localhost:").unwrap_or(given).parse::<u16>() {
        Ok(port) => Ok(([127, 0, 0, 1], port).into()),
        Err(_) => given.parse().context("write a port, or IP:PORT"),
    }
}

pub fn run(args: Args) -> Result<Exit> {
    let folder = environment::current_folder()?;
    mcp::serve(args.cast.settings()?, folder, args.http)?;
    Ok(Exit::Pass)
}
