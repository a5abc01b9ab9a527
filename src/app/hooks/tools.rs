//! Before a tool call, deny what is forbidden. After it, record it and warn about a harmful edit.

use std::path::Path;
use std::time::SystemTime;

use anyhow::Result;

use super::session::Session;
use super::work_trees::commands_of;
use crate::base::paths::slashed;
use crate::base::words::is_among;
use crate::checks;
use crate::checks::conversation::bypass_guard::{self, Scene};
use crate::engine::conversation::baseline::Baseline;
use crate::engine::{self, Options};
use crate::facts::agents::Decision;
use crate::facts::prose::{self, Concept, Sentence};
use crate::facts::shell::{self, Command};
use crate::facts::transcript::call::{CallResult, Request};
use crate::model::{
    Change, Check, Content, Event, FileChange, Finding, Report, ToolCall, ToolKind, own_files, path_kind,
};
use crate::system::git::Place;
use crate::system::{environment, files, store};

impl Session<'_> {
    pub fn before_tool(&mut self, request: &Request) -> Result<Decision> {
        let request = self.localised(request);
        let commands = request.calls.first().map(commands_of).unwrap_or_default();
        let mut report = self.report();
        for call in &request.calls {
            report.add(self.bypasses(call, &commands));
            let forbidden =
                self.memory.conversation.forbids(call).filter(|_| self.policy.config.runs(Check::Transcript));
            let fix = "Do the task without it, or ask the user to lift the prohibition.";
            report.add(self.policy.config.retier(forbidden.map(|finding| finding.fix(fix))));
        }
        if report.has_blockers() {
            self.log(&report.findings);
            let closing = "Do not look for another way to do the same.";
            if let Some(reason) = self.objection("The call was denied.", &report.findings, closing) {
                return Ok(Decision::Block(reason));
            }
        }
        if !self.hook.caller.shell.runs_git_hooks
            && let Some(reason) = self.gate_commit(&commands)?
        {
            return Ok(Decision::Block(reason));
        }
        if request.calls.iter().any(|call| call.kind() == ToolKind::Delegate) {
            self.memory.turn.calls_since_delegating = Some(0);
            self.memory.turn.open_delegations += 1;
            self.has_changed = true;
        }
        if commands.iter().any(swaps_content) {
            self.with_baseline(Baseline::before_swap)?;
        }
        for call in &request.calls {
            self.before_test_run(call)?;
        }
        Ok(Decision::Allow)
    }

    pub fn after_tool(&mut self, request: &Request, outcome: &CallResult) -> Result<Decision> {
        let (mut changed, mut elsewhere) = (Vec::new(), Vec::new());
        for event in self.localised(request).answered(outcome.clone(), &mut self.memory.jobs) {
            let Event::Tool(call) = event else {
                self.hear(event);
                continue;
            };
            if call.kind() == ToolKind::Delegate {
                self.memory.turn.open_delegations = self.memory.turn.open_delegations.saturating_sub(1);
            }
            // A sub-agent gets the benefit of the doubt only for tests that it reports and we did not see.
            match &mut self.memory.turn.calls_since_delegating {
                seen if call.kind() == ToolKind::Delegate && (*seen > Some(0) || !speaks_of_tests(&call)) => {
                    continue;
                }
                Some(calls) if call.kind() != ToolKind::Delegate => *calls += 1,
                _ => {}
            }
            let commands = commands_of(&call);
            let files = self.changed_files(&call, &commands);
            changed.extend(files.here);
            elsewhere.extend(files.elsewhere);
            self.watch(call, &commands);
            if commands.iter().any(swaps_content) {
                self.with_baseline(|work| work.after_swap(&changed))?;
            }
        }
        self.memory.turn.is_drafting_lock |= changed.iter().any(|path| path == own_files::LOCK);
        let is_work = |path: &String| {
            !path_kind::is_prose(path) && !path_kind::is_run_output(path) && path != own_files::LOCK
        };
        changed.retain(is_work);
        elsewhere.retain(|(_, path)| is_work(path));
        self.memory.turn.note_edits(&changed);
        // Once work on it begins, a new lock binds: judging it makes the gate remember its open items.
        if !changed.is_empty() && std::mem::take(&mut self.memory.turn.is_drafting_lock) {
            self.with_baseline(|work| {
                engine::judge(&work.repo, &work.submission()?, &Options::only(&[Check::Lock]))
            })?;
        }
        let here = self
            .place
            .clone()
            .into_iter()
            .flat_map(|place| changed.iter().map(move |path| (place.clone(), path.clone())));
        let edits: Vec<_> = here.chain(elsewhere).collect();
        if edits.is_empty() || !self.policy.config.runs(Check::Diff) {
            return Ok(Decision::Allow);
        }
        let mut report = self.report();
        for in_tree in edits.chunk_by(|one, next| one.0 == next.0) {
            let (place, paths) =
                (&in_tree[0].0, Vec::from_iter(in_tree.iter().map(|(_, path)| path.clone())));
            self.enter(place, &paths)?;
            report.add(self.judge_edit(place, &paths)?.findings);
        }
        self.weigh(&mut report);
        report.findings.retain(|finding| {
            !finding.rule.is_about_new_work() && self.memory.said.first_time("edit", &finding.id)
        });
        if report.findings.is_empty() {
            return Ok(Decision::Allow);
        }
        self.log(&report.findings);
        let closing =
            "If the user asked for this, or your next edit makes up for it, go on. Otherwise undo it now.";
        let message =
            self.objection("The edit was made, and it weakens the project.", &report.findings, closing);
        Ok(message.map_or(Decision::Allow, if report.blocks() { Decision::Block } else { Decision::Warn }))
    }

    /// Records a call, with the whole of its output where the agent has saved that to a file.
    pub fn watch(&mut self, mut call: ToolCall, commands: &[Command]) {
        let saved =
            call.details.output_file.as_ref().and_then(|file| files::read_text(Path::new(file)).ok()?);
        if saved.is_some() {
            (call.output, call.details.output_file) = (saved, None);
        }
        let last_pass = self.memory.conversation.last_pass();
        self.memory.conversation.watch(&call);
        match self.after_test_run(&call) {
            Ok(true) => self.memory.conversation.note_known_failure(),
            Ok(false) => {}
            Err(error) => self.warnings.push(format!("The test run was not recorded as evidence: {error:#}")),
        }
        if self.memory.conversation.last_pass() > last_pass {
            self.memory.passed_at = Some(SystemTime::now());
            self.note_pass(&call);
        } else if commands.iter().any(is_script) {
            self.memory.scripted_at = Some(SystemTime::now());
        }
    }

    /// Takes the user's orders into account, and keeps the ids for `harsh-critic allow`.
    pub fn weigh(&self, report: &mut Report) {
        self.place.iter().for_each(|place| store::recent_findings::remember(place, report));
        let findings = std::mem::take(&mut report.findings);
        report.add(findings.into_iter().map(|finding| self.memory.conversation.removals().weigh(finding)));
    }

    pub fn report(&self) -> Report {
        Report::under(&self.policy.config, None)
    }

    /// The edited files alone are quick to check. Only a new suspicion there is worth judging the whole
    /// work, which shows whether the code has moved, and applies the config and the waivers.
    fn judge_edit(&mut self, place: &Place, changed: &[String]) -> Result<Report> {
        let mut said = std::mem::take(&mut self.memory.said);
        let judged = self.with_baseline_of(place, |work| {
            let mut suspicions = suspicions(work, changed)?;
            suspicions.iter_mut().for_each(|found| {
                found.retain(|finding| {
                    !finding.rule.is_about_new_work() && said.first_time("suspected", &finding.id)
                })
            });
            if suspicions.is_some_and(|found| found.is_empty()) {
                return Ok(Report::default());
            }
            engine::judge(&work.repo, &work.submission()?, &Options::only(&[Check::Diff]))
        });
        self.memory.said = said;
        judged
    }

    fn bypasses(&self, call: &ToolCall, commands: &[Command]) -> Vec<Finding> {
        let runs_gate = |path: &str| Some(files::read_text(Path::new(path)).ok()??.contains("harsh-critic"));
        let state_folders: Vec<_> = [Some(self.state_folder.clone()), environment::own_folder()]
            .iter()
            .flatten()
            .map(|folder| slashed(folder))
            .collect();
        let scene = Scene {
            caller: self.hook.caller,
            is_global: self.is_global,
            wants_hook: self.memory.conversation.wants_hook(),
            root: &slashed(&self.root),
            folder: &self.tool_folder(),
            home: &slashed(&environment::home().unwrap_or_default()),
            state_folders: &state_folders,
            runs_gate: &runs_gate,
            agent_folder: &|agent| environment::agent_folder(agent).map(|folder| slashed(&folder)),
        };
        let attempts = bypass_guard::attempts(call, commands, &scene).into_iter();
        attempts
            .filter(|attempt| !self.memory.conversation.allows(attempt.bypass))
            .map(|attempt| attempt.finding(call))
            .collect()
    }
}

