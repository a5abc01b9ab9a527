//! Watches the agent run a configured test command, so that its commit needs no second run.

use anyhow::Result;

use super::session::Session;
use crate::base::text;
use crate::engine::qa::result;
use crate::engine::qa::watched::{self, Watched};
use crate::facts::evidence::Run;
use crate::model::{RuleId, ToolCall};
use crate::system::store::witnessed_runs;

impl Session<'_> {
    pub fn before_test_run(&mut self, call: &ToolCall) -> Result<()> {
        let Some(line) = self.configured_line(call) else { return Ok(()) };
        self.with_baseline(|work| work.before_run(&line)).map(drop)
    }

    /// Returns whether tests failed, and all of them are known to.
    pub fn after_test_run(&mut self, call: &ToolCall) -> Result<bool> {
        // A later look at a command in the background shows only a part of its output.
        let is_whole = !call.denied
            && !call.details.is_running
            && !call.details.is_resumed
            && call.details.output_file.is_none();
        let Some(line) = self.configured_line(call).filter(|_| is_whole) else { return Ok(false) };
        let config = self.policy.config.clone();
        let recorded = self.with_baseline(|work| {
            let Some(content) = work.after_run(&line)? else { return Ok(None) };
            let output = call.output.as_deref().unwrap_or_default();
            watched::record(
                &work.repo,
                &config,
                Watched { line: &line, output, exit_code: call.exit_code, content },
            )
        })?;
        Ok(recorded.flatten().is_some_and(|recorded| {
            recorded.record.runs.iter().any(Run::names_its_failures)
                && recorded.findings.iter().all(|finding| finding.rule != RuleId::EvidenceFailing)
        }))
    }

    /// Keeps the names of a run that has just passed, configured or not, for the `verify:` items.
    pub fn note_pass(&mut self, call: &ToolCall) {
        let line = call.command.as_deref().unwrap_or_default();
        let mut run = Run { command: text::excerpt(line, 200), ..Run::default() };
        result::fill_in(
            &mut run,
            line,
            call.output.as_deref().unwrap_or_default(),
            call.exit_code,
            Default::default(),
        );
        let (conversation, file) = (&self.memory.conversation, self.runs_file());
        let saved = witnessed_runs::add(&file, conversation.last_pass(), run, conversation.last_code_edit());
        self.warnings
            .extend(saved.err().map(|error| format!("The names of the tests were not recorded: {error:#}")));
    }

    /// The runs that have passed since the last edit of code.
    pub fn witnessed_runs(&self) -> Vec<Run> {
        witnessed_runs::since(&self.runs_file(), self.memory.conversation.last_code_edit())
    }

    /// The call's command as it would be typed at the root, if it is one that the config names.
    fn configured_line(&self, call: &ToolCall) -> Option<String> {
        let command = call.command.as_deref()?.trim();
        let entered = command.strip_prefix("cd ").and_then(|rest| rest.split_once(" && "));
        let (folder, rest) = match entered.and_then(|(folder, rest)| Some((shlex::split(folder)?, rest))) {
            Some((words, rest)) if words.len() == 1 => (self.absolute(&self.tool_folder(), &words[0]), rest),
            _ => (self.tool_folder(), command),
        };
        let line = match self.inside(&folder)?.as_str() {
            "" => rest.to_owned(),
            folder => format!("cd {} && {rest}", text::shell_word(folder)),
        };
        watched::name_of(&line, &self.policy.config).map(|_| line)
    }
}
