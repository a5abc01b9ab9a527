//! Runs a program that reads a prompt on standard input.

use std::process::Command;

use super::{MAX_REPLY_BYTES, flattened};
use crate::app::critic::prompt::Prompt;
use crate::app::critic::{Caller, Failure};
use crate::base::decode;
use crate::base::text;
use crate::system::git::REPOSITORY_VARIABLES;
use crate::system::process::{self, Ending, Stream};

/// Set for a model's program. Our hooks then stay silent, and a review cannot set off another.
pub const IN_REVIEW: &str = "HARSH_CRITIC_IN_REVIEW";
/// Where the MCP server finds its bearer token, which no model is to see.
pub const TOKEN_VARIABLES: [&str; 2] = ["HARSH_CRITIC_MCP_TOKEN", "DUET_MCP_BEARER"];

pub struct Output {
    pub stdout: String,
    stderr: String,
    status: i32,
}

impl Output {
    /// What a failed program printed is no answer, however good it looks.
    pub fn checked(self) -> Result<String, Failure> {
        let complaint = if self.stderr.trim().is_empty() { &self.stdout } else { &self.stderr };
        let last_words = &complaint[complaint.floor_char_boundary(complaint.len().saturating_sub(300))..];
        match self.status {
            0 => Ok(self.stdout),
            status => Err(Failure::Unusable(format!("it exited with {status}: {}", last_words.trim()))),
        }
    }
}

pub fn run(caller: &Caller, mut command: Command, prompt: &Prompt) -> Result<Output, Failure> {
    command.env(IN_REVIEW, "1").current_dir(&caller.folder);
    for variable in REPOSITORY_VARIABLES.iter().chain(&TOKEN_VARIABLES) {
        command.env_remove(variable);
    }
    let (mut stdout, mut stderr) = (Vec::new(), Vec::new());
    let timeout = caller.timeout();
    let ending = process::run_tethered(command, flattened(prompt).into_bytes(), timeout, |stream, bytes| {
        let kept = if stream == Stream::Out { &mut stdout } else { &mut stderr };
        if kept.len() <= MAX_REPLY_BYTES {
            kept.extend(bytes);
        }
    });
    match ending.map_err(|error| Failure::Unavailable(format!("{error:#}")))? {
        Ending::Interrupted => Err(Failure::Interrupted),
        _ if stdout.len() > MAX_REPLY_BYTES => Err(super::too_large()),
        Ending::TimedOut => Err(Failure::Timeout(timeout)),
        Ending::Exited(status) => Ok(Output {
            stdout: decode::utf8(&stdout).into_owned(),
            stderr: text::redact(&decode::utf8(&stderr)).into_owned(),
            status,
        }),
    }
}
