//! The `hook` command.

use std::io;

use anyhow::Result;

use super::Exit;
use crate::app::hooks;
use crate::facts::agents::Agent;
use crate::output;
use crate::system::environment;

/// Answer one event from a coding agent's hooks, given as JSON on standard input
#[derive(clap::Args)]
#[command(after_help = "The answer is JSON in the agent's own protocol, and the exit status is always 0.
`harsh-critic install --agent NAME` makes the agent call this.

Example:
  echo '{\"hook_event_name\": \"PreToolUse\", \"tool_name\": \"Bash\",
         \"tool_input\": {\"command\": \"git commit -n\"}}' | harsh-critic hook claude")]
pub struct Args {
    #[arg(value_enum)]
    agent: Agent,
    /// The call comes from the user's settings, so the project's may make it too
    #[arg(long)]
    global: bool,
}

pub fn run(args: Args) -> Result<Exit> {
    // An agent that runs as our own critic is not to be criticised.
    if environment::has("HARSH_CRITIC_IN_REVIEW") {
        io::copy(&mut io::stdin(), &mut io::sink()).ok();
        output::out("{}");
    } else {
        output::out(hooks::answer(args.agent, args.global, io::stdin().lock()).to_string());
    }
    Ok(Exit::Pass)
}