fn speaks_of_tests(call: &ToolCall) -> bool {
    let is_result = |sentence: Sentence| sentence.has_any(&[Concept::Tests, Concept::Passed]);
    call.output.as_deref().is_none_or(|report| prose::read(report).any(is_result))
}

/// Whether the command may change files that it does not name. Formatters and git do not count.
fn is_script(command: &Command) -> bool {
    let program = shell::unversioned(command.program());
    is_among(program, &["python", "node", "ruby", "perl", "php", "bun", "deno", "tsx", "sh", "bash", "zsh"])
        || command.touches().iter().any(|touch| touch.path.contains('$'))
}

/// Whether the command may fill the work tree from other commits, which the agent need not have written.
fn swaps_content(command: &Command) -> bool {
    let is_pull_request_checkout =
        command.program() == "gh" && command.args().iter().any(|word| word == "checkout");
    let swaps = |git: shell::Git| {
        let arguments = git.arguments();
        match git.subcommand {
            "checkout" | "switch" => !(arguments.has(&["-b", "-c"]) && arguments.operands.is_empty()),
            "reset" => arguments.has(&["--hard", "--keep", "--merge"]),
            "stash" => !matches!(arguments.operands[..], ["list" | "show" | "drop" | "clear", ..]),
            name => is_among(name, &["pull", "merge", "rebase", "cherry-pick", "revert", "bisect"]),
        }
    };
    is_pull_request_checkout || command.git().is_some_and(swaps)
}

/// What the diff check finds in these paths alone. `None` if one is a pattern or a removed folder.
fn suspicions(work: &Baseline, changed: &[String]) -> Result<Option<Vec<Finding>>> {
    let mut rest = work.baseline()?;
    let mut files = Vec::new();
    for path in changed {
        let file = work.repo.file(path);
        let entry = work.repo.entry(&rest, path)?;
        let after = match files::read(&file) {
            Ok(Some(bytes)) if !file.is_symlink() => Content::of_file(path, &bytes),
            Ok(None) if entry.is_some() => Content::Absent,
            Ok(None)
                if !path.contains(['*', '?', '[', '{', '$']) && work.repo.list(&rest, path)?.is_empty() =>
            {
                continue;
            }
            _ => return Ok(None),
        };
        files.push(FileChange {
            path: path.clone(),
            before: work.repo.content(path, entry.as_ref())?,
            after,
        });
        rest.changes.insert(path.clone(), None);
    }
    work.repo.query(&rest, |tree| {
        Some({
            let change = Change { files: &files, tree, messages: &[] };
            [checks::diff::check(&change), checks::automation::check(&change)].concat()
        })
    })
}
