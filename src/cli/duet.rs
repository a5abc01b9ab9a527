//! The `duet` command.

use anyhow::{Result, bail};

use super::Exit;

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> Result<Exit> {
    bail!("`duet` is not built yet")
}
