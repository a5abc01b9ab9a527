//! Asks a model until its reply is usable, twice at most.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{error, fmt};

use anyhow::{Result, ensure};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::family::family_of;
use super::prompt::{self, Prompt};
use super::provider::{self, Reply};
use super::{Model, Settings};
use crate::base::text;

/// Why a call gave no answer.
#[derive(Clone, Debug)]
pub enum Failure {
    Timeout(Duration),
    /// The reply was cut short.
    Incomplete(String),
    Unusable(String),
    /// Asking again would not help.
    Unavailable(String),
    Interrupted,
}

impl fmt::Display for Failure {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Failure::Timeout(limit) => {
                write!(out, "timed out after {:.0} s; allow more with --timeout", limit.as_secs_f32())
            }
            Failure::Incomplete(cause) => write!(out, "the reply was truncated: {cause}"),
            Failure::Unusable(cause) | Failure::Unavailable(cause) => out.write_str(cause),
            Failure::Interrupted => out.write_str("interrupted"),
        }
    }
}

impl error::Error for Failure {}

impl Failure {
    pub fn is_interruption(error: &anyhow::Error) -> bool {
        matches!(error.downcast_ref(), Some(Failure::Interrupted))
    }
}

pub struct Caller<'a> {
    pub settings: &'a Settings,
    /// Where programs run.
    pub folder: PathBuf,
    /// When everything, retries included, must be over.
    pub deadline: Option<Instant>,
}

impl<'a> Caller<'a> {
    pub fn new(settings: &'a Settings, folder: &Path) -> Caller<'a> {
        Caller { settings, folder: folder.to_owned(), deadline: None }
    }

    pub fn time_left(&self) -> Duration {
        self.deadline.map_or(Duration::MAX, |deadline| deadline.saturating_duration_since(Instant::now()))
    }

    /// How long the next request may take.
    pub fn timeout(&self) -> Duration {
        let seconds = self.settings.timeout_seconds.map_or(300, |seconds| seconds.get());
        Duration::from_secs(seconds.into()).min(self.time_left())
    }

    /// What `read` makes of the reply. Each failed attempt is described in `discarded`.
    pub fn ask<Answer>(
        &self,
        model: &Model,
        prompt: &Prompt,
        discarded: &mut Vec<String>,
        read: impl Fn(Reply) -> Result<Answer>,
    ) -> Result<Answer, Failure> {
        let mut attempt = |prompt: &Prompt| {
            let reply = provider::send(self, model, prompt);
            let answer = reply.and_then(|reply| {
                let answer = check_origin(model, &reply).and_then(|()| read(reply));
                answer.map_err(|error| Failure::Unusable(text::excerpt(&format!("{error:#}"), 400)))
            });
            answer.inspect_err(|failure| discarded.push(format!("{model}: {failure}")))
        };
        match attempt(prompt) {
            Err(Failure::Timeout(_)) if !self.time_left().is_zero() => attempt(prompt),
            Err(failure @ (Failure::Unusable(_) | Failure::Incomplete(_))) => {
                let mut again = prompt.clone();
                again.quote("Why your last reply was discarded", &failure.to_string(), prompt::BRIEF_LIMIT);
                again.instruct("Answer again, briefly, with the one JSON object described above.");
                attempt(&again)
            }
            outcome => outcome,
        }
    }
}

fn check_origin(model: &Model, reply: &Reply) -> Result<()> {
    // The work under review may itself hold a WorkProduct, which an echo would pass off as the answer.
    ensure!(!reply.text.contains(prompt::TITLE), "the reply repeats the prompt");
    if let (Some(asked), Some(answered)) = (model.name(), &reply.model)
        && let (Some(asked_family), Some(family)) = (family_of(asked), family_of(answered))
    {
        ensure!(asked_family == family, "`{answered}` answered in place of `{asked}`");
    }
    Ok(())
}

/// Shows what is being waited for until it is dropped, if standard error is a terminal.
pub fn progress(activity: &str) -> ProgressBar {
    let style = ProgressStyle::with_template("{spinner} {elapsed} {wide_msg}").expect("a valid template");
    let spinner = ProgressBar::new_spinner().with_style(style).with_finish(ProgressFinish::AndClear);
    spinner.set_message(text::printable(activity).into_owned());
    spinner.enable_steady_tick(Duration::from_millis(120));
    spinner
}
