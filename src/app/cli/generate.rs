//! The commands that print generated files: completions, the man page and the config's schema.

use anyhow::Result;
use clap::CommandFactory;
use clap_mangen::Man;

use super::{Cli, Exit};
use crate::model::Config;
use crate::output::out;

/// Print shell completions
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  harsh-critic completions bash > ~/.local/share/bash-completion/completions/harsh-critic"
)]
pub struct Completions {
    shell: clap_complete::Shell,
}

/// Print the man page
#[derive(clap::Args)]
#[command(after_help = "Example:\n  harsh-critic man | man -l -")]
pub struct Manual {}

/// Print the JSON schema of .harsh-critic/config.toml
#[derive(clap::Args)]
#[command(after_help = "Example:\n  harsh-critic schema > harsh-critic.schema.json")]
pub struct Schema {}

pub fn completions(args: Completions) -> Result<Exit> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "harsh-critic", &mut script);
    out(String::from_utf8(script)?);
    Ok(Exit::Pass)
}

/// One page, with a section for each command.
pub fn manual() -> Result<Exit> {
    let mut cli = Cli::command().disable_help_subcommand(true);
    cli.build();
    let mut page = Vec::new();
    let top = Man::new(cli.clone());
    top.render_title(&mut page)?;
    top.render_name_section(&mut page)?;
    top.render_synopsis_section(&mut page)?;
    top.render_extra_section(&mut page)?;
    let mut page = String::from_utf8(page)?.replace(".SH EXTRA", ".SH DESCRIPTION");
    for command in cli.get_subcommands() {
        let (man, mut section) = (Man::new(command.clone()), Vec::new());
        man.render_synopsis_section(&mut section)?;
        man.render_description_section(&mut section)?;
        man.render_options_section(&mut section)?;
        man.render_extra_section(&mut section)?;
        let section = String::from_utf8(section)?.replace(".SH EXTRA", ".PP\n.nf").replace(".SH ", ".SS ");
        page.push_str(&format!(".SH \"harsh-critic {}\"\n{section}.fi\n", command.get_name()));
    }
    out(page);
    Ok(Exit::Pass)
}

pub fn schema() -> Result<Exit> {
    out(format!("{:#}", schemars::schema_for!(Config).as_value()));
    Ok(Exit::Pass)
}
